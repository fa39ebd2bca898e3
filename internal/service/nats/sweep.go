package nats

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
)

func sweepers() []sweep.Sweeper[*nats.Client] {
	return []sweep.Sweeper[*nats.Client]{
		sweep.ByName(typeConsumer,
			func(ctx context.Context, c *nats.Client) client.Listing[nats.Consumer] {
				return durableConsumers(ctx, c, "")
			},
			func(consumer nats.Consumer) string { return consumer.Name },
			func(ctx context.Context, c *nats.Client, consumer nats.Consumer) error {
				return c.DeleteConsumer(ctx, consumer.Stream, consumer.Name)
			}),
		sweep.ByName(typeStream,
			func(ctx context.Context, c *nats.Client) client.Listing[nats.Stream] { return plainStreams(ctx, c) },
			streamName,
			func(ctx context.Context, c *nats.Client, stream nats.Stream) error {
				return c.DeleteStream(ctx, stream.Config.Name)
			},
			typeConsumer),
		sweep.ByName(typeKVEntry,
			func(ctx context.Context, c *nats.Client) client.Listing[nats.Entry] { return listEntries(ctx, c, nil) },
			func(entry nats.Entry) string { return entry.Key },
			func(ctx context.Context, c *nats.Client, entry nats.Entry) error {
				return c.DeleteEntry(ctx, entry.Bucket, entry.Key)
			}),
		bucketSweeper(typeKVBucket, (*nats.Client).KVBuckets, typeKVEntry),
		bucketSweeper(typeObjectStore, (*nats.Client).ObjectStores),
	}
}

func bucketSweeper(
	resourceType string, kind func(*nats.Client) nats.Buckets, after ...string,
) sweep.Sweeper[*nats.Client] {
	return sweep.ByName(resourceType,
		func(ctx context.Context, c *nats.Client) client.Listing[nats.Bucket] { return kind(c).List(ctx) },
		bucketName,
		func(ctx context.Context, c *nats.Client, bucket nats.Bucket) error {
			return c.DeleteStream(ctx, bucket.Config.Name)
		},
		after...)
}
