package nats

import (
	"context"
	"errors"
	"slices"
	"time"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Past these sizes an exact count would burden the server, and an upper bound serves instead.
const (
	mostSubjectsTallied = 1_000_000
	mostGapsTallied     = 100_000
	mostMessagesRead    = 1000
)

// Tally is a number of messages.
type Tally struct {
	Count int64
	// AtMost says that the server does not tell the exact number, which may be lower, or zero.
	AtMost bool
}

func atMost(count int64) Tally { return Tally{Count: count, AtMost: count > 0} }

// CountDeeperThan counts the messages that are not among the newest depth of their subject.
func (c *Client) CountDeeperThan(ctx context.Context, stream Stream, depth int64) (Tally, error) {
	bound := stream.State.Messages - stream.State.Subjects + 1 - depth
	if bound <= 0 || stream.State.Subjects > mostSubjectsTallied {
		return atMost(max(bound, 0)), nil
	}
	var tally Tally
	for subject, err := range c.subjectCounts(ctx, stream.Config.Name, ">") {
		if err != nil {
			return Tally{}, err
		}
		tally.Count += max(subject.messages-depth, 0)
	}
	return tally, nil
}

// CountOlderThan counts the messages that max_age would remove, by the server's clock. It looks
// ahead by as long as a write may take, so that what is about to reach that age counts too.
func (c *Client) CountOlderThan(ctx context.Context, stream Stream, maxAge time.Duration) (Tally, error) {
	cutoff := serverTime(stream.Now).Add(answerTimeout - maxAge)
	if stream.State.Messages == 0 || stream.State.FirstTime.After(cutoff) {
		return Tally{}, nil
	}
	tally, err := c.countUntil(ctx, stream, cutoff)
	if err == nil {
		var spared int64
		spared, err = c.countLeadingNonData(ctx, stream, tally.Count)
		tally.Count -= spared
	}
	if cannotRead(err) {
		return atMost(stream.State.Messages), nil
	}
	return tally, err
}

func (c *Client) countUntil(ctx context.Context, stream Stream, cutoff time.Time) (Tally, error) {
	state := stream.State
	if !state.LastTime.After(cutoff) {
		return Tally{Count: state.Messages}, nil
	}
	younger, err := c.firstSince(ctx, stream, cutoff)
	if hasCode(err, codeMessageNotFound) {
		return Tally{Count: state.Messages}, nil
	}
	span := younger.Sequence - state.FirstSeq
	switch {
	case err != nil:
		return Tally{}, err
	case state.Gaps == 0:
		return Tally{Count: span}, nil
	case state.Gaps > mostGapsTallied:
		return atMost(min(span, state.Messages)), nil
	}
	request := streamInfo(stream.Config.Name)
	request.body = map[string]bool{"deleted_details": true}
	reply, err := ask[struct {
		State struct {
			Gaps []int64 `json:"deleted"`
		} `json:"state"`
	}](ctx, c, request)
	before, _ := slices.BinarySearch(reply.State.Gaps, younger.Sequence)
	return Tally{Count: span - int64(before)}, err
}

// firstSince finds the oldest message that is not older than cutoff, of which the stream had one.
func (c *Client) firstSince(ctx context.Context, stream Stream, cutoff time.Time) (storedMessage, error) {
	name := stream.Config.Name
	found, err := c.getMessage(ctx, name, messageQuery{Next: ">", Since: Instant{cutoff}})
	// A server before 2.11 ignores the time, and answers with its oldest message.
	if err != nil || !found.Time.Before(cutoff) {
		return found, err
	}
	low, high := found.Sequence+1, stream.State.LastSeq+1
	for low < high {
		middle := low + (high-low)/2
		next, err := c.getMessage(ctx, name, messageQuery{Next: ">", Sequence: middle})
		switch {
		case err == nil && next.Time.Before(cutoff):
			low = next.Sequence + 1
		case err == nil || hasCode(err, codeMessageNotFound):
			high = middle
		default:
			return next, err
		}
	}
	return c.getMessage(ctx, name, messageQuery{Next: ">", Sequence: low})
}

// countLeadingNonData counts the oldest messages, up to limit, until one comes that would be missed if it aged out.
func (c *Client) countLeadingNonData(ctx context.Context, stream Stream, limit int64) (int64, error) {
	if stream.Plain() && !stream.Config.AllowMsgTTL {
		return 0, nil
	}
	var count int64
	for next := stream.State.FirstSeq; count < min(limit, mostMessagesRead); count++ {
		message, err := c.getMessage(ctx, stream.Config.Name, messageQuery{Next: ">", Sequence: next})
		if hasCode(err, codeMessageNotFound) {
			break
		}
		if err != nil || !message.isMarker() && !message.isDeletedObject() && !message.neverExpires() {
			return count, err
		}
		next = message.Sequence + 1
	}
	return count, nil
}

func (m storedMessage) isDeletedObject() bool {
	return covers(objectStores.index, m.Subject) && !objectStores.live(m)
}

func (m storedMessage) neverExpires() bool {
	return natsgo.Header(m.Headers).Get(headerTTL) == "never"
}

// cannotRead reports whether the login or the server's version rules out looking at messages.
func cannotRead(err error) bool {
	return errors.Is(err, client.ErrPermission) || errors.Is(err, client.ErrUnsupported) || hasCode(err, codeBadRequest)
}
