package s3

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

const defaultMaxKeys = 1000

// @DataSource("datatier_s3_objects")
func newObjectsDataSource() framework.Type[*s3.Client] {
	var d objectsDataSource
	return framework.DataSource[*s3.Client, objectsDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type objectsDataSource struct{}

type objectsDataSourceModel struct {
	Bucket    types.String `tfsdk:"bucket"`
	Prefix    types.String `tfsdk:"prefix"`
	Recursive types.Bool   `tfsdk:"recursive"`
	MaxKeys   types.Int64  `tfsdk:"max_keys"`
	Keys      types.List   `tfsdk:"keys"`
	Objects   types.List   `tfsdk:"objects"`
	Prefixes  types.List   `tfsdk:"prefixes"`
}

type objectSummaryModel struct {
	Key        types.String `tfsdk:"key"`
	Size       types.Int64  `tfsdk:"size"`
	ETag       types.String `tfsdk:"etag"`
	ModifiedAt types.String `tfsdk:"modified_at"`
}

func (objectsDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The current objects of a bucket, without their content.",
		Attributes: map[string]schema.Attribute{
			attrBucket: bucketAttribute("The bucket."),
			attrPrefix: attribute.OptionalString("Returns only those whose key starts with this."),
			"recursive": attribute.OptionalBool("Whether to return keys that have a further slash after `prefix`. " +
				"Otherwise `prefixes` stands for those. Defaults to `true`."),
			"max_keys": attribute.OptionalInt64(fmt.Sprintf("The most keys and prefixes to accept. More is an error, "+
				"never a shorter list. Defaults to `%d`.", defaultMaxKeys), int64validator.AtLeast(1)),
			"keys": attribute.ComputedStringList("Their keys, sorted."),
			"objects": attribute.ComputedObjects("The objects, in the same order.", map[string]schema.Attribute{
				attrKey:       attribute.ComputedString("The object's key."),
				"size":        attribute.ComputedInt64("Its size in bytes."),
				attrETag:      attribute.ComputedString("The server's tag for its content."),
				"modified_at": attribute.ComputedString("When it was written, in RFC 3339."),
			}),
			"prefixes": attribute.ComputedStringList("The prefixes one slash further down, sorted. It is empty if `recursive`."),
		},
	}
}

func (objectsDataSource) read(ctx context.Context, c *s3.Client, m *objectsDataSourceModel) error {
	var objects []s3.Version
	var prefixes []string
	limit := cmp.Or(m.MaxKeys.ValueInt64(), defaultMaxKeys)
	recursive := convert.BoolOr(m.Recursive, true)
	for entry, err := range c.ListObjects(ctx, m.Bucket.ValueString(), m.Prefix.ValueString(), recursive) {
		switch {
		case err != nil:
			return err
		case int64(len(objects)+len(prefixes)) == limit:
			return client.Errorf(nil, "the bucket %s has more than %s there", m.Bucket, report.Count(limit, "key", "keys")).
				WithRemedy("Narrow prefix, or raise max_keys.")
		case entry.IsPrefix():
			prefixes = append(prefixes, entry.Key)
		default:
			objects = append(objects, entry)
		}
	}
	m.Prefixes = convert.List(slices.Sorted(slices.Values(prefixes)))
	listing := client.Fetch(func() ([]s3.Version, error) { return objects, nil })
	key := func(v s3.Version) string { return v.Key }
	return convert.SetResults(ctx, listing, key, func(v s3.Version) objectSummaryModel {
		return objectSummaryModel{
			Key:        types.StringValue(v.Key),
			Size:       types.Int64Value(v.Size),
			ETag:       types.StringValue(v.ETag),
			ModifiedAt: timeValue(v.Modified),
		}
	}, &m.Keys, &m.Objects)
}
