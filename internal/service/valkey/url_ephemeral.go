package valkey

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/appurl"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Ephemeral("datatier_valkey_url")
func newURLEphemeral() framework.Type[*valkey.Client] {
	return appurl.URL[*valkey.Client]{
		Description: "It is `redis://user:password@host:port/database`, or `rediss://` if the provider uses TLS: " +
			"clients of Valkey and of Redis both know those. The address is the provider's own, or the primary's if " +
			"that is a replica's. With Sentinel it is a Sentinel's, followed by `?master_set=<name>`, " +
			"which not every client understands.",
		Scope:            names.AttrDatabase,
		ScopeDescription: "The number of the database. Without it, clients use `0`.",
		Endpoint: func(ctx context.Context, c *valkey.Client, database string) (client.Endpoint, error) {
			if database != "" && !databaseNumber.MatchString(database) {
				return client.Endpoint{}, report.AttributeErrorf(names.AttrDatabase, "%q is not the number of a database", database)
			}
			return c.FindEndpoint(ctx)
		},
	}
}
