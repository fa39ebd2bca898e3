package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_schema")
func newSchemaResource() framework.Type[*postgresql.Client] {
	var r schemaResource
	return framework.Resource[*postgresql.Client, schemaResourceModel, postgresql.Schema]{
		Schema:      r.schema(),
		Key:         []string{names.AttrDatabase, names.AttrName},
		Opaque:      []string{names.AttrDescription},
		Exposed:     []string{names.AttrForceDestroy},
		Imported:    r.imported,
		LivesOn:     r.livesOn,
		Needs:       r.needs,
		Find:        r.find,
		Flatten:     flattenSchema,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: []framework.ListFilter{databaseFilter},
		Container:   r.container,
		Contents:    r.contents,
		Discards:    r.discards,
	}
}

type schemaResource struct{}

type schemaResourceModel struct {
	Database     types.String `tfsdk:"database"`
	Name         types.String `tfsdk:"name"`
	Owner        types.String `tfsdk:"owner"`
	Description  types.String `tfsdk:"description"`
	ForceDestroy types.Bool   `tfsdk:"force_destroy"`
}

func (schemaResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A schema. Its tables belong to migrations, " +
			"and its privileges to `datatier_postgresql_grant`. " +
			"To manage `public`, which a new database has, set `adopt_existing`.\n\n" +
			"Without `force_destroy`, only an empty schema is dropped. " +
			"With it, all that the schema holds goes too, and so does whatever depends on that, " +
			"such as a view in another schema. Data or a restrictive policy in another schema, " +
			"such as a column of one of its types, needs `allow_data_loss` as well.\n\n" +
			"It needs `CREATE` on the database or the right to act for its owner, and the right to act for the schema's owner.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that it is in.", validName),
			names.AttrName: attribute.RequiredString("The schema's name, of at most 63 bytes.",
				attribute.Check(postgresql.ValidateSchemaName)),
			attrOwner: chosenByServer(attribute.OptionalString(
				"The role that owns it. By default, the provider's.", validName)),
			names.AttrDescription: commentAttribute(),
		},
	}
}

func (schemaResource) livesOn(model *schemaResourceModel) []hold.Path {
	return inDatabase(model.Database)
}

func (schemaResource) container(model *schemaResourceModel) string {
	return model.Database.ValueString()
}

func (schemaResource) needs(model *schemaResourceModel) []hold.Path {
	return onRoles(model.Owner.ValueString())
}

func (schemaResource) find(
	ctx context.Context, c *postgresql.Client, model *schemaResourceModel,
) (postgresql.Schema, error) {
	return findSchema(ctx, c, model.Database.ValueString(), model.Name.ValueString())
}

func (schemaResource) create(ctx context.Context, c *postgresql.Client, plan *schemaResourceModel) error {
	return c.CreateSchema(ctx, expandSchema(plan))
}

func (schemaResource) update(ctx context.Context, c *postgresql.Client, prior, plan *schemaResourceModel) error {
	return c.UpdateSchema(ctx, expandSchema(prior), expandSchema(plan))
}

func (schemaResource) delete(ctx context.Context, c *postgresql.Client, state *schemaResourceModel) error {
	return c.DropSchema(ctx, state.Database.ValueString(), state.Name.ValueString(), state.ForceDestroy.ValueBool())
}

func (schemaResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.Schema] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListSchemas(ctx, filter[names.AttrDatabase]),
		func(found postgresql.Schema) bool { return !found.BuiltIn })
}

func (schemaResource) contents(
	ctx context.Context, c *postgresql.Client, change framework.Change[schemaResourceModel],
) (framework.Contents, error) {
	return guardedContents(c.ListContents(ctx, change.Prior.Database.ValueString(), change.Prior.Name.ValueString()))
}

func (schemaResource) discards(
	ctx context.Context, c *postgresql.Client, change framework.Change[schemaResourceModel],
) ([]framework.Loss, error) {
	if change.Action != framework.Deleting || !change.Prior.ForceDestroy.ValueBool() {
		return nil, nil
	}
	old := expandSchema(change.Prior)
	return cascadeLosses(names.AttrForceDestroy, c.ListSchemaDependents(ctx, old.Database, old.Name))
}

func expandSchema(model *schemaResourceModel) postgresql.Schema {
	return postgresql.Schema{
		Database:    model.Database.ValueString(),
		Name:        model.Name.ValueString(),
		Owner:       model.Owner.ValueString(),
		Description: model.Description.ValueString(),
	}
}

func (schemaResource) imported(found postgresql.Schema, model *schemaResourceModel) {
	model.Description = convert.StringOrNull(found.Description)
}

func flattenSchema(_ context.Context, found postgresql.Schema, model *schemaResourceModel) error {
	model.Database = types.StringValue(found.Database)
	model.Name = types.StringValue(found.Name)
	model.Owner = types.StringValue(found.Owner)
	model.Description = flattenComment(model.Description, found.Description)
	return nil
}
