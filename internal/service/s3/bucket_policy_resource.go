package s3

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// @Resource("datatier_s3_bucket_policy")
func newBucketPolicyResource() framework.Type[*s3.Client] {
	var r bucketPolicyResource
	return framework.Resource[*s3.Client, bucketPolicyResourceModel, s3.Policy]{
		Schema:      r.schema(),
		Key:         []string{attrBucket},
		LivesOn:     func(m *bucketPolicyResourceModel) []hold.Path { return inBucket(m.Bucket) },
		Find:        r.find,
		Flatten:     flattenBucketPolicy,
		Check:       r.check,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		Swap:        r.swap,
		GivesAccess: true,
		List:        r.list,
		ListFilters: []framework.ListFilter{bucketFilter()},
	}
}

type bucketPolicyResource struct{}

type bucketPolicyResourceModel struct {
	Bucket types.String               `tfsdk:"bucket"`
	Policy semantic.Value[policyRule] `tfsdk:"policy"`
}

// policyRule compares documents as policies.
type policyRule struct{}

func (policyRule) Canonical(text string) (string, error) { return s3.CanonicalPolicy(text) }

func (bucketPolicyResource) schema() schema.Schema {
	policy := attribute.RequiredString("The policy, as JSON. It is compared as a policy: " +
		"order and repeats do not count, a value equals a list of one, and `Id` is ignored.")
	policy.CustomType = semantic.Type[policyRule]{}
	return schema.Schema{
		MarkdownDescription: "The whole access policy of a bucket.\n\n" +
			"A policy that denies everyone, and so the provider too, the bucket or a change of its policy is refused. " +
			"If the server drops a part of a policy, the old one is put back and the apply fails.",
		Attributes: map[string]schema.Attribute{attrBucket: bucketAttribute("The bucket."), attrPolicy: policy},
	}
}

func (bucketPolicyResource) find(ctx context.Context, c *s3.Client, m *bucketPolicyResourceModel) (s3.Policy, error) {
	return c.FindPolicy(ctx, m.Bucket.ValueString())
}

func (bucketPolicyResource) check(
	_ context.Context, c *s3.Client, change framework.Change[bucketPolicyResourceModel],
) error {
	if plan := change.Planned; plan != nil && convert.Known(plan.Bucket, plan.Policy) {
		return report.AttributeError(attrPolicy, c.CheckAccess(expandBucketPolicy(plan)))
	}
	return nil
}

func (bucketPolicyResource) create(ctx context.Context, c *s3.Client, plan *bucketPolicyResourceModel) error {
	return c.CreatePolicy(ctx, expandBucketPolicy(plan))
}

func (bucketPolicyResource) update(ctx context.Context, c *s3.Client, _, plan *bucketPolicyResourceModel) error {
	return c.SetPolicy(ctx, expandBucketPolicy(plan))
}

func (bucketPolicyResource) delete(ctx context.Context, c *s3.Client, state *bucketPolicyResourceModel) error {
	return c.DeletePolicy(ctx, state.Bucket.ValueString())
}

// swap keeps -replace from lifting a Deny for a moment.
func (r bucketPolicyResource) swap(ctx context.Context, c *s3.Client, prior, plan *bucketPolicyResourceModel) error {
	if err := r.update(ctx, c, prior, plan); err != nil || prior.Bucket.Equal(plan.Bucket) {
		return err
	}
	return client.IgnoreNotFound(r.delete(ctx, c, prior))
}

func (bucketPolicyResource) list(ctx context.Context, c *s3.Client, filter framework.Filter) client.Listing[s3.Policy] {
	return listFromBuckets(ctx, c, filter, c.FindPolicy)
}

func expandBucketPolicy(m *bucketPolicyResourceModel) s3.Policy {
	return s3.Policy{Bucket: m.Bucket.ValueString(), Document: m.Policy.ValueString()}
}

// flattenBucketPolicy writes the canonical form, because a server's own may differ from one read to the next.
func flattenBucketPolicy(_ context.Context, policy s3.Policy, m *bucketPolicyResourceModel) error {
	m.Bucket = types.StringValue(policy.Bucket)
	m.Policy = semantic.New[policyRule](semantic.New[policyRule](policy.Document).Canonical())
	return nil
}
