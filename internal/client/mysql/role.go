package mysql

import (
	"context"
	"database/sql"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ListRoles lists all roles.
func (c *Client) ListRoles(ctx context.Context) client.Listing[Account] {
	return c.roles(ctx, query, c.Server().everyAccount())
}

// FindRole returns a role. A user of that name is none.
func (c *Client) FindRole(ctx context.Context, name string) (Account, error) {
	role := RoleAccount(name)
	return client.First(c.roles(ctx, lookup, c.Server().matches(role)), role.String())
}

func (c *Client) roles(ctx context.Context, read reader[Account], condition string) client.Listing[Account] {
	server := c.Server()
	statement := "SELECT User FROM " + server.accountTable() + " WHERE " + server.isRole() + " AND " + condition
	roles := read(ctx, c, statement, func(rows *sql.Rows) (role Account, err error) {
		err = rows.Scan(&role.Name)
		return role, err
	})
	return client.Filter(roles, func(role Account) bool { return !server.isPublic(role) })
}

// CreateRole creates a role.
func (c *Client) CreateRole(ctx context.Context, name string) error {
	return takenOn(c.exec(ctx, "CREATE ROLE "+identifier(name)))
}

// DropRole drops a role with its grants and memberships.
func (c *Client) DropRole(ctx context.Context, name string) error {
	// MySQL's DROP ROLE would as readily drop a user.
	role, err := c.FindRole(ctx, name)
	if err != nil {
		return err
	}
	if err := c.CheckDrop(ctx, role); err != nil {
		return err
	}
	c.naming.RLock()
	defer c.naming.RUnlock()
	return c.exec(ctx, "DROP ROLE IF EXISTS "+role.quoted())
}
