package s3

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
)

// @Ephemeral("datatier_s3_object")
func newObjectEphemeral() framework.Type[*s3.Client] {
	return framework.Ephemeral[*s3.Client, objectEphemeralModel]{
		Description: "The content of one object of up to " + maxContentText + ", which stays out of plans and state. " +
			"A key that is absent or deleted is an error.",
		Arguments: map[string]schema.Attribute{
			attrBucket: bucketAttribute("The bucket that holds it."),
			attrKey:    keyAttribute(),
			attrVersionID: attribute.OptionalString("The version to read. Defaults to the current one. To read an object " +
				"only after this apply has written it, pass its resource's `version_id`, with or without versioning."),
		},
		Results: map[string]schema.Attribute{
			attrContent:       sensitiveResult("The content, or null if it is not text."),
			attrContentBase64: sensitiveResult("The content in base64."),
			"content_type":    attribute.ComputedString("Its `Content-Type`."),
		},
		Read: openObject,
	}
}

type objectEphemeralModel struct {
	Content       types.String `tfsdk:"content"`
	ContentBase64 types.String `tfsdk:"content_base64"`
	ContentType   types.String `tfsdk:"content_type"`
}

func openObject(ctx context.Context, c *s3.Client, config framework.Arguments) (*objectEphemeralModel, error) {
	key := config.String(attrKey)
	object, err := c.FindObject(ctx, config.String(attrBucket), key, config.String(attrVersionID), false)
	if err != nil {
		return nil, fmt.Errorf("the object %q: %w", key, err)
	}
	if object.TooLarge() {
		return nil, fmt.Errorf("the object %q has %d bytes, which is more than %s", key, object.Size, maxContentText)
	}
	m := &objectEphemeralModel{ContentType: types.StringValue(object.Headers.ContentType)}
	m.Content, m.ContentBase64 = contentForms(object)
	return m, nil
}

func sensitiveResult(description string) schema.Attribute {
	return schema.StringAttribute{MarkdownDescription: description, Computed: true, Sensitive: true}
}
