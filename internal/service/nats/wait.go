package nats

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

// The server answers a change of replicas or placement at once and carries it out
// afterwards. That takes as long as the data needs, so only the resource's timeouts bound it.

func waitStreamSettled(ctx context.Context, c *nats.Client, name string, moved bool) error {
	return waitSettled(ctx, statusStream(c, name, moved))
}

// waitConsumerSettled takes 0 replicas for as many as the stream has.
func waitConsumerSettled(ctx context.Context, c *nats.Client, stream, name string, replicas int64) error {
	if replicas == 0 {
		parent, err := c.FindStream(ctx, stream)
		if err != nil {
			return err
		}
		replicas = parent.Config.Replicas
	}
	return waitSettled(ctx, statusConsumer(c, stream, name, replicas))
}

func waitSettled(ctx context.Context, status wait.StatusFunc) error {
	return wait.Waiter{Pending: []string{statusSettling}, Target: []string{statusSettled}}.Wait(ctx, status)
}
