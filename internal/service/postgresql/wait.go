package postgresql

import (
	"context"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

const (
	copyPollInterval = 250 * time.Millisecond
	// workerStartTimeout allows for the five seconds that the server waits before it starts a worker again.
	workerStartTimeout = 30 * time.Second
	// slotIdleTimeout is enough for a consumer that was just stopped to let go.
	slotIdleTimeout = 30 * time.Second
)

func waitSubscriptionCopied(ctx context.Context, c *postgresql.Client, database, name string) error {
	return wait.Waiter{
		Pending: []string{stateCopying}, Target: []string{stateCopied}, Interval: copyPollInterval,
	}.Wait(ctx, statusSubscriptionCopy(c, database, name))
}

func waitSubscriptionStreaming(ctx context.Context, c *postgresql.Client, database, name string, oldWorker int32) error {
	return wait.Waiter{Pending: []string{stateSilent}, Target: []string{stateStreaming}, Timeout: workerStartTimeout}.
		Wait(ctx, statusSubscriptionWorker(c, database, name, oldWorker))
}

func waitReplicationSlotIdle(ctx context.Context, c *postgresql.Client, name string) error {
	return wait.Waiter{Pending: []string{stateActive}, Target: []string{stateIdle}, Timeout: slotIdleTimeout}.Wait(ctx,
		statusReplicationSlot(c, name))
}
