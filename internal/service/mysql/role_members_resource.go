package mysql

import (
	"context"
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
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

const attrAdmins = "admins"

// @Resource("datatier_mysql_role_members")
func newRoleMembersResource() framework.Type[*mysql.Client] {
	var r roleMembersResource
	return framework.Resource[*mysql.Client, roleMembersResourceModel, mysql.RoleMembers]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Authoritative:    true,
		Key:              []string{attrRole},
		Exposed:          []string{names.AttrServer},
		Validate:         r.validate,
		SemanticEquality: r.semanticEquality,
		Holds:            r.holds,
		LivesOn:          r.livesOn,
		Check:            r.check,
		Find:             r.find,
		Flatten:          flattenRoleMembers,
		Imported:         importRoleMembers,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
		List:             r.list,
	}
}

type roleMembersResource struct{}

type roleMembersResourceModel struct {
	hold.Others                     `tfsdk:"-"`
	private.Notes[roleMembersNotes] `tfsdk:"-"`
	Server                          types.String `tfsdk:"server"`
	Role                            types.String `tfsdk:"role"`
	Members                         types.Set    `tfsdk:"members"`
	Admins                          types.Set    `tfsdk:"admins"`
	AdoptExisting                   types.Bool   `tfsdk:"adopt_existing"`
	Drift                           types.Set    `tfsdk:"drift"`
}

type roleMembersNotes struct {
	// Administrators are the provider's own members on MariaDB. A login that only plans would take them for strangers.
	Administrators []string `json:"administrators"`
}

func (roleMembersResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "All members of one role. Any other member is drift, and the apply takes the role from it. " +
			"The provider's own login, the roles that it uses and the short-lived users of `datatier_mysql_login` " +
			"are left alone. Destroying it takes the role from those that it lists. " +
			"It needs the same rights as `datatier_mysql_role_membership`.",
		Attributes: map[string]schema.Attribute{
			attrRole: attribute.RequiredString("The role.", validAccountName()),
			"members": attribute.RequiredStringSet("The members, as `name@host`. As in SQL, a bare name is the role of "+
				"that name, or else the user at `%`. End a bare name that holds an `@` with another.",
				attribute.Check(mysql.ValidateMember)),
			attrAdmins: attribute.StringSet("Those of `members` that may grant the role to others.",
				attribute.Check(mysql.ValidateMember)),
		},
	}
}

func (roleMembersResource) validate(_ context.Context, config *roleMembersResourceModel) error {
	strangers := client.Without(memberAccounts(config.Admins), memberAccounts(config.Members))
	if len(strangers) > 0 && convert.Known(config.Members) {
		return report.AttributeErrorf(attrAdmins, "%q is not among the members", mysql.FormatMember(strangers[0]))
	}
	return nil
}

func (roleMembersResource) semanticEquality(c *mysql.Client, prior, next *roleMembersResourceModel) {
	canonical := func(texts []string) []string {
		spellings := make([]string, len(texts))
		for i, text := range texts {
			member := mysql.ParseMember(text)
			// On MariaDB a bare name may be a role's.
			if member.IsRole() && c != nil && !c.Server().MariaDB {
				member.Host = mysql.AnyHost
			}
			spellings[i] = mysql.FormatMember(member)
		}
		return slices.Compact(slices.Sorted(slices.Values(spellings)))
	}
	members := convert.KeepEquivalent(prior.Members, next.Members, canonical)
	admins := convert.KeepEquivalent(prior.Admins, next.Admins, canonical)
	// One list's old spelling must not be mixed with the other's new one.
	if members.Equal(prior.Members) && admins.Equal(prior.Admins) {
		next.Members, next.Admins = members, admins
	}
}

func (roleMembersResource) holds(model *roleMembersResourceModel) hold.Set {
	role := model.Role.ValueString()
	set := hold.Set{Owns: []hold.Path{{typeRoleMembership, role}}}
	for _, member := range model.possibleMembers() {
		set.Shared = append(set.Shared, membershipPath(role, member))
	}
	return set
}

func (roleMembersResource) livesOn(model *roleMembersResourceModel) []hold.Path {
	accounts := []hold.Path{accountPath(mysql.RoleAccount(model.Role.ValueString()))}
	for _, member := range model.possibleMembers() {
		accounts = append(accounts, accountPath(member))
	}
	return accounts
}

func (roleMembersResource) check(
	ctx context.Context, c *mysql.Client, change framework.Change[roleMembersResourceModel],
) error {
	plan, old := change.Planned, change.Counterpart
	switch {
	case !change.AtPlan:
		return nil // The write checks for itself.
	case plan == nil:
		_, err := c.PlanMembers(ctx, change.Prior.ending())
		return err
	case !convert.Known(plan.Role, plan.Members, plan.Admins):
		return nil // The apply plans again before it writes.
	}
	edit, err := c.PlanMembers(ctx, plan.editFrom(change.Prior))
	if err != nil {
		return err
	}
	if len(edit.Demoted) > 0 && !c.Server().MariaDB {
		report.Warn(ctx, "MySQL Role Will Be Missing for a Moment", "MySQL can take away the admin option only by revoking "+
			"role %s and granting it again:\n%s", plan.Role, report.Lines(mysql.MembersChange{Demoted: edit.Demoted}.Revoked()))
	}
	succeeds := old != nil && old.Server.Equal(plan.Server) && old.Role.Equal(plan.Role)
	if succeeds || change.Action == framework.Updating && !change.Adopting {
		return nil
	}
	return access.Takeover{
		Service: names.MySQL, Target: fmt.Sprintf("the role %s", plan.Role), Granted: edit.Revoked(),
	}.Check(ctx, plan.AdoptExisting.ValueBool())
}

func (roleMembersResource) find(
	ctx context.Context, c *mysql.Client, model *roleMembersResourceModel,
) (mysql.RoleMembers, error) {
	return findRoleMembers(ctx, c, model.Role.ValueString())
}

func (r roleMembersResource) create(ctx context.Context, c *mysql.Client, plan *roleMembersResourceModel) error {
	return r.update(ctx, c, nil, plan)
}

func (roleMembersResource) update(ctx context.Context, c *mysql.Client, prior, plan *roleMembersResourceModel) error {
	return setMembers(ctx, c, plan.editFrom(prior))
}

func (roleMembersResource) delete(ctx context.Context, c *mysql.Client, state *roleMembersResourceModel) error {
	return setMembers(ctx, c, state.ending())
}

func setMembers(ctx context.Context, c *mysql.Client, edit mysql.MembersEdit) error {
	left, err := c.SetMembers(ctx, edit)
	if err != nil || len(left) == 0 {
		return err
	}
	return endStrandedSessions(ctx, c, wholeServer, left...)
}

func (roleMembersResource) remains(
	_ context.Context, _ *mysql.Client, found mysql.RoleMembers, deleted *roleMembersResourceModel,
) error {
	if left := found.Change(deleted.ending()).Revoked(); len(left) > 0 {
		return stillThere("after the revoke, %s", strings.Join(left, "; "))
	}
	return nil
}

// list leaves out a member list that would revoke something as soon as it was imported.
func (roleMembersResource) list(
	ctx context.Context, c *mysql.Client, filter framework.Filter,
) client.Listing[mysql.RoleMembers] {
	return client.Filter(c.ListRoleMembers(ctx), func(found mysql.RoleMembers) bool {
		if !isListed(c, mysql.RoleAccount(found.Role)) || !strings.HasPrefix(found.Role, filter[names.AttrNamePrefix]) {
			return false
		}
		unstated := found.Change(mysql.MembersEdit{After: found.Memberships()}).Revoked()
		if len(unstated) > 0 {
			report.LeaveOut(ctx, "the members of the role %q: no list can state that %s",
				found.Role, strings.Join(unstated, ", or that "))
		}
		return len(unstated) == 0
	})
}

func memberAccounts(set types.Set) []mysql.Account {
	var accounts []mysql.Account
	for _, text := range convert.Strings(set) {
		accounts = append(accounts, mysql.ParseMember(text))
	}
	return accounts
}

// possibleMembers has both the role and the user for a bare name, since only the server knows which it is.
func (m *roleMembersResourceModel) possibleMembers() []mysql.Account {
	var accounts []mysql.Account
	for _, member := range memberAccounts(m.Members) {
		if accounts = append(accounts, member); member.IsRole() {
			accounts = append(accounts, mysql.UserAccount(member.Name, mysql.AnyHost))
		}
	}
	return accounts
}

func (m *roleMembersResourceModel) memberships() []mysql.Membership {
	var memberships []mysql.Membership
	admins := memberAccounts(m.Admins)
	for _, member := range memberAccounts(m.Members) {
		memberships = append(memberships,
			mysql.Membership{Role: m.Role.ValueString(), Member: member, AdminOption: slices.Contains(admins, member)})
	}
	return memberships
}

// editFrom takes nil for a new list.
func (m *roleMembersResourceModel) editFrom(prior *roleMembersResourceModel) mysql.MembersEdit {
	edit := mysql.MembersEdit{Role: m.Role.ValueString(), After: m.memberships(), IsTemporary: login.IsTemporary}
	if prior != nil {
		edit.Before = prior.memberships()
	}
	return edit
}

func (m *roleMembersResourceModel) ending() mysql.MembersEdit {
	role := m.Role.ValueString()
	return mysql.MembersEdit{
		Role: role, Before: m.memberships(),
		Spares: func(member mysql.Account) bool { return m.StillDeclared(membershipPath(role, member)) },
	}
}

func flattenRoleMembers(_ context.Context, found mysql.RoleMembers, model *roleMembersResourceModel) error {
	model.Role = types.StringValue(found.Role)
	if own := found.OwnAdministrators(); len(own) > 0 {
		var notes roleMembersNotes
		for _, account := range own {
			notes.Administrators = append(notes.Administrators, mysql.FormatMember(account))
		}
		model.Set(notes)
	}
	edit := model.editFrom(nil)
	for _, text := range model.Get().Administrators {
		edit.Administrators = append(edit.Administrators, mysql.ParseMember(text))
	}
	model.Drift = convert.Set(found.Change(edit).Differences())
	return nil
}

func importRoleMembers(found mysql.RoleMembers, model *roleMembersResourceModel) {
	var members, admins []string
	for _, membership := range found.Memberships() {
		if login.IsTemporary(membership.Member.Name) && !membership.AdminOption {
			continue
		}
		text := mysql.FormatMember(membership.Member)
		if members = append(members, text); membership.AdminOption {
			admins = append(admins, text)
		}
	}
	model.Members, model.Admins = convert.Set(members), convert.OptionalSet(model.Admins, admins)
	model.Drift = convert.Set(found.Change(model.editFrom(nil)).Differences())
}
