package rabbitmq

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/appurl"
)

// @Ephemeral("datatier_rabbitmq_url")
func newURLEphemeral() framework.Type[*rabbitmq.Client] {
	return appurl.URL[*rabbitmq.Client]{
		Description: "It is an AMQP URI with the host of the management API, and the port and TLS of the AMQP listener " +
			"that the server reports. If there are both kinds, it is `amqps://` exactly when the provider uses HTTPS. The " +
			"server shows its listeners only to a user with the `monitoring` or `administrator` tag: any other must set " +
			"`host` and `port`.",
		Scope:            attrVhost,
		ScopeDescription: "The vhost. Unset, the URL has none, which clients take for `/`.",
		Endpoint: func(ctx context.Context, c *rabbitmq.Client, _ string) (client.Endpoint, error) {
			return c.FindEndpoint(ctx)
		},
	}
}
