package s3

import (
	"cmp"
	"context"
	"slices"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// MaxBatch is the most that one request deletes.
	MaxBatch = 1000
	// maxPasses bounds Empty where an application keeps writing.
	maxPasses = 10
)

// Emptying says what Empty deletes.
type Emptying struct {
	Prefix string
	// KeepVersions deletes keys as an application would, which only adds delete markers. It needs versioning.
	KeepVersions bool
	// BypassGovernance also deletes versions that are locked in governance mode.
	BypassGovernance bool
	// Batch is how many one request lists or deletes. It defaults to MaxBatch.
	Batch int
	// Progress, if set, gets the total after each batch.
	Progress func(deleted int)

	// markersOnly makes any data an error.
	markersOnly bool
	// marked has the keys from before versioning that KeepVersions has deleted. SeaweedFS still lists them as current.
	marked map[string]bool
}

// Empty deletes versions and delete markers until a listing finds none, and returns how many it deleted.
func (c *Client) Empty(ctx context.Context, bucket string, e Emptying) (deleted int, err error) {
	e.Batch, e.marked = cmp.Or(e.Batch, MaxBatch), map[string]bool{}
	if e.KeepVersions {
		if keeps, err := c.keepsVersions(ctx, bucket, e.Prefix); err != nil {
			return 0, err
		} else if !keeps {
			return 0, client.Errorf(nil, "versioning is not on for these objects, so no version of them would be kept").
				WithRemedy("Turn versioning on first. Or, to delete them for good, remove keep_versions.")
		}
	}
	if e.BypassGovernance {
		// Amazon S3 refuses the bypass for a bucket without object lock.
		if e.BypassGovernance, err = c.mayLock(ctx, bucket); err != nil {
			return 0, err
		}
	}
	// Deleting one object can uncover another, whose key starts with the first one's and a slash.
	for range maxPasses {
		before := deleted
		if err := c.emptyOnce(ctx, bucket, e, &deleted); err != nil || deleted == before {
			return deleted, err
		}
	}
	return deleted, client.Errorf(nil, "the bucket still has objects after %d passes of deleting them", maxPasses).
		WithRemedy("Stop whatever writes to it, and try again.")
}

func (c *Client) emptyOnce(ctx context.Context, bucket string, e Emptying, deleted *int) error {
	var batch []Version
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		count, err := c.deleteBatch(ctx, bucket, batch, e)
		if *deleted, batch = *deleted+count, nil; e.Progress != nil {
			e.Progress(*deleted)
		}
		return err
	}
	for version, err := range c.everything(ctx, bucket, e.Prefix, e.Batch) {
		switch {
		case err != nil:
			return err
		case e.markersOnly && !version.Marker:
			return client.Errorf(nil, "it holds the object %q, which was written just now", version.Key).
				WithRemedy("Stop whatever writes to it, and try again.")
		case e.KeepVersions && (version.Marker || !version.Latest):
			continue
		case e.KeepVersions && version.ID == unversioned:
			if e.marked[version.Key] {
				continue
			}
			e.marked[version.Key] = true
		}
		// Removing a marker would bring back a version behind it, so those go only once the whole listing is known.
		if batch = append(batch, version); len(batch) >= e.Batch && !e.markersOnly {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// deleteBatch looks inside the answer, which has the status 200 whatever it refuses.
func (c *Client) deleteBatch(ctx context.Context, bucket string, batch []Version, e Emptying) (int, error) {
	objects := make([]minio.ObjectInfo, len(batch))
	for i, version := range batch {
		if objects[i].Key = version.Key; !e.KeepVersions {
			objects[i].VersionID = version.ID
		}
	}
	var refused []minio.RemoveObjectResult
	_, err := c.call(ctx, request{right: "DeleteObject and s3:DeleteObjectVersion", long: true},
		func(ctx context.Context, api *minio.Core) error {
			options := minio.RemoveObjectsOptions{GovernanceBypass: e.BypassGovernance}
			results, err := api.RemoveObjectsWithIter(ctx, bucket, slices.Values(objects), options)
			if err != nil {
				return err
			}
			for result := range results {
				if result.Err != nil {
					refused = append(refused, result)
				}
			}
			return nil
		})
	switch {
	case err != nil:
		return 0, err
	case len(refused) == 0:
		return len(batch), nil
	}
	first, deleted := refused[0], len(batch)-len(refused)
	if first.ObjectVersionID != "" {
		if err := c.lockOf(ctx, bucket, Version{Key: first.ObjectName, ID: first.ObjectVersionID}, false); err != nil {
			return deleted, err
		}
	}
	failure := client.Errorf(nil, "the server refused %d of %d deletes, the first for %q: %v",
		len(refused), len(batch), first.ObjectName, first.Err)
	failure.Code = minio.ToErrorResponse(first.Err).Code
	if kind := kinds[failure.Code]; client.IsTransient(kind) {
		failure.Kind = kind
	}
	return deleted, failure
}
