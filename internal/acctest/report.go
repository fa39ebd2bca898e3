package acctest

import (
	"encoding/json"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// actionsOnState are planned, but change nothing on a server.
var actionsOnState = []string{"noop", "import", "move", "read"}

// Report is what a plan, an apply or a destroy said about each resource.
// Unlike Output, it has every warning: the CLI shows people only one of each kind.
type Report struct {
	Failed           bool
	Errors, Warnings []tfjson.Diagnostic
	// Planned has the action for each address that changes: "create", "update", "replace" or "delete".
	Planned map[string]string
	// Started lists the addresses that the apply began to change.
	Started []string

	// failures come first in the text, which a log may cut short.
	failures, messages []string
}

// Report runs a subcommand, which may fail, with -json.
func (w *Workspace) Report(subcommand string, arguments ...string) Report {
	w.t.Helper()
	output, err := w.run(subcommand, append([]string{"-json"}, arguments...))
	report := Report{Failed: err != nil, Planned: map[string]string{}}
	for line := range strings.Lines(output) {
		report.add(line)
	}
	return report
}

// Succeeded is Report for a subcommand that must succeed.
func (w *Workspace) Succeeded(subcommand string, arguments ...string) Report {
	w.t.Helper()
	report := w.Report(subcommand, arguments...)
	if report.Failed {
		w.t.Fatalf("%s failed:\n%s", subcommand, report)
	}
	return report
}

func (r *Report) add(line string) {
	type step struct {
		Resource struct{ Addr string }
		Action   string
	}
	var event struct {
		Message      string `json:"@message"`
		Type         string
		Diagnostic   tfjson.Diagnostic
		Change, Hook step
	}
	if json.Unmarshal([]byte(line), &event) != nil {
		// A crash is printed as plain text.
		event.Message = line
	}
	switch {
	case event.Diagnostic.Severity == tfjson.DiagnosticSeverityError:
		r.Errors = append(r.Errors, event.Diagnostic)
	case event.Diagnostic.Severity == tfjson.DiagnosticSeverityWarning:
		r.Warnings = append(r.Warnings, event.Diagnostic)
	case event.Type == "planned_change" && !slices.Contains(actionsOnState, event.Change.Action):
		r.Planned[event.Change.Resource.Addr] = event.Change.Action
	case event.Type == "apply_start":
		r.Started = append(r.Started, event.Hook.Resource.Addr)
	}
	routine := event.Type == "version" || strings.HasPrefix(event.Type, "refresh_")
	message := strings.Join(strings.Fields(event.Message+" "+event.Diagnostic.Address+" "+event.Diagnostic.Detail), " ")
	switch {
	case event.Diagnostic.Severity == tfjson.DiagnosticSeverityError:
		r.failures = append(r.failures, message)
	case !routine && !strings.Contains(event.Message, "development overrides"):
		r.messages = append(r.messages, message)
	}
}

func (r Report) String() string { return strings.Join(slices.Concat(r.failures, r.messages), "\n") }
