package nats

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// endpoint is one server to try: one from the URL, or one that its cluster advertised.
type endpoint struct {
	// address has no login in it, so it may be shown.
	address url.URL
	login   *url.Userinfo
	// tlsName is the name that the server's certificate must bear.
	tlsName string
}

func parseEndpoints(list string) ([]endpoint, error) {
	var endpoints []endpoint
	for address := range strings.SplitSeq(list, ",") {
		if address = strings.TrimSpace(address); address == "" {
			continue
		}
		if !strings.Contains(address, "://") {
			// The rest of a password that holds a comma looks like this.
			if len(endpoints) > 0 && strings.Contains(address, "@") {
				return nil, client.Errorf(nil,
					`the URL has an "@" after its host`).WithRemedy("Write a comma in a password as %%2C.")
			}
			address = "nats://" + address
		}
		parsed, err := client.ParseURL(address, "nats", "tls", "ws", "wss")
		switch {
		case err != nil:
			return nil, err
		case parsed.Hostname() == "":
			return nil, client.Errorf(nil, "the URL names no host")
		case parsed.RawQuery != "":
			return nil, client.Errorf(nil, "a NATS URL takes no parameters").WithRemedy(
				"For TLS, start it with tls:// or add a tls block.")
		}
		login := parsed.User
		parsed.User = nil
		endpoints = append(endpoints, endpoint{address: *parsed, login: login, tlsName: parsed.Hostname()})
	}
	if len(endpoints) == 0 {
		return nil, client.Errorf(nil, "the URL names no host")
	}
	return endpoints, nil
}

// withAdvertised adds the servers that this one named. They share its scheme and
// login, and those known only by an IP address share its certificate's name.
func (e endpoint) withAdvertised(endpoints []endpoint, advertised []string) []endpoint {
	for _, address := range advertised {
		_, host, _ := strings.Cut(address, "://")
		if slices.ContainsFunc(endpoints, func(known endpoint) bool { return known.address.Host == host }) {
			continue
		}
		peer := e
		peer.address.Host = host
		if name := peer.address.Hostname(); net.ParseIP(name) == nil || net.ParseIP(e.tlsName) != nil {
			peer.tlsName = name
		}
		endpoints = append(endpoints, peer)
	}
	return endpoints
}

// url returns the address for the driver, which goes by the scheme alone to
// decide on TLS for a WebSocket.
func (e endpoint) url(secure bool) string {
	address := e.address
	address.Scheme = e.scheme(secure)
	return address.String()
}

func (e endpoint) scheme(secure bool) string {
	if !secure {
		return e.address.Scheme
	}
	return cmp.Or(map[string]string{"nats": "tls", "ws": "wss"}[e.address.Scheme], e.address.Scheme)
}

// Endpoint says where applications reach the first server in the URL. They learn of the others from it:
// in a list of servers, each would need the login again.
func (c *Client) Endpoint(ctx context.Context) (client.Endpoint, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return client.Endpoint{}, err
	}
	address, scheme := c.first.address, c.first.scheme(c.settings.TLS != nil || conn.TLSRequired())
	port := cmp.Or(address.Port(), map[string]string{"ws": "80", "wss": "443"}[scheme], "4222")
	return client.Endpoint{Scheme: scheme, Addresses: []string{net.JoinHostPort(address.Hostname(), port)}}, nil
}
