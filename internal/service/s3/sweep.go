package s3

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
)

func sweepers() []sweep.Sweeper[*s3.Client] {
	return []sweep.Sweeper[*s3.Client]{
		sweep.ByName(typeBucket,
			func(ctx context.Context, c *s3.Client) client.Listing[s3.Bucket] { return c.ListBuckets(ctx) },
			bucketName,
			func(ctx context.Context, c *s3.Client, leaked s3.Bucket) error {
				if _, err := c.Empty(ctx, leaked.Name, s3.Emptying{BypassGovernance: true}); err != nil {
					return err
				}
				return c.DeleteBucket(ctx, leaked.Name)
			}),
	}
}
