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
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_rabbitmq_user")
func newUserResource() framework.Type[*rabbitmq.Client] {
	var r userResource
	return framework.Resource[*rabbitmq.Client, userResourceModel, rabbitmq.User]{
		Schema: r.schema(),
		Key:    []string{names.AttrName},
		Secrets: secret.Set[rabbitmq.User]{secret.Password(func(user rabbitmq.User) secret.Stored {
			return secret.Stored{Hash: user.PasswordHash, Salted: true}
		})},
		Find:    r.find,
		Flatten: flattenUser,
		Create:  r.create,
		Update:  r.update,
		Delete:  r.delete,
		List:    r.list,
		Check:   r.check,
		Swap:    r.swap,
	}
}

type userResource struct{}

type userResourceModel struct {
	Name           types.String `tfsdk:"name"`
	Password       types.String `tfsdk:"password"`
	Tags           types.Set    `tfsdk:"tags"`
	MaxConnections types.Int64  `tfsdk:"max_connections"`
	MaxChannels    types.Int64  `tfsdk:"max_channels"`
}

func (userResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A user and its limits. The password is hashed before it is sent; a user created without one " +
			"can log in only by other means, such as a certificate. The provider refuses to delete its own user, demote it or " +
			"change its password.\n\n" +
			"Deleting a user closes its connections, and so ends their exclusive and auto-delete queues; changing its " +
			"password does not. A replacement under the same name closes them too, and keeps its permissions and topic " +
			"permissions.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The user's name.", attribute.Check(rabbitmq.ValidateUserName)),
			attrTags: attribute.StringSet("The user's tags. `management`, `policymaker`, `monitoring` and `administrator` "+
				"open the management UI and API; messaging needs none.", validTag()),
			attrMaxConnections: limitAttribute("The most connections."),
			attrMaxChannels:    limitAttribute("The most channels, over all connections."),
		},
	}
}

func (userResource) check(ctx context.Context, c *rabbitmq.Client, change framework.Change[userResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	switch {
	case plan == nil:
		return c.CheckUserDeletion(prior.Name.ValueString())
	case change.Counterpart != nil:
		return c.CheckUserDeletion(change.Counterpart.Name.ValueString())
	case prior == nil || !convert.Known(plan.Tags):
		return nil
	}
	return c.CheckUserUpdate(ctx, expandUser(plan), newPassword(prior, plan))
}

func (userResource) find(ctx context.Context, c *rabbitmq.Client, model *userResourceModel) (rabbitmq.User, error) {
	return findUser(ctx, c, model.Name.ValueString())
}

func (userResource) create(ctx context.Context, c *rabbitmq.Client, plan *userResourceModel) error {
	return c.CreateUser(ctx, expandUser(plan), plan.Password.ValueString())
}

func (userResource) update(ctx context.Context, c *rabbitmq.Client, prior, plan *userResourceModel) error {
	return c.UpdateUser(ctx, expandUser(plan), newPassword(prior, plan))
}

func (r userResource) swap(ctx context.Context, c *rabbitmq.Client, prior, plan *userResourceModel) error {
	if prior.Name.Equal(plan.Name) {
		return c.ReplaceUser(ctx, expandUser(plan), plan.Password.ValueString())
	}
	if err := r.create(ctx, c, plan); err != nil {
		return err
	}
	return client.IgnoreNotFound(r.delete(ctx, c, prior))
}

func (userResource) delete(ctx context.Context, c *rabbitmq.Client, state *userResourceModel) error {
	return c.DeleteUser(ctx, state.Name.ValueString())
}

func (userResource) list(ctx context.Context, c *rabbitmq.Client, _ framework.Filter) client.Listing[rabbitmq.User] {
	return client.Filter(c.ListUsers(ctx),
		func(u rabbitmq.User) bool { return !isBuiltInUser(c, u.Name) && u.ExpiresAt().IsZero() })
}

// newPassword is empty unless the password must be sent.
func newPassword(prior, plan *userResourceModel) string {
	if plan.Password.Equal(prior.Password) {
		return ""
	}
	return plan.Password.ValueString()
}

func expandUser(m *userResourceModel) rabbitmq.User {
	return rabbitmq.User{
		Name: m.Name.ValueString(),
		Tags: convert.Strings(m.Tags),
		Limits: expandLimits(
			map[string]types.Int64{rabbitmq.LimitConnections: m.MaxConnections, rabbitmq.LimitChannels: m.MaxChannels}),
	}
}

func flattenUser(_ context.Context, user rabbitmq.User, m *userResourceModel) error {
	m.Name = types.StringValue(user.Name)
	m.Tags = convert.OptionalSet(m.Tags, user.Tags)
	m.MaxConnections = types.Int64PointerValue(user.Limits.Get(rabbitmq.LimitConnections))
	m.MaxChannels = types.Int64PointerValue(user.Limits.Get(rabbitmq.LimitChannels))
	return nil
}
