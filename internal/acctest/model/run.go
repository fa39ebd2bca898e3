package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

const (
	// SeedVariable chooses the steps. 0 draws a fresh seed.
	SeedVariable = "RAPID_SEED"
	// SoakVariable is a duration for which runs follow each other, each with the next seed.
	SoakVariable = "DATATIER_TEST_SOAK"

	// steps is the length of a run, apart from its first and its last apply.
	steps = 15
	// maxFailures ends a soak early.
	maxFailures = 3
	stateFile   = "terraform.tfstate"
)

// Test runs a service's model.
type Test struct {
	Suite *acctest.Suite
	Model func(t *testing.T) Model
	// Workspace returns an empty one for the suite, which is nil unless the model has its own.
	Workspace func(t testing.TB, own *acctest.Suite) *acctest.Workspace
}

// tally counts the work of all runs, without their first and last applies.
type tally struct{ runs, failures, steps, edits, refusals int }

// Run makes one run, or as many as a soak has time for.
func (test Test) Run(t *testing.T) {
	acctest.PreCheck(t)
	seed, err := strconv.Atoi(cmp.Or(os.Getenv(SeedVariable), "1"))
	acctest.Must(t, err)
	soak, err := time.ParseDuration(cmp.Or(os.Getenv(SoakVariable), "0"))
	acctest.Must(t, err)
	if seed == 0 {
		seed = 1 + rand.IntN(1e9)
	}

	var count tally
	started := time.Now()
	for ; count.runs == 0 || time.Since(started) < soak && count.failures < maxFailures; seed++ {
		count.runs++
		if !t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { test.runOnce(t, seed, &count) }) {
			count.failures++
		}
	}
	t.Logf("%s: %d edits in %d steps, of which %d were refused; %d of %d runs failed; %.0f s", test.Suite.Service.Name,
		count.edits, count.steps, count.refusals, count.failures, count.runs, time.Since(started).Seconds())
}

// run is one workspace's way through its steps.
type run struct {
	*acctest.Workspace
	t *testing.T
	step
	data    string
	history []string
	output  acctest.Report
}

func (test Test) runOnce(t *testing.T, seed int, count *tally) {
	model := test.Model(t)
	if len(model.Resources) == 0 || model.Facts == nil || model.Observe == nil || model.Data == nil {
		t.Fatal("the model needs Resources, Facts, Observe and Data")
	}
	r := &run{Workspace: test.Workspace(t, model.Suite), t: t}
	defer func() {
		if t.Failed() {
			t.Logf("to repeat: make testacc PKG=%s TESTS=_conformance/model %s=%d\n\n%s\n\n"+
				"--- before the last step\n%s\n--- after it\n%s\n--- the CLI's last output\n%s",
				test.Suite.Service.Name, SeedVariable, seed, strings.Join(r.history, "\n"), r.before, r.after, r.output)
		}
	}()

	d := &drawer{step: step{Model: &model, keys: test.Suite.Service.Keys}}
	var current configuration
	take := func(fill func()) (applied bool) {
		if applied = r.take(d.draw(seed*(steps+2)+len(r.history), current, fill)); applied {
			current = r.after.applied()
		}
		return applied
	}
	if !take(d.first) {
		t.Fatal("the first configuration was refused")
	}
	if model.Fill != nil {
		model.Fill()
	}
	if r.data = model.Data(); r.data == "" {
		t.Fatal("the server holds no data")
	}
	for range steps {
		if !take(d.next) {
			count.refusals++
		}
		count.steps++
		count.edits += len(r.edits)
	}
	take(d.last)
}

// take applies a step, with two runs of the CLI at most. It reports false if the plan was rightly refused.
func (r *run) take(s step) bool {
	r.step = s
	parallelism := fmt.Sprint("-parallelism=", s.parallelism)
	r.history = append(r.history, fmt.Sprintf("step %d, %s: %s", len(r.history), parallelism, strings.Join(s.edits, "; ")))
	if s.byHand != nil {
		s.byHand()
	}
	facts := s.Observe()
	arguments := []string{parallelism}
	for _, block := range s.after {
		if block.replaced {
			arguments = append(arguments, "-replace="+block.address())
		}
	}
	r.setTaint(true)

	r.output = r.Config(s.after.String()).Report("apply", arguments...)
	switch {
	case r.output.Failed && len(r.output.Started) > 0:
		r.t.Fatal("the apply failed halfway")
	case r.output.Failed:
		r.expectRefusal()
		r.expectServer("after a refusal", facts)
		r.rollBack()
		return false
	case s.mustBeRefused():
		r.t.Fatalf("the plan was not refused with one of %q", s.refusals())
	}
	r.expectServer("after the apply", s.Facts(s.after.config()))
	if plan := r.Report("plan", "-detailed-exitcode", parallelism); plan.Failed {
		r.t.Fatalf("the next plan is not empty:\n%s", plan)
	}
	return true
}

func (r *run) expectRefusal() {
	patterns := r.refusals()
	expected := func(refusal tfjson.Diagnostic) bool {
		text := strings.Join(strings.Fields(refusal.Summary+": "+refusal.Detail), " ")
		return len(patterns) > 0 && regexp.MustCompile(strings.Join(patterns, "|")).MatchString(text)
	}
	if !slices.ContainsFunc(r.output.Errors, expected) {
		r.t.Fatalf("the plan was refused, and for none of the reasons that the model allows: %q", patterns)
	}
	r.history[len(r.history)-1] += " (refused)"
}

func (r *run) rollBack() {
	r.setTaint(false)
	if r.byHand == nil {
		return
	}
	if r.output = r.Config(r.before.String()).Report("apply"); r.output.Failed {
		r.t.Fatal("the configuration from before the step did not undo the change by hand")
	}
	r.expectServer("after the change by hand was undone", r.Facts(r.before.config()))
}

func (r *run) expectServer(when string, want []string) {
	got := r.Observe()
	if missing, extra := without(want, got), without(got, want); len(missing)+len(extra) > 0 {
		r.t.Fatalf("%s, the server lacks %q, and should not have %q", when, missing, extra)
	}
	if r.data == "" {
		return
	}
	if data := r.Data(); data != r.data {
		r.t.Fatalf("%s, the data is\n%s\nand it was\n%s", when, data, r.data)
	}
}

func without(facts, others []string) []string {
	distinct := slices.Compact(slices.Sorted(slices.Values(facts)))
	return slices.DeleteFunc(distinct, func(fact string) bool { return slices.Contains(others, fact) })
}

// setTaint does to the state what terraform taint and untaint do, and saves a run of the CLI.
func (r *run) setTaint(tainted bool) {
	for _, block := range r.after {
		if !block.tainted {
			continue
		}
		var state map[string]json.RawMessage
		var resources []map[string]json.RawMessage
		acctest.Must(r.t, json.Unmarshal([]byte(r.Read(stateFile)), &state))
		acctest.Must(r.t, json.Unmarshal(state["resources"], &resources))
		for _, resource := range resources {
			if string(resource["name"]) != strconv.Quote(block.stateLabel) {
				continue
			}
			var instances []map[string]json.RawMessage
			acctest.Must(r.t, json.Unmarshal(resource["instances"], &instances))
			if delete(instances[0], "status"); tainted {
				instances[0]["status"] = r.encode("tainted")
			}
			resource["instances"] = r.encode(instances)
		}
		state["resources"] = r.encode(resources)
		acctest.Must(r.t, r.Write(stateFile, string(r.encode(state))))
	}
}

func (r *run) encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	acctest.Must(r.t, err)
	return encoded
}
