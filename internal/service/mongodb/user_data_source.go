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

// @DataSource("datatier_mongodb_user")
func newUserDataSource() framework.Type[*mongodb.Client] {
	var d userDataSource
	return framework.DataSource[*mongodb.Client, userDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type userDataSource struct{}

type userDataSourceModel struct {
	Database     types.String `tfsdk:"database"`
	Name         types.String `tfsdk:"name"`
	Mechanisms   types.Set    `tfsdk:"mechanisms"`
	CustomData   types.String `tfsdk:"custom_data"`
	Roles        types.List   `tfsdk:"roles"`
	Restrictions types.List   `tfsdk:"authentication_restrictions"`
}

func (userDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads a MongoDB user, and fails if it does not exist. " +
			"It needs the action `viewUser` on the user's database.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the user logs in to, or `$external`.",
				validUserDatabase),
			names.AttrName: attribute.RequiredString("The user's name.", validName),
			attrMechanisms: attribute.ComputedStringSet("The mechanisms that its password works with. " +
				"An external user has none."),
			attrCustomData: attribute.ComputedString("The document that the server keeps with the user, in " +
				"Extended JSON, or null."),
			attrRoles:                     computedRoles("The roles that it holds directly, sorted."),
			"authentication_restrictions": computedRestrictions(),
		},
	}
}

func (userDataSource) read(ctx context.Context, c *mongodb.Client, model *userDataSourceModel) error {
	user, err := findUser(ctx, c, mongodb.UserName{Database: model.Database.ValueString(), Name: model.Name.ValueString()})
	model.Mechanisms = convert.Set(user.Mechanisms)
	model.CustomData = convert.StringOrNull(user.CustomData)
	return errors.Join(err,
		convert.SetComputedObjects(ctx, &model.Roles, flattenRoleNames(user.Roles)),
		convert.SetComputedObjects(ctx, &model.Restrictions, flattenRestrictions(user.Restrictions)),
	)
}
