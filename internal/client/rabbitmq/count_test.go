package rabbitmq

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestCountsShareOneWait(t *testing.T) {
	clock, start := countClock{lag: reportLag}, time.Now()
	now := start
	for range 500 {
		now = slices.MaxFunc([]time.Time{now, clock.due(t.Context(), now, nil)}, time.Time.Compare).Add(100 * time.Millisecond)
	}
	if waited := now.Sub(start) - 500*100*time.Millisecond; waited != reportLag {
		t.Errorf("500 counts in turn waited %s, want %s", waited, reportLag)
	}

	now = now.Add(time.Minute)
	if wait := clock.due(t.Context(), now, nil).Sub(now); wait != reportLag {
		t.Errorf("after a pause a count waits %s, want %s", wait, reportLag)
	}
}

func TestUnbindingRenewsOnlyThatQueuesWait(t *testing.T) {
	c := serve(t, answer(http.StatusNoContent, ""))
	c.counts.start, c.counts.last = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	before := time.Now()
	waits := func(queue string) bool {
		return c.counts.due(t.Context(), time.Now(), []report{{Vhost: "v", Name: queue}}).Sub(before) >= reportLag
	}

	err := c.Unbind(t.Context(), Binding{
		Vhost: "v", Source: "e", DestinationType: DestinationQueue, Destination: "bound", RoutingKey: "a", PropertiesKey: "a",
	})
	if err != nil || !waits("bound") || waits("other") {
		t.Errorf("after unbinding (%v), the bound queue waits: %t; the other: %t", err, waits("bound"), waits("other"))
	}
	if err := c.DeleteShovel(t.Context(), "w", "s"); err != nil || !waits("other") {
		t.Errorf("after deleting a shovel (%v), a queue that it may have fed does not wait", err)
	}
}

func TestCountVhostMessages(t *testing.T) {
	const (
		empty = `{"vhost": "v", "name": "empty", "type": "classic", "state": "running", "messages": 0}`
		full  = `{"vhost": "v", "name": "full", "type": "classic", "state": "running", "messages": 2}`
		down  = `{"vhost": "v", "name": "down", "type": "quorum", "state": "down", "messages": 0}`
		young = `{"vhost": "v", "name": "young", "type": "stream", "state": "running"}`
		other = `{"vhost": "w", "name": "other", "type": "classic", "state": "running", "messages": 1}`
	)
	for _, test := range []struct {
		queues []string
		want   []MessageCount
		err    error
	}{
		{[]string{empty, other}, nil, nil},
		{[]string{empty, full, down}, []MessageCount{{"full", 2}}, nil},
		{[]string{empty, down}, nil, ErrUncounted},
		{[]string{young}, nil, ErrUncounted},
	} {
		c := serve(t, answer(http.StatusOK, "["+strings.Join(test.queues, ",")+"]"))
		c.counts.lag = time.Millisecond
		if got, err := c.CountVhostMessages(t.Context(), "v"); !slices.Equal(got, test.want) || !errors.Is(err, test.err) {
			t.Errorf("%s: got %v, %v; want %v, %v", test.queues, got, err, test.want, test.err)
		}
	}
}

func TestQueueWithoutLeaderIsNotTakenForEmpty(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		queues := `[{"vhost": "v", "name": "jobs", "type": "quorum"}]`
		if r.URL.Query().Has("enable_queue_totals") {
			queues = "[]"
		}
		answer(http.StatusOK, queues)(w, r)
	})
	c.counts.lag = time.Millisecond
	if _, err := c.CountVhostMessages(t.Context(), "v"); !errors.Is(err, ErrUncounted) {
		t.Errorf("got %v, want %v", err, ErrUncounted)
	}
}

func TestQuorumQueueIsCountedThroughAFollower(t *testing.T) {
	const queue = `{"vhost": "v", "name": "jobs", "type": "quorum", "state": "running"`
	for name, statistics := range map[string]string{"with statistics": `, "messages": 20}`, "without": "}"} {
		c := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body := queue + statistics
			switch {
			case r.URL.Path == "/api/queues/v":
				body = "[" + queue + `, "messages": 20}]`
			case r.URL.Query().Has("enable_queue_totals"):
				body = queue + `, "messages": 0}`
			}
			answer(http.StatusOK, body)(w, r)
		})
		c.counts.lag = time.Millisecond
		if got, err := c.CountMessages(t.Context(), "v", "jobs"); got != 20 || err != nil {
			t.Errorf("%s: got %d, %v; want 20", name, got, err)
		}
	}
}

func TestCountDelayedMessages(t *testing.T) {
	for name, test := range map[string]struct {
		exchange Exchange
		nodes    string
		want     int64
		err      error
	}{
		"another type":       {Exchange{Type: "topic"}, "[{}, {}]", 0, nil},
		"some":               {Exchange{Type: exchangeDelayed, Delayed: new(int64(3))}, "[{}, {}]", 3, nil},
		"none on one node":   {Exchange{Type: exchangeDelayed, Delayed: new(int64(0))}, "[{}]", 0, nil},
		"none on one of two": {Exchange{Type: exchangeDelayed, Delayed: new(int64(0))}, "[{}, {}]", 0, ErrUncounted},
		"no count":           {Exchange{Type: exchangeDelayed}, "[{}]", 0, ErrUncounted},
	} {
		got, err := serve(t, answer(http.StatusOK, test.nodes)).CountDelayedMessages(t.Context(), test.exchange)
		if got != test.want || !errors.Is(err, test.err) {
			t.Errorf("%s: got %d, %v; want %d, %v", name, got, err, test.want, test.err)
		}
	}
}

func TestAReportThatIsFreshIsAskedForOnce(t *testing.T) {
	var requests atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		answer(http.StatusOK, `{"vhost": "v", "name": "log", "type": "stream", "messages": 3}`)(w, r)
	})
	c.counts.start, c.counts.last = time.Now().Add(-time.Hour), time.Now()
	if got, err := c.CountMessages(t.Context(), "v", "log"); got != 3 || err != nil || requests.Load() != 2 {
		t.Errorf("got %d, %v in %d requests; want 3 in 2", got, err, requests.Load())
	}
}

func TestManyCountsShareAListing(t *testing.T) {
	var requests atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		answer(http.StatusOK, `[
			{"vhost": "v", "name": "empty", "type": "classic", "state": "running", "messages": 0},
			{"vhost": "v", "name": "full", "type": "classic", "state": "running", "messages": 1},
			{"vhost": "v", "name": "down", "type": "classic", "state": "down", "messages": 0},
			{"vhost": "v", "name": "late", "type": "quorum", "state": "running", "messages": 0}]`)(w, r)
	})
	for range loneCounts {
		if c.WasJustEmpty(t.Context(), "v", "empty") || requests.Load() > 0 {
			t.Fatal("the first few counts listed the vhost")
		}
	}
	for name, want := range map[string]bool{"empty": true, "full": false, "down": false, "late": false, "new": false} {
		if got := c.WasJustEmpty(t.Context(), "v", name); got != want || requests.Load() != 1 {
			t.Errorf("%s: got %t after %d requests, want %t after 1", name, got, requests.Load(), want)
		}
	}
	if c.counts.lag = 0; c.WasJustEmpty(t.Context(), "v", "empty") {
		t.Error("an old listing still answers")
	}
}
