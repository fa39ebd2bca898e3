package nats

import (
	"context"
	"errors"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// claims are the subjects that this client has been told each stream will have. They
// let two streams of one run be compared before either exists, or while one is still to change.
type claims struct {
	mutex    sync.Mutex
	byStream map[string][]string
}

// add records a claim, unless it overlaps with another stream's.
func (c *claims) add(stream string, subjects []string) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for name, claimed := range c.byStream {
		if own, other, found := firstOverlap(subjects, claimed); found && name != stream {
			return client.Errorf(nil, "its subject %q overlaps with %q, which is planned for stream %q", own, other, name).
				WithRemedy("A subject belongs to one stream. Narrow the subjects of either.")
		}
	}
	if c.byStream == nil {
		c.byStream = map[string][]string{}
	}
	c.byStream[stream] = subjects
	return nil
}

func (c *claims) has(stream string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, claimed := c.byStream[stream]
	return claimed
}

// ClaimSubjects says that a stream will have these subjects, and refuses any that another has or will have.
// A stream that is about to go claims none. It writes nothing. replacing says that a delete comes
// first, after which the server's own refusal would be too late, so that no earlier listing will do.
func (c *Client) ClaimSubjects(ctx context.Context, stream string, subjects []string, replacing bool) error {
	if err := c.claims.add(stream, subjects); err != nil {
		return err
	}
	if len(subjects) == 0 || !replacing && c.surveyedAsFree(ctx, subjects) {
		return nil
	}
	asked := client.Fetch(func() ([]string, error) { return subjects, nil })
	rivals := pipelined(asked, func(subject string) ([]Stream, error) {
		return client.Collect(pagesOf[Stream](ctx, c, call{operation: "STREAM.LIST"}, subject))
	})
	for rival, err := range rivals {
		if errors.Is(err, client.ErrPermission) || errors.Is(err, ErrIncomplete) {
			return nil // The server refuses an overlap itself, only later.
		} else if err != nil {
			return err
		}
		if own, other, found := firstOverlap(subjects, rival.Config.Subjects); found && !c.claims.has(rival.Config.Name) {
			return client.Errorf(nil, "its subject %q overlaps with %q of stream %q", own, other, rival.Config.Name).
				WithRemedy("A subject belongs to one stream. Narrow the subjects of either. If this apply narrows that " +
					"stream, add it to depends_on here. If it destroys that stream, do so in an apply of its own first.")
		}
	}
	return nil
}

// surveyedAsFree reports whether a recent listing shows that only streams with a claim have any of the subjects.
func (c *Client) surveyedAsFree(ctx context.Context, subjects []string) bool {
	streams := c.surveyed(ctx)
	for name, stream := range streams {
		if _, _, found := firstOverlap(subjects, stream.Config.Subjects); found && !c.claims.has(name) {
			return false
		}
	}
	return streams != nil
}
