package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// CleanupNever is the mode in which a link that stops leaves its queue on the upstream.
	CleanupNever = "never"

	linkCause  = "the link would stop, which removes that queue"
	linkRemedy = `Stop the upstream's publishers and let the link catch up first. ` +
		`Once the upstream's resource_cleanup_mode is "never", a link that restarts keeps its queue.`
)

// link carries messages from an upstream to a federated exchange or queue.
type link struct {
	Vhost string `json:"vhost"`
	// Exchange is empty for a federated queue, whose messages stay where they are when its link stops.
	Exchange         string `json:"exchange"`
	Upstream         string `json:"upstream"`
	UpstreamExchange string `json:"upstream_exchange"`
	URI              string `json:"uri"`
	Status           string `json:"status"`
	// Channel publishes on this side. It comes from the statistics.
	Channel *struct {
		State       string `json:"state"`
		Unconfirmed int64  `json:"messages_unconfirmed"`
		Stats       struct {
			Publish struct {
				Rate float64 `json:"rate"`
			} `json:"publish_details"`
		} `json:"message_stats"`
	} `json:"local_channel"`
}

func (l link) isIdle() bool {
	return l.Channel != nil && l.Channel.State != "flow" && l.Channel.Unconfirmed == 0 && l.Channel.Stats.Publish.Rate == 0
}

// queue returns where the link's messages wait on the upstream.
func (l link) queue(cluster string) queueKey {
	upstreamVhost, _ := locate(l.URI, l.Vhost)
	name := federationPrefix + l.UpstreamExchange + " -> " + cluster
	switch {
	case upstreamVhost != l.Vhost:
		name += ":" + l.Vhost + ":" + l.Exchange
	case l.UpstreamExchange != l.Exchange:
		name += ":" + l.Exchange
	}
	return queueKey{upstreamVhost, name}
}

func (l link) isLocal() bool {
	_, local := locate(l.URI, l.Vhost)
	return local
}

// linkStop is the stopping of a vhost's links: those of the exchanges, or else those of the upstream.
type linkStop struct {
	vhost     string
	exchanges []string
	upstream  string
	// resumes is set if they start again, and can use the queues that they had.
	resumes bool
	// namesakes makes it the links of the upstreams with that name in all other vhosts.
	namesakes bool
	// exposes is set if they start again without CleanupNever. Any write of the same apply may then end their queues.
	exposes bool
}

func (s linkStop) discard(l link, messages int64) Discard {
	discard := Discard{
		Messages: messages, Cause: linkCause, Remedy: linkRemedy,
		Place: fmt.Sprintf("the queue that federates exchange %q from upstream %q", l.Exchange, l.Upstream),
	}
	switch {
	case s.exposes:
		discard.Cause = "the link's next restart would remove that queue, and the same apply can cause one"
		discard.Remedy = "Let the link catch up first."
	case s.namesakes:
		discard.Place += fmt.Sprintf(" of vhost %q", l.Vhost)
		discard.Cause = "RabbitMQ restarts the links of all upstreams with this name, which removes that queue"
		discard.Remedy = "Let that link catch up first, or give this upstream a name of its own."
	}
	return discard
}

// listing returns the request for a collection in the vhosts concerned. That of all has what the login may see.
func (s linkStop) listing(collection ...string) request {
	if s.namesakes {
		return get(collection...)
	}
	return get(append(collection, s.vhost)...)
}

// losesQueue reports whether the stop ends the queues that an upstream's links have.
func (s linkStop) losesQueue(upstream Upstream) bool {
	d := upstream.Definition
	spares := d.sparesQueue() && !s.exposes
	expires := d.ExpiresMilliseconds != nil || d.TTLMilliseconds != nil
	return (s.upstream == "" || s.upstream == upstream.Name) && (upstream.Vhost != s.vhost) == s.namesakes &&
		(!spares || expires && !s.resumes)
}

func (d UpstreamDefinition) sparesQueue() bool {
	return d.CleanupMode != nil && *d.CleanupMode == CleanupNever
}

// ListUpstreamDiscards returns what it would cost to change an upstream, or with a nil definition to delete it.
func (c *Client) ListUpstreamDiscards(
	ctx context.Context, stored Upstream, next *UpstreamDefinition,
) ([]Discard, error) {
	was := stored.Definition
	if next != nil && reflect.DeepEqual(was, *next) {
		return nil, nil
	}
	// A link cannot declare its queue again with other arguments.
	queueSettings := func(d UpstreamDefinition) UpstreamDefinition {
		return UpstreamDefinition{
			Exchange:            d.Exchange,
			QueueType:           d.QueueType,
			ExpiresMilliseconds: d.ExpiresMilliseconds,
			TTLMilliseconds:     d.TTLMilliseconds,
		}
	}
	resumes := next != nil && reflect.DeepEqual(queueSettings(was), queueSettings(*next))
	exposes := next != nil && was.sparesQueue() && !next.sparesQueue()
	own, err := c.listLinkDiscards(ctx, linkStop{vhost: stored.Vhost, upstream: stored.Name, resumes: resumes, exposes: exposes})
	if err != nil || next == nil {
		return own, err
	}
	others, err := c.ListNamesakeDiscards(ctx, stored.Vhost, stored.Name)
	return append(own, others...), err
}

// ListNamesakeDiscards returns what a write of an upstream would cost the upstreams of that name in other vhosts.
func (c *Client) ListNamesakeDiscards(ctx context.Context, vhost, name string) ([]Discard, error) {
	return c.listLinkDiscards(ctx, linkStop{vhost: vhost, upstream: name, resumes: true, namesakes: true})
}

// ListExchangeDiscards returns what the links of an exchange would lose with it.
func (c *Client) ListExchangeDiscards(ctx context.Context, exchange Exchange) ([]Discard, error) {
	if exchange.Policy == "" {
		return nil, nil
	}
	policy, err := c.FindPolicy(ctx, UserPolicy, exchange.Vhost, exchange.Policy)
	if err != nil || !policy.federates() {
		return nil, client.IgnoreNotFound(err)
	}
	return c.listLinkDiscards(ctx, linkStop{vhost: exchange.Vhost, exchanges: []string{exchange.Name}})
}

func (c *Client) listLinkDiscards(ctx context.Context, stop linkStop) ([]Discard, error) {
	upstreams, err := client.Collect(client.Filter(list[Upstream](ctx, c, stop.listing("parameters", upstreamComponent)), stop.losesQueue))
	if err != nil || len(upstreams) == 0 {
		return nil, err
	}
	// A link that is not running has no connection over which to delete its queue.
	isAtRisk := func(l link) bool {
		return l.Status == "running" && l.Exchange != "" &&
			(stop.exchanges == nil || slices.Contains(stop.exchanges, l.Exchange)) &&
			slices.ContainsFunc(upstreams, func(u Upstream) bool { return u.Vhost == l.Vhost && u.Name == l.Upstream })
	}
	links, err := client.Collect(client.Filter(c.listLinks(ctx, stop), isAtRisk))
	if errors.Is(err, client.ErrNotFound) || errors.Is(err, client.ErrPermission) {
		// Where no policy federates an exchange, there is no link to see.
		if unseen, failure := c.listUnseenLinkDiscards(ctx, stop, upstreams); len(unseen) == 0 || errors.Is(err, client.ErrNotFound) {
			return unseen, failure
		}
	}
	if err != nil || len(links) == 0 {
		return nil, err
	}
	server, err := c.FindServer(ctx)
	if err != nil {
		return nil, err
	}

	var discards []Discard
	var elsewhere []link
	for _, l := range links {
		queue := l.queue(server.ClusterName)
		switch messages, err := c.CountMessages(ctx, queue.vhost, queue.name); {
		case errors.Is(err, client.ErrNotFound) && l.isLocal():
			// The link has just stopped.
		case errors.Is(err, client.ErrNotFound):
			elsewhere = append(elsewhere, l)
		case err != nil:
			return nil, err
		case messages > 0:
			discards = append(discards, stop.discard(l, messages))
		}
	}
	busy, err := c.listBusyLinkDiscards(ctx, stop, elsewhere)
	return append(discards, busy...), err
}

func (c *Client) listLinks(ctx context.Context, stop linkStop) client.Listing[link] {
	return list[link](ctx, c, stop.listing("federation-links"))
}

// listBusyLinkDiscards is for links whose queues are on another cluster. A link takes
// messages as soon as they come, so one that is free to publish and does not has none waiting.
func (c *Client) listBusyLinkDiscards(ctx context.Context, stop linkStop, links []link) ([]Discard, error) {
	if len(links) == 0 {
		return nil, nil
	}
	if err := waitUntil(ctx, c.counts.due(ctx, time.Now(), nil)); err != nil {
		return nil, err
	}
	nodes, err := c.listNodes(ctx)
	if err != nil {
		return nil, err
	}
	blocked := slices.ContainsFunc(nodes, node.blocksPublishers)

	var discards []Discard
	for now, err := range c.listLinks(ctx, stop) {
		if err != nil {
			return nil, err
		}
		isSought := slices.ContainsFunc(links,
			func(l link) bool {
				return l.Vhost == now.Vhost && l.Exchange == now.Exchange && l.Upstream == now.Upstream
			})
		if isSought && (blocked || !now.isIdle() && !c.hasJustRestarted(now)) {
			discards = append(discards, stop.discard(now, 0))
		}
	}
	return discards, nil
}

// hasJustRestarted is true of a link that has no statistics yet because of the client's own write, which was checked.
func (c *Client) hasJustRestarted(l link) bool {
	stored, _ := c.upstreamWrites.Load(l.Upstream)
	written, _ := stored.(time.Time)
	return l.Channel == nil && time.Since(written) < c.counts.lag
}

// listUnseenLinkDiscards is for a server that does not list its links.
func (c *Client) listUnseenLinkDiscards(ctx context.Context, stop linkStop, upstreams []Upstream) ([]Discard, error) {
	for policy, err := range list[Policy](ctx, c, stop.listing(string(UserPolicy))) {
		if err != nil {
			return nil, err
		}
		if policy.federates() && policy.selects(DestinationExchange) &&
			slices.ContainsFunc(upstreams, func(u Upstream) bool { return u.Vhost == policy.Vhost }) {
			return []Discard{{
				Place: "the upstream queue of a federation link", Cause: linkCause,
				Remedy: "Enable the plugin rabbitmq_federation_management, so that the links can be checked.",
			}}, nil
		}
	}
	return nil, nil
}
