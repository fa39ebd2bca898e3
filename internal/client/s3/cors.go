package s3

import (
	"context"
	"slices"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/cors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// CORS is a bucket's rules for requests from other origins. The first that matches applies.
type CORS struct {
	Bucket string
	Rules  []CORSRule
}

// CORSRule allows some requests from some origins.
type CORSRule struct {
	ID                                       string
	Origins, Methods, Headers, ExposeHeaders []string
	MaxAge                                   time.Duration
}

// FindCORS reads a bucket's rules. Having none is ErrNotFound.
func (c *Client) FindCORS(ctx context.Context, bucket string) (CORS, error) {
	found := CORS{Bucket: bucket}
	_, err := c.call(ctx, request{right: "GetBucketCORS", root: "CORSConfiguration"},
		func(ctx context.Context, api *minio.Core) error {
			document, err := api.GetBucketCors(ctx, bucket)
			if document == nil {
				return err
			}
			for _, r := range document.CORSRules {
				found.Rules = append(found.Rules, CORSRule{
					ID: r.ID, Origins: r.AllowedOrigin, Methods: r.AllowedMethod, Headers: r.AllowedHeader,
					ExposeHeaders: r.ExposeHeader, MaxAge: time.Duration(r.MaxAgeSeconds) * time.Second,
				})
			}
			return err
		})
	if err == nil && len(found.Rules) == 0 {
		err = client.Errorf(client.ErrNotFound, "the bucket %q has no CORS rules", bucket)
	}
	return found, err
}

// CreateCORS gives rules to a bucket for which FindCORS has just found none.
func (c *Client) CreateCORS(ctx context.Context, wanted CORS) error {
	return c.cors().create(ctx, c, wanted.Bucket, wanted)
}

// SetCORS replaces a bucket's rules.
func (c *Client) SetCORS(ctx context.Context, wanted CORS) error {
	return c.cors().set(ctx, c, wanted.Bucket, wanted)
}

// DeleteCORS removes a bucket's rules.
func (c *Client) DeleteCORS(ctx context.Context, bucket string) error {
	return c.cors().clear(ctx, c, bucket)
}

func (c *Client) cors() setting[CORS] {
	return setting[CORS]{
		get:   c.FindCORS,
		right: "PutBucketCORS",
		put: func(ctx context.Context, api *minio.Core, bucket string, value CORS) error {
			var rules []cors.Rule
			for _, r := range value.Rules {
				rules = append(rules, cors.Rule{
					ID: r.ID, AllowedOrigin: r.Origins, AllowedMethod: r.Methods, AllowedHeader: r.Headers,
					ExposeHeader: r.ExposeHeaders, MaxAgeSeconds: int(r.MaxAge / time.Second),
				})
			}
			return api.SetBucketCors(ctx, bucket, cors.NewConfig(rules))
		},
		remove: func(ctx context.Context, api *minio.Core, bucket string) error {
			return api.SetBucketCors(ctx, bucket, nil)
		},
		lacks: func(sent, kept CORS) string {
			return unless(slices.EqualFunc(sent.Rules, kept.Rules, CORSRule.equal), "a part of the CORS rules")
		},
	}
}

func (r CORSRule) equal(other CORSRule) bool {
	same := func(a, b []string) bool { return slices.Equal(sortedSet(a), sortedSet(b)) }
	return r.ID == other.ID && r.MaxAge == other.MaxAge && same(r.Origins, other.Origins) &&
		same(r.Methods, other.Methods) && same(r.Headers, other.Headers) && same(r.ExposeHeaders, other.ExposeHeaders)
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
