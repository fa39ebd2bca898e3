package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_rabbitmq_queue")
func newQueueDataSource() framework.Type[*rabbitmq.Client] {
	var d queueDataSource
	return framework.DataSource[*rabbitmq.Client, queueDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type queueDataSource struct{}

type queueDataSourceModel queueResourceModel

func (queueDataSource) schema() schema.Schema {
	return schema.Schema{MarkdownDescription: "A queue's settings.", Attributes: queueDataSourceAttributes()}
}

func (queueDataSource) read(ctx context.Context, c *rabbitmq.Client, m *queueDataSourceModel) error {
	queue, err := findQueue(ctx, c, vhostOrDefault(m.Vhost), m.Name.ValueString())
	if err != nil {
		return err
	}
	return describeQueue(ctx, queue, m)
}

func queueDataSourceAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		attrVhost:      lookupVhost(),
		names.AttrName: attribute.RequiredString("The queue's name.", validName()),
		attrType:       computedSemantic[semantic.Caseless]("Its type: `classic`, `quorum` or `stream`."),
		attrDurable:    attribute.ComputedBool("Whether it survives a restart."),
		attrAutoDelete: attribute.ComputedBool("Whether the server deletes it when its last consumer leaves."),
		attrArguments:  computedSemantic[queueArgumentsRule]("Its arguments but for `x-queue-type`, as a JSON object."),
	}
}

// describeQueue gives an empty table where the resource would give null.
func describeQueue(ctx context.Context, queue rabbitmq.Queue, into *queueDataSourceModel) error {
	*into = queueDataSourceModel{Arguments: semantic.New[queueArgumentsRule]("{}")}
	return flattenQueue(ctx, queue, (*queueResourceModel)(into))
}
