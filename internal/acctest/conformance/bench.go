package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/released"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	benchSize  = 500
	largeSize  = 5000
	partSize   = 100
	fewSize    = 6
	crowdSize  = 20000
	exportSize = 10000
	timedRuns  = 3
)

// Benchmark runs the built provider through a relay that adds latency.
func (s Service) Benchmark(b *testing.B) {
	b.Run("cycle", s.benchCycle)
	b.Run("large", s.benchLarge)
	b.Run("crowd", s.benchCrowd)
	b.Run("export", s.benchExport)
}

// benchCycle applies, destroys and plans. It takes turns with the last release, and reports
// each cost beside its ratio to that release's.
func (s Service) benchCycle(b *testing.B) {
	rigs := []*rig{s.newRigIn(b, BenchWorkspace(b), benchSize)}
	if !s.Unreleased {
		binary, err := released.Provider(b.Context())
		acctest.Must(b, err)
		rigs = append(rigs, s.newRigIn(b, meteredWorkspace(b, binary), benchSize))
	}
	costs := map[string][][]Cost{}
	measure := func(turn, remaining int, command, flag string) {
		if costs[command] == nil {
			costs[command] = make([][]Cost, len(rigs))
		}
		rigs[turn].relay.Delay(Latency)
		costs[command][turn] = append(costs[command][turn], rigs[turn].cost(command, flag))
		rigs[turn].relay.Delay(0)
		rigs[turn].expectOnServer(remaining)
	}

	// Each writes alone, since the other's objects can slow the server: PostgreSQL's roles do.
	for range timedRuns {
		for turn := range rigs {
			measure(turn, benchSize, "apply", "-auto-approve")
			measure(turn, 0, "destroy", "-auto-approve")
		}
	}
	for _, r := range rigs {
		r.create()
		defer r.destroy()
	}
	b.ReportMetric(float64(len(rigs[0].Read("terraform.tfstate")))/benchSize, "state-bytes-each")
	for range timedRuns {
		for turn := range rigs {
			measure(turn, benchSize, "plan", "-detailed-exitcode")
		}
	}

	for command, turns := range costs {
		ours := median(turns[0])
		ours.Report(b, command)
		if len(turns) > 1 {
			ours.ReportRatios(b, command, median(turns[1]))
		}
	}
}

// benchLarge applies many small workloads, each in a workspace of its own, and plans them all
// as modules of one. One apply of that size would take Terraform itself many minutes.
func (s Service) benchLarge(b *testing.B) {
	whole := s.newRigIn(b, BenchWorkspace(b), 2)
	var parts modules
	for range largeSize / partSize {
		r := s.newRigIn(b, BenchWorkspace(b), partSize)
		r.create("-parallelism=50")
		parts.add(b, whole.Workspace, r.resources, r.Workspace)
	}
	whole.resources = parts.finish(b, whole.Workspace)
	whole.connect(whole.relay.Address, "")
	whole.relay.Delay(Latency)
	whole.cost("plan", "-detailed-exitcode").Report(b, "plan")
}

func (s Service) benchCrowd(b *testing.B) {
	r := s.newRigIn(b, BenchWorkspace(b), fewSize)
	r.create()
	r.relay.Delay(Latency)
	plan := func() Cost {
		var costs []Cost
		for range timedRuns {
			costs = append(costs, r.cost("plan", "-detailed-exitcode"))
		}
		return median(costs)
	}
	empty := plan()
	s.Crowd(b, r.prefix, crowdSize)
	plan().ReportRatios(b, "crowded", empty)

	acctest.Must(b, r.Write("adopt.tfquery.hcl", s.Suite.Query(b)))
	query := r.cost("query", "-json")
	query.Report(b, "query")
	b.ReportMetric(float64(strings.Count(query.output, `"type":"list_resource_found"`)), "query-results")
}

// benchExport exports a tenth of exportSize objects and then all, and reports the second cost as a ratio to the first.
func (s Service) benchExport(b *testing.B) {
	variable := s.Suite.Service.Variable(names.DefaultServer, names.SettingURL)
	export := func(more int) (seconds, memory, resources float64) {
		other := s.newRigIn(b, BenchWorkspace(b), 2)
		other.create()
		s.Crowd(b, other.prefix, more)
		dir := b.TempDir()
		command := exec.Command(os.Getenv(ProviderVariable), "export", "-out", dir)
		command.Env = []string{variable + "=" + s.Suite.LoginURL(b)}
		started := time.Now()
		acctest.Must(b, sandbox.Run(command))
		seconds = time.Since(started).Seconds()
		imports, err := os.ReadFile(filepath.Join(dir, "imports.tf"))
		acctest.Must(b, err)
		if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
			memory = float64(usage.Maxrss)
		}
		return seconds, memory, float64(strings.Count(string(imports), "import {"))
	}
	fewSeconds, fewMemory, few := export(exportSize / 10)
	seconds, memory, resources := export(exportSize - exportSize/10)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(resources, "export-resources")
	b.ReportMetric(seconds, "export-s")
	b.ReportMetric(resources/few, "resources-ratio")
	b.ReportMetric(seconds/fewSeconds, "time-ratio")
	b.ReportMetric(memory/fewMemory, "memory-ratio")
}

func (r *rig) cost(arguments ...string) Cost {
	r.relay.Reset()
	cost := Measure(r.t, r.Workspace, arguments...)
	cost.RoundTrips = float64(r.relay.Reset().RoundTrips)
	return cost
}

// modules gathers applied workspaces into the configuration and the state of another.
type modules struct {
	config    string
	resources []map[string]json.RawMessage
	count     int
}

func (m *modules) add(b *testing.B, into *acctest.Workspace, resources string, applied *acctest.Workspace) {
	name := fmt.Sprint("part", m.count)
	m.count++
	acctest.Must(b, os.Mkdir(filepath.Join(into.Dir, name), 0o755))
	acctest.Must(b, into.Write(filepath.Join(name, "main.tf"), cli.Requirements+preamble("default")+resources))
	m.config += fmt.Sprintf("module %[1]q {\n source = \"./%[1]s\"\n password = var.password\n}\n", name)

	var state struct{ Resources []map[string]json.RawMessage }
	// Dependencies are addresses too, and only order a destroy.
	independent := strings.ReplaceAll(applied.Read("terraform.tfstate"), `"dependencies"`, `"ignored"`)
	acctest.Must(b, json.Unmarshal([]byte(independent), &state))
	for _, resource := range state.Resources {
		resource["module"] = fmt.Appendf(nil, "%q", "module."+name)
		m.resources = append(m.resources, resource)
	}
}

// finish writes the state, and returns the module blocks.
func (m *modules) finish(b *testing.B, into *acctest.Workspace) string {
	resources, err := json.Marshal(m.resources)
	acctest.Must(b, err)
	into.WriteState(string(resources))
	into.Config(m.config).Succeed("get")
	return m.config
}
