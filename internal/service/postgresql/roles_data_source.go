package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @DataSource("datatier_postgresql_roles")
func newRolesDataSource() framework.Type[*postgresql.Client] {
	var d rolesDataSource
	return framework.DataSource[*postgresql.Client, rolesDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type rolesDataSource struct{}

type rolesDataSourceModel struct {
	prefixModel
	Roles types.List `tfsdk:"roles"`
}

func (rolesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The server's roles.",
		Attributes: withPrefix("its first superuser and the `pg_` roles", map[string]schema.Attribute{
			attrRoles: attribute.ComputedObjects("The roles, in the order of `names`.", computedRoleAttributes()),
		}),
	}
}

func (rolesDataSource) read(ctx context.Context, c *postgresql.Client, model *rolesDataSourceModel) error {
	roles := client.Filter(c.ListRoles(ctx), func(role postgresql.Role) bool {
		return model.wants(role.Name, role.BuiltIn)
	})
	return convert.SetResults(ctx, roles, func(role postgresql.Role) string { return role.Name },
		describeRole, &model.Names, &model.Roles)
}
