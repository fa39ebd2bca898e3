package postgresql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/sqlquery"
)

// @DataSource("datatier_postgresql_query")
func newQueryDataSource() framework.Type[*postgresql.Client] {
	return sqlquery.Query[*postgresql.Client]{
		Placeholders:        "`$1`, `$2`",
		DatabaseDescription: "The database to run it in, with the provider's own privileges. Defaults to the one in the URL.",
		Run: func(ctx context.Context, c *postgresql.Client, query client.Query) (client.Table, error) {
			return c.ReadTable(ctx, query)
		},
	}
}
