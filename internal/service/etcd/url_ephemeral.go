package etcd

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/appurl"
)

// @Ephemeral("datatier_etcd_url")
func newURLEphemeral() framework.Type[*etcd.Client] {
	return appurl.URL[*etcd.Client]{
		Description: "It is `https://user:password@host:port,host:port` with the provider's endpoints, or `http://` " +
			"if the provider uses no TLS. `etcdctl` and most of etcd's clients take the login apart from the " +
			"endpoints, so an application splits the URL, or uses `host` and `port`.",
		Endpoint: func(_ context.Context, c *etcd.Client, _ string) (client.Endpoint, error) { return c.Endpoint(), nil },
	}
}
