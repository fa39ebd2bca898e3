package nats

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"strings"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Entry is a live key of a key-value bucket.
type Entry struct {
	Bucket, Key string
	Value       []byte
	// Revision counts the writes to the whole bucket, up to this one.
	Revision int64
	// Expires says that the key has a time to live of its own.
	Expires bool
}

func keySubject(bucket, key string) string { return "$KV." + bucket + "." + key }

func newEntry(bucket string, last storedMessage) Entry {
	return Entry{
		Bucket: bucket, Key: strings.TrimPrefix(last.Subject, keySubject(bucket, "")), Value: last.Data, Revision: last.Sequence,
		Expires: natsgo.Header(last.Headers).Get(headerTTL) != "" && !last.neverExpires(),
	}
}

// FindEntry returns one key. One that was deleted or has expired is not found.
func (c *Client) FindEntry(ctx context.Context, bucket, key string) (Entry, error) {
	last, err := c.lastWrite(ctx, bucket, key)
	switch {
	case hasCode(err, codeMessageNotFound), err == nil && last.isMarker():
		return Entry{}, client.Errorf(client.ErrNotFound, "bucket %q has no key %q", bucket, key)
	case errors.Is(err, client.ErrNotFound):
		return Entry{}, client.Errorf(client.ErrNotFound, "bucket %q does not exist", bucket)
	}
	return newEntry(bucket, last), err
}

// ListEntries lists the live keys of a bucket in order.
func (c *Client) ListEntries(ctx context.Context, bucket string) client.Listing[Entry] {
	return func(yield func(Entry, error) bool) {
		messages := c.lastMessagesInBulk(ctx, KVStreamPrefix+bucket, keySubject(bucket, ">"))
		for last, err := range client.Filter(messages, kvBuckets.live) {
			if !yield(newEntry(bucket, last), err) {
				return
			}
		}
	}
}

// CreateEntry sets a key, unless it is live, even if it became so a moment ago.
func (c *Client) CreateEntry(ctx context.Context, bucket, key string, value []byte) error {
	err := c.writeKey(ctx, bucket, key, value, expectRevision(0))
	if !hasCode(err, codeWrongLastSequence) {
		return err
	}
	last, err := c.lastWrite(ctx, bucket, key)
	if err != nil && !hasCode(err, codeMessageNotFound) {
		return err
	}
	if err != nil || last.isMarker() {
		if err = c.writeKey(ctx, bucket, key, value, expectRevision(last.Sequence)); !hasCode(err, codeWrongLastSequence) {
			return err
		}
	}
	return client.Errorf(client.ErrAlreadyExists, "bucket %q already has the key %q", bucket, key)
}

func expectRevision(revision int64) map[string]string {
	return map[string]string{headerExpectedRevision: strconv.FormatInt(revision, 10)}
}

// PutEntry sets a key. One that has the value already is not written, which would
// use up its history and wake its watchers.
func (c *Client) PutEntry(ctx context.Context, bucket, key string, value []byte) error {
	entry, err := c.FindEntry(ctx, bucket, key)
	if client.IgnoreNotFound(err) != nil || err == nil && bytes.Equal(entry.Value, value) {
		return err
	}
	return c.writeKey(ctx, bucket, key, value, nil)
}

// DeleteEntry deletes a key and keeps its history. It looks first, because
// deleting an absent key would write another marker.
func (c *Client) DeleteEntry(ctx context.Context, bucket, key string) error {
	if _, err := c.FindEntry(ctx, bucket, key); err != nil {
		return err
	}
	return c.writeKey(ctx, bucket, key, nil, map[string]string{headerKVOperation: "DEL"})
}

func (c *Client) lastWrite(ctx context.Context, bucket, key string) (storedMessage, error) {
	if err := errors.Join(CheckBucket(bucket), CheckKey(key)); err != nil {
		return storedMessage{}, err
	}
	return c.getMessage(ctx, KVStreamPrefix+bucket, messageQuery{Last: keySubject(bucket, key)})
}

func (c *Client) writeKey(ctx context.Context, bucket, key string, value []byte, headers map[string]string) error {
	if err := errors.Join(CheckBucket(bucket), CheckKey(key)); err != nil {
		return err
	}
	subject := keySubject(bucket, key)
	if c.apiPrefix != defaultAPIPrefix {
		subject = c.apiPrefix + "." + subject
	}
	_, err := c.Publish(ctx, Message{Subject: subject, Headers: headers, Data: value})
	if errors.Is(err, errNoStream) {
		return c.explainUnheardWrite(ctx, bucket, subject)
	}
	return err
}

func (c *Client) explainUnheardWrite(ctx context.Context, bucket, subject string) error {
	found, err := c.KVBuckets().Find(ctx, bucket)
	switch {
	case errors.Is(err, client.ErrNotFound):
		return client.Errorf(client.ErrNotFound, "bucket %q does not exist", bucket)
	case err != nil:
		return err
	case found.Config.Replicas == 1 && c.apiPrefix != defaultAPIPrefix:
		return client.Errorf(nil, "nothing takes writes on %s", subject).
			WithRemedy("Import the bucket's subjects, %s, under the same prefix as the JetStream API.", keySubject(bucket, ">"))
	}
	return client.Errorf(client.ErrBusy, "bucket %q takes no writes on %s", bucket, subject).WithRemedy(quorumRemedy)
}
