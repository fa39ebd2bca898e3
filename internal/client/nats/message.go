package nats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Headers that JetStream acts on.
const (
	// HeaderMessageID makes a stream ignore a repeat within its duplicate window.
	HeaderMessageID = "Nats-Msg-Id"
	// HeaderExpectedStream makes any other stream refuse the message.
	HeaderExpectedStream = "Nats-Expected-Stream"

	headerExpectedRevision = "Nats-Expected-Last-Subject-Sequence"
	headerMarkerReason     = "Nats-Marker-Reason"
	headerTTL              = "Nats-TTL"
	headerKVOperation      = "KV-Operation"
)

// Message is a message to publish.
type Message struct {
	Subject string
	Headers map[string]string
	Data    []byte
}

// Receipt says where a message was stored.
type Receipt struct {
	Stream   string `json:"stream"`
	Sequence int64  `json:"seq"`
	// Duplicate means that a message with that ID was stored before, and this one was not.
	Duplicate bool `json:"duplicate"`
}

func (m Message) forDriver() (*natsgo.Msg, error) {
	message := natsgo.NewMsg(m.Subject)
	message.Data = m.Data
	for name, value := range m.Headers {
		if err := errors.Join(CheckHeaderName(name), CheckHeaderValue(value)); err != nil {
			return nil, err
		}
		message.Header.Set(name, value)
	}
	return message, CheckLiteralSubject(m.Subject)
}

// errNoStream is the cause when nothing at all listens on a message's subject.
var errNoStream = errors.New("no stream listens")

// Publish stores a message in the stream that takes its subject.
func (c *Client) Publish(ctx context.Context, message Message) (Receipt, error) {
	request, err := message.forDriver()
	if err != nil {
		return Receipt{}, err
	}
	reply, err := c.exchange(ctx, request, false)
	if errors.Is(err, natsgo.ErrNoResponders) {
		return Receipt{}, client.Errorf(errNoStream, "no stream takes the subject %q", message.Subject)
	}
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := decodeReply[Receipt](reply)
	if err == nil && receipt.Stream == "" {
		err = client.Errorf(nil, "a subscriber that is not a stream answered on %q", message.Subject)
	}
	return receipt, err
}

// Send publishes a message, and waits only until the server has taken it.
func (c *Client) Send(ctx context.Context, message Message) error {
	request, err := message.forDriver()
	if err != nil {
		return err
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	earlier := conn.LastError()
	if err := conn.PublishMsg(request); err != nil {
		return classifyRequest(err)
	}
	if err := conn.FlushWithContext(ctx); err != nil {
		return classifyRequest(err)
	}
	// The server sends a denial before it answers the flush.
	if last := conn.LastError(); last != nil && !errors.Is(last, earlier) {
		if denial, ok := parseDenial(last); ok && denial.subject == message.Subject {
			return denial.err()
		}
	}
	return nil
}

// storedMessage is a message as a stream holds it.
type storedMessage struct {
	Subject  string        `json:"subject"`
	Sequence int64         `json:"seq"`
	Headers  storedHeaders `json:"hdrs"`
	Data     []byte        `json:"data"`
	Time     time.Time     `json:"time"`
}

// storedHeaders are a stored message's headers, which JSON carries in their wire form.
type storedHeaders natsgo.Header

// UnmarshalJSON implements json.Unmarshaler. Malformed headers count as none.
func (h *storedHeaders) UnmarshalJSON(text []byte) error {
	var wire []byte
	if err := json.Unmarshal(text, &wire); err != nil {
		return err
	}
	if headers, err := natsgo.DecodeHeadersMsg(wire); err == nil {
		*h = storedHeaders(headers)
	}
	return nil
}

// isMarker reports whether the message records that a key was deleted, purged or expired.
func (m storedMessage) isMarker() bool {
	headers := natsgo.Header(m.Headers)
	operation := headers.Get(headerKVOperation)
	return operation == "DEL" || operation == "PURGE" || headers.Get(headerMarkerReason) != ""
}

// messageQuery picks one message: the last of a subject, or the next from a sequence or a time on.
type messageQuery struct {
	Last     string  `json:"last_by_subj,omitempty"`
	Next     string  `json:"next_by_subj,omitempty"`
	Sequence int64   `json:"seq,omitempty"`
	Since    Instant `json:"start_time,omitzero"`
}

// getMessage asks the stream's leader, as a replica may lag behind.
func (c *Client) getMessage(ctx context.Context, stream string, query messageQuery) (storedMessage, error) {
	reply, err := ask[struct {
		Message storedMessage `json:"message"`
	}](ctx, c, call{operation: "STREAM.MSG.GET", names: []string{stream}, body: query})
	return reply.Message, err
}

// lastMessages lists the last message of each matching subject. A watcher would
// need fewer requests, but creates a consumer, which a read-only login may not.
func (c *Client) lastMessages(ctx context.Context, stream, filter string) client.Listing[storedMessage] {
	return c.lastMessagesOf(ctx, stream, c.subjects(ctx, stream, filter), nil)
}

// lastMessagesOf asks the leader for each subject whose last message is not known yet.
func (c *Client) lastMessagesOf(
	ctx context.Context, stream string, subjects client.Listing[string], known map[string]storedMessage,
) client.Listing[storedMessage] {
	return pipelined(subjects, func(subject string) ([]storedMessage, error) {
		if message, ok := known[subject]; ok {
			return []storedMessage{message}, nil
		}
		message, err := c.getMessage(ctx, stream, messageQuery{Last: subject})
		if err != nil {
			return nil, err
		}
		return []storedMessage{message}, nil
	})
}

func (c *Client) subjects(ctx context.Context, stream, filter string) client.Listing[string] {
	return func(yield func(string, error) bool) {
		for subject, err := range c.subjectCounts(ctx, stream, filter) {
			if !yield(subject.name, err) {
				return
			}
		}
	}
}

type subjectCount struct {
	name     string
	messages int64
}

// subjectCounts lists the subjects that have messages in order, as the stream's leader knows them.
func (c *Client) subjectCounts(ctx context.Context, stream, filter string) client.Listing[subjectCount] {
	type query struct {
		Filter string `json:"subjects_filter"`
		Offset int    `json:"offset"`
	}
	type answer struct {
		Total int    `json:"total"`
		Group *Group `json:"cluster"`
		State struct {
			Subjects map[string]int64 `json:"subjects"`
		} `json:"state"`
	}
	fetch := func(offset int) (map[string]int64, int, error) {
		request := streamInfo(stream)
		request.body = query{Filter: filter, Offset: offset}
		reply, err := ask[answer](ctx, c, request)
		return reply.State.Subjects, reply.Total, cmp.Or(err, reply.Group.checkLeader("stream", stream))
	}
	return client.Stream(func(yield func(subjectCount) bool) error {
		return byOffset(fetch, func(subject string, messages int64) bool { return yield(subjectCount{subject, messages}) })
	})
}
