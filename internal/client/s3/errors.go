package s3

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var (
	// errNoBucket is the ErrNotFound of a bucket, as against that of something in it.
	errNoBucket        = fmt.Errorf("no such bucket: %w", client.ErrNotFound)
	errPrecondition    = errors.New("precondition failed")
	errOtherRegion     = errors.New("in another region")
	errMalformedPolicy = errors.New("malformed policy")
	errBucketState     = errors.New("not in this state of the bucket")
)

// kinds has the kind of each error code that callers act on.
var kinds = map[string]error{
	"NoSuchBucket": errNoBucket,

	"NoSuchKey":                                      client.ErrNotFound,
	"NoSuchVersion":                                  client.ErrNotFound,
	"NoSuchBucketPolicy":                             client.ErrNotFound,
	"NoSuchLifecycleConfiguration":                   client.ErrNotFound,
	"NoSuchCORSConfiguration":                        client.ErrNotFound,
	"NoSuchTagSet":                                   client.ErrNotFound,
	"NoSuchTagSetError":                              client.ErrNotFound,
	"ObjectLockConfigurationNotFoundError":           client.ErrNotFound,
	"ServerSideEncryptionConfigurationNotFoundError": client.ErrNotFound,

	"BucketAlreadyExists":     client.ErrAlreadyExists,
	"BucketAlreadyOwnedByYou": client.ErrAlreadyExists,

	"InvalidAccessKeyId":    client.ErrAuthentication,
	"SignatureDoesNotMatch": client.ErrAuthentication,
	"ExpiredToken":          client.ErrAuthentication,
	"InvalidToken":          client.ErrAuthentication,
	"InvalidTokenId":        client.ErrAuthentication,

	"InternalError":              client.ErrBusy,
	"SlowDown":                   client.ErrBusy,
	"RequestTimeout":             client.ErrBusy,
	"OperationAborted":           client.ErrBusy,
	"ConditionalRequestConflict": client.ErrBusy,

	"AccessDenied":                 client.ErrPermission,
	"NotImplemented":               client.ErrUnsupported,
	"PreconditionFailed":           errPrecondition,
	"MalformedPolicy":              errMalformedPolicy,
	"InvalidBucketState":           errBucketState,
	"PermanentRedirect":            errOtherRegion,
	"AuthorizationHeaderMalformed": errOtherRegion,
}

// features has the user's words for what a request is about, by its right without the verb.
var features = map[string]string{
	"BucketVersioning":              "versioning",
	"BucketObjectLockConfiguration": "object_lock",
	"EncryptionConfiguration":       "encryption",
	"BucketTagging":                 "tags on buckets",
	"ObjectTagging":                 "tags on objects",
	"BucketPolicy":                  "bucket policies",
	"LifecycleConfiguration":        "lifecycle rules",
	"BucketCORS":                    "CORS rules",
}

func (r request) feature() string {
	right, _, _ := strings.Cut(r.right, " ")
	return cmp.Or(features[strings.TrimPrefix(strings.TrimPrefix(right, "Get"), "Put")], r.right)
}

// judge returns the error that an answer stands for, if any.
func (a *answer) judge(method string, status int) error {
	if status/100 == 2 {
		// SeaweedFS takes a setting that it does not know for the bucket itself, and answers with a listing.
		switch root := rootOf(a.body); {
		case a.root == "" || root == a.root:
			return nil
		case root == "ListBucketResult" && a.root != rootOfBuckets:
			return client.Errorf(client.ErrUnsupported, "this server lacks %s: it answers with the bucket's listing", a.feature())
		case root != "Error":
			return wrongEndpoint("its answer to " + a.right + " is something else")
		}
	}

	var reported struct {
		XMLName               xml.Name `xml:"Error"`
		Code, Message, Region string
	}
	if xml.Unmarshal(a.body, &reported) != nil || reported.Code == "" {
		return statusError(method, status)
	}
	failure := &client.Error{
		Kind:    cmp.Or(kinds[reported.Code], statusKind(status)),
		Code:    fmt.Sprintf("HTTP %d %s", status, reported.Code),
		Message: strings.TrimSuffix(cmp.Or(reported.Message, http.StatusText(status)), "."),
	}
	switch region := cmp.Or(reported.Region, a.header.Get("X-Amz-Bucket-Region")); {
	case errors.Is(failure, client.ErrPermission):
		failure.Remedy = fmt.Sprintf("The access key needs s3:%s, and no bucket policy may deny it that.", a.right)
	case errors.Is(failure, client.ErrAuthentication):
		failure.Remedy = "Check the access key (username), its secret (password) and any session_token."
	case errors.Is(failure, client.ErrUnsupported):
		failure.Message = fmt.Sprintf("this server lacks %s, or a part of what was sent: %s", a.feature(), failure.Message)
		failure.Remedy = "Leave that out of the configuration for this server."
	case errors.Is(failure, errOtherRegion) && region != "":
		failure.Remedy = fmt.Sprintf("Use a server block with region = %q.", region)
	}
	return failure
}

// statusError is for a failure without S3's error document, which may be a proxy's. So it is never ErrNotFound.
func statusError(method string, status int) error {
	failure := &client.Error{Kind: statusKind(status), Code: fmt.Sprint("HTTP ", status), Message: http.StatusText(status)}
	if method != http.MethodHead && failure.Kind == nil {
		return wrongEndpoint(fmt.Sprintf("it answers HTTP %d without an S3 error", status))
	}
	return failure
}

func statusKind(status int) error {
	switch status {
	case http.StatusTooManyRequests:
		return client.ErrBusy
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return client.ErrUnreachable
	}
	return nil
}

func wrongEndpoint(evidence string) error {
	return client.Errorf(nil, "the URL does not lead to an S3 server: %s", evidence).
		WithRemedy("Give the address of the S3 API, which is not that of the server's web console.")
}

// rootOf returns the name of a document's root element, or "" if it is not XML.
func rootOf(document []byte) string {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	for {
		token, err := decoder.Token()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local
		}
	}
}

// ignoreUnset returns nil for a setting that is absent from a bucket that is not.
func ignoreUnset(err error) error {
	if errors.Is(err, errNoBucket) {
		return err
	}
	return client.IgnoreNotFound(err)
}

// OutOfReach reports whether an error says only that these keys or this endpoint cannot see into one bucket.
func OutOfReach(err error) bool {
	return errors.Is(err, client.ErrPermission) || errors.Is(err, errOtherRegion)
}
