// Package rabbitmq manages what is inside a RabbitMQ cluster, through its management API.
package rabbitmq

import (
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*rabbitmq.Client] {
	return framework.Service[*rabbitmq.Client]{
		Service: names.RabbitMQ,
		URLDescription: "The address of the management API, such as `https://mq.internal:15671`, with its path prefix " +
			"if it has one. `https://` verifies the server's certificate, and `http://` uses no TLS. A password with no " +
			"username is sent as an OAuth 2 bearer token.",
		NewClient: func(settings client.Settings, _ framework.Options) (*rabbitmq.Client, error) {
			return rabbitmq.New(settings)
		},
		Sweepers: sweepers(),
		Moves:    moves(),
	}
}
