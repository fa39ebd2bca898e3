package nats

import (
	"cmp"
	"context"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Acknowledgement policies. Under AckNone, a delivery finishes a message.
const (
	AckExplicit = "explicit"
	AckNone     = "none"
)

// Consumer is a consumer and how far it has come.
type Consumer struct {
	Stream string         `json:"stream_name"`
	Name   string         `json:"name"`
	Config ConsumerConfig `json:"config"`
	Group  *Group         `json:"cluster"`

	Undelivered    int64 `json:"num_pending"`
	Unacknowledged int64 `json:"num_ack_pending"`
	// Redelivered overlaps with Unacknowledged, and includes the messages that are past max_deliver.
	Redelivered int64    `json:"num_redelivered"`
	Delivered   Position `json:"delivered"`
	AckFloor    Position `json:"ack_floor"`

	WaitingPulls int64 `json:"num_waiting"`
	Subscribed   bool  `json:"push_bound"`
	// Now is the server's time when it answered. Before 2.10 it is zero.
	Now time.Time `json:"ts"`
}

// Position is a place in a stream, and when a consumer last moved it.
type Position struct {
	Sequence   int64     `json:"stream_seq"`
	Deliveries int64     `json:"consumer_seq"`
	LastActive time.Time `json:"last_active"`
}

// recentUse is how long after a delivery or an acknowledgement a consumer counts as being in use.
const recentUse = time.Minute

// WouldExpire reports whether an inactive threshold deletes the consumer, unless a client comes first.
func (c Consumer) WouldExpire(threshold time.Duration) bool {
	if threshold <= 0 || c.Subscribed || c.WaitingPulls > 0 {
		return false
	}
	now := serverTime(c.Now)
	return threshold <= recentUse || min(now.Sub(c.Delivered.LastActive), now.Sub(c.AckFloor.LastActive)) > recentUse
}

// feeds reports whether the server made the consumer to hold messages for a stream of that name and domain.
func (c Consumer) feeds(stream, domain string) bool {
	names := func(kind string) bool {
		return c.Config.Metadata[kind+".stream"] == stream && cmp.Or(c.Config.Metadata[kind+".domain"], domain) == domain
	}
	return c.Config.Sourcing && c.Config.Durable != "" && (names("_nats.src") || names("_nats.mirror"))
}

func (c Consumer) matches(subject string) bool {
	filters := c.Config.Filters()
	return len(filters) == 0 || matchesAny(filters, subject)
}

func (c Consumer) waitingAtLeast() int64 { return c.Undelivered + max(c.Unacknowledged, c.Redelivered) }

func (c Consumer) waitingAtMost(inStream int64) int64 {
	if c.Config.MaxDeliver == 1 && c.Config.AckPolicy != AckNone {
		// The server holds the messages that failed their only delivery, and reports none of them.
		return inStream
	}
	return c.Undelivered + c.Unacknowledged + c.Redelivered
}

// ConsumerConfig is a consumer's settings. One that is zero is left to the server.
type ConsumerConfig struct {
	// Name is for a consumer that is not durable.
	Name        string   `json:"name,omitempty"`
	Durable     string   `json:"durable_name,omitempty"`
	Description string   `json:"description,omitempty"`
	Metadata    Metadata `json:"metadata,omitempty"`

	// FilterSubject and FilterSubjects exclude each other: see Filters and SetFilters.
	FilterSubject  string   `json:"filter_subject,omitempty"`
	FilterSubjects []string `json:"filter_subjects,omitempty"`
	DeliverPolicy  string   `json:"deliver_policy,omitempty"`
	StartSeq       int64    `json:"opt_start_seq,omitempty"`
	StartTime      Instant  `json:"opt_start_time,omitzero"`
	ReplayPolicy   string   `json:"replay_policy,omitempty"`
	HeadersOnly    bool     `json:"headers_only,omitempty"`
	PauseUntil     Instant  `json:"pause_until,omitzero"`

	AckPolicy       string          `json:"ack_policy,omitempty"`
	AckWait         time.Duration   `json:"ack_wait,omitempty"`
	Backoff         []time.Duration `json:"backoff,omitempty"`
	MaxDeliver      int64           `json:"max_deliver,omitempty"`
	MaxAckPending   int64           `json:"max_ack_pending,omitempty"`
	SampleFrequency string          `json:"sample_freq,omitempty"`

	InactiveThreshold time.Duration `json:"inactive_threshold,omitempty"`
	Replicas          int64         `json:"num_replicas,omitempty"`
	Memory            bool          `json:"mem_storage,omitempty"`

	MaxWaiting      int64         `json:"max_waiting,omitempty"`
	MaxBatch        int64         `json:"max_batch,omitempty"`
	MaxExpires      time.Duration `json:"max_expires,omitempty"`
	MaxBytes        int64         `json:"max_bytes,omitempty"`
	PriorityPolicy  string        `json:"priority_policy,omitempty"`
	PriorityGroups  []string      `json:"priority_groups,omitempty"`
	PriorityTimeout time.Duration `json:"priority_timeout,omitempty"`

	DeliverSubject string        `json:"deliver_subject,omitempty"`
	DeliverGroup   string        `json:"deliver_group,omitempty"`
	RateLimit      int64         `json:"rate_limit_bps,omitempty"`
	Heartbeat      time.Duration `json:"idle_heartbeat,omitempty"`
	FlowControl    bool          `json:"flow_control,omitempty"`

	// Sourcing marks a consumer that a server made to feed a mirror or a source.
	Sourcing bool `json:"sourcing,omitempty"`
}

// IsUsers leaves out the consumers that come and go with a running application, a mirror or a source.
func (c *ConsumerConfig) IsUsers() bool { return c.Durable != "" && !c.Sourcing }

// Filters returns the subjects that the consumer is limited to, whichever field has them.
func (c *ConsumerConfig) Filters() []string {
	if c.FilterSubject != "" {
		return []string{c.FilterSubject}
	}
	return c.FilterSubjects
}

// SetFilters puts a single filter in the older field, which every client library reads.
func (c *ConsumerConfig) SetFilters(filters []string) {
	c.FilterSubject, c.FilterSubjects = "", filters
	if len(filters) == 1 {
		c.FilterSubject, c.FilterSubjects = filters[0], nil
	}
}

func consumerInfo(stream, name string) call {
	return call{operation: "CONSUMER.INFO", names: []string{stream, name}}
}

// FindConsumer returns one consumer, pull or push.
func (c *Client) FindConsumer(ctx context.Context, stream, name string) (Consumer, error) {
	return ask[Consumer](ctx, c, consumerInfo(stream, name))
}

// ListConsumers lists the consumers of a stream, or of every stream if it is "".
func (c *Client) ListConsumers(ctx context.Context, stream string) client.Listing[Consumer] {
	if stream != "" {
		return pages[Consumer](ctx, c, "CONSUMER.LIST", stream)
	}
	consumed := client.Filter(c.ListStreams(ctx), Stream.HasConsumers)
	return pipelined(consumed, func(s Stream) ([]Consumer, error) { return client.Collect(c.ListConsumers(ctx, s.Config.Name)) })
}

// ListConsumersAtLeaders returns the consumers of a stream with counts that can be trusted.
func (c *Client) ListConsumersAtLeaders(ctx context.Context, stream string) ([]Consumer, error) {
	consumers, err := client.Collect(c.ListConsumers(ctx, stream))
	for _, consumer := range consumers {
		err = cmp.Or(err, consumer.Group.checkLeader("consumer", consumer.Name))
	}
	return consumers, err
}

// CreateConsumer creates a durable consumer. The server takes one that exists with the same settings for a success.
func (c *Client) CreateConsumer(ctx context.Context, stream string, config ConsumerConfig) error {
	return c.tell(ctx, putConsumer(stream, config.Durable, "create", config))
}

// UpdateConsumer applies change to a consumer's present settings, and keeps all others.
func (c *Client) UpdateConsumer(ctx context.Context, stream, name string, change func(*ConsumerConfig)) error {
	current, err := ask[stored](ctx, c, consumerInfo(stream, name))
	if err != nil {
		return err
	}
	// An update ignores the pause, which has a request of its own.
	var pausedUntil, pauseUntil Instant
	config, changed, err := amend(current.Config, func(config *ConsumerConfig) error {
		pausedUntil = config.PauseUntil
		change(config)
		pauseUntil, config.PauseUntil = config.PauseUntil, pausedUntil
		return nil
	})
	if err == nil && changed {
		err = c.tell(ctx, putConsumer(stream, name, "update", config))
	}
	if err != nil || pauseUntil.Equal(pausedUntil.Time) {
		return err
	}
	return c.tell(ctx, call{
		operation: "CONSUMER.PAUSE", names: []string{stream, name}, body: map[string]Instant{"pause_until": pauseUntil},
	})
}

// putConsumer creates or updates, whichever applies, if action is "".
func putConsumer[Config any](stream, name, action string, config Config) call {
	return call{operation: "CONSUMER.CREATE", names: []string{stream, name}, body: struct {
		Stream string `json:"stream_name"`
		Action string `json:"action,omitempty"`
		Config Config `json:"config"`
	}{stream, action, config}}
}

// DeleteConsumer deletes a consumer.
func (c *Client) DeleteConsumer(ctx context.Context, stream, name string) error {
	return c.tell(ctx, call{operation: "CONSUMER.DELETE", names: []string{stream, name}})
}
