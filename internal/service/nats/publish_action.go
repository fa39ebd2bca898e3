package nats

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Action("datatier_nats_publish")
func newPublishAction() framework.Type[*nats.Client] {
	var a publishAction
	return framework.Action[*nats.Client, publishActionModel]{
		Verb: "Publish", Object: "Message",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type publishAction struct{}

type publishActionModel struct {
	Subject       types.String `tfsdk:"subject"`
	Payload       types.String `tfsdk:"payload"`
	PayloadBase64 types.String `tfsdk:"payload_base64"`
	Headers       types.Map    `tfsdk:"headers"`
	MessageID     types.String `tfsdk:"message_id"`
	Stream        types.String `tfsdk:"stream"`
	Ack           types.Bool   `tfsdk:"ack"`
}

func (publishAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Publishes one message, and reports the stream and the sequence that it was stored at.\n\n" +
			"~> Subscribers act on it, and it cannot be taken back. It shows in the plan, so put no secret in it.\n\n" +
			"It fails if no stream takes the subject, if that stream is full and discards new messages, or if the message is " +
			"larger than the server's `max_payload`, 1 MiB by default.",
		Attributes: map[string]schema.Attribute{
			"subject": attribute.RequiredString("The subject, without wildcards.", validLiteral()),
			"payload": attribute.OptionalString("The body, as text. Defaults to none."),
			"payload_base64": attribute.OptionalString("The body in base64, in place of `payload`.",
				attribute.Check(convert.CheckBase64), stringvalidator.ConflictsWith(sibling("payload"))),
			"headers": schema.MapAttribute{
				MarkdownDescription: "The message's headers.",
				ElementType:         types.StringType,
				Optional:            true,
				Validators: []validator.Map{
					mapvalidator.NoNullValues(),
					mapvalidator.KeysAre(attribute.Check(nats.CheckHeaderName)),
					mapvalidator.ValueStringsAre(attribute.Check(nats.CheckHeaderValue)),
				},
			},
			"message_id": attribute.OptionalString(
				"Makes the stream ignore a repeat of this message within its `duplicate_window`.", stringvalidator.LengthAtLeast(1),
				attribute.Check(nats.CheckHeaderValue)),
			attrStream: attribute.OptionalString("The stream that must take it. Any other refuses it.", validName()),
			"ack": attribute.OptionalBool(
				"Whether to wait until a stream has stored it. " +
					"Turn it off for plain subscribers, and for a stream with `ack = false`. Defaults to `true`."),
		},
	}
}

func (publishAction) invoke(
	ctx context.Context, c *nats.Client, m *publishActionModel, progress *framework.Progress,
) error {
	message := m.expand()
	progress.Report("Publishing %s to %q", report.Count(len(message.Data), "byte", "bytes"), message.Subject)
	if m.Ack.Equal(types.BoolValue(false)) {
		if err := c.Send(ctx, message); err != nil {
			return err
		}
		progress.Report("The server took the message")
		return nil
	}

	receipt, err := c.Publish(ctx, message)
	switch {
	case errors.Is(err, client.ErrBusy):
		return client.Errorf(nil, "%v", err).WithRemedy(
			"The message may have been stored. A stream with ack = false never answers: for one of those, " +
				"set ack = false here too.")
	case err != nil:
		return err
	case receipt.Duplicate:
		progress.Report("Stream %q has a message with this ID at sequence %d, and did not store it again", receipt.Stream,
			receipt.Sequence)
	default:
		progress.Report("Stored in stream %q at sequence %d", receipt.Stream, receipt.Sequence)
	}
	return nil
}

func (m *publishActionModel) expand() nats.Message {
	headers := convert.StringMap(m.Headers)
	if !m.MessageID.IsNull() {
		headers[nats.HeaderMessageID] = m.MessageID.ValueString()
	}
	if !m.Stream.IsNull() {
		headers[nats.HeaderExpectedStream] = m.Stream.ValueString()
	}
	return nats.Message{Subject: m.Subject.ValueString(), Headers: headers, Data: bytesOf(m.Payload, m.PayloadBase64)}
}
