package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mysql_access_policy")
func newAccessPolicyResource() framework.Type[*mysql.Client] {
	var r accessPolicyResource
	return framework.Resource[*mysql.Client, accessPolicyResourceModel, mysql.DatabaseAccess]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Authoritative:    true,
		Key:              []string{names.AttrDatabase},
		Exposed:          []string{names.AttrServer},
		Validate:         r.validate,
		ValidateImport:   r.validate,
		SemanticEquality: r.semanticEquality,
		Holds:            r.holds,
		LivesOn:          r.livesOn,
		Needs:            r.needs,
		Check:            r.check,
		Find:             r.find,
		Flatten:          flattenAccessPolicy,
		Imported:         importAccessPolicy,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
		List:             r.list,
	}
}

type accessPolicyResource struct{}

type accessPolicyResourceModel struct {
	hold.Others   `tfsdk:"-"`
	Server        types.String `tfsdk:"server"`
	Database      types.String `tfsdk:"database"`
	Grants        types.List   `tfsdk:"grant"`
	AdoptExisting types.Bool   `tfsdk:"adopt_existing"`
	Drift         types.Set    `tfsdk:"drift"`

	private.Notes[policyNotes] `tfsdk:"-"`
}

type policyNotes struct {
	// Excepted are the exceptions that have named a table since the policy was last applied.
	Excepted []string `json:"excepted,omitempty"`
}

func (accessPolicyResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "All access to one database and to its tables, columns and routines. Whatever else anyone " +
			"holds there is drift, which the apply revokes. Global grants, those on a pattern and the provider's own way in " +
			"are left alone: `datatier_mysql_access` shows them. Destroying it revokes what it grants.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database's exact name.", validObjectName()),
		},
		Blocks: map[string]schema.Block{attrGrant: policyGrantBlock()},
	}
}

func (accessPolicyResource) validate(_ context.Context, config *accessPolicyResourceModel) error {
	name := config.Database.ValueString()
	if name == mysql.AllDatabases || (mysql.Database{Name: strings.ToLower(name)}).IsBuiltIn() {
		return report.AttributeError(names.AttrDatabase, client.Errorf(nil, "a policy cannot cover %q, "+
			"where the server's own accounts need their grants", name).WithRemedy("Use datatier_mysql_grant there."))
	}
	for _, block := range config.blocks() {
		if err := block.validate(); err != nil {
			return report.AttributeError(attrGrant, err)
		}
	}
	return nil
}

// semanticEquality needs the server, which alone knows what ALL is.
func (accessPolicyResource) semanticEquality(c *mysql.Client, prior, next *accessPolicyResourceModel) {
	if c != nil && !prior.Grants.Equal(next.Grants) && convert.Known(next.Grants) &&
		convert.SameShape(prior.Grants, next.Grants) &&
		c.Server().SamePolicy(prior.policy(), next.policy()) {
		next.Grants = prior.Grants
	}
}

func (accessPolicyResource) holds(model *accessPolicyResourceModel) hold.Set {
	database := model.Database.ValueString()
	set := hold.Set{Owns: []hold.Path{{typeGrant, hold.Any, hold.Any, database, ""}}}
	for _, grant := range model.policy() {
		for _, object := range grant.Objects {
			set.Shared = append(set.Shared, grantPath(grant.Grantee, object.In(database)))
		}
		if grant.EachTable {
			set.Shared = append(set.Shared, grantPath(grant.Grantee, mysql.Target{Database: database, Table: hold.Any}))
		}
	}
	return set
}

// livesOn names no database, since grants outlive that.
func (accessPolicyResource) livesOn(model *accessPolicyResourceModel) []hold.Path {
	var accounts []hold.Path
	for _, grant := range model.policy() {
		accounts = append(accounts, accountPath(grant.Grantee))
	}
	return accounts
}

func (accessPolicyResource) needs(model *accessPolicyResourceModel) []hold.Path {
	return []hold.Path{{typeDatabase, model.Database.ValueString()}}
}

func (accessPolicyResource) check(
	ctx context.Context, c *mysql.Client, change framework.Change[accessPolicyResourceModel],
) error {
	plan, old := change.Planned, change.Counterpart
	switch {
	case !change.AtPlan:
		return nil // The write checks for itself, while it has the accounts locked.
	case plan == nil:
		_, err := c.PlanPolicy(ctx, change.Prior.ending())
		return warnOfWidening(ctx, err)
	case !convert.Known(plan.Database, plan.Grants):
		return nil // The apply plans again before it writes.
	}
	wanted := plan.editFrom(change.Prior)
	succeeds := old != nil && old.Server.Equal(plan.Server) && old.Database.Equal(plan.Database)
	if succeeds {
		wanted.Excepted = old.Notes.Get().Excepted
	}
	edit, err := c.PlanPolicy(ctx, wanted)
	if err := warnOfWidening(ctx, err); err != nil {
		return err
	}
	warnOfPolicy(ctx, edit)
	err = access.Exceptions{
		Service: names.MySQL, Database: wanted.Database, Idle: edit.IdleExceptions, Astray: edit.AstrayExceptions,
	}.Check(ctx)
	if err != nil || succeeds || change.Action == framework.Updating && !change.Adopting {
		return err
	}
	return access.Takeover{
		Service: names.MySQL, Target: fmt.Sprintf("the database %s", plan.Database), Granted: edit.Revoked,
	}.Check(ctx, plan.AdoptExisting.ValueBool())
}

// warnOfWidening leaves that refusal to the apply, which may first destroy the grant on the pattern.
func warnOfWidening(ctx context.Context, err error) error {
	if !errors.Is(err, mysql.ErrWidensAccess) {
		return err
	}
	report.Warn(ctx, "MySQL Grants May Block This Change",
		"The apply fails if this is still so: %v. %s", err, client.Remedy(err))
	return nil
}

func warnOfPolicy(ctx context.Context, change mysql.PolicyChange) {
	if len(change.Interrupted) > 0 {
		report.Warn(ctx, "MySQL Privileges Will Be Missing for a Moment", "The server can narrow a table's privilege to "+
			"some columns only by revoking it and granting it again:\n%s", report.Lines(change.Interrupted))
	}
	if len(change.Hidden) > 0 {
		report.Warn(ctx, "MySQL Grants Overlap", "Grants on a database and on a pattern that covers it do not add up. "+
			"Unless the policy declares these too, they stop applying here:\n%s", report.Lines(change.Hidden))
	}
}

func (accessPolicyResource) find(
	ctx context.Context, c *mysql.Client, model *accessPolicyResourceModel,
) (mysql.DatabaseAccess, error) {
	found, err := findDatabaseAccess(ctx, c, model.Database.ValueString())
	switch policy := model.policy(); {
	case err != nil:
		return found, err
	case len(policy) == 0:
		return found, c.CheckExists(ctx, found)
	default:
		return c.WithTables(ctx, found, policy)
	}
}

func (r accessPolicyResource) create(ctx context.Context, c *mysql.Client, plan *accessPolicyResourceModel) error {
	return r.update(ctx, c, nil, plan)
}

func (accessPolicyResource) update(ctx context.Context, c *mysql.Client, prior, plan *accessPolicyResourceModel) error {
	err := setPolicy(ctx, c, plan.editFrom(prior))
	if err == nil {
		plan.Notes.Set(policyNotes{}) // The read-back notes them anew.
	}
	return err
}

func (accessPolicyResource) delete(ctx context.Context, c *mysql.Client, state *accessPolicyResourceModel) error {
	return setPolicy(ctx, c, state.ending())
}

func setPolicy(ctx context.Context, c *mysql.Client, edit mysql.PolicyEdit) error {
	losers, err := c.SetPolicy(ctx, edit)
	if errors.Is(err, mysql.ErrWidensAccess) {
		if err := waitPolicyRevocable(ctx, c, edit); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		losers, err = c.SetPolicy(ctx, edit)
	}
	if err != nil || len(losers) == 0 {
		return err
	}
	return endStrandedSessions(ctx, c, mysql.Target{Database: edit.Database}, losers...)
}

func (accessPolicyResource) remains(
	_ context.Context, _ *mysql.Client, found mysql.DatabaseAccess, deleted *accessPolicyResourceModel,
) error {
	if left := found.Remaining(deleted.ending()); len(left) > 0 {
		return stillThere("after the revoke, %s", strings.Join(left, "; "))
	}
	return nil
}

// list leaves out a policy that would revoke something as soon as it was imported.
func (accessPolicyResource) list(
	ctx context.Context, c *mysql.Client, filter framework.Filter,
) client.Listing[mysql.DatabaseAccess] {
	return client.Filter(c.ListDatabaseAccess(ctx), func(found mysql.DatabaseAccess) bool {
		unstated := found.Differences(found.Policy())
		if len(unstated) > 0 && strings.HasPrefix(found.Database, filter[names.AttrNamePrefix]) {
			report.LeaveOut(ctx, "the access policy of the database %q: none can state that %s",
				found.Database, strings.Join(unstated, ", or that "))
		}
		return len(unstated) == 0
	})
}

func (m *accessPolicyResourceModel) blocks() []policyGrantModel {
	blocks, _ := convert.Objects[policyGrantModel](context.Background(), m.Grants) // The schema fixes their type.
	return blocks
}

// policy leaves out the blocks whose grantee is not known yet.
func (m *accessPolicyResourceModel) policy() mysql.Policy {
	var policy mysql.Policy
	for _, block := range m.blocks() {
		if convert.Known(block.User, block.Host, block.Role) {
			policy = append(policy, expandPolicyGrant(block))
		}
	}
	return policy
}

// editFrom takes nil for a new policy.
func (m *accessPolicyResourceModel) editFrom(prior *accessPolicyResourceModel) mysql.PolicyEdit {
	edit := mysql.PolicyEdit{Database: m.Database.ValueString(), After: m.policy(), Excepted: m.Notes.Get().Excepted}
	if prior != nil {
		edit.Before = prior.policy()
	}
	return edit
}

func (m *accessPolicyResourceModel) ending() mysql.PolicyEdit {
	return mysql.PolicyEdit{
		Database: m.Database.ValueString(), Before: m.policy(),
		Spares: func(grantee mysql.Account, target mysql.Target) bool {
			return m.StillDeclared(grantPath(grantee, target))
		},
	}
}

func flattenAccessPolicy(_ context.Context, found mysql.DatabaseAccess, model *accessPolicyResourceModel) error {
	if model.Database.IsNull() {
		model.Database = types.StringValue(found.Database)
	}
	policy := model.policy()
	model.Drift = convert.Set(found.Differences(policy))
	excepted := append(model.Notes.Get().Excepted, found.Excepted(policy)...)
	slices.Sort(excepted)
	model.Notes.Set(policyNotes{Excepted: slices.Compact(excepted)})
	return nil
}

func importAccessPolicy(found mysql.DatabaseAccess, model *accessPolicyResourceModel) {
	var blocks []policyGrantModel
	policy := found.Policy()
	for _, grant := range policy {
		blocks = append(blocks, flattenPolicyGrant(grant))
	}
	_ = convert.SetObjectList(context.Background(), &model.Grants, blocks) // The schema fixes their type.
	model.Drift = convert.Set(found.Differences(policy))
}
