package s3

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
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
}

func (bucketLifecycleResource) schema() schema.Schema {
	const maxRules = 1000
	return schema.Schema{
		MarkdownDescription: "All of a bucket's rules for expiring objects, old versions and unfinished uploads.\n\n" +
			"A rule covers the objects that exist. So one that would expire any now, beyond what the present rules do, " +
			fmt.Sprintf("needs `allow_data_loss`. The provider examines up to %d versions for each rule, and the tags of %d. ",
				s3.MaxExamined, s3.MaxTagsExamined) +
			"Past that, it asks for `allow_data_loss` too, unless the bucket is younger than the expiry.",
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
	return c.FindLifecycle(ctx, m.Bucket.ValueString())
}

func (bucketLifecycleResource) check(
	ctx context.Context, c *s3.Client, change framework.Change[bucketLifecycleResourceModel],
) error {
	m := cmp.Or(change.Planned, change.Prior)
	if !convert.Known(m.Bucket, m.Rules) || change.Action == framework.Deleting && change.Replacing {
		return nil
	}
	wanted, err := expandBucketLifecycle(ctx, m)
	if change.Action == framework.Deleting {
		wanted.Rules = nil
	}
	if err = cmp.Or(err, c.CheckLifecycle(wanted)); err != nil || !change.AtPlan {
		return report.AttributeError(attrRule, err)
	}
	if slices.Contains(change.ForceDestroyed, wanted.Bucket) {
		return nil // Its objects have been given up.
	}
	// Nothing tells this resource whether the same plan destroys its bucket.
	remedy := "To keep them, upload them again after the apply."
	if change.Action == framework.Deleting {
		remedy = "If the bucket stays and you want to keep them, upload them again after the apply."
	}
	lasting, err := c.FindStillExpiring(ctx, wanted)
	for _, rule := range lasting {
		report.Warn(ctx, "S3 Objects May Still Expire", "On SeaweedFS, each object under the rule %q of the bucket %q "+
			"keeps the time to live that it was given, and this change does not lift that. %s", rule.ID, wanted.Bucket, remedy)
	}
	if s3.OutOfReach(err) {
		return nil
	}
	return err
}

func (bucketLifecycleResource) discards(
	ctx context.Context, c *s3.Client, change framework.Change[bucketLifecycleResourceModel],
) ([]framework.Loss, error) {
	plan := change.Planned
	if plan == nil || plan.Bucket.IsUnknown() {
		return nil, nil
	}
	if !convert.Known(plan.Rules) {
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
	var losses []framework.Loss
	for _, e := range expiring {
		count := report.Count(e.AtLeast, "object or old version", "objects or old versions")
		what := fmt.Sprintf("at least %s, such as %q (id = %q)", count, e.Example, e.Rule)
		losses = append(losses, framework.Loss{Attribute: attrRule, What: what})
	}
	return losses, err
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
