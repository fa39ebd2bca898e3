package mongodb

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mongodb_role")
func newRoleDataSource() framework.Type[*mongodb.Client] {
	var d roleDataSource
	return framework.DataSource[*mongodb.Client, roleDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type roleDataSource struct{}

type roleDataSourceModel struct {
	Database     types.String `tfsdk:"database"`
	Name         types.String `tfsdk:"name"`
	BuiltIn      types.Bool   `tfsdk:"built_in"`
	Roles        types.List   `tfsdk:"roles"`
	Privileges   types.List   `tfsdk:"privileges"`
	Restrictions types.List   `tfsdk:"authentication_restrictions"`
}

func (roleDataSource) schema() schema.Schema {
	privilege := map[string]schema.Attribute{"actions": attribute.ComputedStringSet(privilegeDescriptions["actions"])}
	for _, name := range []string{names.AttrDatabase, attrCollection} {
		privilege[name] = attribute.ComputedString(privilegeDescriptions[name])
	}
	for _, name := range privilegeFlags {
		privilege[name] = attribute.ComputedBool(privilegeDescriptions[name])
	}
	return schema.Schema{
		MarkdownDescription: "Reads a MongoDB role, built in or not, and fails if it does not exist. " +
			"It needs the action `viewRole` on the role's database.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString(roleDatabaseDescription, validDatabase),
			names.AttrName:     attribute.RequiredString(roleNameDescription, validName),
			"built_in":         attribute.ComputedBool("Whether it comes with the server."),
			attrRoles:          computedRoles("The roles that it inherits from directly, sorted."),
			"privileges": attribute.ComputedObjects("Its own privileges, one for each resource. "+
				"What does not apply is null.", privilege),
			"authentication_restrictions": computedRestrictions(),
		},
	}
}

func (roleDataSource) read(ctx context.Context, c *mongodb.Client, model *roleDataSourceModel) error {
	role, err := findRole(ctx, c, mongodb.RoleName{Database: model.Database.ValueString(), Name: model.Name.ValueString()})
	model.BuiltIn = types.BoolValue(role.BuiltIn)
	return errors.Join(err,
		convert.SetComputedObjects(ctx, &model.Roles, flattenRoleNames(role.Roles)),
		convert.SetComputedObjects(ctx, &model.Privileges, flattenPrivileges(role.Privileges)),
		convert.SetComputedObjects(ctx, &model.Restrictions, flattenRestrictions(role.Restrictions)),
	)
}
