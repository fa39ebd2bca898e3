package rabbitmq

import (
	"context"
	"slices"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const upstreamComponent = "federation-upstream"

// Upstream is a broker that federated exchanges and queues draw messages from.
type Upstream = Parameter[UpstreamDefinition]

// UpstreamSet is a group of upstreams that a policy can name.
type UpstreamSet struct {
	Vhost string `json:"vhost"`
	Name  string `json:"name"`
}

// UpstreamDefinition holds an upstream's settings. Those that are nil are left to the server.
type UpstreamDefinition struct {
	URIs                URIs    `json:"uri"`
	AckMode             *string `json:"ack-mode,omitempty"`
	PrefetchCount       *int64  `json:"prefetch-count,omitempty"`
	ReconnectSeconds    *int64  `json:"reconnect-delay,omitempty"`
	TrustUserID         *bool   `json:"trust-user-id,omitempty"`
	Exchange            *string `json:"exchange,omitempty"`
	MaxHops             *int64  `json:"max-hops,omitempty"`
	ExpiresMilliseconds *int64  `json:"expires,omitempty"`
	TTLMilliseconds     *int64  `json:"message-ttl,omitempty"`
	QueueType           *string `json:"queue-type,omitempty"`
	CleanupMode         *string `json:"resource-cleanup-mode,omitempty"`
	Queue               *string `json:"queue,omitempty"`
	ConsumerTag         *string `json:"consumer-tag,omitempty"`
}

// FindUpstream finds a federation upstream.
func (c *Client) FindUpstream(ctx context.Context, vhost, name string) (Upstream, error) {
	return fetch[Upstream](ctx, c, get("parameters", upstreamComponent, vhost, name))
}

// ListUpstreams lists the federation upstreams of a vhost, or of all if it is empty.
func (c *Client) ListUpstreams(ctx context.Context, vhost string) client.Listing[Upstream] {
	return listInVhost[Upstream](ctx, c, get("parameters", upstreamComponent), vhost)
}

// ListUpstreamSets lists the named sets of upstreams of a vhost, or of all if it is empty.
func (c *Client) ListUpstreamSets(ctx context.Context, vhost string) client.Listing[UpstreamSet] {
	return listInVhost[UpstreamSet](ctx, c, get("parameters", upstreamComponent+"-set"), vhost)
}

// PutUpstream creates or changes a federation upstream. The server restarts the links of that name in every vhost.
func (c *Client) PutUpstream(ctx context.Context, upstream Upstream) error {
	alike := upstream
	alike.Definition.URIs = slices.Repeat(upstream.Definition.URIs, 2)
	return c.rewriteOnCrash(ctx, c.upstreamWriter(upstream), c.upstreamWriter(alike))
}

// DeleteUpstream deletes a federation upstream, which stops its links.
func (c *Client) DeleteUpstream(ctx context.Context, vhost, name string) error {
	stored, err := c.FindUpstream(ctx, vhost, name)
	if err != nil {
		return err
	}
	defer c.counts.noteChange(anyQueue)
	deletion := func(ctx context.Context) error {
		return c.do(ctx, remove("parameters", upstreamComponent, vhost, name).onAnyLink())
	}
	return c.rewriteOnCrash(ctx, deletion, func(ctx context.Context) error {
		discards, err := c.ListNamesakeDiscards(ctx, vhost, name)
		if err == nil && len(discards) == 0 {
			return c.upstreamWriter(stored)(ctx)
		}
		return client.Errorf(nil, "the server deleted it, but failed before it had stopped all its links").
			WithRemedy("Once no messages wait for the upstreams of that name in other vhosts, create it and delete it again.")
	})
}

func (c *Client) upstreamWriter(upstream Upstream) func(context.Context) error {
	return func(ctx context.Context) error {
		c.upstreamWrites.Store(upstream.Name, time.Now())
		return c.doConcealing(ctx, upstream.write(upstreamComponent).onAnyLink(), upstream.Definition.URIs)
	}
}
