package rabbitmq

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/actionvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

const (
	attrPayload       = "payload"
	attrPayloadBase64 = "payload_base64"
)

// @Action("datatier_rabbitmq_publish")
func newPublishAction() framework.Type[*rabbitmq.Client] {
	var a publishAction
	return framework.Action[*rabbitmq.Client, publishActionModel]{
		Verb:   "Publish",
		Object: "Message",
		Schema: a.schema(),
		ConfigValidators: []action.ConfigValidator{
			actionvalidator.ExactlyOneOf(path.MatchRoot(attrPayload), path.MatchRoot(attrPayloadBase64)),
		},
		Invoke: a.invoke,
	}
}

type publishAction struct{}

type publishActionModel struct {
	Vhost         types.String `tfsdk:"vhost"`
	Exchange      types.String `tfsdk:"exchange"`
	RoutingKey    types.String `tfsdk:"routing_key"`
	Payload       types.String `tfsdk:"payload"`
	PayloadBase64 types.String `tfsdk:"payload_base64"`
	ContentType   types.String `tfsdk:"content_type"`
	MessageID     types.String `tfsdk:"message_id"`
	CorrelationID types.String `tfsdk:"correlation_id"`
	Headers       types.Map    `tfsdk:"headers"`
	Persistent    types.Bool   `tfsdk:"persistent"`
	Mandatory     types.Bool   `tfsdk:"mandatory"`
}

func (publishAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Publishes one message, which consumers will act on. It is never sent twice, so after a " +
			"broken connection it may or may not have arrived. The payload shows in the plan: put no secret in it. It fails " +
			"if the exchange is missing, or if the message reaches no queue.",
		Attributes: map[string]schema.Attribute{
			attrVhost: attribute.OptionalString(optionalVhostDescription, validName()),
			attrExchange: attribute.OptionalString(
				"The exchange. Defaults to the nameless one, which routes to the queue that `routing_key` names.",
				validRoutingKey()),
			attrRoutingKey: attribute.OptionalString("The routing key. Defaults to the empty one.", validRoutingKey()),
			attrPayload:    attribute.OptionalString("The body, as text."),
			attrPayloadBase64: attribute.OptionalString("The body, in base64, in place of `payload`.",
				attribute.Check(convert.CheckBase64)),
			"content_type":   attribute.OptionalString("The body's media type, such as `application/json`.", validRoutingKey()),
			"message_id":     attribute.OptionalString("The `message_id` property.", validRoutingKey()),
			"correlation_id": attribute.OptionalString("The `correlation_id` property.", validRoutingKey()),
			"headers": schema.MapAttribute{
				MarkdownDescription: "The headers.",
				ElementType:         types.StringType,
				Optional:            true,
			},
			"persistent": attribute.OptionalBool("Whether the message survives a restart. Defaults to `true`."),
			"mandatory":  attribute.OptionalBool("Whether a message that reaches no queue is an error. Defaults to `true`."),
		},
	}
}

func (publishAction) invoke(
	ctx context.Context, c *rabbitmq.Client, config *publishActionModel, progress *framework.Progress,
) error {
	message := expandMessage(config)
	vhost, exchange := vhostOrDefault(config.Vhost), cmp.Or(config.Exchange.ValueString(), rabbitmq.DefaultExchange)
	if _, err := findExchange(ctx, c, vhost, exchange); err != nil {
		return err
	}

	progress.Report("Publishing %s to exchange %q in vhost %q", report.Count(len(message.Payload), "byte", "bytes"),
		exchange, vhost)
	switch routed, err := c.Publish(ctx, vhost, exchange, message); {
	case err != nil:
		return err
	case routed:
		progress.Report("Published the message")
	case convert.BoolOr(config.Mandatory, true):
		return client.Errorf(nil, "exchange %q routes the key %q to no queue, so the message was discarded", exchange, message.RoutingKey).
			WithRemedy("Check the bindings, or set mandatory = false if that is expected.")
	default:
		progress.Report("Published the message, which reached no queue")
	}
	return nil
}

func expandMessage(m *publishActionModel) rabbitmq.Message {
	message := rabbitmq.Message{
		RoutingKey: m.RoutingKey.ValueString(),
		Payload:    []byte(m.Payload.ValueString() + convert.DecodeBase64(m.PayloadBase64.ValueString())),
		Properties: rabbitmq.MessageProperties{
			ContentType:   m.ContentType.ValueString(),
			MessageID:     m.MessageID.ValueString(),
			CorrelationID: m.CorrelationID.ValueString(),
			Headers:       rabbitmq.StringTable(convert.StringMap(m.Headers)),
		},
	}
	if convert.BoolOr(m.Persistent, true) {
		message.Properties.DeliveryMode = rabbitmq.Persistent
	}
	return message
}
