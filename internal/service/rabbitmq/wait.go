package rabbitmq

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

// waitShovelRunning waits through failures, because the shovel tries again and
// what it lacks, such as its user's permission, may be on its way in the same apply.
func waitShovelRunning(ctx context.Context, c *rabbitmq.Client, shovel rabbitmq.Shovel) error {
	var reason atomic.Pointer[string]
	reason.Store(new("the server gives no reason, but its log has one"))
	err := wait.Waiter{
		Pending: []string{rabbitmq.ShovelStarting, rabbitmq.ShovelTerminated, shovelSilent},
		Target:  []string{rabbitmq.ShovelRunning, shovelFinished},
	}.Wait(ctx, statusShovel(c, shovel, func(why string) { reason.Store(&why) }))

	switch {
	case errors.Is(err, client.ErrUnsupported):
		report.Warn(ctx, "RabbitMQ Shovel Not Checked", "Shovel %q may not be running: %v. %s Or set %s = false.",
			shovel.Name, err, client.Remedy(err), attrWaitUntilRunning)
		return nil
	case err != nil && ctx.Err() != nil:
		return client.Errorf(nil, "the shovel is not running: %s", *reason.Load()).
			WithRemedy("Check its URIs, their users' permissions, and that its exchanges exist. "+
				"If one end is not up yet, set %s = false.", attrWaitUntilRunning)
	}
	return err
}

func waitConnectionsClosed(
	ctx context.Context, c *rabbitmq.Client, user, vhost string, closing []rabbitmq.Connection,
) error {
	return wait.Waiter{Pending: []string{connectionsOpen}, Target: []string{connectionsClosed}}.
		Wait(ctx, statusConnections(c, user, vhost, closing))
}
