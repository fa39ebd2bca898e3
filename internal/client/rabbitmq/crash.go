package rabbitmq

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// crashPatience outlasts an apply that removes some hundred federated exchanges.
const crashPatience = time.Minute

func isCrash(err error) bool {
	failure, ok := errors.AsType[*client.Error](err)
	return ok && failure.Code == statusCode(http.StatusInternalServerError)
}

// rewriteOnCrash is for the writes of upstreams and policies. The server stores one, and then goes through the federation
// links to adjust them. If another client ends one meanwhile, in any vhost, it answers 500 and leaves the rest as they were.
// The same write again would change nothing and so adjust nothing: unsettle stores something else first.
func (c *Client) rewriteOnCrash(ctx context.Context, write, unsettle func(context.Context) error) error {
	return client.Retry(ctx, c.settings.Log, crashPatience, isCrash, func() error {
		err := write(ctx)
		if !isCrash(err) {
			return err
		}
		// Should this be the last try, the next plan shows that there is still work to do.
		ctx, cancel := restoring(ctx)
		defer cancel()
		if failure := c.persist(ctx, unsettle); failure != nil && !isCrash(failure) {
			return failure
		}
		return err
	})
}
