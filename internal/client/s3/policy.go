package s3

import (
	"bytes"
	"context"
	"errors"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const policyRight = "PutBucketPolicy and s3:DeleteBucketPolicy"

// Policy is a bucket's policy.
type Policy struct {
	Bucket string
	// Document is JSON.
	Document string
}

// FindPolicy reads a bucket's policy.
func (c *Client) FindPolicy(ctx context.Context, bucket string) (Policy, error) {
	result, err := c.call(ctx, request{right: "GetBucketPolicy"}, func(ctx context.Context, api *minio.Core) error {
		_, err := api.Client.GetBucketPolicy(ctx, bucket)
		return err
	})
	switch document := bytes.TrimSpace(result.body); {
	case err != nil:
		return Policy{}, err
	case !bytes.HasPrefix(document, []byte("{")):
		return Policy{}, client.Errorf(client.ErrUnsupported, "this server lacks bucket policies: its answer is not JSON")
	default:
		return Policy{Bucket: bucket, Document: string(document)}, nil
	}
}

// CreatePolicy gives a policy to a bucket for which FindPolicy has just found none.
func (c *Client) CreatePolicy(ctx context.Context, wanted Policy) error {
	return writePolicy(wanted, func(sent Policy) error { return c.policy().create(ctx, c, sent.Bucket, sent) })
}

// SetPolicy replaces a bucket's policy.
func (c *Client) SetPolicy(ctx context.Context, wanted Policy) error {
	return writePolicy(wanted, func(sent Policy) error { return c.policy().set(ctx, c, sent.Bucket, sent) })
}

// writePolicy sends a policy in the spelling that most servers accept.
func writePolicy(wanted Policy, write func(Policy) error) error {
	document, err := parsePolicy(wanted.Document)
	if err != nil {
		return err
	}
	wanted.Document = encode(document)
	err = write(wanted)
	if refusal, ok := errors.AsType[*client.Error](err); ok && errors.Is(err, errMalformedPolicy) {
		return refusal.WithRemedy(`Each Resource must be in this bucket. As a Principal, SeaweedFS takes "*" ` +
			`or a bare ARN, and MinIO "*" or {"AWS": ...}. SeaweedFS blames the resource for any fault.`)
	}
	return err
}

// DeletePolicy removes a bucket's policy.
func (c *Client) DeletePolicy(ctx context.Context, bucket string) error {
	return c.policy().clear(ctx, c, bucket)
}

func (c *Client) policy() setting[Policy] {
	return setting[Policy]{
		get:      c.FindPolicy,
		right:    policyRight,
		isPolicy: true,
		put: func(ctx context.Context, api *minio.Core, bucket string, value Policy) error {
			return api.SetBucketPolicy(ctx, bucket, value.Document)
		},
		remove: func(ctx context.Context, api *minio.Core, bucket string) error {
			return api.SetBucketPolicy(ctx, bucket, "")
		},
		lacks: func(sent, kept Policy) string {
			wanted, _ := CanonicalPolicy(sent.Document)
			got, _ := CanonicalPolicy(kept.Document)
			return unless(got == wanted, "a part of the policy (it stores "+got+")")
		},
	}
}

// CheckAccess refuses a policy that would deny the client itself the bucket, or the means to change the policy again.
// It knows only the statements that bind everyone, always or for the kind of connection in use.
func (c *Client) CheckAccess(policy Policy) error {
	document, err := parsePolicy(policy.Document)
	if err != nil || c.isMinIO() { // There, a bucket policy binds only anonymous requests.
		return err
	}
	for _, action := range []string{"s3:PutBucketPolicy", "s3:DeleteBucketPolicy", "s3:GetBucketPolicy", "s3:ListBucket"} {
		for _, s := range document.statements() {
			if s.deniesAll(action, "arn:aws:s3:::"+policy.Bucket, c.secure()) {
				return client.Lockout("the policy would lock the provider out: "+
					"it denies %s to everyone, an administrator too", action).
					WithRemedy("Narrow the statement's Principal, Action or Resource. If it demands TLS, connect with https first.")
			}
		}
	}
	return nil
}
