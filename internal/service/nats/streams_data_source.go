package nats

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_nats_streams")
func newStreamsDataSource() framework.Type[*nats.Client] {
	var d streamsDataSource
	return framework.DataSource[*nats.Client, streamsDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type streamsDataSource struct{}

type streamsDataSourceModel struct {
	NamePrefix types.String `tfsdk:"name_prefix"`
	Names      types.List   `tfsdk:"names"`
	Streams    types.List   `tfsdk:"streams"`
}

func (streamsDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The account's streams, without those behind key-value buckets, object stores and MQTT.",
		Attributes: map[string]schema.Attribute{
			names.AttrNamePrefix: attribute.NamePrefix(),
			"names":              attribute.Names(),
			"streams": attribute.ComputedObjects("The streams, in the same order.",
				streamDataSourceAttributes(attribute.ComputedString("The stream's name."))),
		},
	}
}

func (streamsDataSource) read(ctx context.Context, c *nats.Client, m *streamsDataSourceModel) error {
	streams := convert.WithPrefix(plainStreams(ctx, c), streamName, m.NamePrefix)
	return convert.SetResults(ctx, streams, streamName, flattenStreamSummary, &m.Names, &m.Streams)
}
