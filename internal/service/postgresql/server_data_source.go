package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_postgresql_server")
func newServerDataSource() framework.Type[*postgresql.Client] {
	var d serverDataSource
	return framework.DataSource[*postgresql.Client, serverDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Version        types.String `tfsdk:"version"`
	VersionNumber  types.Int64  `tfsdk:"version_number"`
	Database       types.String `tfsdk:"database"`
	Username       types.String `tfsdk:"username"`
	Role           types.String `tfsdk:"role"`
	Superuser      types.Bool   `tfsdk:"superuser"`
	Standby        types.Bool   `tfsdk:"standby"`
	MaxConnections types.Int64  `tfsdk:"max_connections"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The server's version, and who the provider is on it.",
		Attributes: map[string]schema.Attribute{
			names.AttrVersion:  attribute.ComputedString("The version, such as `18.6`."),
			"version_number":   attribute.ComputedInt64("The version as a number to compare, such as `180006`."),
			names.AttrDatabase: attribute.ComputedString("The database that the provider connects to by default."),
			names.AttrUsername: attribute.ComputedString("The role that the provider logs in as."),
			attrRole:           attribute.ComputedString("The role that it acts as: its `assume_role`, or else `username`."),
			"superuser":        attribute.ComputedBool("Whether that role is a superuser."),
			"standby":          attribute.ComputedBool("Whether the server is a standby, and so read-only."),
			"max_connections":  attribute.ComputedInt64("How many sessions the server admits."),
		},
	}
}

func (serverDataSource) read(ctx context.Context, c *postgresql.Client, model *serverDataSourceModel) error {
	server, err := c.FindServer(ctx)
	*model = serverDataSourceModel{
		Version:        types.StringValue(server.Version),
		VersionNumber:  types.Int64Value(server.VersionNumber),
		Database:       types.StringValue(server.Database),
		Username:       types.StringValue(server.Login),
		Role:           types.StringValue(server.Role),
		Superuser:      types.BoolValue(server.Superuser),
		Standby:        types.BoolValue(server.Standby),
		MaxConnections: types.Int64Value(server.MaxConnections),
	}
	return err
}
