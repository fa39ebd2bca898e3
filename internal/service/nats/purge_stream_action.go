package nats

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Action("datatier_nats_purge_stream")
func newPurgeStreamAction() framework.Type[*nats.Client] {
	var a purgeStreamAction
	return framework.Action[*nats.Client, purgeStreamActionModel]{
		Verb: "Purge", Object: "Stream",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type purgeStreamAction struct{}

type purgeStreamActionModel struct {
	Stream        types.String `tfsdk:"stream"`
	FilterSubject types.String `tfsdk:"filter_subject"`
	Keep          types.Int64  `tfsdk:"keep"`
	BeforeSeq     types.Int64  `tfsdk:"before_seq"`
}

func (purgeStreamAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Removes messages from a stream, and reports how many. Its settings and consumers stay.\n\n" +
			"~> The messages are gone for good, also for consumers that have not read them.\n\n" +
			"It fails if the stream does not exist, is sealed or has `deny_purge`.",
		Attributes: map[string]schema.Attribute{
			attrStream: attribute.RequiredString("The stream.", validName()),
			"filter_subject": attribute.OptionalString(
				"Removes only the messages that match, with wildcards. Defaults to all.", validSubject()),
			"keep": schema.Int64Attribute{
				MarkdownDescription: "Spares this many of the newest messages that match. Defaults to `0`.",
				Optional:            true,
				Validators:          []validator.Int64{int64validator.AtLeast(0), int64validator.ConflictsWith(sibling("before_seq"))},
			},
			"before_seq": schema.Int64Attribute{
				MarkdownDescription: "Spares the messages from this sequence on. It cannot go with `keep`.",
				Optional:            true,
				Validators:          []validator.Int64{int64validator.AtLeast(1)},
			},
		},
	}
}

func (purgeStreamAction) invoke(
	ctx context.Context, c *nats.Client, m *purgeStreamActionModel, progress *framework.Progress,
) error {
	name := m.Stream.ValueString()
	stream, err := findStreamByName(ctx, c, name)
	if err != nil {
		return fmt.Errorf("stream %q: %w", name, err)
	}
	if stream.Config.DenyPurge {
		return client.Errorf(nil, "stream %q is sealed or has deny_purge, and neither can be undone", name)
	}
	progress.Report("Purging stream %q, which holds %s", name, report.Count(stream.State.Messages, "message", "messages"))
	purged, err := c.PurgeStream(ctx, name, nats.Purge{
		Filter: m.FilterSubject.ValueString(), Keep: m.Keep.ValueInt64(), BeforeSeq: m.BeforeSeq.ValueInt64(),
	})
	if err != nil {
		return fmt.Errorf("stream %q: %w", name, err)
	}
	progress.Report("Purged %s from stream %q", report.Count(purged, "message", "messages"), name)
	return nil
}
