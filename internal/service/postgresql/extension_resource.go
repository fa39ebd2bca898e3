package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_extension")
func newExtensionResource() framework.Type[*postgresql.Client] {
	var r extensionResource
	return framework.Resource[*postgresql.Client, extensionResourceModel, postgresql.Extension]{
		Schema:      r.schema(),
		Key:         []string{names.AttrDatabase, names.AttrName},
		StateOnly:   []string{attrCreateCascade, attrDropCascade},
		LivesOn:     r.livesOn,
		Needs:       r.needs,
		Find:        r.find,
		Flatten:     flattenExtension,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        inFilteredDatabase((*postgresql.Client).ListExtensions),
		ListFilters: []framework.ListFilter{databaseFilter},
		Forced:      []string{attrDropCascade},
		Container:   r.container,
		Contents:    r.contents,
		Discards:    r.discards,
	}
}

type extensionResource struct{}

type extensionResourceModel struct {
	Database      types.String `tfsdk:"database"`
	Name          types.String `tfsdk:"name"`
	Schema        types.String `tfsdk:"schema"`
	Version       types.String `tfsdk:"version"`
	CreateCascade types.Bool   `tfsdk:"create_cascade"`
	DropCascade   types.Bool   `tfsdk:"drop_cascade"`
	Requires      types.Set    `tfsdk:"requires"`
}

func (extensionResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "An extension that is installed in a database. " +
			"An administrator who is no superuser can install the trusted ones, such as `pgcrypto`, " +
			"and those that a cloud service allows.\n\n" +
			"Destroying it drops its tables too. So without `force_destroy` that is refused while one of them has rows " +
			"that the extension did not install, such as queued messages or scheduled jobs, " +
			"or has rows that the provider may not read.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database to install it in.", validName),
			names.AttrName: attribute.RequiredString(
				"The extension's name, as the data source `datatier_postgresql_extensions` lists it.", validName),
			attrSchema: chosenByServer(attribute.OptionalString("The schema for its objects. "+
				"Unset, the one that the extension demands, or else the first in the login's search path. "+
				"A change moves them, if the extension allows that.", validName)),
			names.AttrVersion: chosenByServer(attribute.OptionalString(
				"The version. A change runs the extension's update scripts, which seldom go downwards. "+
					"Unset, the server's default version is installed and never updated.", notEmpty)),
			attrCreateCascade: attribute.Bool("Whether to also install the extensions that it requires. "+
				"They stay when it is destroyed.", false),
			attrDropCascade: dropCascadeAttribute("the indexes, functions and columns that use its types"),
			"requires": schema.SetAttribute{
				MarkdownDescription: "The extensions that it requires.",
				ElementType:         types.StringType,
				Computed:            true,
			},
		},
	}
}

func (extensionResource) livesOn(model *extensionResourceModel) []hold.Path {
	return inSchema(model.Database, model.Schema)
}

func (extensionResource) container(model *extensionResourceModel) string {
	return model.Database.ValueString()
}

func (extensionResource) needs(model *extensionResourceModel) []hold.Path {
	var paths []hold.Path
	for _, name := range convert.Strings(model.Requires) {
		paths = append(paths, hold.Path{typeExtension, model.Database.ValueString(), name})
	}
	return paths
}

func (extensionResource) find(
	ctx context.Context, c *postgresql.Client, model *extensionResourceModel,
) (postgresql.Extension, error) {
	return findExtension(ctx, c, model.Database.ValueString(), model.Name.ValueString())
}

func (extensionResource) create(ctx context.Context, c *postgresql.Client, plan *extensionResourceModel) error {
	return c.CreateExtension(ctx, expandExtension(plan), plan.CreateCascade.ValueBool())
}

func (extensionResource) update(ctx context.Context, c *postgresql.Client, prior, plan *extensionResourceModel) error {
	return c.UpdateExtension(ctx, expandExtension(prior), expandExtension(plan))
}

func (extensionResource) delete(ctx context.Context, c *postgresql.Client, state *extensionResourceModel) error {
	return c.DropExtension(ctx, expandExtension(state), state.DropCascade.ValueBool())
}

func (extensionResource) contents(
	ctx context.Context, c *postgresql.Client, change framework.Change[extensionResourceModel],
) (framework.Contents, error) {
	return guardedContents(c.ListExtensionContents(ctx, expandExtension(change.Prior)))
}

func (extensionResource) discards(
	ctx context.Context, c *postgresql.Client, change framework.Change[extensionResourceModel],
) ([]framework.Loss, error) {
	if change.Action != framework.Deleting || !change.Prior.DropCascade.ValueBool() {
		return nil, nil
	}
	return cascadeLosses(attrDropCascade, c.ListExtensionDependents(ctx, expandExtension(change.Prior)))
}

func expandExtension(model *extensionResourceModel) postgresql.Extension {
	return postgresql.Extension{
		Database: model.Database.ValueString(),
		Name:     model.Name.ValueString(),
		Schema:   model.Schema.ValueString(),
		Version:  model.Version.ValueString(),
	}
}

func flattenExtension(_ context.Context, extension postgresql.Extension, model *extensionResourceModel) error {
	model.Database = types.StringValue(extension.Database)
	model.Name = types.StringValue(extension.Name)
	model.Schema = types.StringValue(extension.Schema)
	model.Version = types.StringValue(extension.Version)
	model.Requires = convert.Set(extension.Requires)
	return nil
}
