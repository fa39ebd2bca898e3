package postgresql

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_access_policy")
func newAccessPolicyResource() framework.Type[*postgresql.Client] {
	var r accessPolicyResource
	return framework.Resource[*postgresql.Client, accessPolicyResourceModel, *postgresql.DatabaseAccess]{
		Schema:        r.schema(),
		Kind:          framework.Statement,
		Authoritative: true,
		Key:           []string{names.AttrDatabase},
		Exposed:       []string{names.AttrServer},
		Imported:      r.imported,
		LivesOn:       r.livesOn,
		Holds:         r.holds,
		Find:          r.find,
		Flatten:       flattenAccessPolicy,
		Create:        r.create,
		Update:        r.update,
		Delete:        r.delete,
		Remains:       r.remains,
		List:          r.list,
		ListFilters:   []framework.ListFilter{databaseFilter},
		Validate:      r.validate,
		Check:         r.check,
	}
}

type accessPolicyResource struct{}

type accessPolicyResourceModel struct {
	Server        types.String `tfsdk:"server"`
	Database      types.String `tfsdk:"database"`
	Creators      types.Set    `tfsdk:"creators"`
	AdoptExisting types.Bool   `tfsdk:"adopt_existing"`
	Grant         types.List   `tfsdk:"grant"`
	Drift         types.Set    `tfsdk:"drift"`

	private.Notes[accessNotes] `tfsdk:"-"`
	hold.Others                `tfsdk:"-"`
}

func (accessPolicyResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "All access to one database: the privileges on the database, its schemas, tables, columns, " +
			"sequences and routines, and the default privileges for those. Any other is drift, whoever holds or gave it, " +
			"`public` included. The plan lists it in `drift`, and the apply revokes it. " +
			"The apply sends only the difference, and a privilege that stays is never missing. " +
			"A role that can no longer connect loses its sessions in the database.\n\n" +
			"It leaves alone an owner's rights, the system schemas, the provider's own `CONNECT`, and what an extension " +
			"installed, on which it manages only what a block names. " +
			"Privileges on types, languages and foreign servers are for `datatier_postgresql_grant`. " +
			"A grant or default privileges of a kind that the policy covers fail the plan.\n\n" +
			"Destroying it revokes what it grants, and gives `public` nothing back.\n\n" +
			"It needs `CONNECT` on the database, and the right to act for each creator and for the owner of each " +
			"object whose privileges change.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database.", validName),
			attrCreators: attribute.StringSet("The roles that create objects, as migrations do. What they create later "+
				"gets the privileges of each block without `objects`, and no others: not even `public`'s `EXECUTE` on routines. "+
				"What their members create as themselves is not covered.", validName, notPublic),
		},
		Blocks: map[string]schema.Block{attrGrant: accessGrantBlock()},
	}
}

func (accessPolicyResource) validate(_ context.Context, config *accessPolicyResourceModel) error {
	for i, block := range accessGrantModels(config.Grant) {
		if err := block.validate(); err != nil {
			return report.AttributeError(attrGrant, fmt.Errorf("grant block %d: %w", i+1, err))
		}
	}
	return nil
}

func (accessPolicyResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[accessPolicyResourceModel],
) error {
	plan, old := change.Planned, change.Counterpart
	if plan == nil || !convert.Known(plan.Database, plan.Creators, plan.Grant, plan.AdoptExisting) {
		return nil
	}
	policy := expandAccessPolicy(plan)
	succeeds := old != nil && old.Server.Equal(plan.Server) && old.Database.Equal(plan.Database)
	if succeeds {
		policy.Excepted = old.Notes.Get().Excepted
	}
	found, err := c.FindAccess(ctx, policy)
	if err != nil {
		return err
	}
	difference, err := found.Compare(policy)
	if err != nil {
		return report.AttributeError(attrGrant, err)
	}
	err = access.Exceptions{
		Service: names.PostgreSQL, Database: policy.Database, Idle: difference.IdleExceptions,
		Astray: slices.Concat(difference.MiscasedExceptions, difference.OutrunExceptions),
	}.Check(ctx)
	if err != nil || succeeds || change.Action == framework.Updating && !change.Adopting {
		return err
	}
	warnOfFixedAccess(ctx, policy, difference)
	takeover := access.Takeover{
		Service: names.PostgreSQL, Target: fmt.Sprintf("the database %q", policy.Database), Granted: difference.Granted,
	}
	if !c.IsNewDatabase(policy.Database) {
		takeover.BuiltIn, takeover.Connected = difference.BuiltIn, found.Connected
	}
	if err = takeover.Check(ctx, plan.AdoptExisting.ValueBool()); err == nil && len(found.ShutOut) > 0 {
		report.Warn(ctx, "PostgreSQL Sessions Will End", "The policy does not let %q connect to database %q, so the apply "+
			"ends their sessions there. If another resource lets one of them in through a role, name it in the policy's depends_on.",
			found.ShutOut, policy.Database)
	}
	return err
}

// holds has the paths of the single resources that say the same, so that either can take over from the other.
func (accessPolicyResource) holds(model *accessPolicyResourceModel) hold.Set {
	policy := expandAccessPolicy(model)
	held := hold.Set{Owns: []hold.Path{{typeGrant, hold.Any, policy.Database, hold.Any, string(postgresql.ObjectColumn)}}}
	for _, kind := range postgresql.AccessKinds {
		held.Owns = append(held.Owns, hold.Path{typeGrant, hold.Any, policy.Database, hold.Any, string(kind)},
			defaultPrivilegesPath(postgresql.DefaultPrivilegesKey{
				Database: policy.Database, Owner: hold.Any, Role: hold.Any, ObjectType: kind, Schema: hold.Any,
			}))
	}
	for _, grant := range policy.Grants {
		for _, single := range singleGrants(policy.Database, grant) {
			held.Shared = append(held.Shared, grantPaths(single).Shared...)
		}
		for _, key := range policy.Defaults(grant) {
			held.Shared = append(held.Shared, defaultPrivilegesPath(key))
		}
	}
	return held
}

func (accessPolicyResource) livesOn(model *accessPolicyResourceModel) []hold.Path {
	policy := expandAccessPolicy(model)
	// Whatever is made anew in the database has privileges that the policy has not seen.
	paths := append(onRoles(policy.Roles()...), parents(
		hold.Path{typeDatabase, policy.Database}, hold.Path{typeSchema, policy.Database, hold.Any},
		hold.Path{typeFunction, policy.Database, hold.Any}, hold.Path{typeExtension, policy.Database, hold.Any},
	)...)
	for _, grant := range policy.Grants {
		for _, schema := range grant.Schemas {
			paths = append(paths, hold.Path{typeSchema, policy.Database, schema})
		}
	}
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}

func (accessPolicyResource) find(
	ctx context.Context, c *postgresql.Client, model *accessPolicyResourceModel,
) (*postgresql.DatabaseAccess, error) {
	return c.FindAccess(ctx, expandAccessPolicy(model))
}

func (r accessPolicyResource) create(ctx context.Context, c *postgresql.Client, plan *accessPolicyResourceModel) error {
	return r.update(ctx, c, &accessPolicyResourceModel{}, plan)
}

func (accessPolicyResource) update(ctx context.Context, c *postgresql.Client, prior, plan *accessPolicyResourceModel) error {
	noteAdministrators(&plan.Notes, c.OwnRoles()...)
	err := c.ApplyAccess(ctx, expandAccessPolicy(prior), expandAccessPolicy(plan))
	if err == nil {
		noteExcepted(&plan.Notes, nil) // The read-back notes them anew.
	}
	return err
}

func (accessPolicyResource) delete(ctx context.Context, c *postgresql.Client, state *accessPolicyResourceModel) error {
	return c.RevokeAccess(ctx, expandAccessPolicy(state), state.spares)
}

func (accessPolicyResource) remains(
	_ context.Context, _ *postgresql.Client, found *postgresql.DatabaseAccess, deleted *accessPolicyResourceModel,
) error {
	remaining, err := found.Remaining(expandAccessPolicy(deleted), deleted.spares)
	if err != nil || len(remaining) == 0 {
		return err
	}
	return stillThere(remaining)
}

// list leaves a database to the single grants if no policy says exactly what it has.
func (accessPolicyResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[*postgresql.DatabaseAccess] {
	ctx = namingOmissions(ctx)
	return client.Filter(c.ListAccess(ctx, filter[names.AttrDatabase]), func(found *postgresql.DatabaseAccess) bool {
		_, difference := found.Describe()
		for _, line := range difference.Drift() {
			report.LeaveOut(ctx, "the access policy of the database %q: no block can say that %s", found.Database, line)
		}
		return len(difference.Drift()) == 0
	})
}

// spares reports whether another resource of the run declares a right.
func (model *accessPolicyResourceModel) spares(target postgresql.GrantTarget, creator string, right postgresql.Right) bool {
	if creator == "" {
		return model.StillDeclared(rightPath(target, right))
	}
	return model.StillDeclared(defaultPrivilegesPath(postgresql.DefaultPrivilegesKey{
		Database: target.Database, Owner: creator, Role: target.Role, ObjectType: right.ObjectType, Schema: target.Schema,
	}))
}

// expandAccessPolicy leaves out the blocks that are not known yet.
func expandAccessPolicy(model *accessPolicyResourceModel) postgresql.AccessPolicy {
	notes := model.Notes.Get()
	policy := postgresql.AccessPolicy{
		Database: model.Database.ValueString(), Creators: convert.Strings(model.Creators),
		Administrators: notes.Administrators, Excepted: notes.Excepted,
	}
	for _, block := range accessGrantModels(model.Grant) {
		if block.isKnown() {
			policy.Grants = append(policy.Grants, block.expand())
		}
	}
	return policy
}

func (accessPolicyResource) imported(found *postgresql.DatabaseAccess, model *accessPolicyResourceModel) {
	policy, difference := found.Describe()
	model.Creators = convert.OptionalSet(model.Creators, policy.Creators)
	model.Grant = flattenAccessGrants(policy.Grants)
	model.Drift = flattenDrift(difference.Drift())
}

func flattenAccessPolicy(ctx context.Context, found *postgresql.DatabaseAccess, model *accessPolicyResourceModel) error {
	model.Database = types.StringValue(found.Database)
	policy := expandAccessPolicy(model)
	difference, err := found.Compare(policy)
	if err != nil {
		return err
	}
	model.Drift = flattenDrift(difference.Drift())
	if applied := len(policy.Administrators) > 0; applied {
		warnOfFixedAccess(ctx, policy, difference)
	}
	excepted, err := found.Excepted(policy)
	noteExcepted(&model.Notes, excepted)
	return err
}

func warnOfFixedAccess(ctx context.Context, policy postgresql.AccessPolicy, difference postgresql.AccessDifference) {
	if len(difference.Fixed) > 0 {
		report.Warn(ctx, "PostgreSQL Access Remains", "In database %q a superuser owns the schema public, so the provider "+
			"cannot revoke this. Have a superuser revoke it or hand the schema to the database's owner, or declare it:\n%s",
			policy.Database, report.Lines(difference.Fixed))
	}
}
