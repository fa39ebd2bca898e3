package mongodb

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/appurl"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Ephemeral("datatier_mongodb_url")
func newURLEphemeral() framework.Type[*mongodb.Client] {
	return appurl.URL[*mongodb.Client]{
		Description: "It is a connection string, " +
			"such as `mongodb://app:password@db-1:27017,db-2:27017/shop?authSource=shop`. " +
			"It has the scheme and the hosts of the provider's URL, its `replicaSet`, `directConnection`, `loadBalanced` and " +
			"`srvServiceName`, and `tls=true` if the provider demands TLS. " +
			"A `mongodb+srv` URL has no port, and must not be given one.",
		Scope: names.AttrDatabase,
		ScopeDescription: "The database that the user belongs to. It becomes `authSource` and the application's default " +
			"database. Without it, drivers log in to `admin`.",
		Endpoint: func(_ context.Context, c *mongodb.Client, database string) (client.Endpoint, error) {
			return c.Endpoint(database), nil
		},
	}
}
