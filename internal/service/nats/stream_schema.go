package nats

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

const oneWay = " Turning it off replaces the stream."

func (streamResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A JetStream stream.\n\n" +
			"Without `force_destroy`, a stream that has messages is neither destroyed nor replaced. " +
			"Nor are an application's durable consumers lost: they block a destroy, and a replacement under " +
			"the same name keeps them. " +
			"A change that would discard messages, such as a lower limit, needs `allow_data_loss`. " +
			"Settings that are not listed here, such as being sealed, are left as they are.",
		Attributes: withStoreAttributes(map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The stream's name. "+nameRule, validName()),
			attrSubjects:   subjectsAttribute(),
			"compression":  choiceAttribute("How files are compressed.", nats.CompressionNone, nats.CompressionS2),
			"persist_mode": choiceAttribute(
				"With `async`, a message is acknowledged before it is written: faster, and a crash can lose it.",
				nats.PersistDefault, nats.PersistAsync),
			"first_seq": attribute.OptionalInt64(
				"The sequence of the first message. Raising it replaces the stream. Lowering it renumbers nothing.",
				int64validator.AtLeast(0)),

			"retention": choiceAttribute(
				"When a message is removed: at a limit, once every consumer has acknowledged it, or once one has. "+
					"A change to or from `workqueue` replaces the stream.",
				nats.RetentionLimits, nats.RetentionInterest, nats.RetentionWorkQueue),
			"discard": choiceAttribute(
				"Whether a full stream drops its oldest messages or refuses new ones.", nats.DiscardOld, nats.DiscardNew),
			"discard_new_per_subject": attribute.Bool(
				"Whether `discard = \"new\"` also applies at `max_msgs_per_subject`.", false),
			"max_age": attribute.Duration(
				"How long a message is kept, such as `\"168h\"`; at least 100 ms. Without it, for ever.",
				offOrAtLeast(shortestPeriod)),
			"max_bytes":            limitAttribute("The most bytes to keep."),
			"max_consumers":        limitAttribute("The most consumers that it may have."),
			"max_msg_size":         sizeAttribute("The largest message to accept, in bytes and with its headers."),
			"max_msgs":             limitAttribute("The most messages to keep."),
			"max_msgs_per_subject": limitAttribute("The most messages to keep for each subject."),
			"duplicate_window":     duplicateWindowAttribute(),
			"subject_delete_marker_ttl": attribute.Duration(
				"How long to keep the marker that is left when `max_age` removes a subject's last message; at least a second. "+
					"It needs `allow_msg_ttl` and `allow_rollup_hdrs`. Without it, no marker is left.", offOrAtLeast(time.Second)),
			"consumer_inactive_threshold": attribute.Duration(
				"The default and the ceiling for its consumers' `inactive_threshold`. "+
					"Durable consumers that inherit it are deleted when idle too. "+
					"Those that exist inherit it at their next update or the server's next restart.", atLeast(0)),
			"consumer_max_ack_pending": attribute.OptionalInt64(
				"The default and the ceiling for its consumers' `max_ack_pending`.", int64validator.AtLeast(0)),

			"ack":           attribute.Bool("Whether publishers are told that their message was stored.", true),
			"allow_atomic":  attribute.Bool("Whether a batch of messages may be published all or nothing.", false),
			"allow_batched": attribute.Bool("Whether messages may be published in fast batches, which are not atomic.", false),
			"allow_direct": schema.BoolAttribute{
				MarkdownDescription: "Whether any replica may answer a request for one message. " +
					"Without it, a new stream has it off and an existing one stays as it is.",
				Optional:      true,
				Computed:      true,
				PlanModifiers: []planmodifier.Bool{boolplanmodifier.UseStateForUnknown()},
			},
			"allow_msg_counter": attribute.Bool("Whether each subject is a counter that messages add to.", false),
			"allow_msg_schedules": attribute.Bool(
				"Whether a message may schedule others. It needs `allow_rollup_hdrs`."+oneWay, false),
			"allow_msg_ttl": attribute.Bool("Whether a message may bring its own time to live."+oneWay, false),
			"allow_rollup_hdrs": attribute.Bool(
				"Whether a message may replace all earlier ones of its subject, or of the stream.", false),
			"deny_delete": attribute.Bool("Whether deleting single messages is refused."+oneWay, false),
			"deny_purge":  attribute.Bool("Whether purging is refused."+oneWay, false),
			"mirror_direct": schema.BoolAttribute{
				MarkdownDescription: "Whether a mirror answers direct requests for its origin. " +
					"For an origin in the same account and domain, the server copies that stream's `allow_direct`.",
				Optional:      true,
				Computed:      true,
				PlanModifiers: []planmodifier.Bool{derived[types.Bool](defaultMirrorDirect)},
			},

			"republish_source": attribute.OptionalString(
				"The subjects of the stored messages to send on to plain subscribers; `>` for all.",
				validSubject(), stringvalidator.AlsoRequires(sibling("republish_destination"))),
			"republish_destination": attribute.OptionalString(
				"The subject to send them to, which may use the source's wildcards.",
				stringvalidator.LengthAtLeast(1), stringvalidator.AlsoRequires(sibling("republish_source"))),
			"republish_headers_only": attribute.Bool("Whether they are sent on without their bodies.", false),
		}),
		Blocks: map[string]schema.Block{
			"subject_transform": atMostOne(transformBlock("Rewrites the subjects of messages before they are stored.")),
			"mirror": atMostOne(sourceBlock(
				"Makes it an exact copy of another stream. Adding or changing the block replaces the stream. " +
					"Removing it keeps the messages and makes it an ordinary stream for good.")),
			"source": sourceBlock("Copies another stream's messages into this one. Repeat the block for more."),
		},
	}
}

func subjectsAttribute() schema.SetAttribute {
	subjects := attribute.StringSet(
		"The subjects whose messages it stores, with wildcards. Defaults to its name, or with `mirror` or `source` to none.",
		validSubject())
	subjects.Computed = true
	subjects.PlanModifiers = []planmodifier.Set{derived[types.Set](func(in *inputs) types.Set {
		if len(configured[types.List](in, "mirror").Elements())+len(configured[types.List](in, "source").Elements()) > 0 {
			return types.SetNull(types.StringType)
		}
		return convert.Set([]string{configured[types.String](in, names.AttrName).ValueString()})
	})}
	return subjects
}

func defaultMirrorDirect(in *inputs) types.Bool {
	if len(configured[types.List](in, "mirror").Elements()) == 0 {
		return types.BoolValue(false)
	}
	return types.BoolUnknown()
}

func duplicateWindowAttribute() schema.StringAttribute {
	window := attribute.LeftToServer(attribute.Duration(
		"How long a message's ID is remembered, so that a repeat is ignored; from 100 ms to `max_age`. "+
			"Without it, a new stream has two minutes or `max_age` if that is less (none with `mirror` or `source`), and an "+
			"existing one keeps what it has if that fits.", atLeast(shortestPeriod)))
	window.PlanModifiers = []planmodifier.String{windowFromState{}}
	return window
}

// windowFromState plans the present duplicate window where the server is sure to keep it.
type windowFromState struct{}

func (windowFromState) Description(context.Context) string { return "stays unless max_age changes" }

func (w windowFromState) MarkdownDescription(ctx context.Context) string { return w.Description(ctx) }

func (windowFromState) PlanModifyString(
	ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse,
) {
	if !req.ConfigValue.IsNull() || req.StateValue.IsNull() {
		return
	}
	var before, after semantic.Duration
	maxAge := req.Path.ParentPath().AtName("max_age")
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, maxAge, &before)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, maxAge, &after)...)
	if !after.IsUnknown() && convert.Duration(before) == convert.Duration(after) {
		resp.PlanValue = req.StateValue
	}
}

func sourceBlock(description string) schema.ListNestedBlock {
	startTime := attribute.Instant(
		"The time to start copying from, in RFC 3339. " +
			"In a stream that has messages, the server starts no earlier than the last of them.")
	startTime.Validators = []validator.String{stringvalidator.ConflictsWith(sibling("start_seq"))}
	return schema.ListNestedBlock{MarkdownDescription: description, NestedObject: schema.NestedBlockObject{
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The stream to copy from. It need not exist yet.", validName()),
			"filter_subject": attribute.OptionalString(
				"Copies only the messages that match. It cannot go with `subject_transform`, which filters too.", validSubject()),
			"start_seq":  attribute.OptionalInt64("The sequence to start copying from.", int64validator.AtLeast(1)),
			"start_time": startTime,
		},
		Blocks: map[string]schema.Block{
			"subject_transform": transformBlock(
				"Copies the messages that match, under a new subject. Repeat the block for more."),
			"external": atMostOne(schema.ListNestedBlock{
				MarkdownDescription: "Where the stream is, if in another account or domain.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"api": attribute.RequiredString(
						"The prefix of its JetStream API. For a domain that is `$JS.<domain>.API`.", validLiteral()),
					"deliver": attribute.OptionalString("The prefix of the subjects that its messages arrive on.", validLiteral()),
				}},
			}),
			"consumer": atMostOne(schema.ListNestedBlock{
				MarkdownDescription: "An existing push consumer of that stream to copy through, which then decides " +
					"the filter and the start.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					names.AttrName:    attribute.RequiredString("The consumer's name.", validName()),
					"deliver_subject": attribute.RequiredString("The subject that it delivers to.", validLiteral()),
				}},
			}),
		},
	}}
}

func transformBlock(description string) schema.ListNestedBlock {
	return schema.ListNestedBlock{MarkdownDescription: description, NestedObject: schema.NestedBlockObject{
		Attributes: map[string]schema.Attribute{
			"source": attribute.OptionalString("The subjects to match. Without it, all.", validSubject()),
			"destination": attribute.OptionalString(
				"The new subject, such as `\"eu.{{wildcard(1)}}\"`. Without it, the subject stays.",
				stringvalidator.LengthAtLeast(1)),
		},
	}}
}

// atMostOne stands in for a single block, whose required attributes would be demanded in its absence too.
func atMostOne(block schema.ListNestedBlock) schema.ListNestedBlock {
	block.Validators = []validator.List{listvalidator.SizeAtMost(1)}
	return block
}
