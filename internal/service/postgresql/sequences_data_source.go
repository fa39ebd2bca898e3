package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @DataSource("datatier_postgresql_sequences")
func newSequencesDataSource() framework.Type[*postgresql.Client] {
	var d sequencesDataSource
	return framework.DataSource[*postgresql.Client, sequencesDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type sequencesDataSource struct{}

type sequencesDataSourceModel struct {
	selectionModel
	Schemas   types.List `tfsdk:"schemas"`
	Sequences types.List `tfsdk:"sequences"`
}

func (sequencesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The sequences of a database, those of identity columns too, " +
			"whether or not the provider's role has privileges on them.",
		Attributes: withSelection(map[string]schema.Attribute{
			attrSchemas: anyOfList("Returns only those in these schemas.", validName),
			attrNames:   attribute.ComputedStringList("Their names as `schema.sequence`, sorted."),
			"sequences": attribute.ComputedObjects("The sequences, in the order of `names`.",
				computedRelationAttributes("The type of its values, such as `bigint`.")),
		}),
	}
}

func (sequencesDataSource) read(ctx context.Context, c *postgresql.Client, model *sequencesDataSourceModel) error {
	sequences := c.ListSequences(ctx, model.Database.ValueString(), model.expand(convert.Strings(model.Schemas)))
	return convert.SetResults(ctx, sequences, postgresql.Relation.String, describeRelation, &model.Names, &model.Sequences)
}
