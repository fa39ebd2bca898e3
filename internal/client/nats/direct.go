package nats

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// directSubjects is the most that the server answers for in one direct get.
	directSubjects = 1024
	// directBytes bounds the values that a listing holds at once.
	directBytes = 4 << 20
	// statusEndOfBatch follows the last message of a direct get.
	statusEndOfBatch = "204"
)

// allowsDirectGet rules out a stream with followers, which answer direct gets too and may lag behind.
func (s Stream) allowsDirectGet() bool {
	// A stream that is being moved has followers, whatever its configuration says.
	return s.Config.AllowDirect && s.Config.Replicas <= 1 && s.Group.Settled(1)
}

// lastMessagesInBulk is lastMessages with a request for each batch of subjects,
// where the stream, the server and the login allow that.
func (c *Client) lastMessagesInBulk(ctx context.Context, name, filter string) client.Listing[storedMessage] {
	return client.Stream(func(yield func(storedMessage) bool) error {
		stream, err := c.FindStream(ctx, name)
		if err != nil {
			return err
		}
		reader := bulkReader{client: c, stream: name, direct: stream.allowsDirectGet(), size: directSubjects}
		for subjects, err := range batches(c.subjects(ctx, name, filter), directSubjects) {
			if err != nil {
				return err
			}
			for len(subjects) > 0 {
				count, found := reader.next(ctx, subjects)
				if err := ctx.Err(); err != nil {
					return err
				}
				asked := client.Fetch(func() ([]string, error) { return subjects[:count], nil })
				for message, err := range c.lastMessagesOf(ctx, name, asked, found) {
					if err != nil || !yield(message) {
						return err
					}
				}
				subjects = subjects[count:]
			}
		}
		return nil
	})
}

// bulkReader makes the direct gets of one listing.
type bulkReader struct {
	client *Client
	stream string
	direct bool
	// size is how many subjects are expected to fit in directBytes.
	size int
}

// directBatch is the answer to one direct get.
type directBatch struct {
	bySubject map[string]storedMessage
	bytes     int
}

// next returns what a direct get finds of the first count subjects. After a failure
// it finds nothing: an old server, a denied subject or an import that passes only one
// reply leaves the rest to the leader, whose errors are the ones worth reporting.
func (r *bulkReader) next(ctx context.Context, subjects []string) (count int, found map[string]storedMessage) {
	for r.direct {
		count = min(r.size, len(subjects))
		batch, err := r.get(ctx, subjects[:count])
		switch {
		case err != nil:
			r.direct = false
		case batch.bytes >= directBytes && len(batch.bySubject) < count:
			// Messages come in the order of their writes, so a part is no use to a listing by key.
			r.size = min(len(batch.bySubject), count/2)
		default:
			if batch.bytes < directBytes/2 {
				r.size = min(2*r.size, directSubjects)
			}
			return count, batch.bySubject
		}
	}
	return len(subjects), nil
}

func (r *bulkReader) get(ctx context.Context, subjects []string) (directBatch, error) {
	batch := directBatch{bySubject: make(map[string]storedMessage, len(subjects))}
	body, err := json.Marshal(struct {
		Subjects []string `json:"multi_last"`
		MaxBytes int      `json:"max_bytes"`
	}{subjects, directBytes})
	if err != nil {
		return batch, err
	}
	conn, err := r.client.connect(ctx)
	if err != nil {
		return batch, err
	}
	subject := r.client.apiPrefix + ".DIRECT.GET." + r.stream
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	ctx, done := conn.watch(ctx, subject)
	defer done()
	// As many tokens as the inbox of any other request, so that the same rights cover it.
	replies, err := conn.SubscribeSync(conn.NewInbox() + ".batch")
	if err != nil {
		return batch, err
	}
	defer func() { _ = replies.Unsubscribe() }()
	if err := conn.PublishRequest(subject, replies.Subject, body); err != nil {
		return batch, err
	}
	for {
		reply, err := replies.NextMsgWithContext(ctx)
		if err != nil {
			return batch, err
		}
		source := serverHeader(reply, natsgo.JSStream)
		switch status := reply.Header.Get("Status"); {
		case source == "" && status == statusEndOfBatch:
			return batch, nil
		case source == "":
			return batch, fmt.Errorf("a direct get ended with status %q", status)
		case source != r.stream:
			return batch, fmt.Errorf("the mirror %q answered a direct get", source)
		}
		message := storedMessage{
			Subject: serverHeader(reply, natsgo.JSSubject), Headers: storedHeaders(reply.Header), Data: reply.Data,
		}
		if message.Sequence, err = strconv.ParseInt(serverHeader(reply, natsgo.JSSequence), 10, 64); err != nil {
			return batch, err
		}
		batch.bySubject[message.Subject] = message
		batch.bytes += reply.Size()
	}
}

// serverHeader takes the last value, as the server adds its own after any that were stored.
func serverHeader(reply *natsgo.Msg, name string) string {
	if values := reply.Header.Values(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}
