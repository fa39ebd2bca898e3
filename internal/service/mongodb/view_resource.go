package mongodb

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mongodb_view")
func newViewResource() framework.Type[*mongodb.Client] {
	var r viewResource
	return framework.Resource[*mongodb.Client, viewResourceModel, mongodb.View]{
		Schema:           r.schema(),
		Key:              []string{names.AttrDatabase, names.AttrName},
		Opaque:           []string{attrPipeline},
		UpgradeV0:        func(state *viewResourceModel) { dropComments(&state.Pipeline, &state.Collation) },
		SemanticEquality: r.semanticEquality,
		ReplaceIf:        r.replaceIf,
		Holds:            r.holds,
		Needs:            r.needs,
		Check:            r.check,
		Find:             r.find,
		Flatten:          flattenView,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		List:             listViews,
		ListFilters:      []framework.ListFilter{databaseFilter},
	}
}

type viewResource struct{}

type viewResourceModel struct {
	Database  types.String `tfsdk:"database"`
	Name      types.String `tfsdk:"name"`
	ViewOn    types.String `tfsdk:"view_on"`
	Pipeline  types.String `tfsdk:"pipeline"`
	Collation types.String `tfsdk:"collation"`
}

func (viewResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A MongoDB view: an aggregation that reads like a collection. " +
			"It takes the role `dbAdmin`.\n\n" + keyOrderWarning,
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the view is in.", validDatabase),
			names.AttrName:     attribute.RequiredString("The view's name.", validCollection),
			"view_on": attribute.RequiredString("The collection or view of the same database that it reads, which "+
				"need not exist yet.", validName),
			attrPipeline: jsonAttribute("The array of stages. Without any, the view shows its source as it is. "+
				"To remove all that a view has, leave it out: an empty array is refused then.", mongodb.Pipeline),
			attrCollation: collationAttribute("A view does not inherit its source's.", mongodb.Collation),
		},
	}
}

func (viewResource) semanticEquality(_ *mongodb.Client, prior, next *viewResourceModel) {
	keepJSON(mongodb.Pipeline, prior.Pipeline, &next.Pipeline)
	keepCollation(mongodb.Collation, prior.Collation, &next.Collation, "")
}

func (viewResource) replaceIf(prior, plan *viewResourceModel) []string {
	return where(map[string]bool{attrCollation: !sameCollation(mongodb.Collation, prior.Collation, plan.Collation, "")})
}

// check keeps a list of stages that turns out empty from showing the view's readers all that it hid.
func (viewResource) check(_ context.Context, _ *mongodb.Client, change framework.Change[viewResourceModel]) error {
	hasNoStages := func(model *viewResourceModel) bool {
		return sameJSON(mongodb.Pipeline, model.Pipeline, types.StringNull())
	}
	prior, plan := cmp.Or(change.Prior, change.Counterpart), change.Planned
	if prior == nil || plan == nil || plan.Pipeline.IsNull() || !hasNoStages(plan) || hasNoStages(prior) {
		return nil
	}
	return report.AttributeError(attrPipeline,
		client.Errorf(nil, "with an empty pipeline, its readers would see all of %s", plan.ViewOn).
			WithRemedy("If that is meant, leave pipeline out."))
}

func (viewResource) find(ctx context.Context, c *mongodb.Client, model *viewResourceModel) (mongodb.View, error) {
	return findView(ctx, c, expandView(model).Namespace)
}

func (viewResource) create(ctx context.Context, c *mongodb.Client, plan *viewResourceModel) error {
	return c.CreateView(ctx, expandView(plan))
}

func (viewResource) update(ctx context.Context, c *mongodb.Client, _, plan *viewResourceModel) error {
	return c.UpdateView(ctx, expandView(plan))
}

func (viewResource) delete(ctx context.Context, c *mongodb.Client, state *viewResourceModel) error {
	return c.DropView(ctx, expandView(state).Namespace)
}

func expandView(model *viewResourceModel) mongodb.View {
	return mongodb.View{
		Namespace: namespace(model.Database, model.Name),
		ViewOn:    model.ViewOn.ValueString(),
		Pipeline:  model.Pipeline.ValueString(),
		Collation: model.Collation.ValueString(),
	}
}

func flattenView(_ context.Context, view mongodb.View, model *viewResourceModel) error {
	model.Database = types.StringValue(view.Database)
	model.Name = types.StringValue(view.Name)
	model.ViewOn = types.StringValue(view.ViewOn)
	model.Pipeline = convert.StringOrNull(view.Pipeline)
	model.Collation = convert.StringOrNull(view.Collation)
	return nil
}
