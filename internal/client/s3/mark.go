package s3

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// MarkName is the metadata by which the client knows content that it has written. Object.Metadata never has it.
	MarkName = "datatier-mark"
	// MaxMarksExamined bounds FindForeign, which takes a request for each object.
	MaxMarksExamined = 100
)

// mark depends on the key and the content, because an application that copies or edits an object may keep its
// metadata. It tells a reader nothing: whoever may see it may read the content.
func (o Object) mark() string {
	sum := sha256.Sum256(append([]byte(o.Key+"\x00"), o.Content...))
	return hex.EncodeToString(sum[:16])
}

// IsMarked reports whether an object that was read has the content that the client wrote.
func (o Object) IsMarked() bool { return !o.TooLarge() && o.storedMark == o.mark() }

// FindForeign returns the first version, among a bucket's first, that deleting the client's own objects would leave.
// Keys that may not read objects find only what a listing shows.
func (c *Client) FindForeign(ctx context.Context, bucket string) (version Version, found bool, err error) {
	examined := 0
	for version, err := range c.everything(ctx, bucket, "", MaxMarksExamined) {
		switch {
		case err != nil:
			return Version{}, false, err
		case version.Marker:
			continue
		case version.OutlivesDelete() || version.Size > MaxContent || CheckKey(version.Key) != nil:
			return version, true, nil
		}
		switch object, err := c.readObject(ctx, bucket, version.Key); {
		case err == nil && !object.IsMarked():
			return version, true, nil
		case ignoreUnset(err) != nil && !errors.Is(err, client.ErrPermission):
			return Version{}, false, err
		}
		if examined++; examined == MaxMarksExamined {
			break
		}
	}
	return Version{}, false, nil
}

// FindForeignContent returns the size of what deleting a key would lose for good, unless the client wrote that.
func (c *Client) FindForeignContent(ctx context.Context, bucket, key string) (size int64, err error) {
	object, err := c.readObject(ctx, bucket, key)
	if err != nil || object.IsMarked() || object.VersionID != "" {
		return 0, err
	}
	// It may be from before versioning was turned on.
	if keeps, err := c.keepsVersions(ctx, bucket, key); keeps || client.IsTransient(err) {
		return 0, err
	}
	return object.Size, nil
}

func (c *Client) readObject(ctx context.Context, bucket, key string) (Object, error) {
	result, err := c.getObject(ctx, bucket, key, "")
	if err != nil {
		return Object{}, err
	}
	object := decodeObject(result)
	object.Bucket, object.Key = bucket, key
	return object, nil
}
