package nats

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// These are the listings of the list resources. Each names what it leaves out.

func listStreams(ctx context.Context, c *nats.Client, filter framework.Filter) client.Listing[nats.Stream] {
	return client.Filter(online(ctx, plainStreams(ctx, c)), func(stream nats.Stream) bool {
		if stream.Config.Sealed && wanted(filter, stream.Config.Name) {
			report.LeaveOut(ctx, "that stream %q is sealed: the resource has no such attribute", stream.Config.Name)
		}
		return true
	})
}

func listKVBuckets(ctx context.Context, c *nats.Client, filter framework.Filter) client.Listing[nats.Bucket] {
	return client.Filter(listBuckets(ctx, c.KVBuckets(), filter), func(bucket nats.Bucket) bool {
		history := bucket.Config.MaxMsgsPerSubject
		if history < 1 || history > maxHistory {
			report.LeaveOut(ctx, "the bucket %q: its stream's max_msgs_per_subject, %d, is no valid history", bucket.Name,
				history)
			return false
		}
		return true
	})
}

func listObjectStores(ctx context.Context, c *nats.Client, filter framework.Filter) client.Listing[nats.Bucket] {
	return listBuckets(ctx, c.ObjectStores(), filter)
}

func listBuckets(ctx context.Context, buckets nats.Buckets, filter framework.Filter) client.Listing[nats.Bucket] {
	return client.Filter(online(ctx, buckets.List(ctx)), func(bucket nats.Bucket) bool {
		if !wanted(filter, bucket.Name) {
			return false
		}
		if err := nats.CheckBucket(bucket.Name); err != nil {
			report.LeaveOut(ctx, "the bucket %q: %v", bucket.Name, err)
			return false
		}
		if settings := streamOnlySettings(bucket.Config); len(settings) > 0 {
			report.LeaveOut(ctx, "these settings of stream %q, which a bucket's resource lacks: %s", bucket.Config.Name,
				strings.Join(settings, ", "))
		}
		return true
	})
}

// streamOnlySettings names what a bucket's stream has beyond the attributes of a bucket.
func streamOnlySettings(config nats.StreamConfig) []string {
	set := map[string]bool{
		"sources": len(config.Sources) > 0, "republish": config.Republish != nil,
		"subject_transform": config.SubjectTransform != nil, "sealed": config.Sealed,
		"max_msgs": config.MaxMsgs > 0, "max_consumers": config.MaxConsumers > 0,
		"consumer_limits": config.ConsumerLimits != nats.ConsumerLimits{},
		"retention":       config.Retention != nats.RetentionLimits, "discard": config.Discard != nats.DiscardNew,
	}
	maps.DeleteFunc(set, func(_ string, isSet bool) bool { return !isSet })
	return slices.Sorted(maps.Keys(set))
}

func listConsumers(ctx context.Context, c *nats.Client, filter framework.Filter) client.Listing[nats.Consumer] {
	consumers := client.Fetch(func() ([]nats.Consumer, error) {
		stream := filter[attrStream]
		all, err := client.Collect(c.ListConsumers(ctx, stream))
		switch {
		case stream != "" && errors.Is(err, nats.ErrIncomplete):
			return client.Collect(online(ctx, c.ListConsumers(ctx, stream)))
		case stream == "" && (errors.Is(err, nats.ErrIncomplete) || errors.Is(err, client.ErrPermission)):
			return client.Collect(consumersByStream(ctx, c))
		}
		return all, err
	})
	return client.Filter(consumers, func(consumer nats.Consumer) bool {
		if consumer.Config.Durable == "" && !consumer.Config.Sourcing && wanted(filter, consumer.Name) {
			report.LeaveOut(ctx, "the consumer %q of stream %q: it is not durable, and goes with its client", consumer.Name,
				consumer.Stream)
		}
		return consumer.Config.IsUsers()
	})
}

// consumersByStream asks one stream at a time, so that one which fails leaves the others.
func consumersByStream(ctx context.Context, c *nats.Client) client.Listing[nats.Consumer] {
	streams := client.Filter(online(ctx, c.ListStreams(ctx)), nats.Stream.HasConsumers)
	return client.Within(streams, func(stream nats.Stream) client.Listing[nats.Consumer] {
		name := stream.Config.Name
		return report.Reachable(ctx, fmt.Sprintf("consumers of stream %q", name), c.ListConsumers(ctx, name),
			nats.ErrIncomplete)
	})
}

func listEntries(ctx context.Context, c *nats.Client, filter framework.Filter) client.Listing[nats.Entry] {
	entries := client.Within(online(ctx, c.KVBuckets().List(ctx)), func(bucket nats.Bucket) client.Listing[nats.Entry] {
		if nats.CheckBucket(bucket.Name) != nil {
			report.LeaveOut(ctx, "the keys of bucket %q: no client takes that name", bucket.Name)
			return client.Concat[nats.Entry]()
		}
		return report.Reachable(ctx, fmt.Sprintf("the keys of bucket %q", bucket.Name), c.ListEntries(ctx, bucket.Name))
	})
	if bucket := filter[attrBucket]; bucket != "" {
		entries = c.ListEntries(ctx, bucket)
	}
	return client.Filter(entries, func(entry nats.Entry) bool {
		switch err := nats.CheckKey(entry.Key); {
		case err != nil:
			report.LeaveOut(ctx, "a key of bucket %q: %v", entry.Bucket, err)
		case entry.Expires:
			report.LeaveOut(ctx, "the key %q of bucket %q: it has a time to live of its own", entry.Key, entry.Bucket)
		default:
			return true
		}
		return false
	})
}

// online lists what has a server that is up. A login that may not list at all still fails.
func online[T any](ctx context.Context, listing client.Listing[T]) client.Listing[T] {
	return func(yield func(T, error) bool) {
		for object, err := range listing {
			if errors.Is(err, nats.ErrIncomplete) {
				report.LeaveOut(ctx, "what is on servers that are down: %v", err)
			} else if !yield(object, err) {
				return
			}
		}
	}
}

func wanted(filter framework.Filter, name string) bool {
	return strings.HasPrefix(name, filter[names.AttrNamePrefix])
}
