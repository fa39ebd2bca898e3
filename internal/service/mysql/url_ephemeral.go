package mysql

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/appurl"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Ephemeral("datatier_mysql_url")
func newURLEphemeral() framework.Type[*mysql.Client] {
	return appurl.URL[*mysql.Client]{
		Description: "It has the form `mysql://user:password@host:port/database`, with the host and port of the " +
			"provider's own URL. If the provider demands TLS, it has an `ssl-mode` that demands the same.",
		Scope:            names.AttrDatabase,
		ScopeDescription: "The application's default database.",
		Endpoint: func(_ context.Context, c *mysql.Client, _ string) (client.Endpoint, error) {
			return c.Endpoint(), nil
		},
	}
}
