package nats

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
)

func findStreamByName(ctx context.Context, c *nats.Client, name string) (nats.Stream, error) {
	return refresh.Lookup[string, nats.Stream]{
		Scope: "streams",
		All:   c.ListStreams(ctx),
		KeyOf: streamName,
		Key:   name,
		One:   func() (nats.Stream, error) { return c.FindStream(ctx, name) },
	}.Find(ctx)
}

// surveyed lets the plan of many deletes share a listing. The check just before a delete always asks.
func surveyed[M any](ctx context.Context, c *nats.Client, change framework.Change[M], name types.String) (nats.Stream, bool) {
	if !change.AtPlan {
		return nats.Stream{}, false
	}
	return c.SurveyedStream(ctx, name.ValueString())
}

func plainStreams(ctx context.Context, c *nats.Client) client.Listing[nats.Stream] {
	return client.Filter(c.ListStreams(ctx), nats.Stream.Plain)
}

func streamName(stream nats.Stream) string { return stream.Config.Name }

type consumerKey struct{ stream, name string }

func findConsumerByName(ctx context.Context, c *nats.Client, stream, name string) (nats.Consumer, error) {
	return refresh.Lookup[consumerKey, nats.Consumer]{
		Scope: "consumers",
		All:   c.ListConsumers(ctx, ""),
		KeyOf: func(consumer nats.Consumer) consumerKey { return consumerKey{consumer.Stream, consumer.Name} },
		Key:   consumerKey{stream, name},
		One:   func() (nats.Consumer, error) { return c.FindConsumer(ctx, stream, name) },
	}.Find(ctx)
}

// durableConsumers takes "" for every stream.
func durableConsumers(ctx context.Context, c *nats.Client, stream string) client.Listing[nats.Consumer] {
	return client.Filter(c.ListConsumers(ctx, stream), func(consumer nats.Consumer) bool {
		return consumer.Config.IsUsers()
	})
}

func findBucketByName(ctx context.Context, buckets nats.Buckets, name string) (nats.Bucket, error) {
	return refresh.Lookup[string, nats.Bucket]{
		Scope: "buckets/" + buckets.StreamName(""),
		All:   buckets.List(ctx),
		KeyOf: bucketName,
		Key:   name,
		One:   func() (nats.Bucket, error) { return buckets.Find(ctx, name) },
	}.Find(ctx)
}

func bucketName(bucket nats.Bucket) string { return bucket.Name }

func findEntryByKey(ctx context.Context, c *nats.Client, bucket, key string) (nats.Entry, error) {
	return refresh.Lookup[string, nats.Entry]{
		Scope: "entries/" + bucket,
		All:   c.ListEntries(ctx, bucket),
		KeyOf: func(entry nats.Entry) string { return entry.Key },
		Key:   key,
		One:   func() (nats.Entry, error) { return c.FindEntry(ctx, bucket, key) },
	}.Find(ctx)
}
