package s3

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/minio/minio-go/v7/pkg/s3utils"
	"github.com/minio/minio-go/v7/pkg/tags"
)

const maxKeyLength = 1024

var (
	metadataName = regexp.MustCompile(`^[a-z0-9._-]+$`)
	headerValue  = regexp.MustCompile(`^[!-~]+( [!-~]+)*$`)
)

// CheckBucketName is S3's rule.
func CheckBucketName(name string) error {
	if s3utils.CheckValidBucketNameStrict(name) != nil {
		return errors.New("a bucket's name has 3 to 63 lower-case letters, digits, dots and hyphens, " +
			"with a letter or a digit at each end and beside each dot, and is no IP address")
	}
	return nil
}

// CheckKey refuses what some server or proxy would take for another key, or for the bucket itself.
func CheckKey(key string) error {
	if strings.TrimSpace(key) == "" || len(key) > maxKeyLength {
		return fmt.Errorf("a key has 1 to %d bytes, and not only spaces", maxKeyLength)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return errors.New("a key has no backslash and no control character")
	}
	for part := range strings.SplitSeq(key, "/") {
		if part = strings.TrimSpace(part); part == "" || part == "." || part == ".." {
			return errors.New(`no part of a key, before, between or after its slashes, is blank, "." or ".."`)
		}
	}
	return nil
}

// CheckMetadataName demands lower case, because servers keep no other.
func CheckMetadataName(name string) error {
	if !metadataName.MatchString(name) {
		return errors.New("a name has only lower-case letters, digits, dots, hyphens and underscores")
	}
	if name == MarkName {
		return errors.New("the provider keeps this name for itself")
	}
	return nil
}

// CheckHeaderValue accepts what HTTP and the signature leave as it is.
func CheckHeaderValue(value string) error {
	if !headerValue.MatchString(value) {
		return errors.New("it must be words of printable ASCII, with single spaces between them")
	}
	return nil
}

// The most tags that S3 allows.
const (
	MaxBucketTags = 50
	MaxObjectTags = 10
)

// CheckTagKey is the rule that all servers share.
func CheckTagKey(key string) error {
	if (tags.Tag{Key: key}).Validate() != nil {
		return errors.New("a tag's key has 1 to 128 ASCII letters, digits, spaces and any of + - = . _ : / @")
	}
	return nil
}

// CheckTagValue is the rule that all servers share.
func CheckTagValue(value string) error {
	if (tags.Tag{Key: "key", Value: value}).Validate() != nil {
		return errors.New("a tag's value has up to 256 ASCII letters, digits, spaces and any of + - = . _ : / @")
	}
	return nil
}
