package mongodb

import (
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// OldestVersion is the oldest MongoDB that the client supports.
const OldestVersion = "6.0"

// capStep is what an old server rounds a capped collection's size up to.
const capStep = 256

// Product returns the server's release. It asks only once.
func (c *Client) Product(ctx context.Context) (client.Product, error) {
	if known := c.product.Load(); known != nil {
		return *known, nil
	}
	var build struct{ Version string }
	if err := c.read(ctx, AdminDatabase, command("buildInfo", 1), &build); err != nil {
		return client.Product{}, err
	}
	product, err := client.NewProduct("MongoDB", build.Version)
	if err == nil {
		c.product.Store(&product)
	}
	return product, err
}

// CheckRelease refuses the options that the server is too old for.
func (c Collection) CheckRelease(product client.Product) error {
	switch size := c.Capped.MaxBytes; {
	case c.ValidationAction == "errorAndLog" && !product.AtLeast("8.1"):
		return product.Require("8.1", `validation_action = "errorAndLog"`)
	case c.TimeSeries.BucketSpan != 0:
		return product.Require("6.3", "bucket_span")
	case size%capStep != 0 && !product.AtLeast("6.2"):
		return client.Errorf(client.ErrUnsupported, "%s rounds max_bytes up to a multiple of %d", product, capStep).
			WithRemedy("Set max_bytes = %d.", size-size%capStep+capStep)
	}
	return nil
}

// CheckRelease refuses the keys that the server is too old for.
func (i Index) CheckRelease(product client.Product) error {
	if len(i.Keys) > 1 && slices.ContainsFunc(i.Keys, Key.isWildcard) {
		return product.Require("7.0", "a wildcard key beside other keys")
	}
	return nil
}
