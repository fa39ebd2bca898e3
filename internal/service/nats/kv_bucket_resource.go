package nats

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_nats_kv_bucket")
func newKVBucketResource() framework.Type[*nats.Client] {
	var r kvBucketResource
	return framework.Resource[*nats.Client, kvBucketResourceModel, nats.Bucket]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName},
		Replace:   []string{attrStorage},
		Holds:     r.holds,
		Opaque:    []string{names.AttrDescription},
		Find:      r.find,
		Flatten:   flattenKVBucket,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
		List:      listKVBuckets,
		Check:     r.check,
		Container: func(m *kvBucketResourceModel) string { return m.Name.ValueString() },
		Contents:  r.contents,
		Discards:  r.discards,
	}
}

type kvBucketResource struct{}

type kvBucketResourceModel struct {
	bucketModel
	History        types.Int64       `tfsdk:"history"`
	MaxValueSize   types.Int64       `tfsdk:"max_value_size"`
	LimitMarkerTTL semantic.Duration `tfsdk:"limit_marker_ttl"`
}

func (kvBucketResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A key-value bucket.\n\n" +
			"A bucket that still has live keys once its managed entries are gone is not destroyed without `force_destroy`; " +
			"deleted keys and their history do not count. " +
			"A replacement under the same name needs it even for managed entries, which are then written again. " +
			"A lower `history` or `ttl` that would discard values needs `allow_data_loss`. " +
			"Settings of its stream that are not listed here, such as republishing, are left as they are.",
		Attributes: bucketAttributes("a value", map[string]schema.Attribute{
			"history": attribute.Int64(
				"How many values to keep for each key, from 1 to 64.", 1, int64validator.Between(1, maxHistory)),
			"max_value_size": sizeAttribute(
				"The largest value to accept, in bytes. The headers of a write, some tens of bytes, count too."),
			"limit_marker_ttl": attribute.Duration(
				"How long to keep the marker that tells watchers of an expired key; at least a second. "+
					"Setting it also lets keys have a time to live of their own, for good.", offOrAtLeast(time.Second)),
		}),
	}
}

func (kvBucketResource) holds(m *kvBucketResourceModel) hold.Set {
	return hold.One(typeStream, nats.KVStreamPrefix+m.Name.ValueString())
}

func (kvBucketResource) check(
	ctx context.Context, c *nats.Client, change framework.Change[kvBucketResourceModel],
) error {
	if change.Action == framework.Deleting {
		return nil
	}
	return checkBucket(ctx, c, c.KVBuckets(), change, change.Planned.Name, change.Planned.features())
}

func (kvBucketResource) discards(
	ctx context.Context, c *nats.Client, change framework.Change[kvBucketResourceModel],
) ([]framework.Loss, error) {
	if change.Action != framework.Updating {
		return nil, nil
	}
	words := terms{
		singular: "value", plural: "values", age: "ttl", size: "max_bucket_size", depth: "history", ttls: "limit_marker_ttl",
	}
	stream := c.KVBuckets().StreamName(change.Prior.Name.ValueString())
	return bucketLosses(ctx, c, stream, words, change.Prior, change.Planned, change.AtPlan)
}

func (kvBucketResource) find(ctx context.Context, c *nats.Client, m *kvBucketResourceModel) (nats.Bucket, error) {
	return findBucketByName(ctx, c.KVBuckets(), m.Name.ValueString())
}

func (kvBucketResource) create(ctx context.Context, c *nats.Client, plan *kvBucketResourceModel) error {
	return c.KVBuckets().Create(ctx, plan.Name.ValueString(), plan.expand)
}

func (kvBucketResource) update(ctx context.Context, c *nats.Client, _, plan *kvBucketResourceModel) error {
	return updateBucket(ctx, c, c.KVBuckets().StreamName(plan.Name.ValueString()), plan.expand)
}

func (kvBucketResource) delete(ctx context.Context, c *nats.Client, state *kvBucketResourceModel) error {
	return c.DeleteStream(ctx, c.KVBuckets().StreamName(state.Name.ValueString()))
}

func (kvBucketResource) contents(
	ctx context.Context, c *nats.Client, change framework.Change[kvBucketResourceModel],
) (framework.Contents, error) {
	contents, err := bucketContents(ctx, c.KVBuckets(), change.Prior.Name.ValueString(), "key", "keys")
	contents.MaybeManaged = true
	return contents, err
}

func (m *kvBucketResourceModel) limits() settings {
	limits := m.bucketModel.limits()
	limits["history"], limits["limit_marker_ttl"] = m.History, m.LimitMarkerTTL
	return limits
}

func (m *kvBucketResourceModel) expand(config *nats.StreamConfig) {
	m.bucketModel.expand(config)
	config.MaxMsgsPerSubject = m.History.ValueInt64()
	config.MaxMsgSize = m.MaxValueSize.ValueInt64()
	config.SubjectDeleteMarkerTTL = convert.Duration(m.LimitMarkerTTL)
	// The server refuses to turn this off again.
	config.AllowMsgTTL = config.AllowMsgTTL || config.SubjectDeleteMarkerTTL > 0
}

func flattenKVBucket(_ context.Context, bucket nats.Bucket, m *kvBucketResourceModel) error {
	m.flatten(bucket)
	m.History = types.Int64Value(bucket.Config.MaxMsgsPerSubject)
	m.MaxValueSize = types.Int64Value(bucket.Config.MaxMsgSize)
	m.LimitMarkerTTL = convert.OptionalDuration(m.LimitMarkerTTL, bucket.Config.SubjectDeleteMarkerTTL)
	return nil
}
