package nats

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// countLimit keeps the data guard quick on a bucket of millions.
const countLimit = 1000

// bucketModel is what key-value buckets and object stores have in common.
type bucketModel struct {
	storeModel
	TTL           semantic.Duration `tfsdk:"ttl"`
	MaxBucketSize types.Int64       `tfsdk:"max_bucket_size"`
	Compression   types.Bool        `tfsdk:"compression"`
}

// bucketAttributes returns bucketModel's attributes and the kind's own. item is what the bucket holds.
func bucketAttributes(item string, own map[string]schema.Attribute) map[string]schema.Attribute {
	attributes := withStoreAttributes(map[string]schema.Attribute{
		names.AttrName: attribute.RequiredString("The bucket's name: letters, digits, `-` and `_`.", validBucket()),
		"ttl": attribute.Duration("How long "+item+" is kept after it was written; at least 100 ms. "+
			"Without it, for ever.", offOrAtLeast(shortestPeriod)),
		"max_bucket_size": limitAttribute("The most bytes to hold. A full bucket refuses writes."),
		"compression":     attribute.Bool("Whether its files are compressed.", false),
	})
	maps.Copy(attributes, own)
	return attributes
}

func (m *bucketModel) expand(config *nats.StreamConfig) {
	m.storeModel.expand(config)
	followMaxAge(config, convert.Duration(m.TTL))
	config.MaxBytes = m.MaxBucketSize.ValueInt64()
	config.Compression = nats.CompressionNone
	if m.Compression.ValueBool() {
		config.Compression = nats.CompressionS2
	}
}

func (m *bucketModel) flatten(bucket nats.Bucket) {
	m.storeModel.flatten(bucket.Name, bucket.Config)
	m.TTL = convert.OptionalDuration(m.TTL, bucket.Config.MaxAge)
	m.MaxBucketSize = types.Int64Value(bucket.Config.MaxBytes)
	m.Compression = types.BoolValue(bucket.Config.Compression == nats.CompressionS2)
}

func updateBucket(ctx context.Context, c *nats.Client, stream string, expand func(*nats.StreamConfig)) error {
	return updateStore(ctx, c, stream, func(config *nats.StreamConfig) error {
		expand(config)
		return nil
	})
}

// bucketSettings is the model of either kind of bucket.
type bucketSettings interface {
	expand(*nats.StreamConfig)
	// limits returns the settings that decide what stays.
	limits() settings
}

// checkBucket is for a create or an update. features are those of the bucket's kind.
func checkBucket[M any](
	ctx context.Context, c *nats.Client, buckets nats.Buckets, change framework.Change[M],
	name types.String, features []feature,
) error {
	if err := requireFeatures(ctx, c, features); err != nil || change.Action != framework.Creating || name.IsUnknown() {
		return err
	}
	return c.ClaimSubjects(ctx, buckets.StreamName(name.ValueString()), buckets.Subjects(name.ValueString()), change.Replacing)
}

func (m *bucketModel) limits() settings {
	return settings{"ttl": m.TTL, "max_bucket_size": m.MaxBucketSize, attrReplicas: m.Replicas}
}

func bucketLosses(
	ctx context.Context, c *nats.Client, stream string, words terms, prior, plan bucketSettings, atPlan bool,
) ([]framework.Loss, error) {
	// The apply always asks: an update sends every setting, also one that was changed by hand since the plan.
	if atPlan && prior.limits().equal(plan.limits()) {
		return nil, nil
	}
	change, err := findStoreChange(ctx, c, stream, words, plan.expand)
	if err != nil {
		return nil, err
	}
	return change.losses(ctx, c, plan.limits())
}

func bucketContents(
	ctx context.Context, buckets nats.Buckets, name, singular, plural string,
) (framework.Contents, error) {
	count, err := buckets.Count(ctx, name, countLimit)
	if count == countLimit {
		return framework.Contents{Held: fmt.Sprintf("%d %s or more", count, plural)}, err
	}
	return framework.Holding(count, singular, plural), err
}
