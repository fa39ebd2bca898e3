package nats

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// feature is a setting that came after the oldest supported release. A server before 2.12 ignores what it
// does not know.
type feature struct {
	used               bool
	release, attribute string
	// detail completes the attribute, where only some of its values are new.
	detail string
}

// requireFeatures refuses the first feature in use that the server lacks.
func requireFeatures(ctx context.Context, c *nats.Client, features []feature) error {
	product, err := c.Product(ctx)
	if err != nil {
		return err
	}
	for _, f := range features {
		if f.used && !product.AtLeast(f.release) {
			return report.AttributeError(f.attribute, product.Require(f.release, f.attribute+f.detail))
		}
	}
	return nil
}

func (m *storeModel) features() []feature {
	return []feature{{len(m.Metadata.Elements()) > 0, "2.10", attrMetadata, ""}}
}

func (m *bucketModel) features() []feature {
	return append(m.storeModel.features(), feature{m.Compression.ValueBool(), "2.10", "compression", ""})
}

func (m *kvBucketResourceModel) features() []feature {
	return append(m.bucketModel.features(),
		feature{convert.Duration(m.LimitMarkerTTL) > 0, "2.11", "limit_marker_ttl", ""})
}

func (m *streamResourceModel) features(ctx context.Context) ([]feature, error) {
	features := append(m.storeModel.features(), []feature{
		{m.Compression.Canonical() == nats.CompressionS2, "2.10", "compression", ""},
		{m.FirstSeq.ValueInt64() > 0, "2.10", "first_seq", ""},
		{len(m.SubjectTransform.Elements()) > 0, "2.10", "subject_transform", ""},
		{convert.Duration(m.ConsumerInactiveThreshold) > 0, "2.10", "consumer_inactive_threshold", ""},
		{m.ConsumerMaxAckPending.ValueInt64() > 0, "2.10", "consumer_max_ack_pending", ""},
		{m.AllowMsgTTL.ValueBool(), "2.11", "allow_msg_ttl", ""},
		{convert.Duration(m.SubjectDeleteMarkerTTL) > 0, "2.11", "subject_delete_marker_ttl", ""},
		{m.AllowAtomic.ValueBool(), "2.12", "allow_atomic", ""},
		{m.AllowMsgCounter.ValueBool(), "2.12", "allow_msg_counter", ""},
		{m.AllowMsgSchedules.ValueBool(), "2.12", "allow_msg_schedules", ""},
		{m.PersistMode.Canonical() == nats.PersistAsync, "2.12", "persist_mode", ""},
		{m.AllowBatched.ValueBool(), "2.14", "allow_batched", ""},
	}...)
	var config nats.StreamConfig
	if convert.Known(m.Mirror, m.Sources) {
		if err := m.expandOrigins(ctx, &config); err != nil {
			return nil, err
		}
	}
	for _, origin := range config.Origins() {
		features = append(features,
			feature{len(origin.Transforms) > 0, "2.10", originAttribute(config), " with subject_transform"},
			feature{origin.Consumer != nil, "2.14", originAttribute(config), " with consumer"})
	}
	return features, nil
}

func (m *consumerResourceModel) features() []feature {
	priority := m.PriorityPolicy.Canonical()
	return []feature{
		{len(m.Metadata.Elements()) > 0, "2.10", attrMetadata, ""},
		{convert.Known(m.FilterSubjects) && len(m.FilterSubjects.Elements()) > 1, "2.10", "filter_subjects",
			" with several subjects"},
		{m.PauseUntil.ValueString() != "", "2.11", "pause_until", ""},
		{priority == priorityPrioritized, "2.12", "priority_policy", ` = "prioritized"`},
		{len(m.PriorityGroups.Elements()) > 0, "2.11", "priority_groups", ""},
		{m.AckPolicy.Canonical() == ackFlowControl, "2.14", "ack_policy", ` = "flow_control"`},
	}
}

// requireUpdates refuses the changes that an old server does not make in place.
func requireUpdates(ctx context.Context, c *nats.Client, prior, plan *streamResourceModel) error {
	changed := func(before, after attr.Value) bool { return convert.Known(after) && !before.Equal(after) }
	product, err := c.Product(ctx)
	if err != nil {
		return err
	}
	updates := []feature{
		{!plan.Retention.IsUnknown() && prior.Retention.Canonical() != plan.Retention.Canonical(), "2.10", "retention", ""},
		{changed(prior.RepublishSource, plan.RepublishSource), "2.10", "republish_source", ""},
		{changed(prior.RepublishDestination, plan.RepublishDestination), "2.10", "republish_destination", ""},
		{changed(prior.RepublishHeadersOnly, plan.RepublishHeadersOnly), "2.10", "republish_headers_only", ""},
		{convert.Known(plan.Mirror) && len(plan.Mirror.Elements()) < len(prior.Mirror.Elements()), "2.12", "mirror", ""},
		{changed(prior.MaxConsumers, plan.MaxConsumers), "2.12.5", "max_consumers", ""},
	}
	at := slices.IndexFunc(updates, func(f feature) bool { return f.used && !product.AtLeast(f.release) })
	if at < 0 {
		return nil
	}
	lacking := updates[at]
	return report.AttributeError(lacking.attribute,
		client.Errorf(client.ErrUnsupported, "%v",
			product.Require(lacking.release, "changing "+lacking.attribute+" in place")).
			WithRemedy("Undo the change, or upgrade the server. To replace the stream instead, run terraform taint on it."))
}
