package postgresql

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_default_privileges")
func newDefaultPrivilegesResource() framework.Type[*postgresql.Client] {
	var r defaultPrivilegesResource
	return framework.Resource[*postgresql.Client, defaultPrivilegesResourceModel, postgresql.DefaultPrivileges]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Key:              []string{names.AttrDatabase, attrOwner, attrRole, attrObjectType, attrSchema},
		LivesOn:          r.livesOn,
		Needs:            r.needs,
		Check:            r.check,
		Holds:            r.holds,
		Find:             r.find,
		Flatten:          flattenDefaultPrivileges,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
		List:             r.list,
		ListFilters:      []framework.ListFilter{databaseFilter, granteeFilter},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
	}
}

type defaultPrivilegesResource struct{}

type defaultPrivilegesResourceModel struct {
	Database        types.String     `tfsdk:"database"`
	Owner           types.String     `tfsdk:"owner"`
	Role            types.String     `tfsdk:"role"`
	ObjectType      semantic.Keyword `tfsdk:"object_type"`
	Schema          types.String     `tfsdk:"schema"`
	Privileges      types.Set        `tfsdk:"privileges"`
	WithGrantOption types.Bool       `tfsdk:"with_grant_option"`

	private.Notes[privilegeNotes] `tfsdk:"-"`
}

var defaultObjectTypes = []postgresql.ObjectType{
	postgresql.ObjectTable, postgresql.ObjectSequence, postgresql.ObjectFunction, postgresql.ObjectRoutine,
	postgresql.ObjectUserType, postgresql.ObjectSchema, postgresql.ObjectLargeObject,
}

func (defaultPrivilegesResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The privileges that one role gets on the objects that an owner creates from now on. " +
			"For those that exist, use `datatier_postgresql_grant`.\n\n" +
			"With `schema`, they only add to those for the whole database. " +
			"So to keep new functions or types from `public`, leave `schema` unset.\n\n" +
			"Destroying it revokes what it lists. " +
			"It never takes an owner's own rights, and never gives `public` back what was taken from it.\n\n" +
			"It needs the right to act for the owner.\n\n" + privilegesTable(defaultObjectTypes),
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the objects are created in.", validName),
			attrOwner: attribute.RequiredString("The role that creates the objects. "+
				"What its members create as themselves is not covered.", validName),
			attrRole: granteeAttribute(),
			attrObjectType: objectTypeAttribute("The kind of object. `function` and `routine` are the same, "+
				"and take in procedures. `large_object` needs PostgreSQL 18.", defaultObjectTypes),
			attrSchema: attribute.OptionalString("The schema that they are created in. Unset or empty, any.",
				validNameOrEmpty),
			attrPrivileges:      privilegesAttribute(),
			attrWithGrantOption: grantOptionAttribute(),
		},
	}
}

func (defaultPrivilegesResource) validate(_ context.Context, config *defaultPrivilegesResourceModel) error {
	key := expandDefaultPrivilegesKey(config)
	switch none := !config.Privileges.IsUnknown() && len(config.Privileges.Elements()) == 0; {
	case !slices.Contains(defaultObjectTypes, key.ObjectType):
		return nil
	case key.Schema != "" && !key.ObjectType.InSchema():
		return report.AttributeErrorf(attrSchema, "a %s is in no schema", key.ObjectType)
	case key.Schema != "" && key.Role == postgresql.Public && none && len(key.ObjectType.PublicPrivileges()) > 0:
		return report.AttributeErrorf(attrSchema, "default privileges in one schema can only add, "+
			"so public would still get %s on each new %s: leave schema unset to revoke it",
			key.ObjectType.PublicPrivileges()[0], key.ObjectType)
	}
	return validatePrivileges(config.ObjectType, config.Role, config.Privileges, config.WithGrantOption)
}

func (defaultPrivilegesResource) semanticEquality(c *postgresql.Client, prior, next *defaultPrivilegesResourceModel) {
	next.Privileges = keepPrivileges(c, next.ObjectType, prior.Privileges, next.Privileges)
}

func (defaultPrivilegesResource) check(
	_ context.Context, c *postgresql.Client, change framework.Change[defaultPrivilegesResourceModel],
) error {
	if plan := change.Planned; plan != nil {
		return c.CheckPrivileges(expandDefaultPrivilegesKey(plan).ObjectType, convert.Strings(plan.Privileges))
	}
	return nil
}

// needs has what would get these privileges if it were made later. Its own are exported as grants.
func (defaultPrivilegesResource) needs(model *defaultPrivilegesResourceModel) []hold.Path {
	key := expandDefaultPrivilegesKey(model)
	switch key.ObjectType {
	case postgresql.ObjectFunction, postgresql.ObjectRoutine:
		return []hold.Path{{typeFunction, key.Database, cmp.Or(key.Schema, hold.Any), hold.Any}}
	case postgresql.ObjectSchema:
		return []hold.Path{{typeSchema, key.Database, hold.Any}}
	}
	return nil
}

func (defaultPrivilegesResource) holds(model *defaultPrivilegesResourceModel) hold.Set {
	return hold.One(defaultPrivilegesPath(expandDefaultPrivilegesKey(model))...)
}

func (defaultPrivilegesResource) livesOn(model *defaultPrivilegesResourceModel) []hold.Path {
	return append(inSchema(model.Database, model.Schema), onRoles(model.Owner.ValueString(), model.Role.ValueString())...)
}

func (defaultPrivilegesResource) find(
	ctx context.Context, c *postgresql.Client, model *defaultPrivilegesResourceModel,
) (postgresql.DefaultPrivileges, error) {
	// An import has passed no validator.
	if err := validateObjectType(model.ObjectType, defaultObjectTypes); err != nil {
		return postgresql.DefaultPrivileges{}, err
	}
	return findDefaultPrivileges(ctx, c, expandDefaultPrivilegesKey(model))
}

func (defaultPrivilegesResource) create(
	ctx context.Context, c *postgresql.Client, plan *defaultPrivilegesResourceModel,
) error {
	err := c.SetDefaultPrivileges(ctx, expandDefaultPrivilegesKey(plan), convert.Strings(plan.Privileges),
		plan.WithGrantOption.ValueBool())
	return notePrivileges(&plan.Notes, plan.Privileges, err)
}

func (r defaultPrivilegesResource) update(
	ctx context.Context, c *postgresql.Client, _, plan *defaultPrivilegesResourceModel,
) error {
	return r.create(ctx, c, plan)
}

func (defaultPrivilegesResource) delete(
	ctx context.Context, c *postgresql.Client, state *defaultPrivilegesResourceModel,
) error {
	written := state.Notes.Get().written(state.Privileges)
	if err := c.RevokeDefaultPrivileges(ctx, expandDefaultPrivilegesKey(state), written); err != nil {
		return err
	}
	return warnOfUnwritten(ctx, c, state.ObjectType, state.Role, state.Privileges, written)
}

func (defaultPrivilegesResource) remains(
	_ context.Context, _ *postgresql.Client, found postgresql.DefaultPrivileges, deleted *defaultPrivilegesResourceModel,
) error {
	return found.CheckRevoked(deleted.Notes.Get().written(deleted.Privileges))
}

func (defaultPrivilegesResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.DefaultPrivileges] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListDefaultPrivileges(ctx, filter[names.AttrDatabase]),
		func(found postgresql.DefaultPrivileges) bool {
			return passes(filter, attrRole, found.Role) &&
				!postgresql.IsCloudRole(found.Owner) && !postgresql.IsCloudRole(found.Role)
		})
}

func expandDefaultPrivilegesKey(model *defaultPrivilegesResourceModel) postgresql.DefaultPrivilegesKey {
	return postgresql.DefaultPrivilegesKey{
		Database:   model.Database.ValueString(),
		Owner:      model.Owner.ValueString(),
		Role:       model.Role.ValueString(),
		ObjectType: postgresql.ObjectType(model.ObjectType.Canonical()),
		Schema:     model.Schema.ValueString(),
	}
}

func flattenDefaultPrivileges(
	_ context.Context, found postgresql.DefaultPrivileges, model *defaultPrivilegesResourceModel,
) error {
	holding := found.Holding(convert.Strings(model.Privileges), model.WithGrantOption.ValueBool())
	model.Database = types.StringValue(found.Database)
	model.Owner = types.StringValue(found.Owner)
	model.Role = types.StringValue(found.Role)
	model.ObjectType = semantic.NewKeyword(string(found.ObjectType))
	model.Schema = convert.OptionalString(model.Schema, found.Schema)
	model.Privileges = convert.Set(holding.Privileges)
	model.WithGrantOption = types.BoolPointerValue(holding.WithGrantOption)
	return nil
}
