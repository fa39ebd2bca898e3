package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

// ProviderVariable names the built provider that the benchmark runs.
const ProviderVariable = "DATATIER_TEST_PROVIDER"

const (
	latency   = 20 * time.Millisecond
	benchSize = 500
	largeSize = 5000
	partSize  = 100
	fewSize   = 6
	crowdSize = 20000
	planRuns  = 3
	// shownOutput is how many bytes a failure shows, from the end.
	shownOutput = 4000
	// parallelism is the CLI's default, which the server's share of a run is divided by.
	parallelism = 10
)

// Benchmark runs the built provider through a relay that adds latency, and reports
// each time as a ratio to Terraform alone in the same run.
func (s Service) Benchmark(b *testing.B) {
	b.Run("cycle", s.benchCycle)
	b.Run("large", s.benchLarge)
	b.Run("crowd", s.benchCrowd)
}

func (s Service) benchCycle(b *testing.B) {
	alone := benchWorkspace(b).Config(baseline(benchSize))
	r := s.newRigIn(b, benchWorkspace(b), benchSize)
	r.relay.Delay(latency)
	write := func(subcommand string) {
		base := timed(func() { alone.Succeed(subcommand) })
		r.relay.Reset()
		ours := timed(func() { r.Succeed(subcommand) })
		counts := r.relay.Reset()
		b.ReportMetric(base, subcommand+"-alone-s")
		b.ReportMetric(ours/base, subcommand+"-ratio")
		b.ReportMetric(counts.ServerTime.Seconds()/parallelism/base, subcommand+"-server-share")
		b.ReportMetric(float64(counts.Peak), subcommand+"-connections")
	}

	write("apply")
	r.expectOnServer(benchSize)
	b.ReportMetric(float64(len(r.Read("terraform.tfstate")))/float64(len(alone.Read("terraform.tfstate"))), "state-ratio")
	r.comparePlans(b, alone, planRuns)
	write("destroy")
	r.expectOnServer(0)
}

// benchLarge applies many small workloads, each in a workspace of its own, and plans them all
// as modules of one. One apply of that size would take Terraform itself many minutes.
func (s Service) benchLarge(b *testing.B) {
	part := benchWorkspace(b).Config(baseline(partSize))
	part.Apply()
	alone, whole := benchWorkspace(b), s.newRigIn(b, benchWorkspace(b), 2)
	var aloneModules, wholeModules modules
	for range largeSize / partSize {
		aloneModules.add(b, alone, baseline(partSize), part)
		r := s.newRigIn(b, benchWorkspace(b), partSize)
		r.create("-parallelism=50")
		wholeModules.add(b, whole.Workspace, r.resources, r.Workspace)
	}
	alone.Config(preamble("default") + aloneModules.finish(b, alone))
	alone.Env["TF_VAR_password"] = acctest.Password
	whole.resources = wholeModules.finish(b, whole.Workspace)
	whole.connect(whole.relay.Address, "")
	whole.relay.Delay(latency)
	whole.comparePlans(b, alone, 1)
}

func (s Service) benchCrowd(b *testing.B) {
	r := s.newRigIn(b, benchWorkspace(b), fewSize)
	r.create()
	r.relay.Delay(latency)
	plan := func() (seconds float64, roundTrips int) {
		var times []float64
		for range 3 * planRuns {
			r.relay.Reset()
			times = append(times, timed(func() { r.Settled() }))
		}
		return median(times), r.relay.Reset().RoundTrips
	}
	empty, emptyTrips := plan()
	s.Crowd(b, r.prefix, crowdSize)
	crowded, crowdedTrips := plan()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(crowded/empty, "crowded-ratio")
	b.ReportMetric(float64(emptyTrips), "empty-round-trips")
	b.ReportMetric(float64(crowdedTrips), "crowded-round-trips")

	acctest.Must(b, r.Write("adopt.tfquery.hcl", s.Suite.Query(b)))
	output, megabytes := r.sampled("query", "-json")
	b.ReportMetric(float64(strings.Count(output, `"type":"list_resource_found"`)), "query-results")
	b.ReportMetric(float64(r.relay.Reset().RoundTrips), "query-round-trips")
	b.ReportMetric(megabytes, "query-provider-MB")
}

// comparePlans takes turns, so that a busy moment slows both alike.
func (r *rig) comparePlans(b *testing.B, alone *acctest.Workspace, runs int) {
	var base, ours []float64
	var megabytes float64
	for range runs {
		base = append(base, timed(func() { alone.Settled() }))
		r.relay.Reset()
		ours = append(ours, timed(func() {
			_, held := r.sampled("plan", "-detailed-exitcode")
			megabytes = max(megabytes, held)
		}))
	}
	counts := r.relay.Reset()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(base), "plan-alone-s")
	b.ReportMetric(median(ours)/median(base), "plan-ratio")
	b.ReportMetric(float64(counts.RoundTrips), "plan-round-trips")
	b.ReportMetric(float64(counts.Peak), "plan-connections")
	b.ReportMetric(megabytes, "plan-provider-MB")
}

// sampled runs a command that must succeed, and also returns the most memory that the provider was seen to hold.
func (r *rig) sampled(arguments ...string) (output string, megabytes float64) {
	var printed strings.Builder
	command := r.Command(context.Background(), arguments...)
	command.Stdout, command.Stderr = &printed, &printed
	acctest.Must(r.t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()

	peakKilobytes := 0
	for {
		select {
		case err := <-ended:
			if output = printed.String(); err != nil {
				r.t.Fatalf("%v: %s", err, output[max(0, len(output)-shownOutput):])
			}
			return output, float64(peakKilobytes) / 1024
		case <-time.After(250 * time.Millisecond):
		}
		processes, err := exec.Command("ps", "-A", "-o", "ppid=,rss=").Output()
		acctest.Must(r.t, err)
		for line := range strings.Lines(string(processes)) {
			var parent, kilobytes int
			if _, err := fmt.Sscan(line, &parent, &kilobytes); err == nil && parent == command.Process.Pid {
				peakKilobytes = max(peakKilobytes, kilobytes)
			}
		}
	}
}

func baseline(size int) string {
	return fmt.Sprintf(`
resource "terraform_data" "first" {
  count = %[1]d
  input = "object-${count.index}"
}

resource "terraform_data" "second" {
  count      = %[1]d
  input      = "object-${count.index}"
  depends_on = [terraform_data.first]
}
`, size/2)
}

// benchWorkspace runs the CLI and the provider with their own garbage-collector settings, as users do.
func benchWorkspace(b *testing.B) *acctest.Workspace {
	binary := os.Getenv(ProviderVariable)
	if binary == "" {
		b.Fatalf("%s is not set: run make bench", ProviderVariable)
	}
	workspace := acctest.NewWorkspace(b, acctest.CLI(), binary)
	delete(workspace.Env, "GOGC")
	return workspace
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

func timed(run func()) float64 {
	started := time.Now()
	run()
	return time.Since(started).Seconds()
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
