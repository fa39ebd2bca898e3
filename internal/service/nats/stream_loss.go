package nats

import (
	"context"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

var streamTerms = terms{
	singular: "message", plural: "messages",
	age: "max_age", size: "max_bytes", depth: "max_msgs_per_subject", ttls: "allow_msg_ttl",
}

// limits returns the settings that decide which stored messages stay.
func (m *streamResourceModel) limits() settings {
	return settings{
		"retention": m.Retention, "discard": m.Discard, "max_age": m.MaxAge, "max_bytes": m.MaxBytes,
		"max_msgs": m.MaxMsgs, "max_msgs_per_subject": m.MaxMsgsPerSubject,
	}
}

// indirect returns the settings that can discard messages by way of a consumer, an origin or a restart.
func (m *streamResourceModel) indirect() settings {
	return settings{
		attrSubjects: m.Subjects, attrReplicas: m.Replicas, "allow_msg_ttl": m.AllowMsgTTL,
		"mirror": m.Mirror, "source": m.Sources,
		"consumer_inactive_threshold": m.ConsumerInactiveThreshold, "consumer_max_ack_pending": m.ConsumerMaxAckPending,
	}
}

func (streamResource) discards(
	ctx context.Context, c *nats.Client, change framework.Change[streamResourceModel],
) ([]framework.Loss, error) {
	prior, plan := change.Prior, change.Planned
	// The apply always asks: an update sends every setting, also one that was changed by hand since the plan.
	if change.Action != framework.Updating ||
		change.AtPlan && prior.limits().equal(plan.limits()) && prior.indirect().equal(plan.indirect()) {
		return nil, nil
	}
	store, err := findStoreChange(ctx, c, plan.Name.ValueString(), streamTerms, plan.expandSettings)
	if err == nil && convert.Known(plan.Mirror, plan.Sources) {
		err = plan.expandOrigins(ctx, &store.planned)
	}
	if err != nil {
		return nil, err
	}
	losses, err := store.losses(ctx, c, plan.limits())
	if err != nil {
		return nil, err
	}
	return gather(ctx, c, losses, store.throughConsumers, store.inOrigins)
}

// throughConsumers finds what the stream's settings do to its consumers, and so to the messages that they hold.
func (s storeChange) throughConsumers(ctx context.Context, c *nats.Client) ([]framework.Loss, error) {
	current, planned := s.stream.Config, s.planned
	if current.Retention == planned.Retention && current.ConsumerLimits == planned.ConsumerLimits &&
		slices.Equal(current.Subjects, planned.Subjects) {
		return nil, nil
	}
	consumers, err := c.ListConsumersAtLeaders(ctx, current.Name)
	if err != nil {
		return nil, err
	}
	losses := s.unloadable(consumers)
	if planned.Retention != nats.RetentionInterest {
		return losses, nil
	}

	after := s.stream
	after.Config = planned
	if current.Retention != planned.Retention {
		tally, err := c.CountUnwanted(ctx, after, consumers)
		const remedy = "Create the consumers that should read them first, or purge those that are finished with."
		return append(losses, s.loss("retention", tally, "that no lasting consumer is waiting for", remedy)...), err
	}
	expiring := nats.Withdrawal{}
	if threshold := planned.ConsumerLimits.InactiveThreshold; lowered(current.ConsumerLimits.InactiveThreshold, threshold) {
		for _, consumer := range consumers {
			if consumer.Config.InactiveThreshold == 0 && consumer.WouldExpire(threshold) {
				expiring[consumer.Name] = nil
			}
		}
	}
	tally, err := c.CountAbandoned(ctx, after, consumers, expiring)
	const which = "held for idle consumers, which inherit the threshold at the server's next restart and are then deleted"
	return append(losses, s.loss("consumer_inactive_threshold", tally, which, catchUpRemedy)...), err
}

// unloadable finds the push consumers that the new settings make invalid. The server
// accepts the update all the same, and leaves them out when it next starts.
func (s storeChange) unloadable(consumers []nats.Consumer) []framework.Loss {
	var losses []framework.Loss
	for _, consumer := range consumers {
		config := consumer.Config
		loss := framework.Loss{What: fmt.Sprintf("consumer %q, which the server would not load at its next restart",
			consumer.Name)}
		switch {
		case config.DeliverSubject == "" || config.Durable == "":
			continue
		case s.planned.Takes(config.DeliverSubject) && !s.stream.Config.Takes(config.DeliverSubject):
			loss.Attribute = attrSubjects
			loss.Remedy = fmt.Sprintf("Leave out %q, which that consumer delivers to.", config.DeliverSubject)
		case config.AckPolicy == nats.AckNone && config.MaxAckPending == 0 &&
			s.planned.ConsumerLimits.MaxAckPending > 0 && s.stream.Config.ConsumerLimits.MaxAckPending <= 0:
			loss.Attribute = "consumer_max_ack_pending"
			loss.Remedy = "It takes no acknowledgements, so it must not inherit the limit. Give it max_ack_pending = -1 first."
		default:
			continue
		}
		losses = append(losses, loss)
	}
	return losses
}

func (streamResource) contents(
	ctx context.Context, c *nats.Client, change framework.Change[streamResourceModel],
) (framework.Contents, error) {
	if stream, found := surveyed(ctx, c, change, change.Prior.Name); found &&
		stream.State.Messages == 0 && len(stream.Config.Origins()) == 0 {
		return framework.Contents{}, nil
	}
	stream, err := c.FindStreamAtLeader(ctx, change.Prior.Name.ValueString())
	if err != nil || stream.State.Messages > 0 {
		return framework.Holding(stream.State.Messages, "message", "messages"), err
	}
	losses, err := storeChange{terms: streamTerms, stream: stream}.inOrigins(ctx, c)
	if len(losses) > 0 {
		return framework.Contents{Held: losses[0].What}, nil
	}
	// The plan cannot tell the configuration's consumers from others', and swap carries them all over.
	if err != nil || stream.State.Consumers == 0 || change.AtPlan || change.InPlace {
		return framework.Contents{}, err
	}
	consumers, err := client.Collect(durableConsumers(ctx, c, stream.Config.Name))
	return framework.Holding(len(consumers), "durable consumer", "durable consumers"), err
}
