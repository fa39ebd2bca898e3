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
	var found topology
	var links []string
	if err := client.Together(
		client.Into(&found.exchanges, client.Filter(c.ListExchanges(ctx, vhost), isUserMade)),
		client.Into(&found.queues, client.Filter(c.ListQueues(ctx, vhost), isUserMade)),
		client.Into(&found.bindings, client.Filter(c.ListBindings(ctx, vhost), isUserMade)),
		func() (err error) {
			if links, err = describeLinks(ctx, c, vhost); change.AtPlan && errors.Is(err, client.ErrPermission) {
				return nil // They would only add to a warning, and the apply counts them.
			}
			return err
		},
	); err != nil {
		return framework.Contents{}, err
	}
	for _, exchange := range found.exchanges {
		if held, err := describeDelayedMessages(ctx, c, exchange); held != "" || err != nil {
			return framework.Contents{Held: held}, err
		}
	}
	return framework.Contents{Held: strings.Join(append(found.describe(), links...), ", "), MaybeManaged: true}, nil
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

// topology leaves out what belongs to the server, to a connection or to a federation link.
type topology struct {
	exchanges []rabbitmq.Exchange
	queues    []rabbitmq.Queue
	bindings  []rabbitmq.Binding
}

func (t topology) describe() []string {
	lasting := make(map[string]bool, len(t.queues))
	for _, queue := range t.queues {
		lasting[queue.Name] = true
	}
	bindings := slices.DeleteFunc(slices.Clone(t.bindings), func(b rabbitmq.Binding) bool {
		return b.DestinationType != rabbitmq.DestinationExchange && !lasting[b.Destination]
	})
	return slices.Concat(describeObjects("queue", t.queues, func(q rabbitmq.Queue) string { return q.Name }),
		describeObjects("exchange", t.exchanges, func(e rabbitmq.Exchange) string { return e.Name }),
		describeObjects("binding", bindings, func(b rabbitmq.Binding) string { return b.Source + " -> " + b.Destination }))
}

func describeLinks(ctx context.Context, c *rabbitmq.Client, vhost string) ([]string, error) {
	var shovels []rabbitmq.Shovel
	var upstreams []rabbitmq.Upstream
	err := client.Together(
		client.Into(&shovels, c.ListShovels(ctx, vhost)), client.Into(&upstreams, c.ListUpstreams(ctx, vhost)))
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
