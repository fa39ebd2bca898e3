package postgresql

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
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
		Remains: r.remains,
		Check:   r.check,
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

	hold.Others `tfsdk:"-"`
}

func (roleMembershipResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One role's membership of another. " +
			"It leaves the member's other memberships alone, so leave `roles` unset on that role.\n\n" +
			"From PostgreSQL 16 several roles can grant the same membership. The options are those of the provider's " +
			"own grant. Destroying it revokes every grant, and fails if the provider cannot act for one of the grantors.\n\n" +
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

func (roleMembershipResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[roleMembershipResourceModel],
) error {
	plan := change.Planned
	if err := checkMembershipPassedOn(ctx, c, change); err != nil || plan == nil {
		return err
	}
	options := expandMembershipOptions(plan)
	if change.AtPlan && change.Action == framework.Updating {
		options.Inherit = nil // The same apply may change the member's own inherit first.
	}
	return c.CheckMembershipOptions(ctx, plan.GrantedRole.ValueString(), plan.Member.ValueString(), options)
}

func (roleMembershipResource) livesOn(model *roleMembershipResourceModel) []hold.Path {
	return onRoles(model.GrantedRole.ValueString(), model.Member.ValueString())
}

func (roleMembershipResource) find(
	ctx context.Context, c *postgresql.Client, model *roleMembershipResourceModel,
) (postgresql.Membership, error) {
	grantedRole, member := model.GrantedRole.ValueString(), model.Member.ValueString()
	found, err := findMembership(ctx, c, grantedRole, member)
	unread := model.Grantor.ValueString() == ""
	adminOnly := model.WithAdminOption.ValueBool() &&
		!model.WithInheritOption.ValueBool() && !model.WithSetOption.ValueBool()
	if !errors.Is(err, client.ErrNotFound) || !unread && !adminOnly {
		return found, err
	}
	// What looks like the record of the role's creator counts only if it is what the resource wrote or imported.
	creator, creatorErr := c.FindCreatorMembership(ctx, grantedRole, member)
	if creatorErr != nil || unread || creator.Grants[0].Grantor == model.Grantor.ValueString() {
		return creator, creatorErr
	}
	return found, err
}

func (roleMembershipResource) create(
	ctx context.Context, c *postgresql.Client, plan *roleMembershipResourceModel,
) error {
	return c.GrantMembership(ctx, plan.GrantedRole.ValueString(), plan.Member.ValueString(), expandMembershipOptions(plan))
}

func (r roleMembershipResource) update(
	ctx context.Context, c *postgresql.Client, _, plan *roleMembershipResourceModel,
) error {
	return r.create(ctx, c, plan)
}

func (r roleMembershipResource) delete(
	ctx context.Context, c *postgresql.Client, state *roleMembershipResourceModel,
) error {
	membership, err := r.find(ctx, c, state)
	if err != nil {
		return err
	}
	if err := c.RevokeMembership(ctx, membership); !errors.Is(err, postgresql.ErrPassedOn) || !state.stays() {
		return err
	}
	return nil
}

func (roleMembershipResource) remains(
	_ context.Context, _ *postgresql.Client, found postgresql.Membership, deleted *roleMembershipResourceModel,
) error {
	if deleted.stays() {
		return nil
	}
	return found.Remains()
}

// stays reports whether another resource of the run declares the membership, which may have begun after the delete did.
func (model *roleMembershipResourceModel) stays() bool {
	return model.StillDeclared(hold.Path{typeRoleMembership, model.GrantedRole.ValueString(), model.Member.ValueString()})
}

func (roleMembershipResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.Membership] {
	return client.Filter(c.ListMemberships(ctx), func(m postgresql.Membership) bool {
		if m.BuiltIn || c.IsOwnRole(m.Member) || login.IsTemporary(m.Member) ||
			!passes(filter, attrGrantedRole, m.GrantedRole) || !passes(filter, attrMember, m.Member) {
			return false
		}
		for _, grant := range m.Grants {
			if !grant.Bootstrap && !c.IsOwnRole(grant.Grantor) && !postgresql.IsCloudRole(grant.Grantor) {
				report.LeaveOut(ctx, "the grantor %q of the membership of %q in %q: the provider grants in its own name",
					grant.Grantor, m.Member, m.GrantedRole)
			}
		}
		return true
	})
}

func expandMembershipOptions(model *roleMembershipResourceModel) postgresql.MembershipOptions {
	options := postgresql.MembershipOptions{Admin: model.WithAdminOption.ValueBool()}
	if !model.WithInheritOption.IsUnknown() {
		options.Inherit = model.WithInheritOption.ValueBoolPointer()
	}
	if !model.WithSetOption.IsUnknown() {
		options.Set = model.WithSetOption.ValueBoolPointer()
	}
	return options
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
