package mysql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/sqlquery"
)

// @DataSource("datatier_mysql_query")
func newQueryDataSource() framework.Type[*mysql.Client] {
	return sqlquery.Query[*mysql.Client]{
		Placeholders:        "the first `?`, the second `?`",
		DatabaseDescription: "The database that it runs in. Defaults to the one in the server's URL, if any.",
		Run: func(ctx context.Context, c *mysql.Client, query client.Query) (client.Table, error) {
			return c.ReadOnlyQuery(ctx, query)
		},
	}
}
