package conformance

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/export"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

var (
	nullArgument = regexp.MustCompile(`(?m)^  \w+ += null$`)
	variableName = regexp.MustCompile(`(?m)^variable "(\w+)"`)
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

func (s Service) exports(t *testing.T) {
	acctest.PreCheck(t)
	if len(s.Exports) == 0 {
		t.Fatal("the service needs Exports")
	}
	for name, start := range s.Exports {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := start(t)
			c.Suite = cmp.Or(c.Suite, s.Suite)
			c.run(t)
		})
	}
}

// run demands that the export only imports, and that it makes the same objects again and removes them, in one apply each.
func (c ExportCase) run(t *testing.T) {
	before := c.Dump(t)
	if before == "" {
		t.Fatal("the case has made nothing")
	}
	options := export.Options{Prefix: c.Prefix, AccessPolicies: c.AccessPolicies}
	files, summary := c.Suite.Export(t, options)
	configuration := files[c.Suite.Service.Name+".tf"]
	defer func() {
		if t.Failed() {
			t.Logf("The export:\n%s\n%s", configuration, summary.Text)
		}
	}()
	if again, _ := c.Suite.Export(t, options); !maps.Equal(files, again) {
		t.Fatalf("a second export differs:\n%s", again[c.Suite.Service.Name+".tf"])
	}
	summary.Says(c.LeftOut...)
	acctest.NewOutput(t, configuration).Says(c.Has...).Omits(acctest.Password, `"verbatim:{`)
	if found := nullArgument.FindString(configuration); found != "" {
		t.Errorf("the configuration has %s", found)
	}

	for _, program := range []sandbox.Program{cli.Terraform, cli.OpenTofu} {
		expectOnlyImports(t, c.workspace(t, program, files), strings.Count(files["imports.tf"], "import {\n"))
	}
	c.expect(t, "after the export and the plans", before)

	c.Remove(t)
	c.expect(t, "after Remove", "")
	delete(files, "imports.tf")
	workspace := c.workspace(t, acctest.CLI(), files)
	workspace.Succeed("fmt", "-check", "-diff")
	workspace.Apply()
	c.expect(t, "after the rebuild", before)
	workspace.Destroy()
	c.expect(t, "after the destroy", "")
}

func (c ExportCase) workspace(t *testing.T, program sandbox.Program, files map[string]string) *acctest.Workspace {
	workspace := c.Suite.WorkspaceOn(t, program)
	for name, content := range files {
		acctest.Must(t, workspace.Write(name, content))
		for _, declared := range variableName.FindAllStringSubmatch(content, -1) {
			for suffix, value := range c.Variables {
				if strings.HasSuffix(declared[1], suffix) {
					workspace.Env["TF_VAR_"+declared[1]] = value
				}
			}
		}
	}
	return workspace
}

func (c ExportCase) expect(t *testing.T, when, want string) {
	t.Helper()
	if got := c.Dump(t); got != want {
		t.Fatalf("%s, the server has:\n%s\nwant:\n%s", when, got, want)
	}
}

// expectOnlyImports allows one change: recording the first version of a secret.
func expectOnlyImports(t *testing.T, workspace *acctest.Workspace, want int) {
	t.Helper()
	changes := workspace.Changes()
	if len(changes) != want {
		t.Errorf("the plan has %d resources, want %d", len(changes), want)
	}
	for _, planned := range changes {
		change := planned.Change
		before, _ := change.Before.(map[string]any)
		after, _ := change.After.(map[string]any)
		if change.Importing == nil || !change.Actions.NoOp() && !change.Actions.Update() {
			t.Errorf("%s is not just imported: %v", planned.Address, change.Actions)
		}
		for name := range before {
			if !strings.HasSuffix(name, "_wo_version") && !reflect.DeepEqual(before[name], after[name]) {
				t.Errorf("%s would change its %s from %#v to %#v", planned.Address, name, before[name], after[name])
			}
		}
	}
}
