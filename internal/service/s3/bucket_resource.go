package s3

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_s3_bucket")
func newBucketResource() framework.Type[*s3.Client] {
	var r bucketResource
	return framework.Resource[*s3.Client, bucketResourceModel, bucket]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName},
		Exposed:   []string{names.AttrForceDestroy},
		Validate:  r.validate,
		Find:      r.find,
		Flatten:   flattenBucket,
		Imported:  importBucket,
		Contents:  r.contents,
		Container: func(m *bucketResourceModel) string { return m.Name.ValueString() },
		Check:     r.check,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
		List:      listBuckets,
	}
}

type bucketResource struct{}

func (bucketResource) schema() schema.Schema {
	flag := func(description string) schema.Attribute {
		return schema.BoolAttribute{
			MarkdownDescription: description + " Unset, it is left as it is.",
			Optional:            true,
			Computed:            true,
			PlanModifiers:       []planmodifier.Bool{leftAlone{}},
		}
	}
	ofEncryption := func(description string, check validator.String) schema.Attribute {
		a := attribute.LeftToServer(attribute.OptionalString(description, check))
		a.PlanModifiers = []planmodifier.String{encryptionLeftAlone{}}
		return a
	}
	algorithms := []string{"AES256", "aws:kms", "aws:kms:dsse", noEncryption}
	return schema.Schema{
		MarkdownDescription: "A bucket.\n\n" +
			"Servers lack different settings, so a refresh reads only those that are declared or were imported.\n\n" +
			"A bucket that still has an object or an old version, once its managed objects are gone, is not destroyed " +
			"without `force_destroy`. Delete markers and unfinished uploads do not count. " +
			"`force_destroy` also bypasses governance locks; a compliance lock or a legal hold fails the plan.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: bucketAttribute("The bucket's name: 3 to 63 lower-case letters, digits, dots and hyphens."),
			attrVersioning: flag("Whether an object that is overwritten or deleted keeps its old versions. " +
				"Turning it off suspends it, and keeps the versions that exist."),
			attrObjectLock: flag("Whether versions can be locked against deletion. It gives a new bucket " +
				"versioning, and an existing one needs `versioning = true`. Neither can then be turned off. " +
				"Some servers, such as MinIO, allow it only for a new bucket."),
			attrEncryption: ofEncryption("How the server encrypts new objects. "+attribute.OneOf(algorithms...)+
				" Unset, it is left as it is.", stringvalidator.OneOf(algorithms...)),
			attrKMSKeyID: ofEncryption("The key for the `aws:kms` kinds of `encryption`. Unset, it is the server's default one.",
				stringvalidator.LengthAtLeast(1)),
			attrTags: tagsAttribute("All of the bucket's tags. Removing the argument removes them; "+
				"if it was never set, they are left as they are.", s3.MaxBucketTags),
		},
		Blocks: map[string]schema.Block{attrRetention: schema.SingleNestedBlock{
			MarkdownDescription: "The lock that each new version gets. It needs `object_lock = true`, and without this " +
				"block such a bucket has none. Changing or removing it leaves the locks of stored versions as they are.",
			Attributes: map[string]schema.Attribute{
				"mode": attribute.Keyword("Who can delete a locked version: keys with the right to bypass governance, or "+
					"for compliance nobody. Required.", "governance", "compliance"),
				"days":  countAttribute("How many days the lock lasts. Set this or `years`."),
				"years": countAttribute("How many years the lock lasts."),
			},
		}},
	}
}

func (bucketResource) validate(ctx context.Context, m *bucketResourceModel) error {
	retention, err := convert.Object[retentionModel](ctx, m.Retention)
	switch {
	case err != nil:
		return err
	case m.ObjectLock.ValueBool() && isFalse(m.Versioning):
		return report.AttributeErrorf(attrVersioning, "object_lock needs versioning")
	case convert.Known(m.Encryption, m.KMSKeyID) && !m.KMSKeyID.IsNull() &&
		!strings.HasPrefix(m.Encryption.ValueString(), "aws:kms"):
		return report.AttributeErrorf(attrKMSKeyID, `kms_key_id needs encryption = "aws:kms" or "aws:kms:dsse"`)
	case retention == nil:
		return nil
	case m.ObjectLock.IsNull() || isFalse(m.ObjectLock):
		return report.AttributeErrorf(attrRetention, "default_retention needs object_lock = true")
	case retention.Mode.IsNull(),
		convert.Known(retention.Days, retention.Years) && retention.Days.IsNull() == retention.Years.IsNull():
		return report.AttributeErrorf(attrRetention, "default_retention needs mode, and either days or years")
	}
	return nil
}

func (bucketResource) find(ctx context.Context, c *s3.Client, m *bucketResourceModel) (bucket, error) {
	name := m.Name.ValueString()
	c.Claim(name) // See lifecycleNotes.
	if !m.Notes.Get().Managed {
		return findWholeBucket(ctx, c, name)
	}
	if _, err := findBucketByName(ctx, c, name); err != nil {
		return bucket{}, err
	}
	settings, err := c.FindSettings(ctx, name, m.declared())
	return bucket{name: name, Settings: settings}, err
}

func (bucketResource) contents(
	ctx context.Context, c *s3.Client, change framework.Change[bucketResourceModel],
) (framework.Contents, error) {
	name := change.Prior.Name.ValueString()
	var left s3.Remainder
	var err error
	if change.AtPlan {
		// The apply destroys the policy and the managed objects first, so the plan must refuse whatever would be left.
		left, err = c.FindRemainder(ctx, name)
	} else {
		left.Version, left.Foreign, err = c.FindData(ctx, name)
	}
	if err != nil || left.Key == "" {
		return framework.Contents{}, err
	}
	held := fmt.Sprintf("at least one object, %q", left.Key)
	if !left.Latest {
		held = fmt.Sprintf("at least one old version, of %q", left.Key)
	}
	return framework.Contents{Held: held, MaybeManaged: !left.Foreign}, nil
}

func (bucketResource) check(ctx context.Context, c *s3.Client, change framework.Change[bucketResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	switch {
	case change.Action == framework.Deleting && prior.ForceDestroy.ValueBool():
		// Only the plan can still save the policy and the other dependents, and it has no timeout to run into.
		return c.CheckUnlocked(ctx, prior.Name.ValueString(), change.AtPlan)
	case change.Action != framework.Updating:
		return nil
	case prior.ObjectLock.ValueBool() && isFalse(plan.ObjectLock):
		return report.AttributeError(attrObjectLock, client.Errorf(nil, "object lock cannot be turned off").
			WithRemedy("Keep object_lock = true. Without default_retention, new versions get no lock."))
	case !plan.ObjectLock.ValueBool() || plan.Versioning.ValueBool() || plan.Versioning.IsUnknown():
		return nil
	}
	settings, err := c.FindSettings(ctx, prior.Name.ValueString(), s3.Parts{Versioning: true})
	if err != nil || settings.Versioning && !isFalse(plan.Versioning) {
		return err
	}
	return report.AttributeError(attrObjectLock, client.Errorf(nil, "object lock needs versioning").
		WithRemedy("Set versioning = true too."))
}

func (r bucketResource) create(ctx context.Context, c *s3.Client, plan *bucketResourceModel) error {
	plan.Notes.Set(bucketNotes{Managed: true})
	if err := c.CreateBucket(ctx, plan.Name.ValueString(), plan.ObjectLock.ValueBool()); err != nil {
		return err
	}
	return r.update(ctx, c, &bucketResourceModel{Versioning: plan.ObjectLock, ObjectLock: plan.ObjectLock}, plan)
}

func (bucketResource) update(ctx context.Context, c *s3.Client, prior, plan *bucketResourceModel) error {
	name := plan.Name.ValueString()
	if enabled := convert.Changed(prior.Versioning, plan.Versioning, types.Bool.ValueBool); enabled != nil {
		if err := c.SetVersioning(ctx, name, *enabled); err != nil {
			return report.AttributeError(attrVersioning, err)
		}
	}
	before, beforeErr := prior.lock(ctx)
	lock, err := plan.lock(ctx)
	if err = cmp.Or(beforeErr, err); err == nil && lock.Enabled && lock != before {
		err = c.SetLock(ctx, name, lock)
	}
	if err != nil {
		return report.AttributeError(attrObjectLock, err)
	}
	if !plan.Encryption.IsNull() && (prior.Encryption.IsNull() || plan.encryption() != prior.encryption()) {
		if err := c.SetEncryption(ctx, name, plan.encryption()); err != nil {
			return report.AttributeError(attrEncryption, err)
		}
	}
	if plan.Tags.IsNull() && prior.Tags.IsNull() || plan.Tags.Equal(prior.Tags) {
		return nil
	}
	return report.AttributeError(attrTags, c.SetBucketTags(ctx, name, convert.StringMap(plan.Tags)))
}

func (bucketResource) delete(ctx context.Context, c *s3.Client, state *bucketResourceModel) error {
	name := state.Name.ValueString()
	if state.ForceDestroy.ValueBool() {
		if _, err := c.Empty(ctx, name, s3.Emptying{BypassGovernance: true}); err != nil {
			return err
		}
	}
	return c.DeleteBucket(ctx, name)
}
