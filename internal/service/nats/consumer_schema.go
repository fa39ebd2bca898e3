package nats

import (
	"cmp"
	"regexp"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

var priorityGroupPattern = regexp.MustCompile(`^[a-zA-Z0-9/_=-]{1,16}$`)

func (consumerResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A durable consumer of a stream. " +
			"It is a push consumer if it has a `delivery_subject`, and otherwise a pull consumer.\n\n" +
			"A change in place keeps its position; a replacement starts again from `deliver_policy`. " +
			"A stream with interest retention discards the messages that only this consumer is waiting for, so while there " +
			"are any it is neither destroyed nor replaced without `force_destroy`. " +
			"A change of `filter_subjects` or `inactive_threshold` that would discard messages needs `allow_data_loss`.",
		Attributes: map[string]schema.Attribute{
			attrStream:            attribute.RequiredString("The stream that it reads.", validName()),
			names.AttrName:        attribute.RequiredString("The consumer's name. "+nameRule, validName()),
			names.AttrDescription: descriptionAttribute(),
			attrMetadata:          metadataAttribute(),

			"filter_subjects": attribute.StringSet(
				"The subjects to deliver, with wildcards; they must not overlap. Without it, all.", validSubject()),
			"deliver_policy": choiceAttribute("Where in the stream it starts.",
				deliverAll, deliverLast, deliverLastPerSubject, deliverNew, deliverFromSequence, deliverFromTime),
			"start_seq": attribute.OptionalInt64(
				"The sequence to start from, for `by_start_sequence`.", int64validator.AtLeast(1)),
			"start_time": attribute.Instant("The time to start from, in RFC 3339, for `by_start_time`."),
			"replay_policy": choiceAttribute(
				"Whether stored messages are delivered at once or at the pace they arrived.", "instant", "original"),
			"headers_only": attribute.Bool("Whether messages are delivered without their bodies.", false),
			"pause_until": attribute.Instant(
				"Delivers nothing until this time, in RFC 3339. Removing it resumes delivery; once it has passed it may stay."),

			"ack_policy": choiceAttribute(
				"How messages are acknowledged. `flow_control` is for a consumer that feeds a mirror or a source.",
				nats.AckExplicit, ackAll, nats.AckNone, ackFlowControl),
			"ack_wait": withDerivedDuration(defaultAckWaitOf, attribute.Duration(
				"How long a message may stay unacknowledged before it is delivered again. "+
					"Defaults to the first of `backoff`, or else to `\"30s\"`.", attribute.PositiveDuration())),
			"backoff": schema.ListAttribute{
				MarkdownDescription: "The waits before each redelivery, in place of `ack_wait`. The last one repeats.",
				ElementType:         semantic.DurationType{},
				Optional:            true,
				Validators: []validator.List{
					listvalidator.NoNullValues(), listvalidator.ValueStringsAre(attribute.PositiveDuration()),
				},
			},
			"max_delivery": limitAttribute("How often one message is delivered at most."),
			"max_ack_pending": schema.Int64Attribute{
				MarkdownDescription: "How many messages may await acknowledgement at once; `-1` means no limit. " +
					"Without it, a new consumer has its stream's `consumer_max_ack_pending`, or else 1000 or the account's cap, and " +
					"an existing one keeps what it has.",
				Optional:      true,
				Computed:      true,
				Validators:    []validator.Int64{int64validator.AtLeast(nats.Unlimited), int64validator.NoneOf(0)},
				PlanModifiers: []planmodifier.Int64{int64planmodifier.UseStateForUnknown()},
			},
			"sample_freq": attribute.Int64(
				"The percentage of acknowledgements that are reported as metrics.", 0, int64validator.Between(0, 100)),

			"inactive_threshold": attribute.Duration(
				"How long it may go unused before the server deletes it. "+
					"Without it, its stream's `consumer_inactive_threshold`, or else for ever.", attribute.PositiveDuration()),
			attrReplicas: attribute.Int64(
				"How many servers hold its position, up to the stream's number, which `0` follows. "+
					"A change waits until the copies on the servers that are up are complete.", 0,
				int64validator.Between(0, maxReplicas)),
			"memory": attribute.Bool(
				"Whether its position is kept in memory, whatever the stream's storage.", false),

			"max_waiting": schema.Int64Attribute{
				MarkdownDescription: "Pull: how many requests may wait at once. Defaults to `512`.",
				Optional:            true,
				Computed:            true,
				Validators:          []validator.Int64{int64validator.AtLeast(1)},
				PlanModifiers:       []planmodifier.Int64{derived[types.Int64](defaultMaxWaitingOf)},
			},
			"max_batch": attribute.OptionalInt64(
				"Pull: the most messages that one request may ask for. Without it, or with `0`, the server's limit, if it has one.",
				int64validator.AtLeast(0)),
			"max_bytes": attribute.OptionalInt64(
				"Pull: the most bytes that one request may ask for.", int64validator.AtLeast(0)),
			"max_expires": attribute.Duration("Pull: the longest that one request may wait.",
				offOrAtLeast(time.Millisecond)),
			"priority_policy": choiceAttribute(
				"Pull: how the clients of a priority group share messages.", priorityNone, "overflow", priorityPinned,
				priorityPrioritized),
			"priority_groups": attribute.StringSet("Pull: the groups that requests must name, with a `priority_policy`.",
				stringvalidator.RegexMatches(priorityGroupPattern, "must be 1 to 16 letters, digits and any of - / _ =")),
			"priority_timeout": withDerivedDuration(defaultPriorityTimeoutOf, attribute.Duration(
				"Pull: how long a pinned client may be silent before another takes over. "+
					"With `pinned_client` it defaults to `\"2m\"`.", attribute.PositiveDuration())),

			"delivery_subject": attribute.OptionalString(
				"Push: the subject to deliver to. It can change while nothing subscribes to it; adding or removing "+
					"it replaces the consumer.", validLiteral()),
			"delivery_group": attribute.OptionalString("Push: the queue group whose members share the messages."),
			"rate_limit_bps": attribute.OptionalInt64("Push: the most bits to deliver in a second.",
				int64validator.AtLeast(0)),
			"heartbeat": attribute.Duration(
				"Push: how often an idle consumer shows that it is alive; at least 100 ms.", offOrAtLeast(shortestPeriod)),
			"flow_control": attribute.Bool(
				"Push: whether delivery waits for the subscriber to keep up. It needs `heartbeat`.", false),
		},
	}
}

func withDerivedDuration(duration func(*inputs) time.Duration, a schema.StringAttribute) schema.StringAttribute {
	a.PlanModifiers = []planmodifier.String{derived[types.String](func(in *inputs) types.String {
		return convert.OptionalDuration(semantic.Duration{}, duration(in)).StringValue
	})}
	return attribute.LeftToServer(a)
}

func defaultAckWaitOf(in *inputs) time.Duration {
	if backoff := durations(configured[types.List](in, "backoff")); len(backoff) > 0 {
		return backoff[0]
	}
	policy := cmp.Or(configured[semantic.Keyword](in, "ack_policy").Canonical(), nats.AckExplicit)
	if policy == nats.AckExplicit || policy == ackAll {
		return defaultAckWait
	}
	return 0
}

func defaultPriorityTimeoutOf(in *inputs) time.Duration {
	if configured[semantic.Keyword](in, "priority_policy").Canonical() == priorityPinned {
		return defaultPriorityTimeout
	}
	return 0
}

func defaultMaxWaitingOf(in *inputs) types.Int64 {
	if configured[types.String](in, "delivery_subject").IsNull() {
		return types.Int64Value(defaultMaxWaiting)
	}
	return types.Int64Null()
}
