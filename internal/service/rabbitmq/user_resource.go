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
		Find:        r.find,
		Flatten:     flattenUser,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		Check:       r.check,
		Swap:        r.swap,
		GivesAccess: true,
		SemanticEquality: func(_ *rabbitmq.Client, prior, next *userResourceModel) {
			next.Tags = convert.KeepEquivalent(prior.Tags, next.Tags, rabbitmq.CanonicalTags)
		},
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
		MarkdownDescription: "A user and its limits. The password is sent as text, as the provider's own is, so that " +
			"the server applies its rules. A user created without one can log in only by other means, such as a certificate. " +
			"The provider refuses to delete its own user, demote it or change its password.\n\n" +
			"Deleting a user closes its connections, and so ends their exclusive and auto-delete queues; changing its " +
			"password does not. A replacement under the same name closes them too, and keeps its permissions and topic " +
			"permissions.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The user's name.", attribute.Check(rabbitmq.ValidateUserName)),
			attrTags: attribute.StringSet("The user's tags. `management`, `policymaker`, `monitoring` and `administrator` "+
				"open the management UI and API, and are sent in lower case; messaging needs none.", validTag()),
			attrMaxConnections: limitAttribute("The most connections."),
			attrMaxChannels:    limitAttribute("The most channels, over all connections."),
		},
	}
}

func (userResource) check(ctx context.Context, c *rabbitmq.Client, change framework.Change[userResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	switch {
	case plan == nil:
		return checkUserDeletion(c, expandUser(prior))
	case change.Counterpart != nil:
		return checkUserDeletion(c, expandUser(change.Counterpart))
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
		if err := c.ReplaceUser(ctx, expandUser(plan), plan.Password.ValueString()); err != nil {
			return err
		}
		return endSessions(ctx, c, "", plan.Name.ValueString())
	}
	if err := r.create(ctx, c, plan); err != nil {
		return err
	}
	return r.delete(ctx, c, prior)
}

func (userResource) delete(ctx context.Context, c *rabbitmq.Client, state *userResourceModel) error {
	return dropUser(ctx, c, state.Name.ValueString())
}

func (userResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.User] {
	return listUsers(ctx, c, filter[names.AttrNamePrefix])
}

func checkUserDeletion(c *rabbitmq.Client, user rabbitmq.User) error {
	if c.IsProtected(user.Tags) {
		return client.Errorf(nil, "the management API cannot delete a protected user").
			WithRemedy(rabbitmq.ProtectedUserRemedy)
	}
	return c.CheckUserDeletion(user.Name)
}

// dropUser sees the connections out, which the server closes only after it has answered.
func dropUser(ctx context.Context, c *rabbitmq.Client, name string) error {
	if err := client.IgnoreNotFound(c.DeleteUser(ctx, name)); err != nil {
		return err
	}
	return endSessions(ctx, c, "", name)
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
	// A tag in the wrong case gives no right. It must not pass for one that does, nor be copied as one.
	m.Tags = convert.OptionalSet(m.Tags, client.Without(user.Tags, user.MiscasedTags()))
	m.MaxConnections = types.Int64PointerValue(user.Limits.Get(rabbitmq.LimitConnections))
	m.MaxChannels = types.Int64PointerValue(user.Limits.Get(rabbitmq.LimitChannels))
	return nil
}
