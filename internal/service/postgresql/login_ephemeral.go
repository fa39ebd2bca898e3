package postgresql

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
)

// @Ephemeral("datatier_postgresql_login")
func newLoginEphemeral() framework.Type[*postgresql.Client] {
	var e loginEphemeral
	return login.Login[*postgresql.Client, loginEphemeralModel]{
		Schema: e.schema(), Create: e.create, Renew: e.renew, Drop: e.drop, List: e.list,
	}
}

type loginEphemeral struct{}

type loginEphemeralModel struct {
	Roles      types.Set    `tfsdk:"roles"`
	AssumeRole types.String `tfsdk:"assume_role"`
}

func (loginEphemeral) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A role that can log in for as long as Terraform runs, " +
			"for a migration tool or another provider. Its password is in no plan or state. Afterwards its " +
			"sessions are ended and it is dropped; what it made goes to `assume_role`, or else to the provider's role.\n\n" +
			"Terraform opens it at plan too, so the roles that it names must exist by then.",
		Attributes: map[string]schema.Attribute{
			attrRoles: attribute.StringSet("The roles whose privileges it has.", validName),
			attrAssumeRole: attribute.OptionalString(
				"A role that it is a member of and that its sessions start as, so that this role owns what they make.", validName),
		},
	}
}

func (loginEphemeral) create(
	ctx context.Context, c *postgresql.Client, config *loginEphemeralModel, account login.Account,
) error {
	roles, assumed := convert.Strings(config.Roles), config.AssumeRole.ValueString()
	if assumed != "" && !slices.Contains(roles, assumed) {
		roles = append(roles, assumed)
	}
	return c.CreateRole(ctx, postgresql.Role{
		Name:            account.Username,
		Login:           true,
		Inherit:         true,
		ConnectionLimit: postgresql.NoLimit,
		ValidUntil:      account.ExpiresAt,
		Roles:           roles,
		Settings:        postgresql.RoleSettings{AssumeRole: assumed},
	}, &postgresql.Password{Text: account.Password})
}

func (loginEphemeral) renew(ctx context.Context, c *postgresql.Client, account login.Account) error {
	return c.ExtendLogin(ctx, account.Username, account.ExpiresAt)
}

func (loginEphemeral) drop(ctx context.Context, c *postgresql.Client, account login.Account) error {
	return c.DropLogin(ctx, account.Username)
}

func (loginEphemeral) list(ctx context.Context, c *postgresql.Client) client.Listing[login.Account] {
	return func(yield func(login.Account, error) bool) {
		for role, err := range c.ListRoles(ctx) {
			if !yield(login.Account{Username: role.Name, ExpiresAt: role.ValidUntil}, err) {
				return
			}
		}
	}
}
