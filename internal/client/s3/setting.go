package s3

import (
	"context"
	"fmt"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// setting is a document of a bucket's that is read, replaced and removed whole.
type setting[T any] struct {
	// get gives ErrNotFound if the bucket has none.
	get func(ctx context.Context, bucket string) (T, error)
	// right is what put and remove need.
	right  string
	put    func(ctx context.Context, api *minio.Core, bucket string, value T) error
	remove func(ctx context.Context, api *minio.Core, bucket string) error
	// lacks names what was sent and is not in kept, or is empty.
	lacks    func(sent, kept T) string
	isPolicy bool
}

func (s setting[T]) change(ctx context.Context, c *Client, bucket string, write func() error) error {
	if s.isPolicy {
		return c.changePolicy(ctx, bucket, write)
	}
	return c.change(ctx, bucket, write)
}

// set replaces the document. If the server drops a part, which can widen a policy or an expiry, it undoes that.
func (s setting[T]) set(ctx context.Context, c *Client, bucket string, value T) error {
	return s.replace(ctx, c, bucket, value, s.get)
}

// create is set for a bucket of which the server has just said that it has no such document. That answer also shows
// that the server knows the setting, and will not take the request for one about the bucket.
func (s setting[T]) create(ctx context.Context, c *Client, bucket string, value T) error {
	return s.replace(ctx, c, bucket, value, func(context.Context, string) (none T, _ error) {
		return none, client.ErrNotFound
	})
}

func (s setting[T]) replace(
	ctx context.Context, c *Client, bucket string, value T, getOld func(context.Context, string) (T, error),
) error {
	put := func(value T) error {
		return c.send(ctx, s.right, func(ctx context.Context, api *minio.Core) error {
			return s.put(ctx, api, bucket, value)
		})
	}
	return s.change(ctx, c, bucket, func() error {
		old, absent := getOld(ctx, bucket)
		if err := ignoreUnset(absent); err != nil {
			return err
		}
		if err := put(value); err != nil {
			return err
		}
		kept, err := s.get(ctx, bucket)
		if err := ignoreUnset(err); err != nil {
			return err
		}
		lacking := s.lacks(value, kept)
		if lacking == "" {
			return nil
		}
		if absent == nil {
			err = put(old)
		} else {
			err = s.removeLocked(ctx, c, bucket)
		}
		outcome := "the change was undone"
		if err != nil {
			outcome = fmt.Sprintf("undoing the change failed too: %v", err)
		}
		return client.Errorf(client.ErrUnsupported, "this server accepts %s but does not keep it, and %s", lacking, outcome).
			WithRemedy("Leave that out of the configuration for this server.")
	})
}

// clear removes the document, if there is one.
func (s setting[T]) clear(ctx context.Context, c *Client, bucket string) error {
	return s.change(ctx, c, bucket, func() error { return s.removeLocked(ctx, c, bucket) })
}

// removeLocked sends the delete only if the server has just shown the document. A server that does not know the
// setting would take the request for the deletion of the bucket.
func (s setting[T]) removeLocked(ctx context.Context, c *Client, bucket string) error {
	if _, err := s.get(ctx, bucket); err != nil {
		return ignoreUnset(err)
	}
	return ignoreUnset(c.send(ctx, s.right, func(ctx context.Context, api *minio.Core) error {
		return s.remove(ctx, api, bucket)
	}))
}
