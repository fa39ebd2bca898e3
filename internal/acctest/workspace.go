package acctest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/datatier/terraform-provider-datatier/internal/framework/hcltext"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

// Workspace runs single commands of the real CLI, with the provider in a process of its own.
// It is for what test steps cannot see or do: warnings, flags, state files, provider aliases.
type Workspace struct {
	*cli.Workspace
	t testing.TB
}

// Output is what a command printed, on one line, since the CLI wraps its messages.
type Output struct {
	Text string
	t    testing.TB
}

// Workspace returns an empty workspace. Nothing is destroyed unless the test does it.
func (s *Suite) Workspace(t testing.TB) *Workspace {
	t.Helper()
	return s.WorkspaceOn(t, CLI())
}

// WorkspaceOn is Workspace on one CLI, whichever the tests run on.
func (s *Suite) WorkspaceOn(t testing.TB, program sandbox.Program) *Workspace {
	t.Helper()
	binary, err := os.Executable()
	Must(t, err)
	environment := s.environment(t)
	workspace := NewWorkspace(t, program, binary)
	maps.Copy(workspace.Env, environment)
	return workspace
}

// NewWorkspace returns a workspace for the provider at binary, with no server.
func NewWorkspace(t testing.TB, program sandbox.Program, binary string) *Workspace {
	t.Helper()
	path, err := program.Locate(t.Context())
	Must(t, err)
	inner, err := cli.NewWorkspace(t.TempDir(), path, binary)
	Must(t, err)
	setParallelism(inner.Env)
	Must(t, inner.Write("versions.tf", cli.Requirements))
	return &Workspace{Workspace: inner, t: t}
}

// Config replaces the configuration.
func (w *Workspace) Config(config string) *Workspace {
	w.t.Helper()
	Must(w.t, w.Write("main.tf", config))
	return w
}

// Succeed runs a subcommand that must succeed.
func (w *Workspace) Succeed(subcommand string, arguments ...string) Output {
	w.t.Helper()
	output, err := w.run(subcommand, arguments)
	if err != nil {
		w.t.Fatalf("%v\n%s", err, output)
	}
	return NewOutput(w.t, output)
}

// Fail runs a subcommand that must fail.
func (w *Workspace) Fail(subcommand string, arguments ...string) Output {
	w.t.Helper()
	output, err := w.run(subcommand, arguments)
	if err == nil {
		w.t.Fatalf("%s succeeded:\n%s", subcommand, output)
	}
	return NewOutput(w.t, output)
}

// Apply applies the configuration.
func (w *Workspace) Apply(arguments ...string) Output {
	w.t.Helper()
	return w.Succeed("apply", arguments...)
}

// Destroy destroys all that is in state.
func (w *Workspace) Destroy(arguments ...string) Output {
	w.t.Helper()
	return w.Succeed("destroy", arguments...)
}

// Settled demands an empty plan.
func (w *Workspace) Settled(arguments ...string) Output {
	w.t.Helper()
	return w.Succeed("plan", append([]string{"-detailed-exitcode"}, arguments...)...)
}

// Changes saves a plan as "plan", and returns what it does to each resource.
func (w *Workspace) Changes(arguments ...string) []*tfjson.ResourceChange {
	w.t.Helper()
	w.Succeed("plan", append([]string{"-out=plan"}, arguments...)...)
	encoded, err := w.Command(context.Background(), "show", "-json", "plan").Output()
	Must(w.t, err)
	var plan tfjson.Plan
	Must(w.t, json.Unmarshal(encoded, &plan))
	return plan.ResourceChanges
}

// Read returns a file of the workspace, such as terraform.tfstate.
func (w *Workspace) Read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, name))
	Must(w.t, err)
	return string(content)
}

// WriteState replaces the state with one that has these resources, a JSON array.
func (w *Workspace) WriteState(resources string) {
	w.t.Helper()
	const state = `{"version": 4, "terraform_version": "1.11.0", "serial": 1, "lineage": "written", "resources": %s}`
	Must(w.t, w.Write("terraform.tfstate", fmt.Sprintf(state, resources)))
}

// run outlives the test's context, so that a cleanup can destroy.
func (w *Workspace) run(subcommand string, arguments []string) (string, error) {
	if subcommand == "apply" || subcommand == "destroy" || subcommand == "state replace-provider" {
		arguments = append([]string{"-auto-approve"}, arguments...)
	}
	return w.Run(context.Background(), subcommand, arguments...)
}

// NewOutput puts any text on one line, to be matched.
func NewOutput(t testing.TB, printed string) Output {
	return Output{Text: strings.Join(strings.Fields(printed), " "), t: t}
}

// Says demands a match for each regular expression.
func (o Output) Says(patterns ...string) Output {
	o.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(o.Text) {
			o.t.Fatalf("nothing matches %q in: %s", pattern, o.Text)
		}
	}
	return o
}

// SaysOnce demands that the text appears exactly once.
func (o Output) SaysOnce(text string) Output {
	o.t.Helper()
	if count := strings.Count(o.Text, text); count != 1 {
		o.t.Fatalf("%q appears %d times in: %s", text, count, o.Text)
	}
	return o
}

// Omits demands that none of the texts appears.
func (o Output) Omits(texts ...string) Output {
	o.t.Helper()
	for _, text := range texts {
		if strings.Contains(o.Text, text) {
			o.t.Fatalf("%q appears in: %s", text, o.Text)
		}
	}
	return o
}

// Quote writes any text as a string of HCL, which %q does not for "${" and for unprintable characters.
func Quote(text string) string { return hcltext.Quote(text) }

// ImportBlock writes an import block.
func ImportBlock(address, id string) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %s\n}\n", address, Quote(id))
}
