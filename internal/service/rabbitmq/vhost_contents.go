package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func (vhostResource) contents(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[vhostResourceModel],
) (framework.Contents, error) {
	ctx = countingFor(ctx, change)
	vhost := change.Prior.Name.ValueString()
	if held, err := describeQueuedMessages(ctx, c, vhost); held != "" || err != nil {
		return framework.Contents{Held: held}, err
	}
	exchanges, err := client.Collect(client.Filter(c.ListExchanges(ctx, vhost), isUserMade))
	if err != nil {
		return framework.Contents{}, err
	}
	for _, exchange := range exchanges {
		if held, err := describeDelayedMessages(ctx, c, exchange); held != "" || err != nil {
			return framework.Contents{Held: held}, err
		}
	}

	held, err := describeTopology(ctx, c, vhost, exchanges)
	if err == nil {
		var links []string
		links, err = describeLinks(ctx, c, vhost)
		held = append(held, links...)
		if change.AtPlan && errors.Is(err, client.ErrPermission) {
			err = nil // They would only add to a warning, and the apply counts them.
		}
	}
	return framework.Contents{Held: strings.Join(held, ", "), MaybeManaged: true}, err
}

func describeQueuedMessages(ctx context.Context, c *rabbitmq.Client, vhost string) (string, error) {
	counts, err := c.CountVhostMessages(ctx, vhost)
	if len(counts) == 0 {
		return "", err
	}
	held := fmt.Sprintf("%s in queue %q", report.Count(counts[0].Messages, "message", "messages"), counts[0].Queue)
	if others := len(counts) - 1; others > 0 {
		held += ", and more in " + report.Count(others, "other queue", "other queues")
	}
	return held, nil
}

// describeTopology leaves out what belongs to the server, to a connection or to a federation link.
func describeTopology(
	ctx context.Context, c *rabbitmq.Client, vhost string, exchanges []rabbitmq.Exchange,
) ([]string, error) {
	queues, err := client.Collect(client.Filter(c.ListQueues(ctx, vhost), isUserMade))
	if err != nil {
		return nil, err
	}
	lasting := make(map[string]bool, len(queues))
	for _, queue := range queues {
		lasting[queue.Name] = true
	}
	bindings, err := client.Collect(client.Filter(c.ListBindings(ctx, vhost), func(b rabbitmq.Binding) bool {
		return isUserMade(b) && (b.DestinationType == rabbitmq.DestinationExchange || lasting[b.Destination])
	}))
	return slices.Concat(describeObjects("queue", queues, func(q rabbitmq.Queue) string { return q.Name }),
		describeObjects("exchange", exchanges, func(e rabbitmq.Exchange) string { return e.Name }),
		describeObjects("binding", bindings, func(b rabbitmq.Binding) string { return b.Source + " -> " + b.Destination })), err
}

func describeLinks(ctx context.Context, c *rabbitmq.Client, vhost string) ([]string, error) {
	shovels, err := client.Collect(c.ListShovels(ctx, vhost))
	if err != nil {
		return nil, err
	}
	upstreams, err := client.Collect(c.ListUpstreams(ctx, vhost))
	return slices.Concat(describeObjects("shovel", shovels, func(s rabbitmq.Shovel) string { return s.Name }),
		describeObjects("federation upstream", upstreams, func(u rabbitmq.Upstream) string { return u.Name })), err
}

// describeObjects returns one phrase, or none if there is no object.
func describeObjects[O any](noun string, objects []O, name func(O) string) []string {
	switch len(objects) {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("%s %q", noun, name(objects[0]))}
	}
	return []string{fmt.Sprintf("%d %ss (such as %q)", len(objects), noun, name(objects[0]))}
}
