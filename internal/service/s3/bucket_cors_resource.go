package s3

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// @Resource("datatier_s3_bucket_cors")
func newBucketCORSResource() framework.Type[*s3.Client] {
	var r bucketCORSResource
	return framework.Resource[*s3.Client, bucketCORSResourceModel, s3.CORS]{
		Schema:      r.schema(),
		Key:         []string{attrBucket},
		LivesOn:     func(m *bucketCORSResourceModel) []hold.Path { return inBucket(m.Bucket) },
		Find:        r.find,
		Flatten:     flattenBucketCORS,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: []framework.ListFilter{bucketFilter()},
	}
}

type bucketCORSResource struct{}

type bucketCORSResourceModel struct {
	Bucket types.String `tfsdk:"bucket"`
	Rules  types.List   `tfsdk:"rule"`
}

type corsRuleModel struct {
	ID            types.String      `tfsdk:"id"`
	Origins       types.Set         `tfsdk:"allowed_origins"`
	Methods       types.Set         `tfsdk:"allowed_methods"`
	Headers       types.Set         `tfsdk:"allowed_headers"`
	ExposeHeaders types.Set         `tfsdk:"expose_headers"`
	MaxAge        semantic.Duration `tfsdk:"max_age"`
}

func (bucketCORSResource) schema() schema.Schema {
	const maxRules = 100
	methods := []string{"GET", "HEAD", "PUT", "POST", "DELETE"}
	word := attribute.Check(s3.CheckHeaderValue)
	atLeastOne := func(description string, check validator.String) schema.Attribute {
		set := attribute.RequiredStringSet(description, check)
		set.Validators = append(set.Validators, setvalidator.SizeAtLeast(1))
		return set
	}
	return schema.Schema{
		MarkdownDescription: "All of a bucket's rules for requests that browsers send from other origins. " +
			"MinIO's community edition lacks them.",
		Attributes: map[string]schema.Attribute{attrBucket: bucketAttribute("The bucket.")},
		Blocks: ruleBlock("One rule. The first that matches a request applies.", maxRules, map[string]schema.Attribute{
			"id":              attribute.OptionalString("A name for the rule.", stringvalidator.LengthBetween(1, 255)),
			"allowed_origins": atLeastOne("The origins, such as `https://shop.example.com`. Each may have one `*`.", word),
			"allowed_methods": atLeastOne("The methods. "+attribute.OneOf(methods...), stringvalidator.OneOf(methods...)),
			"allowed_headers": attribute.StringSet("The headers that a request may have. Each may have one `*`.", word),
			"expose_headers":  attribute.StringSet("The headers of the answer that a script may read.", word),
			"max_age": attribute.Duration("How long a browser may remember the answer to its preflight request, in whole "+
				"seconds and at least `\"1s\"`. Unset, the browser decides.",
				attribute.PositiveDuration(), attribute.Check(checkWholeSeconds)),
		}),
	}
}

func (bucketCORSResource) find(ctx context.Context, c *s3.Client, m *bucketCORSResourceModel) (s3.CORS, error) {
	return c.FindCORS(ctx, m.Bucket.ValueString())
}

func (bucketCORSResource) create(ctx context.Context, c *s3.Client, plan *bucketCORSResourceModel) error {
	wanted, err := expandBucketCORS(ctx, plan)
	if err != nil {
		return err
	}
	return c.CreateCORS(ctx, wanted)
}

func (bucketCORSResource) update(ctx context.Context, c *s3.Client, _, plan *bucketCORSResourceModel) error {
	wanted, err := expandBucketCORS(ctx, plan)
	if err != nil {
		return err
	}
	return c.SetCORS(ctx, wanted)
}

func (bucketCORSResource) delete(ctx context.Context, c *s3.Client, state *bucketCORSResourceModel) error {
	return c.DeleteCORS(ctx, state.Bucket.ValueString())
}

func (bucketCORSResource) list(ctx context.Context, c *s3.Client, filter framework.Filter) client.Listing[s3.CORS] {
	return listFromBuckets(ctx, c, filter, c.FindCORS)
}

func expandBucketCORS(ctx context.Context, m *bucketCORSResourceModel) (s3.CORS, error) {
	cors := s3.CORS{Bucket: m.Bucket.ValueString()}
	rules, err := convert.Objects[corsRuleModel](ctx, m.Rules)
	for _, rule := range rules {
		cors.Rules = append(cors.Rules, expandCORSRule(rule))
	}
	return cors, err
}

func expandCORSRule(m corsRuleModel) s3.CORSRule {
	return s3.CORSRule{
		ID:            m.ID.ValueString(),
		Origins:       convert.Strings(m.Origins),
		Methods:       convert.Strings(m.Methods),
		Headers:       convert.Strings(m.Headers),
		ExposeHeaders: convert.Strings(m.ExposeHeaders),
		MaxAge:        convert.Duration(m.MaxAge),
	}
}

func flattenBucketCORS(ctx context.Context, cors s3.CORS, m *bucketCORSResourceModel) error {
	m.Bucket = types.StringValue(cors.Bucket)
	return flattenRules(ctx, &m.Rules, cors.Rules, func(rule s3.CORSRule, m *corsRuleModel) {
		m.ID = convert.StringOrNull(rule.ID)
		m.Origins, m.Methods = convert.Set(rule.Origins), convert.Set(rule.Methods)
		m.Headers = convert.OptionalSet(m.Headers, rule.Headers)
		m.ExposeHeaders = convert.OptionalSet(m.ExposeHeaders, rule.ExposeHeaders)
		m.MaxAge = convert.OptionalDuration(m.MaxAge, rule.MaxAge)
	})
}

func checkWholeSeconds(text string) error {
	if duration, err := length.Parse(text); err == nil && duration%time.Second != 0 {
		return errors.New("it must be whole seconds")
	}
	return nil
}
