package conformance

import (
	"cmp"
	"context"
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
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

// ProviderVariable names the built provider that the benchmarks run.
const ProviderVariable = "DATATIER_TEST_PROVIDER"

// Latency is what a benchmark's relay adds to each round trip.
const Latency = 20 * time.Millisecond

const (
	// shownOutput is how many bytes a failure shows, from the end.
	shownOutput    = 4000
	memoryInterval = 250 * time.Millisecond

	// meter runs the provider in the workspace, and notes the processor time that it took.
	meter = "#!/bin/sh\n\"$PWD/provider\" \"$@\"\ntimes >> times\n"
)

// Cost is what one command took.
type Cost struct {
	Seconds, ProviderMegabytes float64
	// ProviderSeconds and CLISeconds are processor time.
	ProviderSeconds, CLISeconds float64
	// RoundTrips is zero without a relay.
	RoundTrips float64

	output string
}

// BenchWorkspace returns a workspace for Measure, with the built provider and no server.
func BenchWorkspace(b *testing.B) *acctest.Workspace {
	binary := os.Getenv(ProviderVariable)
	if binary == "" {
		b.Fatalf("%s is not set: run make bench", ProviderVariable)
	}
	return meteredWorkspace(b, binary)
}

// meteredWorkspace runs the CLI and the provider with their own settings, as users do.
func meteredWorkspace(b *testing.B, binary string) *acctest.Workspace {
	script := filepath.Join(b.TempDir(), "meter")
	acctest.Must(b, os.WriteFile(script, []byte(meter), 0o700))
	workspace := acctest.NewWorkspace(b, acctest.CLI(), script)
	acctest.Must(b, os.Symlink(binary, filepath.Join(workspace.Dir, "provider")))
	delete(workspace.Env, "GOGC")
	delete(workspace.Env, cli.NoPluginTLS)
	return workspace
}

// Measure runs a command that must succeed, in a BenchWorkspace.
func Measure(t testing.TB, workspace *acctest.Workspace, arguments ...string) Cost {
	acctest.Must(t, workspace.Write("times", ""))
	var printed strings.Builder
	command := workspace.Command(context.Background(), arguments...)
	command.Stdout, command.Stderr = &printed, &printed
	started := time.Now()
	acctest.Must(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()

	var cost Cost
	for {
		select {
		case <-time.After(memoryInterval):
			cost.ProviderMegabytes = max(cost.ProviderMegabytes, residentMegabytes(t, filepath.Join(workspace.Dir, "provider")))
		case err := <-ended:
			cost.Seconds, cost.output = time.Since(started).Seconds(), printed.String()
			if err != nil {
				t.Fatalf("%v: %s", err, cost.output[max(0, len(cost.output)-shownOutput):])
			}
			for field := range strings.FieldsSeq(workspace.Read("times")) {
				spent, err := time.ParseDuration(field)
				acctest.Must(t, err)
				cost.ProviderSeconds += spent.Seconds()
			}
			// The CLI's own figure includes the children that it has waited for.
			cost.CLISeconds = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds() - cost.ProviderSeconds
			return cost
		}
	}
}

// Through returns Measure for a workspace whose server is behind a relay, which then adds Latency and counts.
func Through(t testing.TB, workspace *acctest.Workspace, counter *relay.Relay) func(arguments ...string) Cost {
	counter.Delay(Latency)
	return func(arguments ...string) Cost {
		cost := Measure(t, workspace, arguments...)
		cost.RoundTrips = float64(counter.Reset().RoundTrips)
		return cost
	}
}

func residentMegabytes(t testing.TB, program string) (megabytes float64) {
	processes, err := exec.Command("ps", "-A", "-ww", "-o", "rss=,args=").Output()
	acctest.Must(t, err)
	for line := range strings.Lines(string(processes)) {
		var kilobytes float64
		if _, err := fmt.Sscan(line, &kilobytes); err == nil && strings.Contains(line, program) {
			megabytes = max(megabytes, kilobytes/1024)
		}
	}
	return megabytes
}

// Report adds the cost to a benchmark's results.
func (c Cost) Report(b *testing.B, name string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.Seconds, name+"-s")
	b.ReportMetric(c.ProviderSeconds, name+"-provider-s")
	b.ReportMetric(c.CLISeconds, name+"-cli-s")
	b.ReportMetric(c.ProviderMegabytes, name+"-provider-MB")
	if c.RoundTrips > 0 {
		b.ReportMetric(c.RoundTrips, name+"-trips")
	}
}

// ReportRatios adds the cost as ratios to another of the same run.
func (c Cost) ReportRatios(b *testing.B, name string, base Cost) {
	b.ReportMetric(c.Seconds/base.Seconds, name+"-ratio")
	b.ReportMetric(c.ProviderSeconds/base.ProviderSeconds, name+"-provider-ratio")
	if base.RoundTrips > 0 {
		b.ReportMetric(c.RoundTrips/base.RoundTrips, name+"-trips-ratio")
	}
}

// median picks by wall time.
func median(costs []Cost) Cost {
	return slices.SortedFunc(slices.Values(costs), func(a, b Cost) int { return cmp.Compare(a.Seconds, b.Seconds) })[len(costs)/2]
}
