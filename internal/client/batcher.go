package client

import (
	"context"
	"sync"
	"time"
)

const (
	// gatherTime is the longest that a question waits for others, however slow the request before it is.
	gatherTime = 10 * time.Millisecond
	// largestBatch bounds the size of a request.
	largestBatch = 50
)

// Batcher puts concurrent questions into one request. A question is sent at once if no request is under way, and
// otherwise joins the next. It never shares a request that has left, so its answer is no older than its call.
// The zero value is ready to use.
type Batcher[Q, A any] struct {
	mutex     sync.Mutex
	gathering *batch[Q, A]
	underWay  int
}

type batch[Q, A any] struct {
	questions []Q
	// waiting counts the callers that have not given up. The last to go cancels the request.
	waiting int
	cancel  context.CancelFunc
	// closed is closed when it takes no more questions, and answered when answers and err are set.
	closed, answered chan struct{}
	answers          []A
	err              error
}

// Ask returns the answer to one question. send answers a batch, in its order, or fails for all of it.
// Every caller passes the same send.
func (b *Batcher[Q, A]) Ask(ctx context.Context, question Q, send func(context.Context, []Q) ([]A, error)) (A, error) {
	var none A
	if err := ctx.Err(); err != nil {
		return none, err
	}
	joined, position := b.join(ctx, question, send)
	defer b.leave(joined)
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-joined.answered:
	}
	if joined.err != nil {
		return none, joined.err
	}
	return joined.answers[position], nil
}

func (b *Batcher[Q, A]) join(
	ctx context.Context, question Q, send func(context.Context, []Q) ([]A, error),
) (joined *batch[Q, A], position int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if joined = b.gathering; joined == nil {
		joined = &batch[Q, A]{closed: make(chan struct{}), answered: make(chan struct{})}
		ctx, joined.cancel = context.WithCancel(context.WithoutCancel(ctx))
		b.gathering = joined
		go b.run(ctx, joined, send)
	}
	joined.questions = append(joined.questions, question)
	joined.waiting++
	if b.underWay == 0 || len(joined.questions) == largestBatch {
		b.stopGathering(joined)
	}
	return joined, len(joined.questions) - 1
}

func (b *Batcher[Q, A]) leave(joined *batch[Q, A]) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if joined.waiting--; joined.waiting == 0 {
		b.stopGathering(joined)
		joined.cancel()
	}
}

func (b *Batcher[Q, A]) run(ctx context.Context, own *batch[Q, A], send func(context.Context, []Q) ([]A, error)) {
	select {
	case <-own.closed:
	case <-time.After(gatherTime):
		b.mutex.Lock()
		b.stopGathering(own)
		b.mutex.Unlock()
	}
	own.answers, own.err = send(ctx, own.questions)

	b.mutex.Lock()
	defer b.mutex.Unlock()
	close(own.answered)
	if b.underWay--; b.underWay == 0 && b.gathering != nil {
		b.stopGathering(b.gathering)
	}
}

// stopGathering lets a batch leave, unless it has. The caller holds the mutex.
func (b *Batcher[Q, A]) stopGathering(leaving *batch[Q, A]) {
	if b.gathering == leaving {
		b.gathering = nil
		b.underWay++
		close(leaving.closed)
	}
}
