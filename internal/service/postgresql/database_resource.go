package postgresql

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_database")
func newDatabaseResource() framework.Type[*postgresql.Client] {
	var r databaseResource
	return framework.Resource[*postgresql.Client, databaseResourceModel, postgresql.Database]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName},
		Replace:   []string{"encoding", "lc_collate", "lc_ctype", "locale_provider", "locale"},
		StateOnly: []string{"alter_object_ownership"},
		Opaque:    []string{names.AttrDescription},
		Imported:  r.imported,
		Needs:     r.needs,
		Find:      r.find,
		Flatten:   flattenDatabase,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
		List:      r.list,
		Validate:  r.validate,
		ReplaceIf: r.replaceIf,
		Check:     r.check,
		Container: r.container,
		Contents:  r.contents,
	}
}

type databaseResource struct{}

type databaseResourceModel struct {
	Name                 types.String                 `tfsdk:"name"`
	Owner                types.String                 `tfsdk:"owner"`
	AlterObjectOwnership types.Bool                   `tfsdk:"alter_object_ownership"`
	Template             types.String                 `tfsdk:"template"`
	Encoding             semantic.Value[encodingRule] `tfsdk:"encoding"`
	Collate              types.String                 `tfsdk:"lc_collate"`
	CType                types.String                 `tfsdk:"lc_ctype"`
	LocaleProvider       semantic.Keyword             `tfsdk:"locale_provider"`
	Locale               semantic.Value[localeRule]   `tfsdk:"locale"`
	Tablespace           types.String                 `tfsdk:"tablespace_name"`
	ConnectionLimit      types.Int64                  `tfsdk:"connection_limit"`
	AllowConnections     types.Bool                   `tfsdk:"allow_connections"`
	IsTemplate           types.Bool                   `tfsdk:"is_template"`
	Description          types.String                 `tfsdk:"description"`
}

type encodingRule struct{}

func (encodingRule) Canonical(text string) (string, error) { return postgresql.CanonicalEncoding(text) }

// localeRule allows for the server, which from PostgreSQL 16 turns en_us into en-US.
type localeRule struct{}

func (localeRule) Canonical(text string) (string, error) {
	return strings.ToLower(strings.ReplaceAll(text, "_", "-")), nil
}

func (databaseResource) schema() schema.Schema {
	encoding := attribute.OptionalString("The character set, such as `UTF8`. By default, the template's.")
	encoding.CustomType = semantic.Type[encodingRule]{}
	locale := attribute.OptionalString(
		"The locale of the `icu` or `builtin` provider: a language tag such as `de-AT`, or `C.UTF-8`.", notEmpty)
	locale.CustomType = semantic.Type[localeRule]{}

	return schema.Schema{
		MarkdownDescription: "A database.\n\n" +
			"Without `force_destroy` it is not dropped while it holds a table, a view, a sequence that was used, " +
			"a large object, a function, a procedure, a type or a replication slot, " +
			"nor if the provider cannot enter it to look. What an extension installed does not count, but users' rows in its " +
			"tables do. Dropping it ends its sessions. The database in the provider's `url` is never dropped or closed.\n\n" +
			"It needs `CREATEDB`, and the right to act for the owner.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The database's name, of at most 63 bytes.", validName),
			attrOwner: chosenByServer(attribute.OptionalString(
				"The role that owns it. By default, the provider's.", validName)),
			"alter_object_ownership": attribute.Bool(
				"Whether a change of `owner` also hands over all that the previous owner owns inside the database.", false),
			attrTemplate: chosenByServer(attribute.OptionalString("The database to copy. "+
				"By default `template1`, or `template0` if an encoding or a locale is set. Changing it replaces the resource, "+
				"but the server does not record it, so its first value for an existing database is only noted.", validName)),
			"encoding": chosenByServer(encoding),
			"lc_collate": chosenByServer(attribute.OptionalString("The operating system's locale for sorting, "+
				"such as `en_US.UTF-8`. By default, the template's.", notEmpty)),
			"lc_ctype": chosenByServer(attribute.OptionalString("The operating system's locale for classifying characters. "+
				"By default, the template's.", notEmpty)),
			"locale_provider": chosenByServer(attribute.Keyword("What sorts text by default: "+
				"`icu` needs PostgreSQL 15, and `builtin` 17. By default, the template's.",
				postgresql.LocaleProviderLibc, postgresql.LocaleProviderICU, postgresql.LocaleProviderBuiltin)),
			"locale": chosenByServer(locale),
			"tablespace_name": chosenByServer(attribute.OptionalString(
				"Where its files are. By default, the template's. "+
					"A change copies them, and fails while anybody is connected.", validName)),
			attrConnectionLimit: connectionLimitAttribute("How many sessions it admits at once."),
			"allow_connections": attribute.Bool("Whether anybody may connect. "+
				"While nobody may, resources inside it cannot be refreshed.", true),
			"is_template":         attribute.Bool("Whether any role with `CREATEDB` may copy it.", false),
			names.AttrDescription: commentAttribute(),
		},
	}
}

func (databaseResource) validate(_ context.Context, config *databaseResourceModel) error {
	provider := config.LocaleProvider
	if !config.Locale.IsNull() && !config.Locale.IsUnknown() &&
		(provider.IsNull() || provider.Canonical() == postgresql.LocaleProviderLibc) {
		return report.AttributeErrorf("locale",
			"locale needs a locale_provider of icu or builtin; for libc, set lc_collate and lc_ctype")
	}
	return nil
}

func (databaseResource) replaceIf(prior, _ *databaseResourceModel) []string {
	if prior.Template.IsNull() {
		return nil
	}
	return []string{attrTemplate}
}

func (databaseResource) check(
	_ context.Context, c *postgresql.Client, change framework.Change[databaseResourceModel],
) error {
	if change.Action == framework.Deleting {
		return c.CheckDatabaseDrop(change.Prior.Name.ValueString())
	}
	return report.AttributeError("locale_provider", c.CheckLocaleProvider(change.Planned.LocaleProvider.Canonical()))
}

func (databaseResource) container(model *databaseResourceModel) string {
	return model.Name.ValueString()
}

func (databaseResource) needs(model *databaseResourceModel) []hold.Path {
	return onRoles(model.Owner.ValueString())
}

func (databaseResource) find(
	ctx context.Context, c *postgresql.Client, model *databaseResourceModel,
) (postgresql.Database, error) {
	return findDatabase(ctx, c, model.Name.ValueString())
}

func (databaseResource) create(ctx context.Context, c *postgresql.Client, plan *databaseResourceModel) error {
	return c.CreateDatabase(ctx, expandDatabase(plan), plan.Template.ValueString())
}

func (databaseResource) update(ctx context.Context, c *postgresql.Client, prior, plan *databaseResourceModel) error {
	return c.UpdateDatabase(ctx, expandDatabase(prior), expandDatabase(plan), plan.AlterObjectOwnership.ValueBool())
}

func (databaseResource) delete(ctx context.Context, c *postgresql.Client, state *databaseResourceModel) error {
	return c.DropDatabase(ctx, state.Name.ValueString())
}

func (databaseResource) list(
	ctx context.Context, c *postgresql.Client, _ framework.Filter,
) client.Listing[postgresql.Database] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListDatabases(ctx), func(database postgresql.Database) bool {
		return !database.BuiltIn && !database.IsHalfDropped()
	})
}

func (databaseResource) contents(
	ctx context.Context, c *postgresql.Client, change framework.Change[databaseResourceModel],
) (framework.Contents, error) {
	return guardedContents(c.ListContents(ctx, change.Prior.Name.ValueString(), ""))
}

func expandDatabase(model *databaseResourceModel) postgresql.Database {
	return postgresql.Database{
		Name:             model.Name.ValueString(),
		Owner:            model.Owner.ValueString(),
		Encoding:         model.Encoding.Canonical(),
		Collate:          model.Collate.ValueString(),
		CType:            model.CType.ValueString(),
		LocaleProvider:   model.LocaleProvider.Canonical(),
		Locale:           model.Locale.ValueString(),
		Tablespace:       model.Tablespace.ValueString(),
		ConnectionLimit:  model.ConnectionLimit.ValueInt64(),
		AllowConnections: model.AllowConnections.ValueBool(),
		IsTemplate:       model.IsTemplate.ValueBool(),
		Description:      model.Description.ValueString(),
	}
}

func (databaseResource) imported(found postgresql.Database, model *databaseResourceModel) {
	model.Description = convert.StringOrNull(found.Description)
}

func flattenDatabase(_ context.Context, database postgresql.Database, model *databaseResourceModel) error {
	model.Name = types.StringValue(database.Name)
	model.Owner = types.StringValue(database.Owner)
	model.Encoding = semantic.New[encodingRule](database.Encoding)
	model.Collate = types.StringValue(database.Collate)
	model.CType = types.StringValue(database.CType)
	model.LocaleProvider = semantic.NewKeyword(database.LocaleProvider)
	model.Locale.StringValue = convert.OptionalString(model.Locale.StringValue, database.Locale)
	model.Tablespace = types.StringValue(database.Tablespace)
	model.ConnectionLimit = types.Int64Value(database.ConnectionLimit)
	model.AllowConnections = types.BoolValue(database.AllowConnections)
	model.IsTemplate = types.BoolValue(database.IsTemplate)
	model.Description = flattenComment(model.Description, database.Description)
	return nil
}
