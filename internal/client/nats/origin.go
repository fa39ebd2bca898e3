package nats

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// firstDurableFeeds is the first release that has an origin hold messages until they are copied.
const firstDurableFeeds = "2.14"

// errNoResponders is the kind of error when nothing listens on a foreign JetStream's subject.
var errNoResponders = errors.New("nothing listens")

// ownAccountPrefix matches the API prefixes that stay within the login's account.
var ownAccountPrefix = regexp.MustCompile(`^\$JS\.([^.]+\.)?API$`)

// origins are the clients for the JetStreams of other accounts and domains, by their API's prefix.
type origins struct {
	mutex    sync.Mutex
	byPrefix map[string]*Client
}

// at returns a client for another JetStream, on the same connection.
func (c *Client) at(prefix string) *Client {
	c.origins.mutex.Lock()
	defer c.origins.mutex.Unlock()
	if c.origins.byPrefix == nil {
		c.origins.byPrefix = map[string]*Client{}
	}
	if c.origins.byPrefix[prefix] == nil {
		c.origins.byPrefix[prefix] = &Client{link: c.link, apiPrefix: prefix, foreign: true}
	}
	return c.origins.byPrefix[prefix]
}

// CountUncopied counts what an origin with interest retention discards if the stream goes on
// copying only filters from it, or with none stops. An origin that does not exist loses nothing.
func (c *Client) CountUncopied(ctx context.Context, stream Stream, origin Source, filters []string) (Tally, error) {
	product, err := c.Product(ctx)
	if err != nil || !product.AtLeast(firstDurableFeeds) {
		return Tally{}, err
	}
	server, err := c.FindServer(ctx)
	if err != nil {
		return Tally{}, err
	}
	feeds := func(consumer Consumer) bool { return consumer.feeds(stream.Config.Name, server.Domain) }
	if origin.API() == "" {
		tally, err := c.CountWithdrawn(ctx, origin.Name, filters, feeds)
		return tally, client.IgnoreNotFound(err)
	}
	if !ownAccountPrefix.MatchString(c.apiPrefix) {
		return Tally{}, client.Errorf(nil, "its origin %q is at %s for the stream's account, which is not the login's",
			origin.Name, origin.API()).WithRemedy("Log in to the stream's own account, without api_prefix.")
	}

	tally, err := c.at(origin.API()).countForeign(ctx, origin.Name, filters, feeds)
	switch {
	case client.IgnoreNotFound(err) == nil:
		return tally, nil
	case errors.Is(err, errNoResponders) && stream.neverHeardFrom(origin):
		// The server cannot reach it either, as when the prefix is mistyped, and so deletes nothing there.
		return Tally{}, nil
	case errors.Is(err, client.ErrPermission), errors.Is(err, client.ErrUnreachable), ctx.Err() != nil:
		return Tally{}, err
	}
	// Not transient: a JetStream of others may be away for good, and consent must get past that.
	return Tally{}, client.Errorf(nil, "its origin %q cannot be inspected: %v", origin.Name, err).WithRemedy(
		"Check that the origin is up and connected. If it is in another account, import its $JS.API.CONSUMER.LIST.%[1]s "+
			"as %[2]s.CONSUMER.LIST.%[1]s.", origin.Name, origin.API())
}

// countForeign falls back on the consumers' own counts, since an account often exports only the API for consumers.
func (c *Client) countForeign(ctx context.Context, name string, filters []string, feeds func(Consumer) bool) (Tally, error) {
	tally, err := c.CountWithdrawn(ctx, name, filters, feeds)
	if !errors.Is(err, errNoResponders) && !errors.Is(err, client.ErrPermission) {
		return tally, err
	}
	consumers, err := c.ListConsumersAtLeaders(ctx, name)
	var waiting int64
	for _, consumer := range consumers {
		if feeds(consumer) && (len(filters) == 0 || Narrows(consumer.Config.Filters(), filters)) {
			waiting += consumer.Undelivered + consumer.Unacknowledged
		}
	}
	return atMost(waiting), err
}

func (s Stream) neverHeardFrom(origin Source) bool {
	states := slices.Clone(s.Sources)
	if s.Mirror != nil {
		states = append(states, *s.Mirror)
	}
	states = slices.DeleteFunc(states, func(state SourceState) bool {
		return state.Name != origin.Name || state.API() != origin.API()
	})
	return len(states) > 0 && !slices.ContainsFunc(states, func(state SourceState) bool { return state.Silence >= 0 })
}
