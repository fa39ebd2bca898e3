package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_rabbitmq_server")
func newServerDataSource() framework.Type[*rabbitmq.Client] {
	var d serverDataSource
	return framework.DataSource[*rabbitmq.Client, serverDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Version       types.String `tfsdk:"version"`
	ErlangVersion types.String `tfsdk:"erlang_version"`
	Node          types.String `tfsdk:"node"`
	ClusterName   types.String `tfsdk:"cluster_name"`
	Username      types.String `tfsdk:"username"`
	UserTags      types.Set    `tfsdk:"user_tags"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The cluster, and the user that the provider is logged in as.",
		Attributes: map[string]schema.Attribute{
			names.AttrVersion:  attribute.ComputedString("RabbitMQ's version on the node that answered, such as `4.2.5`."),
			"erlang_version":   attribute.ComputedString("Erlang's version on that node."),
			"node":             attribute.ComputedString("That node's name."),
			"cluster_name":     attribute.ComputedString("The cluster's name."),
			names.AttrUsername: attribute.ComputedString("The provider's own user."),
			"user_tags":        attribute.ComputedStringSet("That user's tags."),
		},
	}
}

func (serverDataSource) read(ctx context.Context, c *rabbitmq.Client, m *serverDataSourceModel) error {
	server, err := c.FindServer(ctx)
	*m = serverDataSourceModel{
		Version:       types.StringValue(server.Version),
		ErlangVersion: types.StringValue(server.ErlangVersion),
		Node:          types.StringValue(server.Node),
		ClusterName:   types.StringValue(server.ClusterName),
		Username:      types.StringValue(server.Username),
		UserTags:      convert.Set(server.UserTags),
	}
	return err
}
