package rabbitmq

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/access"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
)

// @DataSource("datatier_rabbitmq_access")
func newAccessDataSource() framework.Type[*rabbitmq.Client] {
	return access.Audit[*rabbitmq.Client]{
		Description: "A permission gives `connect` to its vhost, and `configure`, `write` and `read` through its patterns. " +
			"A tag is a built-in role, and a privilege of the same name. An administrator can give itself any privilege, " +
			"and so is in every answer. An entry's `object` is a vhost, unless you ask about a queue or an exchange.\n\n" +
			"It takes the `administrator` tag. The server does not know the users of LDAP, OAuth 2 or another backend.",
		Scope:            attrVhost,
		ScopeDescription: "Returns only access to this vhost. It must exist.",
		ObjectDescription: "It is the name of a queue or an exchange in `vhost`, which must be set too. The answer has " +
			"each pattern that matches, or that has rare PCRE syntax and so may, with the routing keys that a topic permission " +
			"leaves. It also has the vhost's policymakers.",
		PrivilegeDescription: attribute.OneOf(rabbitmq.Privileges()...),
		Accounts: func(ctx context.Context, c *rabbitmq.Client, query client.AccessQuery) ([]client.Account, error) {
			return c.ListAccounts(ctx, query)
		},
	}
}
