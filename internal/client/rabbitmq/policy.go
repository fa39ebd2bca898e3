package rabbitmq

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// PolicyKind tells users' policies from operators', which override them.
type PolicyKind string

// The kinds of policy.
const (
	UserPolicy     PolicyKind = "policies"
	OperatorPolicy PolicyKind = "operator-policies"
)

// Policy gives settings to the queues and exchanges whose names match a pattern.
type Policy struct {
	Vhost      string `json:"vhost"`
	Name       string `json:"name"`
	Pattern    string `json:"pattern"`
	ApplyTo    string `json:"apply-to"`
	Priority   int64  `json:"priority"`
	Definition Table  `json:"definition"`
}

func (p Policy) setsAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return p.Definition[key] != nil })
}

func (p Policy) federates() bool {
	return p.setsAny("federation-upstream", "federation-upstream-set", "federation-upstream-pattern")
}

func (p Policy) equals(other Policy) bool {
	return p.Name == other.Name && p.Pattern == other.Pattern && p.ApplyTo == other.ApplyTo &&
		p.Priority == other.Priority && p.Definition.String() == other.Definition.String()
}

// FindPolicy finds a policy.
func (c *Client) FindPolicy(ctx context.Context, kind PolicyKind, vhost, name string) (Policy, error) {
	if c.CheckPoliciesEditable(kind) != nil {
		// Such a server refuses even to show a single one.
		named := client.Filter(c.ListPolicies(ctx, kind, vhost), func(p Policy) bool { return p.Name == name })
		policy, err := client.First(named, fmt.Sprintf("operator policy %q", name))
		return policy, c.blameMissingVhost(ctx, vhost, err)
	}
	policy, err := fetch[Policy](ctx, c, get(string(kind), vhost, name))
	return policy, c.blameMissingVhost(ctx, vhost, err)
}

// ListPolicies lists the policies of a vhost, or of all if it is empty.
func (c *Client) ListPolicies(ctx context.Context, kind PolicyKind, vhost string) client.Listing[Policy] {
	return listInVhost[Policy](ctx, c, get(string(kind)), vhost)
}

// CheckPoliciesEditable refuses any change to a kind of policy that the server's configuration locks.
func (c *Client) CheckPoliciesEditable(kind PolicyKind) error {
	if known := c.abilities.Load(); kind == OperatorPolicy && known != nil && known.operatorPoliciesLocked {
		return client.Errorf(client.ErrUnsupported, "the server's configuration forbids changes to operator policies").
			WithRemedy("Set management.restrictions.operator_policy_changes.disabled = false in it, and restart the " +
				"server. Amazon MQ forbids them by default.")
	}
	return nil
}

// CheckPolicy refuses a definition that the server lacks, or would not keep.
func (c *Client) CheckPolicy(ctx context.Context, kind PolicyKind, policy Policy) error {
	for _, key := range slices.Sorted(maps.Keys(policy.Definition)) {
		if strings.HasPrefix(key, "ha-") && c.Product().AtLeast("4.0") {
			return client.Errorf(client.ErrUnsupported, "%s is for mirrored queues, which %s no longer has", key, c.Product()).
				WithRemedy("Leave out the keys that start with ha-. Quorum queues and streams are replicated without them.")
		}
	}
	if kind == OperatorPolicy {
		return nil
	}
	return c.checkAmazonMirroring(ctx, policy)
}

// PutPolicy creates or changes a policy.
func (c *Client) PutPolicy(ctx context.Context, kind PolicyKind, policy Policy) error {
	alike := policy
	alike.Pattern += "(?:)"
	return c.rewriteOnCrash(ctx, c.policyWriter(kind, policy), c.policyWriter(kind, alike))
}

// DeletePolicy deletes a policy.
func (c *Client) DeletePolicy(ctx context.Context, kind PolicyKind, vhost, name string) error {
	stored, err := c.FindPolicy(ctx, kind, vhost, name)
	if err != nil {
		return err
	}
	deletion := func(ctx context.Context) error {
		return c.blameMissingVhost(ctx, vhost, c.do(ctx, remove(string(kind), vhost, name).onAnyLink()))
	}
	return c.rewriteOnCrash(ctx, deletion, c.policyWriter(kind, stored))
}

func (c *Client) policyWriter(kind PolicyKind, policy Policy) func(context.Context) error {
	return func(ctx context.Context) error {
		return c.blameMissingVhost(ctx, policy.Vhost, c.do(ctx, put(policy, string(kind), policy.Vhost, policy.Name).onAnyLink()))
	}
}

// blameMissingVhost is for 3.13, which answers 500 about an operator policy whose vhost is gone.
func (c *Client) blameMissingVhost(ctx context.Context, vhost string, err error) error {
	if !isCrash(err) {
		return err
	}
	_, absence := c.FindVhost(ctx, vhost)
	return cmp.Or(absence, err)
}
