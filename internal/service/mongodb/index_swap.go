package mongodb

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// abortTimeout is short, because the abort may follow Ctrl-C.
const abortTimeout = 3 * time.Second

// swap replaces an index. A unique one goes only when another index refuses the duplicates that its successor will.
func (r indexResource) swap(ctx context.Context, c *mongodb.Client, prior, plan *indexResourceModel) error {
	index, err := expandIndex(ctx, plan)
	if err != nil {
		return err
	}
	old, err := c.FindIndex(ctx, prior.key())
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if old.Unique && !old.Building {
		if err := buildBeside(ctx, c, old, index); err != nil {
			return report.Advise(err, fmt.Sprintf("The old %s is unchanged. "+
				"To keep it, undo the edit and run terraform untaint.", old))
		}
	}
	if err := client.IgnoreNotFound(c.DropIndex(ctx, prior.key())); err != nil {
		return err
	}
	if err := r.create(ctx, c, plan); err != nil {
		return err
	}
	return dropStandIn(ctx, c, old)
}

// buildBeside builds the successor while the old index stands, or where the server cannot have both, its stand-in.
func buildBeside(ctx context.Context, c *mongodb.Client, old, index mongodb.Index) error {
	if index.IndexName != old.IndexName {
		if err := buildOrAbort(ctx, c, index); !errors.Is(err, mongodb.ErrIndexConflict) {
			return err
		}
	}
	if !index.Unique {
		return nil
	}
	// An earlier attempt may have left one of another definition.
	if err := dropStandIn(ctx, c, index); err != nil {
		return err
	}
	return buildOrAbort(ctx, c, index.StandIn())
}

// buildOrAbort leaves no build running, as state would have no record of it.
func buildOrAbort(ctx context.Context, c *mongodb.Client, index mongodb.Index) error {
	err := waitIndexBuilt(ctx, c, index)
	if err != nil && ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
		defer cancel()
		return errors.Join(err, client.IgnoreNotFound(c.DropIndex(ctx, index.IndexName)))
	}
	return err
}

// dropStandIn also serves to remove one that an interrupted swap has left.
func dropStandIn(ctx context.Context, c *mongodb.Client, index mongodb.Index) error {
	if !index.Unique {
		return nil
	}
	return client.IgnoreNotFound(c.DropIndex(ctx, index.StandIn().IndexName))
}

// refuseGapInUniqueness refuses to replace a unique index in two steps, which the frame does when it cannot call swap.
func refuseGapInUniqueness(ctx context.Context, c *mongodb.Client, old, next *indexResourceModel) error {
	if next == nil || !old.Unique.ValueBool() ||
		convert.Known(next.Unique) && !next.Unique.ValueBool() || old.key().Collection != next.key().Collection {
		return nil
	}
	if convert.Known(next.Name) {
		// It is about to adopt an index that is in force already.
		if found, err := c.FindIndex(ctx, next.key()); client.IgnoreNotFound(err) != nil || found.Unique && !found.Building {
			return err
		}
	}
	return client.Errorf(nil, "it would be dropped before its successor is built, and nothing would refuse duplicates meanwhile").
		WithRemedy("Give the new index a name that is known at plan, and unset adopt_existing.")
}
