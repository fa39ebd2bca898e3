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

// @DataSource("datatier_nats_server")
func newServerDataSource() framework.Type[*nats.Client] {
	var d serverDataSource
	return framework.DataSource[*nats.Client, serverDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Name         types.String `tfsdk:"name"`
	Version      types.String `tfsdk:"version"`
	Cluster      types.String `tfsdk:"cluster"`
	MaxPayload   types.Int64  `tfsdk:"max_payload"`
	Domain       types.String `tfsdk:"domain"`
	APILevel     types.Int64  `tfsdk:"api_level"`
	Streams      types.Int64  `tfsdk:"streams"`
	Consumers    types.Int64  `tfsdk:"consumers"`
	MemoryBytes  types.Int64  `tfsdk:"memory_bytes"`
	StorageBytes types.Int64  `tfsdk:"storage_bytes"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The server that the provider is connected to, and what its account uses of JetStream.",
		Attributes: map[string]schema.Attribute{
			names.AttrName:    attribute.ComputedString("The server's name. In a cluster it depends on which one answers."),
			names.AttrVersion: attribute.ComputedString("Its version, such as `2.12.0`."),
			"cluster":         attribute.ComputedString("The name of its cluster, or null."),
			"max_payload":     attribute.ComputedInt64("The largest message that it accepts, in bytes."),
			"domain":          attribute.ComputedString("The JetStream domain, or null."),
			"api_level": attribute.ComputedInt64(
				"The level of the JetStream API, which rises with new features. It is 0 before NATS 2.11."),
			"streams":       attribute.ComputedInt64("How many streams the account has, buckets included."),
			"consumers":     attribute.ComputedInt64("How many consumers the account has."),
			"memory_bytes":  attribute.ComputedInt64("How much memory its streams use."),
			"storage_bytes": attribute.ComputedInt64("How much disk its streams use."),
		},
	}
}

func (serverDataSource) read(ctx context.Context, c *nats.Client, m *serverDataSourceModel) error {
	server, err := c.FindServer(ctx)
	*m = serverDataSourceModel{
		Name:         types.StringValue(server.Name),
		Version:      types.StringValue(server.Version),
		Cluster:      convert.StringOrNull(server.Cluster),
		MaxPayload:   types.Int64Value(server.MaxPayload),
		Domain:       convert.StringOrNull(server.Domain),
		APILevel:     types.Int64Value(server.API.Level),
		Streams:      types.Int64Value(server.Streams),
		Consumers:    types.Int64Value(server.Consumers),
		MemoryBytes:  types.Int64Value(server.Memory),
		StorageBytes: types.Int64Value(server.Storage),
	}
	return err
}
