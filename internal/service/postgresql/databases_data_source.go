package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @DataSource("datatier_postgresql_databases")
func newDatabasesDataSource() framework.Type[*postgresql.Client] {
	var d databasesDataSource
	return framework.DataSource[*postgresql.Client, databasesDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type databasesDataSource struct{}

type databasesDataSourceModel struct {
	prefixModel
	Databases types.List `tfsdk:"databases"`
}

func (databasesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The server's databases.",
		Attributes: withPrefix("`postgres`, `template0` and `template1`", map[string]schema.Attribute{
			"databases": attribute.ComputedObjects("The databases, in the order of `names`.", computedDatabaseAttributes()),
		}),
	}
}

func (databasesDataSource) read(ctx context.Context, c *postgresql.Client, model *databasesDataSourceModel) error {
	databases := client.Filter(c.ListDatabases(ctx), func(database postgresql.Database) bool {
		return model.wants(database.Name, database.BuiltIn) && !database.IsHalfDropped()
	})
	return convert.SetResults(ctx, databases, func(database postgresql.Database) string { return database.Name },
		describeDatabase, &model.Names, &model.Databases)
}
