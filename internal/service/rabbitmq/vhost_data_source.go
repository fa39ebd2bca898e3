package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_rabbitmq_vhost")
func newVhostDataSource() framework.Type[*rabbitmq.Client] {
	var d vhostDataSource
	return framework.DataSource[*rabbitmq.Client, vhostDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type vhostDataSource struct{}

type vhostDataSourceModel vhostResourceModel

func (vhostDataSource) schema() schema.Schema {
	return schema.Schema{MarkdownDescription: "A virtual host and its limits.", Attributes: vhostDataSourceAttributes()}
}

func (vhostDataSource) read(ctx context.Context, c *rabbitmq.Client, m *vhostDataSourceModel) error {
	vhost, err := findVhost(ctx, c, m.Name.ValueString())
	if err != nil {
		return err
	}
	return describeVhost(ctx, vhost, m)
}

func vhostDataSourceAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		names.AttrName:        attribute.RequiredString("The vhost's name.", validName()),
		names.AttrDescription: attribute.ComputedString("What the vhost is for."),
		attrTags:              attribute.ComputedStringSet("Its labels."),
		attrDefaultQueueType: computedSemantic[semantic.Caseless](
			"The type of the queues that are declared without one. Null leaves it to the node."),
		attrTracing:            attribute.ComputedBool("Whether its messages are traced."),
		attrDeletionProtection: attribute.ComputedBool("Whether the server refuses to delete it."),
		attrMaxConnections:     computedLimit("The most client connections."),
		attrMaxQueues:          computedLimit("The most queues."),
	}
}

// describeVhost gives empty values where the resource would give null.
func describeVhost(ctx context.Context, vhost rabbitmq.Vhost, into *vhostDataSourceModel) error {
	*into = vhostDataSourceModel{
		Description: types.StringValue(""), Tags: convert.Set(nil), Protected: types.BoolValue(false),
	}
	return flattenVhost(ctx, vhost, (*vhostResourceModel)(into))
}
