package nats

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_nats_consumer")
func newConsumerResource() framework.Type[*nats.Client] {
	var r consumerResource
	return framework.Resource[*nats.Client, consumerResourceModel, nats.Consumer]{
		Schema: r.schema(),
		Key:    []string{attrStream, names.AttrName},
		Replace: []string{
			"deliver_policy", "start_seq", "start_time", "replay_policy", "ack_policy", "memory", "max_waiting", "heartbeat", "flow_control",
		},
		// Left out, these two are inherited from the stream and the server.
		ServerNormalized: []string{"inactive_threshold", "max_batch"},
		Validate:         r.validate,
		ReplaceIf:        r.replaceIf,
		Check:            r.check,
		Opaque:           []string{names.AttrDescription},
		Find:             r.find,
		Flatten:          flattenConsumer,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		List:             listConsumers,
		ListFilters: []framework.ListFilter{{Name: attrStream, Description: "Lists only this stream's. " +
			"Consumers that are not durable are never listed."}},
		Container: func(m *consumerResourceModel) string { return m.Stream.ValueString() },
		Contents:  r.contents,
		Discards:  r.discards,
		LivesOn:   r.livesOn,
		Swap:      r.swap,
	}
}

type consumerResource struct{}

func (consumerResource) validate(_ context.Context, m *consumerResourceModel) error {
	const (
		onlyPull = "is for pull consumers, and delivery_subject makes this a push consumer"
		onlyPush = "is for push consumers: set delivery_subject"
	)
	pull, push := m.DeliverySubject.IsNull(), m.DeliverySubject.ValueString() != ""
	backoff, ackWait, heartbeat := durations(m.Backoff), convert.Duration(m.AckWait), convert.Duration(m.Heartbeat)
	start, priority := m.DeliverPolicy.Canonical(), cmp.Or(m.PriorityPolicy.Canonical(), priorityNone)
	paced := m.FlowControl.ValueBool() && heartbeat == time.Second
	return firstBroken(
		rule{len(backoff) > 0 && backoff[0] > 0 && ackWait > 0 && ackWait != backoff[0],
			"ack_wait", "must be left out or equal the first of backoff, with which the server overwrites it"},
		rule{m.MaxDelivery.ValueInt64() > 0 && int64(len(backoff)) > m.MaxDelivery.ValueInt64(),
			"backoff", "cannot have more waits than max_delivery"},
		rule{convert.Known(m.DeliverPolicy, m.StartSeq) && (start == deliverFromSequence) == m.StartSeq.IsNull(),
			"start_seq", `and deliver_policy = "by_start_sequence" need each other`},
		rule{convert.Known(m.DeliverPolicy, m.StartTime) && (start == deliverFromTime) == m.StartTime.IsNull(),
			"start_time", `and deliver_policy = "by_start_time" need each other`},
		rule{start == deliverLastPerSubject && !m.FilterSubjects.IsUnknown() && len(m.FilterSubjects.Elements()) == 0,
			"deliver_policy", `= "last_per_subject" needs filter_subjects`},
		rule{convert.Known(m.PriorityPolicy, m.PriorityGroups) && (priority == priorityNone) != (len(m.PriorityGroups.Elements()) == 0),
			"priority_groups", "and priority_policy need each other"},
		rule{!m.PriorityPolicy.IsUnknown() && priority == priorityNone && convert.Duration(m.PriorityTimeout) > 0,
			"priority_timeout", "needs a priority_policy"},
		rule{push && m.MaxWaiting.ValueInt64() > 0, "max_waiting", onlyPull},
		rule{push && priority != priorityNone, "priority_policy", onlyPull},
		rule{pull && heartbeat > 0, "heartbeat", onlyPush},
		rule{pull && m.FlowControl.ValueBool(), "flow_control", onlyPush},
		rule{pull && m.RateLimit.ValueInt64() > 0, "rate_limit_bps", onlyPush},
		rule{m.FlowControl.ValueBool() && !m.Heartbeat.IsUnknown() && heartbeat == 0, "flow_control", "needs heartbeat"},
		rule{m.AckPolicy.Canonical() == ackFlowControl && convert.Known(m.FlowControl, m.Heartbeat) && !paced,
			"ack_policy", `= "flow_control" needs flow_control = true and heartbeat = "1s", which the server would set`},
	)
}

func (consumerResource) replaceIf(prior, plan *consumerResourceModel) []string {
	if prior.DeliverySubject.IsNull() != plan.DeliverySubject.IsNull() {
		return []string{"delivery_subject"}
	}
	return nil
}

func (consumerResource) livesOn(m *consumerResourceModel) []hold.Path {
	return []hold.Path{{typeStream, m.Stream.ValueString()}}
}

func (consumerResource) check(
	ctx context.Context, c *nats.Client, change framework.Change[consumerResourceModel],
) error {
	plan := change.Planned
	if change.Action == framework.Deleting {
		return nil
	}
	switch err := requireFeatures(ctx, c, plan.features()); {
	case err != nil:
		return err
	case change.Counterpart != nil && change.AtPlan:
		return warnOfLostPosition(ctx, c, change.Counterpart)
	case change.Action == framework.Updating && plan.InactiveThreshold.IsNull():
		return warnOfInheritedExpiry(ctx, c, plan)
	}
	return nil
}

// warnOfLostPosition is silent about a consumer that has neither delivered a message nor one waiting.
func warnOfLostPosition(ctx context.Context, c *nats.Client, old *consumerResourceModel) error {
	consumer, err := c.FindConsumer(ctx, old.Stream.ValueString(), old.Name.ValueString())
	if err == nil && (consumer.Delivered.Deliveries > 0 || consumer.Undelivered > 0) {
		report.Warn(ctx, "NATS Consumer Will Lose Its Position",
			"Consumer %q is replaced, and starts again from its deliver_policy. Messages may be delivered again, or never.",
			consumer.Name)
	}
	return err
}

func warnOfInheritedExpiry(ctx context.Context, c *nats.Client, plan *consumerResourceModel) error {
	stream, err := c.FindStream(ctx, plan.Stream.ValueString())
	inherited := stream.Config.ConsumerLimits.InactiveThreshold
	if err != nil || inherited == 0 {
		return err
	}
	consumer, err := c.FindConsumer(ctx, stream.Config.Name, plan.Name.ValueString())
	if err == nil && consumer.Config.InactiveThreshold == 0 {
		report.Warn(ctx, "NATS Consumer Will Expire When Idle",
			"With this update, consumer %q inherits its stream's consumer_inactive_threshold. "+
				"The server then deletes it once it has gone unused for %s.",
			consumer.Name, convert.FormatDuration(inherited))
	}
	return err
}

func (consumerResource) find(ctx context.Context, c *nats.Client, m *consumerResourceModel) (nats.Consumer, error) {
	consumer, err := findConsumerByName(ctx, c, m.Stream.ValueString(), m.Name.ValueString())
	if err == nil && consumer.Config.Durable == "" {
		err = client.Errorf(nil, "a consumer of that name exists and is not durable").WithRemedy(
			"It belongs to a running application. Delete it, or choose another name.")
	}
	return consumer, err
}

func (consumerResource) create(ctx context.Context, c *nats.Client, plan *consumerResourceModel) error {
	config := nats.ConsumerConfig{Durable: plan.Name.ValueString()}
	plan.expand(&config)
	return c.CreateConsumer(ctx, plan.Stream.ValueString(), config)
}

func (consumerResource) update(ctx context.Context, c *nats.Client, prior, plan *consumerResourceModel) error {
	stream, name := plan.Stream.ValueString(), plan.Name.ValueString()
	if err := c.UpdateConsumer(ctx, stream, name, plan.expand); err != nil || prior.Replicas.Equal(plan.Replicas) {
		return err
	}
	return waitConsumerSettled(ctx, c, stream, name, plan.Replicas.ValueInt64())
}

func (consumerResource) delete(ctx context.Context, c *nats.Client, state *consumerResourceModel) error {
	return c.DeleteConsumer(ctx, state.Stream.ValueString(), state.Name.ValueString())
}

// swap has a stand-in wait meanwhile, since an interest stream drops what is published while no consumer wants it.
func (r consumerResource) swap(ctx context.Context, c *nats.Client, prior, plan *consumerResourceModel) error {
	stream, err := c.FindStream(ctx, prior.Stream.ValueString())
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	var standIn string
	if stream.Config.Retention == nats.RetentionInterest && !stream.AtMaxConsumers() {
		standIn, err = c.CreateStandIn(ctx, stream, prior.Name.ValueString(), convert.Strings(prior.FilterSubjects))
		if err != nil {
			return report.Advise(fmt.Errorf("making a second consumer to hold its messages meanwhile: %w", err),
				"Leave room for one in the account's limits, or remove this consumer and add it again in two applies.")
		}
	}
	if err := client.IgnoreNotFound(r.delete(ctx, c, prior)); err != nil {
		return err
	}
	refusal := r.create(ctx, c, plan)
	if standIn == "" || client.IsTransient(refusal) {
		return refusal
	}
	if refusal != nil {
		// The stand-in expires, and would take along what the stream has received by then.
		if err := r.create(context.WithoutCancel(ctx), c, prior); err != nil {
			return report.Advise(refusal, fmt.Sprintf("The old consumer could not be put back either: %v. "+
				"Apply again before consumer %q, which holds its messages meanwhile, expires.", err, standIn))
		}
		refusal = report.Advise(refusal, "The old consumer has been put back.")
	}
	return cmp.Or(refusal, client.IgnoreNotFound(c.DeleteConsumer(context.WithoutCancel(ctx), stream.Config.Name, standIn)))
}
