package mysql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Resource("datatier_mysql_role_membership")
func newRoleMembershipResource() framework.Type[*mysql.Client] {
	var r roleMembershipResource
	return framework.Resource[*mysql.Client, roleMembershipResourceModel, mysql.Membership]{
		Schema:      r.schema(),
		Kind:        framework.Statement,
		Key:         []string{attrGrantedRole, attrUser, attrHost, attrRole},
		Validate:    r.validate,
		Holds:       r.holds,
		LivesOn:     r.livesOn,
		Check:       r.check,
		Find:        r.find,
		Flatten:     flattenMembership,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: granteeFilters(),
	}
}

type roleMembershipResource struct{}

type roleMembershipResourceModel struct {
	GrantedRole types.String `tfsdk:"granted_role"`
	granteeModel
	WithAdminOption types.Bool `tfsdk:"with_admin_option"`
}

func (roleMembershipResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Grants a role to a user or to another role. A user's role has no effect until it is " +
			"activated, which `datatier_mysql_default_roles` does at login. " +
			"The provider's login needs `ROLE_ADMIN` on MySQL, and on MariaDB the admin option on the role, " +
			"which its creator has.",
		Attributes: withGrantee(map[string]schema.Attribute{
			attrGrantedRole:     attribute.RequiredString("The role that is granted.", validAccountName()),
			"with_admin_option": attribute.Bool("Whether the member may grant the role to others.", false),
		}),
	}
}

func (roleMembershipResource) validate(_ context.Context, config *roleMembershipResourceModel) error {
	return config.validate()
}

func (roleMembershipResource) holds(model *roleMembershipResourceModel) hold.Set {
	return hold.One(membershipPath(model.GrantedRole.ValueString(), model.account())...)
}

func (roleMembershipResource) livesOn(model *roleMembershipResourceModel) []hold.Path {
	return []hold.Path{accountPath(mysql.RoleAccount(model.GrantedRole.ValueString())), accountPath(model.account())}
}

func (roleMembershipResource) check(
	ctx context.Context, c *mysql.Client, change framework.Change[roleMembershipResourceModel],
) error {
	prior, plan := change.Prior, change.Planned
	switch {
	case prior == nil:
		return nil
	case plan == nil:
		return c.CheckLeaving(ctx, expandMembership(prior))
	case !prior.WithAdminOption.ValueBool() || !plan.WithAdminOption.Equal(types.BoolValue(false)):
		return nil
	case !c.Server().MariaDB:
		report.Warn(ctx, "MySQL Role Will Be Missing for a Moment", "MySQL can take away the admin option only by revoking "+
			"role %s from the %s and granting it again.", prior.GrantedRole, prior.account())
	}
	return c.CheckLeaving(ctx, expandMembership(prior))
}

func (roleMembershipResource) find(
	ctx context.Context, c *mysql.Client, model *roleMembershipResourceModel,
) (mysql.Membership, error) {
	return findMembership(ctx, c, model.GrantedRole.ValueString(), model.account())
}

func (roleMembershipResource) create(ctx context.Context, c *mysql.Client, plan *roleMembershipResourceModel) error {
	return c.SetMembership(ctx, expandMembership(plan))
}

func (r roleMembershipResource) update(ctx context.Context, c *mysql.Client, _, plan *roleMembershipResourceModel) error {
	return r.create(ctx, c, plan)
}

func (roleMembershipResource) delete(ctx context.Context, c *mysql.Client, state *roleMembershipResourceModel) error {
	if err := client.IgnoreNotFound(c.RevokeMembership(ctx, state.GrantedRole.ValueString(), state.account())); err != nil {
		return err
	}
	return endStrandedSessions(ctx, c, wholeServer, state.account())
}

func (roleMembershipResource) list(
	ctx context.Context, c *mysql.Client, filter framework.Filter,
) client.Listing[mysql.Membership] {
	memberships := client.Filter(c.ListMemberships(ctx), func(membership mysql.Membership) bool {
		return isListedGrantee(c, filter, membership.Member)
	})
	return namingExtras(c.ListMembershipExtras(ctx), leaveOutOfGrantee(ctx, c, filter), memberships)
}

func membershipPath(role string, member mysql.Account) hold.Path {
	return hold.Path{typeRoleMembership, role, member.Name, member.Host}
}

func expandMembership(model *roleMembershipResourceModel) mysql.Membership {
	return mysql.Membership{
		Role: model.GrantedRole.ValueString(), Member: model.account(), AdminOption: model.WithAdminOption.ValueBool(),
	}
}

func flattenMembership(_ context.Context, membership mysql.Membership, model *roleMembershipResourceModel) error {
	model.GrantedRole = types.StringValue(membership.Role)
	model.flatten(membership.Member)
	model.WithAdminOption = types.BoolValue(membership.AdminOption)
	return nil
}
