package rabbitmq

import (
	"context"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
)

// endSessions closes the users' connections to a vhost, or to all if it is empty, and waits until they are gone.
// A consumer outlives the permission that it started with.
func endSessions(ctx context.Context, c *rabbitmq.Client, vhost string, users ...string) error {
	if len(users) == 0 {
		return nil
	}
	only := ""
	if len(users) == 1 {
		only = users[0]
	}
	open, err := client.Collect(client.Filter(c.ListConnections(ctx, only, vhost),
		func(connection rabbitmq.Connection) bool { return slices.Contains(users, connection.User) }))
	if err != nil || len(open) == 0 {
		return err
	}
	for _, connection := range open {
		if err := c.CloseConnection(ctx, connection, "Access was revoked"); err != nil {
			return fmt.Errorf("closing the connection %q of user %q: %w", connection.Name, connection.User, err)
		}
	}
	return waitConnectionsClosed(ctx, c, only, vhost, open)
}
