package nats

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// terms are a resource type's words for the messages of its stream, and for the limits on them.
type terms struct {
	singular, plural       string
	age, size, depth, ttls string
}

// count writes a tally with its noun, as in "up to 3 messages".
func (t terms) count(tally nats.Tally) string {
	if tally.AtMost {
		return "up to " + report.Count(tally.Count, t.singular, t.plural)
	}
	return report.Count(tally.Count, t.singular, t.plural)
}

// loss returns none for a tally of zero. which completes the count, as in "3 messages that are ...".
func (t terms) loss(attribute string, tally nats.Tally, which, remedy string) []framework.Loss {
	if tally.Count == 0 {
		return nil
	}
	return []framework.Loss{{Attribute: attribute, What: t.count(tally) + " " + which, Remedy: remedy}}
}

// settings are attributes' values by name.
type settings map[string]attr.Value

func (s settings) equal(other settings) bool { return maps.EqualFunc(s, other, attr.Value.Equal) }

// storeChange is an update of a stream, or of the one behind a bucket. The server
// carries it out at once, and reports success whatever that discards.
type storeChange struct {
	terms
	stream  nats.Stream
	planned nats.StreamConfig
}

// findStoreChange applies expand to the settings that the server has now, as the update will.
func findStoreChange(
	ctx context.Context, c *nats.Client, name string, words terms, expand func(*nats.StreamConfig),
) (storeChange, error) {
	stream, err := c.FindStreamAtLeader(ctx, name)
	change := storeChange{terms: words, stream: stream, planned: stream.Config}
	expand(&change.planned)
	return change, err
}

// losses judges the settings that streams and buckets share. limits are the planned values, which may be unknown.
func (s storeChange) losses(ctx context.Context, c *nats.Client, limits settings) ([]framework.Loss, error) {
	if s.stream.State.Messages == 0 {
		return nil, nil
	}
	losses := slices.Concat(s.undecided(limits), s.overflow(), s.lastCopyInMemory())
	return gather(ctx, c, losses, s.tooOld, s.tooDeep, s.ownTTLs)
}

// judgement finds the losses of one kind, for which it has to ask the server.
type judgement func(context.Context, *nats.Client) ([]framework.Loss, error)

func gather(
	ctx context.Context, c *nats.Client, losses []framework.Loss, judgements ...judgement,
) ([]framework.Loss, error) {
	for _, judge := range judgements {
		found, err := judge(ctx, c)
		if err != nil {
			return nil, err
		}
		losses = append(losses, found...)
	}
	return losses, nil
}

func (s storeChange) held() string { return s.count(nats.Tally{Count: s.stream.State.Messages}) }

func (s storeChange) undecided(limits settings) []framework.Loss {
	var losses []framework.Loss
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		if !convert.Known(limits[name]) {
			what := fmt.Sprintf("any of its %s that the new value, which is not known until apply, leaves out", s.held())
			losses = append(losses, framework.Loss{Attribute: name, What: what, Undecided: true})
		}
	}
	return losses
}

// overflow finds nothing under discard new, where a stream that is over these two limits refuses messages instead.
func (s storeChange) overflow() []framework.Loss {
	if s.planned.Discard != nats.DiscardOld {
		return nil
	}
	var losses []framework.Loss
	state := s.stream.State
	if limit := s.planned.MaxMsgs; limit > 0 && state.Messages > limit {
		losses = append(losses, framework.Loss{
			Attribute: "max_msgs",
			What:      fmt.Sprintf("the oldest %d of its %s", state.Messages-limit, s.held()),
			Remedy: fmt.Sprintf(`Set max_msgs to %d or more, or set discard = "new", which refuses new messages instead.`,
				state.Messages),
		})
	}
	if limit := s.planned.MaxBytes; limit > 0 && state.Bytes > limit {
		losses = append(losses, framework.Loss{
			Attribute: s.size,
			What:      fmt.Sprintf("the oldest of its %s, to get from %d bytes down to %d", s.held(), state.Bytes, limit),
			Remedy:    fmt.Sprintf("Set %s to %d or more.", s.size, state.Bytes),
		})
	}
	return losses
}

func (s storeChange) lastCopyInMemory() []framework.Loss {
	if s.stream.Config.Storage != nats.StorageMemory || s.stream.Config.Replicas <= 1 || s.planned.Replicas != 1 {
		return nil
	}
	return []framework.Loss{{
		Attribute: attrReplicas,
		What:      fmt.Sprintf("its %s at the next restart of the one server that would have them in memory", s.held()),
		Remedy:    "Keep more than one replica.",
	}}
}

func (s storeChange) tooOld(ctx context.Context, c *nats.Client) ([]framework.Loss, error) {
	if !lowered(s.stream.Config.MaxAge, s.planned.MaxAge) {
		return nil, nil
	}
	tally, err := c.CountOlderThan(ctx, s.stream, s.planned.MaxAge)
	which := fmt.Sprintf("at or near the age of %s", convert.FormatDuration(s.planned.MaxAge))
	remedy := fmt.Sprintf("Choose a longer %s: the oldest dates from %s.", s.age,
		s.stream.State.FirstTime.Format(time.RFC3339))
	return s.loss(s.age, tally, which, remedy), err
}

func (s storeChange) tooDeep(ctx context.Context, c *nats.Client) ([]framework.Loss, error) {
	depth := s.planned.MaxMsgsPerSubject
	if !lowered(s.stream.Config.MaxMsgsPerSubject, depth) {
		return nil, nil
	}
	tally, err := c.CountDeeperThan(ctx, s.stream, depth)
	which := fmt.Sprintf("beyond the newest %d of each subject or key", depth)
	return s.loss(s.depth, tally, which,
		fmt.Sprintf("Set %s = %d, as it is now.", s.depth, s.stream.Config.MaxMsgsPerSubject)), err
}

// ownTTLs covers copied messages, which keep the time to live that they had in their origin. It
// takes effect once this stream allows it. A publisher's own is refused until then.
func (s storeChange) ownTTLs(ctx context.Context, c *nats.Client) ([]framework.Loss, error) {
	if s.stream.Config.AllowMsgTTL || !s.planned.AllowMsgTTL {
		return nil, nil
	}
	for _, source := range s.stream.Config.Origins() {
		if source.External == nil {
			origin, err := c.FindStream(ctx, source.Name)
			if client.IgnoreNotFound(err) != nil {
				return nil, err
			}
			if err == nil && !origin.Config.AllowMsgTTL && len(origin.Config.Origins()) == 0 {
				continue
			}
		}
		which := fmt.Sprintf("that may have brought a time to live from stream %q", source.Name)
		return s.loss(s.ttls, nats.Tally{Count: s.stream.State.Messages, AtMost: true}, which, ""), nil
	}
	return nil, nil
}

// lowered compares limits that zero or less turns off.
func lowered[N ~int64](before, after N) bool {
	return after > 0 && (before <= 0 || after < before)
}
