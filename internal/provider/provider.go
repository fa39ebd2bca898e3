// Package provider joins the provider's core and the generated list of services.
package provider

import (
	"os"

	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/provider/core"
)

// New returns the provider with every service.
func New(version string) *core.Provider {
	return core.New(version, conns.ParseEnvironment(os.Environ()), ServicePackages()...)
}
