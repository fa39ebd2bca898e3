package nats

import (
	"cmp"
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

const (
	heldForItAlone = "that its stream, which has interest retention, holds for it alone"
	catchUpRemedy  = "Have a client read and acknowledge them first."
)

func (consumerResource) contents(
	ctx context.Context, c *nats.Client, change framework.Change[consumerResourceModel],
) (framework.Contents, error) {
	state := change.Prior
	if stream, found := surveyed(ctx, c, change, state.Stream); found && stream.Config.Retention != nats.RetentionInterest {
		return framework.Contents{}, nil
	}
	tally, err := c.CountWithdrawn(ctx, state.Stream.ValueString(), nil, func(consumer nats.Consumer) bool {
		return consumer.Name == state.Name.ValueString()
	})
	if tally.Count == 0 {
		return framework.Contents{}, err
	}
	return framework.Contents{Held: streamTerms.count(tally) + " " + heldForItAlone}, err
}

// discards looks at every update, since any of them makes a consumer inherit its stream's inactive threshold.
func (consumerResource) discards(
	ctx context.Context, c *nats.Client, change framework.Change[consumerResourceModel],
) ([]framework.Loss, error) {
	if change.Action == framework.Creating && change.Counterpart != nil {
		return gapLosses(ctx, c, change.Counterpart.Stream.ValueString())
	}
	if change.Action != framework.Updating {
		return nil, nil
	}
	plan := change.Planned
	stream, err := c.FindStreamAtLeader(ctx, plan.Stream.ValueString())
	if err != nil || stream.Config.Retention == nats.RetentionLimits || stream.State.Messages == 0 {
		return nil, err
	}
	consumers, err := c.ListConsumersAtLeaders(ctx, stream.Config.Name)
	own := slices.IndexFunc(consumers, func(consumer nats.Consumer) bool {
		return consumer.Name == plan.Name.ValueString()
	})
	if err != nil || own < 0 {
		return nil, err
	}
	update := consumerChange{stream: stream, consumers: consumers, consumer: consumers[own], plan: plan}
	return gather(ctx, c, nil, update.filtered, update.expired)
}

// gapLosses is for a replacement, which needs room for a stand-in.
func gapLosses(ctx context.Context, c *nats.Client, name string) ([]framework.Loss, error) {
	stream, err := c.FindStream(ctx, name)
	if err != nil || stream.Config.Retention != nats.RetentionInterest || !stream.AtMaxConsumers() {
		return nil, err
	}
	return []framework.Loss{{
		What: "what is published to its interest stream while it is replaced, as no other consumer " +
			"can be added to hold that",
		Remedy: "Raise the stream's max_consumers by one first.",
	}}, nil
}

// consumerChange is an update of a consumer whose stream holds messages until they are acknowledged.
type consumerChange struct {
	stream    nats.Stream
	consumers []nats.Consumer
	consumer  nats.Consumer
	plan      *consumerResourceModel
}

func (u consumerChange) filtered(ctx context.Context, c *nats.Client) ([]framework.Loss, error) {
	const attribute = "filter_subjects"
	current, planned := u.consumer.Config.Filters(), convert.Strings(u.plan.FilterSubjects)
	interest := u.stream.Config.Retention == nats.RetentionInterest
	switch {
	case !convert.Known(u.plan.FilterSubjects):
		const what = "any messages that the new value, which is not known until apply, leaves without a reader"
		return []framework.Loss{{Attribute: attribute, What: what, Undecided: true}}, nil
	case interest && nats.Narrows(current, planned):
		tally, err := c.CountAbandoned(ctx, u.stream, u.consumers, nats.Withdrawal{u.consumer.Name: planned})
		return streamTerms.loss(attribute, tally, heldForItAlone, catchUpRemedy), err
	case !interest && nats.Narrows(planned, current):
		tally, err := c.CountSkipped(ctx, u.stream, u.consumer, planned)
		const (
			which  = "of the added subjects that it may have passed already, which a work queue then takes for acknowledged"
			remedy = "Give those subjects a consumer of their own, or run terraform taint on this one, " +
				"so that it starts again from its deliver_policy."
		)
		return streamTerms.loss(attribute, tally, which, remedy), err
	}
	return nil, nil
}

func (u consumerChange) expired(ctx context.Context, c *nats.Client) ([]framework.Loss, error) {
	threshold := cmp.Or(convert.Duration(u.plan.InactiveThreshold), u.stream.Config.ConsumerLimits.InactiveThreshold)
	if u.stream.Config.Retention != nats.RetentionInterest || u.plan.InactiveThreshold.IsUnknown() ||
		!lowered(u.consumer.Config.InactiveThreshold, threshold) || !u.consumer.WouldExpire(threshold) {
		return nil, nil
	}
	tally, err := c.CountAbandoned(ctx, u.stream, u.consumers, nats.Withdrawal{u.consumer.Name: nil})
	which := heldForItAlone + ": it is idle, and would be deleted after " + convert.FormatDuration(threshold)
	if u.plan.InactiveThreshold.IsNull() {
		which += ", as an update makes it inherit its stream's consumer_inactive_threshold"
	}
	return streamTerms.loss("inactive_threshold", tally, which, catchUpRemedy), err
}
