package conformance

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// ExportCase is a messy part of a server that was made by hand. All of it is found by `export -prefix`.
type ExportCase struct {
	// Suite is optional, for a login or a server of the case's own.
	Suite *acctest.Suite
	// Prefix starts a part of each object's key. It is empty on a server of the case's own, to export all of it.
	Prefix string
	// Dump describes those objects, through the raw driver, in a fixed order. It is empty once they are gone.
	Dump func(t testing.TB) string
	// Remove removes them by hand.
	Remove func(t testing.TB)
	// Has are regular expressions for the configuration, with each run of white space as one space.
	Has []string
	// LeftOut are regular expressions for what the command says that it could not express.
	LeftOut []string
	// Variables has a value for each variable that the configuration declares, by the end of its name.
	Variables map[string]string
	// AccessPolicies passes -access-policies.
	AccessPolicies bool
}
