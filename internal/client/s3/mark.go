package s3

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// MarkName is the metadata by which the client knows content that it has written. Object.Metadata never has it.
const MarkName = "datatier-mark"

// mark depends on the key and the content, because an application that copies or edits an object may keep its
// metadata. It tells a reader nothing: whoever may see it may read the content.
func (o Object) mark() string {
	sum := sha256.Sum256(append([]byte(o.Key+"\x00"), o.Content...))
	return hex.EncodeToString(sum[:16])
}

// IsMarked reports whether an object that was read has the content that the client wrote.
func (o Object) IsMarked() bool { return !o.TooLarge() && o.storedMark == o.mark() }

// Remainder is a version that a bucket holds. The zero value is none.
type Remainder struct {
	Version
	// Foreign says that deleting the client's own objects would leave it.
	Foreign bool
}

// FindRemainder returns a bucket's first foreign version, or else any. It stops there, so it reads hardly more
// objects than the client has written.
func (c *Client) FindRemainder(ctx context.Context, bucket string) (Remainder, error) {
	found, err := c.firstForeign(ctx, bucket, c.everything(ctx, bucket, "", guardPage))
	if errors.Is(err, client.ErrPermission) {
		// Keys that may not list versions can still show that something would be left, though never that nothing would.
		if current, _ := c.firstForeign(ctx, bucket, c.ListObjects(ctx, bucket, "", true)); current.Foreign {
			return current, nil
		}
	}
	if err != nil || found.Foreign || found.Key == "" {
		return found, err
	}
	// An object from before versioning was turned on stays too.
	if found.Foreign, err = c.keepsVersions(ctx, bucket, found.Key); client.IsTransient(err) {
		return found, err
	}
	return found, nil
}

func (c *Client) firstForeign(ctx context.Context, bucket string, all client.Listing[Version]) (Remainder, error) {
	var found Remainder
	isForeign := func(version Version) (bool, error) {
		if version.OutlivesDelete() || version.Size > MaxContent || CheckKey(version.Key) != nil {
			return true, nil
		}
		object, err := c.readObject(ctx, bucket, version.Key)
		if errors.Is(err, client.ErrPermission) {
			return true, nil // These keys could not manage it.
		}
		return err == nil && !object.IsMarked(), ignoreUnset(err)
	}
	for reading, err := range ReadEach(c, client.Filter(all, Version.isData), isForeign) {
		if err = cmp.Or(err, reading.Err); err != nil {
			return Remainder{}, err
		}
		if found = (Remainder{Version: reading.Key, Foreign: reading.Found}); found.Foreign {
			break
		}
	}
	return found, nil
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
