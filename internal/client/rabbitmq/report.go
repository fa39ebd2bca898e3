package rabbitmq

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// totalsQuery asks a classic queue itself. Of a quorum queue it gives the last report to its leader's node.
	totalsQuery = "disable_stats=true&enable_queue_totals=true&columns=vhost,name,type,state,messages,messages_unacknowledged"
	// statisticsQuery gives what has been collected from all nodes.
	statisticsQuery = "columns=vhost,name,messages,message_bytes,messages_dlx,consumers,segments"
)

// ErrUncounted means that the server does not say how many messages something holds.
var ErrUncounted = errors.New("the number of messages is not known")

// report is what a queue last said of itself. A number that it did not give is nil.
type report struct {
	Vhost          string `json:"vhost"`
	Name           string `json:"name"`
	Type           string `json:"type"`
	State          string `json:"state"`
	Messages       *int64 `json:"messages"`
	Unacknowledged int64  `json:"messages_unacknowledged"`
	details
}

// details are only in the statistics, whatever the queue's type.
type details struct {
	Bytes       *int64 `json:"message_bytes"`
	DeadLetters *int64 `json:"messages_dlx"`
	Consumers   *int64 `json:"consumers"`
	Segments    *int64 `json:"segments"`
}

func (r report) isDown() bool {
	return slices.Contains([]string{"down", "crashed", "stopped", "minority"}, r.State)
}

func (r report) isKnown() bool { return r.Messages != nil && !r.isDown() }

// isAwaited is true of a queue that has yet to make its first report.
func (r report) isAwaited() bool { return r.Messages == nil && !r.isDown() }

func (r report) uncounted() error {
	return client.Errorf(ErrUncounted, "queue %q (state %q) does not report how many messages it holds", r.Name, r.State)
}

// freshReports waits until the answers of ask are as new as the clock demands. A report may still be unknown.
func (c *Client) freshReports(ctx context.Context, detailed bool, ask func() ([]report, error)) ([]report, error) {
	asked := time.Now()
	reports, err := ask()
	lags := func(r report) bool { return r.Type != QueueClassic || detailed && r.isKnown() && *r.Messages > 0 }
	if err != nil || !slices.ContainsFunc(reports, lags) {
		return reports, err
	}
	due := c.counts.due(ctx, time.Now(), reports)
	if !due.After(asked) && !slices.ContainsFunc(reports, report.isAwaited) {
		return reports, nil
	}
	if err := waitUntil(ctx, due); err != nil {
		return nil, err
	}
	isUncounted := func(err error) bool { return errors.Is(err, ErrUncounted) }
	err = client.Retry(ctx, c.settings.Log, c.counts.lag, isUncounted, func() error {
		reports, err = ask()
		if err == nil && slices.ContainsFunc(reports, report.isAwaited) {
			return ErrUncounted
		}
		return err
	})
	if isUncounted(err) {
		return reports, ctx.Err()
	}
	return reports, err
}

// measureQueues returns fresh reports of those queues of a vhost that are wanted.
func (c *Client) measureQueues(
	ctx context.Context, vhost string, detailed bool, wanted func(string) bool,
) ([]report, error) {
	return c.freshReports(ctx, detailed, func() ([]report, error) { return c.askQueues(ctx, vhost, detailed, wanted) })
}

func (c *Client) askQueues(
	ctx context.Context, vhost string, detailed bool, wanted func(string) bool,
) ([]report, error) {
	totals, err := c.listReports(ctx, vhost, totalsQuery)
	if err != nil {
		return nil, err
	}
	// The totals leave out a quorum queue or a stream that has no leader.
	queues, err := client.Collect(client.Filter(c.ListQueues(ctx, vhost), func(q Queue) bool { return wanted(q.Name) }))
	if err != nil {
		return nil, err
	}
	var statistics map[string]report
	if detailed || slices.ContainsFunc(queues, func(q Queue) bool { return q.Type == QueueStream }) {
		if statistics, err = c.listReports(ctx, vhost, statisticsQuery); err != nil {
			return nil, err
		}
	}

	reports := make([]report, len(queues))
	for i, queue := range queues {
		r, listed := totals[queue.Name]
		if !listed {
			r = report{Vhost: vhost, Name: queue.Name, Type: queue.Type, State: "down"}
		}
		if r.Type == QueueStream {
			r.Messages = statistics[r.Name].Messages
		}
		r.details = statistics[r.Name].details
		reports[i] = r
	}
	return reports, nil
}

func (c *Client) listReports(ctx context.Context, vhost, query string) (map[string]report, error) {
	byName := map[string]report{}
	for r, err := range list[report](ctx, c, get("queues", vhost).with(query)) {
		if err != nil {
			return nil, err
		}
		if r.Vhost == vhost {
			byName[r.Name] = r
		}
	}
	return byName, nil
}

// askQueue is askQueues for one, at a cost that does not grow with the vhost.
func (c *Client) askQueue(ctx context.Context, vhost, name string) ([]report, error) {
	r, err := fetch[report](ctx, c, get("queues", vhost, name).with(totalsQuery))
	if err != nil || r.Type == QueueClassic || r.isDown() {
		return []report{r}, err
	}
	// Asked for one quorum queue, a node that is not its leader gives a total of 0.
	statistics, err := fetch[report](ctx, c, get("queues", vhost, name).with(statisticsQuery))
	if err == nil && statistics.Messages == nil && r.Type == QueueQuorum {
		return c.askQueues(ctx, vhost, false, named(name))
	}
	r.Messages, r.details = statistics.Messages, statistics.details
	return []report{r}, err
}

func named(name string) func(string) bool {
	return func(other string) bool { return other == name }
}
