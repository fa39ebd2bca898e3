package client

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// echo is a server that answers each question with itself.
type echo struct {
	batcher Batcher[int, int]
	latency time.Duration

	mutex     sync.Mutex
	sizes     []int
	abandoned int
}

func (e *echo) ask(ctx context.Context, question int) (int, error) {
	return e.batcher.Ask(ctx, question, func(ctx context.Context, questions []int) ([]int, error) {
		e.mutex.Lock()
		e.sizes = append(e.sizes, len(questions))
		e.mutex.Unlock()
		select {
		case <-time.After(e.latency):
			return questions, nil
		case <-ctx.Done():
			e.mutex.Lock()
			defer e.mutex.Unlock()
			e.abandoned++
			return nil, ctx.Err()
		}
	})
}

func TestBatcherGathersBehindARequestThatHasLeft(t *testing.T) {
	for _, test := range []struct {
		latency, want time.Duration
		questions     int
		sizes         []int
	}{
		{latency: time.Second, questions: 1, sizes: []int{1}, want: time.Second},
		{latency: time.Millisecond, questions: 8, sizes: []int{1, 7}, want: 2 * time.Millisecond},
		{latency: time.Second, questions: 8, sizes: []int{1, 7}, want: time.Second + gatherTime},
		{latency: time.Second, questions: largestBatch + 3, sizes: []int{1, largestBatch, 2}, want: time.Second + gatherTime},
	} {
		synctest.Test(t, func(t *testing.T) {
			server, began := &echo{latency: test.latency}, time.Now()
			var callers sync.WaitGroup
			for question := range test.questions {
				callers.Go(func() {
					if answer, err := server.ask(t.Context(), question); answer != question || err != nil {
						t.Errorf("question %d got %d, %v", question, answer, err)
					}
				})
				synctest.Wait()
			}
			callers.Wait()
			if took := time.Since(began); !slices.Equal(server.sizes, test.sizes) || took != test.want {
				t.Errorf("%+v: sent %v in %s", test, server.sizes, took)
			}
		})
	}
}

func TestBatcherCancelsOnlyWhatNobodyAwaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &echo{latency: time.Second}
		impatient, cancel := context.WithTimeout(t.Context(), server.latency/2)
		defer cancel()
		// The first is alone in its request. The second opens the one that the patient caller joins.
		for question := range 2 {
			go func() {
				if _, err := server.ask(impatient, question); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("an impatient caller got %v", err)
				}
			}()
			synctest.Wait()
		}
		answer, err := server.ask(t.Context(), 2)
		synctest.Wait()
		if answer != 2 || err != nil || server.abandoned != 1 {
			t.Errorf("got %d, %v, and %d requests were abandoned", answer, err, server.abandoned)
		}
	})
}
