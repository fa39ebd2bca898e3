package valkey

import (
	"cmp"
	"context"
	"errors"
	"net"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// sentinelNodes returns the primary first. Unlike the primary, a Sentinel still lists a replica that is down.
func (c *Client) sentinelNodes(ctx context.Context, sentinel string) (nodes []Node, err error) {
	logins := []login{dataLogin, noLogin}
	if c.options.SentinelUsername != "" || c.options.SentinelPassword != "" {
		logins = []login{sentinelLogin}
	}
	for _, as := range logins {
		if nodes, err = c.askSentinel(ctx, endpoint{address: sentinel, login: as}); !errors.Is(err, client.ErrAuthentication) {
			return nodes, err
		}
	}
	return nil, &client.Error{Message: err.Error(), Cause: err, Remedy: "A Sentinel has users of its own. " +
		"Set sentinel_username and sentinel_password."}
}

func (c *Client) askSentinel(ctx context.Context, sentinel endpoint) ([]Node, error) {
	set := c.url.Sentinel.MasterSet
	replies, err := c.pipeline(ctx, sentinel, command{"SENTINEL", "GET-MASTER-ADDR-BY-NAME", set},
		command{"SENTINEL", "REPLICAS", set})
	if err != nil {
		return nil, err
	}
	if errors.Is(replies[0].err, client.ErrUnsupported) {
		return nil, client.Errorf(nil, "%s is not a Sentinel", sentinel.address).
			WithRemedy("Point the URL at a Sentinel, or take master_set out of it.")
	}
	if replies[0].err != nil {
		return nil, replies[0].err
	}
	address, err := replies[0].AsStrSlice()
	if err != nil || len(address) != 2 {
		return nil, client.Errorf(nil, "the Sentinel at %s monitors no primary named %q", sentinel.address, set).
			WithRemedy("Check master_set in the URL.")
	}
	replicas, err := replies[1].ToArray()
	if err := cmp.Or(replies[1].err, err); err != nil {
		return nil, err
	}

	nodes := []Node{{Address: net.JoinHostPort(address[0], address[1]), Primary: true}}
	for _, replica := range replicas {
		fields, err := replica.AsStrMap()
		if err != nil {
			return nil, err
		}
		address := net.JoinHostPort(fields["ip"], fields["port"])
		if address == nodes[0].Address {
			// Until the failover ends, the Sentinel names the old primary nowhere.
			return nil, client.Errorf(client.ErrBusy, "a failover of %q is in progress", set)
		}
		nodes = append(nodes, Node{Address: address})
	}
	return nodes, nil
}
