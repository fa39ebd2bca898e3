package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// restoreTimeout bounds the writes that put back what a deletion took along.
const restoreTimeout = time.Minute

// pinKey is the routing key of the bindings that pinSources makes.
const pinKey = "datatier-replacement"

// ReplaceQueue deletes a queue and declares another, which under the same name gets its bindings.
// It returns those whose other end has gone. If the server refuses the new queue, the old one is declared again.
func (c *Client) ReplaceQueue(ctx context.Context, old, next Queue) ([]Binding, error) {
	return c.replaceBound(ctx, old.Vhost, boundObject{
		renamed:  old.Vhost != next.Vhost || old.Name != next.Name,
		bindings: c.listQueueBindings(ctx, old.Vhost, old.Name),
		remove:   func(ctx context.Context) error { return c.DeleteQueue(ctx, old.Vhost, old.Name) },
		declare:  func(ctx context.Context) error { return c.DeclareQueue(ctx, next) },
		revert:   func(ctx context.Context) error { return c.DeclareQueue(ctx, old) },
	})
}

// ReplaceExchange is ReplaceQueue for an exchange.
func (c *Client) ReplaceExchange(ctx context.Context, old, next Exchange) ([]Binding, error) {
	return c.replaceBound(ctx, old.Vhost, boundObject{
		renamed:  old.Vhost != next.Vhost || old.Name != next.Name,
		bindings: client.Concat(c.listBindingsFrom(ctx, old.Vhost, old.Name), c.listBindingsTo(ctx, old.Vhost, old.Name)),
		remove:   func(ctx context.Context) error { return c.DeleteExchange(ctx, old.Vhost, old.Name) },
		declare:  func(ctx context.Context) error { return c.DeclareExchange(ctx, next) },
		revert:   func(ctx context.Context) error { return c.DeclareExchange(ctx, old) },
	})
}

// ReplaceBinding binds before it unbinds, so that no message goes unrouted, and an auto-delete exchange stays.
func (c *Client) ReplaceBinding(ctx context.Context, old, next Binding) error {
	source, err := c.FindExchange(ctx, next.Vhost, next.Source)
	if err != nil {
		return err
	}
	// A consistent-hash exchange has one entry for each destination, which either binding's removal would take away.
	if !source.isOfPlugin() {
		if err := c.Bind(ctx, next); err != nil {
			return err
		}
	}
	if err := c.Unbind(ctx, old); err != nil || !source.isOfPlugin() {
		return err
	}
	return c.Bind(ctx, next)
}

// pinSources binds each auto-delete source to itself, which routes nothing, so that it outlives its other bindings.
func (c *Client) pinSources(ctx context.Context, bindings []Binding) (pins []Binding, err error) {
	seen := map[string]bool{}
	for _, binding := range bindings {
		if seen[binding.Source] {
			continue
		}
		seen[binding.Source] = true
		source, err := c.FindExchange(ctx, binding.Vhost, binding.Source)
		if err == nil && source.AutoDelete && !source.isOfPlugin() {
			pin := Binding{
				Vhost: source.Vhost, Source: source.Name, RoutingKey: pinKey,
				DestinationType: DestinationExchange, Destination: source.Name,
			}
			pins = append(pins, pin)
			err = c.Bind(ctx, pin)
		}
		if client.IgnoreNotFound(err) != nil {
			return pins, fmt.Errorf("keeping exchange %q from being deleted with its last binding: %w", binding.Source, err)
		}
	}
	return pins, nil
}

// boundObject is a queue or an exchange that is to be replaced.
type boundObject struct {
	renamed                 bool
	bindings                client.Listing[Binding]
	remove, declare, revert func(context.Context) error
}

func (c *Client) replaceBound(ctx context.Context, vhost string, object boundObject) (orphans []Binding, err error) {
	// The two ends of a binding may both be replaced.
	unlock, err := c.replacing.Lock(ctx, vhost)
	if err != nil {
		return nil, err
	}
	defer unlock()
	bindings, err := client.Collect(object.bindings)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}

	ctx, cancel := restoring(ctx)
	defer cancel()
	pins, err := c.pinSources(ctx, bindings)
	if err == nil {
		orphans, err = c.redeclare(ctx, object, bindings)
	}
	for _, pin := range pins {
		unpin := func(ctx context.Context) error { return client.IgnoreNotFound(c.Unbind(ctx, pin)) }
		err = cmp.Or(err, c.persist(ctx, unpin))
	}
	return orphans, err
}

func (c *Client) redeclare(ctx context.Context, object boundObject, bindings []Binding) (orphans []Binding, err error) {
	failure := client.IgnoreNotFound(c.persist(ctx, object.remove))
	if failure == nil {
		if failure = c.persist(ctx, object.declare); failure != nil {
			failure = errors.Join(failure, c.persist(ctx, object.revert))
		}
	}
	if failure == nil && object.renamed {
		return nil, nil
	}
	var lost []string
	for _, binding := range bindings {
		binding.PropertiesKey = ""
		switch err := c.persist(ctx, func(ctx context.Context) error { return c.Bind(ctx, binding) }); {
		case errors.Is(err, client.ErrNotFound):
			orphans = append(orphans, binding)
		case err != nil:
			lost = append(lost, fmt.Sprintf("%s: %v", binding, err))
		}
	}
	if len(lost) > 0 {
		// This is never transient: another attempt would not know of these bindings.
		return orphans, client.Errorf(nil, "the server dropped bindings that could not be restored: %s", strings.Join(lost, "; ")).
			WithRemedy("Make them again, in a form that the new object accepts.")
	}
	return orphans, failure
}

func (c *Client) restoreTopicPermissions(ctx context.Context, permissions []TopicPermission) error {
	for _, p := range permissions {
		err := c.persist(ctx,
			func(ctx context.Context) error { return c.do(ctx, put(p, "topic-permissions", p.Vhost, p.User)) })
		if client.IgnoreNotFound(err) != nil {
			return client.Errorf(nil, "the server dropped the topic permission of user %q on exchange %q, "+
				"and it could not be restored: %v", p.User, p.Exchange, err).
				WithRemedy("Set it again (write %q, read %q), and check the other topic permissions in vhost %q.", p.Write, p.Read, p.Vhost)
		}
	}
	return nil
}

// restoring returns a context that outlasts Ctrl-C, since only this process knows what there is to put back.
func restoring(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
}

// persist repeats a write through transient faults, where the caller could not start over.
func (c *Client) persist(ctx context.Context, write func(context.Context) error) error {
	return client.Retry(ctx, c.settings.Log, restoreTimeout, client.IsTransient, func() error { return write(ctx) })
}
