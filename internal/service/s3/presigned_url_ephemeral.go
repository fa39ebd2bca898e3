package s3

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
)

// @Ephemeral("datatier_s3_presigned_url")
func newPresignedURLEphemeral() framework.Type[*s3.Client] {
	methods := []string{http.MethodGet, http.MethodHead, http.MethodPut}
	return framework.Ephemeral[*s3.Client, presignedURLModel]{
		Description: "A URL with which anyone can download or upload one object for a while, with the provider's rights. " +
			"It shows the access key and any session token, but not the secret key. The object need not exist yet. " +
			"It outlasts the run, and only a change of the keys ends it early.",
		Arguments: map[string]schema.Attribute{
			attrBucket: bucketAttribute("The bucket."),
			attrKey:    keyAttribute(),
			"method": attribute.OptionalString("The request that it allows. "+attribute.OneOf(methods...)+" Defaults to `GET`.",
				stringvalidator.OneOf(methods...)),
			"expires_in": attribute.Duration("How long it lasts, from a second to 7 days. Defaults to `\"1h\"`.",
				attribute.Check(checkPresignedLifetime)),
		},
		Results: map[string]schema.Attribute{
			"url":        sensitiveResult("The URL."),
			"expires_at": attribute.ComputedString("When it stops working, in RFC 3339."),
		},
		Read: openPresignedURL,
	}
}

type presignedURLModel struct {
	URL       types.String `tfsdk:"url"`
	ExpiresAt types.String `tfsdk:"expires_at"`
}

func checkPresignedLifetime(text string) error {
	if lifetime, err := length.Parse(text); err == nil && (lifetime < time.Second || lifetime > s3.MaxPresigned) {
		return errors.New("it must be from a second to 7 days")
	}
	return nil
}

func openPresignedURL(ctx context.Context, c *s3.Client, config framework.Arguments) (*presignedURLModel, error) {
	lifetime := config.DurationOr("expires_in", time.Hour).Truncate(time.Second)
	expiry := time.Now().Add(lifetime)
	method := config.StringOr("method", http.MethodGet)
	address, err := c.Presign(ctx, method, config.String(attrBucket), config.String(attrKey), lifetime)
	return &presignedURLModel{URL: types.StringValue(address), ExpiresAt: timeValue(expiry)}, err
}
