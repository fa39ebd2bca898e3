package s3

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The most that FindExpiring examines for one rule. Each object's tags take a request.
const (
	MaxExamined     = 10000
	MaxTagsExamined = 500
)

// Expiring is what a new rule would discard at once, or an old one later.
type Expiring struct {
	Rule string
	// AtLeast counts versions, and Example is the key of one.
	AtLeast int
	Example string
	// Stored says that it is an old rule, whose expiry the server has stored on the objects and never lifts.
	Stored bool
}

// FindExpiring returns the versions that are old enough to go under a wanted lifecycle, and not under the present one.
// Having too many to examine is an error. It also returns those that the wanted one keeps, and the server would not.
func (c *Client) FindExpiring(ctx context.Context, wanted Lifecycle) ([]Expiring, error) {
	if len(wanted.Rules) == 0 && !c.isSeaweedFS() {
		return nil, nil
	}
	present, err := c.FindLifecycle(ctx, wanted.Bucket)
	if ignoreUnset(err) != nil {
		return nil, err
	}
	found, err := c.findStillExpiring(ctx, present, wanted.Rules)
	if err != nil {
		return nil, err
	}
	if len(present.Others) > 0 {
		present.Rules = nil // They may cover less than they seem to.
	}
	survey := expirySurvey{client: c, bucket: wanted.Bucket, present: present.Rules, now: present.readAt}

	for _, rule := range wanted.Rules {
		if rule = rule.beyond(present.Rules); !rule.mayExpire(time.Time{}, survey.now) {
			continue
		}
		expiring, err := survey.examine(ctx, rule)
		if err != nil {
			return nil, err
		}
		if expiring.AtLeast > 0 {
			found = append(found, expiring)
		}
	}
	return found, nil
}

// beyond returns the rule without the expiries that one of the others makes as soon, for all of its objects.
func (r Rule) beyond(others []Rule) Rule {
	for _, other := range others {
		if !other.Enabled || !other.includes(r.Filter) {
			continue
		}
		if other.ExpireDays > 0 && other.ExpireDays <= r.ExpireDays {
			r.ExpireDays = 0
		}
		if !other.ExpireOn.IsZero() && !other.ExpireOn.After(r.ExpireOn) {
			r.ExpireOn = time.Time{}
		}
		if other.expiresNoncurrent() && other.NoncurrentDays <= r.NoncurrentDays && other.NoncurrentKept <= r.NoncurrentKept {
			r.NoncurrentDays, r.NoncurrentKept = 0, 0
		}
	}
	return r
}

func (r Rule) expiresNoncurrent() bool { return r.NoncurrentDays > 0 || r.NoncurrentKept > 0 }

// includes reports whether the filter selects all that another does.
func (f Filter) includes(other Filter) bool {
	return strings.HasPrefix(other.Prefix, f.Prefix) && f.matchesTags(other.Tags) && f.LargerThan <= other.LargerThan &&
		(f.SmallerThan == 0 || other.SmallerThan > 0 && other.SmallerThan <= f.SmallerThan)
}

func (f Filter) matchesTags(tags map[string]string) bool {
	for key, wanted := range f.Tags {
		if value, ok := tags[key]; !ok || value != wanted {
			return false
		}
	}
	return true
}

// aged is a version with its place in its key's history.
type aged struct {
	Version
	// since is when it was written or, if it is noncurrent, when the next one was.
	since time.Time
	// newer counts the key's noncurrent versions that came after it.
	newer int64
}

// expires judges by all but the tags.
func (r Rule) expires(v aged, now time.Time) bool {
	days := int64(now.Sub(v.since) / (24 * time.Hour))
	switch {
	case !r.Enabled || v.Marker || !strings.HasPrefix(v.Key, r.Prefix),
		r.LargerThan > 0 && v.Size <= r.LargerThan, r.SmallerThan > 0 && v.Size >= r.SmallerThan:
		return false
	case v.Latest:
		return r.ExpireDays > 0 && days >= r.ExpireDays || !r.ExpireOn.IsZero() && !now.Before(r.ExpireOn)
	}
	return r.expiresNoncurrent() && days >= r.NoncurrentDays && v.newer >= r.NoncurrentKept
}

// histories orders the versions itself, as servers may list a key's delete markers apart from the rest.
func histories(versions []Version) []aged {
	slices.SortStableFunc(versions, func(a, b Version) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), b.Modified.Compare(a.Modified))
	})
	all := make([]aged, len(versions))
	var noncurrent int64
	for i, v := range versions {
		all[i] = aged{Version: v, since: v.Modified}
		if i == 0 || versions[i-1].Key != v.Key {
			noncurrent = 0
		} else if !v.Latest {
			all[i].since = versions[i-1].Modified
		}
		if !v.Latest {
			// Delete markers count, which can only overstate the loss.
			all[i].newer = noncurrent
			noncurrent++
		}
	}
	return all
}

// expirySurvey is one look at a bucket, by the server's clock.
type expirySurvey struct {
	client  *Client
	bucket  string
	present []Rule
	now     time.Time
	// buckets is nil until it is needed.
	buckets []Bucket
}

// mayExpire reports whether the rule could expire anything that was written after a time.
func (r Rule) mayExpire(written, now time.Time) bool {
	oldest := aged{Version: Version{Key: r.Prefix, Size: r.LargerThan + 1}, since: written, newer: r.NoncurrentKept}
	current := oldest
	current.Latest = true
	return r.expires(oldest, now) || r.expires(current, now)
}

// created is zero if the keys may not ask. It is only for objects that are too many to examine, because a bucket can
// hold older ones: replication keeps their dates, and Amazon S3 moves the bucket's when its policy changes.
func (s *expirySurvey) created(ctx context.Context) (time.Time, error) {
	if s.buckets == nil {
		buckets, _, err := s.client.listBuckets(ctx)
		if err != nil && !errors.Is(err, client.ErrPermission) {
			return time.Time{}, err
		}
		s.buckets = append([]Bucket{}, buckets...)
	}
	if i := slices.IndexFunc(s.buckets, func(bucket Bucket) bool { return bucket.Name == s.bucket }); i >= 0 {
		return s.buckets[i].Created, nil
	}
	return time.Time{}, nil
}

func (s *expirySurvey) examine(ctx context.Context, rule Rule) (Expiring, error) {
	found, complete := Expiring{Rule: rule.ID}, true
	var versions []Version
	for version, err := range s.client.ListVersions(ctx, s.bucket, rule.Prefix) {
		if err != nil {
			return found, err
		}
		if complete = len(versions) < MaxExamined; !complete {
			break
		}
		versions = append(versions, version)
	}

	tagReads := 0
	for _, v := range histories(versions) {
		if !rule.expires(v, s.now) {
			continue
		}
		already := slices.DeleteFunc(slices.Clone(s.present), func(other Rule) bool { return !other.expires(v, s.now) })
		var tags map[string]string
		covered := func(other Rule) bool { return other.matchesTags(tags) }
		if !slices.ContainsFunc(already, covered) && (len(rule.Tags) > 0 || len(already) > 0) {
			if tagReads++; found.AtLeast > 0 || tagReads > MaxTagsExamined {
				complete = false
				break
			}
			var err error
			if tags, err = s.client.findObjectTags(ctx, s.bucket, v.Key, v.addressableID()); ignoreUnset(err) != nil {
				return found, err
			}
		}
		if rule.matchesTags(tags) && !slices.ContainsFunc(already, covered) {
			found.AtLeast++
			found.Example = cmp.Or(found.Example, v.Key)
		}
	}
	if complete || found.AtLeast > 0 {
		return found, nil
	}
	if created, err := s.created(ctx); err != nil || !rule.mayExpire(created, s.now) {
		return found, err
	}
	return found, client.Errorf(nil, "the rule %q covers more than the provider examines, which is %d versions "+
		"and the tags of %d; none of those is old enough to go", rule.ID, MaxExamined, MaxTagsExamined)
}
