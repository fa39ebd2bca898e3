package postgresql

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_foreign_server")
func newForeignServerResource() framework.Type[*postgresql.Client] {
	var r foreignServerResource
	return framework.Resource[*postgresql.Client, foreignServerResourceModel, postgresql.ForeignServer]{
		Schema:      r.schema(),
		Key:         []string{names.AttrDatabase, names.AttrName},
		Replace:     []string{attrFDWName, attrType},
		StateOnly:   []string{attrDropCascade},
		LivesOn:     r.livesOn,
		Check:       r.check,
		Needs:       r.needs,
		Find:        r.find,
		Flatten:     flattenForeignServer,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: []framework.ListFilter{databaseFilter},
		Forced:      []string{attrDropCascade},
		Container:   r.container,
		Discards:    r.discards,
	}
}

type foreignServerResource struct{}

type foreignServerResourceModel struct {
	Database    types.String `tfsdk:"database"`
	Name        types.String `tfsdk:"name"`
	FDWName     types.String `tfsdk:"fdw_name"`
	Type        types.String `tfsdk:"type"`
	Version     types.String `tfsdk:"version"`
	Owner       types.String `tfsdk:"owner"`
	Options     types.Map    `tfsdk:"options"`
	DropCascade types.Bool   `tfsdk:"drop_cascade"`
}

// validOptionName refuses "=", which the server stores between an option's name and its value.
var validOptionName = stringvalidator.All(validName,
	stringvalidator.RegexMatches(regexp.MustCompile(`^[^=]*$`), `must not hold "="`))

func (foreignServerResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A foreign server, which tells a foreign-data wrapper such as " +
			"`postgres_fdw` where its data is. Logins for it go in `datatier_postgresql_user_mapping`.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that it is defined in.", validName),
			names.AttrName:     attribute.RequiredString("The foreign server's name.", validName),
			attrFDWName: attribute.RequiredString("The foreign-data wrapper, which an extension brings. "+
				"The owner needs `USAGE` on it.", validName),
			attrType:          attribute.OptionalString("The kind of server, for a wrapper that asks."),
			names.AttrVersion: attribute.OptionalString("The server's version, for a wrapper that asks."),
			attrOwner: chosenByServer(attribute.OptionalString("The role that owns it. "+
				"Unset, a new foreign server is the provider's role's.", validName)),
			attrOptions: attribute.StringMap("The wrapper's options, such as `host` and `dbname`. "+
				"Every role can read them.", validOptionName),
			attrDropCascade: dropCascadeAttribute("user mappings and foreign tables"),
		},
	}
}

// livesOn counts on the custom that a wrapper has the name of its extension.
func (foreignServerResource) livesOn(model *foreignServerResourceModel) []hold.Path {
	return append(inDatabase(model.Database),
		parents(hold.Path{typeExtension, model.Database.ValueString(), model.FDWName.ValueString()})...)
}

func (foreignServerResource) container(model *foreignServerResourceModel) string {
	return model.Database.ValueString()
}

// needs has all of the database's extensions, as any of them may have brought the wrapper.
func (foreignServerResource) needs(model *foreignServerResourceModel) []hold.Path {
	return append(ownerWithRights(model.Owner, model.Database, "", postgresql.ObjectForeignDataWrapper),
		hold.Path{typeExtension, model.Database.ValueString(), hold.Any})
}

func (foreignServerResource) find(
	ctx context.Context, c *postgresql.Client, model *foreignServerResourceModel,
) (postgresql.ForeignServer, error) {
	return findForeignServer(ctx, c, model.Database.ValueString(), model.Name.ValueString())
}

func (foreignServerResource) create(ctx context.Context, c *postgresql.Client, plan *foreignServerResourceModel) error {
	return c.CreateForeignServer(ctx, expandForeignServer(plan))
}

func (foreignServerResource) update(
	ctx context.Context, c *postgresql.Client, prior, plan *foreignServerResourceModel,
) error {
	return c.UpdateForeignServer(ctx, expandForeignServer(prior), expandForeignServer(plan))
}

func (foreignServerResource) delete(
	ctx context.Context, c *postgresql.Client, state *foreignServerResourceModel,
) error {
	return c.DropForeignServer(ctx, expandForeignServer(state), state.DropCascade.ValueBool())
}

func (foreignServerResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.ForeignServer] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListForeignServers(ctx, filter[names.AttrDatabase]), func(found postgresql.ForeignServer) bool {
		secrets := postgresql.SecretOptions(found.Options)
		if len(secrets) > 0 {
			report.LeaveOut(ctx, "the foreign server %q in database %q: its option %s may be a secret",
				found.Name, found.Database, secrets[0])
		}
		return len(secrets) == 0
	})
}

// check refuses a replacement that the server would refuse halfway through the apply.
func (foreignServerResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[foreignServerResourceModel],
) error {
	old, next := change.Prior, change.Counterpart
	if old == nil || next == nil || old.DropCascade.ValueBool() || !old.Database.Equal(next.Database) ||
		!old.Name.Equal(next.Name) {
		return nil
	}
	mappings, err := client.Collect(client.Filter(c.ListUserMappings(ctx, old.Database.ValueString()),
		func(mapping postgresql.UserMapping) bool { return mapping.ForeignServer == old.Name.ValueString() }))
	if err != nil || len(mappings) == 0 {
		return err
	}
	return client.Errorf(nil, "it cannot be replaced while it has %s",
		report.Count(len(mappings), "user mapping", "user mappings")).
		WithRemedy("Set drop_cascade = true and apply that first. " +
			"The mappings that this configuration declares are then made again.")
}

func (foreignServerResource) discards(
	ctx context.Context, c *postgresql.Client, change framework.Change[foreignServerResourceModel],
) ([]framework.Loss, error) {
	if change.Action != framework.Deleting || !change.Prior.DropCascade.ValueBool() {
		return nil, nil
	}
	return cascadeLosses(attrDropCascade, c.ListForeignServerDependents(ctx, expandForeignServer(change.Prior)))
}

func expandForeignServer(model *foreignServerResourceModel) postgresql.ForeignServer {
	return postgresql.ForeignServer{
		Database: model.Database.ValueString(),
		Name:     model.Name.ValueString(),
		Wrapper:  model.FDWName.ValueString(),
		Type:     model.Type.ValueString(),
		Version:  model.Version.ValueString(),
		Owner:    model.Owner.ValueString(),
		Options:  convert.StringMap(model.Options),
	}
}

func flattenForeignServer(_ context.Context, server postgresql.ForeignServer, model *foreignServerResourceModel) error {
	model.Database = types.StringValue(server.Database)
	model.Name = types.StringValue(server.Name)
	model.FDWName = types.StringValue(server.Wrapper)
	model.Type = convert.OptionalString(model.Type, server.Type)
	model.Version = convert.OptionalString(model.Version, server.Version)
	model.Owner = types.StringValue(server.Owner)
	model.Options = convert.OptionalMap(model.Options, server.Options)
	return nil
}
