package acctest

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

// RoundTrip copies a server that was built by hand to an empty one, through generated configuration.
// The test then compares the two with the raw driver.
type RoundTrip struct {
	// Source and Target are suites whose default servers are the two.
	Source, Target *Suite
	// Stages lists the resource types in groups, each applied after the one before.
	// Types that it leaves out come last.
	Stages [][]string
	// AfterStage is optional. It can make what no resource does, such as tables.
	AfterStage func(stage int)
	// Edit is optional. It gets each generated resource, to fill in secrets, and returns false to leave it out
	// of the copy.
	Edit func(resourceType string, body *hclwrite.Body) bool
	// Absent lists the resource types that the source cannot hold, each with the reason.
	Absent map[string]string
}

// Run queries the source with the service's file from examples/, demands a result of every type and
// a plan of nothing but imports, and then applies the generated resources to the target.
func (r RoundTrip) Run(t *testing.T) {
	t.Helper()
	service := r.Source.Service
	source := r.Source.WorkspaceOn(t, cli.Terraform)
	Must(t, source.Write("adopt.tfquery.hcl", r.Source.Query(t)))
	source.Succeed("query", "-generate-config-out=adopted.tf")
	generated := source.Read("adopted.tf")

	imported := map[string]bool{}
	for _, change := range source.Changes() {
		imported[change.Type] = true
		if change.Change.Importing == nil || !change.Change.Actions.NoOp() {
			t.Fatalf("%s is not just imported: %v changes %v\n%s",
				change.Address, change.Change.Actions, ChangedAttributes(change), generated)
		}
	}
	for resourceType, key := range service.Keys {
		if len(key) > 0 && !imported[resourceType] && r.Absent[resourceType] == "" {
			t.Errorf("the query found no %s", resourceType)
		}
	}
	source.Apply("plan")
	source.Settled()

	target := r.Target.WorkspaceOn(t, cli.Terraform)
	var applied []string
	for stage, types := range r.Stages {
		applied = append(applied, types...)
		isDue := func(resourceType string) bool { return slices.Contains(applied, resourceType) }
		target.Config(r.resources(t, generated, isDue)).Apply()
		if r.AfterStage != nil {
			r.AfterStage(stage)
		}
	}
	target.Config(r.resources(t, generated, func(string) bool { return true })).Apply()
	target.Settled()
}

// Query returns the service's query file from examples/.
func (s *Suite) Query(t testing.TB) string {
	t.Helper()
	query, err := os.ReadFile(filepath.Join("..", "..", "..", "examples", "query", s.Service.Name, "adopt.tfquery.hcl"))
	Must(t, err)
	return string(query)
}

func (r RoundTrip) resources(t *testing.T, generated string, wanted func(resourceType string) bool) string {
	t.Helper()
	file, diags := hclwrite.ParseConfig([]byte(generated), "adopted.tf", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	for _, block := range file.Body().Blocks() {
		if block.Type() != "resource" || !wanted(block.Labels()[0]) ||
			r.Edit != nil && !r.Edit(block.Labels()[0], block.Body()) {
			file.Body().RemoveBlock(block)
		}
	}
	return string(file.Bytes())
}

// ChangedAttributes returns the names of those that a plan changes.
func ChangedAttributes(change *tfjson.ResourceChange) []string {
	before, _ := change.Change.Before.(map[string]any)
	after, _ := change.Change.After.(map[string]any)
	var changed []string
	for name, value := range after {
		if !reflect.DeepEqual(before[name], value) {
			changed = append(changed, name)
		}
	}
	// A secret that will be sent shows only as an unknown time.
	unknown, _ := change.Change.AfterUnknown.(map[string]any)
	for name, value := range unknown {
		if isUnknown, _ := value.(bool); isUnknown && strings.HasSuffix(name, "_set_at") {
			changed = append(changed, name)
		}
	}
	return changed
}
