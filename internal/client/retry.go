package client

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstRetryDelay = 25 * time.Millisecond
	lastRetryDelay  = time.Second
)

// Retry runs attempt until it succeeds, fails in a way that again rejects, or
// limit has passed. It returns the last attempt's error, also on cancellation.
func Retry(
	ctx context.Context,
	log *slog.Logger,
	limit time.Duration,
	again func(error) bool,
	attempt func() error,
) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval, delays.Multiplier = firstRetryDelay, lastRetryDelay, 2

	var last error
	_, stopped := backoff.Retry(ctx,
		func() (struct{}, error) {
			if last = attempt(); last != nil && !again(last) {
				return struct{}{}, backoff.Permanent(last)
			}
			return struct{}{}, last
		},
		backoff.WithBackOff(delays),
		backoff.WithMaxElapsedTime(limit),
		backoff.WithNotify(func(_ error, delay time.Duration) {
			log.DebugContext(ctx, "Retrying", "cause", kindOf(last), "delay", delay.String())
		}),
	)
	if stopped == nil {
		return nil
	}
	return last
}

// kindOf describes an error without its message, which may quote a statement.
func kindOf(err error) string {
	if known, ok := errors.AsType[*Error](err); ok && known.Kind != nil {
		return (&Error{Message: known.Kind.Error(), Code: known.Code}).Error()
	}
	return "not ready"
}
