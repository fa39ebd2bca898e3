// Package appurl is the ephemeral resource that writes the URL with which an application logs in.
package appurl

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	attrHost = "host"
	attrPort = "port"
)

// URL defines a service's url.
type URL[C client.Client] struct {
	// Description gives the URL's form, and says where its host, port and TLS come from.
	Description string
	// Scope names the attribute that becomes the URL's path, such as database. It is empty if there is none.
	Scope, ScopeDescription string
	// Endpoint says where applications reach the server. The user and the scope need not exist yet.
	Endpoint func(ctx context.Context, c C, scope string) (client.Endpoint, error)
}

type result struct {
	URL  string `tfsdk:"url"`
	Host string `tfsdk:"host"`
	Port *int64 `tfsdk:"port"`
}

// parts are what the configuration says of the URL. A host or port that is zero is the endpoint's.
type parts struct {
	username, password, scope, host string
	port                            int64
}

// AddTo implements framework.Type.
func (u URL[C]) AddTo(servicePackage *framework.ServicePackage, base framework.Base[C]) {
	given := stringvalidator.LengthAtLeast(1)
	password := attribute.OptionalString("The application's password. Leave it out for a login that has none.", given)
	password.Sensitive = true
	arguments := map[string]schema.Attribute{
		names.AttrUsername: attribute.RequiredString("The application's user.", given),
		names.AttrPassword: password,
	}
	if u.Scope != "" {
		arguments[u.Scope] = attribute.OptionalString(u.ScopeDescription, given)
	}
	port := attribute.OptionalInt64("The port in the URL. Set it for an application that takes another way in.",
		int64validator.Between(1, 65535))
	port.Computed = true
	framework.Ephemeral[C, result]{
		Description: "The URL with which an application logs in, correctly escaped. It never holds the provider's own login. " +
			u.Description,
		Arguments: arguments,
		Results: map[string]schema.Attribute{
			names.SettingURL: schema.StringAttribute{MarkdownDescription: "The URL.", Computed: true, Sensitive: true},
			attrHost: attribute.LeftToServer(attribute.OptionalString("The host in the URL, or the first of several. "+
				"Set it for an application that takes another way in: it is then the only one.", attribute.Check(checkHost))),
			attrPort: port,
		},
		Read: u.read,
	}.AddTo(servicePackage, base)
}

func (u URL[C]) read(ctx context.Context, c C, config object.Object) (*result, error) {
	given := parts{
		username: config.String(names.AttrUsername), password: config.String(names.AttrPassword),
		scope: config.String(u.Scope), host: config.String(attrHost), port: config.Int64(attrPort),
	}
	endpoint, err := u.Endpoint(ctx, c, given.scope)
	if err != nil {
		return nil, err
	}
	return given.at(endpoint)
}

func (p parts) at(endpoint client.Endpoint) (*result, error) {
	nodes := endpoint.Addresses
	if len(nodes) == 0 && (p.host == "" || p.port == 0) {
		return nil, client.Errorf(nil, "it has no address on the network that an application could use").
			WithRemedy("Set host and port.")
	}
	if p.host != "" {
		nodes = append(nodes[:len(nodes):len(nodes)], "")[:1]
	}

	var written result
	addresses := make([]string, len(nodes))
	for i, node := range nodes {
		own := url.URL{Host: node}
		ownPort, _ := strconv.ParseInt(own.Port(), 10, 64) // None is zero.
		host, port := cmp.Or(p.host, own.Hostname()), cmp.Or(p.port, ownPort)
		addresses[i] = strings.TrimSuffix(net.JoinHostPort(strings.Trim(host, "[]"), strconv.FormatInt(port, 10)), ":0")
		if i == 0 {
			if written.Host = host; port != 0 {
				written.Port = &port
			}
		}
	}

	login := escape(p.username)
	if p.password != "" {
		login += ":" + escape(p.password)
	}
	written.URL = endpoint.Scheme + "://" + login + "@" + strings.Join(addresses, ",")
	if p.scope != "" || len(endpoint.Options) > 0 {
		written.URL += "/" + escape(p.scope)
	}
	if len(endpoint.Options) > 0 {
		written.URL += "?" + strings.ReplaceAll(endpoint.Options.Encode(), "+", "%20")
	}
	return &written, nil
}

// escape leaves only what no client's parser gives a meaning. net/url would leave "," and "+" in a password.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func checkHost(host string) error {
	if net.ParseIP(strings.Trim(host, "[]")) == nil && (host == "" || escape(host) != host) {
		return client.Errorf(nil, "%q is not a host's name or address: give the port apart, and no scheme", host)
	}
	return nil
}
