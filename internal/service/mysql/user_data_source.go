package mysql

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mysql_user")
func newUserDataSource() framework.Type[*mysql.Client] {
	var d userDataSource
	return framework.DataSource[*mysql.Client, userDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type userDataSource struct{}

type userDataSourceModel struct {
	Name               types.String `tfsdk:"name"`
	Host               types.String `tfsdk:"host"`
	Description        types.String `tfsdk:"description"`
	AuthPlugin         types.String `tfsdk:"auth_plugin"`
	TLSOption          types.String `tfsdk:"tls_option"`
	MaxUserConnections types.Int64  `tfsdk:"max_user_connections"`
	Locked             types.Bool   `tfsdk:"locked"`
	PasswordExpired    types.Bool   `tfsdk:"password_expired"`
	HasOldPassword     types.Bool   `tfsdk:"has_old_password"`
}

func (userDataSource) schema() schema.Schema {
	attributes := userAttributes()
	attributes[names.AttrName] = attribute.RequiredString("The user's name.", validAccountName())
	attributes[attrHost] = schema.StringAttribute{
		MarkdownDescription: "The user's host. Defaults to `\"%\"`.", Optional: true, Computed: true,
		Validators: []validator.String{attribute.Check(mysql.ValidateHost)},
	}
	return schema.Schema{
		MarkdownDescription: "A user, which must exist. Its password's hash is never shown.", Attributes: attributes,
	}
}

func (userDataSource) read(ctx context.Context, c *mysql.Client, model *userDataSourceModel) error {
	host := cmp.Or(model.Host.ValueString(), mysql.AnyHost)
	user, err := findUser(ctx, c, mysql.UserAccount(model.Name.ValueString(), host))
	*model = describeUser(user)
	model.Host = types.StringValue(host)
	return err
}

func userAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		names.AttrName:         attribute.ComputedString("The user's name."),
		attrHost:               attribute.ComputedString("Where it may connect from."),
		names.AttrDescription:  attribute.ComputedString("The comment on it, which is empty on MariaDB."),
		attrAuthPlugin:         attribute.ComputedString("Its authentication plugin."),
		attrTLSOption:          attribute.ComputedString("What a connection must offer: `NONE`, `SSL`, `X509` or `SPECIFIED`."),
		"max_user_connections": attribute.ComputedInt64("The most connections at once. `0` is no limit."),
		"locked":               attribute.ComputedBool("Whether logging in is refused."),
		"password_expired":     attribute.ComputedBool("Whether its password was marked as expired."),
		"has_old_password":     attribute.ComputedBool("Whether a previous password still works."),
	}
}

func describeUser(user mysql.User) userDataSourceModel {
	return userDataSourceModel{
		Name:               types.StringValue(user.Name),
		Host:               types.StringValue(user.Host),
		Description:        types.StringValue(user.Comment),
		AuthPlugin:         types.StringValue(user.Plugin),
		TLSOption:          types.StringValue(user.TLS.Kind),
		MaxUserConnections: types.Int64Value(user.Limits.Connections),
		Locked:             types.BoolValue(user.Locked),
		PasswordExpired:    types.BoolValue(user.PasswordExpired),
		HasOldPassword:     types.BoolValue(user.HasOldPassword),
	}
}
