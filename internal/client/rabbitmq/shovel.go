package rabbitmq

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const shovelComponent = "shovel"

// Shovel moves messages from a source to a destination.
type Shovel = Parameter[ShovelDefinition]

// ShovelDefinition holds a shovel's settings. Those that are nil are left to the server.
type ShovelDefinition struct {
	AckMode          *string `json:"ack-mode,omitempty"`
	ReconnectSeconds *int64  `json:"reconnect-delay,omitempty"`

	SourceURIs              URIs         `json:"src-uri"`
	SourceProtocol          *string      `json:"src-protocol,omitempty"`
	SourceQueue             *string      `json:"src-queue,omitempty"`
	SourceQueueArguments    Table        `json:"src-queue-args,omitzero"`
	SourceConsumerArguments Table        `json:"src-consumer-args,omitzero"`
	SourceExchange          *string      `json:"src-exchange,omitempty"`
	SourceExchangeKey       *string      `json:"src-exchange-key,omitempty"`
	SourceAddress           *string      `json:"src-address,omitempty"`
	SourcePrefetchCount     *int64       `json:"src-prefetch-count,omitempty"`
	SourceDeleteAfter       *DeleteAfter `json:"src-delete-after,omitempty"`
	SourcePredeclared       *bool        `json:"src-predeclared,omitempty"`

	DestinationURIs                  URIs    `json:"dest-uri"`
	DestinationProtocol              *string `json:"dest-protocol,omitempty"`
	DestinationQueue                 *string `json:"dest-queue,omitempty"`
	DestinationQueueArguments        Table   `json:"dest-queue-args,omitzero"`
	DestinationExchange              *string `json:"dest-exchange,omitempty"`
	DestinationExchangeKey           *string `json:"dest-exchange-key,omitempty"`
	DestinationAddress               *string `json:"dest-address,omitempty"`
	DestinationProperties            Table   `json:"dest-properties,omitzero"`
	DestinationApplicationProperties Table   `json:"dest-application-properties,omitzero"`
	DestinationPublishProperties     Table   `json:"dest-publish-properties,omitzero"`
	DestinationAddForwardHeaders     *bool   `json:"dest-add-forward-headers,omitempty"`
	DestinationAddTimestampHeader    *bool   `json:"dest-add-timestamp-header,omitempty"`
	DestinationPredeclared           *bool   `json:"dest-predeclared,omitempty"`
}

// renameOldShovelKeys gives today's names to the keys from before 3.7, which still work.
func renameOldShovelKeys(definition Table) {
	for old, current := range map[string]string{
		"add-forward-headers": "dest-add-forward-headers",
		"delete-after":        "src-delete-after",
		"prefetch-count":      "src-prefetch-count",
		"publish-properties":  "dest-publish-properties",
	} {
		if definition[old] != nil && definition[current] == nil {
			definition[current] = definition[old]
		}
		delete(definition, old)
	}
}

// DeleteAfter says when a shovel deletes itself: "never", "queue-length" or a number of messages.
type DeleteAfter string

// MarshalJSON writes a number of messages as a number.
func (d DeleteAfter) MarshalJSON() ([]byte, error) {
	if messages, err := strconv.ParseInt(string(d), 10, 64); err == nil {
		return json.Marshal(messages)
	}
	return json.Marshal(string(d))
}

// UnmarshalJSON takes a word or a number.
func (d *DeleteAfter) UnmarshalJSON(data []byte) error {
	*d = DeleteAfter(strings.Trim(string(data), `"`))
	return nil
}

// FindShovel finds a shovel.
func (c *Client) FindShovel(ctx context.Context, vhost, name string) (Shovel, error) {
	return fetch[Shovel](ctx, c, get("parameters", shovelComponent, vhost, name))
}

// ListShovels lists the shovels of a vhost, or of all if it is empty.
func (c *Client) ListShovels(ctx context.Context, vhost string) client.Listing[Shovel] {
	return listInVhost[Shovel](ctx, c, get("parameters", shovelComponent), vhost)
}

// PutShovel creates or restarts a shovel. That it succeeds does not mean that the shovel can run.
func (c *Client) PutShovel(ctx context.Context, shovel Shovel) error {
	defer c.counts.noteChange(anyQueue)
	uris := slices.Concat(shovel.Definition.SourceURIs, shovel.Definition.DestinationURIs)
	return c.withAccess(
		ctx,
		func() error { return c.doConcealing(ctx, shovel.write(shovelComponent), uris) },
		uris.localVhosts()...)
}

// DeleteShovel stops and deletes a shovel.
func (c *Client) DeleteShovel(ctx context.Context, vhost, name string) error {
	defer c.counts.noteChange(anyQueue)
	return c.do(ctx, remove("parameters", shovelComponent, vhost, name))
}

// The states of a shovel.
const (
	ShovelStarting   = "starting"
	ShovelRunning    = "running"
	ShovelTerminated = "terminated"
)

// ShovelStatus is how a shovel is doing.
type ShovelStatus struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// Reason says why it terminated.
	Reason string `json:"reason"`
	// IsBehind is set while its destination holds it up, and Pending is how many messages wait in it, if it says.
	IsBehind bool  `json:"-"`
	Pending  int64 `json:"pending"`
}

// FindShovelStatus finds a shovel's status. One that waits to reconnect may have none.
func (c *Client) FindShovelStatus(ctx context.Context, vhost, name string) (ShovelStatus, error) {
	statuses, err := fetch[[]ShovelStatus](ctx, c, get("shovels", vhost))
	if errors.Is(err, client.ErrNotFound) {
		return ShovelStatus{}, client.Errorf(client.ErrUnsupported, "the server does not report the status of shovels").
			WithRemedy("Enable the plugin rabbitmq_shovel_management.")
	}
	if err != nil {
		return ShovelStatus{}, err
	}
	for _, status := range statuses {
		if status.Name == name {
			status.Reason = uriCredentials.ReplaceAllString(strings.Trim(status.Reason, `"`), "://[redacted]@")
			if status.State == "flow" || status.State == "blocked" {
				status.State, status.IsBehind = ShovelRunning, true
			}
			status.IsBehind = status.IsBehind || status.Pending > 0
			return status, nil
		}
	}
	return ShovelStatus{}, client.Errorf(client.ErrNotFound, "shovel %q has no status", name)
}
