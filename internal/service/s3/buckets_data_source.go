package s3

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_s3_buckets")
func newBucketsDataSource() framework.Type[*s3.Client] {
	var d bucketsDataSource
	return framework.DataSource[*s3.Client, bucketsDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type bucketsDataSource struct{}

type bucketsDataSourceModel struct {
	NamePrefix types.String `tfsdk:"name_prefix"`
	Names      types.List   `tfsdk:"names"`
	Buckets    types.List   `tfsdk:"buckets"`
}

type bucketSummaryModel struct {
	Name      types.String `tfsdk:"name"`
	CreatedAt types.String `tfsdk:"created_at"`
}

func (bucketsDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The buckets that the provider's keys can list.",
		Attributes: map[string]schema.Attribute{
			names.AttrNamePrefix: attribute.NamePrefix(),
			"names":              attribute.Names(),
			"buckets": attribute.ComputedObjects("The buckets, in the same order.", map[string]schema.Attribute{
				names.AttrName: attribute.ComputedString("The bucket's name."),
				"created_at":   attribute.ComputedString("When it was made, in RFC 3339."),
			}),
		},
	}
}

func (bucketsDataSource) read(ctx context.Context, c *s3.Client, m *bucketsDataSourceModel) error {
	buckets := convert.WithPrefix(c.ListBuckets(ctx), bucketName, m.NamePrefix)
	return convert.SetResults(ctx, buckets, bucketName, func(found s3.Bucket) bucketSummaryModel {
		return bucketSummaryModel{Name: types.StringValue(found.Name), CreatedAt: timeValue(found.Created)}
	}, &m.Names, &m.Buckets)
}
