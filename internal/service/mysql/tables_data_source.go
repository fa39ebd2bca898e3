package mysql

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mysql_tables")
func newTablesDataSource() framework.Type[*mysql.Client] {
	var d tablesDataSource
	return framework.DataSource[*mysql.Client, tablesDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type tablesDataSource struct{}

type tablesDataSourceModel struct {
	Database types.String `tfsdk:"database"`
	Pattern  types.String `tfsdk:"pattern"`
	Names    types.List   `tfsdk:"names"`
	Tables   types.List   `tfsdk:"tables"`
}

type tableModel struct {
	Name types.String `tfsdk:"name"`
	Type types.String `tfsdk:"type"`
}

func (tablesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The tables and views of a database, on which the provider's login needs a privilege.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database, which must exist.", validObjectName()),
			attrPattern:        patternAttribute(),
			attrNames:          attribute.Names(),
			"tables": attribute.ComputedObjects("The tables and views, sorted by name.", map[string]schema.Attribute{
				names.AttrName: attribute.ComputedString("Its name."),
				"type":         attribute.ComputedString("The server's word for its kind, such as `BASE TABLE` or `VIEW`."),
			}),
		},
	}
}

func (tablesDataSource) read(ctx context.Context, c *mysql.Client, model *tablesDataSourceModel) error {
	name := func(table mysql.Table) string { return table.Name }
	describe := func(table mysql.Table) tableModel {
		return tableModel{Name: types.StringValue(table.Name), Type: types.StringValue(table.Type)}
	}
	tables := c.ListTables(ctx, model.Database.ValueString(), cmp.Or(model.Pattern.ValueString(), everyName))
	return convert.SetResults(ctx, tables, name, describe, &model.Names, &model.Tables)
}
