package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var errOwnerUnknown = errors.New("the queue's owner is not in the statistics")

// ListShovelStopDiscards returns what it would cost to stop a shovel, as any change to it does.
func (c *Client) ListShovelStopDiscards(ctx context.Context, shovel Shovel) ([]Discard, error) {
	d := shovel.Definition
	if d.AckMode != nil && *d.AckMode == "no-ack" {
		status, err := c.FindShovelStatus(ctx, shovel.Vhost, shovel.Name)
		if status.IsBehind {
			return []Discard{{
				Messages: status.Pending, Place: fmt.Sprintf("the memory of shovel %q", shovel.Name),
				Cause:  "its destination holds it up, and with no-ack its source has let go of them",
				Remedy: "Let the shovel catch up first.",
			}}, nil
		}
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}

	var discards []Discard
	switch {
	case d.SourceExchange != nil:
		return c.listOwnQueueDiscards(ctx, shovel)
	case d.SourceQueue != nil:
		for _, vhost := range d.SourceURIs.vhosts() {
			found, err := c.listAutoDeleteDiscards(ctx, vhost, *d.SourceQueue)
			if client.IgnoreNotFound(err) != nil {
				return nil, err
			}
			discards = append(discards, found...)
		}
	}
	return discards, nil
}

// listAutoDeleteDiscards is for a source queue that goes with its last consumer.
func (c *Client) listAutoDeleteDiscards(ctx context.Context, vhost, name string) ([]Discard, error) {
	queue, err := c.FindQueue(ctx, vhost, name)
	if err != nil || !queue.AutoDelete {
		return nil, err
	}
	reports, err := c.measureQueues(ctx, vhost, true, named(name))
	if err != nil || len(reports) == 0 {
		return nil, err
	}
	lastConsumerLeaves := cut{
		cause:  "the server deletes that queue when the shovel, its last consumer, stops",
		remedy: "Let the shovel drain it first.",
		exact:  true,
		cost:   allUnless(func(r report) bool { return r.Consumers != nil && *r.Consumers != 1 }),
	}
	if discard, costs := firstDiscard([]cut{lastConsumerLeaves}, reports[0]); costs {
		return []Discard{discard}, nil
	}
	return nil, nil
}

// listOwnQueueDiscards is for a shovel that takes from an exchange, through a queue that ends with its connection.
func (c *Client) listOwnQueueDiscards(ctx context.Context, shovel Shovel) ([]Discard, error) {
	status, err := c.FindShovelStatus(ctx, shovel.Vhost, shovel.Name)
	if errors.Is(err, client.ErrNotFound) || status.State == ShovelTerminated {
		return nil, nil
	}
	if err != nil && !errors.Is(err, client.ErrUnsupported) {
		return nil, err
	}

	discard := Discard{
		Place: fmt.Sprintf("the queue that shovel %q has on exchange %q", shovel.Name, *shovel.Definition.SourceExchange),
		Cause: "that queue goes when the shovel stops or restarts",
		Remedy: "Stop the publishers and let the shovel catch up first. " +
			"A shovel that takes from a durable source_queue loses nothing when it restarts.",
	}
	uris := shovel.Definition.SourceURIs
	counted := len(uris.localVhosts()) == len(uris)
	for _, vhost := range uris.vhosts() {
		messages, found, err := c.countOwnQueue(ctx, shovel, vhost)
		if err != nil {
			return nil, err
		}
		discard.Messages += messages
		counted = counted || found
	}
	if !counted {
		discard.Place += ", which is on another cluster and cannot be counted"
		discard.Remedy = "A shovel that takes from a durable source_queue loses nothing when it restarts."
	} else if discard.Messages == 0 {
		return nil, nil
	}
	return []Discard{discard}, nil
}

// countOwnQueue tells the shovel's queue from applications' by the name of the connection that owns it.
func (c *Client) countOwnQueue(
	ctx context.Context, shovel Shovel, vhost string,
) (messages int64, found bool, err error) {
	d := shovel.Definition
	isLocal := slices.Contains(d.SourceURIs.localVhosts(), vhost)
	bindings, err := client.Collect(c.listBindingsFrom(ctx, vhost, *d.SourceExchange))
	if err != nil {
		return 0, false, client.IgnoreNotFound(err)
	}
	for _, binding := range bindings {
		// Given no key, the server binds with the queue's name.
		key := cmp.Or(*cmp.Or(d.SourceExchangeKey, new("")), binding.Destination)
		if !strings.HasPrefix(binding.Destination, "amq.gen") || cmp.Or(binding.RoutingKey, binding.Destination) != key {
			continue
		}
		held, err := c.CountMessages(ctx, vhost, binding.Destination)
		owner := ""
		if err == nil && (held > 0 || !isLocal) {
			owner, err = c.findOwner(ctx, vhost, binding.Destination)
		}
		switch {
		case err == nil && owner == "Shovel "+shovel.Name, errors.Is(err, errOwnerUnknown) && isLocal:
			messages, found = messages+held, true
		case client.IgnoreNotFound(err) != nil && !errors.Is(err, errOwnerUnknown):
			return 0, false, err
		}
	}
	return messages, found, nil
}

// findOwner returns the name that an exclusive queue's connection gave itself. It waits for that of a new one.
func (c *Client) findOwner(ctx context.Context, vhost, name string) (string, error) {
	type queueOwner struct {
		Exclusive bool  `json:"exclusive"`
		Owner     Table `json:"owner_pid_details"`
	}
	type connectionProperties struct {
		Properties Table `json:"client_properties"`
	}
	var connection connectionProperties
	isUnknown := func(err error) bool { return errors.Is(err, errOwnerUnknown) }
	err := client.Retry(ctx, c.settings.Log, c.counts.lag, isUnknown, func() error {
		queue, err := fetch[queueOwner](ctx, c, get("queues", vhost, name).with("columns=exclusive,owner_pid_details"))
		if err != nil || !queue.Exclusive {
			return err
		}
		owner := textOf(queue.Owner["name"])
		if owner == "" {
			return errOwnerUnknown
		}
		connection, err = fetch[connectionProperties](ctx, c, get("connections", owner))
		if errors.Is(err, client.ErrNotFound) || err == nil && connection.Properties == nil {
			return errOwnerUnknown
		}
		return err
	})
	return textOf(connection.Properties["connection_name"]), err
}

// ListShovelStartDiscards returns what a shovel would take from a queue and publish to an exchange that routes nowhere.
// It judges only ends that name no host, as those are certain to be in this cluster.
func (c *Client) ListShovelStartDiscards(ctx context.Context, d ShovelDefinition) ([]Discard, error) {
	from, to := d.SourceURIs.localVhosts(), d.DestinationURIs.localVhosts()
	if *cmp.Or(d.SourceQueue, new("")) == "" || *cmp.Or(d.DestinationExchange, new("")) == "" || len(from) == 0 ||
		len(to) == 0 {
		return nil, nil
	}
	if deadEnd, err := c.isDeadEnd(ctx, to[0], *d.DestinationExchange); err != nil || !deadEnd {
		return nil, client.IgnoreNotFound(err)
	}
	// A stream keeps what is read from it.
	if queue, err := c.FindQueue(ctx, from[0], *d.SourceQueue); err != nil || queue.Type == QueueStream {
		return nil, client.IgnoreNotFound(err)
	}
	messages, err := c.CountMessages(ctx, from[0], *d.SourceQueue)
	if messages == 0 {
		return nil, client.IgnoreNotFound(err)
	}
	return []Discard{{
		Messages: messages, Place: fmt.Sprintf("queue %q", *d.SourceQueue),
		Cause:  fmt.Sprintf("the shovel would move them to exchange %q, which has no binding", *d.DestinationExchange),
		Remedy: "Bind a queue to the exchange first, and name that binding in the shovel's depends_on.",
	}}, nil
}

func (c *Client) isDeadEnd(ctx context.Context, vhost, name string) (bool, error) {
	exchange, err := c.FindExchange(ctx, vhost, name)
	if err != nil || exchange.Type == exchangeDelayed || exchange.Arguments["alternate-exchange"] != nil {
		return false, err
	}
	if exchange.Policy != "" {
		if policy, err := c.FindPolicy(ctx, UserPolicy, vhost, exchange.Policy); err != nil ||
			policy.setsAny("alternate-exchange") {
			return false, err
		}
	}
	bindings, err := client.Collect(c.listBindingsFrom(ctx, vhost, name))
	return len(bindings) == 0, err
}
