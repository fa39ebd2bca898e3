package mysql

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
)

// @Ephemeral("datatier_mysql_login")
func newLoginEphemeral() framework.Type[*mysql.Client] {
	var e loginEphemeral
	return login.Login[*mysql.Client, loginEphemeralModel]{
		Schema: e.schema(),
		Realm:  func(config *loginEphemeralModel) string { return cmp.Or(config.Host.ValueString(), mysql.AnyHost) },
		Create: e.create,
		Renew:  e.renew,
		Drop:   e.drop,
		List:   e.list,
	}
}

type loginEphemeral struct{}

type loginEphemeralModel struct {
	Host               types.String `tfsdk:"host"`
	Roles              types.Set    `tfsdk:"roles"`
	SendPasswordAsText types.Bool   `tfsdk:"send_password_as_text"`
}

func (loginEphemeral) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A short-lived user, which is dropped with its connections when Terraform is done with it. " +
			"If a killed run leaves it behind, the next login that is opened after its expiry drops it. The server can expire " +
			"only its password, which it does within a day of the expiry. Whoever has that password can still set a new one.\n\n" +
			"Give the views, routines, triggers and events that it creates a lasting `DEFINER`. " +
			"Otherwise closing it fails, and the user stays, locked, so that they keep working.",
		Attributes: map[string]schema.Attribute{
			attrHost: attribute.OptionalString("Where it may connect from. Defaults to `\"%\"`.",
				attribute.Check(mysql.ValidateHost)),
			attrRoles: attribute.StringSet("The roles that it is granted, which are active when it logs in. "+
				"MariaDB activates only the one whose name sorts first.", validAccountName()),
			attrPasswordAsText: attribute.OptionalBool("Whether to send the password itself instead of its hash, " +
				"for a server whose password policy must see it. Defaults to `false`."),
		},
	}
}

func (loginEphemeral) create(
	ctx context.Context, c *mysql.Client, config *loginEphemeralModel, account login.Account,
) error {
	credential := mysql.Credential{Password: account.Password, AsText: config.SendPasswordAsText.ValueBool()}
	return c.CreateLogin(ctx, expandLogin(account), credential, slices.Sorted(slices.Values(convert.Strings(config.Roles))))
}

func (loginEphemeral) renew(ctx context.Context, c *mysql.Client, account login.Account) error {
	return c.RenewLogin(ctx, expandLogin(account))
}

func (loginEphemeral) drop(ctx context.Context, c *mysql.Client, account login.Account) error {
	// Locked first, it is useless even if it must stay as the definer of a view.
	login := expandLogin(account)
	if err := c.LockLogin(ctx, login); err != nil {
		return err
	}
	open, err := c.ListConnections(ctx, mysql.ConnectionFilter{User: account.Username})
	if err := warnIfStillConnected(ctx, err, login.Account); err != nil {
		return err
	}
	stillOpen := endSessions(ctx, c, open)
	if err = checkDefinesNothing(ctx, c, login.Account, nil, true); err == nil {
		_, err = c.DropUser(ctx, login.Account)
	}
	return cmp.Or(stillOpen, err)
}

func (loginEphemeral) list(ctx context.Context, c *mysql.Client) client.Listing[login.Account] {
	return client.Fetch(func() ([]login.Account, error) {
		logins, err := client.Collect(c.ListLogins(ctx))
		accounts := make([]login.Account, len(logins))
		for i, found := range logins {
			accounts[i] = login.Account{Username: found.Name, Realm: found.Host, ExpiresAt: found.ExpiresAt}
		}
		return accounts, err
	})
}

func expandLogin(account login.Account) mysql.Login {
	return mysql.Login{Account: mysql.UserAccount(account.Username, account.Realm), ExpiresAt: account.ExpiresAt}
}
