package mongodb

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mongodb_server")
func newServerDataSource() framework.Type[*mongodb.Client] {
	var d serverDataSource
	return framework.DataSource[*mongodb.Client, serverDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Version    types.String `tfsdk:"version"`
	Topology   types.String `tfsdk:"topology"`
	ReplicaSet types.String `tfsdk:"replica_set"`
	Primary    types.String `tfsdk:"primary"`
	Members    types.List   `tfsdk:"members"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads the version and the shape of a MongoDB deployment. Any login can.",
		Attributes: map[string]schema.Attribute{
			names.AttrVersion: attribute.ComputedString("The server's version, such as `8.0.4`."),
			"topology":        attribute.ComputedString(attribute.OneOf("standalone", "replica_set", "sharded")),
			"replica_set":     attribute.ComputedString("The replica set's name, or null."),
			"primary":         attribute.ComputedString("The address that the replica set's primary advertises, or null."),
			"members":         attribute.ComputedStringList("The addresses of the replica set's members that are not hidden, sorted."),
		},
	}
}

func (serverDataSource) read(ctx context.Context, c *mongodb.Client, model *serverDataSourceModel) error {
	server, err := c.FindServer(ctx)
	model.Version = types.StringValue(server.Version)
	model.Topology = types.StringValue(server.Topology)
	model.ReplicaSet = convert.OptionalString(model.ReplicaSet, server.ReplicaSet)
	model.Primary = convert.OptionalString(model.Primary, server.Primary)
	model.Members = convert.List(server.Members)
	return err
}
