// Package mongodb has the provider's MongoDB types.
package mongodb

import (
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*mongodb.Client] {
	return framework.Service[*mongodb.Client]{
		Service: names.MongoDB,
		URLDescription: "A connection string, `mongodb://host:port,host:port/?options` or `mongodb+srv://name/`, with the " +
			"options of MongoDB's drivers. " +
			"TLS is off for the first unless it has `tls=true`, and on for the second, whose DNS records are looked up " +
			"locally even with a proxy. " +
			"The login's database is `authSource`, or else the path, or else `admin`. " +
			"A forwarded port needs `directConnection=true`. " +
			"Of `max_connections`, one goes to watching each member, and at least one is left for commands.",
		NewClient: func(settings client.Settings, _ framework.Options) (*mongodb.Client, error) {
			return mongodb.New(settings)
		},
		Sweepers: sweepers(),
	}
}
