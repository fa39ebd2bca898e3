package mysql

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// @Resource("datatier_mysql_default_roles")
func newDefaultRolesResource() framework.Type[*mysql.Client] {
	var r defaultRolesResource
	return framework.Resource[*mysql.Client, defaultRolesResourceModel, mysql.DefaultRoles]{
		Schema:      r.schema(),
		Kind:        framework.Statement,
		Key:         []string{attrUser, attrHost},
		LivesOn:     r.livesOn,
		Check:       r.check,
		Find:        r.find,
		Flatten:     flattenDefaultRoles,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		Remains:     r.remains,
		List:        r.list,
		ListFilters: []framework.ListFilter{{Name: attrUser, Description: "Lists only those of users with this name."}},
	}
}

type defaultRolesResource struct{}

type defaultRolesResourceModel struct {
	User  types.String     `tfsdk:"user"`
	Host  semantic.Keyword `tfsdk:"host"`
	Roles types.Set        `tfsdk:"roles"`
}

func (defaultRolesResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The roles that are active when a user logs in. Destroying it leaves the user with none.",
		Attributes: map[string]schema.Attribute{
			attrUser: attribute.RequiredString("The user's name.", validAccountName()),
			attrHost: hostAttribute("The user's host."),
			attrRoles: attribute.RequiredStringSet("The roles, of which MariaDB allows one. Each must be granted first: "+
				"refer to the `granted_role` of a `datatier_mysql_role_membership`. "+
				"A MySQL role at another host than `%` is written as `name@host`.",
				validAccountName()),
		},
	}
}

// livesOn includes the memberships, because MySQL takes a revoked role off the default roles.
func (defaultRolesResource) livesOn(model *defaultRolesResourceModel) []hold.Path {
	defaults := expandDefaultRoles(model)
	parents := []hold.Path{accountPath(defaults.User)}
	for _, role := range defaults.Roles {
		parents = append(parents, accountPath(mysql.RoleAccount(role)), membershipPath(role, defaults.User))
	}
	return parents
}

func (defaultRolesResource) check(
	_ context.Context, c *mysql.Client, change framework.Change[defaultRolesResourceModel],
) error {
	if change.Action == framework.Deleting {
		return nil
	}
	return report.AttributeError(attrRoles, c.Server().CheckDefaultRoles(len(convert.Strings(change.Planned.Roles))))
}

func (defaultRolesResource) find(
	ctx context.Context, c *mysql.Client, model *defaultRolesResourceModel,
) (mysql.DefaultRoles, error) {
	return findDefaultRoles(ctx, c, expandDefaultRoles(model).User)
}

func (defaultRolesResource) create(ctx context.Context, c *mysql.Client, plan *defaultRolesResourceModel) error {
	return c.SetDefaultRoles(ctx, expandDefaultRoles(plan))
}

func (r defaultRolesResource) update(ctx context.Context, c *mysql.Client, _, plan *defaultRolesResourceModel) error {
	return r.create(ctx, c, plan)
}

func (defaultRolesResource) delete(ctx context.Context, c *mysql.Client, state *defaultRolesResourceModel) error {
	return c.SetDefaultRoles(ctx, mysql.DefaultRoles{User: expandDefaultRoles(state).User})
}

func (defaultRolesResource) remains(
	_ context.Context, _ *mysql.Client, found mysql.DefaultRoles, _ *defaultRolesResourceModel,
) error {
	if len(found.Roles) > 0 {
		return stillThere("the %s still has the default roles %q", found.User, found.Roles)
	}
	return nil
}

func (defaultRolesResource) list(
	ctx context.Context, c *mysql.Client, filter framework.Filter,
) client.Listing[mysql.DefaultRoles] {
	return client.Filter(c.ListDefaultRoles(ctx), func(defaults mysql.DefaultRoles) bool {
		return len(defaults.Roles) > 0 && !defaults.User.IsRole() && isListedGrantee(c, filter, defaults.User)
	})
}

func expandDefaultRoles(model *defaultRolesResourceModel) mysql.DefaultRoles {
	return mysql.DefaultRoles{
		User: mysql.UserAccount(model.User.ValueString(), model.Host.ValueString()), Roles: convert.Strings(model.Roles),
	}
}

func flattenDefaultRoles(_ context.Context, defaults mysql.DefaultRoles, model *defaultRolesResourceModel) error {
	model.User = types.StringValue(defaults.User.Name)
	model.Host = semantic.NewKeyword(cmp.Or(defaults.User.Host, mysql.AnyHost))
	model.Roles = convert.Set(defaults.Roles)
	return nil
}
