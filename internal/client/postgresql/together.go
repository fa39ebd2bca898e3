package postgresql

import (
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// askTogether shares a query with the callers that ask at the same moment. A query that
// the server rejects is asked again alone, since another caller's name may be the cause.
func askTogether[Q, A any](
	ctx context.Context, batcher *client.Batcher[Q, A], question Q, send func(context.Context, []Q) ([]A, error),
) (A, error) {
	answer, err := batcher.Ask(ctx, question, send)
	if err == nil || ctx.Err() != nil || client.IsTransient(err) || errors.Is(err, client.ErrNotFound) {
		return answer, err
	}
	answers, err := send(ctx, []Q{question})
	if err != nil {
		return answer, err
	}
	return answers[0], nil
}
