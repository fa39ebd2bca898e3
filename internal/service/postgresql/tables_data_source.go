package postgresql

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_postgresql_tables")
func newTablesDataSource() framework.Type[*postgresql.Client] {
	var d tablesDataSource
	return framework.DataSource[*postgresql.Client, tablesDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type tablesDataSource struct{}

type tablesDataSourceModel struct {
	selectionModel
	Schemas    types.List `tfsdk:"schemas"`
	TableTypes types.List `tfsdk:"table_types"`
	Tables     types.List `tfsdk:"tables"`
}

type relationModel struct {
	Schema types.String `tfsdk:"schema"`
	Name   types.String `tfsdk:"name"`
	Owner  types.String `tfsdk:"owner"`
	Type   types.String `tfsdk:"type"`
}

func (tablesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The tables and views of a database, whether or not the provider's role has privileges on them.",
		Attributes: withSelection(map[string]schema.Attribute{
			attrSchemas: anyOfList("Returns only those in these schemas.", validName),
			"table_types": anyOfList("Returns only these kinds. "+attribute.OneOf(postgresql.TableTypes...),
				stringvalidator.OneOfCaseInsensitive(postgresql.TableTypes...)),
			attrNames: attribute.ComputedStringList("Their names as `schema.table`, sorted, " +
				"in the form that a publication and the action `datatier_postgresql_maintain` take."),
			attrTables: attribute.ComputedObjects("The tables, in the order of `names`.",
				computedRelationAttributes("Its kind, as in `table_types`.")),
		}),
	}
}

func (tablesDataSource) read(ctx context.Context, c *postgresql.Client, model *tablesDataSourceModel) error {
	kinds := convert.Strings(model.TableTypes)
	tables := client.Filter(c.ListTables(ctx, model.Database.ValueString(), model.expand(convert.Strings(model.Schemas))),
		func(table postgresql.Relation) bool {
			return len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind string) bool {
				return strings.EqualFold(kind, table.Type)
			})
		})
	return convert.SetResults(ctx, tables, postgresql.Relation.String, describeRelation, &model.Names, &model.Tables)
}

func computedRelationAttributes(typeDescription string) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		attrSchema:     attribute.ComputedString("The schema that it is in."),
		names.AttrName: attribute.ComputedString("Its name in that schema."),
		attrOwner:      attribute.ComputedString("The role that owns it."),
		attrType:       attribute.ComputedString(typeDescription),
	}
}

func describeRelation(relation postgresql.Relation) relationModel {
	return relationModel{
		Schema: types.StringValue(relation.Schema),
		Name:   types.StringValue(relation.Name),
		Owner:  types.StringValue(relation.Owner),
		Type:   types.StringValue(relation.Type),
	}
}
