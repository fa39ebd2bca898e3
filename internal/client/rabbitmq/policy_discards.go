package rabbitmq

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// PolicyChange is the writing of a policy, the deletion of one, or both in one step.
type PolicyChange struct {
	Kind  PolicyKind
	Vhost string
	// Written may be nil, and Deleted, which is a name, may be empty.
	Written *Policy
	Deleted string
}

func (c PolicyChange) concerns(policy Policy) bool {
	return policy.Name != "" && (policy.Name == c.Deleted || c.Written != nil && policy.Name == c.Written.Name)
}

// pendingChanges are the changes of policies that a client has judged, and so may be about to make.
// Two that are each harmless can together hand a queue to a third policy.
type pendingChanges struct {
	mutex   sync.Mutex
	byVhost map[string][]PolicyChange
}

// add records a change in place of any other to the same policy, and returns the rest.
func (p *pendingChanges) add(change PolicyChange) []PolicyChange {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	others := slices.DeleteFunc(slices.Clone(p.byVhost[change.Vhost]), func(other PolicyChange) bool {
		overlaps := change.concerns(Policy{Name: other.Deleted}) || other.Written != nil && change.concerns(*other.Written)
		return other.Kind == change.Kind && overlaps
	})
	if p.byVhost == nil {
		p.byVhost = map[string][]PolicyChange{}
	}
	p.byVhost[change.Vhost] = append(slices.Clone(others), change)
	return others
}

// ListPolicyDiscards returns what a change of policies would cost, by itself or after the others that were judged.
func (c *Client) ListPolicyDiscards(ctx context.Context, change PolicyChange) ([]Discard, error) {
	pending := c.pendingPolicies.add(change)
	current, err := c.listAllPolicies(ctx, change)
	if err != nil {
		return nil, err
	}
	starts := []policies{current}
	if len(pending) > 0 {
		later := current
		for _, other := range pending {
			later = later.with(other)
		}
		starts = append(starts, later)
	}

	var involved []Policy
	for _, start := range append(starts, current.with(change)) {
		involved = slices.Concat(involved, start[UserPolicy], start[OperatorPolicy])
	}
	var ofQueues, ofLinks []Discard
	if slices.ContainsFunc(involved, func(p Policy) bool { return p.setsAny(retentionKeys...) }) {
		ofQueues, err = c.listQueueDiscards(ctx, starts, change)
	}
	if err == nil && slices.ContainsFunc(current[UserPolicy], Policy.federates) {
		ofLinks, err = c.listRestartDiscards(ctx, current, change)
	}
	return append(ofQueues, ofLinks...), err
}

func (c *Client) listAllPolicies(ctx context.Context, change PolicyChange) (policies, error) {
	var users, operators []Policy
	err := client.Together(client.Into(&users, c.ListPolicies(ctx, UserPolicy, change.Vhost)), func() (err error) {
		operators, err = client.Collect(c.ListPolicies(ctx, OperatorPolicy, change.Vhost))
		if errors.Is(err, client.ErrPermission) && change.Kind == UserPolicy {
			// A policymaker may not read them, and their limits hold both before and after its change.
			return nil
		}
		return err
	})
	return policies{UserPolicy: users, OperatorPolicy: operators}, err
}

func (c *Client) listQueueDiscards(ctx context.Context, starts []policies, change PolicyChange) ([]Discard, error) {
	choose := chooser{patterns: patterns{}, version3: !c.Product().AtLeast("4.0")}
	byQueue, detailed := map[string][]cut{}, false
	for queue, err := range c.ListQueues(ctx, change.Vhost) {
		if err != nil {
			return nil, err
		}
		if found := choose.cuts(starts, change, queue); len(found) > 0 {
			byQueue[queue.Name] = found
			detailed = detailed || slices.ContainsFunc(found, func(c cut) bool { return c.detailed })
		}
	}
	if len(byQueue) == 0 {
		return nil, nil
	}

	reports, err := c.measureQueues(ctx, change.Vhost, detailed, func(name string) bool { return byQueue[name] != nil })
	var discards []Discard
	for _, r := range reports {
		if discard, costs := firstDiscard(byQueue[r.Name], r); costs {
			discards = append(discards, discard)
		}
	}
	return discards, err
}

// cuts returns the ways in which a change, made from any of the starts, may have a queue keep less.
func (c chooser) cuts(starts []policies, change PolicyChange, queue Queue) []cut {
	var found []cut
	for _, start := range starts {
		for _, t := range c.transitions(start, change, target{queue.Type, queue.Name}) {
			before, after := retentionOf(queue, t.before, c.version3), retentionOf(queue, t.after, c.version3)
			for _, one := range cuts(queue.Type, before, after) {
				if heir := t.after.user; change.Kind == UserPolicy && heir.Name != "" && !change.concerns(heir) {
					one.cause = "it would fall to policy " + strconv.Quote(heir.Name) + ", and " + one.cause
				}
				found = append(found, one)
			}
		}
	}
	return found
}

// listRestartDiscards is for federated exchanges, whose links stop at any change to their policies.
func (c *Client) listRestartDiscards(ctx context.Context, current policies, change PolicyChange) ([]Discard, error) {
	choose := chooser{patterns: patterns{}}
	stop := linkStop{vhost: change.Vhost, resumes: true}
	for exchange, err := range c.ListExchanges(ctx, change.Vhost) {
		if err != nil {
			return nil, err
		}
		for _, t := range choose.transitions(current, change, target{DestinationExchange, exchange.Name}) {
			if t.before.user.federates() {
				stop.exchanges = append(stop.exchanges, exchange.Name)
				stop.resumes = stop.resumes && t.after.user.federates()
			}
		}
	}
	if len(stop.exchanges) == 0 {
		return nil, nil
	}
	return c.listLinkDiscards(ctx, stop)
}
