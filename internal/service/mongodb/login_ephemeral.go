package mongodb

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Ephemeral("datatier_mongodb_login")
func newLoginEphemeral() framework.Type[*mongodb.Client] {
	var l loginEphemeral
	return login.Login[*mongodb.Client, loginEphemeralModel]{
		Schema: l.schema(),
		Realm:  l.realm,
		Create: l.create,
		Renew:  l.renew,
		Drop:   l.drop,
		List:   l.list,
	}
}

type loginEphemeral struct{}

type loginEphemeralModel struct {
	Database types.String `tfsdk:"database"`
	Roles    types.Set    `tfsdk:"roles"`
}

func (loginEphemeral) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A MongoDB user for the length of one run, whose password is in no plan or state. " +
			"Closing it drops it and stops its commands. " +
			"The server does not expire users: one that a killed run leaves behind works until a later login is opened after its expiry.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database that the user logs in to, which is its `authSource`. "+
				"Defaults to `\"admin\"`.", validDatabase),
			attrRoles: schema.SetNestedAttribute{
				MarkdownDescription: "The roles that the user holds. They must exist at plan, when the login is first opened.",
				Optional:            true,
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					names.AttrDatabase: attribute.RequiredString(roleDatabaseDescription, validDatabase),
					names.AttrName:     attribute.RequiredString(roleNameDescription, validName),
				}},
			},
		},
	}
}

func (loginEphemeral) realm(config *loginEphemeralModel) string {
	return cmp.Or(config.Database.ValueString(), mongodb.AdminDatabase)
}

func (loginEphemeral) create(
	ctx context.Context, c *mongodb.Client, config *loginEphemeralModel, account login.Account,
) error {
	roles, err := expandRoleNames(ctx, config.Roles)
	if err != nil {
		return err
	}
	return c.CreateTemporaryUser(ctx, temporaryUser(account), account.Password, roles)
}

func (loginEphemeral) renew(ctx context.Context, c *mongodb.Client, account login.Account) error {
	return c.RenewTemporaryUser(ctx, temporaryUser(account))
}

func (loginEphemeral) drop(ctx context.Context, c *mongodb.Client, account login.Account) error {
	return client.IgnoreNotFound(dropUser(ctx, c, temporaryUser(account).UserName))
}

func (loginEphemeral) list(ctx context.Context, c *mongodb.Client) client.Listing[login.Account] {
	return func(yield func(login.Account, error) bool) {
		for user, err := range c.ListTemporaryUsers(ctx, "_exp") {
			if !yield(login.Account{Username: user.Name, Realm: user.Database, ExpiresAt: user.ExpiresAt}, err) {
				return
			}
		}
	}
}

func temporaryUser(account login.Account) mongodb.TemporaryUser {
	return mongodb.TemporaryUser{UserName: mongodb.UserName{Database: account.Realm, Name: account.Username},
		ExpiresAt: account.ExpiresAt}
}
