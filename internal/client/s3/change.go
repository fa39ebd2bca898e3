package s3

import (
	"cmp"
	"context"

	"github.com/minio/minio-go/v7"
)

// alone runs a write to a bucket, while no other does.
func (c *Client) alone(ctx context.Context, bucket string, write func() error) error {
	unlock, err := c.buckets.Lock(ctx, bucket)
	if err != nil {
		return err
	}
	defer unlock()
	return write()
}

// changePolicy runs a write to a bucket's policy.
func (c *Client) changePolicy(ctx context.Context, bucket string, write func() error) error {
	c.newPolicies.Store(bucket, true)
	return c.alone(ctx, bucket, write)
}

// change runs a write to any other setting. SeaweedFS stores that together with a cached copy of the policy, which
// can be older than a change just made. That would drop a Deny or bring back an Allow, so the policy is put back.
func (c *Client) change(ctx context.Context, bucket string, write func() error) error {
	return c.alone(ctx, bucket, func() error {
		if _, isNew := c.newPolicies.Load(bucket); !isNew || !c.isSeaweedFS() {
			return write()
		}
		before, err := c.FindPolicy(ctx, bucket)
		if ignoreUnset(err) != nil {
			return err
		}
		failure := write()
		after, err := c.FindPolicy(ctx, bucket)
		if err = ignoreUnset(err); err == nil && after != before {
			err = c.send(ctx, policyRight, func(ctx context.Context, api *minio.Core) error {
				return api.SetBucketPolicy(ctx, bucket, before.Document)
			})
		}
		return cmp.Or(failure, err)
	})
}
