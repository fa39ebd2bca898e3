package s3

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Lifecycle is a bucket's rules for expiring and moving objects.
type Lifecycle struct {
	Bucket string
	Rules  []Rule
	// Others names what the server's document has and Rules cannot express.
	Others []string

	// stored is the server's document, which undoes a change more exactly than Rules.
	stored *lifecycle.Configuration
	// readAt is by the server's clock, also where it has no rules.
	readAt time.Time
}

// Rule is one rule of a lifecycle. A zero field is an unset one.
type Rule struct {
	ID      string
	Enabled bool
	Filter
	ExpireDays int64
	// ExpireOn is a midnight in UTC.
	ExpireOn      time.Time
	ExpireMarkers bool
	// A noncurrent version expires after NoncurrentDays, unless it is among the NoncurrentKept newest.
	NoncurrentDays, NoncurrentKept   int64
	AbortUploadsDays                 int64
	Transition, NoncurrentTransition Transition
}

// Filter selects the objects that have all of its properties.
type Filter struct {
	Prefix                  string
	Tags                    map[string]string
	LargerThan, SmallerThan int64
}

// Transition moves objects to another storage class.
type Transition struct {
	Days         int64
	StorageClass string
}

// FindLifecycle reads a bucket's rules. Having none is ErrNotFound.
func (c *Client) FindLifecycle(ctx context.Context, bucket string) (Lifecycle, error) {
	found := Lifecycle{Bucket: bucket}
	result, err := c.call(ctx, request{right: "GetLifecycleConfiguration", root: "LifecycleConfiguration"},
		func(ctx context.Context, api *minio.Core) (err error) {
			found.stored, err = api.GetBucketLifecycle(ctx, bucket)
			return err
		})
	if found.readAt = result.clock(); err != nil {
		return found, err
	}
	if found.stored.Empty() {
		return found, client.Errorf(client.ErrNotFound, "the bucket %q has no lifecycle rules", bucket)
	}
	for _, rule := range found.stored.Rules {
		found.Rules = append(found.Rules, decodeRule(rule))
	}
	found.Others, err = otherElements(result.body)
	return found, err
}

// CreateLifecycle is SetLifecycle for a bucket for which FindLifecycle has just found no rules.
func (c *Client) CreateLifecycle(ctx context.Context, wanted Lifecycle) error {
	return c.changeLifecycle(ctx, func() error {
		return c.explainRefusal(wanted, c.lifecycle().create(ctx, c, wanted.Bucket, wanted))
	})
}

// SetLifecycle replaces a bucket's rules. They cover the objects that exist: see FindExpiring.
func (c *Client) SetLifecycle(ctx context.Context, wanted Lifecycle) error {
	return c.changeLifecycle(ctx, func() error {
		var stale bool
		// This comes first even so, in order that rules which the server refuses leave the old ones in place.
		err := c.lifecycle().replace(ctx, c, wanted.Bucket, wanted, func(ctx context.Context, bucket string) (Lifecycle, error) {
			present, err := c.FindLifecycle(ctx, bucket)
			stale = c.leavesTimeToLive(present, wanted)
			return present, err
		})
		if err != nil || !stale {
			return c.explainRefusal(wanted, err)
		}
		return c.rewriteLifecycle(ctx, wanted)
	})
}

// explainRefusal is for MinIO, which drops the abort of uploads, and then finds a rule with nothing else malformed.
func (c *Client) explainRefusal(wanted Lifecycle, err error) error {
	i := slices.IndexFunc(wanted.Rules, func(rule Rule) bool {
		return rule.difference(Rule{Enabled: rule.Enabled, Filter: rule.Filter, AbortUploadsDays: rule.AbortUploadsDays}) == ""
	})
	if err == nil || i < 0 || !c.isMinIO() || !strings.Contains(err.Error(), "not well-formed") {
		return err
	}
	return client.Errorf(client.ErrUnsupported, "this server lacks abort_uploads_after_days, which is all that the rule %q has",
		wanted.Rules[i].ID).WithRemedy("Leave that rule out of the configuration for this server.")
}

// DeleteLifecycle removes a bucket's rules.
func (c *Client) DeleteLifecycle(ctx context.Context, bucket string) error {
	return c.changeLifecycle(ctx, func() error { return c.lifecycle().clear(ctx, c, bucket) })
}

func (c *Client) lifecycle() setting[Lifecycle] {
	return setting[Lifecycle]{
		get:   c.FindLifecycle,
		right: "PutLifecycleConfiguration",
		put: func(ctx context.Context, api *minio.Core, bucket string, value Lifecycle) error {
			document := value.stored
			if document == nil {
				document = lifecycle.NewConfiguration()
				for _, rule := range value.Rules {
					document.Rules = append(document.Rules, rule.encode())
				}
			}
			return api.SetBucketLifecycle(ctx, bucket, document)
		},
		remove: func(ctx context.Context, api *minio.Core, bucket string) error {
			return api.SetBucketLifecycle(ctx, bucket, lifecycle.NewConfiguration())
		},
		lacks: func(sent, kept Lifecycle) string {
			for _, rule := range sent.Rules {
				i := slices.IndexFunc(kept.Rules, func(other Rule) bool { return other.ID == rule.ID })
				if i < 0 {
					return fmt.Sprintf("the rule %q", rule.ID)
				}
				if part := rule.difference(kept.Rules[i]); part != "" {
					return fmt.Sprintf("the %s of the rule %q", part, rule.ID)
				}
			}
			return ""
		},
	}
}

// difference names a part in which two rules differ.
func (r Rule) difference(other Rule) string {
	switch {
	case r.Enabled != other.Enabled:
		return "status"
	case !r.includes(other.Filter) || !other.includes(r.Filter):
		return "filter"
	case r.ExpireDays != other.ExpireDays || !r.ExpireOn.Equal(other.ExpireOn) || r.ExpireMarkers != other.ExpireMarkers:
		return "expiry"
	case r.NoncurrentDays != other.NoncurrentDays || r.NoncurrentKept != other.NoncurrentKept:
		return "expiry of noncurrent versions"
	case r.AbortUploadsDays != other.AbortUploadsDays:
		return "abort of unfinished uploads"
	case r.Transition != other.Transition || r.NoncurrentTransition != other.NoncurrentTransition:
		return "transition"
	}
	return ""
}

func (r Rule) encode() lifecycle.Rule {
	rule := lifecycle.Rule{ID: r.ID, Status: "Disabled", RuleFilter: r.Filter.encode()}
	if r.Enabled {
		rule.Status = "Enabled"
	}
	rule.Expiration.Days = lifecycle.ExpirationDays(r.ExpireDays)
	rule.Expiration.Date.Time = r.ExpireOn
	rule.Expiration.DeleteMarker = lifecycle.ExpireDeleteMarker(r.ExpireMarkers)
	rule.NoncurrentVersionExpiration.NoncurrentDays = lifecycle.ExpirationDays(r.NoncurrentDays)
	rule.NoncurrentVersionExpiration.NewerNoncurrentVersions = int(r.NoncurrentKept)
	rule.AbortIncompleteMultipartUpload.DaysAfterInitiation = lifecycle.ExpirationDays(r.AbortUploadsDays)
	rule.Transition.Days = lifecycle.ExpirationDays(r.Transition.Days)
	rule.Transition.StorageClass = r.Transition.StorageClass
	rule.NoncurrentVersionTransition.NoncurrentDays = lifecycle.ExpirationDays(r.NoncurrentTransition.Days)
	rule.NoncurrentVersionTransition.StorageClass = r.NoncurrentTransition.StorageClass
	return rule
}

// encode uses And for several conditions only, as S3 demands.
func (f Filter) encode() lifecycle.Filter {
	all := lifecycle.And{Prefix: f.Prefix, ObjectSizeGreaterThan: f.LargerThan, ObjectSizeLessThan: f.SmallerThan}
	for _, key := range slices.Sorted(maps.Keys(f.Tags)) {
		all.Tags = append(all.Tags, lifecycle.Tag{Key: key, Value: f.Tags[key]})
	}
	conditions := len(all.Tags) + min(len(f.Prefix), 1) + int(min(f.LargerThan, 1)+min(f.SmallerThan, 1))
	switch {
	case conditions > 1:
		return lifecycle.Filter{And: all}
	case len(all.Tags) == 1:
		return lifecycle.Filter{Tag: all.Tags[0]}
	}
	return lifecycle.Filter{Prefix: f.Prefix, ObjectSizeGreaterThan: f.LargerThan, ObjectSizeLessThan: f.SmallerThan}
}

func decodeRule(rule lifecycle.Rule) Rule {
	one, all := rule.RuleFilter, rule.RuleFilter.And
	filter := Filter{
		Prefix:      max(rule.Prefix, one.Prefix, all.Prefix),
		LargerThan:  max(one.ObjectSizeGreaterThan, all.ObjectSizeGreaterThan),
		SmallerThan: max(one.ObjectSizeLessThan, all.ObjectSizeLessThan),
		Tags:        map[string]string{},
	}
	for _, tag := range append(all.Tags, one.Tag) {
		if !tag.IsEmpty() {
			filter.Tags[tag.Key] = tag.Value
		}
	}
	noncurrent := rule.NoncurrentVersionTransition
	return Rule{
		ID:                   rule.ID,
		Enabled:              rule.Status == "Enabled",
		Filter:               filter,
		ExpireDays:           int64(rule.Expiration.Days),
		ExpireOn:             rule.Expiration.Date.UTC(),
		ExpireMarkers:        rule.Expiration.DeleteMarker.IsEnabled(),
		NoncurrentDays:       int64(rule.NoncurrentVersionExpiration.NoncurrentDays),
		NoncurrentKept:       int64(rule.NoncurrentVersionExpiration.NewerNoncurrentVersions),
		AbortUploadsDays:     int64(rule.AbortIncompleteMultipartUpload.DaysAfterInitiation),
		Transition:           Transition{Days: int64(rule.Transition.Days), StorageClass: rule.Transition.StorageClass},
		NoncurrentTransition: Transition{Days: int64(noncurrent.NoncurrentDays), StorageClass: noncurrent.StorageClass},
	}
}
