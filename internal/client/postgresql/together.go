package postgresql

import (
	"context"
	"errors"
	"sync"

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

// perKey holds a value for each key, which starts as the zero value.
type perKey[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]*V
}

func (p *perKey[K, V]) get(key K) *V {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.values == nil {
		p.values = map[K]*V{}
	}
	if p.values[key] == nil {
		p.values[key] = new(V)
	}
	return p.values[key]
}
