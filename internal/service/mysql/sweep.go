package mysql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
)

// Grants, memberships and default roles go with their accounts.
func sweepers() []sweep.Sweeper[*mysql.Client] {
	return []sweep.Sweeper[*mysql.Client]{
		sweep.ByName(typeDatabase,
			func(ctx context.Context, c *mysql.Client) client.Listing[mysql.Database] { return c.ListDatabases(ctx) },
			func(database mysql.Database) string { return database.Name },
			func(ctx context.Context, c *mysql.Client, database mysql.Database) error {
				return c.DropDatabase(ctx, database.Name)
			}),
		// MySQL keeps a user that is the definer of a view or a routine.
		sweep.ByName(typeUser,
			func(ctx context.Context, c *mysql.Client) client.Listing[mysql.User] { return c.ListUsers(ctx) },
			func(user mysql.User) string { return user.Name },
			func(ctx context.Context, c *mysql.Client, user mysql.User) error {
				_, err := c.DropUser(ctx, user.Account)
				return err
			},
			typeDatabase),
		sweep.ByName(typeRole,
			func(ctx context.Context, c *mysql.Client) client.Listing[mysql.Account] { return c.ListRoles(ctx) },
			func(role mysql.Account) string { return role.Name },
			func(ctx context.Context, c *mysql.Client, role mysql.Account) error {
				return c.DropRole(ctx, role.Name)
			},
			typeDatabase),
	}
}
