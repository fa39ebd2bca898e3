package nats

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/appurl"
)

// @Ephemeral("datatier_nats_url")
func newURLEphemeral() framework.Type[*nats.Client] {
	return appurl.URL[*nats.Client]{
		Description: "It has the form `nats://user:password@host:4222`, with the first server in the provider's URL: " +
			"clients learn of the others from that one. " +
			"The scheme is the provider's, or `tls` or `wss` if the provider or the server demands TLS. " +
			"A `username` with no `password` is a token.",
		Endpoint: func(ctx context.Context, c *nats.Client, _ string) (client.Endpoint, error) { return c.Endpoint(ctx) },
	}
}
