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

// @DataSource("datatier_rabbitmq_vhosts")
func newVhostsDataSource() framework.Type[*rabbitmq.Client] {
	var d vhostsDataSource
	return framework.DataSource[*rabbitmq.Client, vhostsDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type vhostsDataSource struct{}

type vhostsDataSourceModel struct {
	NamePrefix types.String `tfsdk:"name_prefix"`
	Names      types.List   `tfsdk:"names"`
	Vhosts     types.List   `tfsdk:"vhosts"`
}

func (vhostsDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The virtual hosts, `/` included. A user without the `monitoring` or `administrator` tag sees " +
			"only those that it has a permission on.",
		Attributes: map[string]schema.Attribute{
			names.AttrNamePrefix: attribute.NamePrefix(),
			attrNames:            attribute.Names(),
			"vhosts":             listedObjects(vhostDataSourceAttributes(), names.AttrName),
		},
	}
}

func (vhostsDataSource) read(ctx context.Context, c *rabbitmq.Client, m *vhostsDataSourceModel) error {
	name := func(vhost rabbitmq.Vhost) string { return vhost.Name }
	return convert.SetFlattened(ctx, convert.WithPrefix(c.ListVhosts(ctx), name, m.NamePrefix), name, describeVhost,
		&m.Names, &m.Vhosts)
}
