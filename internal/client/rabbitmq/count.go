package rabbitmq

import (
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// MessageCount is how many messages a queue holds, ready or unacknowledged.
type MessageCount struct {
	Queue    string
	Messages int64
}

// CountMessages returns the number of messages in a queue. For a quorum queue or a
// stream it waits for a report, which counts in a row share: see CountingFromNow.
func (c *Client) CountMessages(ctx context.Context, vhost, queue string) (int64, error) {
	r, err := c.measureQueue(ctx, vhost, queue)
	if err != nil {
		return 0, err
	}
	return *r.Messages, nil
}

// measureQueue returns a fresh report that has a count.
func (c *Client) measureQueue(ctx context.Context, vhost, name string) (report, error) {
	reports, err := c.freshReports(ctx, false, func() ([]report, error) { return c.askQueue(ctx, vhost, name) })
	switch {
	case err != nil:
		return report{}, err
	case len(reports) == 0:
		return report{}, client.Errorf(client.ErrNotFound, "queue %q does not exist in vhost %q", name, vhost)
	case !reports[0].isKnown():
		return report{}, reports[0].uncounted()
	}
	return reports[0], nil
}

// CountVhostMessages is CountMessages for all of a vhost. It returns the queues that are not empty.
func (c *Client) CountVhostMessages(ctx context.Context, vhost string) ([]MessageCount, error) {
	return tally(c.measureQueues(ctx, vhost, false, func(string) bool { return true }))
}

// tally fails on an unknown count, unless the known ones already show messages.
func tally(reports []report, err error) ([]MessageCount, error) {
	if err != nil {
		return nil, err
	}
	var counts []MessageCount
	for _, r := range reports {
		if !r.isKnown() {
			err = r.uncounted()
		} else if *r.Messages > 0 {
			counts = append(counts, MessageCount{Queue: r.Name, Messages: *r.Messages})
		}
	}
	if len(counts) > 0 {
		return counts, nil
	}
	return nil, err
}

// CountBeforeDeletion is CountMessages with all that was published before the call. It may take a message
// and put it back, which counts as a delivery, so call it only just before a deletion.
func (c *Client) CountBeforeDeletion(ctx context.Context, queue Queue) (int64, error) {
	fromNow := CountingFromNow(ctx)
	// Neither a stream nor a queue with a single active consumer hands out a lone message.
	if queue.Type != QueueQuorum || string(queue.Arguments["x-single-active-consumer"]) == "true" {
		return c.CountMessages(fromNow, queue.Vhost, queue.Name)
	}
	// Without consumers, whatever came after the report is ready, so this queue needs no wait of its own.
	r, err := c.measureQueue(ctx, queue.Vhost, queue.Name)
	if err == nil && *r.Messages == 0 && (r.Consumers == nil || *r.Consumers > 0) {
		r, err = c.measureQueue(fromNow, queue.Vhost, queue.Name)
	}
	if err != nil {
		return 0, err
	}
	if *r.Messages > 0 {
		return *r.Messages, nil
	}
	ready, err := c.countReady(ctx, queue)
	if errors.Is(err, client.ErrPermission) {
		// The right to delete a queue does not include that to read it.
		return c.CountMessages(fromNow, queue.Vhost, queue.Name)
	}
	return ready, err
}

// countReady asks the queue itself, by taking a message and putting it back.
func (c *Client) countReady(ctx context.Context, queue Queue) (int64, error) {
	type message struct {
		Behind int64 `json:"message_count"`
	}
	options := map[string]any{"count": 1, "ackmode": "ack_requeue_true", "encoding": "base64", "truncate": 0}
	var taken []message
	err := c.withAccess(ctx, func() (err error) {
		taken, err = fetch[[]message](ctx, c, post(options, "queues", queue.Vhost, queue.Name, "get"))
		return err
	}, queue.Vhost)
	if len(taken) > 0 {
		return 1 + taken[0].Behind, nil
	}
	return 0, err
}

// CountDelayedMessages returns the number of messages that an exchange holds back until they are due.
func (c *Client) CountDelayedMessages(ctx context.Context, exchange Exchange) (int64, error) {
	switch {
	case exchange.Type != exchangeDelayed:
		return 0, nil
	case exchange.Delayed == nil:
		return 0, client.Errorf(ErrUncounted, "exchange %q does not report how many messages it delays", exchange.Name)
	case *exchange.Delayed > 0:
		return *exchange.Delayed, nil
	}
	nodes, err := c.listNodes(ctx)
	if len(nodes) > 1 {
		return 0, client.Errorf(ErrUncounted, "exchange %q delays messages, and a node counts only its own", exchange.Name)
	}
	return 0, err
}
