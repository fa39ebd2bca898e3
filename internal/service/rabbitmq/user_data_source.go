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

// @DataSource("datatier_rabbitmq_user")
func newUserDataSource() framework.Type[*rabbitmq.Client] {
	var d userDataSource
	return framework.DataSource[*rabbitmq.Client, userDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type userDataSource struct{}

type userDataSourceModel struct {
	Name           types.String `tfsdk:"name"`
	Tags           types.Set    `tfsdk:"tags"`
	MaxConnections types.Int64  `tfsdk:"max_connections"`
	MaxChannels    types.Int64  `tfsdk:"max_channels"`
}

func (userDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A user and its limits. Reading one takes the `administrator` tag.",
		Attributes: map[string]schema.Attribute{
			names.AttrName:     attribute.RequiredString("The user's name.", validName()),
			attrTags:           attribute.ComputedStringSet("Its tags."),
			attrMaxConnections: computedLimit("The most connections."),
			attrMaxChannels:    computedLimit("The most channels."),
		},
	}
}

func (userDataSource) read(ctx context.Context, c *rabbitmq.Client, m *userDataSourceModel) error {
	user, err := findUser(ctx, c, m.Name.ValueString())
	m.Tags = convert.Set(user.Tags)
	m.MaxConnections = types.Int64PointerValue(user.Limits.Get(rabbitmq.LimitConnections))
	m.MaxChannels = types.Int64PointerValue(user.Limits.Get(rabbitmq.LimitChannels))
	return err
}
