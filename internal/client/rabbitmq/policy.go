package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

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
	policy, err := fetch[Policy](ctx, c, get(string(kind), vhost, name))
	return policy, c.blameMissingVhost(ctx, vhost, err)
}

// ListPolicies lists the policies of a vhost, or of all if it is empty.
func (c *Client) ListPolicies(ctx context.Context, kind PolicyKind, vhost string) client.Listing[Policy] {
	return listInVhost[Policy](ctx, c, get(string(kind)), vhost)
}

// PutPolicy creates or changes a policy.
func (c *Client) PutPolicy(ctx context.Context, kind PolicyKind, policy Policy) error {
	return c.do(ctx, put(policy, string(kind), policy.Vhost, policy.Name))
}

// DeletePolicy deletes a policy.
func (c *Client) DeletePolicy(ctx context.Context, kind PolicyKind, vhost, name string) error {
	return c.blameMissingVhost(ctx, vhost, c.do(ctx, remove(string(kind), vhost, name)))
}

// blameMissingVhost is for 3.13, which answers 500 about an operator policy whose vhost is gone.
func (c *Client) blameMissingVhost(ctx context.Context, vhost string, err error) error {
	if failure, ok := errors.AsType[*client.Error](err); !ok ||
		failure.Code != statusCode(http.StatusInternalServerError) {
		return err
	}
	_, absence := c.FindVhost(ctx, vhost)
	return cmp.Or(absence, err)
}
