package nats

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

type streamResourceModel struct {
	storeModel
	ForceDestroy types.Bool `tfsdk:"force_destroy"`

	Subjects    types.Set        `tfsdk:"subjects"`
	Compression semantic.Keyword `tfsdk:"compression"`
	PersistMode semantic.Keyword `tfsdk:"persist_mode"`
	FirstSeq    types.Int64      `tfsdk:"first_seq"`

	Retention                 semantic.Keyword  `tfsdk:"retention"`
	Discard                   semantic.Keyword  `tfsdk:"discard"`
	DiscardNewPerSubject      types.Bool        `tfsdk:"discard_new_per_subject"`
	MaxAge                    semantic.Duration `tfsdk:"max_age"`
	MaxBytes                  types.Int64       `tfsdk:"max_bytes"`
	MaxConsumers              types.Int64       `tfsdk:"max_consumers"`
	MaxMsgSize                types.Int64       `tfsdk:"max_msg_size"`
	MaxMsgs                   types.Int64       `tfsdk:"max_msgs"`
	MaxMsgsPerSubject         types.Int64       `tfsdk:"max_msgs_per_subject"`
	DuplicateWindow           semantic.Duration `tfsdk:"duplicate_window"`
	SubjectDeleteMarkerTTL    semantic.Duration `tfsdk:"subject_delete_marker_ttl"`
	ConsumerInactiveThreshold semantic.Duration `tfsdk:"consumer_inactive_threshold"`
	ConsumerMaxAckPending     types.Int64       `tfsdk:"consumer_max_ack_pending"`

	Ack               types.Bool `tfsdk:"ack"`
	AllowAtomic       types.Bool `tfsdk:"allow_atomic"`
	AllowBatched      types.Bool `tfsdk:"allow_batched"`
	AllowDirect       types.Bool `tfsdk:"allow_direct"`
	AllowMsgCounter   types.Bool `tfsdk:"allow_msg_counter"`
	AllowMsgSchedules types.Bool `tfsdk:"allow_msg_schedules"`
	AllowMsgTTL       types.Bool `tfsdk:"allow_msg_ttl"`
	AllowRollup       types.Bool `tfsdk:"allow_rollup_hdrs"`
	DenyDelete        types.Bool `tfsdk:"deny_delete"`
	DenyPurge         types.Bool `tfsdk:"deny_purge"`
	MirrorDirect      types.Bool `tfsdk:"mirror_direct"`

	RepublishSource      types.String `tfsdk:"republish_source"`
	RepublishDestination types.String `tfsdk:"republish_destination"`
	RepublishHeadersOnly types.Bool   `tfsdk:"republish_headers_only"`

	SubjectTransform types.List `tfsdk:"subject_transform"`
	Mirror           types.List `tfsdk:"mirror"`
	Sources          types.List `tfsdk:"source"`
}

// expand writes the model over config, which keeps what the model leaves to the server.
func (m *streamResourceModel) expand(ctx context.Context, config *nats.StreamConfig) error {
	m.expandSettings(config)
	transforms, err := convert.Objects[transformModel](ctx, m.SubjectTransform)
	config.SubjectTransform = first(each(transforms, transformModel.expand))
	return errors.Join(err, m.expandOrigins(ctx, config))
}

// expandSettings leaves out the blocks. It takes an unknown value for one that is not set.
func (m *streamResourceModel) expandSettings(config *nats.StreamConfig) {
	m.storeModel.expand(config)
	config.Name = m.Name.ValueString()
	config.Subjects = keepOrder(config.Subjects, convert.Strings(m.Subjects))
	config.Compression = m.Compression.Canonical()
	if m.PersistMode.Canonical() != nats.PersistDefault {
		config.PersistMode = m.PersistMode.Canonical()
	}
	config.FirstSeq = m.FirstSeq.ValueInt64()

	config.Retention = m.Retention.Canonical()
	config.Discard = m.Discard.Canonical()
	config.MaxBytes = m.MaxBytes.ValueInt64()
	config.MaxMsgs = m.MaxMsgs.ValueInt64()
	config.MaxMsgsPerSubject = m.MaxMsgsPerSubject.ValueInt64()
	followMaxAge(config, convert.Duration(m.MaxAge))
	config.DiscardNewPerSubject = m.DiscardNewPerSubject.ValueBool()
	config.MaxConsumers = m.MaxConsumers.ValueInt64()
	config.MaxMsgSize = m.MaxMsgSize.ValueInt64()
	config.DuplicateWindow = cmp.Or(convert.Duration(m.DuplicateWindow), config.DuplicateWindow)
	config.SubjectDeleteMarkerTTL = convert.Duration(m.SubjectDeleteMarkerTTL)
	config.ConsumerLimits = nats.ConsumerLimits{
		InactiveThreshold: convert.Duration(m.ConsumerInactiveThreshold),
		MaxAckPending:     m.ConsumerMaxAckPending.ValueInt64(),
	}

	config.NoAck = !m.Ack.ValueBool()
	config.AllowAtomic = m.AllowAtomic.ValueBool()
	config.AllowBatched = m.AllowBatched.ValueBool()
	config.AllowMsgCounter = m.AllowMsgCounter.ValueBool()
	config.AllowMsgSchedules = m.AllowMsgSchedules.ValueBool()
	config.AllowMsgTTL = m.AllowMsgTTL.ValueBool()
	config.AllowRollup = m.AllowRollup.ValueBool()
	config.DenyDelete = m.DenyDelete.ValueBool()
	config.DenyPurge = m.DenyPurge.ValueBool()
	if !m.AllowDirect.IsNull() {
		config.AllowDirect = m.AllowDirect.ValueBool()
	}
	if !m.MirrorDirect.IsNull() {
		config.MirrorDirect = m.MirrorDirect.ValueBool()
	}

	config.Republish = nil
	if !m.RepublishDestination.IsNull() {
		config.Republish = &nats.Republish{
			Transform:   nats.Transform{Source: m.RepublishSource.ValueString(), Destination: m.RepublishDestination.ValueString()},
			HeadersOnly: m.RepublishHeadersOnly.ValueBool(),
		}
	}
}

func (m *streamResourceModel) expandOrigins(ctx context.Context, config *nats.StreamConfig) error {
	mirrors, mirrorErr := convert.Objects[sourceModel](ctx, m.Mirror)
	sources, sourceErr := convert.Objects[sourceModel](ctx, m.Sources)
	config.Mirror = first(each(mirrors, sourceModel.expand))
	config.Sources = each(sources, sourceModel.expand)
	return errors.Join(mirrorErr, sourceErr)
}

func flattenStream(ctx context.Context, stream nats.Stream, m *streamResourceModel) error {
	config := stream.Config
	m.flatten(config.Name, config)
	m.Subjects = convert.OptionalSet(m.Subjects, config.Subjects)
	m.Compression = semantic.NewKeyword(cmp.Or(config.Compression, nats.CompressionNone))
	m.PersistMode = semantic.NewKeyword(cmp.Or(config.PersistMode, nats.PersistDefault))
	m.FirstSeq = convert.OptionalInt64(m.FirstSeq, config.FirstSeq, 0)

	m.Retention = semantic.NewKeyword(config.Retention)
	m.Discard = semantic.NewKeyword(config.Discard)
	m.DiscardNewPerSubject = types.BoolValue(config.DiscardNewPerSubject)
	m.MaxAge = convert.OptionalDuration(m.MaxAge, config.MaxAge)
	m.MaxBytes = types.Int64Value(config.MaxBytes)
	m.MaxConsumers = types.Int64Value(config.MaxConsumers)
	m.MaxMsgSize = types.Int64Value(config.MaxMsgSize)
	m.MaxMsgs = types.Int64Value(config.MaxMsgs)
	m.MaxMsgsPerSubject = types.Int64Value(config.MaxMsgsPerSubject)
	m.DuplicateWindow = convert.OptionalDuration(m.DuplicateWindow, config.DuplicateWindow)
	m.SubjectDeleteMarkerTTL = convert.OptionalDuration(m.SubjectDeleteMarkerTTL, config.SubjectDeleteMarkerTTL)
	m.ConsumerInactiveThreshold = convert.OptionalDuration(m.ConsumerInactiveThreshold, config.ConsumerLimits.InactiveThreshold)
	m.ConsumerMaxAckPending = convert.OptionalInt64(m.ConsumerMaxAckPending, config.ConsumerLimits.MaxAckPending, 0)

	m.Ack = types.BoolValue(!config.NoAck)
	m.AllowAtomic = types.BoolValue(config.AllowAtomic)
	m.AllowBatched = types.BoolValue(config.AllowBatched)
	m.AllowDirect = types.BoolValue(config.AllowDirect)
	m.AllowMsgCounter = types.BoolValue(config.AllowMsgCounter)
	m.AllowMsgSchedules = types.BoolValue(config.AllowMsgSchedules)
	m.AllowMsgTTL = types.BoolValue(config.AllowMsgTTL)
	m.AllowRollup = types.BoolValue(config.AllowRollup)
	m.DenyDelete = types.BoolValue(config.DenyDelete)
	m.DenyPurge = types.BoolValue(config.DenyPurge)
	m.MirrorDirect = types.BoolValue(config.MirrorDirect)

	republish := cmp.Or(config.Republish, &nats.Republish{})
	m.RepublishSource = convert.StringOrNull(republish.Source)
	m.RepublishDestination = convert.StringOrNull(republish.Destination)
	m.RepublishHeadersOnly = types.BoolValue(republish.HeadersOnly)

	return errors.Join(
		convert.SetObjectList(ctx, &m.SubjectTransform, each(listed(config.SubjectTransform), flattenTransform)),
		convert.SetObjectList(ctx, &m.Mirror, each(listed(config.Mirror), flattenSource)),
		convert.SetObjectList(ctx, &m.Sources, each(config.Sources, flattenSource)),
	)
}
