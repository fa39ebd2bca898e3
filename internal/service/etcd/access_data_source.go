package etcd

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
)

// @DataSource("datatier_etcd_access")
func newAccessDataSource() framework.Type[*etcd.Client] {
	return access.Audit[*etcd.Client]{
		Description: "The accounts are the users, and those with the role `root` are the administrators. " +
			"While authentication is off, the account `" + etcd.Anyone + "` is one too. " +
			"An entry's object is a key, a prefix followed by `*`, or a range as `[\"a\", \"b\")`. " +
			"The provider's login needs the role `root`.",
		ObjectDescription: "It is a key, which need not exist. " +
			"With `*` at the end it is a prefix, and access to any key under it counts.",
		PrivilegeDescription: "It is `read` or `write`.",
		Accounts: func(ctx context.Context, c *etcd.Client, query client.AccessQuery) ([]client.Account, error) {
			return c.ListAccounts(ctx, query)
		},
	}
}
