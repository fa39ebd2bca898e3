package s3

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/refresh"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// bucket is a bucket with those of its settings that were read.
type bucket struct {
	name string
	s3.Settings
}

// findBucketByName shares a listing. S3 has none of settings or of objects' headers, so those are read one by one.
func findBucketByName(ctx context.Context, c *s3.Client, name string) (s3.Bucket, error) {
	return refresh.Lookup[string, s3.Bucket]{
		Scope: "buckets",
		All:   c.ListBuckets(ctx),
		KeyOf: bucketName,
		Key:   name,
		One:   func() (s3.Bucket, error) { return c.FindBucket(ctx, name) },
	}.Find(ctx)
}

func bucketName(found s3.Bucket) string { return found.Name }

func findWholeBucket(ctx context.Context, c *s3.Client, name string) (bucket, error) {
	if _, err := findBucketByName(ctx, c, name); err != nil {
		return bucket{}, err
	}
	settings, err := c.FindAllSettings(ctx, name)
	return bucket{name: name, Settings: settings}, err
}

func bucketFilter() framework.ListFilter {
	return framework.ListFilter{Name: attrBucket, Description: "Lists only this bucket's."}
}

// listBucketNames lists the buckets that a filter selects.
func listBucketNames(ctx context.Context, c *s3.Client, filter framework.Filter) client.Listing[string] {
	return client.Stream(func(yield func(string) bool) error {
		if name := filter[attrBucket]; name != "" {
			_, err := c.FindBucket(ctx, name)
			if err == nil {
				yield(name)
			}
			return err
		}
		for found, err := range c.ListBuckets(ctx) {
			switch {
			case err != nil:
				return err
			case !strings.HasPrefix(found.Name, filter[names.AttrNamePrefix]):
			case s3.CheckBucketName(found.Name) != nil:
				report.LeaveOut(ctx, "the bucket %q: its name breaks S3's rules", found.Name)
			case !yield(found.Name):
				return nil
			}
		}
		return nil
	})
}

// listFromBuckets reads one thing from each bucket. It passes over a bucket that has none,
// or whose server lacks the kind.
func listFromBuckets[T any](
	ctx context.Context, c *s3.Client, filter framework.Filter, find func(context.Context, string) (T, error),
) client.Listing[T] {
	return keepRead(ctx, func(name string) string { return fmt.Sprintf("the bucket %q", name) },
		s3.ReadEach(c, listBucketNames(ctx, c, filter), func(name string) (T, error) { return find(ctx, name) }))
}

// keepRead lists what was found, and names what the keys may not read.
func keepRead[K, T any](
	ctx context.Context, subject func(K) string, all client.Listing[s3.Reading[K, T]],
) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		for reading, err := range all {
			switch {
			case err != nil:
				return err
			case errors.Is(reading.Err, client.ErrNotFound), errors.Is(reading.Err, client.ErrUnsupported):
			case s3.OutOfReach(reading.Err):
				report.LeaveOut(ctx, "%s: %v", subject(reading.Key), reading.Err)
			case reading.Err != nil:
				return fmt.Errorf("%s: %w", subject(reading.Key), reading.Err)
			case !yield(reading.Found):
				return nil
			}
		}
		return nil
	})
}

// listBuckets takes a setting that is off for undeclared, so that generated configuration does not have it.
func listBuckets(ctx context.Context, c *s3.Client, filter framework.Filter) client.Listing[bucket] {
	return listFromBuckets(ctx, c, filter, func(ctx context.Context, name string) (bucket, error) {
		s, err := c.FindAllSettings(ctx, name)
		s.Known = s3.Parts{
			Versioning: s.Versioning, Lock: s.Lock.Enabled, Encryption: s.Encryption.Algorithm != "", Tags: true,
		}
		return bucket{name: name, Settings: s}, err
	})
}

func listObjects(ctx context.Context, c *s3.Client, filter framework.Filter) client.Listing[s3.Object] {
	return client.Within(listBucketNames(ctx, c, filter), func(bucket string) client.Listing[s3.Object] {
		subject := func(entry s3.Version) string { return fmt.Sprintf("the object %q in the bucket %q", entry.Key, bucket) }
		entries := client.Stream(func(yield func(s3.Version) bool) error {
			for entry, err := range c.ListObjects(ctx, bucket, filter[attrPrefix], true) {
				switch {
				case s3.OutOfReach(err):
					report.LeaveOut(ctx, "the bucket %q: %v", bucket, err)
				case err != nil:
					return err
				case s3.CheckKey(entry.Key) != nil:
					report.LeaveOut(ctx, "%s: %v", subject(entry), s3.CheckKey(entry.Key))
				case entry.Size > s3.MaxContent:
					report.LeaveOut(ctx, "%s: it is larger than %s", subject(entry), maxContentText)
				case !yield(entry):
					return nil
				}
			}
			return nil
		})
		return keepRead(ctx, subject, s3.ReadEach(c, entries, func(entry s3.Version) (s3.Object, error) {
			return c.FindObject(ctx, bucket, entry.Key, "", false)
		}))
	})
}
