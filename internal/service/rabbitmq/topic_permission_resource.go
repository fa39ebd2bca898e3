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
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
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
		Remains:     r.remains,
	}
}

type topicPermissionResource struct{}

type topicPermissionResourceModel struct {
	Vhost    types.String `tfsdk:"vhost"`
	User     types.String `tfsdk:"user"`
	Exchange types.String `tfsdk:"exchange"`
	Write    types.String `tfsdk:"write"`
	Read     types.String `tfsdk:"read"`

	// Stays says that the delete has left it on the server, because its user still had access.
	Stays bool `tfsdk:"-"`
}

func (topicPermissionResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Restricts the routing keys that a user may use on one topic exchange. It narrows the user's " +
			"permission on the vhost and grants nothing. Each pattern is a regular expression, in which `{username}` and " +
			"`{vhost}` are replaced. The empty one matches only the empty key. Name it in the `depends_on` of the user's " +
			"permission, as the example does, so that the restriction is set before the access.\n\n" +
			"A user with no topic permission may use every routing key, so the plan of a destroy fails while the user's " +
			"permission on the vhost is still declared. If the user keeps a permission that this configuration does not " +
			"manage, the restriction stays on the server. To lift it, apply `write = \".*\"` and `read = \".*\"`, and " +
			"then remove the resource.",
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
	ctx context.Context, c *rabbitmq.Client, change framework.Change[topicPermissionResourceModel],
) error {
	if plan := change.Planned; plan != nil {
		if plan.Read.IsUnknown() {
			return nil
		}
		return c.CheckTopicPermission(expandTopicPermission(plan))
	}
	old := expandTopicPermission(change.Prior)
	if isMadeAgain := change.Replacing && len(change.Changed) == 0; isMadeAgain || !change.AtPlan || !old.Restricts() {
		return nil
	}
	if stays, err := c.HasAccess(ctx, old.Vhost, old.User); !stays {
		return err
	}
	warnOfStayingRestriction(ctx, old)
	if next := change.Counterpart; next != nil && !convert.Known(next.Vhost, next.User, next.Exchange) {
		return nil // Its successor may turn out to be the same.
	}
	return framework.IfKept(hold.Path{typePermission, old.Vhost, old.User},
		client.Errorf(nil, "it would lift a restriction, and allow every routing key to a user who keeps the vhost").
			WithRemedy("To lift it, first apply write = %[1]q and read = %[1]q. To leave it on the server, first apply "+
				"skip_destroy = true. Or remove the user's permission in the same apply.", rabbitmq.MatchAll))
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
	old := expandTopicPermission(state)
	stays, err := c.ReleaseTopicPermission(ctx, old.Vhost, old.User, old.Exchange)
	if state.Stays = stays; stays {
		warnOfStayingRestriction(ctx, old)
	}
	return err
}

func (topicPermissionResource) remains(
	_ context.Context, _ *rabbitmq.Client, found rabbitmq.TopicPermission, deleted *topicPermissionResourceModel,
) error {
	if deleted.Stays {
		return nil
	}
	return errStillRestricted(found)
}

func (topicPermissionResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.TopicPermission] {
	return listTopicPermissions(ctx, c, filter[attrVhost])
}

// warnOfStayingRestriction cannot be sure, because Terraform destroys the user only after what refers to it.
func warnOfStayingRestriction(ctx context.Context, p rabbitmq.TopicPermission) {
	report.Warn(ctx, "RabbitMQ Restriction May Stay", "Without its topic permission on exchange %q, user %q could use "+
		"every routing key. So that stays on the server, unless this apply also destroys the user or its access to vhost "+
		"%q. To lift the restriction, apply write = %[4]q and read = %[4]q before you remove the resource.",
		p.Exchange, p.User, p.Vhost, rabbitmq.MatchAll)
}

func errStillRestricted(p rabbitmq.TopicPermission) error {
	return client.Errorf(nil, "user %q still has %s", p.User, describeTopicPermission(p)).
		WithRemedy("If another tool sets it again, stop that first.")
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
