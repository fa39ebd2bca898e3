package conformance

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/names"
)

// data makes each edit with data in place, and demands a refusal or intact data.
func (s Service) data(t *testing.T) {
	acctest.PreCheck(t)
	if len(s.Data) == 0 {
		t.Fatal("the service has no Data cases")
	}
	for _, c := range s.Data {
		t.Run(cmp.Or(c.Name, strings.TrimPrefix(c.Type, s.Suite.Service.TypePrefix())), func(t *testing.T) {
			t.Parallel()
			run := s.newDataRun(t, c)
			run.create()
			run.refuseAtPlan()
			run.refuseAtApply()
			run.applyHarmless()
			run.applyWithFlags()
		})
	}
}

// dataRun is one case's workspace.
type dataRun struct {
	*acctest.Workspace
	t         *testing.T
	dataCase  DataCase
	server    DataServer
	schema    *tfprotov6.SchemaBlock
	instances []*instance
	// warning is the summary of the one that allow_data_loss brings.
	warning string
	// flags are set on every instance.
	flags []string
}

type instance struct {
	Instance
	// resource is the block's address. Its count is 1 or 0, as the CLI gives no address to an error about a
	// block that is gone.
	resource string
	edited   bool
	held     string
}

func (i *instance) address() string { return i.resource + "[0]" }

func (s Service) newDataRun(t *testing.T, c DataCase) *dataRun {
	schema := s.Suite.ResourceSchemas(t)[c.Type]
	if schema == nil {
		t.Fatalf("there is no resource type %q", c.Type)
	}
	r := &dataRun{t: t, dataCase: c, server: c.Start(t), schema: schema.Block}
	r.Workspace, r.warning = s.workspace(t, r.server.Suite), s.Suite.Service.Display+" Data Will Be Discarded"
	for n, edit := range c.edits() {
		label := strings.TrimSuffix(fmt.Sprintf("%s%d_%s", edit.Action, n, strings.ReplaceAll(edit.Attribute, ".", "_")), "_")
		named := Instance{Name: acctest.Identifier(), Edit: edit}
		r.instances = append(r.instances, &instance{Instance: named, resource: c.Type + "." + label})
	}
	return r
}

func (r *dataRun) create() {
	r.each(r.server.Prepare)
	r.mustApply(nil)
	r.each(r.server.Fill)
	for _, i := range r.instances {
		if i.held = r.server.Describe(i.Instance); i.held == "" {
			r.t.Fatalf("%s holds no data", i.resource)
		}
	}
	r.expectIntact("describing it")
}

func (r *dataRun) refuseAtPlan() {
	refused := r.where(func(i *instance) bool { return i.Outcome != Harmless && !i.AtApply })
	if len(refused) == 0 {
		return
	}
	report := r.apply(refused)
	for _, i := range refused {
		if !r.wasRefused(i, report) {
			r.t.Errorf("%s was not refused", i.resource)
		}
	}
	if len(report.Started) > 0 {
		r.t.Errorf("the plan did not fail: the apply began on %q", report.Started)
	}
	r.expectIntact("a refused plan")
	r.stopIfFailed(report)
	r.revert(refused)
}

// refuseAtApply may take several runs, since an edit that the plan refuses after all keeps the others from being tried.
func (r *dataRun) refuseAtApply() {
	waiting := r.where(func(i *instance) bool { return i.Outcome != Harmless && i.AtApply })
	for len(waiting) > 0 {
		report := r.apply(waiting)
		left := slices.DeleteFunc(slices.Clone(waiting), func(i *instance) bool { return r.wasRefused(i, report) })
		for _, i := range left {
			if len(left) == len(waiting) || slices.Contains(report.Started, i.address()) {
				r.t.Errorf("%s was not refused", i.resource)
			}
		}
		r.expectIntact("a refused apply")
		r.stopIfFailed(report)
		r.revert(waiting)
		waiting = left
	}
}

func (r *dataRun) applyHarmless() {
	harmless := r.where(func(i *instance) bool { return i.Outcome == Harmless })
	if len(harmless) == 0 {
		return
	}
	report := r.mustApply(harmless)
	for _, i := range harmless {
		if report.Planned[i.address()] == "" {
			r.t.Errorf("%s planned no change", i.resource)
		}
	}
	if r.server.Restart != nil {
		r.server.Restart()
	}
	r.expectIntact("the harmless edits")
	r.stopIfFailed(report)
}

// applyWithFlags ends with nothing in state. A destroy needs its flag there first, so the last run makes those edits.
func (r *dataRun) applyWithFlags() {
	flags := []string{names.AttrAllowDataLoss, names.AttrForceDestroy}
	r.flags = slices.DeleteFunc(flags, func(flag string) bool { return !hasAttribute(r.schema, flag) })
	if len(r.flags) > 0 {
		discarding := r.where(func(i *instance) bool { return i.Outcome == Discards && i.Action != Destroy })
		r.expectWarnings(discarding, r.mustApply(discarding))
	}
	destroyed := r.where(func(i *instance) bool { return i.Outcome == Discards && i.Action == Destroy })
	r.expectWarnings(destroyed, r.Succeeded("destroy"))
}

// apply makes these edits, on top of those that were made before and not reverted.
func (r *dataRun) apply(edited []*instance) acctest.Report {
	var arguments []string
	for _, i := range edited {
		i.edited = true
		switch i.Action {
		case Replace:
			arguments = append(arguments, "-replace="+i.address())
		case Taint:
			r.Succeed("taint", i.address())
		}
	}
	config := r.server.Config
	for _, i := range r.instances {
		config += "\n" + r.block(i)
	}
	return r.Config(config).Report("apply", arguments...)
}

func (r *dataRun) mustApply(edited []*instance) acctest.Report {
	report := r.apply(edited)
	if report.Failed {
		r.t.Fatalf("the apply failed:\n%s\n\n%s", report, r.Read("main.tf"))
	}
	return report
}

func (r *dataRun) revert(edited []*instance) {
	for _, i := range edited {
		i.edited = false
		if i.Action == Taint {
			r.Succeed("untaint", i.address())
		}
	}
}

func (r *dataRun) block(i *instance) string {
	arguments := parseBody(r.t, r.dataCase.Arguments)
	arguments.overlay(parseBody(r.t, i.With))
	value := i.From
	if i.Action == Create || i.edited && i.Action == Update {
		value = i.To
		arguments.overlay(parseBody(r.t, i.Also))
	}
	if i.Attribute != "" {
		arguments.set(r.t, r.schema, i.Attribute, value)
	}
	for _, flag := range r.flags {
		arguments.attributes[flag] = "true"
	}
	arguments.attributes["count"] = "1"
	if i.Action == Create && !i.edited || i.Action == Destroy && i.edited {
		arguments.attributes["count"] = "0"
	}
	resourceType, label, _ := strings.Cut(i.resource, ".")
	block := fmt.Sprintf("resource %q %q {\n%s}\n", resourceType, label, arguments)
	return strings.ReplaceAll(block, NamePlaceholder, i.Name)
}

// wasRefused reports whether the instance has an error, and demands that it is the right one.
func (r *dataRun) wasRefused(i *instance, report acctest.Report) bool {
	patterns := map[Outcome][]string{
		Discards: {`(would|may) discard \S`, `allow_data_loss = true`},
		Guarded:  {`it holds \S`, `force_destroy = true`},
	}[i.Outcome]
	if i.Says != "" {
		patterns = append(patterns, i.Says)
	}
	setsAttribute := i.Attribute != "" && (i.Action == Update || i.Action == Create)
	if i.Blames != "" || setsAttribute && i.Outcome != Refused && !i.AtApply {
		patterns = append(patterns, `\b`+topLevel(cmp.Or(i.Blames, i.Attribute))+`\b`)
	}
	errors := i.own(report.Errors)
	if len(errors) > 0 && !slices.ContainsFunc(errors, func(d tfjson.Diagnostic) bool { return matchesAll(d, patterns) }) {
		r.t.Errorf("%s has no error that matches all of %q", i.resource, patterns)
	}
	return len(errors) > 0
}

func (r *dataRun) expectWarnings(discarding []*instance, report acctest.Report) {
	for _, i := range discarding {
		if !slices.ContainsFunc(i.own(report.Warnings), func(d tfjson.Diagnostic) bool { return d.Summary == r.warning }) {
			r.t.Errorf("%s has no warning %q", i.resource, r.warning)
		}
	}
	r.stopIfFailed(report)
}

func (r *dataRun) expectIntact(after string) {
	for _, i := range r.instances {
		if held := r.server.Describe(i.Instance); held != i.held {
			r.t.Errorf("%s held %q, and after %s it holds %q", i.resource, i.held, after, held)
		}
	}
}

func (r *dataRun) stopIfFailed(report acctest.Report) {
	if r.t.Failed() {
		r.t.Fatalf("the last run said:\n%s", report)
	}
}

func (r *dataRun) each(do func(Instance)) {
	for _, i := range r.instances {
		if do != nil {
			do(i.Instance)
		}
	}
}

func (r *dataRun) where(wanted func(*instance) bool) []*instance {
	return slices.DeleteFunc(slices.Clone(r.instances), func(i *instance) bool { return !wanted(i) })
}

// own goes by the name where the CLI gives no address.
func (i *instance) own(diagnostics []tfjson.Diagnostic) []tfjson.Diagnostic {
	return slices.DeleteFunc(slices.Clone(diagnostics), func(d tfjson.Diagnostic) bool {
		return d.Address != i.address() && (d.Address != "" || !strings.Contains(d.Detail, i.Name))
	})
}

func matchesAll(d tfjson.Diagnostic, patterns []string) bool {
	text := d.Summary + ": " + d.Detail
	if d.Snippet != nil && !strings.HasPrefix(d.Snippet.Code, "resource ") {
		// The CLI quotes the line of the attribute that is blamed.
		text += "\n" + d.Snippet.Code
	}
	return !slices.ContainsFunc(patterns, func(pattern string) bool {
		return !regexp.MustCompile("(?s)" + pattern).MatchString(text)
	})
}
