package valkey

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_valkey_users")
func newUsersDataSource() framework.Type[*valkey.Client] {
	var d usersDataSource
	return framework.DataSource[*valkey.Client, usersDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type usersDataSource struct{}

type usersDataSourceModel struct {
	NamePrefix types.String `tfsdk:"name_prefix"`
	Names      types.List   `tfsdk:"names"`
	Users      types.List   `tfsdk:"users"`
}

func (usersDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The ACL users that any node of a Valkey or Redis server has, `default` included.",
		Attributes: map[string]schema.Attribute{
			names.AttrNamePrefix: attribute.NamePrefix(),
			"names":              attribute.Names(),
			"users":              attribute.ComputedObjects("The users, in the order of `names`.", computedUserAttributes()),
		},
	}
}

func (usersDataSource) read(ctx context.Context, c *valkey.Client, model *usersDataSourceModel) error {
	name := func(user valkey.User) string { return user.Name }
	return convert.SetResults(ctx, convert.WithPrefix(c.ListUsers(ctx), name, model.NamePrefix), name, describeUser,
		&model.Names, &model.Users)
}
