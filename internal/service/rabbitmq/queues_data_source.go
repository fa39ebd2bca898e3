package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_rabbitmq_queues")
func newQueuesDataSource() framework.Type[*rabbitmq.Client] {
	var d queuesDataSource
	return framework.DataSource[*rabbitmq.Client, queuesDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type queuesDataSource struct{}

type queuesDataSourceModel struct {
	Vhost      types.String `tfsdk:"vhost"`
	NamePrefix types.String `tfsdk:"name_prefix"`
	Names      types.List   `tfsdk:"names"`
	Queues     types.List   `tfsdk:"queues"`
}

func (queuesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The queues of a vhost, apart from those that belong to one connection or to a federation link.",
		Attributes: map[string]schema.Attribute{
			attrVhost:            lookupVhost(),
			names.AttrNamePrefix: attribute.NamePrefix(),
			attrNames:            attribute.Names(),
			"queues":             listedObjects(queueDataSourceAttributes(), attrVhost, names.AttrName),
		},
	}
}

func (queuesDataSource) read(ctx context.Context, c *rabbitmq.Client, m *queuesDataSourceModel) error {
	m.Vhost = types.StringValue(vhostOrDefault(m.Vhost))
	name := func(queue rabbitmq.Queue) string { return queue.Name }
	queues := convert.WithPrefix(client.Filter(c.ListQueues(ctx, m.Vhost.ValueString()), isUserMade), name, m.NamePrefix)
	return convert.SetFlattened(ctx, queues, name, describeQueue, &m.Names, &m.Queues)
}
