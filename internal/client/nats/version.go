package nats

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// OldestVersion is the oldest NATS that the client supports.
const OldestVersion = "2.9"

// lastWithoutLevel is the newest release whose JetStream reports no level of its API.
const lastWithoutLevel = "2.10"

// releasesByLevel holds the release that brought each level of the API, from level 1 on.
var releasesByLevel = []string{"2.11", "2.12", "2.12.5", "2.14", "2.15"}

// Product returns the release that serves JetStream, as the last Ping found it.
func (c *Client) Product(ctx context.Context) (client.Product, error) {
	if known := c.product.Load(); known != nil {
		return *known, nil
	}
	return c.findProduct(ctx)
}

func (c *Client) findProduct(ctx context.Context) (client.Product, error) {
	server, err := c.FindServer(ctx)
	if err != nil {
		return client.Product{}, err
	}
	c.survey.size.Store(server.Streams)
	product, err := server.product()
	if err == nil {
		c.product.Store(&product)
	}
	return product, err
}

// product goes by the level of the API where that contradicts the version: with a
// domain, or in a cluster that is being upgraded, another server than the connected one answers.
func (s Server) product() (client.Product, error) {
	connected, err := client.NewProduct("NATS", s.Version)
	if err != nil {
		return connected, err
	}
	level, answering := min(int(s.API.Level), len(releasesByLevel)), lastWithoutLevel
	if level > 0 {
		answering = releasesByLevel[level-1]
	}
	older := level < len(releasesByLevel) && connected.AtLeast(releasesByLevel[level])
	if newer := level > 0 && !connected.AtLeast(answering); older || newer {
		return client.NewProduct("NATS", answering)
	}
	return connected, nil
}
