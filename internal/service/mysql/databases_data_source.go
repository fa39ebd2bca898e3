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

// @DataSource("datatier_mysql_databases")
func newDatabasesDataSource() framework.Type[*mysql.Client] {
	var d databasesDataSource
	return framework.DataSource[*mysql.Client, databasesDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type databasesDataSource struct{}

type databasesDataSourceModel struct {
	Pattern   types.String `tfsdk:"pattern"`
	Names     types.List   `tfsdk:"names"`
	Databases types.List   `tfsdk:"databases"`
}

type databaseModel struct {
	Name         types.String `tfsdk:"name"`
	CharacterSet types.String `tfsdk:"default_character_set"`
	Collation    types.String `tfsdk:"default_collation"`
}

func (databasesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The databases, without the server's own. The provider's login needs `SHOW DATABASES`, " +
			"since it would otherwise get only some.",
		Attributes: map[string]schema.Attribute{
			attrPattern: patternAttribute(),
			attrNames:   attribute.Names(),
			"databases": attribute.ComputedObjects("The databases, sorted by name.", map[string]schema.Attribute{
				names.AttrName:          attribute.ComputedString("The database's name."),
				"default_character_set": attribute.ComputedString("The character set of its new tables."),
				"default_collation":     attribute.ComputedString("The collation of its new tables."),
			}),
		},
	}
}

func (databasesDataSource) read(ctx context.Context, c *mysql.Client, model *databasesDataSourceModel) error {
	if err := c.CheckSeesAllDatabases(ctx); err != nil {
		return err
	}
	name := func(database mysql.Database) string { return database.Name }
	describe := func(database mysql.Database) databaseModel {
		return databaseModel{
			Name: types.StringValue(database.Name), CharacterSet: types.StringValue(database.CharacterSet),
			Collation: types.StringValue(database.Collation),
		}
	}
	databases := withoutBuiltInDatabases(c.ListDatabasesLike(ctx, cmp.Or(model.Pattern.ValueString(), everyName)))
	return convert.SetResults(ctx, databases, name, describe, &model.Names, &model.Databases)
}

func patternAttribute() schema.Attribute {
	return attribute.OptionalString("Keeps only those whose name matches this `LIKE` pattern, such as `tenant\\_%`.")
}
