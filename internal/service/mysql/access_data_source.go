package mysql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mysql_access")
func newAccessDataSource() framework.Type[*mysql.Client] {
	return access.Audit[*mysql.Client]{
		Description: "A user is written as `name@host`, and a role by its name. A role counts whether or not it is active. " +
			"What a view or a routine does with its definer's rights is not followed. The provider's login needs `SELECT` " +
			"on the `mysql` database, and must be able to see the `database` and the `object` that are asked about.",
		Scope: names.AttrDatabase,
		ScopeDescription: "Returns only access to this database and to what is in it, " +
			"including global grants and those on a pattern.",
		ObjectDescription: "It is a table, a view or a routine of `database`, or is written as `database.name`. " +
			"A privilege on one of a table's columns counts.",
		PrivilegeDescription: "It is one of `SHOW PRIVILEGES`, such as `SELECT` or `GRANT OPTION`, in any letter case.",
		Accounts: func(ctx context.Context, c *mysql.Client, query client.AccessQuery) ([]client.Account, error) {
			return c.Audit(ctx, query)
		},
	}
}
