package nats

import (
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Server describes the server that the client is connected to, and the account's JetStream.
type Server struct {
	Name, Version, Cluster string `json:"-"`
	MaxPayload             int64  `json:"-"`

	Domain    string `json:"domain"`
	Streams   int64  `json:"streams"`
	Consumers int64  `json:"consumers"`
	Memory    int64  `json:"memory"`
	Storage   int64  `json:"storage"`
	API       struct {
		Level int64 `json:"level"`
	} `json:"api"`
}

// FindServer returns the server's description.
func (c *Client) FindServer(ctx context.Context) (Server, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return Server{}, err
	}
	server, err := ask[Server](ctx, c, call{operation: "INFO"})
	server.Name, server.Version = conn.ConnectedServerName(), conn.ConnectedServerVersion()
	server.Cluster, server.MaxPayload = conn.ConnectedClusterName(), conn.MaxPayload()
	return server, err
}

// Group is the servers that hold a stream or a consumer.
type Group struct {
	Leader string `json:"leader"`
	// Followers leaves out the server that answered, which is normally the leader.
	Followers []Peer `json:"replicas"`
	// Desired is set while the group is being scaled or moved.
	Desired *struct{} `json:"desired"`
}

// Peer is a member of a group.
type Peer struct {
	Name    string `json:"name"`
	Current bool   `json:"current"`
	Offline bool   `json:"offline"`
}

// checkLeader refuses an answer from any server but the leader. A replica answers when it finds
// no leader, or has only just started, and its counts leave out whatever it has missed.
func (g *Group) checkLeader(kind, name string) error {
	if g == nil || g.Leader != "" && !slices.ContainsFunc(g.Followers, func(peer Peer) bool { return peer.Name == g.Leader }) {
		return nil
	}
	return client.Errorf(client.ErrBusy,
		"%s %q has no leader that answers, and a replica's count may be out of date", kind, name).
		WithRemedy("Start the servers that hold it, so that they elect a leader.")
}

// Settled reports whether the group has a leader and its full size, and every
// member that is up has caught up. Outside a cluster there is no group to wait for.
func (g *Group) Settled(replicas int64) bool {
	if g == nil {
		return true
	}
	for _, follower := range g.Followers {
		if !follower.Current && !follower.Offline {
			return false
		}
	}
	return g.Leader != "" && g.Desired == nil && int64(len(g.Followers))+1 == replicas
}
