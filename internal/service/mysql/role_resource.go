package mysql

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mysql_role")
func newRoleResource() framework.Type[*mysql.Client] {
	var r roleResource
	return framework.Resource[*mysql.Client, roleResourceModel, mysql.Account]{
		Schema:      r.schema(),
		Key:         []string{names.AttrName},
		Exposed:     []string{names.AttrServer},
		Check:       r.check,
		Find:        r.find,
		Flatten:     flattenRole,
		Create:      r.create,
		Swap:        r.swap,
		GivesAccess: true,
		Delete:      r.delete,
		List:        r.list,
	}
}

type roleResource struct{}

type roleResourceModel struct {
	Server types.String `tfsdk:"server"`
	Name   types.String `tfsdk:"name"`
}

func (roleResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A role: a named set of privileges that cannot log in. On MySQL it is a locked account at " +
			"host `%`, and a user of that name is never taken for it.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The role's name, which is case-sensitive. "+
				"MySQL allows 32 characters.", validAccountName()),
		},
	}
}

func (roleResource) check(ctx context.Context, c *mysql.Client, change framework.Change[roleResourceModel]) error {
	if change.Action == framework.Deleting {
		return checkAccountDelete(ctx, c, mysql.RoleAccount(change.Prior.Name.ValueString()), change)
	}
	old, plan := change.Counterpart, change.Planned
	if err := c.Server().CheckName(plan.Name.ValueString()); err != nil {
		return report.AttributeError(names.AttrName, err)
	}
	if old == nil || !old.Server.Equal(plan.Server) || old.Name.Equal(plan.Name) {
		return nil
	}
	return checkAccountDelete(ctx, c, mysql.RoleAccount(old.Name.ValueString()), change)
}

func (roleResource) find(ctx context.Context, c *mysql.Client, model *roleResourceModel) (mysql.Account, error) {
	return findRole(ctx, c, model.Name.ValueString())
}

func (roleResource) create(ctx context.Context, c *mysql.Client, plan *roleResourceModel) error {
	return c.CreateRole(ctx, plan.Name.ValueString())
}

// swap keeps a role whose name stays: it has no settings to renew, and a drop would take along its grants and members.
func (r roleResource) swap(ctx context.Context, c *mysql.Client, prior, plan *roleResourceModel) error {
	if !prior.Name.Equal(plan.Name) {
		if err := client.IgnoreNotFound(r.delete(ctx, c, prior)); err != nil {
			return err
		}
		_, err := r.find(ctx, c, prior)
		if err := confirmDropped(mysql.RoleAccount(prior.Name.ValueString()), err); err != nil {
			return err
		}
	}
	if _, err := r.find(ctx, c, plan); !errors.Is(err, client.ErrNotFound) {
		return err
	}
	return r.create(ctx, c, plan)
}

func (roleResource) delete(ctx context.Context, c *mysql.Client, state *roleResourceModel) error {
	role := mysql.RoleAccount(state.Name.ValueString())
	holders, err := c.ListHolders(ctx, role)
	if err != nil {
		return err
	}
	if err := dropAccount(ctx, c, role, func() error { return c.DropRole(ctx, role.Name) }); err != nil {
		return err
	}
	return endStrandedSessions(ctx, c, wholeServer, holders...)
}

func (roleResource) list(ctx context.Context, c *mysql.Client, _ framework.Filter) client.Listing[mysql.Account] {
	return client.Filter(c.ListRoles(ctx), func(role mysql.Account) bool { return isListed(c, role) })
}

func flattenRole(_ context.Context, role mysql.Account, model *roleResourceModel) error {
	model.Name = types.StringValue(role.Name)
	return nil
}
