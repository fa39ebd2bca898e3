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

// @DataSource("datatier_rabbitmq_exchange")
func newExchangeDataSource() framework.Type[*rabbitmq.Client] {
	var d exchangeDataSource
	return framework.DataSource[*rabbitmq.Client, exchangeDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type exchangeDataSource struct{}

type exchangeDataSourceModel exchangeResourceModel

func (exchangeDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "An exchange, which may be a built-in one such as `amq.topic`.",
		Attributes: map[string]schema.Attribute{
			attrVhost:      lookupVhost(),
			names.AttrName: attribute.RequiredString("The exchange's name.", validName()),
			attrType:       computedSemantic[semantic.Caseless]("How it routes."),
			attrDurable:    attribute.ComputedBool("Whether it survives a restart."),
			attrAutoDelete: attribute.ComputedBool("Whether the server deletes it when its last binding goes."),
			attrInternal:   attribute.ComputedBool("Whether only other exchanges may publish to it."),
			attrArguments:  computedSemantic[tableRule]("Its arguments, as a JSON object."),
		},
	}
}

func (exchangeDataSource) read(ctx context.Context, c *rabbitmq.Client, m *exchangeDataSourceModel) error {
	exchange, err := findExchange(ctx, c, vhostOrDefault(m.Vhost), m.Name.ValueString())
	if err != nil {
		return err
	}
	// The server calls amq.default by its real name, which is empty.
	exchange.Name = m.Name.ValueString()
	m.Arguments = semantic.New[tableRule]("{}")
	return flattenExchange(ctx, exchange, (*exchangeResourceModel)(m))
}
