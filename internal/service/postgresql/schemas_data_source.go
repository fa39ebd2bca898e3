package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_postgresql_schemas")
func newSchemasDataSource() framework.Type[*postgresql.Client] {
	var d schemasDataSource
	return framework.DataSource[*postgresql.Client, schemasDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type schemasDataSource struct{}

type schemasDataSourceModel struct {
	selectionModel
	Schemas types.List `tfsdk:"schemas"`
}

type schemaSummaryModel struct {
	Name  types.String `tfsdk:"name"`
	Owner types.String `tfsdk:"owner"`
}

func (schemasDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The schemas of a database, whether or not the provider's role may use them.",
		Attributes: withSelection(map[string]schema.Attribute{
			attrNames: attribute.Names(),
			attrSchemas: attribute.ComputedObjects("The schemas, in the order of `names`.", map[string]schema.Attribute{
				names.AttrName: attribute.ComputedString("The schema's name."),
				attrOwner:      attribute.ComputedString("The role that owns it."),
			}),
		}),
	}
}

func (schemasDataSource) read(ctx context.Context, c *postgresql.Client, model *schemasDataSourceModel) error {
	name := func(summary postgresql.SchemaSummary) string { return summary.Name }
	describe := func(summary postgresql.SchemaSummary) schemaSummaryModel {
		return schemaSummaryModel{Name: types.StringValue(summary.Name), Owner: types.StringValue(summary.Owner)}
	}
	return convert.SetResults(ctx, c.ListSchemaSummaries(ctx, model.Database.ValueString(), model.expand(nil)),
		name, describe, &model.Names, &model.Schemas)
}
