package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// guardPage is the size of a listing that is expected to stop early.
const guardPage = 100

// unversioned is the ID of a version that was written without versioning.
const unversioned = "null"

// Version is an entry of a listing: a version of an object, a delete marker or a common prefix.
type Version struct {
	Key, ID, ETag string
	Size          int64
	// Modified is zero for a common prefix.
	Modified       time.Time
	Latest, Marker bool
}

// IsPrefix reports whether the entry stands for the keys that start with it.
func (v Version) IsPrefix() bool { return v.Modified.IsZero() && strings.HasSuffix(v.Key, "/") }

func (v Version) isData() bool { return !v.Marker }

// OutlivesDelete reports whether the version stays when its key is deleted.
func (v Version) OutlivesDelete() bool { return v.addressableID() != "" }

// addressableID is empty for an object that needs no version in a request, which some servers would refuse.
func (v Version) addressableID() string {
	if v.Latest && v.ID == unversioned {
		return ""
	}
	return v.ID
}

// ListObjects lists the current objects under a prefix. Unless it is recursive, it stops at the next slash.
func (c *Client) ListObjects(ctx context.Context, bucket, prefix string, recursive bool) client.Listing[Version] {
	return c.entries(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: recursive})
}

// ListVersions lists all versions and delete markers under a prefix.
func (c *Client) ListVersions(ctx context.Context, bucket, prefix string) client.Listing[Version] {
	return c.entries(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, WithVersions: true})
}

func (c *Client) entries(ctx context.Context, bucket string, options minio.ListObjectsOptions) client.Listing[Version] {
	r := request{right: "ListBucket", root: "ListBucketResult"}
	if options.WithVersions {
		r = request{right: "ListBucketVersions", root: "ListVersionsResult"}
	}
	return client.Stream(func(yield func(Version) bool) error {
		_, err := c.call(ctx, r, func(ctx context.Context, api *minio.Core) error {
			for entry := range api.ListObjectsIter(ctx, bucket, options) {
				if entry.Err != nil || !yield(Version{
					Key: entry.Key, ID: entry.VersionID, ETag: entry.ETag, Size: entry.Size, Modified: entry.LastModified,
					Latest: entry.IsLatest || !options.WithVersions, Marker: entry.IsDeleteMarker,
				}) {
					return entry.Err
				}
			}
			return nil
		})
		return err
	})
}

func (c *Client) firstEntry(
	ctx context.Context, bucket string, options minio.ListObjectsOptions,
) (entry Version, found bool, err error) {
	options.MaxKeys = 1
	for entry, err := range c.entries(ctx, bucket, options) {
		if errors.Is(err, errNoBucket) {
			err = client.Errorf(errNoBucket, "the bucket %q does not exist", bucket)
		}
		return entry, err == nil, err
	}
	return Version{}, false, nil
}

// everything is ListVersions with the objects that it misses. A server without versions gives its objects.
func (c *Client) everything(ctx context.Context, bucket, prefix string, page int) client.Listing[Version] {
	options := minio.ListObjectsOptions{Prefix: prefix, Recursive: true, WithVersions: true, MaxKeys: page}
	return func(yield func(Version, error) bool) {
		if versions, whole := c.fewAndFlat(ctx, bucket, prefix, page); whole {
			client.Fetch(func() ([]Version, error) { return versions, nil })(yield)
			return
		}
		for version, err := range client.Concat(c.entries(ctx, bucket, options), c.hidden(ctx, bucket, prefix)) {
			if errors.Is(err, client.ErrUnsupported) {
				options.WithVersions = false
				c.entries(ctx, bucket, options)(yield)
				return
			}
			if !yield(version, err) {
				return
			}
		}
	}
}

// fewAndFlat lists in one request what has no directory, in which SeaweedFS could hide an object, and fits in a page.
// That is the usual case, since most buckets that are asked about are empty. It leaves errors to the full listing.
func (c *Client) fewAndFlat(ctx context.Context, bucket, prefix string, page int) (versions []Version, whole bool) {
	if !c.isSeaweedFS() {
		return nil, false
	}
	for entry, err := range c.entries(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, WithVersions: true, MaxKeys: page}) {
		if versions = append(versions, entry); err != nil || entry.IsPrefix() || len(versions) == page {
			return nil, false
		}
	}
	return versions, true
}

// hidden lists what SeaweedFS leaves out: once there has been a key "p/q", the object "p" shows only as a prefix.
func (c *Client) hidden(ctx context.Context, bucket, prefix string) client.Listing[Version] {
	if !c.isSeaweedFS() {
		return client.Concat[Version]()
	}
	level := c.entries(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, WithVersions: true})
	return client.Within(client.Filter(level, Version.IsPrefix), func(directory Version) client.Listing[Version] {
		itself := client.Fetch(func() ([]Version, error) {
			key := strings.TrimSuffix(directory.Key, "/")
			if !strings.HasPrefix(key, prefix) || key == "" {
				return nil, nil
			}
			// An object with a version is listed.
			if result, err := c.getObject(ctx, bucket, key, ""); err != nil || decodeObject(result).VersionID != "" {
				return nil, ignoreUnset(err)
			}
			return []Version{{Key: key, ID: unversioned, Latest: true}}, nil
		})
		if directory.Key == prefix {
			return itself
		}
		return client.Concat(itself, c.hidden(ctx, bucket, directory.Key))
	})
}

// FindData returns the first version that a bucket holds, however full it is. Delete markers are not data.
func (c *Client) FindData(ctx context.Context, bucket string) (version Version, found bool, err error) {
	for version, err := range c.everything(ctx, bucket, "", guardPage) {
		if err != nil || !version.Marker {
			return version, err == nil, err
		}
	}
	return Version{}, false, nil
}

// CheckUnlocked refuses a bucket in which a version has a lock that nobody can bypass. Each version takes a request,
// so without all it asks only about the first. Keys that may not ask pass: the server refuses the delete in any case.
func (c *Client) CheckUnlocked(ctx context.Context, bucket string, all bool) error {
	if locks, err := c.mayLock(ctx, bucket); !locks {
		return err
	}
	lockOf := func(version Version) (Version, error) { return version, c.lockOf(ctx, bucket, version, true) }
	examined := 0
	for reading, err := range ReadEach(c, client.Filter(c.ListVersions(ctx, bucket, ""), Version.isData), lockOf) {
		if errors.Is(err, client.ErrPermission) {
			break
		}
		if err = cmp.Or(err, reading.Err); err != nil {
			return err
		}
		if examined++; !all && examined == guardPage {
			break
		}
	}
	return nil
}

// mayLock reports whether the bucket is known to have object lock.
func (c *Client) mayLock(ctx context.Context, bucket string) (bool, error) {
	lock, err := c.findLock(ctx, bucket)
	if errors.Is(err, client.ErrUnsupported) || errors.Is(err, client.ErrPermission) {
		return false, nil
	}
	return lock.Enabled, ignoreUnset(err)
}

// lockOf returns an error that names the version's lock, if it is seen to have one.
func (c *Client) lockOf(ctx context.Context, bucket string, version Version, bypassGovernance bool) error {
	result, err := c.headObject(ctx, bucket, version.Key, version.ID)
	if client.IsTransient(err) {
		return err
	}
	subject := fmt.Sprintf("version %s of %q", version.ID, version.Key)
	mode := strings.ToLower(result.header.Get("X-Amz-Object-Lock-Mode"))
	// This is zero if there is none.
	until, _ := time.Parse(time.RFC3339, result.header.Get("X-Amz-Object-Lock-Retain-Until-Date"))
	locked := client.Errorf(nil, "%s is locked in %s mode until %s", subject, mode, until.UTC().Format(time.RFC3339))
	switch {
	case result.header.Get("X-Amz-Object-Lock-Legal-Hold") == "ON":
		return client.Errorf(nil, "%s is locked by a legal hold", subject).WithRemedy("Have the hold lifted first.")
	case !until.After(result.clock()):
		return nil
	case mode == "compliance":
		return locked.WithRemedy("Nobody can delete it before then. To stop managing the bucket, apply skip_destroy = true.")
	case !bypassGovernance:
		return locked.WithRemedy(
			"Only a delete that bypasses governance, by keys with s3:BypassGovernanceRetention, removes it.")
	}
	return nil
}
