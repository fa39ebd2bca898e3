package mongodb

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// TryCollection builds a collection and its indexes under another name, and drops it again. So it finds what the
// server would refuse while the one that it replaces still stands. A login that may not do that learns nothing.
func (c *Client) TryCollection(ctx context.Context, collection Collection, indexes []Index) (err error) {
	collection.Name = fmt.Sprintf("datatier_trial_%.8x", sha256.Sum256([]byte(collection.Name)))
	// An interrupted trial may have left one.
	if err = client.IgnoreNotFound(c.DropCollection(ctx, collection.Namespace)); err == nil {
		err = c.CreateCollection(ctx, collection)
	}
	if errors.Is(err, client.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), client.RequestTimeout)
		defer cancel()
		err = errors.Join(err, client.IgnoreNotFound(c.DropCollection(ctx, collection.Namespace)))
	}()

	for _, index := range indexes {
		index.Collection, index.Building = collection.Namespace, false
		if err := c.BuildIndex(ctx, index); client.IsTransient(err) || ctx.Err() != nil {
			return err
		} else if err != nil {
			return client.Errorf(nil, "the new collection cannot have the index %q of the old one: %v", index.Name, err).
				WithRemedy("The old collection is unchanged. Change or drop that index first, and apply again.")
		}
	}
	return nil
}
