package rabbitmq

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_rabbitmq_policy")
func newPolicyResource() framework.Type[*rabbitmq.Client] {
	return policyResource{
		kind: rabbitmq.UserPolicy,
		description: "A policy, which gives settings to the queues and exchanges that it matches, and changes them in " +
			"place. Of the policies that match, only the one with the highest priority applies.",
		targets: []string{"all", "exchanges", "queues", "classic_queues", "quorum_queues", "streams"},
	}.definition()
}

func (r policyResource) definition() framework.Type[*rabbitmq.Client] {
	return framework.Resource[*rabbitmq.Client, policyResourceModel, rabbitmq.Policy]{
		Schema:      r.schema(),
		Key:         []string{attrVhost, names.AttrName},
		Find:        r.find,
		Flatten:     flattenPolicy,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		LivesOn:     func(m *policyResourceModel) []hold.Path { return inVhost(m.Vhost) },
		Check:       r.check,
		Discards:    r.discards,
		Container:   func(m *policyResourceModel) string { return m.Vhost.ValueString() },
		Swap:        r.swap,
		Opaque:      []string{attrDefinition},
	}
}

// policyResource serves both kinds of policy.
type policyResource struct {
	kind        rabbitmq.PolicyKind
	description string
	// targets are the values of apply_to, of which the first is the default.
	targets []string
}

type policyResourceModel struct {
	Vhost      types.String     `tfsdk:"vhost"`
	Name       types.String     `tfsdk:"name"`
	Pattern    types.String     `tfsdk:"pattern"`
	ApplyTo    semantic.Keyword `tfsdk:"apply_to"`
	Priority   types.Int64      `tfsdk:"priority"`
	Definition table            `tfsdk:"definition"`
}

func (r policyResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: r.description + "\n\nWithout `allow_data_loss`, the plan fails if creating, changing or " +
			"destroying it would cost a queue messages that it holds, or restart a federation link for which messages wait.",
		Attributes: map[string]schema.Attribute{
			attrVhost:      vhostAttribute(),
			names.AttrName: attribute.RequiredString("The policy's name.", validName()),
			attrPattern:    attribute.RequiredString("A regular expression (PCRE) that is sought anywhere in the names."),
			attrApplyTo:    attribute.WithDefault(attribute.Keyword("What it can match.", r.targets...), r.targets[0]),
			attrPriority:   attribute.Int64("Its rank among the policies that match.", 0),
			attrDefinition: attribute.Required(tableAttribute(
				"The settings, at least one, such as `max-length`.",
				wholeNumbers("max-length", "max-length-bytes", "message-ttl", "expires", "delivery-limit"),
				attribute.CheckOpaque(checkDefinition),
			)),
		},
	}
}

func (r policyResource) check(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[policyResourceModel],
) error {
	if err := c.CheckPoliciesEditable(r.kind); err != nil || change.Planned == nil {
		return err
	}
	return report.AttributeError(attrDefinition, c.CheckPolicy(ctx, r.kind, expandPolicy(change.Planned)))
}

func (r policyResource) discards(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[policyResourceModel],
) ([]framework.Loss, error) {
	ctx = countingFor(ctx, change)
	old, plan := cmp.Or(change.Prior, change.Counterpart), change.Planned
	if plan != nil && !convert.Known(plan.Vhost, plan.Name, plan.Pattern, plan.ApplyTo, plan.Priority, plan.Definition) {
		return undecidedPolicyLosses(ctx, c, plan.Vhost)
	}
	var discards []rabbitmq.Discard
	for _, step := range policyChanges(r.kind, old, plan) {
		found, err := c.ListPolicyDiscards(ctx, step)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		discards = append(discards, found...)
	}
	return lossesOf(cmp.Or(changedPolicyAttribute(old, plan), anyChanged(change)), discards), nil
}

func (r policyResource) find(
	ctx context.Context, c *rabbitmq.Client, model *policyResourceModel,
) (rabbitmq.Policy, error) {
	policy, err := findPolicy(ctx, c, r.kind, model.Vhost.ValueString(), model.Name.ValueString())
	if err != nil {
		return policy, err
	}
	return r.asDeclared(ctx, c, policy, expandTable(model.Definition))
}

func (r policyResource) create(ctx context.Context, c *rabbitmq.Client, plan *policyResourceModel) error {
	return c.PutPolicy(ctx, r.kind, expandPolicy(plan))
}

func (r policyResource) update(ctx context.Context, c *rabbitmq.Client, _, plan *policyResourceModel) error {
	return r.create(ctx, c, plan)
}

// swap writes first, so that no queue falls to another policy in between.
func (r policyResource) swap(ctx context.Context, c *rabbitmq.Client, prior, plan *policyResourceModel) error {
	if err := r.create(ctx, c, plan); err != nil || prior.Vhost.Equal(plan.Vhost) && prior.Name.Equal(plan.Name) {
		return err
	}
	return client.IgnoreNotFound(r.delete(ctx, c, prior))
}

func (r policyResource) delete(ctx context.Context, c *rabbitmq.Client, state *policyResourceModel) error {
	return c.DeletePolicy(ctx, r.kind, state.Vhost.ValueString(), state.Name.ValueString())
}

func (r policyResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Policy] {
	return client.Fetch(func() ([]rabbitmq.Policy, error) {
		policies, err := client.Collect(client.Filter(c.ListPolicies(ctx, r.kind, filter[attrVhost]), isUserMade))
		for i := 0; i < len(policies) && err == nil; i++ {
			policies[i], err = r.asDeclared(ctx, c, policies[i], nil)
		}
		return policies, err
	})
}

// asDeclared takes out what a cloud adds, which it does only to users' policies.
func (r policyResource) asDeclared(
	ctx context.Context, c *rabbitmq.Client, policy rabbitmq.Policy, declared rabbitmq.Table,
) (rabbitmq.Policy, error) {
	if r.kind == rabbitmq.OperatorPolicy {
		return policy, nil
	}
	return c.WithoutAddedKeys(ctx, policy, declared)
}

// policyChanges returns, for each vhost, what it takes to get from old to plan. Either may be nil.
func policyChanges(kind rabbitmq.PolicyKind, old, plan *policyResourceModel) []rabbitmq.PolicyChange {
	var changes []rabbitmq.PolicyChange
	if old != nil {
		changes = append(changes,
			rabbitmq.PolicyChange{Kind: kind, Vhost: old.Vhost.ValueString(), Deleted: old.Name.ValueString()})
	}
	if plan != nil {
		if old == nil || !old.Vhost.Equal(plan.Vhost) {
			changes = append(changes, rabbitmq.PolicyChange{Kind: kind, Vhost: plan.Vhost.ValueString()})
		}
		changes[len(changes)-1].Written = new(expandPolicy(plan))
	}
	return changes
}

// changedPolicyAttribute names the attribute to blame for a loss.
func changedPolicyAttribute(old, plan *policyResourceModel) string {
	switch {
	case plan == nil:
		return ""
	case old == nil || old.Definition.Canonical() != plan.Definition.Canonical():
		return attrDefinition
	case !old.Pattern.Equal(plan.Pattern):
		return attrPattern
	case old.ApplyTo.Canonical() != plan.ApplyTo.Canonical():
		return attrApplyTo
	case !old.Priority.Equal(plan.Priority):
		return attrPriority
	case !old.Vhost.Equal(plan.Vhost):
		return attrVhost
	}
	return names.AttrName
}

func undecidedPolicyLosses(ctx context.Context, c *rabbitmq.Client, vhost types.String) ([]framework.Loss, error) {
	if vhost.IsUnknown() {
		return nil, nil
	}
	held, err := describeQueuedMessages(ctx, c, vhost.ValueString())
	if held == "" {
		// A queue that cannot be counted may be one that the policy turns out not to match.
		if errors.Is(err, rabbitmq.ErrUncounted) {
			return nil, nil
		}
		return nil, err
	}
	return []framework.Loss{
		{What: "messages, as the policy is not known yet and its vhost has " + held, Undecided: true},
	}, nil
}

func checkDefinition(text string) error {
	if definition, err := parseTable(text); err == nil && len(definition) == 0 {
		return errors.New("a policy needs at least one setting")
	}
	return nil
}

func expandPolicy(m *policyResourceModel) rabbitmq.Policy {
	return rabbitmq.Policy{
		Vhost:      m.Vhost.ValueString(),
		Name:       m.Name.ValueString(),
		Pattern:    m.Pattern.ValueString(),
		ApplyTo:    m.ApplyTo.Canonical(),
		Priority:   m.Priority.ValueInt64(),
		Definition: expandTable(m.Definition),
	}
}

func flattenPolicy(_ context.Context, policy rabbitmq.Policy, m *policyResourceModel) error {
	m.Vhost = types.StringValue(policy.Vhost)
	m.Name = types.StringValue(policy.Name)
	m.Pattern = types.StringValue(policy.Pattern)
	m.ApplyTo = semantic.NewKeyword(policy.ApplyTo)
	m.Priority = types.Int64Value(policy.Priority)
	m.Definition = flattenTable(m.Definition, policy.Definition)
	return nil
}
