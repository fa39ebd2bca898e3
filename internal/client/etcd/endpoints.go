package etcd

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const defaultPort = "2379"

// endpoint is an address that a member serves clients on.
type endpoint struct {
	host, port string
	tls        bool
}

func (e endpoint) address() string { return net.JoinHostPort(e.host, e.port) }

// Endpoint says where applications reach the cluster. If any of the client's endpoints has TLS, it names only those.
func (c *Client) Endpoint() client.Endpoint {
	secured := slices.ContainsFunc(c.route.endpoints, func(e endpoint) bool { return e.tls })
	found := client.Endpoint{Scheme: "http"}
	if secured {
		found.Scheme = "https"
	}
	for _, e := range c.route.endpoints {
		if e.tls == secured {
			found.Addresses = append(found.Addresses, e.address())
		}
	}
	return found
}

var (
	leadingScheme = regexp.MustCompile(`^\w+://`)
	nextURL       = regexp.MustCompile(`,\s*(\w+://)`)
)

// parseEndpoints reads a list as etcdctl's --endpoints does, and also takes a
// login from it. A host without a scheme has the one before it, or else http.
func parseEndpoints(list string, demandTLS bool) (endpoints []endpoint, login *url.Userinfo, err error) {
	for address := range strings.SplitSeq(nextURL.ReplaceAllString(strings.TrimSpace(list), "\n$1"), "\n") {
		if !leadingScheme.MatchString(address) {
			address = "http://" + address
		}
		// A comma before the "@" belongs to the password.
		hostsStart := max(strings.LastIndex(address, "@")+1, len(leadingScheme.FindString(address)))
		for host := range strings.SplitSeq(address[hostsStart:], ",") {
			parsed, err := client.ParseURL(address[:hostsStart]+strings.TrimSpace(host), "http", "https")
			if err != nil {
				return nil, nil, err
			}
			if parsed.Hostname() == "" || strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" {
				return nil, nil, client.Errorf(nil, "an endpoint in the URL is not just a host and a port").
					WithRemedy("Write it as https://host:2379, with commas between the endpoints.")
			}
			login = cmp.Or(login, parsed.User)
			endpoints = append(endpoints, endpoint{
				parsed.Hostname(), cmp.Or(parsed.Port(), defaultPort), demandTLS || parsed.Scheme == "https",
			})
		}
	}
	return endpoints, login, nil
}
