package rabbitmq

import (
	"context"
	"slices"
	"sync"
	"time"
)

// reportLag is how old a queue's statistics may be: it reports every five
// seconds, and the report then waits up to five more to be collected.
const reportLag = 12 * time.Second

// countClock lets a run of counts share one wait for fresh reports: each of them
// sees every message that was published before the first began, and before the
// client itself last cut off or changed what flows into that queue.
type countClock struct {
	lag time.Duration

	mutex sync.Mutex
	// The run began at start, and its latest count was due at last.
	start, last time.Time
	changed     map[queueKey]time.Time
}

type queueKey struct{ vhost, name string }

// anyQueue stands for a change whose effect may reach every queue.
var anyQueue queueKey

type countFromKey struct{}

// CountingFromNow returns a context whose counts see all that was published before this call, even within a run.
func CountingFromNow(ctx context.Context) context.Context {
	return context.WithValue(ctx, countFromKey{}, time.Now())
}

// due returns when the reports are newer than the run, and than the context demands. A pause ends a run.
func (k *countClock) due(ctx context.Context, now time.Time, reports []report) time.Time {
	from, _ := ctx.Value(countFromKey{}).(time.Time)
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if now.Sub(k.last) > k.lag/2 {
		k.start = now
	}
	since := []time.Time{from, k.start, k.changed[anyQueue]}
	for _, r := range reports {
		since = append(since, k.changed[queueKey{r.Vhost, r.Name}])
	}
	due := slices.MaxFunc(since, time.Time.Compare).Add(k.lag)
	k.last = slices.MaxFunc([]time.Time{k.last, now, due}, time.Time.Compare)
	return due
}

func waitUntil(ctx context.Context, due time.Time) error {
	select {
	case <-time.After(time.Until(due)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// noteChange makes the queue's reports until now too old to count by.
func (k *countClock) noteChange(queue queueKey) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.changed == nil {
		k.changed = map[queueKey]time.Time{}
	}
	k.changed[queue] = time.Now()
}
