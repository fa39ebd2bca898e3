package rabbitmq

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// listener is a port that a node has open.
type listener struct {
	Node     string `json:"node"`
	Protocol string `json:"protocol"`
	Address  string `json:"ip_address"`
	Port     int    `json:"port"`
}

// amqpSchemes has the scheme of each protocol that is AMQP.
var amqpSchemes = map[string]string{"amqp": "amqp", "amqp/ssl": "amqps"}

// FindEndpoint returns where AMQP clients connect: the management host, at a port that the server reports.
// It has no address if the server reports none, as it does to a login without the monitoring tag.
func (c *Client) FindEndpoint(ctx context.Context) (client.Endpoint, error) {
	// Every login sees the version. With no column to show, the server would answer with a list.
	overview, err := fetch[struct {
		Node      string     `json:"node"`
		Listeners []listener `json:"listeners"`
	}](ctx, c, get("overview").with("columns=rabbitmq_version,node,listeners"))
	if err != nil {
		return client.Endpoint{}, err
	}
	api, err := url.Parse(c.api)
	if err != nil {
		return client.Endpoint{}, err
	}
	endpoint := client.Endpoint{Scheme: strings.Replace(api.Scheme, "http", "amqp", 1)}
	if best, ok := chooseListener(overview.Listeners, endpoint.Scheme, overview.Node); ok {
		endpoint.Scheme = amqpSchemes[best.Protocol]
		endpoint.Addresses = []string{net.JoinHostPort(api.Hostname(), strconv.Itoa(best.Port))}
	}
	return endpoint, nil
}

// chooseListener prefers the given scheme, then what other hosts can reach, then the given node.
func chooseListener(all []listener, scheme, node string) (listener, bool) {
	all = slices.DeleteFunc(all, func(l listener) bool { return amqpSchemes[l.Protocol] == "" })
	if len(all) == 0 {
		return listener{}, false
	}
	drawbacks := func(l listener) (rank int) {
		isLoopback := net.ParseIP(l.Address).IsLoopback()
		for _, drawback := range []bool{amqpSchemes[l.Protocol] != scheme, isLoopback, l.Node != node} {
			if rank *= 2; drawback {
				rank++
			}
		}
		return rank
	}
	return slices.MinFunc(all, func(a, b listener) int { return cmp.Or(drawbacks(a)-drawbacks(b), a.Port-b.Port) }), true
}
