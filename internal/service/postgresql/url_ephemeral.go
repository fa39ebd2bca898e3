package postgresql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/appurl"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Ephemeral("datatier_postgresql_url")
func newURLEphemeral() framework.Type[*postgresql.Client] {
	return appurl.URL[*postgresql.Client]{
		Description: "It is `postgresql://user:password@host:port/database`, with the provider's hosts, and with its " +
			"`sslmode` unless that is `allow` or `prefer`. To verify the server, the application needs its own copy of " +
			"the certificate authority. With several hosts, `target_session_attrs` is kept too.",
		Scope:            names.AttrDatabase,
		ScopeDescription: "The database. Unset, clients take the one that has the user's name.",
		Endpoint: func(_ context.Context, c *postgresql.Client, _ string) (client.Endpoint, error) {
			return c.Endpoint(), nil
		},
	}
}
