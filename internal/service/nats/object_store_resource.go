package nats

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_nats_object_store")
func newObjectStoreResource() framework.Type[*nats.Client] {
	var r objectStoreResource
	return framework.Resource[*nats.Client, bucketModel, nats.Bucket]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName},
		Replace:   []string{attrStorage},
		Opaque:    []string{names.AttrDescription},
		Find:      r.find,
		Flatten:   flattenObjectStore,
		Create:    r.create,
		Update:    r.update,
		Delete:    r.delete,
		List:      listObjectStores,
		Check:     r.check,
		Container: func(m *bucketModel) string { return m.Name.ValueString() },
		Contents:  r.contents,
		Discards:  r.discards,
		Holds:     r.holds,
	}
}

type objectStoreResource struct{}

func (objectStoreResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "An object store: a bucket for files of any size.\n\n" +
			"A store that holds objects is neither destroyed nor replaced without `force_destroy`; deleted ones do not count. " +
			"A lower `ttl` that would discard objects needs `allow_data_loss`. " +
			"Settings of its stream that are not listed here are left as they are.",
		Attributes: bucketAttributes("an object", nil),
	}
}

func (objectStoreResource) holds(m *bucketModel) hold.Set {
	return hold.One(typeStream, nats.ObjectStreamPrefix+m.Name.ValueString())
}

func (objectStoreResource) check(ctx context.Context, c *nats.Client, change framework.Change[bucketModel]) error {
	if change.Action == framework.Deleting {
		return nil
	}
	return checkBucket(ctx, c, c.ObjectStores(), change, change.Planned.Name, change.Planned.features())
}

func (objectStoreResource) discards(
	ctx context.Context, c *nats.Client, change framework.Change[bucketModel],
) ([]framework.Loss, error) {
	if change.Action != framework.Updating {
		return nil, nil
	}
	words := terms{singular: "part of an object", plural: "parts of objects", age: "ttl", size: "max_bucket_size"}
	stream := c.ObjectStores().StreamName(change.Prior.Name.ValueString())
	return bucketLosses(ctx, c, stream, words, change.Prior, change.Planned, change.AtPlan)
}

func (objectStoreResource) find(ctx context.Context, c *nats.Client, m *bucketModel) (nats.Bucket, error) {
	return findBucketByName(ctx, c.ObjectStores(), m.Name.ValueString())
}

func (objectStoreResource) create(ctx context.Context, c *nats.Client, plan *bucketModel) error {
	return c.ObjectStores().Create(ctx, plan.Name.ValueString(), plan.expand)
}

func (objectStoreResource) update(ctx context.Context, c *nats.Client, _, plan *bucketModel) error {
	return updateBucket(ctx, c, c.ObjectStores().StreamName(plan.Name.ValueString()), plan.expand)
}

func (objectStoreResource) delete(ctx context.Context, c *nats.Client, state *bucketModel) error {
	return c.DeleteStream(ctx, c.ObjectStores().StreamName(state.Name.ValueString()))
}

func (objectStoreResource) contents(
	ctx context.Context, c *nats.Client, change framework.Change[bucketModel],
) (framework.Contents, error) {
	return bucketContents(ctx, c.ObjectStores(), change.Prior.Name.ValueString(), "object", "objects")
}

func flattenObjectStore(_ context.Context, bucket nats.Bucket, m *bucketModel) error {
	m.flatten(bucket)
	return nil
}
