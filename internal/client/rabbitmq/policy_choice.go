package rabbitmq

import (
	"cmp"
	"slices"
)

// unsupportedKeys are the keys that keep a whole policy from applying to a type of queue.
var unsupportedKeys = map[string][]string{
	QueueClassic: {
		"dead-letter-strategy", "delivery-limit", "initial-cluster-size", "max-age", "max-in-memory-bytes",
		"max-in-memory-length", "stream-max-segment-size-bytes", "target-group-size",
	},
	QueueQuorum: {
		"ha-mode", "ha-params", "ha-promote-on-failure", "ha-promote-on-shutdown", "ha-sync-mode",
		"initial-cluster-size", "max-age", "max-priority", "queue-master-locator", "queue-mode",
		"stream-max-segment-size-bytes",
	},
	QueueStream: {
		"dead-letter-exchange", "dead-letter-routing-key", "dead-letter-strategy", "delivery-limit", "expires",
		"ha-mode", "ha-params", "ha-promote-on-failure", "ha-promote-on-shutdown", "ha-sync-mode",
		"max-in-memory-bytes", "max-in-memory-length", "max-length", "max-priority", "message-ttl", "overflow",
		"queue-master-locator", "queue-mode", "target-group-size",
	},
}

// targetNames are the values of apply-to that select a target, beside "all".
var targetNames = map[string][]string{
	DestinationExchange: {"exchanges"},
	QueueClassic:        {"queues", "classic_queues"},
	QueueQuorum:         {"queues", "quorum_queues"},
	QueueStream:         {"queues", "streams"},
}

// target is what a policy may apply to. Its kind is a type of queue, or DestinationExchange.
type target struct{ kind, name string }

func (p Policy) selects(kind string) bool {
	return p.ApplyTo == "all" || slices.Contains(targetNames[kind], p.ApplyTo)
}

// policies are all those of a vhost.
type policies map[PolicyKind][]Policy

// with returns the policies as they are after a change.
func (p policies) with(change PolicyChange) policies {
	changed := policies{UserPolicy: p[UserPolicy], OperatorPolicy: p[OperatorPolicy]}
	changed[change.Kind] = slices.DeleteFunc(slices.Clone(p[change.Kind]), change.concerns)
	if change.Written != nil {
		changed[change.Kind] = append(changed[change.Kind], *change.Written)
	}
	return changed
}

// effective is the pair of policies that a target has. Either may be the zero Policy.
type effective struct{ user, operator Policy }

// transition is one way in which a change may move a target from one pair of policies to another.
type transition struct{ before, after effective }

// chooser gives targets their policies as the server does.
type chooser struct {
	patterns patterns
	// version3 is set for RabbitMQ 3.
	version3 bool
}

func (c chooser) applies(policy Policy, to target) verdict {
	unsupported := policy.setsAny(unsupportedKeys[to.kind]...) ||
		c.version3 && to.kind == QueueClassic && policy.setsAny("queue-leader-locator")
	if !policy.selects(to.kind) || unsupported {
		return noMatch
	}
	return c.patterns.match(policy.Pattern, to.name)
}

// candidates returns each policy that the server may choose, with the zero Policy for none.
// There are several where priorities tie, or where a pattern cannot be read here.
func (c chooser) candidates(all []Policy, to target) []Policy {
	var found []Policy
	var certain *Policy
	byRank := func(a, b Policy) int { return cmp.Compare(b.Priority, a.Priority) }
	for _, policy := range slices.SortedStableFunc(slices.Values(all), byRank) {
		if certain != nil && policy.Priority < certain.Priority {
			break
		}
		applies := c.applies(policy, to)
		if applies != noMatch {
			found = append(found, policy)
		}
		if applies == certainMatch {
			certain = &policy
		}
	}
	if certain == nil {
		found = append(found, Policy{})
	}
	return found
}

// transitions returns the ways in which a change may give a target other policies.
func (c chooser) transitions(current policies, change PolicyChange, to target) []transition {
	changed := current.with(change)
	isReached := func(p Policy) bool { return change.concerns(p) && c.applies(p, to) != noMatch }
	if !slices.ContainsFunc(current[change.Kind], isReached) && !slices.ContainsFunc(changed[change.Kind], isReached) {
		return nil
	}
	before, after := c.candidates(current[change.Kind], to), c.candidates(changed[change.Kind], to)
	// Among the same rivals the server chooses as it did, whichever that was.
	sameRivals := slices.EqualFunc(slices.SortedFunc(slices.Values(before), byName),
		slices.SortedFunc(slices.Values(after), byName),
		func(a, b Policy) bool { return a.Name == b.Name && a.Pattern == b.Pattern && a.Priority == b.Priority })

	var found []transition
	for _, was := range before {
		for _, is := range after {
			if was.equals(is) || !change.concerns(was) && !change.concerns(is) || sameRivals && was.Name != is.Name {
				continue
			}
			found = append(found, c.besideOtherKind(current, change.Kind, was, is, to)...)
		}
	}
	return found
}

func (c chooser) besideOtherKind(current policies, kind PolicyKind, was, is Policy, to target) []transition {
	var found []transition
	if kind == UserPolicy {
		for _, operator := range c.candidates(current[OperatorPolicy], to) {
			found = append(found, transition{effective{was, operator}, effective{is, operator}})
		}
		return found
	}
	for _, user := range c.candidates(current[UserPolicy], to) {
		found = append(found, transition{effective{user, was}, effective{user, is}})
	}
	return found
}

func byName(a, b Policy) int { return cmp.Compare(a.Name, b.Name) }
