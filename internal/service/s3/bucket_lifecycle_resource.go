package s3

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Resource("datatier_s3_bucket_lifecycle")
func newBucketLifecycleResource() framework.Type[*s3.Client] {
	var r bucketLifecycleResource
	return framework.Resource[*s3.Client, bucketLifecycleResourceModel, s3.Lifecycle]{
		Schema:      r.schema(),
		Key:         []string{attrBucket},
		LivesOn:     func(m *bucketLifecycleResourceModel) []hold.Path { return inBucket(m.Bucket) },
		Validate:    r.validate,
		Find:        r.find,
		Flatten:     flattenBucketLifecycle,
		Container:   func(m *bucketLifecycleResourceModel) string { return m.Bucket.ValueString() },
		Check:       r.check,
		Discards:    r.discards,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: []framework.ListFilter{bucketFilter()},
	}
}

type bucketLifecycleResource struct{}

type bucketLifecycleResourceModel struct {
	Bucket types.String `tfsdk:"bucket"`
	Rules  types.List   `tfsdk:"rule"`
	Others types.Set    `tfsdk:"other_settings"`

	private.Notes[lifecycleNotes] `tfsdk:"-"`
}

type lifecycleNotes struct {
	// WithBucket says that the same configuration has the bucket, and so may destroy both in one plan. That plan comes
	// to the lifecycle first, so only an earlier run can tell.
	WithBucket bool `json:"with_bucket,omitempty"`
}

func (bucketLifecycleResource) schema() schema.Schema {
	const maxRules = 1000
	return schema.Schema{
		MarkdownDescription: "All of a bucket's rules for expiring objects, old versions and unfinished uploads.\n\n" +
			"A rule covers the objects that exist. So one that would expire any now, beyond what the present rules do, " +
			fmt.Sprintf("needs `allow_data_loss`. The provider examines up to %d versions for each rule, and the tags of %d. ",
				s3.MaxExamined, s3.MaxTagsExamined) +
			"Past that, it asks for `allow_data_loss` too, unless the bucket is younger than the expiry.\n\n" +
			"SeaweedFS never lifts the expiry of an object that was written without versioning. So there, removing or " +
			"relaxing a rule that covers one needs `allow_data_loss` as well.",
		Attributes: map[string]schema.Attribute{
			attrBucket: bucketAttribute("The bucket."),
			"other_settings": schema.SetAttribute{
				MarkdownDescription: "What the server's rules have and `rule` cannot express, in words. " +
					"A plan shows these being removed, and the apply removes them.",
				ElementType: types.StringType,
				Computed:    true,
				Default:     setdefault.StaticValue(convert.Set(nil)),
			},
		},
		Blocks: ruleBlock("One rule. It needs at least one expiry, abort or transition.",
			maxRules, lifecycleRuleAttributes()),
	}
}

func (bucketLifecycleResource) validate(ctx context.Context, m *bucketLifecycleResourceModel) error {
	rules, err := convert.Objects[lifecycleRuleModel](ctx, m.Rules)
	if err != nil {
		return err
	}
	return report.AttributeError(attrRule, checkLifecycleRules(rules))
}

func (bucketLifecycleResource) find(
	ctx context.Context, c *s3.Client, m *bucketLifecycleResourceModel,
) (s3.Lifecycle, error) {
	if c.IsClaimed(m.Bucket.ValueString()) {
		m.Notes.Set(lifecycleNotes{WithBucket: true})
	}
	return c.FindLifecycle(ctx, m.Bucket.ValueString())
}

func (bucketLifecycleResource) check(
	ctx context.Context, c *s3.Client, change framework.Change[bucketLifecycleResourceModel],
) error {
	plan := change.Planned
	if plan == nil || !convert.Known(plan.Bucket, plan.Rules) {
		return nil
	}
	wanted, err := expandBucketLifecycle(ctx, plan)
	return report.AttributeError(attrRule, cmp.Or(err, c.CheckLifecycle(wanted)))
}

func (r bucketLifecycleResource) discards(
	ctx context.Context, c *s3.Client, change framework.Change[bucketLifecycleResourceModel],
) ([]framework.Loss, error) {
	plan := change.Planned
	switch {
	case plan == nil:
		return r.deleteDiscards(ctx, c, change)
	case plan.Bucket.IsUnknown():
		return nil, nil
	case !convert.Known(plan.Rules):
		_, found, err := c.FindData(ctx, plan.Bucket.ValueString())
		if !found {
			return nil, err
		}
		return []framework.Loss{{Attribute: attrRule, What: "objects that are old enough", Undecided: true}}, nil
	}
	wanted, err := expandBucketLifecycle(ctx, plan)
	if err != nil {
		return nil, err
	}
	expiring, err := c.FindExpiring(ctx, wanted)
	return expiryLosses(expiring, nil), err
}

// deleteDiscards is about objects that would go on expiring, which matters only if their bucket stays.
func (bucketLifecycleResource) deleteDiscards(
	ctx context.Context, c *s3.Client, change framework.Change[bucketLifecycleResourceModel],
) ([]framework.Loss, error) {
	bucket := change.Prior.Bucket
	var ifKept hold.Path
	if change.Prior.Notes.Get().WithBucket {
		ifKept = inBucket(bucket)[0]
	}
	switch {
	case !change.AtPlan && (change.Replacing || ifKept != nil):
		return nil, nil // Only the plan knows what follows.
	case change.Replacing && change.Counterpart.Bucket.Equal(bucket):
		return nil, nil // The create is compared with the present rules.
	}
	expiring, err := c.FindExpiring(ctx, s3.Lifecycle{Bucket: bucket.ValueString()})
	return expiryLosses(expiring, ifKept), err
}

func expiryLosses(expiring []s3.Expiring, ifKept hold.Path) []framework.Loss {
	var losses []framework.Loss
	for _, e := range expiring {
		count := report.Count(e.AtLeast, "object or old version", "objects or old versions")
		loss := framework.Loss{Attribute: attrRule, IfKept: ifKept}
		loss.What = fmt.Sprintf("at least %s, such as %q (id = %q)", count, e.Example, e.Rule)
		if e.Stored {
			loss.What = fmt.Sprintf("objects that no rule expires by then, such as %q: SeaweedFS has stored "+
				"the expiry of the present rule %q on each, and does not lift it", e.Example, e.Rule)
			loss.Remedy = "To keep the objects, allow the change and upload them again after it."
		}
		losses = append(losses, loss)
	}
	return losses
}

func (bucketLifecycleResource) create(ctx context.Context, c *s3.Client, plan *bucketLifecycleResourceModel) error {
	wanted, err := expandBucketLifecycle(ctx, plan)
	if err != nil {
		return err
	}
	return c.CreateLifecycle(ctx, wanted)
}

func (bucketLifecycleResource) update(ctx context.Context, c *s3.Client, _, plan *bucketLifecycleResourceModel) error {
	wanted, err := expandBucketLifecycle(ctx, plan)
	if err != nil {
		return err
	}
	return c.SetLifecycle(ctx, wanted)
}

func (bucketLifecycleResource) delete(ctx context.Context, c *s3.Client, state *bucketLifecycleResourceModel) error {
	return c.DeleteLifecycle(ctx, state.Bucket.ValueString())
}

func (bucketLifecycleResource) list(
	ctx context.Context, c *s3.Client, filter framework.Filter,
) client.Listing[s3.Lifecycle] {
	return client.Filter(listFromBuckets(ctx, c, filter, c.FindLifecycle), func(lifecycle s3.Lifecycle) bool {
		rules := make([]lifecycleRuleModel, len(lifecycle.Rules))
		for i, rule := range lifecycle.Rules {
			flattenLifecycleRule(rule, &rules[i])
		}
		reasons := lifecycle.Others
		if err := checkLifecycleRules(rules); err != nil && len(reasons) == 0 {
			reasons = []string{err.Error()}
		}
		if len(reasons) > 0 {
			report.LeaveOut(ctx, "the lifecycle of the bucket %q: %s", lifecycle.Bucket, strings.Join(reasons, "; "))
		}
		return len(reasons) == 0
	})
}

func expandBucketLifecycle(ctx context.Context, m *bucketLifecycleResourceModel) (s3.Lifecycle, error) {
	lifecycle := s3.Lifecycle{Bucket: m.Bucket.ValueString()}
	rules, err := convert.Objects[lifecycleRuleModel](ctx, m.Rules)
	for _, rule := range rules {
		lifecycle.Rules = append(lifecycle.Rules, expandLifecycleRule(rule))
	}
	return lifecycle, err
}

func flattenBucketLifecycle(ctx context.Context, lifecycle s3.Lifecycle, m *bucketLifecycleResourceModel) error {
	m.Bucket, m.Others = types.StringValue(lifecycle.Bucket), convert.Set(lifecycle.Others)
	return flattenRules(ctx, &m.Rules, lifecycle.Rules, flattenLifecycleRule)
}
