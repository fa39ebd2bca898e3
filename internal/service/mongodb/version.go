package mongodb

import (
	"context"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
)

// checkRelease asks an object whether the connected server is new enough for it.
func checkRelease(ctx context.Context, c *mongodb.Client, check func(client.Product) error) error {
	product, err := c.Product(ctx)
	if err != nil {
		return err
	}
	return check(product)
}
