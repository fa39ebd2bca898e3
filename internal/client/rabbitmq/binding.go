package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// What a binding can lead to.
const (
	DestinationExchange = "exchange"
	DestinationQueue    = "queue"
)

// missingKey is how the server shows the routing key of a binding whose definition had none.
const missingKey = "undefined"

// Binding routes from an exchange. It has no name: all its fields but PropertiesKey identify it.
type Binding struct {
	Vhost           string `json:"vhost"`
	Source          string `json:"source"`
	DestinationType string `json:"destination_type"`
	Destination     string `json:"destination"`
	RoutingKey      string `json:"routing_key"`
	Arguments       Table  `json:"arguments"`
	// PropertiesKey is the server's digest of the routing key and the arguments.
	PropertiesKey string `json:"properties_key,omitempty"`
}

// IsBuiltIn reports whether the binding belongs to a federation link or to a queue that the server named.
func (b Binding) IsBuiltIn() bool {
	return strings.HasPrefix(b.Source, federationPrefix) || strings.HasPrefix(b.Destination, federationPrefix) ||
		b.DestinationType == DestinationQueue && strings.HasPrefix(b.Destination, ReservedPrefix)
}

func (b Binding) String() string {
	return fmt.Sprintf("the binding from %q to %s %q with key %q", b.Source, b.DestinationType, b.Destination,
		b.RoutingKey)
}

// Validate refuses a binding that the server would create and then fail on, whenever it lists bindings.
func (b Binding) Validate() error {
	if len(b.Arguments) > 0 && strings.Contains(b.RoutingKey, "~") {
		return errors.New(`the management API cannot show a binding that has both arguments and a "~" in its routing key`)
	}
	return nil
}

func (b Binding) path(rest ...string) []string {
	kind := "q"
	if b.DestinationType == DestinationExchange {
		kind = "e"
	}
	return append([]string{"bindings", b.Vhost, "e", b.Source, kind, b.Destination}, rest...)
}

// matching asks only for the bindings between the source and the destination.
func (c *Client) matching(ctx context.Context, wanted Binding) client.Listing[Binding] {
	arguments := wanted.Arguments.String()
	return client.Filter(list[Binding](ctx, c, get(wanted.path()...)), func(b Binding) bool {
		return b.RoutingKey == wanted.RoutingKey && b.Arguments.String() == arguments
	})
}

// FindBinding finds a binding.
func (c *Client) FindBinding(ctx context.Context, wanted Binding) (Binding, error) {
	return client.First(c.matching(ctx, wanted),
		fmt.Sprintf("the binding from %q to %q", wanted.Source, wanted.Destination))
}

// ListBindings lists the bindings of a vhost, or of all if it is empty.
func (c *Client) ListBindings(ctx context.Context, vhost string) client.Listing[Binding] {
	return explicit(listInVhost[Binding](ctx, c, get("bindings"), vhost))
}

// explicit leaves out the binding that every queue has from the default exchange.
func explicit(bindings client.Listing[Binding]) client.Listing[Binding] {
	return client.Filter(bindings, func(b Binding) bool { return b.Source != "" })
}

// Bind creates a binding, unless it exists.
func (c *Client) Bind(ctx context.Context, binding Binding) error {
	return c.doInVhost(ctx, binding.Vhost, post(binding, binding.path()...))
}

// Unbind deletes a binding, and any twin whose arguments differ only in their AMQP types, or whose empty key is null.
func (c *Client) Unbind(ctx context.Context, binding Binding) error {
	fed := anyQueue
	if binding.DestinationType == DestinationQueue {
		fed = queueKey{binding.Vhost, binding.Destination}
	}
	defer c.counts.noteChange(fed)

	twins := []Binding{binding}
	if binding.PropertiesKey == "" || binding.RoutingKey == "" || len(binding.Arguments) > 0 {
		var err error
		if twins, err = client.Collect(c.matching(ctx, binding)); err != nil {
			return err
		}
	}
	for _, twin := range twins {
		if err := c.doInVhost(ctx, twin.Vhost, remove(twin.path(twin.pathKey())...)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if binding.RoutingKey != missingKey {
		return nil
	}
	if _, err := c.FindBinding(ctx, binding); err != nil {
		return client.IgnoreNotFound(err)
	}
	return client.Errorf(nil, "it was loaded from definitions that give it no routing_key, and no request can delete it").
		WithRemedy("Replace or delete its %s first, which drops it. Give it a routing_key in the definitions too.",
			binding.DestinationType)
}

// pathKey is PropertiesKey for a path. The server decodes it once more, so escaping lets "." and ".." through, and
// the keys "null" and "undefined". As they are, those two would name another binding, the one with no key.
func (b Binding) pathKey() string {
	key := strings.ReplaceAll(b.PropertiesKey, ".", "%2E")
	if key != "" && (b.RoutingKey == missingKey || b.RoutingKey == "null") {
		return fmt.Sprintf("%%%02X%s", key[0], key[1:])
	}
	return key
}
