package nats

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Values of a stream's settings that decide what else applies.
const (
	RetentionLimits    = "limits"
	RetentionInterest  = "interest"
	RetentionWorkQueue = "workqueue"

	DiscardOld = "old"
	DiscardNew = "new"

	StorageFile   = "file"
	StorageMemory = "memory"

	CompressionNone = "none"
	CompressionS2   = "s2"

	PersistDefault = "default"
	PersistAsync   = "async"

	// Unlimited lifts a limit on a count or a size.
	Unlimited = -1
)

// DefaultDuplicateWindow is what the server chooses, unless max_age is shorter.
const DefaultDuplicateWindow = 2 * time.Minute

// Stream is a stream and what it holds.
type Stream struct {
	Config StreamConfig `json:"config"`
	State  StreamState  `json:"state"`
	Group  *Group       `json:"cluster"`
	// Mirror and Sources say how the copying goes.
	Mirror  *SourceState  `json:"mirror"`
	Sources []SourceState `json:"sources"`
	// Now is the server's time when it answered. Before 2.10 it is zero.
	Now time.Time `json:"ts"`
}

// StreamState counts what a stream holds.
type StreamState struct {
	Messages  int64 `json:"messages"`
	Bytes     int64 `json:"bytes"`
	FirstSeq  int64 `json:"first_seq"`
	LastSeq   int64 `json:"last_seq"`
	Subjects  int64 `json:"num_subjects"`
	Consumers int64 `json:"consumer_count"`
	// Gaps counts the sequences between the first and the last whose messages were removed.
	Gaps int64 `json:"num_deleted"`

	FirstTime time.Time `json:"first_ts"`
	LastTime  time.Time `json:"last_ts"`
}

// StreamConfig is a stream's settings. One that is zero is not sent, so a server
// that is older than the setting does not refuse it.
type StreamConfig struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Metadata    Metadata `json:"metadata,omitempty"`
	Subjects    []string `json:"subjects,omitempty"`

	Storage     string    `json:"storage,omitempty"`
	Compression string    `json:"compression,omitempty"`
	PersistMode string    `json:"persist_mode,omitempty"`
	Replicas    int64     `json:"num_replicas,omitempty"`
	Placement   Placement `json:"placement,omitzero"`
	FirstSeq    int64     `json:"first_seq,omitempty"`

	Retention              string         `json:"retention,omitempty"`
	Discard                string         `json:"discard,omitempty"`
	DiscardNewPerSubject   bool           `json:"discard_new_per_subject,omitempty"`
	MaxAge                 time.Duration  `json:"max_age,omitempty"`
	MaxBytes               int64          `json:"max_bytes,omitempty"`
	MaxConsumers           int64          `json:"max_consumers,omitempty"`
	MaxMsgSize             int64          `json:"max_msg_size,omitempty"`
	MaxMsgs                int64          `json:"max_msgs,omitempty"`
	MaxMsgsPerSubject      int64          `json:"max_msgs_per_subject,omitempty"`
	DuplicateWindow        time.Duration  `json:"duplicate_window,omitempty"`
	SubjectDeleteMarkerTTL time.Duration  `json:"subject_delete_marker_ttl,omitempty"`
	ConsumerLimits         ConsumerLimits `json:"consumer_limits,omitzero"`

	AllowAtomic       bool `json:"allow_atomic,omitempty"`
	AllowBatched      bool `json:"allow_batched,omitempty"`
	AllowDirect       bool `json:"allow_direct,omitempty"`
	AllowMsgCounter   bool `json:"allow_msg_counter,omitempty"`
	AllowMsgSchedules bool `json:"allow_msg_schedules,omitempty"`
	AllowMsgTTL       bool `json:"allow_msg_ttl,omitempty"`
	AllowRollup       bool `json:"allow_rollup_hdrs,omitempty"`
	DenyDelete        bool `json:"deny_delete,omitempty"`
	DenyPurge         bool `json:"deny_purge,omitempty"`
	MirrorDirect      bool `json:"mirror_direct,omitempty"`
	NoAck             bool `json:"no_ack,omitempty"`
	Sealed            bool `json:"sealed,omitempty"`

	Mirror           *Source    `json:"mirror,omitempty"`
	Sources          []Source   `json:"sources,omitempty"`
	SubjectTransform *Transform `json:"subject_transform,omitempty"`
	Republish        *Republish `json:"republish,omitempty"`
}

// Origins returns the mirror, or else the sources.
func (c *StreamConfig) Origins() []Source {
	if c.Mirror != nil {
		return []Source{*c.Mirror}
	}
	return c.Sources
}

// Takes reports whether the stream stores what is published to a subject.
func (c *StreamConfig) Takes(subject string) bool { return matchesAny(c.Subjects, subject) }

// Placement says which servers may hold a stream.
type Placement struct {
	Cluster string   `json:"cluster,omitempty"`
	Tags    []string `json:"tags,omitempty"`
}

// IsZero reports whether any server will do.
func (p Placement) IsZero() bool { return p.Cluster == "" && len(p.Tags) == 0 }

// ConsumerLimits are the defaults and ceilings of a stream's consumers.
type ConsumerLimits struct {
	InactiveThreshold time.Duration `json:"inactive_threshold,omitempty"`
	MaxAckPending     int64         `json:"max_ack_pending,omitempty"`
}

// Source is a stream that another copies from.
type Source struct {
	Name          string          `json:"name"`
	FilterSubject string          `json:"filter_subject,omitempty"`
	StartSeq      int64           `json:"opt_start_seq,omitempty"`
	StartTime     Instant         `json:"opt_start_time,omitzero"`
	Transforms    []Transform     `json:"subject_transforms,omitempty"`
	External      *External       `json:"external,omitempty"`
	Consumer      *SourceConsumer `json:"consumer,omitempty"`
}

// Filters returns the subjects that are copied, with ">" for all.
func (s Source) Filters() []string {
	if len(s.Transforms) == 0 {
		return []string{cmp.Or(s.FilterSubject, ">")}
	}
	var filters []string
	for _, transform := range s.Transforms {
		filters = append(filters, cmp.Or(transform.Source, ">"))
	}
	return filters
}

// API returns the prefix of the origin's JetStream, or "" for the stream's own.
func (s Source) API() string {
	if s.External == nil {
		return ""
	}
	return s.External.API
}

// SourceState is a mirror or a source as the stream's leader sees it.
type SourceState struct {
	Source
	// Silence is the time since the origin was last heard from. It is negative if that was never.
	Silence time.Duration `json:"active"`
}

// External locates a source in another account or domain.
type External struct {
	API     string `json:"api"`
	Deliver string `json:"deliver"`
}

// SourceConsumer is an existing consumer to copy through.
type SourceConsumer struct {
	Name           string `json:"name"`
	DeliverSubject string `json:"deliver_subject"`
}

// Transform rewrites subjects.
type Transform struct {
	Source      string `json:"src"`
	Destination string `json:"dest"`
}

// Republish sends each stored message on to plain subscribers.
type Republish struct {
	Transform
	HeadersOnly bool `json:"headers_only,omitempty"`
}

// Plain reports whether the stream is neither a bucket nor one that the server keeps for MQTT.
func (s Stream) Plain() bool {
	return !kvBuckets.holds(s) && !objectStores.holds(s) && !s.builtIn()
}

// HasConsumers reports whether it has any that are not the server's own for MQTT.
func (s Stream) HasConsumers() bool { return s.State.Consumers > 0 && !s.builtIn() }

// AtMaxConsumers reports whether the stream's own limit leaves no room for another consumer.
func (s Stream) AtMaxConsumers() bool {
	return s.Config.MaxConsumers > 0 && s.State.Consumers >= s.Config.MaxConsumers
}

func (s Stream) builtIn() bool { return strings.HasPrefix(s.Config.Name, "$MQTT_") }

func streamInfo(name string) call { return call{operation: "STREAM.INFO", names: []string{name}} }

func deleteStream(name string) call { return call{operation: "STREAM.DELETE", names: []string{name}} }

func createStream(name string, config any) call {
	return call{operation: "STREAM.CREATE", names: []string{name}, body: config}
}

// FindStream returns one stream.
func (c *Client) FindStream(ctx context.Context, name string) (Stream, error) {
	return ask[Stream](ctx, c, streamInfo(name))
}

// FindStreamAtLeader returns one stream with counts that can be trusted.
func (c *Client) FindStreamAtLeader(ctx context.Context, name string) (Stream, error) {
	stream, err := c.FindStream(ctx, name)
	return stream, cmp.Or(err, stream.Group.checkLeader("stream", name))
}

// ListStreams lists every stream, those behind buckets too.
func (c *Client) ListStreams(ctx context.Context) client.Listing[Stream] {
	return pages[Stream](ctx, c, "STREAM.LIST")
}

// CreateStream creates a stream. The server takes one that exists with the same settings for a success.
func (c *Client) CreateStream(ctx context.Context, config StreamConfig) error {
	return c.tell(ctx, createStream(config.Name, config))
}

// UpdateStream applies change to a stream's present settings, and keeps all others.
func (c *Client) UpdateStream(ctx context.Context, name string, change func(*StreamConfig) error) error {
	current, err := ask[stored](ctx, c, streamInfo(name))
	if err != nil {
		return err
	}
	config, changed, err := amend(current.Config, change)
	if err != nil || !changed {
		return err
	}
	return c.tell(ctx, call{operation: "STREAM.UPDATE", names: []string{name}, body: config})
}

// DeleteStream deletes a stream with its messages and consumers.
func (c *Client) DeleteStream(ctx context.Context, name string) error {
	return c.tell(ctx, deleteStream(name))
}

// Purge says which messages to remove. The zero value means all.
type Purge struct {
	Filter string `json:"filter,omitempty"`
	// Keep spares that many of the newest, and BeforeSeq those from that sequence on.
	Keep      int64 `json:"keep,omitempty"`
	BeforeSeq int64 `json:"seq,omitempty"`
}

// PurgeStream removes messages, and returns how many.
func (c *Client) PurgeStream(ctx context.Context, name string, purge Purge) (int64, error) {
	if purge.BeforeSeq == 1 {
		// Nothing comes before it, and old servers would take it for no limit.
		return 0, nil
	}
	reply, err := ask[struct {
		Purged int64 `json:"purged"`
	}](ctx, c, call{operation: "STREAM.PURGE", names: []string{name}, body: purge, long: true})
	return reply.Purged, err
}
