package mysql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mysql_users")
func newUsersDataSource() framework.Type[*mysql.Client] {
	var d usersDataSource
	return framework.DataSource[*mysql.Client, usersDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type usersDataSource struct{}

type usersDataSourceModel struct {
	NamePrefix types.String `tfsdk:"name_prefix"`
	Names      types.List   `tfsdk:"names"`
	Users      types.List   `tfsdk:"users"`
}

func (usersDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The users, without roles and built-in accounts such as `root`.",
		Attributes: map[string]schema.Attribute{
			names.AttrNamePrefix: attribute.NamePrefix(),
			attrNames:            attribute.ComputedStringList("Their names, sorted, each once whatever its hosts."),
			"users":              attribute.ComputedObjects("The users, sorted by name and host.", userAttributes()),
		},
	}
}

func (usersDataSource) read(ctx context.Context, c *mysql.Client, model *usersDataSourceModel) error {
	users, err := client.Collect(client.Filter(c.ListUsers(ctx), func(user mysql.User) bool {
		return !user.IsBuiltIn() && strings.HasPrefix(user.Name, model.NamePrefix.ValueString())
	}))
	if err != nil {
		return err
	}
	slices.SortFunc(users, func(a, b mysql.User) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Host, b.Host))
	})
	sorted, described := make([]string, len(users)), make([]userDataSourceModel, len(users))
	for i, user := range users {
		sorted[i], described[i] = user.Name, describeUser(user)
	}
	model.Names = convert.List(slices.Compact(sorted))
	return convert.SetComputedObjects(ctx, &model.Users, described)
}
