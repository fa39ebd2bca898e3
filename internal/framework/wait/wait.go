// Package wait polls a server until an object reaches a state.
package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const defaultPollInterval = 100 * time.Millisecond

// StatusFunc returns an object's state, such as "starting". An error ends the wait,
// unless it is client.ErrBusy.
type StatusFunc func(ctx context.Context) (string, error)

// Waiter waits for a state. Its first check is made at once.
type Waiter struct {
	// Pending are the states to wait through. Any that is neither these nor a Target is an error.
	Pending, Target []string
	// Timeout shortens the context's deadline. Without it, the resource's timeouts decide.
	Timeout time.Duration
	// Interval is the time between checks, if not 100 ms.
	Interval time.Duration
}

// Wait polls status until it gives a target state.
func (w Waiter) Wait(ctx context.Context, status StatusFunc) error {
	const (
		busy    = "busy"
		forever = 1000 * time.Hour
	)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(w.Timeout, forever))
	defer cancel()

	// The poller outlives a cancelled wait, so the last state travels by channel.
	latest := make(chan string, 1)
	latest <- "unknown"
	change := retry.StateChangeConf{
		Pending:      append([]string{busy}, w.Pending...),
		Target:       w.Target,
		Timeout:      forever,
		PollInterval: cmp.Or(w.Interval, defaultPollInterval),
		Refresh: func() (any, string, error) {
			state, err := status(ctx)
			if errors.Is(err, client.ErrBusy) {
				state, err = busy, nil
			}
			if err == nil {
				<-latest
				latest <- state
			}
			return state, state, err
		},
	}
	_, err := change.WaitForStateContext(ctx)
	if err != nil && ctx.Err() != nil {
		last := <-latest
		latest <- last
		return fmt.Errorf("stopped waiting for the state %q, while it was %q: %w", w.Target, last, ctx.Err())
	}
	return err
}
