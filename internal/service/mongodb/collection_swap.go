package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// swap gives a collection that keeps its name the indexes that it had, which may be the application's.
func (r collectionResource) swap(ctx context.Context, c *mongodb.Client, prior, plan *collectionResourceModel) error {
	collection, indexes, err := successorOf(ctx, c, prior, plan)
	if err != nil {
		return err
	}
	if plan.AllowDataLoss.ValueBool() {
		indexes = slices.DeleteFunc(indexes, func(index mongodb.Index) bool {
			return collection.TimeSeries.Refuses(index) != ""
		})
	}
	if len(indexes) > 0 {
		if err := c.TryCollection(ctx, collection, indexes); err != nil {
			return err
		}
	}
	// The guard ran before the trial, which takes a while.
	if !prior.ForceDestroy.ValueBool() {
		if held, err := c.CountDocuments(ctx, prior.key()); client.IgnoreNotFound(err) != nil {
			return err
		} else if held > 0 {
			return fmt.Errorf("documents were written to %q during this apply, so it was not replaced", prior.key())
		}
	}
	if err := client.IgnoreNotFound(r.delete(ctx, c, prior)); err != nil {
		return err
	}
	if err := c.CreateCollection(ctx, collection); err != nil {
		return err
	}

	var failures []error
	for _, index := range indexes {
		index.Building = false
		if err := c.BuildIndex(ctx, index); err != nil {
			failures = append(failures, fmt.Errorf("index %q with the keys %v: %w", index.Name, index.Keys, err))
		}
	}
	if len(failures) > 0 {
		// It has no kind, since a second attempt would not know of the indexes, and report success.
		return client.Errorf(nil, "it was replaced, but lacks indexes that the old one had: %v", errors.Join(failures...)).
			WithRemedy("Create those indexes again.")
	}
	return nil
}

// successorOf returns the collection that replaces another, and the indexes that it takes over.
func successorOf(
	ctx context.Context, c *mongodb.Client, prior, plan *collectionResourceModel,
) (mongodb.Collection, []mongodb.Index, error) {
	collection, err := expandCollection(ctx, plan)
	if err != nil || prior.key() != plan.key() {
		return collection, nil, err
	}
	indexes, err := client.Collect(c.ListIndexes(ctx, prior.key()))
	return collection, indexes, client.IgnoreNotFound(err)
}

// indexLosses returns the indexes that a replacement is sure not to take over. The apply finds any others by a trial.
func indexLosses(
	ctx context.Context, c *mongodb.Client, prior, plan *collectionResourceModel,
) ([]framework.Loss, error) {
	series, err := convert.Object[timeSeriesModel](ctx, plan.TimeSeries)
	if err != nil || series == nil || !convert.Known(series.TimeField, series.MetaField) {
		return nil, err
	}
	collection, indexes, err := successorOf(ctx, c, prior, plan)
	var losses []framework.Loss
	for _, index := range indexes {
		if reason := collection.TimeSeries.Refuses(index); reason != "" {
			losses = append(losses, framework.Loss{
				What:   fmt.Sprintf("its index %q, as %s", index.Name, reason),
				Remedy: "Change or drop such indexes first, in an apply of its own if they are managed.",
			})
		}
	}
	return losses, err
}
