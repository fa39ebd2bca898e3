package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// ReservedPrefix starts the names that only the server may give to queues and exchanges.
	ReservedPrefix = "amq."
	// DefaultExchange is the management API's name for the nameless exchange.
	DefaultExchange = "amq.default"

	federationPrefix = "federation: "
	exchangeDelayed  = "x-delayed-message"
	exchangeColumns  = "vhost,name,type,durable,auto_delete,internal,arguments,policy,messages_delayed"
)

// Exchange routes messages.
type Exchange struct {
	Vhost      string `json:"vhost"`
	Name       string `json:"name"`
	Type       string `json:"type"`
	Durable    bool   `json:"durable"`
	AutoDelete bool   `json:"auto_delete"`
	Internal   bool   `json:"internal"`
	Arguments  Table  `json:"arguments"`
	// Policy names the one that applies to it.
	Policy string `json:"policy,omitempty"`
	// Delayed is how many messages the node that answered holds back, for the type that does so.
	Delayed *int64 `json:"messages_delayed,omitempty"`
}

// IsBuiltIn reports whether the server or a federation link made the exchange.
func (e Exchange) IsBuiltIn() bool {
	return e.Name == "" || IsServerMade(e.Name)
}

func (e Exchange) isOfPlugin() bool { return strings.HasPrefix(e.Type, "x-") }

// IsServerMade reports whether the name is one that the server or a federation link gives.
func IsServerMade(name string) bool {
	return strings.HasPrefix(name, ReservedPrefix) || strings.HasPrefix(name, federationPrefix)
}

// FindExchange finds an exchange.
func (c *Client) FindExchange(ctx context.Context, vhost, name string) (Exchange, error) {
	return fetch[Exchange](ctx, c, get("exchanges", vhost, name).columns(exchangeColumns))
}

// ListExchanges lists the exchanges of a vhost, or of all if it is empty.
func (c *Client) ListExchanges(ctx context.Context, vhost string) client.Listing[Exchange] {
	return listInVhost[Exchange](ctx, c, get("exchanges").columns(exchangeColumns), vhost)
}

// DeclareExchange creates an exchange.
func (c *Client) DeclareExchange(ctx context.Context, exchange Exchange) error {
	return c.doInVhost(ctx, exchange.Vhost, put(exchange, "exchanges", exchange.Vhost, exchange.Name).onOwnLinks())
}

// DeleteExchange deletes an exchange and its bindings. The topic permissions on it stay,
// or an exchange that is declared under the same name would be open to every routing key.
func (c *Client) DeleteExchange(ctx context.Context, vhost, name string) error {
	unlock, err := c.lockTopicPermissions(ctx, vhost, name, allWriters)
	if err != nil {
		return err
	}
	defer unlock()
	onExchange := func(p TopicPermission) bool { return p.Exchange == name }
	restrictions, err := client.Collect(client.Filter(c.ListTopicPermissions(ctx, vhost), onExchange))
	// Only an administrator sees them.
	if err != nil && !errors.Is(err, client.ErrPermission) {
		return err
	}

	defer c.counts.noteChange(anyQueue)
	err = c.doInVhost(ctx, vhost, remove("exchanges", vhost, name).onOwnLinks())
	// RabbitMQ 4.2 deletes them with the exchange, which it may have done even if the answer was lost.
	ctx, cancel := restoring(ctx)
	defer cancel()
	return cmp.Or(c.restoreTopicPermissions(ctx, restrictions), err)
}

func (c *Client) listBindingsFrom(ctx context.Context, vhost, exchange string) client.Listing[Binding] {
	return list[Binding](ctx, c, get("exchanges", vhost, exchange, "bindings", "source"))
}

func (c *Client) listBindingsTo(ctx context.Context, vhost, exchange string) client.Listing[Binding] {
	return list[Binding](ctx, c, get("exchanges", vhost, exchange, "bindings", "destination"))
}
