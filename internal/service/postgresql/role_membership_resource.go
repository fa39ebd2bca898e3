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
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Resource("datatier_postgresql_role_membership")
func newRoleMembershipResource() framework.Type[*postgresql.Client] {
	var r roleMembershipResource
	return framework.Resource[*postgresql.Client, roleMembershipResourceModel, postgresql.Membership]{
		Schema:  r.schema(),
		Kind:    framework.Statement,
		Key:     []string{attrGrantedRole, attrMember},
		LivesOn: r.livesOn,
		Find:    r.find,
		Flatten: flattenMembership,
		Create:  r.create,
		Update:  r.update,
		Delete:  r.delete,
		List:    r.list,
		ListFilters: []framework.ListFilter{
			{Name: attrGrantedRole, Description: "Lists only the memberships in this role."},
			{Name: attrMember, Description: "Lists only the memberships of this role."},
		},
	}
}

type roleMembershipResource struct{}

type roleMembershipResourceModel struct {
	GrantedRole       types.String `tfsdk:"granted_role"`
	Member            types.String `tfsdk:"member"`
	WithAdminOption   types.Bool   `tfsdk:"with_admin_option"`
	WithInheritOption types.Bool   `tfsdk:"with_inherit_option"`
	WithSetOption     types.Bool   `tfsdk:"with_set_option"`
	Grantor           types.String `tfsdk:"grantor"`
}

func (roleMembershipResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One role's membership of another. " +
			"It leaves the member's other memberships alone, so leave `roles` unset on that role.\n\n" +
			"From PostgreSQL 16 several roles can grant the same membership. This resource manages the provider's own grant, " +
			"and destroying it warns if the membership remains through another's.\n\n" +
			"It needs the `ADMIN` option on the granted role, which its creator has; before PostgreSQL 16, " +
			"`CREATEROLE` is enough.",
		Attributes: map[string]schema.Attribute{
			attrGrantedRole:     attribute.RequiredString("The role whose privileges are given.", validName),
			attrMember:          attribute.RequiredString("The role that gets them.", validName),
			"with_admin_option": attribute.Bool("Whether the member may grant the role to others.", false),
			"with_inherit_option": schema.BoolAttribute{
				MarkdownDescription: "Whether the member has the role's privileges without `SET ROLE`. " +
					"At first it is the member's own `inherit`, and any other value needs PostgreSQL 16.",
				Optional: true,
				Computed: true,
			},
			"with_set_option": schema.BoolAttribute{
				MarkdownDescription: "Whether the member may `SET ROLE` to the role. " +
					"At first it may, and `false` needs PostgreSQL 16.",
				Optional: true,
				Computed: true,
			},
			"grantor": attribute.ComputedString("The role that the server records as having granted it."),
		},
	}
}

func (roleMembershipResource) livesOn(model *roleMembershipResourceModel) []hold.Path {
	return onRoles(model.GrantedRole.ValueString(), model.Member.ValueString())
}

func (roleMembershipResource) find(
	ctx context.Context, c *postgresql.Client, model *roleMembershipResourceModel,
) (postgresql.Membership, error) {
	return findMembership(ctx, c, model.GrantedRole.ValueString(), model.Member.ValueString())
}

func (roleMembershipResource) create(
	ctx context.Context, c *postgresql.Client, plan *roleMembershipResourceModel,
) error {
	return c.GrantMembership(ctx, plan.GrantedRole.ValueString(), plan.Member.ValueString(), postgresql.MembershipOptions{
		Admin:   plan.WithAdminOption.ValueBool(),
		Inherit: plan.WithInheritOption.ValueBoolPointer(),
		Set:     plan.WithSetOption.ValueBoolPointer(),
	})
}

func (r roleMembershipResource) update(
	ctx context.Context, c *postgresql.Client, _, plan *roleMembershipResourceModel,
) error {
	return r.create(ctx, c, plan)
}

func (roleMembershipResource) delete(
	ctx context.Context, c *postgresql.Client, state *roleMembershipResourceModel,
) error {
	grantedRole, member := state.GrantedRole.ValueString(), state.Member.ValueString()
	remaining, err := c.RevokeMembership(ctx, grantedRole, member, state.Grantor.ValueString())
	if err == nil && len(remaining) > 0 {
		report.Warn(ctx, "PostgreSQL Membership Remains",
			"Role %q is still a member of %q, as granted by %s. Only its grantor can revoke that.",
			member, grantedRole, strings.Join(remaining, " and "))
	}
	return err
}

func (roleMembershipResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.Membership] {
	return client.Filter(c.ListMemberships(ctx), func(m postgresql.Membership) bool {
		return !m.BuiltIn && !c.IsOwnRole(m.Member) && passes(filter, attrGrantedRole, m.GrantedRole) &&
			passes(filter, attrMember, m.Member)
	})
}

func flattenMembership(_ context.Context, membership postgresql.Membership, model *roleMembershipResourceModel) error {
	grant := membership.Grant(model.Grantor.ValueString())
	model.GrantedRole = types.StringValue(membership.GrantedRole)
	model.Member = types.StringValue(membership.Member)
	model.WithAdminOption = types.BoolValue(grant.Admin)
	model.WithInheritOption = types.BoolValue(grant.Inherit)
	model.WithSetOption = types.BoolValue(grant.Set)
	model.Grantor = types.StringValue(grant.Grantor)
	return nil
}
