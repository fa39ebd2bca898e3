package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// @Resource("datatier_rabbitmq_topic_permission")
func newTopicPermissionResource() framework.Type[*rabbitmq.Client] {
	var r topicPermissionResource
	return framework.Resource[*rabbitmq.Client, topicPermissionResourceModel, rabbitmq.TopicPermission]{
		Schema:      r.schema(),
		Kind:        framework.Statement,
		NoGap:       true,
		Key:         []string{attrVhost, attrUser, attrExchange},
		Find:        r.find,
		Flatten:     flattenTopicPermission,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		LivesOn:     func(m *topicPermissionResourceModel) []hold.Path { return inVhostOfUser(m.Vhost, m.User) },
		Check:       r.check,
	}
}

type topicPermissionResource struct{}

type topicPermissionResourceModel struct {
	Vhost    types.String `tfsdk:"vhost"`
	User     types.String `tfsdk:"user"`
	Exchange types.String `tfsdk:"exchange"`
	Write    types.String `tfsdk:"write"`
	Read     types.String `tfsdk:"read"`
}

func (topicPermissionResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Restricts the routing keys that a user may use on one topic exchange. It narrows the user's " +
			"permission on the vhost and grants nothing, so destroying it lifts the restriction. Each pattern is a regular " +
			"expression, in which `{username}` and `{vhost}` are replaced. The empty one matches only the empty key.\n\n" +
			"Name it in the `depends_on` of the user's permission, as the example does. The restriction is then set before " +
			"the access, and destroyed after it.",
		Attributes: map[string]schema.Attribute{
			attrVhost:    vhostAttribute(),
			attrUser:     attribute.RequiredString("The user.", validName()),
			attrExchange: attribute.RequiredString("The topic exchange.", validName()),
			attrWrite:    attribute.String(topicWriteDescription, ""),
			attrRead:     attribute.String(topicReadDescription, ""),
		},
	}
}

func (topicPermissionResource) check(
	_ context.Context, c *rabbitmq.Client, change framework.Change[topicPermissionResourceModel],
) error {
	if change.Planned == nil || change.Planned.Read.IsUnknown() {
		return nil
	}
	return c.CheckTopicPermission(expandTopicPermission(change.Planned))
}

func (topicPermissionResource) find(
	ctx context.Context, c *rabbitmq.Client, model *topicPermissionResourceModel,
) (rabbitmq.TopicPermission, error) {
	return findTopicPermission(ctx, c, model.Vhost.ValueString(), model.User.ValueString(), model.Exchange.ValueString())
}

func (topicPermissionResource) create(
	ctx context.Context, c *rabbitmq.Client, plan *topicPermissionResourceModel,
) error {
	return c.PutTopicPermission(ctx, expandTopicPermission(plan))
}

func (r topicPermissionResource) update(
	ctx context.Context, c *rabbitmq.Client, _, plan *topicPermissionResourceModel,
) error {
	return r.create(ctx, c, plan)
}

func (topicPermissionResource) delete(
	ctx context.Context, c *rabbitmq.Client, state *topicPermissionResourceModel,
) error {
	return c.DeleteTopicPermission(ctx, state.Vhost.ValueString(), state.User.ValueString(), state.Exchange.ValueString())
}

func (topicPermissionResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.TopicPermission] {
	return listTopicPermissions(ctx, c, filter[attrVhost])
}

const (
	topicWriteDescription = "The routing keys that the user may publish with."
	topicReadDescription  = "The routing keys that the user may bind with."
)

func expandTopicPermission(m *topicPermissionResourceModel) rabbitmq.TopicPermission {
	return rabbitmq.TopicPermission{
		Vhost:    m.Vhost.ValueString(),
		User:     m.User.ValueString(),
		Exchange: m.Exchange.ValueString(),
		Write:    m.Write.ValueString(),
		Read:     m.Read.ValueString(),
	}
}

func flattenTopicPermission(
	_ context.Context, permission rabbitmq.TopicPermission, m *topicPermissionResourceModel,
) error {
	m.Vhost = types.StringValue(permission.Vhost)
	m.User = types.StringValue(permission.User)
	m.Exchange = types.StringValue(permission.Exchange)
	m.Write = types.StringValue(permission.Write)
	m.Read = types.StringValue(permission.Read)
	return nil
}
