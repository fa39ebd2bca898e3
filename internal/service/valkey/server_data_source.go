package valkey

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_valkey_server")
func newServerDataSource() framework.Type[*valkey.Client] {
	var d serverDataSource
	return framework.DataSource[*valkey.Client, serverDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Product types.String `tfsdk:"product"`
	Version types.String `tfsdk:"version"`
	Mode    types.String `tfsdk:"mode"`
	Nodes   types.List   `tfsdk:"nodes"`
}

type nodeModel struct {
	Address types.String `tfsdk:"address"`
	Primary types.Bool   `tfsdk:"primary"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The version of a Valkey or Redis server, and the nodes that the provider writes to.",
		Attributes: map[string]schema.Attribute{
			"product":         attribute.ComputedString("`valkey` or `redis`."),
			names.AttrVersion: attribute.ComputedString("The product's version, such as `9.1.0`."),
			"mode":            attribute.ComputedString("`standalone` (with or without replicas), `sentinel` or `cluster`."),
			attrNodes: attribute.ComputedObjects("The nodes that hold data, primaries first.", map[string]schema.Attribute{
				"address": attribute.ComputedString("The node's `host:port`."),
				"primary": attribute.ComputedBool("Whether it is a primary."),
			}),
		},
	}
}

func (serverDataSource) read(ctx context.Context, c *valkey.Client, model *serverDataSourceModel) error {
	server, err := c.FindServer(ctx)
	if err != nil {
		return err
	}
	model.Product = types.StringValue(server.Product)
	model.Version = types.StringValue(server.Version)
	model.Mode = types.StringValue(server.Mode)
	nodes := make([]nodeModel, len(server.Nodes))
	for i, node := range server.Nodes {
		nodes[i] = nodeModel{Address: types.StringValue(node.Address), Primary: types.BoolValue(node.Primary)}
	}
	return convert.SetComputedObjects(ctx, &model.Nodes, nodes)
}
