package nats

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// surveyLifetime is how long one listing answers.
	surveyLifetime = 10 * time.Second
	// loneQuestions is how many questions within that time never cause a listing.
	loneQuestions = 5
	// streamsPerQuestion is how many listed streams cost about as much as one request.
	streamsPerQuestion = 50
)

// survey is a recent listing of the account's streams, which spares a large plan a request for each.
// It only ever rules trouble out, and only where the server, or a check before the write, has the last word.
type survey struct {
	// size is the number of streams when it was last known.
	size atomic.Int64

	turn      client.Locks
	since     time.Time // guarded by turn, like the rest
	questions int64
	tried     bool
	streams   map[string]Stream
}

// surveyed returns every stream by name, or nil where asking about one is cheaper. Nobody may change the result.
func (c *Client) surveyed(ctx context.Context) map[string]Stream {
	s := &c.survey
	unlock, err := s.turn.Lock(ctx, "")
	if err != nil {
		return nil
	}
	defer unlock()
	if time.Since(s.since) > surveyLifetime {
		s.since, s.questions, s.tried, s.streams = time.Now(), 0, false, nil
	}
	if s.questions++; s.tried || s.questions <= loneQuestions+s.size.Load()/streamsPerQuestion {
		return s.streams
	}

	s.since, s.tried = time.Now(), true
	streams := map[string]Stream{}
	for stream, err := range c.ListStreams(ctx) {
		if err != nil {
			return nil // The lone request reports what matters of it.
		}
		streams[stream.Config.Name] = stream
	}
	s.size.Store(int64(len(streams)))
	s.streams = streams
	return streams
}

// SurveyedStream returns a stream as its leader described it a few seconds ago, if many are being asked about.
func (c *Client) SurveyedStream(ctx context.Context, name string) (stream Stream, found bool) {
	stream, found = c.surveyed(ctx)[name]
	return stream, found && stream.Group.checkLeader("stream", name) == nil
}
