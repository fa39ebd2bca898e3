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
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_role_members")
func newRoleMembersResource() framework.Type[*postgresql.Client] {
	var r roleMembersResource
	return framework.Resource[*postgresql.Client, roleMembersResourceModel, postgresql.RoleMembers]{
		Schema:        r.schema(),
		Kind:          framework.Statement,
		Authoritative: true,
		Key:           []string{attrRole},
		Exposed:       []string{names.AttrServer},
		Imported:      r.imported,
		LivesOn:       r.livesOn,
		Holds:         r.holds,
		Find:          r.find,
		Flatten:       flattenRoleMembers,
		Create:        r.create,
		Update:        r.update,
		Delete:        r.delete,
		Remains:       r.remains,
		List:          r.list,
		ListFilters:   []framework.ListFilter{{Name: attrRole, Description: "Lists only the members of this role."}},
		Check:         r.check,
	}
}

type roleMembersResource struct{}

type roleMembersResourceModel struct {
	Server        types.String `tfsdk:"server"`
	Role          types.String `tfsdk:"role"`
	Members       types.Set    `tfsdk:"members"`
	Admins        types.Set    `tfsdk:"admins"`
	AdoptExisting types.Bool   `tfsdk:"adopt_existing"`
	Drift         types.Set    `tfsdk:"drift"`

	private.Notes[accessNotes] `tfsdk:"-"`
	hold.Others                `tfsdk:"-"`
}

func (roleMembersResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "All the members of one role. Any other member is drift, and so is an `ADMIN` option that " +
			"`admins` does not give. The plan lists it in `drift`, and the apply revokes it. " +
			"A former member loses its sessions in the databases that it can no longer connect to.\n\n" +
			"It leaves alone the provider's own memberships, the role through which the provider administers this one, " +
			"the short-lived roles of `datatier_postgresql_login`, and each member's `INHERIT` and `SET` options. " +
			"A `datatier_postgresql_role_membership` in the same role fails the plan, and so does a role whose `roles` " +
			"names it or leaves out one of these memberships. Destroying it revokes the memberships that it lists.\n\n" +
			"It needs the `ADMIN` option on the role, which its creator has; before PostgreSQL 16, `CREATEROLE` is enough. " +
			"From 16, only a superuser can revoke a membership that a superuser granted.",
		Attributes: map[string]schema.Attribute{
			attrRole:  attribute.RequiredString("The role whose privileges are given.", validName, notPublic),
			"members": attribute.RequiredStringSet("The roles that get them. Empty, none does.", validName, notPublic),
			"admins": attribute.StringSet("The members that may also grant the role to others. "+
				"They need not be in `members`.", validName, notPublic),
		},
	}
}

func (roleMembersResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[roleMembersResourceModel],
) error {
	var previous postgresql.MemberList
	plan, old := change.Planned, change.Counterpart
	switch {
	case plan == nil && change.Replacing:
		return nil
	case plan == nil:
		return c.CheckMembersCanGo(ctx, expandMemberList(change.Prior))
	case !convert.Known(plan.Role, plan.Members, plan.Admins, plan.AdoptExisting):
		return nil
	case change.Prior != nil:
		previous = expandMemberList(change.Prior)
	}
	list := expandMemberList(plan)
	found, err := c.FindRoleMembers(ctx, list.Role)
	if err == nil {
		err = c.CheckMembers(ctx, found, previous, list)
	}
	succeeds := old != nil && old.Server.Equal(plan.Server) && old.Role.Equal(plan.Role)
	if err != nil || succeeds || change.Action == framework.Updating && !change.Adopting {
		return err
	}
	extra, _ := found.Compare(list)
	return access.Takeover{Service: names.PostgreSQL, Target: fmt.Sprintf("the role %q", list.Role), Granted: extra}.
		Check(ctx, plan.AdoptExisting.ValueBool())
}

func (roleMembersResource) holds(model *roleMembersResourceModel) hold.Set {
	list := expandMemberList(model)
	held := hold.Set{Owns: []hold.Path{{typeRoleMembership, list.Role, hold.Any}}}
	for _, member := range list.All() {
		held.Shared = append(held.Shared, hold.Path{typeRoleMembership, list.Role, member})
	}
	return held
}

func (roleMembersResource) livesOn(model *roleMembersResourceModel) []hold.Path {
	list := expandMemberList(model)
	return onRoles(append(list.All(), list.Role)...)
}

func (roleMembersResource) find(
	ctx context.Context, c *postgresql.Client, model *roleMembersResourceModel,
) (postgresql.RoleMembers, error) {
	return findRoleMembers(ctx, c, model.Role.ValueString())
}

func (r roleMembersResource) create(ctx context.Context, c *postgresql.Client, plan *roleMembersResourceModel) error {
	return r.update(ctx, c, &roleMembersResourceModel{}, plan)
}

func (roleMembersResource) update(ctx context.Context, c *postgresql.Client, prior, plan *roleMembersResourceModel) error {
	own, err := c.SetMembers(ctx, expandMemberList(prior), expandMemberList(plan))
	noteAdministrators(&plan.Notes, own...)
	return err
}

func (roleMembersResource) delete(ctx context.Context, c *postgresql.Client, state *roleMembersResourceModel) error {
	return c.RevokeMembers(ctx, expandMemberList(state), state.stays)
}

func (roleMembersResource) remains(
	_ context.Context, _ *postgresql.Client, found postgresql.RoleMembers, deleted *roleMembersResourceModel,
) error {
	var lines []string
	for _, member := range found.Revoked(expandMemberList(deleted), deleted.stays) {
		lines = append(lines, fmt.Sprintf("%s is a member of %s, granted by %s", member.Name, found.Role, member.Grantor))
	}
	if len(lines) == 0 {
		return nil
	}
	return stillThere(lines)
}

// list passes over the roles with no members. It leaves to single memberships a cloud service's own roles, the roles
// that those are members of, and the roles whose members have options.
func (roleMembersResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.RoleMembers] {
	return client.Filter(c.ListRoleMembers(ctx), func(found postgresql.RoleMembers) bool {
		list, exact := found.List(isShortLived)
		members := slices.DeleteFunc(list.All(), postgresql.IsCloudRole)
		switch {
		case len(members) == 0 || postgresql.IsCloudRole(found.Role) || !passes(filter, attrRole, found.Role):
		case len(members) < len(list.All()):
			report.LeaveOut(ctx, "the member list of the role %q: a cloud service's own role is a member", found.Role)
		case !exact:
			report.LeaveOut(ctx, "the member list of the role %q: a member has INHERIT or SET options that no list can say",
				found.Role)
		default:
			return true
		}
		return false
	})
}

func (roleMembersResource) imported(found postgresql.RoleMembers, model *roleMembersResourceModel) {
	list, _ := found.List(isShortLived)
	model.Members, model.Admins = convert.Set(list.Members), convert.OptionalSet(model.Admins, list.Admins)
	model.setDrift(found)
}

// stays reports whether another resource of the run declares a membership.
func (model *roleMembersResourceModel) stays(member string) bool {
	return model.StillDeclared(hold.Path{typeRoleMembership, model.Role.ValueString(), member})
}

func isShortLived(member postgresql.RoleMember) bool {
	return member.Expires && !member.Admin && login.IsTemporary(member.Name)
}

func expandMemberList(model *roleMembersResourceModel) postgresql.MemberList {
	administrators := model.Notes.Get().Administrators
	return postgresql.MemberList{
		Role: model.Role.ValueString(), Members: convert.Strings(model.Members), Admins: convert.Strings(model.Admins),
		LeftAlone: func(member postgresql.RoleMember) bool {
			return isShortLived(member) || slices.Contains(administrators, member.Name)
		},
	}
}

func flattenRoleMembers(_ context.Context, found postgresql.RoleMembers, model *roleMembersResourceModel) error {
	model.Role = types.StringValue(found.Role)
	model.setDrift(found)
	return nil
}

func (model *roleMembersResourceModel) setDrift(found postgresql.RoleMembers) {
	model.Drift = flattenDrift(slices.Concat(found.Compare(expandMemberList(model))))
}
