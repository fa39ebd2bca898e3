package valkey

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// FindEndpoint says where applications reach the server, in the scheme that clients of both products know.
func (c *Client) FindEndpoint(ctx context.Context) (client.Endpoint, error) {
	address := c.url.InitAddress[0]
	endpoint := client.Endpoint{Scheme: "redis"}
	if c.tlsFor(address) != nil {
		endpoint.Scheme = "rediss"
	}
	if strings.HasPrefix(address, "/") {
		return endpoint, nil
	}
	server, err := c.FindServer(ctx)
	if err != nil {
		return endpoint, err
	}
	switch {
	case server.Mode == ModeSentinel:
		endpoint.Options = url.Values{"master_set": {c.url.Sentinel.MasterSet}, "addr": c.url.InitAddress[1:]}
	case server.Mode == ModeStandalone && slices.Contains(server.Nodes, Node{Address: address}):
		// The URL names a replica, which takes no writes.
		primaries, err := c.ListPrimaries(ctx)
		if err != nil {
			return endpoint, err
		}
		address = primaries[0].Address
	}
	endpoint.Addresses = []string{address}
	return endpoint, nil
}
