package rabbitmq

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

const (
	unlimited = math.MaxInt64
	// defaultDeliveryLimit holds for quorum queues from RabbitMQ 4 on.
	defaultDeliveryLimit = 20
)

// retentionKeys are the keys of a policy that can cost a queue messages that it holds already.
// message-ttl is not one: a message's expiry is fixed when it arrives.
var retentionKeys = []string{
	"max-length", "max-length-bytes", "max-age", "expires", "delivery-limit",
	"overflow", "dead-letter-exchange", "dead-letter-strategy",
}

var secondsPerAgeUnit = map[byte]int64{'s': 1, 'm': 60, 'h': 3600, 'D': 86400, 'M': 30 * 86400, 'Y': 365 * 86400}

// retention is what a queue's arguments and its policies together let it keep.
type retention struct {
	length, bytes, ageSeconds, expiresMilliseconds, deliveries int64
	// rejects is set for a queue that refuses new messages when it is full, instead of dropping old ones.
	rejects bool
	// keepsDeadLetters is set for a quorum queue that holds dead letters until their target confirms them.
	keepsDeadLetters bool
}

// retentionOf follows the server's rules of precedence, which differ by key and by type of queue.
func retentionOf(queue Queue, applied effective, version3 bool) retention {
	operator, user := applied.operator.Definition, applied.user.Definition
	argument := func(key string) json.RawMessage { return queue.Arguments["x-"+key] }
	lowest := func(key string) int64 { return min(limitOf(operator[key]), limitOf(user[key]), limitOf(argument(key))) }
	policyFirst := func(key string) int64 {
		if operator[key] == nil && user[key] == nil {
			return limitOf(argument(key))
		}
		return min(limitOf(operator[key]), limitOf(user[key]))
	}
	argumentFirst := func(key string) string {
		return cmp.Or(textOf(argument(key)), textOf(operator[key]), textOf(user[key]))
	}

	limits := retention{
		length: lowest("max-length"), bytes: lowest("max-length-bytes"), expiresMilliseconds: lowest("expires"),
		ageSeconds: unlimited, deliveries: unlimited,
	}
	switch queue.Type {
	case QueueStream:
		limits.length, limits.expiresMilliseconds = unlimited, unlimited
		limits.bytes = policyFirst("max-length-bytes")
		limits.ageSeconds = ageOf(cmp.Or(textOf(user["max-age"]), textOf(argument("max-age"))))
	case QueueQuorum:
		// It takes reject-publish-dlx for drop-head.
		limits.rejects = cmp.Or(textOf(operator["overflow"]), textOf(user["overflow"]),
			textOf(argument("overflow"))) == "reject-publish"
		hasTarget := argument("dead-letter-exchange") != nil || user["dead-letter-exchange"] != nil
		limits.keepsDeadLetters = limits.rejects && hasTarget && argumentFirst("dead-letter-strategy") == "at-least-once"
		limits.deliveries = lowest("delivery-limit")
		if version3 {
			limits.expiresMilliseconds = policyFirst("expires")
		} else if operator["delivery-limit"] == nil && user["delivery-limit"] == nil && argument("delivery-limit") == nil {
			limits.deliveries = defaultDeliveryLimit
		}
	default:
		limits.rejects = cmp.Or(argumentFirst("overflow"), "drop-head") != "drop-head"
	}
	return limits
}

func limitOf(value json.RawMessage) int64 {
	limit, err := strconv.ParseInt(string(value), 10, 64)
	if err != nil || limit < 0 {
		return unlimited
	}
	return limit
}

func textOf(value json.RawMessage) string {
	var text string
	_ = json.Unmarshal(value, &text) // What is no text is unset.
	return text
}

func ageOf(text string) int64 {
	if text == "" {
		return unlimited
	}
	count, err := strconv.ParseInt(text[:len(text)-1], 10, 32)
	if unit := secondsPerAgeUnit[text[len(text)-1]]; err == nil && unit > 0 {
		return count * unit
	}
	return unlimited
}

// cut is one way in which a queue comes to keep less.
type cut struct {
	cause, remedy string
	// detailed is set if cost needs the report's details.
	detailed bool
	// cost returns how many messages go, given that the queue holds some.
	cost func(report) int64
	// exact is set if cost gives more than an upper bound.
	exact bool
}

// cuts returns the ways in which a queue of that type keeps less than it did.
func cuts(queueType string, before, after retention) []cut {
	var found []cut
	// A classic queue cuts itself to its limits before it looks at overflow, at each change and at each start.
	drops := !after.rejects || queueType == QueueClassic
	startsDropping := before.rejects && !after.rejects
	isCut := func(was, is int64) bool { return drops && is != unlimited && (is < was || startsDropping) }

	if isCut(before.length, after.length) {
		found = append(found, cut{
			cause: fmt.Sprintf("max-length would be %d", after.length), remedy: drainRemedy, exact: true,
			cost: func(r report) int64 { return *r.Messages - after.length },
		})
	}
	if isCut(before.bytes, after.bytes) {
		c := cut{cause: fmt.Sprintf("max-length-bytes would be %d", after.bytes), remedy: drainRemedy, detailed: true}
		c.cost = allUnless(func(r report) bool { return r.Bytes != nil && *r.Bytes <= after.bytes })
		if queueType == QueueStream {
			c.cost, c.remedy = allUnless(hasOneSegment), ""
		}
		found = append(found, c)
	}
	if after.ageSeconds < before.ageSeconds {
		found = append(found, cut{
			cause: fmt.Sprintf("max-age would be %ds", after.ageSeconds), detailed: true, cost: allUnless(hasOneSegment),
		})
	}
	if after.expiresMilliseconds < before.expiresMilliseconds {
		found = append(found, cut{
			cause:  fmt.Sprintf("it has no consumer, and expires would delete it after %d ms", after.expiresMilliseconds),
			remedy: drainRemedy, detailed: true, exact: true,
			cost: allUnless(func(r report) bool { return r.Consumers != nil && *r.Consumers > 0 }),
		})
	}
	if after.deliveries < before.deliveries {
		found = append(found, cut{
			cause:  fmt.Sprintf("they are unacknowledged, and delivery-limit would be %d when they return", after.deliveries),
			remedy: "Let its consumers settle what they have first.",
			cost:   func(r report) int64 { return r.Unacknowledged },
		})
	}
	if before.keepsDeadLetters && !after.keepsDeadLetters {
		found = append(found, cut{
			cause:  "they are dead letters that await their target, and dead-lettering would no longer be at-least-once",
			remedy: "Let the dead-letter exchange route them first.", detailed: true, exact: true,
			cost: func(r report) int64 { return *cmp.Or(r.DeadLetters, r.Messages) },
		})
	}
	return found
}

const drainRemedy = "Let its consumers drain it first, or keep the pattern from matching it."

func allUnless(isSafe func(report) bool) func(report) int64 {
	return func(r report) int64 {
		if isSafe(r) {
			return 0
		}
		return *r.Messages
	}
}

// hasOneSegment is true of a stream that retention cannot shorten: it takes whole segments, and never the last.
func hasOneSegment(r report) bool { return r.Segments != nil && *r.Segments <= 1 }

// firstDiscard returns what the first of the cuts that costs anything does to a queue.
func firstDiscard(cuts []cut, r report) (Discard, bool) {
	for _, c := range cuts {
		discard := Discard{Place: fmt.Sprintf("queue %q", r.Name), Cause: c.cause, Remedy: c.remedy, AtMost: !c.exact}
		if !r.isKnown() {
			discard.Place += fmt.Sprintf(" (state %q), which reports no count", r.State)
			return discard, true
		}
		if discard.Messages = c.cost(r); *r.Messages > 0 && discard.Messages > 0 {
			return discard, true
		}
	}
	return Discard{}, false
}
