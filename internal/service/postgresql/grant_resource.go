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

// @Resource("datatier_postgresql_grant")
func newGrantResource() framework.Type[*postgresql.Client] {
	var r grantResource
	return framework.Resource[*postgresql.Client, grantResourceModel, postgresql.Rights]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Key:              []string{names.AttrDatabase, attrRole, attrObjectType, attrSchema, attrObjects, attrColumns},
		MutableKey:       []string{attrObjects, attrColumns},
		ValidateImport:   r.validateImport,
		Imported:         r.imported,
		LivesOn:          r.livesOn,
		Holds:            r.holds,
		Find:             r.find,
		Flatten:          flattenGrant,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
		List:             r.list,
		ListFilters:      []framework.ListFilter{databaseFilter, granteeFilter},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		Check:            r.check,
	}
}

type grantResource struct{}

type grantResourceModel struct {
	Database        types.String     `tfsdk:"database"`
	Role            types.String     `tfsdk:"role"`
	ObjectType      semantic.Keyword `tfsdk:"object_type"`
	Schema          types.String     `tfsdk:"schema"`
	Objects         types.List       `tfsdk:"objects"`
	Columns         types.Set        `tfsdk:"columns"`
	Privileges      types.Set        `tfsdk:"privileges"`
	WithGrantOption types.Bool       `tfsdk:"with_grant_option"`
	Exclusive       types.Bool       `tfsdk:"exclusive"`

	private.Notes[privilegeNotes] `tfsdk:"-"`
	hold.Others                   `tfsdk:"-"`
}

var grantObjectTypes = []postgresql.ObjectType{
	postgresql.ObjectDatabase, postgresql.ObjectSchema, postgresql.ObjectTable, postgresql.ObjectColumn,
	postgresql.ObjectSequence,
	postgresql.ObjectFunction, postgresql.ObjectProcedure, postgresql.ObjectRoutine, postgresql.ObjectUserType,
	postgresql.ObjectForeignDataWrapper, postgresql.ObjectForeignServer, postgresql.ObjectLanguage,
	postgresql.ObjectTablespace, postgresql.ObjectParameter,
}

func (grantResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The privileges of one role on some objects.\n\n" +
			"A grant owns all its role's privileges on those objects, and on a table's columns: " +
			"others are drift and are revoked, " +
			"and the plan warns before a new grant takes any away. " +
			"Where two grants overlap, as in \"read all tables, write this one\", set `exclusive = false`: " +
			"the plan refuses an exclusive grant that would revoke what another declares. " +
			"What several grants declare stays until the last of them goes, so grants can be split, " +
			"merged and given new addresses in one apply. A privilege that stays in a changed grant is never missing. " +
			"One that leaves a grant while another declares it may be for a moment, and the plan then warns. " +
			"One that only some of the objects have shows in a plan as `SELECT (on 3 of 5)`.\n\n" +
			"Destroying a grant revokes what it lists. It fails if a grantor that the provider cannot act for gave that too, " +
			"or if the role has passed it on to a role that keeps it. " +
			"It never touches an owner's rights on its own objects, " +
			"and never gives `public` back what was taken from it. " +
			"If a grant on a database would shut the provider out, the provider gives its own role `CONNECT`.\n\n" +
			"It needs the right to act for the owner of each object, or the privileges with their grant option. " +
			"What an extension installed as a superuser is left out of \"all in the schema\" unless the provider is one.\n\n" +
			privilegesTable(grantObjectTypes),
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database, or the one that the objects are in. "+
				"Required, except for tablespaces and parameters.", validName),
			attrRole: granteeAttribute(),
			attrObjectType: objectTypeAttribute("The kind of object. `table` takes in views, "+
				"materialized views and foreign tables, and `routine` both functions and procedures.", grantObjectTypes),
			attrSchema: attribute.OptionalString("The schema, or the one that the objects are in. "+
				"Only for schemas and what lives in one. Empty is the same as unset.", validNameOrEmpty),
			attrObjects: attribute.LongStringSet("The objects' names, unquoted and without the schema. "+
				"A routine is `name(type, ...)`, or a bare name for all that have it. "+
				"Unset, all in the schema, including those created since the last apply. "+
				"An empty set is refused, so that a computed one cannot come to mean all. Not for a database or a schema.",
				attribute.Check(postgresql.ValidateObjectName)),
			attrColumns: attribute.StringSet("The columns of each table in `objects`. "+
				"Only for `column`, which needs it.", validName),
			attrPrivileges:      privilegesAttribute(),
			attrWithGrantOption: grantOptionAttribute(),
			"exclusive": attribute.Bool("Whether to revoke the role's other privileges on the objects. "+
				"With `false` the grant only adds its own.", true),
		},
	}
}

func (grantResource) validate(_ context.Context, config *grantResourceModel) error {
	objectType := postgresql.ObjectType(config.ObjectType.Canonical())
	if !slices.Contains(grantObjectTypes, objectType) {
		return nil
	}
	single := objectType == postgresql.ObjectDatabase || objectType == postgresql.ObjectSchema
	hasSchema, hasColumns := objectType.InSchema() ||
		objectType == postgresql.ObjectSchema, objectType == postgresql.ObjectColumn
	for _, rule := range []struct {
		name                            string
		unknown, set, required, allowed bool
	}{
		{names.AttrDatabase, config.Database.IsUnknown(), !config.Database.IsNull(), !objectType.ServerWide(), true},
		{attrSchema, config.Schema.IsUnknown(), config.Schema.ValueString() != "", hasSchema, hasSchema},
		{attrObjects, config.Objects.IsUnknown(), len(config.Objects.Elements()) > 0, hasColumns ||
			!single && !hasSchema, !single},
		{attrColumns, config.Columns.IsUnknown(), len(config.Columns.Elements()) > 0, hasColumns, hasColumns},
	} {
		switch {
		case rule.unknown:
		case rule.required && !rule.set:
			return report.AttributeErrorf(rule.name, "a grant on a %s needs %s", objectType, rule.name)
		case rule.set && !rule.allowed:
			return report.AttributeErrorf(rule.name, "a grant on a %s takes no %s", objectType, rule.name)
		}
	}
	if objectType.InSchema() && convert.IsEmpty(config.Objects) {
		return report.AttributeErrorf(attrObjects, "objects is empty: leave it out, or set it to null, "+
			"for every %s in the schema. For none, leave out the grant, as with count = 0", objectType)
	}
	return validatePrivileges(config.ObjectType, config.Role, config.Privileges, config.WithGrantOption)
}

func (grantResource) semanticEquality(c *postgresql.Client, prior, next *grantResourceModel) {
	next.Privileges = keepPrivileges(c, next.ObjectType, prior.Privileges, next.Privileges)
}

func (grantResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[grantResourceModel],
) error {
	prior, plan := change.Prior, change.Planned
	if err := checkGrantPassedOn(ctx, c, change); err != nil || plan == nil {
		return err
	}
	if err := c.CheckPrivileges(expandGrant(plan).ObjectType, convert.Strings(plan.Privileges)); err != nil {
		return err
	}
	var previous *postgresql.Grant
	if prior != nil {
		// The plan itself shows what goes from the objects that the grant owned already.
		if prior.Exclusive.ValueBool() && prior.Objects.Equal(plan.Objects) && prior.Columns.Equal(plan.Columns) {
			return nil
		}
		previous = new(appliedGrant(prior))
	}
	if !convert.Known(plan.Database, plan.Role, plan.ObjectType, plan.Schema, plan.Objects,
		plan.Columns, plan.Privileges, plan.WithGrantOption) {
		return nil
	}
	if !plan.Exclusive.ValueBool() || len(plan.Privileges.Elements()) == 0 {
		return nil // It takes nothing away, or is written for just that.
	}
	losses, err := c.FindLosses(ctx, previous, expandGrant(plan))
	if losses != "" {
		report.Warn(ctx, "PostgreSQL Grant Takes Away Privileges", "Role %q will lose %s. "+
			"To keep that, say so in privileges or with_grant_option, or set exclusive = false.", plan.Role.ValueString(), losses)
	}
	return err
}

func (r grantResource) validateImport(ctx context.Context, key *grantResourceModel) error {
	return cmp.Or(validateObjectType(key.ObjectType, grantObjectTypes), r.validate(ctx, key))
}

func (grantResource) holds(model *grantResourceModel) hold.Set {
	return grantPaths(appliedGrant(model))
}

func (grantResource) livesOn(model *grantResourceModel) []hold.Path {
	target := expandGrant(model).GrantTarget
	paths := onRoles(target.Role)
	if !target.ObjectType.ServerWide() {
		paths = append(paths, inSchema(model.Database, model.Schema)...)
	}
	for _, object := range objectsOf(target) {
		switch target.ObjectType {
		case postgresql.ObjectFunction, postgresql.ObjectRoutine:
			name, signature := postgresql.RoutineKey(object)
			paths = append(paths, functionPath(target.Database, target.Schema, name, signature))
		case postgresql.ObjectForeignServer:
			paths = append(paths, hold.Path{typeForeignServer, target.Database, object})
		}
	}
	if target.ObjectType.InSchema() || target.ObjectType == postgresql.ObjectForeignDataWrapper ||
		target.ObjectType == postgresql.ObjectLanguage {
		// Any extension may have brought the objects.
		paths = append(paths, hold.Path{typeExtension, target.Database, hold.Any})
	}
	return paths
}

func (grantResource) find(
	ctx context.Context, c *postgresql.Client, model *grantResourceModel,
) (postgresql.Rights, error) {
	return findRights(ctx, c, expandGrant(model).GrantTarget)
}

func (grantResource) create(ctx context.Context, c *postgresql.Client, plan *grantResourceModel) error {
	return notePrivileges(&plan.Notes, plan.Privileges, c.ApplyGrant(ctx, nil, expandGrant(plan)))
}

func (grantResource) update(ctx context.Context, c *postgresql.Client, prior, plan *grantResourceModel) error {
	previous, grant := appliedGrant(prior), expandGrant(plan)
	written := prior.Notes.Get().Written != nil
	switch {
	case !written && !grant.Exclusive:
		// An import has read all that the role holds, and the rest may be another grant's.
		previous.Privileges = grant.Privileges
	case previous.Exclusive:
		previous.Privileges = slices.Concat(previous.Privileges, grant.Privileges)
	}
	return notePrivileges(&plan.Notes, plan.Privileges, c.ApplyGrant(ctx, &previous, grant))
}

func (grantResource) delete(ctx context.Context, c *postgresql.Client, state *grantResourceModel) error {
	grant := appliedGrant(state)
	if err := c.RevokeGrant(ctx, grant); err != nil {
		return err
	}
	return warnOfUnwritten(ctx, c, state.ObjectType, state.Role, state.Privileges, grant.Privileges)
}

func (grantResource) remains(
	_ context.Context, c *postgresql.Client, found postgresql.Rights, deleted *grantResourceModel,
) error {
	return c.CheckRevoked(found, appliedGrant(deleted))
}

func (grantResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.Rights] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListGrants(ctx, filter[names.AttrDatabase]), func(rights postgresql.Rights) bool {
		return passes(filter, attrRole, rights.Role) && !postgresql.IsCloudRole(rights.Role)
	})
}

// appliedGrant is the grant as it was last written. State has what the server held at the last refresh.
func appliedGrant(state *grantResourceModel) postgresql.Grant {
	grant := expandGrant(state)
	grant.Privileges = state.Notes.Get().written(state.Privileges)
	return grant
}

func expandGrant(model *grantResourceModel) postgresql.Grant {
	grant := postgresql.Grant{
		GrantTarget: postgresql.GrantTarget{
			Database:   model.Database.ValueString(),
			Role:       model.Role.ValueString(),
			ObjectType: postgresql.ObjectType(model.ObjectType.Canonical()),
			Schema:     model.Schema.ValueString(),
			Objects:    convert.Strings(model.Objects),
			Columns:    convert.Strings(model.Columns),
		},
		Privileges: postgresql.PlainPrivileges(convert.Strings(model.Privileges)),
		// Null is a grant option on only some of the privileges.
		WithGrantOption: model.WithGrantOption.ValueBool() || model.WithGrantOption.IsNull(),
		Exclusive:       model.Exclusive.ValueBool(),
	}
	grant.Spares = func(right postgresql.Right) bool { return model.StillDeclared(rightPath(grant.GrantTarget, right)) }
	return grant
}

func (grantResource) imported(rights postgresql.Rights, model *grantResourceModel) {
	model.setRights(rights, rights.Grant())
}

func flattenGrant(_ context.Context, rights postgresql.Rights, model *grantResourceModel) error {
	model.setRights(rights, expandGrant(model))
	return nil
}

// setRights copies what the role holds, as grant sees it.
func (model *grantResourceModel) setRights(rights postgresql.Rights, grant postgresql.Grant) {
	holding := rights.Holding(grant)
	model.Database = convert.OptionalString(model.Database, rights.Database)
	model.Role = types.StringValue(rights.Role)
	model.ObjectType = semantic.NewKeyword(string(rights.ObjectType))
	model.Schema = convert.OptionalString(model.Schema, rights.Schema)
	model.Objects = convert.LongSet(model.Objects, rights.Objects)
	model.Columns = convert.OptionalSet(model.Columns, rights.Columns)
	model.Privileges = convert.Set(holding.Privileges)
	model.WithGrantOption = types.BoolPointerValue(holding.WithGrantOption)
	model.Exclusive = types.BoolValue(grant.Exclusive)
}
