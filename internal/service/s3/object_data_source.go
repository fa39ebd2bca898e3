package s3

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @DataSource("datatier_s3_object")
func newObjectDataSource() framework.Type[*s3.Client] {
	var d objectDataSource
	return framework.DataSource[*s3.Client, objectDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type objectDataSource struct{}

type objectDataSourceModel struct {
	Bucket        types.String `tfsdk:"bucket"`
	Key           types.String `tfsdk:"key"`
	Content       types.String `tfsdk:"content"`
	ContentBase64 types.String `tfsdk:"content_base64"`
	Size          types.Int64  `tfsdk:"size"`
	detailsModel
	ModifiedAt types.String `tfsdk:"modified_at"`
}

func (objectDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One object, whose content is then kept in state. For a secret, use the ephemeral resource " +
			"of the same name. A key that is absent or deleted is an error.",
		Attributes: map[string]schema.Attribute{
			attrBucket: bucketAttribute("The bucket that holds it."),
			attrKey:    keyAttribute(),
			attrVersionID: attribute.LeftToServer(attribute.OptionalString(
				"The version to read. Defaults to the current one, which is null in a bucket without versioning.")),
			attrContent: attribute.ComputedString(
				"The content, or null if it is not text or is larger than " + maxContentText + "."),
			attrContentBase64: attribute.ComputedString(
				"The content in base64, or null if it is larger than " + maxContentText + "."),
			"size":                attribute.ComputedInt64("The content's size in bytes."),
			"content_type":        attribute.ComputedString("Its `Content-Type`."),
			"cache_control":       attribute.ComputedString("Its `Cache-Control`, or null."),
			"content_encoding":    attribute.ComputedString("Its `Content-Encoding`, or null. The content is not decoded."),
			"content_disposition": attribute.ComputedString("Its `Content-Disposition`, or null."),
			"content_language":    attribute.ComputedString("Its `Content-Language`, or null."),
			"metadata":            computedMap("Its `x-amz-meta-` headers, by the rest of their names, in lower case."),
			attrTags:              computedMap("Its tags."),
			attrETag:              attribute.ComputedString("The server's tag for the content."),
			"modified_at":         attribute.ComputedString("When it was written, in RFC 3339."),
		},
	}
}

func (objectDataSource) read(ctx context.Context, c *s3.Client, m *objectDataSourceModel) error {
	asked := m.VersionID
	object, err := c.FindObject(ctx, m.Bucket.ValueString(), m.Key.ValueString(), asked.ValueString(), false)
	if m.flatten(object); !asked.IsNull() {
		m.VersionID = asked
	}
	m.Content, m.ContentBase64 = contentForms(object)
	m.Metadata, m.Tags = convert.Map(object.Metadata), convert.Map(object.Tags)
	m.Size, m.ModifiedAt = types.Int64Value(object.Size), timeValue(object.Modified)
	return err
}
