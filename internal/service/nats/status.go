package nats

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	statusSettled  = "settled"
	statusSettling = "electing a leader or copying to its replicas"
)

// statusStream lets a lagging replica hold up only an update that moved the stream,
// or one that follows an interrupted attempt whose move is still under way.
func statusStream(c *nats.Client, name string, moved bool) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		stream, err := c.FindStream(ctx, name)
		if !moved && (stream.Group == nil || stream.Group.Desired == nil) {
			return statusSettled, err
		}
		return statusGroup(stream.Group, stream.Config.Replicas), err
	}
}

func statusConsumer(c *nats.Client, stream, name string, replicas int64) wait.StatusFunc {
	return func(ctx context.Context) (string, error) {
		consumer, err := c.FindConsumer(ctx, stream, name)
		return statusGroup(consumer.Group, replicas), err
	}
}

func statusGroup(group *nats.Group, replicas int64) string {
	if group.Settled(replicas) {
		return statusSettled
	}
	return statusSettling
}
