package postgresql

import (
	"cmp"
	"context"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ExtendLogin moves the expiry of a role's password.
func (c *Client) ExtendLogin(ctx context.Context, name string, until time.Time) error {
	return c.UpdateRole(ctx, Role{Name: name}, Role{Name: name, ValidUntil: until}, nil)
}

// DropLogin bars a short-lived role from logging in, ends its sessions and drops it.
// What it made goes to the role that it assumed, or else to the client's.
func (c *Client) DropLogin(ctx context.Context, name string) error {
	role, err := c.FindRole(ctx, name)
	if err != nil {
		return err
	}
	if err := c.UpdateRole(ctx, Role{Name: name, Login: true}, Role{Name: name}, nil); err != nil {
		return err
	}
	return c.DropRole(ctx, name, DropRoleOptions{ReassignTo: cmp.Or(role.Settings.AssumeRole, c.CurrentRole())})
}

// CloseConnections ends the sessions of a role, in a database, or both, and returns how many
// there were. It spares the provider's own, which a parallel operation may be using.
func (c *Client) CloseConnections(ctx context.Context, role, database string) (int, error) {
	if role == "" && database == "" {
		return 0, client.Errorf(nil, "name a role, a database or both")
	}
	return c.endSessions(ctx,
		"NOT (a.usename = session_user AND a.application_name = current_setting('application_name'))"+
			when(role != "", " AND a.usename = "+quoteLiteral(role))+
			when(database != "", " AND a.datname = "+quoteLiteral(database)))
}
