package s3

import (
	"context"
	"encoding/xml"
	"errors"
	"maps"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/sse"
	"github.com/minio/minio-go/v7/pkg/tags"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Parts selects settings of a bucket. Each takes a request, and servers lack different ones.
type Parts struct{ Versioning, Lock, Encryption, Tags bool }

// Settings are those of a bucket that are not documents of their own.
type Settings struct {
	// Known says which have been read.
	Known      Parts
	Versioning bool
	Lock       Lock
	Encryption Encryption
	Tags       map[string]string
}

// Lock is a bucket's object lock.
type Lock struct {
	Enabled bool
	// Mode is that of the default retention, GOVERNANCE or COMPLIANCE, or empty for none. It goes with Days or Years.
	Mode        string
	Days, Years int64
}

// Encryption is what new objects get. The zero value is none.
type Encryption struct{ Algorithm, KeyID string }

// FindSettings reads some settings of a bucket that is known to exist.
func (c *Client) FindSettings(ctx context.Context, bucket string, wanted Parts) (Settings, error) {
	return c.findSettings(ctx, bucket, wanted, false)
}

// FindAllSettings reads every setting that the server has.
func (c *Client) FindAllSettings(ctx context.Context, bucket string) (Settings, error) {
	return c.findSettings(ctx, bucket, Parts{Versioning: true, Lock: true, Encryption: true, Tags: true}, true)
}

func (c *Client) findSettings(ctx context.Context, bucket string, wanted Parts, mayLack bool) (Settings, error) {
	s := Settings{Known: wanted}
	parts := []struct {
		known *bool
		read  func() error
	}{
		{&s.Known.Versioning, func() (err error) { s.Versioning, err = c.findVersioning(ctx, bucket); return err }},
		{&s.Known.Lock, func() (err error) { s.Lock, err = c.findLock(ctx, bucket); return err }},
		{&s.Known.Encryption, func() (err error) { s.Encryption, err = c.findEncryption(ctx, bucket); return err }},
		{&s.Known.Tags, func() (err error) { s.Tags, err = c.findBucketTags(ctx, bucket); return err }},
	}
	var reads []func() error
	for _, part := range parts {
		if !*part.known {
			continue
		}
		reads = append(reads, func() error {
			err := ignoreUnset(part.read())
			if mayLack && errors.Is(err, client.ErrUnsupported) {
				*part.known, err = false, nil
			}
			return err
		})
	}
	err := client.Together(reads...)
	return s, err
}

func (c *Client) findVersioning(ctx context.Context, bucket string) (enabled bool, err error) {
	versioning, err := c.getVersioning(ctx, bucket)
	return versioning.Enabled(), err
}

func (c *Client) getVersioning(ctx context.Context, bucket string) (found minio.BucketVersioningConfiguration, err error) {
	_, err = c.call(ctx, request{right: "GetBucketVersioning", root: "VersioningConfiguration"},
		func(ctx context.Context, api *minio.Core) (err error) {
			found, err = api.GetBucketVersioning(ctx, bucket)
			return err
		})
	return found, err
}

// keepsVersions reports whether deleting any key under a prefix keeps its version. MinIO can exclude keys by pattern.
func (c *Client) keepsVersions(ctx context.Context, bucket, prefix string) (bool, error) {
	versioning, err := c.getVersioning(ctx, bucket)
	for _, excluded := range versioning.ExcludedPrefixes {
		start, _, _ := strings.Cut(strings.ReplaceAll(excluded.Prefix, "?", "*"), "*")
		if strings.HasPrefix(start, prefix) || strings.HasPrefix(prefix, start) {
			return false, err
		}
	}
	return versioning.Enabled(), err
}

// SetVersioning enables or suspends versioning. A bucket that never had it is not suspended, which is for good.
func (c *Client) SetVersioning(ctx context.Context, bucket string, enabled bool) error {
	err := c.change(ctx, bucket, func() error {
		if now, err := c.findVersioning(ctx, bucket); err != nil || now == enabled {
			return err
		}
		return c.send(ctx, "PutBucketVersioning", func(ctx context.Context, api *minio.Core) error {
			if enabled {
				return api.EnableVersioning(ctx, bucket)
			}
			return api.SuspendVersioning(ctx, bucket)
		})
	})
	if err != nil || !enabled {
		return err
	}
	return c.spareVersions(ctx, bucket)
}

func (c *Client) findLock(ctx context.Context, bucket string) (Lock, error) {
	r := request{right: "GetBucketObjectLockConfiguration", root: "ObjectLockConfiguration", raw: true}
	result, err := c.call(ctx, r, func(ctx context.Context, api *minio.Core) error {
		_, _, _, _, err := api.GetObjectLockConfig(ctx, bucket)
		return err
	})
	if err != nil {
		return Lock{}, err
	}
	var document struct {
		ObjectLockEnabled string
		Retention         Lock `xml:"Rule>DefaultRetention"`
	}
	err = xml.Unmarshal(result.body, &document)
	document.Retention.Enabled = document.ObjectLockEnabled == "Enabled"
	return document.Retention, err
}

// SetLock turns on object lock, which cannot be undone, and sets or clears the default retention.
func (c *Client) SetLock(ctx context.Context, bucket string, lock Lock) error {
	lock.Enabled = true
	return c.change(ctx, bucket, func() error {
		before, err := c.findLock(ctx, bucket)
		if ignoreUnset(err) != nil || before == lock {
			return err
		}
		err = c.send(ctx, "PutBucketObjectLockConfiguration", func(ctx context.Context, api *minio.Core) error {
			mode := minio.RetentionMode(lock.Mode)
			switch {
			case lock.Days > 0:
				return api.SetObjectLockConfig(ctx, bucket, &mode, new(uint(lock.Days)), new(minio.Days))
			case lock.Years > 0:
				return api.SetObjectLockConfig(ctx, bucket, &mode, new(uint(lock.Years)), new(minio.Years))
			}
			return api.SetObjectLockConfig(ctx, bucket, nil, nil, nil)
		})
		if errors.Is(err, errBucketState) && !before.Enabled {
			return client.Errorf(client.ErrUnsupported,
				"this server cannot turn on object lock for a bucket that exists: %v", err).
				WithRemedy("Make a new bucket with object_lock = true, and copy the objects into it.")
		}
		if err != nil {
			return err
		}
		if after, err := c.findLock(ctx, bucket); ignoreUnset(err) != nil || after == lock {
			return err
		}
		return client.Errorf(client.ErrUnsupported,
			"this server accepts the object lock and its retention but does not keep them")
	})
}

func (c *Client) findEncryption(ctx context.Context, bucket string) (encryption Encryption, err error) {
	_, err = c.call(ctx, request{right: "GetEncryptionConfiguration", root: "ServerSideEncryptionConfiguration"},
		func(ctx context.Context, api *minio.Core) error {
			document, err := api.GetBucketEncryption(ctx, bucket)
			if err == nil && len(document.Rules) > 0 {
				applied := document.Rules[0].Apply
				encryption = Encryption{Algorithm: applied.SSEAlgorithm, KeyID: applied.KmsMasterKeyID}
			}
			return err
		})
	if err == nil && encryption.Algorithm == "" {
		err = client.Errorf(client.ErrNotFound, "the bucket has no default encryption")
	}
	return encryption, err
}

// SetEncryption sets or clears the encryption of new objects.
func (c *Client) SetEncryption(ctx context.Context, bucket string, encryption Encryption) error {
	document := setting[Encryption]{
		get:   c.findEncryption,
		right: "PutEncryptionConfiguration",
		put: func(ctx context.Context, api *minio.Core, bucket string, e Encryption) error {
			rule := sse.Rule{Apply: sse.ApplySSEByDefault{SSEAlgorithm: e.Algorithm, KmsMasterKeyID: e.KeyID}}
			return api.SetBucketEncryption(ctx, bucket, &sse.Configuration{Rules: []sse.Rule{rule}})
		},
		remove: func(ctx context.Context, api *minio.Core, bucket string) error {
			return api.RemoveBucketEncryption(ctx, bucket)
		},
		lacks: func(sent, kept Encryption) string { return unless(sent == kept, "the encryption") },
	}
	if encryption.Algorithm == "" {
		return document.clear(ctx, c, bucket)
	}
	return document.set(ctx, c, bucket, encryption)
}

func (c *Client) findBucketTags(ctx context.Context, bucket string) (map[string]string, error) {
	found, err := c.findTags(ctx, "GetBucketTagging", func(ctx context.Context, api *minio.Core) error {
		_, err := api.GetBucketTagging(ctx, bucket)
		return err
	})
	if err == nil && len(found) == 0 {
		err = client.Errorf(client.ErrNotFound, "the bucket has no tags")
	}
	return found, err
}

// findTags parses the answer itself, because the driver refuses tags that some servers allow.
func (c *Client) findTags(
	ctx context.Context, right string, get func(context.Context, *minio.Core) error,
) (map[string]string, error) {
	result, err := c.call(ctx, request{right: right, root: "Tagging", raw: true}, get)
	if err != nil {
		return nil, err
	}
	var document struct {
		Tags []struct{ Key, Value string } `xml:"TagSet>Tag"`
	}
	err = xml.Unmarshal(result.body, &document)
	found := map[string]string{}
	for _, tag := range document.Tags {
		found[tag.Key] = tag.Value
	}
	return found, err
}

// SetBucketTags replaces all of a bucket's tags.
func (c *Client) SetBucketTags(ctx context.Context, bucket string, wanted map[string]string) error {
	document := setting[map[string]string]{
		get:   c.findBucketTags,
		right: "PutBucketTagging",
		put: func(ctx context.Context, api *minio.Core, bucket string, value map[string]string) error {
			set, err := tags.MapToBucketTags(value)
			if err != nil {
				return err
			}
			return api.SetBucketTagging(ctx, bucket, set)
		},
		remove: func(ctx context.Context, api *minio.Core, bucket string) error {
			return api.RemoveBucketTagging(ctx, bucket)
		},
		lacks: func(sent, kept map[string]string) string { return unless(maps.Equal(sent, kept), "a tag") },
	}
	if len(wanted) > 0 {
		return document.set(ctx, c, bucket, wanted)
	}
	if err := document.clear(ctx, c, bucket); err != nil {
		return err
	}
	// Tags that are no longer declared are not read again.
	if _, err := c.findBucketTags(ctx, bucket); err != nil {
		return ignoreUnset(err)
	}
	return errors.New("the server accepted the removal of the tags, and still has them")
}

func unless(same bool, what string) string {
	if same {
		return ""
	}
	return what
}
