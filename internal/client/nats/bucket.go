package nats

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The name of the stream behind a bucket is one of these, followed by the bucket's.
const (
	KVStreamPrefix     = "KV_"
	ObjectStreamPrefix = "OBJ_"
)

// Bucket is a key-value bucket or an object store, and the stream that it is.
type Bucket struct {
	Name string
	Stream
}

// bucketLayout is the convention by which every NATS client keeps one kind of bucket in a stream.
type bucketLayout struct {
	noun         string
	streamPrefix string
	subjects     func(name string) []string
	denyDelete   bool
	// index matches the subjects whose last message says whether an item is live.
	index string
	live  func(last storedMessage) bool
}

var (
	kvBuckets = bucketLayout{
		noun:         "a key-value bucket",
		streamPrefix: KVStreamPrefix,
		subjects:     func(name string) []string { return []string{keySubject(name, ">")} },
		denyDelete:   true,
		index:        ">",
		live:         func(last storedMessage) bool { return !last.isMarker() },
	}
	objectStores = bucketLayout{
		noun:         "an object store",
		streamPrefix: ObjectStreamPrefix,
		subjects:     func(name string) []string { return []string{"$O." + name + ".C.>", "$O." + name + ".M.>"} },
		index:        "$O.*.M.>",
		live: func(last storedMessage) bool {
			var object struct {
				Deleted bool `json:"deleted"`
			}
			return json.Unmarshal(last.Data, &object) != nil || !object.Deleted
		},
	}
)

func (l bucketLayout) holds(stream Stream) bool {
	name, ok := strings.CutPrefix(stream.Config.Name, l.streamPrefix)
	return ok && slices.Equal(slices.Sorted(slices.Values(stream.Config.Subjects)), l.subjects(name))
}

// Buckets manages the buckets of one kind.
type Buckets struct {
	client *Client
	layout bucketLayout
}

// KVBuckets returns the key-value buckets.
func (c *Client) KVBuckets() Buckets { return Buckets{c, kvBuckets} }

// ObjectStores returns the object stores.
func (c *Client) ObjectStores() Buckets { return Buckets{c, objectStores} }

// StreamName returns the name of the stream behind a bucket.
func (b Buckets) StreamName(name string) string { return b.layout.streamPrefix + name }

// Subjects returns the subjects that a bucket takes.
func (b Buckets) Subjects(name string) []string { return b.layout.subjects(name) }

// Find returns one bucket.
func (b Buckets) Find(ctx context.Context, name string) (Bucket, error) {
	stream, err := b.client.FindStream(ctx, b.StreamName(name))
	if err == nil && !b.layout.holds(stream) {
		err = client.Errorf(nil, "stream %q does not have the subjects of %s", stream.Config.Name, b.layout.noun).
			WithRemedy("Manage it as a stream, as a mirror of a bucket must be, or choose another name.")
	}
	return Bucket{Name: name, Stream: stream}, err
}

// List lists the buckets.
func (b Buckets) List(ctx context.Context) client.Listing[Bucket] {
	return func(yield func(Bucket, error) bool) {
		for stream, err := range client.Filter(b.client.ListStreams(ctx), b.layout.holds) {
			if !yield(Bucket{Name: strings.TrimPrefix(stream.Config.Name, b.layout.streamPrefix), Stream: stream}, err) {
				return
			}
		}
	}
}

// Create creates a bucket. configure gets the settings that make a stream one, and adds to them.
func (b Buckets) Create(ctx context.Context, name string, configure func(*StreamConfig)) error {
	if err := CheckBucket(name); err != nil {
		return err
	}
	config := StreamConfig{
		Name: b.StreamName(name), Subjects: b.layout.subjects(name),
		Discard: DiscardNew, AllowRollup: true, AllowDirect: true, DenyDelete: b.layout.denyDelete,
	}
	configure(&config)
	return b.client.CreateStream(ctx, config)
}

// Count returns how many live keys or objects a bucket holds, and stops at limit.
// What was deleted leaves a marker message behind, so the stream's count will not do.
func (b Buckets) Count(ctx context.Context, name string, limit int64) (int64, error) {
	var count int64
	for _, err := range client.Filter(b.client.lastMessages(ctx, b.StreamName(name), b.layout.index), b.layout.live) {
		if err != nil {
			return 0, err
		}
		if count++; count == limit {
			break
		}
	}
	return count, nil
}
