package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_postgresql_role")
func newRoleDataSource() framework.Type[*postgresql.Client] {
	var d roleDataSource
	return framework.DataSource[*postgresql.Client, roleDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type roleDataSource struct{}

type roleDataSourceModel struct {
	Name                   types.String `tfsdk:"name"`
	Login                  types.Bool   `tfsdk:"login"`
	Superuser              types.Bool   `tfsdk:"superuser"`
	CreateDatabase         types.Bool   `tfsdk:"create_database"`
	CreateRole             types.Bool   `tfsdk:"create_role"`
	Inherit                types.Bool   `tfsdk:"inherit"`
	Replication            types.Bool   `tfsdk:"replication"`
	BypassRowLevelSecurity types.Bool   `tfsdk:"bypass_row_level_security"`
	ConnectionLimit        types.Int64  `tfsdk:"connection_limit"`
	Roles                  types.Set    `tfsdk:"roles"`
	Description            types.String `tfsdk:"description"`
	ValidUntil             types.String `tfsdk:"valid_until"`
}

func (roleDataSource) schema() schema.Schema {
	attributes := computedRoleAttributes()
	attributes[names.AttrName] = attribute.RequiredString("The role's name.", validName)
	return schema.Schema{
		MarkdownDescription: "A role that exists. It never returns a password or its hash.", Attributes: attributes,
	}
}

func (roleDataSource) read(ctx context.Context, c *postgresql.Client, model *roleDataSourceModel) error {
	role, err := findRole(ctx, c, model.Name.ValueString())
	*model = describeRole(role)
	return err
}

func computedRoleAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		names.AttrName:    attribute.ComputedString("The role's name."),
		"login":           attribute.ComputedBool("Whether it may log in."),
		"superuser":       attribute.ComputedBool("Whether it is a superuser."),
		"create_database": attribute.ComputedBool("Whether it may create databases."),
		"create_role":     attribute.ComputedBool("Whether it may create roles."),
		"inherit": attribute.ComputedBool(
			"Whether it has the privileges of the roles that it joins, without `SET ROLE`."),
		"replication":               attribute.ComputedBool("Whether it may replicate and manage slots."),
		"bypass_row_level_security": attribute.ComputedBool("Whether no policy binds it."),
		attrConnectionLimit:         attribute.ComputedInt64("How many sessions it may have, or `-1` for any number."),
		attrRoles:                   attribute.ComputedStringSet("The roles that it is a direct member of."),
		names.AttrDescription:       attribute.ComputedString("The comment on it, if any."),
		"valid_until":               attribute.ComputedString("When its password expires, in RFC 3339, if ever."),
	}
}

func describeRole(role postgresql.Role) roleDataSourceModel {
	return roleDataSourceModel{
		Name:                   types.StringValue(role.Name),
		Login:                  types.BoolValue(role.Login),
		Superuser:              types.BoolValue(role.Superuser),
		CreateDatabase:         types.BoolValue(role.CreateDatabase),
		CreateRole:             types.BoolValue(role.CreateRole),
		Inherit:                types.BoolValue(role.Inherit),
		Replication:            types.BoolValue(role.Replication),
		BypassRowLevelSecurity: types.BoolValue(role.BypassRowLevelSecurity),
		ConnectionLimit:        types.Int64Value(role.ConnectionLimit),
		Roles:                  convert.Set(role.Roles),
		Description:            convert.StringOrNull(role.Description),
		ValidUntil:             semantic.NewInstant(role.ValidUntil).StringValue,
	}
}
