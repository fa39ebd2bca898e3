package nats

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

type consumerResourceModel struct {
	Stream      types.String `tfsdk:"stream"`
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	Metadata    types.Map    `tfsdk:"metadata"`

	FilterSubjects types.Set        `tfsdk:"filter_subjects"`
	DeliverPolicy  semantic.Keyword `tfsdk:"deliver_policy"`
	StartSeq       types.Int64      `tfsdk:"start_seq"`
	StartTime      semantic.Instant `tfsdk:"start_time"`
	ReplayPolicy   semantic.Keyword `tfsdk:"replay_policy"`
	HeadersOnly    types.Bool       `tfsdk:"headers_only"`
	PauseUntil     semantic.Instant `tfsdk:"pause_until"`

	AckPolicy     semantic.Keyword  `tfsdk:"ack_policy"`
	AckWait       semantic.Duration `tfsdk:"ack_wait"`
	Backoff       types.List        `tfsdk:"backoff"`
	MaxDelivery   types.Int64       `tfsdk:"max_delivery"`
	MaxAckPending types.Int64       `tfsdk:"max_ack_pending"`
	SampleFreq    types.Int64       `tfsdk:"sample_freq"`

	InactiveThreshold semantic.Duration `tfsdk:"inactive_threshold"`
	Replicas          types.Int64       `tfsdk:"replicas"`
	Memory            types.Bool        `tfsdk:"memory"`

	MaxWaiting      types.Int64       `tfsdk:"max_waiting"`
	MaxBatch        types.Int64       `tfsdk:"max_batch"`
	MaxBytes        types.Int64       `tfsdk:"max_bytes"`
	MaxExpires      semantic.Duration `tfsdk:"max_expires"`
	PriorityPolicy  semantic.Keyword  `tfsdk:"priority_policy"`
	PriorityGroups  types.Set         `tfsdk:"priority_groups"`
	PriorityTimeout semantic.Duration `tfsdk:"priority_timeout"`

	DeliverySubject types.String      `tfsdk:"delivery_subject"`
	DeliveryGroup   types.String      `tfsdk:"delivery_group"`
	RateLimit       types.Int64       `tfsdk:"rate_limit_bps"`
	Heartbeat       semantic.Duration `tfsdk:"heartbeat"`
	FlowControl     types.Bool        `tfsdk:"flow_control"`
}

// expand writes the model over config, which keeps what the model leaves to the server.
func (m *consumerResourceModel) expand(config *nats.ConsumerConfig) {
	config.Description = m.Description.ValueString()
	config.Metadata = config.Metadata.WithUser(convert.StringMap(m.Metadata))

	config.SetFilters(keepOrder(config.Filters(), convert.Strings(m.FilterSubjects)))
	config.DeliverPolicy = m.DeliverPolicy.Canonical()
	config.StartSeq = m.StartSeq.ValueInt64()
	config.StartTime = nats.Instant{Time: semantic.Time(m.StartTime)}
	config.ReplayPolicy = m.ReplayPolicy.Canonical()
	config.HeadersOnly = m.HeadersOnly.ValueBool()
	config.PauseUntil = nats.Instant{Time: semantic.Time(m.PauseUntil)}

	config.AckPolicy = m.AckPolicy.Canonical()
	config.AckWait = convert.Duration(m.AckWait)
	config.Backoff = durations(m.Backoff)
	config.MaxDeliver = m.MaxDelivery.ValueInt64()
	config.MaxAckPending = cmp.Or(m.MaxAckPending.ValueInt64(), config.MaxAckPending)
	if percent := m.SampleFreq.ValueInt64(); percent != percentage(config.SampleFrequency) {
		config.SampleFrequency = strconv.FormatInt(percent, 10) + "%"
	}

	config.InactiveThreshold = convert.Duration(m.InactiveThreshold)
	config.Replicas = m.Replicas.ValueInt64()
	config.Memory = m.Memory.ValueBool()

	config.MaxWaiting = m.MaxWaiting.ValueInt64()
	config.MaxBatch = m.MaxBatch.ValueInt64()
	config.MaxBytes = m.MaxBytes.ValueInt64()
	config.MaxExpires = convert.Duration(m.MaxExpires)
	if config.PriorityPolicy = m.PriorityPolicy.Canonical(); config.PriorityPolicy == priorityNone {
		config.PriorityPolicy = ""
	}
	config.PriorityGroups = keepOrder(config.PriorityGroups, convert.Strings(m.PriorityGroups))
	config.PriorityTimeout = convert.Duration(m.PriorityTimeout)

	config.DeliverSubject = m.DeliverySubject.ValueString()
	config.DeliverGroup = m.DeliveryGroup.ValueString()
	config.RateLimit = m.RateLimit.ValueInt64()
	config.Heartbeat = convert.Duration(m.Heartbeat)
	config.FlowControl = m.FlowControl.ValueBool()
}

func flattenConsumer(_ context.Context, consumer nats.Consumer, m *consumerResourceModel) error {
	config := consumer.Config
	m.Stream = types.StringValue(consumer.Stream)
	m.Name = types.StringValue(consumer.Name)
	m.Description = convert.OptionalString(m.Description, config.Description)
	m.Metadata = convert.OptionalMap(m.Metadata, config.Metadata.User())

	m.FilterSubjects = convert.OptionalSet(m.FilterSubjects, config.Filters())
	m.DeliverPolicy = semantic.NewKeyword(config.DeliverPolicy)
	m.StartSeq = convert.OptionalInt64(m.StartSeq, config.StartSeq, 0)
	m.StartTime = semantic.NewInstant(config.StartTime.Time)
	m.ReplayPolicy = semantic.NewKeyword(config.ReplayPolicy)
	m.HeadersOnly = types.BoolValue(config.HeadersOnly)
	m.PauseUntil = semantic.NewInstant(config.PauseUntil.Time)

	m.AckPolicy = semantic.NewKeyword(config.AckPolicy)
	m.AckWait = convert.OptionalDuration(m.AckWait, config.AckWait)
	m.Backoff = flattenDurations(m.Backoff, config.Backoff)
	m.MaxDelivery = types.Int64Value(config.MaxDeliver)
	m.MaxAckPending = convert.OptionalInt64(m.MaxAckPending, config.MaxAckPending, 0)
	m.SampleFreq = types.Int64Value(percentage(config.SampleFrequency))

	m.InactiveThreshold = convert.OptionalDuration(m.InactiveThreshold, config.InactiveThreshold)
	m.Replicas = types.Int64Value(config.Replicas)
	m.Memory = types.BoolValue(config.Memory)

	m.MaxWaiting = convert.OptionalInt64(m.MaxWaiting, config.MaxWaiting, 0)
	m.MaxBatch = convert.OptionalInt64(m.MaxBatch, config.MaxBatch, 0)
	m.MaxBytes = convert.OptionalInt64(m.MaxBytes, config.MaxBytes, 0)
	m.MaxExpires = convert.OptionalDuration(m.MaxExpires, config.MaxExpires)
	m.PriorityPolicy = semantic.NewKeyword(cmp.Or(config.PriorityPolicy, priorityNone))
	m.PriorityGroups = convert.OptionalSet(m.PriorityGroups, config.PriorityGroups)
	m.PriorityTimeout = convert.OptionalDuration(m.PriorityTimeout, config.PriorityTimeout)

	m.DeliverySubject = convert.StringOrNull(config.DeliverSubject)
	m.DeliveryGroup = convert.OptionalString(m.DeliveryGroup, config.DeliverGroup)
	m.RateLimit = convert.OptionalInt64(m.RateLimit, config.RateLimit, 0)
	m.Heartbeat = convert.OptionalDuration(m.Heartbeat, config.Heartbeat)
	m.FlowControl = types.BoolValue(config.FlowControl)
	return nil
}

// percentage reads "25" or "25%". The server accepts nothing else but "", which is 0.
func percentage(text string) int64 {
	percent, _ := strconv.ParseInt(strings.TrimSuffix(text, "%"), 10, 64)
	return percent
}

// durations reads a list of durations, with zero for one that is unknown.
func durations(list types.List) []time.Duration {
	return each(list.Elements(), func(element attr.Value) time.Duration {
		duration, _ := element.(semantic.Duration)
		return convert.Duration(duration)
	})
}

func flattenDurations(prior types.List, waits []time.Duration) types.List {
	if len(waits) == 0 && (prior.IsNull() || len(prior.Elements()) > 0) {
		return types.ListNull(semantic.DurationType{})
	}
	return types.ListValueMust(semantic.DurationType{}, each(waits, func(wait time.Duration) attr.Value {
		return convert.DurationValue(wait)
	}))
}
