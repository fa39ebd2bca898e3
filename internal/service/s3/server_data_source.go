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

// @DataSource("datatier_s3_server")
func newServerDataSource() framework.Type[*s3.Client] {
	var d serverDataSource
	return framework.DataSource[*s3.Client, serverDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Software types.String `tfsdk:"software"`
	Version  types.String `tfsdk:"version"`
	Endpoint types.String `tfsdk:"endpoint"`
	Region   types.String `tfsdk:"region"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The server. Reading it proves that it speaks S3 and accepts the provider's keys.",
		Attributes: map[string]schema.Attribute{
			"software": attribute.ComputedString(
				"What the server calls itself, such as `SeaweedFS` or `MinIO`, or null."),
			names.AttrVersion: attribute.ComputedString("Its version, or null if it gives none, as MinIO does not."),
			"endpoint":        attribute.ComputedString("Its URL, without keys or parameters, as an application needs it."),
			"region":          attribute.ComputedString("The region that requests are signed for."),
		},
	}
}

func (serverDataSource) read(_ context.Context, c *s3.Client, m *serverDataSourceModel) error {
	server := c.Server()
	m.Software, m.Version = convert.StringOrNull(server.Software), convert.StringOrNull(server.Version)
	m.Endpoint, m.Region = types.StringValue(server.Endpoint), types.StringValue(server.Region)
	return nil
}
