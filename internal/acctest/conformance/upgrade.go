package conformance

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/released"
)

// UpgradeCase is a configuration that the last release applies, and this provider takes over.
type UpgradeCase struct {
	// Suite is for a case with a server of its own.
	Suite *acctest.Suite
	// Config has every resource type, and whatever writes private state. It can use local.password,
	// which is acctest.Password and ephemeral.
	Config string
	// Absent lists the types that this server, or the last release, cannot have, each with the reason.
	Absent map[string]string
	// Drift is optional. It changes by hand what only private state lets the provider notice, such as
	// a write-only password, and returns the addresses that must then plan a change.
	Drift func() []string
	// AfterDestroy is optional. It checks what a destroy does from private state, such as restoring a setting.
	AfterDestroy func()
}

// upgrade demands that the state which the last release wrote opens whole, and plans no change.
func (s Service) upgrade(t *testing.T) {
	acctest.PreCheck(t)
	old, err := released.Provider(t.Context())
	acctest.Must(t, err)
	if s.Unreleased {
		// The claim must expire with the release that has the service.
		acctest.NewWorkspace(t, acctest.CLI(), old).Config(`data "` + s.Suite.Service.TypePrefix() + `server" "test" {}`).
			Fail("validate").Says("does not support data source")
		return
	}
	if s.Upgrade == nil {
		t.Fatal("the service has no Upgrade case")
	}
	current, err := os.Executable()
	acctest.Must(t, err)
	c := s.Upgrade(t)
	workspace := s.workspace(t, c.Suite).Config(c.Config)

	acctest.Must(t, workspace.UseProvider(old))
	workspace.Apply()
	applied := managedTypes(t, workspace)
	for resourceType := range s.Suite.Service.Keys {
		if !applied[resourceType] && c.Absent[resourceType] == "" {
			t.Errorf("the configuration has no %s", resourceType)
		}
	}

	acctest.Must(t, workspace.UseProvider(current))
	workspace.Settled("-refresh=false")
	workspace.Succeed("plan", "-detailed-exitcode", "-out=plan")
	// This provider now writes the state, so that what follows also shows that it drops none of it.
	workspace.Apply("plan")
	if c.Drift != nil {
		want := slices.Sorted(slices.Values(c.Drift()))
		report := workspace.Succeeded("apply")
		if got := slices.Sorted(maps.Keys(report.Planned)); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("after a change by hand, %q changed, want %q:\n%s", got, want, report)
		}
	}
	workspace.Destroy()
	if c.AfterDestroy != nil {
		c.AfterDestroy()
	}
}

func managedTypes(t *testing.T, workspace *acctest.Workspace) map[string]bool {
	var state struct {
		Resources []struct {
			Mode, Type string
			Instances  []struct{}
		}
	}
	acctest.Must(t, json.Unmarshal([]byte(workspace.Read("terraform.tfstate")), &state))
	types := map[string]bool{}
	for _, resource := range state.Resources {
		if resource.Mode == "managed" && len(resource.Instances) > 0 {
			types[resource.Type] = true
		}
	}
	return types
}
