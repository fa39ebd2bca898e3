package valkey

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_valkey_user")
func newUserDataSource() framework.Type[*valkey.Client] {
	var d userDataSource
	return framework.DataSource[*valkey.Client, userDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type userDataSource struct{}

type userDataSourceModel struct {
	Name    types.String `tfsdk:"name"`
	Enabled types.Bool   `tfsdk:"enabled"`
	permissionsModel
	Selectors        []permissionsModel `tfsdk:"selectors"`
	PasswordRequired types.Bool         `tfsdk:"password_required"`
	PasswordCount    types.Int64        `tfsdk:"password_count"`
	OutOfSyncNodes   types.Set          `tfsdk:"out_of_sync_nodes"`
}

func (userDataSource) schema() schema.Schema {
	attributes := computedUserAttributes()
	attributes[names.AttrName] = attribute.RequiredString("The user's name.")

	return schema.Schema{
		MarkdownDescription: "An ACL user of Valkey or Redis, as most nodes have it. It shows no password and no hash.",
		Attributes:          attributes,
	}
}

func (userDataSource) read(ctx context.Context, c *valkey.Client, model *userDataSourceModel) error {
	user, err := findUserByName(ctx, c, model.Name.ValueString())
	*model = describeUser(user)
	return err
}

func computedUserAttributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{
		names.AttrName: attribute.ComputedString("The user's name."),
		attrEnabled:    attribute.ComputedBool("Whether the user can log in."),
		"selectors": attribute.ComputedObjects("Further, independent sets of permissions.",
			computedPermissionAttributes()),
		"password_required": attribute.ComputedBool("False if any password opens the account, also the empty one."),
		"password_count":    attribute.ComputedInt64("How many passwords are valid."),
		attrOutOfSyncNodes: attribute.ComputedStringSet("The nodes that lack the user, " +
			"or give it other rights than the rest."),
	}
	maps.Copy(attributes, computedPermissionAttributes())
	return attributes
}

func computedPermissionAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		attrKeys: attribute.ComputedStringSet("Patterns of the keys that may be used, each with its `~`, " +
			"`%R~` or `%W~`."),
		attrChannels: attribute.ComputedStringSet("Patterns of the Pub/Sub channels that may be used, each with its `&`."),
		attrCommands: attribute.ComputedStringList(commandsDescription),
		attrDatabases: schema.SetAttribute{
			MarkdownDescription: databasesDescription + " Null for all.", ElementType: types.Int64Type, Computed: true,
		},
	}
}

func describeUser(user valkey.User) userDataSourceModel {
	selectors := make([]permissionsModel, len(user.Selectors))
	for i, selector := range user.Selectors {
		selectors[i] = describePermissions(selector)
	}
	return userDataSourceModel{
		Name:             types.StringValue(user.Name),
		Enabled:          types.BoolValue(user.Enabled),
		permissionsModel: describePermissions(user.Permissions),
		Selectors:        selectors,
		PasswordRequired: types.BoolValue(!user.Passwords.Any),
		PasswordCount:    types.Int64Value(int64(len(user.Passwords.Hashes))),
		OutOfSyncNodes:   convert.Set(user.OutOfSync),
	}
}

func describePermissions(permissions valkey.Permissions) permissionsModel {
	return permissionsModel{
		Keys:      convert.Set(permissions.Keys),
		Channels:  convert.Set(permissions.Channels),
		Commands:  convert.List(permissions.Commands),
		Databases: flattenDatabases(permissions.Databases),
	}
}
