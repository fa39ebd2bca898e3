package s3

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const rootOfBuckets = "ListAllMyBucketsResult"

// Bucket is a bucket, without its settings.
type Bucket struct {
	Name string
	// Created is known only from a listing.
	Created time.Time
}

// ListBuckets lists the buckets by name.
func (c *Client) ListBuckets(ctx context.Context) client.Listing[Bucket] {
	return client.Fetch(func() ([]Bucket, error) {
		buckets, _, err := c.listBuckets(ctx)
		return buckets, err
	})
}

func (c *Client) listBuckets(ctx context.Context) (buckets []Bucket, result *answer, err error) {
	result, err = c.call(ctx, request{right: "ListAllMyBuckets", root: rootOfBuckets},
		func(ctx context.Context, api *minio.Core) error {
			listed, err := api.ListBuckets(ctx)
			for _, bucket := range listed {
				buckets = append(buckets, Bucket{Name: bucket.Name, Created: bucket.CreationDate})
			}
			return err
		})
	slices.SortFunc(buckets, func(a, b Bucket) int { return strings.Compare(a.Name, b.Name) })
	return buckets, result, err
}

// FindBucket asks whether a bucket exists. It lists, because the answer to a HEAD does not say what is wrong.
func (c *Client) FindBucket(ctx context.Context, name string) (Bucket, error) {
	_, holds, err := c.firstEntry(ctx, name, minio.ListObjectsOptions{})
	if err == nil && !holds {
		err = c.confirmListed(ctx, name)
	}
	return Bucket{Name: name}, err
}

// confirmListed goes with a listing that is empty. When SeaweedFS fails to look a bucket up, it lists it as empty and
// answers a HEAD with 404, so neither can be believed alone.
func (c *Client) confirmListed(ctx context.Context, name string) error {
	if !c.isSeaweedFS() {
		return nil
	}
	err := c.send(ctx, "ListBucket", func(ctx context.Context, api *minio.Core) error {
		_, err := api.BucketExists(ctx, name)
		return err
	})
	if err != nil && ctx.Err() == nil && !client.IsTransient(err) {
		return client.Errorf(client.ErrBusy, "the server lists the bucket %q, but does not confirm it: %v", name, err)
	}
	return err
}

// CreateBucket makes a bucket. Some servers can turn on object lock only now. It brings versioning.
func (c *Client) CreateBucket(ctx context.Context, name string, objectLock bool) error {
	if err := c.send(ctx, "CreateBucket", func(ctx context.Context, api *minio.Core) error {
		return api.MakeBucket(ctx, name, minio.MakeBucketOptions{Region: c.options.Region, ObjectLocking: objectLock})
	}); err != nil {
		return err
	}
	return c.dropInheritedLifecycle(ctx, name)
}

// DeleteBucket deletes a bucket that holds nothing but delete markers. It never leaves that check to the server:
// SeaweedFS deletes a full bucket.
func (c *Client) DeleteBucket(ctx context.Context, name string) error {
	return c.alone(ctx, name, func() error {
		if _, err := c.Empty(ctx, name, Emptying{markersOnly: true}); err != nil {
			return err
		}
		return c.send(ctx, "DeleteBucket", func(ctx context.Context, api *minio.Core) error {
			return api.RemoveBucket(ctx, name)
		})
	})
}

// Claim remembers that the caller manages a bucket itself, and not only what is in it.
func (c *Client) Claim(bucket string) { c.claimed.Store(bucket, nil) }

// IsClaimed reports whether Claim has been called for a bucket.
func (c *Client) IsClaimed(bucket string) bool {
	_, claimed := c.claimed.Load(bucket)
	return claimed
}
