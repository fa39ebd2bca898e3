package s3

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/payload"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
)

// maxContentText is s3.MaxContent.
const maxContentText = "16 MiB"

type objectResourceModel struct {
	Bucket types.String `tfsdk:"bucket"`
	Key    types.String `tfsdk:"key"`
	contentModel
	detailsModel
}

// contentModel is payload.Model under the names that S3's users know.
type contentModel struct {
	Value        types.String `tfsdk:"content"`
	ValueBase64  types.String `tfsdk:"content_base64"`
	ValueVersion types.Int64  `tfsdk:"content_wo_version"`
	IgnoreDrift  types.Bool   `tfsdk:"ignore_content_drift"`

	private.Notes[payload.Provenance] `tfsdk:"-"`
}

func (m *contentModel) payload() *payload.Model { return (*payload.Model)(m) }

// detailsModel is what the resource and the data source say of an object besides its content.
type detailsModel struct {
	ContentType        types.String `tfsdk:"content_type"`
	CacheControl       types.String `tfsdk:"cache_control"`
	ContentEncoding    types.String `tfsdk:"content_encoding"`
	ContentDisposition types.String `tfsdk:"content_disposition"`
	ContentLanguage    types.String `tfsdk:"content_language"`
	Metadata           types.Map    `tfsdk:"metadata"`
	Tags               types.Map    `tfsdk:"tags"`
	ETag               types.String `tfsdk:"etag"`
	VersionID          types.String `tfsdk:"version_id"`
}

func expandObject(m *objectResourceModel) s3.Object {
	return s3.Object{
		Bucket:  m.Bucket.ValueString(),
		Key:     m.Key.ValueString(),
		Content: []byte(m.payload().Expand()),
		Headers: s3.Headers{
			ContentType:        m.ContentType.ValueString(),
			CacheControl:       m.CacheControl.ValueString(),
			ContentEncoding:    m.ContentEncoding.ValueString(),
			ContentDisposition: m.ContentDisposition.ValueString(),
			ContentLanguage:    m.ContentLanguage.ValueString(),
		},
		Metadata: convert.StringMap(m.Metadata),
		Tags:     convert.StringMap(m.Tags),
	}
}

func flattenObject(_ context.Context, object s3.Object, m *objectResourceModel) error {
	m.Bucket, m.Key = types.StringValue(object.Bucket), types.StringValue(object.Key)
	m.payload().NoteRead(true) // No state of an object lacks the note.
	m.payload().Flatten(contentOf(object))
	m.flatten(object)
	if !m.ValueVersion.IsNull() {
		m.ETag = types.StringNull()
	}
	return nil
}

// contentOf has a stand-in for content that is too large, which then shows as drift.
func contentOf(object s3.Object) string {
	if object.TooLarge() {
		return fmt.Sprintf("(%d bytes, which are too many to read)", object.Size)
	}
	return string(object.Content)
}

func (m *detailsModel) flatten(object s3.Object) {
	headers := object.Headers
	m.ContentType = types.StringValue(headers.ContentType)
	m.CacheControl = convert.StringOrNull(headers.CacheControl)
	m.ContentEncoding = convert.StringOrNull(headers.ContentEncoding)
	m.ContentDisposition = convert.StringOrNull(headers.ContentDisposition)
	m.ContentLanguage = convert.StringOrNull(headers.ContentLanguage)
	m.Metadata, m.Tags = convert.OptionalMap(m.Metadata, object.Metadata), convert.OptionalMap(m.Tags, object.Tags)
	m.ETag, m.VersionID = convert.StringOrNull(object.ETag), convert.StringOrNull(object.VersionID)
}

// contentForms returns an object's content as text, if it is that, and in base64. Both are null if it is too large.
func contentForms(object s3.Object) (text, encoded types.String) {
	content := string(object.Content)
	if object.TooLarge() {
		return text, encoded
	}
	if convert.IsText(content) {
		text = types.StringValue(content)
	}
	return text, types.StringValue(convert.EncodeBase64("", content))
}
