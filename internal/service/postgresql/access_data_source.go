package postgresql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_postgresql_access")
func newAccessDataSource() framework.Type[*postgresql.Client] {
	return access.Audit[*postgresql.Client]{
		Description: "It covers databases, schemas, tables, columns, sequences and routines.\n\n" +
			"An account has what its roles have, whether it inherits that or must use `SET ROLE`. " +
			"What it could give itself through the `ADMIN` option on a role has the way `administrator`. " +
			"Administrators are the superusers, those who can become one, the members of the roles that reach the server's " +
			"files and programs, and before PostgreSQL 16 those with `CREATEROLE`. " +
			"With no filter, the entries also show attributes such as `REPLICATION`, and memberships of built-in roles.\n\n" +
			"A privilege is reported even if its holder lacks `CONNECT`, or `USAGE` on the schema, or is held back by row " +
			"security.\n\n" +
			"A question about a table or a column also counts those who reach its rows through a parent, a partition or " +
			"child, or a view, materialized or not, unless that has `security_invoker`. The entry then names that object. " +
			"It does not follow routines, rules, triggers, foreign tables or views of the system catalogs: " +
			"ask about those objects themselves.\n\n" +
			"It needs `CONNECT` on each database that it looks into, and fails without that.",
		Scope: names.AttrDatabase,
		ScopeDescription: "Returns only access to this database and what is in it. " +
			"Unset, all databases are read, other than the contents of templates and of those that allow no connections.",
		ObjectDescription: "Write `schema`, `schema.table`, `schema.table.column` or `schema.routine(type, ...)` with no quotes, " +
			"or the database's name. Without `database`, start with that name and a dot. " +
			"A table takes in the privileges on its columns. It must exist. In `entries`, `*` is every object.",
		PrivilegeDescription: "Such as `SELECT`, `USAGE` or `CONNECT`, in any letter case. In `entries`, `ALL` is every privilege.",
		Accounts: func(ctx context.Context, c *postgresql.Client, query client.AccessQuery) ([]client.Account, error) {
			return c.Audit(ctx, query)
		},
	}
}
