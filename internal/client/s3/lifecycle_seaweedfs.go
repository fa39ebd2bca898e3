package s3

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// SeaweedFS turns a plain expiry into a time to live on a path. It keeps those in one file for all buckets, and
// takes one out only when the bucket's whole lifecycle is deleted. Objects keep the time that they were given.

// longestTimeToLive is in days. SeaweedFS counts seconds in 32 bits, so more would wrap around to less.
const longestTimeToLive = math.MaxInt32 / (24 * 60 * 60)

func (r Rule) isTimeToLive() bool {
	return r.Enabled && r.ExpireDays > 0 && len(r.Tags) == 0 && r.LargerThan == 0 && r.SmallerThan == 0
}

// CheckLifecycle refuses rules that this server would accept and then get wrong.
func (c *Client) CheckLifecycle(wanted Lifecycle) error {
	for _, rule := range wanted.Rules {
		if c.isSeaweedFS() && rule.isTimeToLive() && rule.ExpireDays > longestTimeToLive {
			return client.Errorf(client.ErrUnsupported, "the rule %q expires objects after more than %d days, "+
				"which SeaweedFS may take for fewer", rule.ID, longestTimeToLive).WithRemedy("Lower it, or leave the expiry out.")
		}
	}
	return nil
}

// findStillExpiring returns the present rules that the wanted ones lift or relax for an object that exists, and by
// which the server would delete it all the same.
func (c *Client) findStillExpiring(ctx context.Context, present Lifecycle, wanted []Rule) ([]Expiring, error) {
	var found []Expiring
	for _, old := range present.Rules {
		if !c.isSeaweedFS() || !old.isTimeToLive() || old.beyond(wanted).ExpireDays == 0 {
			continue
		}
		for object, err := range c.ListVersions(ctx, present.Bucket, old.Prefix) {
			if err != nil {
				return nil, err
			}
			due := object.Modified.AddDate(0, 0, int(old.ExpireDays))
			goesAnyway := slices.ContainsFunc(wanted, func(rule Rule) bool {
				return len(rule.Tags) == 0 && rule.expires(aged{Version: object, since: object.Modified}, due)
			})
			// What is written with versioning gets no time to live.
			if object.ID == unversioned && !object.Marker && !goesAnyway {
				found = append(found, Expiring{Rule: old.ID, AtLeast: 1, Example: object.Key, Stored: true})
				break
			}
		}
	}
	return found, nil
}

// changeLifecycle lets one bucket's lifecycle change at a time, where they share a file.
func (c *Client) changeLifecycle(ctx context.Context, change func() error) error {
	if c.isSeaweedFS() {
		unlock, err := c.buckets.Lock(ctx, "")
		if err != nil {
			return err
		}
		defer unlock()
	}
	return change()
}

// leavesTimeToLive reports whether replacing the present lifecycle would leave one of its expiries at work.
func (c *Client) leavesTimeToLive(present, wanted Lifecycle) bool {
	return c.isSeaweedFS() && slices.ContainsFunc(present.Rules, func(old Rule) bool {
		return old.isTimeToLive() &&
			!slices.ContainsFunc(wanted.Rules, func(rule Rule) bool {
				// Other days replace the old ones only without versioning.
				return rule.isTimeToLive() && rule.Prefix == old.Prefix && rule.ExpireDays == old.ExpireDays
			})
	})
}

// rewriteLifecycle takes out all of a bucket's times to live, and lets the server derive them anew.
func (c *Client) rewriteLifecycle(ctx context.Context, wanted Lifecycle) error {
	if err := c.lifecycle().clear(ctx, c, wanted.Bucket); err != nil {
		return err
	}
	return c.lifecycle().create(ctx, c, wanted.Bucket, wanted)
}

// spareVersions is for a bucket that has just got versioning. A time to live from before would still be given to each
// new version, and delete it for good where the rule should only make it noncurrent.
func (c *Client) spareVersions(ctx context.Context, bucket string) error {
	if !c.isSeaweedFS() {
		return nil
	}
	present, err := c.FindLifecycle(ctx, bucket)
	if errors.Is(err, client.ErrPermission) {
		return nil
	}
	if err == nil && slices.ContainsFunc(present.Rules, Rule.isTimeToLive) {
		err = c.changeLifecycle(ctx, func() (err error) {
			if present, err = c.FindLifecycle(ctx, bucket); err != nil { // It may have changed while we waited.
				return err
			}
			return c.rewriteLifecycle(ctx, present)
		})
	}
	if ignoreUnset(err) == nil {
		return nil
	}
	// This has no kind, because a second attempt would find versioning on and do nothing.
	return client.Errorf(nil, "versioning is on, but the bucket's lifecycle could not be written again: %v", err).
		WithRemedy("Delete the lifecycle and set it again. Until then, SeaweedFS may delete new versions for good when they expire.")
}

// dropInheritedLifecycle is for a new bucket, which would have the expiries of a deleted one of its name.
func (c *Client) dropInheritedLifecycle(ctx context.Context, bucket string) error {
	if !c.isSeaweedFS() {
		return nil
	}
	switch _, err := c.FindLifecycle(ctx, bucket); {
	case err == nil:
		return c.DeleteLifecycle(ctx, bucket)
	case errors.Is(err, client.ErrPermission):
		return nil
	default:
		return ignoreUnset(err)
	}
}
