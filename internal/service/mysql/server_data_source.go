package mysql

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mysql_server")
func newServerDataSource() framework.Type[*mysql.Client] {
	var d serverDataSource
	return framework.DataSource[*mysql.Client, serverDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type serverDataSource struct{}

type serverDataSourceModel struct {
	Version        types.String `tfsdk:"version"`
	Flavor         types.String `tfsdk:"flavor"`
	CurrentUser    types.String `tfsdk:"current_user"`
	LowerCaseNames types.Bool   `tfsdk:"lower_case_table_names"`
	ReadOnly       types.Bool   `tfsdk:"read_only"`
}

func (serverDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Facts about the server and the provider's login.",
		Attributes: map[string]schema.Attribute{
			names.AttrVersion:        attribute.ComputedString("The version's numbers, such as `8.4.2`."),
			"flavor":                 attribute.ComputedString("`mysql` or `mariadb`."),
			"current_user":           attribute.ComputedString("The account that the provider is logged in to, as `name@host`."),
			"lower_case_table_names": attribute.ComputedBool("Whether the names of databases and tables ignore letter case."),
			"read_only":              attribute.ComputedBool("Whether the server refuses writes, as a replica does."),
		},
	}
}

func (serverDataSource) read(ctx context.Context, c *mysql.Client, model *serverDataSourceModel) error {
	server := c.Server()
	numbers, _, _ := strings.Cut(server.Version, "-")
	model.Version, model.Flavor = types.StringValue(numbers), types.StringValue("mysql")
	if server.MariaDB {
		model.Flavor = types.StringValue("mariadb")
	}
	model.CurrentUser = types.StringValue(server.Login.Name + "@" + server.Login.Host)
	model.LowerCaseNames = types.BoolValue(server.LowerCaseNames)
	readOnly, err := c.IsReadOnly(ctx)
	model.ReadOnly = types.BoolValue(readOnly)
	return err
}
