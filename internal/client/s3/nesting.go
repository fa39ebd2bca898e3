package s3

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// MinIO and SeaweedFS store keys as paths. With both "p" and "p/q", one drops out of their listings.

// creations are the objects that are being created, which the server may not show yet.
type creations struct {
	mutex   sync.Mutex
	objects []*Object
}

// begin refuses an object above or below one that is under way.
func (c *creations) begin(object *Object) (end func(), err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, other := range c.objects {
		nested := strings.HasPrefix(object.Key, other.Key+"/") || strings.HasPrefix(other.Key, object.Key+"/")
		if nested && other.Bucket == object.Bucket {
			return nil, nestingError(object.Key, other.Key)
		}
	}
	c.objects = append(c.objects, object)
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.objects = slices.DeleteFunc(c.objects, func(other *Object) bool { return other == object })
	}, nil
}

// unlessNested runs create, unless the bucket is missing or the server could not list the object beside another.
func (c *Client) unlessNested(ctx context.Context, object Object, create func() error) error {
	if !c.isMinIO() && !c.isSeaweedFS() {
		// A SeaweedFS that a proxy disguises would make a bucket that is missing.
		if _, err := c.FindBucket(ctx, object.Bucket); err != nil {
			return err
		}
		return create()
	}
	end, err := c.creations.begin(&object)
	if err != nil {
		return err
	}
	defer end()
	if err := c.checkNesting(ctx, object.Bucket, object.Key); err != nil {
		return err
	}
	return create()
}

// checkNesting also fails for a missing bucket, which SeaweedFS would make for a new object.
func (c *Client) checkNesting(ctx context.Context, bucket, key string) error {
	checks := []func() error{func() error {
		below, found, err := c.firstEntry(ctx, bucket, minio.ListObjectsOptions{Prefix: key + "/", Recursive: true})
		if found {
			return nestingError(key, below.Key)
		}
		return err
	}, func() error { return c.confirmListed(ctx, bucket) }}
	for i, r := range key {
		if r != '/' {
			continue
		}
		checks = append(checks, func() error {
			// Keys that may read only their own prefix cannot ask about those above it.
			if _, err := c.getObject(ctx, bucket, key[:i], ""); err == nil {
				return nestingError(key, key[:i])
			} else if client.IsTransient(err) {
				return err
			}
			return nil
		})
	}
	return client.Together(checks...)
}

func nestingError(key, other string) error {
	return client.Errorf(nil, "this server stores keys as paths, so it cannot list both %q and %q", key, other).
		WithRemedy("Choose another key.")
}
