package rabbitmq

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Connection is an open connection of a messaging client.
type Connection struct {
	Name  string `json:"name"`
	User  string `json:"user"`
	Vhost string `json:"vhost"`
}

// ListConnections lists the open connections of a user, of a vhost, or of a user to a vhost.
func (c *Client) ListConnections(ctx context.Context, user, vhost string) client.Listing[Connection] {
	// Without statistics, the list also has the connections that have just opened.
	r := get("connections").columns("name,user,vhost")
	if user != "" {
		r = get("connections", "username", user)
	}
	return client.Filter(list[Connection](ctx, c, r), func(connection Connection) bool {
		return vhost == "" || connection.Vhost == vhost
	})
}

// CloseConnection tells a client the reason, and disconnects it.
func (c *Client) CloseConnection(ctx context.Context, connection Connection, reason string) error {
	closing := remove("connections", connection.Name)
	closing.query = "disable_stats=true"
	closing.reason = reason
	// The server may answer 500 about a connection that is ending by itself, as a deleted user's does.
	return client.IgnoreNotFound(client.Retry(ctx, c.settings.Log, client.RequestTimeout, isCrash, func() error {
		return c.do(ctx, closing)
	}))
}
