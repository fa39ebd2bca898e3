package client_test

import (
	"errors"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestProduct_comparesReleasesByNumber(t *testing.T) {
	for reported, recent := range map[string]bool{"2.10.0-rc1": true, "v2.9.25": false, "2.10": true, "10.1 (Debian 1.2)": true} {
		product, err := client.NewProduct("Broker", reported)
		if err != nil || errors.Is(product.Require("2.10", "x"), client.ErrUnsupported) == recent ||
			(product.CheckSupported("2.10") == nil) != recent {
			t.Errorf("%s: got %v, %v", reported, product.Require("2.10", "x"), err)
		}
	}
	if _, err := client.NewProduct("Broker", "nightly"); err == nil {
		t.Error("a version with no number was accepted")
	}
}
