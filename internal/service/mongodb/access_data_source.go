package mongodb

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mongodb_access")
func newAccessDataSource() framework.Type[*mongodb.Client] {
	return access.Audit[*mongodb.Client]{
		Description: "A user is written `shop.app`, and a role `role shop.readers`. " +
			"`through` is the role that the account itself holds, and a `*` in an entry's `object` stands for every name.\n\n" +
			"A replica set also has `local.__system`, which is whoever has its members' key. " +
			"A server that checks no rights has `anonymous` instead; one connection without a login finds that out. " +
			"Users whose roles come from LDAP, OIDC or a certificate are not on the server, so only their roles are shown.\n\n" +
			"An administrator can grant the roles of `admin`, write the collections of users and roles, " +
			"or set another administrator's password.\n\n" +
			"The login needs the role `userAdminAnyDatabase`, or the actions `viewUser` on the cluster, `viewRole` on every " +
			"database and `find` on `admin.system.roles`. With `object`, it also needs `listCollections` on that database.",
		Scope:            names.AttrDatabase,
		ScopeDescription: "Returns only access to this database and to what is in it.",
		ObjectDescription: "It is `cluster`, or a collection or view that exists, as in `shop.orders`. " +
			"A view is an object of its own: its readers need no access to its source.",
		PrivilegeDescription: "It is an action, such as `find`, `insert` or `grantRole`.",
		Accounts: func(ctx context.Context, c *mongodb.Client, query client.AccessQuery) ([]client.Account, error) {
			return c.Audit(ctx, query)
		},
	}
}
