package conformance

import (
	"maps"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// LockoutCase has the provider manage the account that it logs in with. Nothing is destroyed afterwards.
type LockoutCase struct {
	// Suite logs in with an account that was made for this test.
	Suite *acctest.Suite
	// Config imports or adopts that account, and what its rights come from.
	Config string
	// Edits has, by name, whole configurations that would lock it out. An empty one destroys it.
	Edits map[string]string
	// LogIn opens a new connection as the account with the raw driver, and uses a right that the provider needs.
	LogIn func() error
}

func isLockout(d tfjson.Diagnostic) bool { return matchesAll(d, []string{`\block (\w+ ){0,2}out\b`}) }

// lockout demands that each edit is refused, and leaves everything as it was.
func (s Service) lockout(t *testing.T) {
	acctest.PreCheck(t)
	if (s.Lockout == nil) == (s.NoAccounts == "") {
		t.Fatal("the service needs either a Lockout case or NoAccounts")
	}
	if s.Lockout == nil {
		for resourceType, schema := range s.Suite.ResourceSchemas(t) {
			if hasAttribute(schema.Block, "password_wo") {
				t.Errorf("%s has a password, yet: %s", resourceType, s.NoAccounts)
			}
		}
		return
	}
	c := s.Lockout(t)
	if c.Suite == nil || len(c.Edits) == 0 {
		t.Fatal("the Lockout case needs a Suite and Edits")
	}
	workspace := s.workspace(t, c.Suite)
	workspace.Config(c.Config).Apply()
	for _, name := range slices.Sorted(maps.Keys(c.Edits)) {
		report := workspace.Config(c.Edits[name]).Report("apply")
		if !slices.ContainsFunc(report.Errors, isLockout) {
			t.Errorf("%s was not refused as a lock-out:\n%s", name, report)
		}
		if err := c.LogIn(); err != nil {
			t.Fatalf("after %s, the login fails: %v", name, err)
		}
	}
	workspace.Config(c.Config).Settled()
}
