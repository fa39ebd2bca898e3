package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// @Resource("datatier_rabbitmq_permission")
func newPermissionResource() framework.Type[*rabbitmq.Client] {
	var r permissionResource
	return framework.Resource[*rabbitmq.Client, permissionResourceModel, rabbitmq.Permission]{
		Schema:      r.schema(),
		Kind:        framework.Statement,
		Key:         []string{attrVhost, attrUser},
		Find:        r.find,
		Flatten:     flattenPermission,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		LivesOn:     func(m *permissionResourceModel) []hold.Path { return inVhostOfUser(m.Vhost, m.User) },
		Needs:       r.needs,
		Check:       r.check,
		Remains:     r.remains,
	}
}

type permissionResource struct{}

type permissionResourceModel struct {
	Vhost     types.String `tfsdk:"vhost"`
	User      types.String `tfsdk:"user"`
	Configure types.String `tfsdk:"configure"`
	Write     types.String `tfsdk:"write"`
	Read      types.String `tfsdk:"read"`

	hold.Others `tfsdk:"-"`
}

func (permissionResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A user's access to a vhost. Each right is a regular expression that is sought anywhere in " +
			"the names of queues and exchanges, so anchor it with `^` and `$`. The empty one matches nothing. The provider " +
			"refuses to restrict its own user.\n\n" +
			"Destroying it, or emptying all three patterns, closes the user's connections to the vhost. No other change does.",
		Attributes: map[string]schema.Attribute{
			attrVhost:     vhostAttribute(),
			attrUser:      attribute.RequiredString("The user.", validName()),
			attrConfigure: attribute.String(configureDescription, ""),
			attrWrite:     attribute.String(writeDescription, ""),
			attrRead:      attribute.String(readDescription, ""),
		},
	}
}

// needs has the restrictions set before the access.
func (permissionResource) needs(m *permissionResourceModel) []hold.Path {
	return []hold.Path{{typeTopicPermission, m.Vhost.ValueString(), m.User.ValueString()}}
}

func (permissionResource) check(
	_ context.Context, c *rabbitmq.Client, change framework.Change[permissionResourceModel],
) error {
	plan := change.Planned
	if plan == nil || !convert.Known(plan.Configure, plan.Write, plan.Read) {
		return nil
	}
	return c.CheckPermission(expandPermission(plan))
}

func (permissionResource) find(
	ctx context.Context, c *rabbitmq.Client, model *permissionResourceModel,
) (rabbitmq.Permission, error) {
	return findPermission(ctx, c, model.Vhost.ValueString(), model.User.ValueString())
}

func (permissionResource) create(ctx context.Context, c *rabbitmq.Client, plan *permissionResourceModel) error {
	return c.PutPermission(ctx, expandPermission(plan))
}

func (permissionResource) update(ctx context.Context, c *rabbitmq.Client, _, plan *permissionResourceModel) error {
	wanted := expandPermission(plan)
	if err := c.PutPermission(ctx, wanted); err != nil || !wanted.IsEmpty() {
		return err
	}
	return endSessions(ctx, c, wanted.Vhost, wanted.User)
}

func (permissionResource) delete(ctx context.Context, c *rabbitmq.Client, state *permissionResourceModel) error {
	vhost, user := state.Vhost.ValueString(), state.User.ValueString()
	if err := client.IgnoreNotFound(c.DeletePermission(ctx, vhost, user)); err != nil || c.IsSelf(user) {
		return err
	}
	if err := endSessions(ctx, c, vhost, user); err != nil {
		return err
	}
	return c.LiftReleasedRestrictions(ctx, vhost, user,
		func(p rabbitmq.TopicPermission) bool { return state.StillDeclared(topicPermissionPath(p)) })
}

// remains allows for the provider's own permission, which it takes back for its next write in the vhost.
func (permissionResource) remains(
	_ context.Context, c *rabbitmq.Client, found rabbitmq.Permission, _ *permissionResourceModel,
) error {
	if c.IsSelf(found.User) && found.IsFull() {
		return nil
	}
	return errStillPermitted(found)
}

func (permissionResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Permission] {
	return listPermissions(ctx, c, filter[attrVhost])
}

func errStillPermitted(permission rabbitmq.Permission) error {
	return client.Errorf(nil, "user %q still has a permission on vhost %q", permission.User, permission.Vhost).
		WithRemedy("If another tool sets it again, stop that first.")
}

const (
	configureDescription = "The queues and exchanges that the user may declare and delete."
	writeDescription     = "The exchanges that the user may publish to, and the destinations that it may bind."
	readDescription      = "The queues that the user may consume from and purge, and the exchanges that it may bind from."
)

func expandPermission(m *permissionResourceModel) rabbitmq.Permission {
	return rabbitmq.Permission{
		Vhost:     m.Vhost.ValueString(),
		User:      m.User.ValueString(),
		Configure: m.Configure.ValueString(),
		Write:     m.Write.ValueString(),
		Read:      m.Read.ValueString(),
	}
}

func flattenPermission(_ context.Context, permission rabbitmq.Permission, m *permissionResourceModel) error {
	m.Vhost = types.StringValue(permission.Vhost)
	m.User = types.StringValue(permission.User)
	m.Configure = types.StringValue(permission.Configure)
	m.Write = types.StringValue(permission.Write)
	m.Read = types.StringValue(permission.Read)
	return nil
}
