package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/tags"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const metadataPrefix = "x-amz-meta-"

// Object is one version of an object.
type Object struct {
	Bucket, Key string
	// Content is empty for an object that is TooLarge.
	Content []byte
	Headers Headers
	// Metadata has names in lower case.
	Metadata, Tags map[string]string

	// The rest is only read. VersionID is empty without versioning.
	ETag, VersionID string
	Size            int64
	Modified        time.Time

	storageClass, storedMark string
}

// Headers are those that the server sends with the content.
type Headers struct{ ContentType, CacheControl, ContentEncoding, ContentDisposition, ContentLanguage string }

// TooLarge reports whether the content was not read.
func (o Object) TooLarge() bool { return o.Size > MaxContent }

// FindObject reads a version, or for "" the current one. It asks for the tags only if the server says that there
// are some, or with alwaysTags, since not every server says so.
func (c *Client) FindObject(ctx context.Context, bucket, key, versionID string, alwaysTags bool) (Object, error) {
	if err := CheckKey(key); err != nil {
		return Object{}, err
	}
	result, err := c.getObject(ctx, bucket, key, versionID)
	if err != nil {
		return Object{}, err
	}
	object := decodeObject(result)
	object.Bucket, object.Key = bucket, key
	if count := result.header.Get("X-Amz-Tagging-Count"); alwaysTags || count != "" && count != "0" {
		object.Tags, err = c.findObjectTags(ctx, bucket, key, object.VersionID)
	}
	return object, err
}

// getObject is also how to ask whether an object exists: SeaweedFS answers a HEAD wrongly, both ways, for a key that
// is a directory too.
func (c *Client) getObject(ctx context.Context, bucket, key, versionID string) (*answer, error) {
	r := request{right: "GetObject", raw: true, long: true}
	result, err := c.call(ctx, r, func(ctx context.Context, api *minio.Core) error {
		content, _, _, err := api.GetObject(ctx, bucket, key, minio.GetObjectOptions{VersionID: versionID})
		if err != nil {
			return err
		}
		return content.Close()
	})
	if err == nil && c.isSeaweedFS() && len(result.body) == 0 && result.header.Get("ETag") == `""` {
		err = client.Errorf(client.ErrNotFound, "the object %q does not exist", key) // It is only a directory.
	}
	return result, err
}

func decodeObject(result *answer) Object {
	header := result.header
	object := Object{
		Headers: Headers{
			ContentType:        header.Get("Content-Type"),
			CacheControl:       header.Get("Cache-Control"),
			ContentEncoding:    storedEncoding(header.Get("Content-Encoding")),
			ContentDisposition: header.Get("Content-Disposition"),
			ContentLanguage:    header.Get("Content-Language"),
		},
		Metadata:     map[string]string{},
		ETag:         strings.Trim(header.Get("ETag"), `"`),
		storageClass: header.Get("X-Amz-Storage-Class"),
	}
	if id := header.Get("X-Amz-Version-Id"); id != unversioned {
		object.VersionID = id
	}
	// Each is zero if the header is missing.
	object.Modified, _ = http.ParseTime(header.Get("Last-Modified"))
	announced, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if object.Size = max(announced, int64(len(result.body))); !object.TooLarge() {
		object.Content = result.body
	}
	for name := range header {
		if rest, ok := strings.CutPrefix(strings.ToLower(name), metadataPrefix); ok {
			object.Metadata[rest] = header.Get(name)
		}
	}
	object.storedMark = object.Metadata[MarkName]
	delete(object.Metadata, MarkName)
	return object
}

// storedEncoding drops the encoding of a signed upload, which SeaweedFS repeats though it has undone it.
func storedEncoding(header string) string {
	if rest, ok := strings.CutPrefix(header, "aws-chunked"); ok {
		return strings.TrimLeft(rest, ", ")
	}
	return header
}

func (c *Client) headObject(ctx context.Context, bucket, key, versionID string) (*answer, error) {
	return c.call(ctx, request{right: "GetObject", raw: true}, func(ctx context.Context, api *minio.Core) error {
		_, err := api.StatObject(ctx, bucket, key, minio.StatObjectOptions{VersionID: versionID})
		return err
	})
}

func (c *Client) findObjectTags(ctx context.Context, bucket, key, versionID string) (map[string]string, error) {
	return c.findTags(ctx, "GetObjectTagging", func(ctx context.Context, api *minio.Core) error {
		_, err := api.GetObjectTagging(ctx, bucket, key, minio.GetObjectTaggingOptions{VersionID: versionID})
		return err
	})
}

// CreateObject writes an object, unless its key is taken.
func (c *Client) CreateObject(ctx context.Context, object Object) error {
	options := object.options()
	options.SetMatchETagExcept("*")
	options.UserMetadata[metadataPrefix+MarkName] = object.mark()
	err := c.unlessNested(ctx, object, func() error { return c.put(ctx, object, options) })
	if !errors.Is(err, errPrecondition) {
		return err
	}
	if _, err := c.getObject(ctx, object.Bucket, object.Key, ""); errors.Is(err, client.ErrNotFound) {
		return nestingError(object.Key, object.Key+"/")
	}
	return client.Errorf(client.ErrAlreadyExists, "the object %q exists", object.Key)
}

// UpdateObject writes what differs, so that a versioned bucket gets no needless version. With keepContent, the
// object keeps the content that it has. Without a content type, it keeps that.
func (c *Client) UpdateObject(ctx context.Context, object Object, keepContent bool) error {
	present, err := c.FindObject(ctx, object.Bucket, object.Key, "", len(object.Tags) > 0)
	if err != nil {
		return err
	}
	object.Headers.ContentType = cmp.Or(object.Headers.ContentType, present.Headers.ContentType)
	sameContent := keepContent || !present.TooLarge() && bytes.Equal(object.Content, present.Content)
	if sameContent && object.Headers == present.Headers && maps.Equal(object.Metadata, present.Metadata) {
		if maps.Equal(object.Tags, present.Tags) {
			return nil
		}
		return c.setObjectTags(ctx, object)
	}

	options := object.options()
	options.StorageClass = present.storageClass
	if keepContent {
		if present.TooLarge() {
			return client.Errorf(nil, "its headers and metadata change only with a new write, and its content has %d bytes, "+
				"more than the %d that the provider reads", present.Size, MaxContent)
		}
		object.Content = present.Content
		options.SetMatchETag(present.ETag)
	}
	if !keepContent || present.IsMarked() {
		options.UserMetadata[metadataPrefix+MarkName] = object.mark()
	}
	if err = c.put(ctx, object, options); errors.Is(err, errPrecondition) {
		return client.Errorf(client.ErrBusy, "something else has just written the object")
	}
	return err
}

func (o Object) options() minio.PutObjectOptions {
	metadata := map[string]string{}
	for name, value := range o.Metadata {
		metadata[metadataPrefix+name] = value // The driver would take a bare name such as "expires" for a header.
	}
	return minio.PutObjectOptions{
		ContentType:        o.Headers.ContentType,
		CacheControl:       o.Headers.CacheControl,
		ContentEncoding:    o.Headers.ContentEncoding,
		ContentDisposition: o.Headers.ContentDisposition,
		ContentLanguage:    o.Headers.ContentLanguage,
		UserMetadata:       metadata,
		UserTags:           o.Tags,
		// This turns off signing in chunks, which not every server understands. The hash is given whole instead.
		DisableContentSha256: true,
	}
}

func (c *Client) put(ctx context.Context, object Object, options minio.PutObjectOptions) error {
	if err := CheckKey(object.Key); err != nil {
		return err
	}
	// A bucket with object lock demands the MD5.
	md5Sum, sha256Sum := md5.Sum(object.Content), sha256.Sum256(object.Content)
	_, err := c.call(ctx, request{right: "PutObject", long: true}, func(ctx context.Context, api *minio.Core) error {
		_, err := api.PutObject(ctx, object.Bucket, object.Key, bytes.NewReader(object.Content), int64(len(object.Content)),
			base64.StdEncoding.EncodeToString(md5Sum[:]), hex.EncodeToString(sha256Sum[:]), options)
		return err
	})
	return err
}

// setObjectTags puts an empty set rather than delete one, which a server might take for the object's deletion.
func (c *Client) setObjectTags(ctx context.Context, object Object) error {
	set, err := tags.MapToObjectTags(object.Tags)
	if err != nil {
		return err
	}
	return c.send(ctx, "PutObjectTagging", func(ctx context.Context, api *minio.Core) error {
		return api.PutObjectTagging(ctx, object.Bucket, object.Key, set, minio.PutObjectTaggingOptions{})
	})
}

// DeleteObject deletes a key. A versioned bucket keeps its versions, behind a delete marker.
func (c *Client) DeleteObject(ctx context.Context, bucket, key string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	return c.send(ctx, "DeleteObject", func(ctx context.Context, api *minio.Core) error {
		return api.RemoveObject(ctx, bucket, key, minio.RemoveObjectOptions{})
	})
}

// MaxPresigned is the longest that a presigned URL can last.
const MaxPresigned = 7 * 24 * time.Hour

// Presign returns a URL that lets anyone send one kind of request for one key. It asks the server nothing.
func (c *Client) Presign(ctx context.Context, method, bucket, key string, lifetime time.Duration) (string, error) {
	if err := CheckKey(key); err != nil {
		return "", err
	}
	api, err := c.api(ctx)
	if err != nil {
		return "", err
	}
	address, err := api.Presign(ctx, method, bucket, key, lifetime, nil)
	if err != nil {
		return "", err
	}
	return address.String(), nil
}
