package rabbitmq

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// URIs are the addresses of one AMQP endpoint, of which the server picks one.
// They may hold passwords.
type URIs []string

// MarshalJSON writes a lone URI as a string, which is all that the management UI can show.
func (u URIs) MarshalJSON() ([]byte, error) {
	if len(u) == 1 {
		return json.Marshal(u[0])
	}
	return json.Marshal([]string(u))
}

// UnmarshalJSON takes a string or a list.
func (u *URIs) UnmarshalJSON(data []byte) error {
	var lone string
	if json.Unmarshal(data, &lone) == nil {
		*u = URIs{lone}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(u))
}

// ValidateURI says why text is no AMQP URI, without quoting it.
func ValidateURI(text string) error {
	if text != strings.TrimSpace(text) {
		return errors.New("the URL starts or ends with white space")
	}
	_, err := client.ParseURL(text, "amqp", "amqps")
	return err
}

// locate returns the vhost of a URI, and whether it is reached without leaving the node.
func locate(text, defaultVhost string) (vhost string, local bool) {
	uri, err := url.Parse(text)
	if err != nil {
		return defaultVhost, false
	}
	return cmp.Or(strings.TrimPrefix(uri.Path, "/"), defaultVhost), uri.Host == ""
}

// vhosts returns the vhosts that the URIs name, each once, in whichever cluster they are.
func (u URIs) vhosts() []string {
	vhosts := make([]string, len(u))
	for i, text := range u {
		vhosts[i], _ = locate(text, DefaultVhost)
	}
	slices.Sort(vhosts)
	return slices.Compact(vhosts)
}

// localVhosts returns the vhosts that the URIs reach without leaving the node,
// which the server lets only a user with access to them name.
func (u URIs) localVhosts() []string {
	var vhosts []string
	for _, text := range u {
		if vhost, local := locate(text, DefaultVhost); local {
			vhosts = append(vhosts, vhost)
		}
	}
	return vhosts
}
