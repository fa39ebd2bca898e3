package rabbitmq

import "context"

// The names of limits.
const (
	LimitChannels    = "max-channels"
	LimitConnections = "max-connections"
	LimitQueues      = "max-queues"
)

// Limits are the limits of a user or a vhost, by name. A negative one is no limit.
type Limits map[string]int64

// Get returns a limit, or nil if there is none.
func (l Limits) Get(name string) *int64 {
	if limit, ok := l[name]; ok {
		return &limit
	}
	return nil
}

// changeLimits sends those of the named limits that differ.
func (c *Client) changeLimits(
	ctx context.Context, collection, owner string, current, wanted Limits, names ...string,
) error {
	for _, name := range names {
		was, is := current.Get(name), wanted.Get(name)
		var err error
		switch {
		case is == nil && was != nil:
			err = c.do(ctx, remove(collection, owner, name))
		case is != nil && (was == nil || *was != *is):
			err = c.do(ctx, put(map[string]int64{"value": *is}, collection, owner, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
