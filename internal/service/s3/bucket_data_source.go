package s3

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_s3_bucket")
func newBucketDataSource() framework.Type[*s3.Client] {
	var d bucketDataSource
	return framework.DataSource[*s3.Client, bucketDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type bucketDataSource struct{}

type bucketDataSourceModel struct {
	Name       types.String `tfsdk:"name"`
	Versioning types.Bool   `tfsdk:"versioning"`
	ObjectLock types.Bool   `tfsdk:"object_lock"`
	Encryption types.String `tfsdk:"encryption"`
	KMSKeyID   types.String `tfsdk:"kms_key_id"`
	Tags       types.Map    `tfsdk:"tags"`
	Retention  types.Object `tfsdk:"default_retention"`
}

func (bucketDataSource) schema() schema.Schema {
	mode := attribute.ComputedString("`governance` or `compliance`.")
	mode.CustomType = semantic.Type[semantic.Caseless]{}
	return schema.Schema{
		MarkdownDescription: "One bucket. A setting that the server lacks is null.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: bucketAttribute("The bucket's name."),
			attrVersioning: attribute.ComputedBool("Whether versioning is enabled."),
			attrObjectLock: attribute.ComputedBool("Whether versions can be locked against deletion."),
			attrEncryption: attribute.ComputedString("How new objects are encrypted, such as `AES256`, or `none`."),
			attrKMSKeyID:   attribute.ComputedString("The key that they are encrypted with, or null."),
			attrTags:       computedMap("The bucket's tags."),
			attrRetention: schema.SingleNestedAttribute{
				MarkdownDescription: "The lock that each new version gets, or null.",
				Computed:            true,
				Attributes: map[string]schema.Attribute{
					"mode":  mode,
					"days":  attribute.ComputedInt64("How many days it lasts, or null."),
					"years": attribute.ComputedInt64("How many years it lasts, or null."),
				},
			},
		},
	}
}

func (bucketDataSource) read(ctx context.Context, c *s3.Client, m *bucketDataSourceModel) error {
	found, err := findWholeBucket(ctx, c, m.Name.ValueString())
	if err != nil {
		return err
	}
	all := bucketResourceModel{Retention: m.Retention}
	err = all.flatten(ctx, found.Settings, found.Known)
	m.Versioning, m.ObjectLock, m.Retention = all.Versioning, all.ObjectLock, all.Retention
	m.Encryption, m.KMSKeyID = all.Encryption, all.KMSKeyID
	if found.Known.Tags {
		m.Tags = convert.Map(found.Tags)
	}
	return err
}
