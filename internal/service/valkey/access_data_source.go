package valkey

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_valkey_access")
func newAccessDataSource() framework.Type[*valkey.Client] {
	return access.Audit[*valkey.Client]{
		Description: "A user has a privilege if, on any node, its own permissions or one selector have both a pattern " +
			"and a command for it, or a command that heeds no pattern, such as `FLUSHALL` or `SYNC`. " +
			"One that may run `ACL SETUSER`, `CONFIG SET` or `MODULE LOAD` is an administrator. " +
			"Every enabled user counts as able to log in, and the account `" + valkey.Anyone + "` has the access of " +
			"those that any password opens. The provider's login needs `+acl|list` and `+command`.",
		Scope:                names.AttrDatabase,
		ScopeDescription:     "Leaves out the key patterns of users that may not use the database of this number.",
		ObjectDescription:    "It is a key, as `shop:1` or `~shop:1`, or a channel, as `&news`. It need not exist.",
		PrivilegeDescription: "It is `read` or `write` for a key, and `publish` or `subscribe` for a channel.",
		Accounts: func(ctx context.Context, c *valkey.Client, query client.AccessQuery) ([]client.Account, error) {
			return c.ListAccounts(ctx, query)
		},
	}
}
