package nats

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// pipelineDepth is how many requests a listing has on the wire at once.
const pipelineDepth = 256

// call is one request to the JetStream API.
type call struct {
	// operation is the subject between the API's prefix and the names.
	operation string
	names     []string
	body      any
	// long lifts the limit on the wait for an answer.
	long bool
}

// ask makes a call and decodes its reply.
func ask[Reply any](ctx context.Context, c *Client, request call) (Reply, error) {
	var none Reply
	for _, name := range request.names {
		if err := CheckName(name); err != nil {
			return none, err
		}
	}
	message := natsgo.NewMsg(strings.Join(slices.Concat([]string{c.apiPrefix, request.operation}, request.names), "."))
	if request.body != nil {
		var err error
		if message.Data, err = json.Marshal(request.body); err != nil {
			return none, err
		}
	}
	reply, err := c.exchange(ctx, message, request.long)
	if errors.Is(err, natsgo.ErrNoResponders) {
		kind := client.ErrUnsupported
		if c.foreign {
			kind = errNoResponders
		} else if c.answered.Load() {
			kind = client.ErrBusy
		}
		return none, client.Errorf(kind, "no JetStream answers on %s", message.Subject).WithRemedy(jetStreamRemedy)
	}
	if err != nil {
		return none, err
	}
	c.answered.Store(true)
	return decodeReply[Reply](reply)
}

// tell makes a call whose reply says only whether it worked.
func (c *Client) tell(ctx context.Context, request call) error {
	_, err := ask[struct{}](ctx, c, request)
	return err
}

func (c *Client) exchange(ctx context.Context, message *natsgo.Msg, long bool) ([]byte, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	waiting := ctx
	if !long {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, answerTimeout)
		defer cancel()
	}
	reply, err := conn.request(waiting, message)
	switch {
	case err == nil:
		return reply.Data, nil
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return nil, conn.silence(ctx, message.Subject)
	}
	return nil, classifyRequest(err)
}

func decodeReply[Reply any](data []byte) (Reply, error) {
	var (
		reply    Reply
		envelope struct {
			Error *apiError `json:"error"`
		}
	)
	if err := json.Unmarshal(data, &envelope); err != nil {
		return reply, client.Errorf(nil, "the reply is not from JetStream: another subscriber answers on that subject")
	}
	if envelope.Error != nil {
		return reply, envelope.Error.classify()
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		return reply, fmt.Errorf("decoding JetStream's reply: %w", err)
	}
	return reply, nil
}

// pipelined fetches what the API offers only parent by parent or key by key, with
// many requests in one round trip. It keeps the order, and passes over what has gone.
func pipelined[K, T any](keys client.Listing[K], fetch func(K) ([]T, error)) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		for batch, err := range batches(keys, pipelineDepth) {
			if err != nil {
				return err
			}
			results, failures := make([][]T, len(batch)), make([]error, len(batch))
			var requests sync.WaitGroup
			for i, key := range batch {
				requests.Go(func() { results[i], failures[i] = fetch(key) })
			}
			requests.Wait()
			for i, objects := range results {
				if err := client.IgnoreNotFound(failures[i]); err != nil {
					return err
				}
				for _, object := range objects {
					if !yield(object) {
						return nil
					}
				}
			}
		}
		return nil
	})
}

func batches[K any](keys client.Listing[K], size int) client.Listing[[]K] {
	return client.Stream(func(yield func([]K) bool) error {
		var batch []K
		for key, err := range keys {
			if err != nil {
				return err
			}
			if batch = append(batch, key); len(batch) == size {
				if !yield(batch) {
					return nil
				}
				batch = nil
			}
		}
		yield(batch)
		return nil
	})
}

// document is a configuration as the server wrote it, with the fields that this
// package does not know.
type document = map[string]json.RawMessage

// amend applies change to a stored configuration. An update replaces the whole
// configuration, so each field that change leaves alone is sent back as it came.
func amend[Config any](stored json.RawMessage, change func(*Config) error) (amended document, changed bool, err error) {
	var config Config
	if err := errors.Join(json.Unmarshal(stored, &config), json.Unmarshal(stored, &amended)); err != nil {
		return nil, false, err
	}
	before, err := toDocument(config)
	if err != nil {
		return nil, false, err
	}
	if err := change(&config); err != nil {
		return nil, false, err
	}
	after, err := toDocument(config)
	if err != nil {
		return nil, false, err
	}
	for field := range before {
		if after[field] == nil {
			delete(amended, field)
			changed = true
		}
	}
	for field, value := range after {
		if !bytes.Equal(value, before[field]) {
			amended[field], changed = value, true
		}
	}
	return amended, changed, nil
}

func toDocument[Config any](config Config) (document, error) {
	text, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	var fields document
	err = json.Unmarshal(text, &fields)
	return fields, err
}

// stored is the part of a stream's or a consumer's description that an update starts from.
type stored struct {
	Config json.RawMessage `json:"config"`
}

// Instant is a time that is written in UTC, so that two forms of it compare equal.
type Instant struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (i Instant) MarshalJSON() ([]byte, error) { return i.UTC().MarshalJSON() }

// serverTime falls back on this machine's clock, for a server that is too old to give its own.
func serverTime(reported time.Time) time.Time {
	if reported.IsZero() {
		return time.Now()
	}
	return reported
}
