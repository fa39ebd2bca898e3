package conformance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

func (s Service) outages(t *testing.T) {
	r := s.newRig(t, 24)

	// A restart in the middle of an apply.
	r.connect(r.relay.Address, `connect_timeout = "5m"`)
	r.whileRunning("apply", []string{"-auto-approve", "-parallelism=2"}, r.awaitCreation, func(func()) {
		acctest.Must(t, r.relay.Set(relay.Down))
		r.awaitRetry()
		acctest.Must(t, r.relay.Set(relay.Up))
	})
	r.expectOnServer(r.size)
	state := r.Read("terraform.tfstate")

	r.connect(r.relay.Address, `connect_timeout = "1s"`)
	acctest.Must(t, r.relay.Set(relay.Down))
	r.Fail("apply").Says(`server "default" could not be reached within 1s`, `refused`).SaysOnce("Error: ")

	acctest.Must(t, r.relay.Set(relay.Silent))
	r.relay.Reset()
	r.Fail("apply", "-parallelism=1").Says(`server "default" could not be reached within 1s`).SaysOnce("Error: ")
	if waits := r.relay.Reset().Connections; waits > 4 {
		t.Errorf("a silent server was dialled %d times: it must be awaited once, not once per resource", waits)
	}

	acctest.Must(t, r.relay.Set(relay.Up))
	r.connect(r.relay.Address, `password = "not-the-password"`)
	r.Fail("apply").Says(`connecting to server "default"`).
		Omits("not-the-password", "could not be reached").SaysOnce("Error: ")
	if attempts := r.relay.Reset().Connections; attempts > 4 {
		t.Errorf("a refused password was tried on %d connections", attempts)
	}

	if r.Read("terraform.tfstate") != state {
		t.Error("a failed run changed the state")
	}
	r.connect(r.relay.Address, "")
	r.destroy()
}

func (s Service) cutConnections(t *testing.T) {
	const seed, oneIn = 20261225, 25
	r := s.newRig(t, 40)
	r.connect(r.relay.Address, `connect_timeout = "2m"`)

	r.relay.Cut(seed, oneIn)
	r.create("-parallelism=50")
	r.relay.Cut(seed, 0)
	r.Settled()
	r.relay.Cut(seed+1, oneIn)
	r.destroy("-parallelism=50")

	if counts := r.relay.Counts(); counts.CutRequests+counts.CutReplies == 0 {
		t.Errorf("no connection was cut: %+v", counts)
	}
}

// sharedListing demands that a big refresh is cheap, stays within the connection limit, and hides no drift.
func (s Service) sharedListing(t *testing.T) {
	r := s.newRig(t, 100)
	r.create("-parallelism=50")
	s.Damage(t, r.prefix)

	r.relay.Reset()
	r.Succeed("plan", "-parallelism=50", "-out=plan").Says(`0 to add, 1 to change, 0 to destroy`)
	// A few lone reads and a listing for each layer, and a handshake for each connection. A layer that is
	// read one by one takes 50.
	const reads, handshake = 30, 3
	counts := r.relay.Reset()
	t.Logf("a plan of %d resources took %d round trips on %d connections", r.size, counts.RoundTrips, counts.Peak)
	limit := reads + handshake*counts.Peak
	if s.NoListing != "" {
		limit += r.size / 2
	}
	if counts.RoundTrips > limit || counts.Peak > client.DefaultMaxConnections {
		t.Errorf("a plan of %d resources took %+v, want at most %d round trips", r.size, counts, limit)
	}
	r.Apply("plan")
	r.Settled()
	r.destroy("-parallelism=50")
}

// interruptedApply presses Ctrl-C during a wait that would otherwise last an hour.
func (s Service) interruptedApply(t *testing.T) {
	r := s.newRig(t, 24)
	r.connect(r.relay.Address, `connect_timeout = "1h"`)
	r.whileRunning("apply", []string{"-auto-approve", "-parallelism=2"}, r.awaitCreation, func(interrupt func()) {
		acctest.Must(t, r.relay.Set(relay.Down))
		r.awaitRetry()
		interrupt()
	})

	// Whatever was made is in state, so nothing "already exists" and nothing is left behind.
	acctest.Must(t, r.relay.Set(relay.Up))
	r.create()
	r.destroy()
}

// killedCLI demands that the provider's sessions end with the CLI, which gets no chance to stop it.
func (s Service) killedCLI(t *testing.T) {
	r := s.newRig(t, 2)
	// A resource that is waiting keeps the provider alive, and a data source gives it a session.
	r.resources = fmt.Sprintf(`
		resource "terraform_data" "waits" {
			provisioner "local-exec" { command = "while kill -0 $PPID; do sleep 0.1; done" }
		}
		data "%[1]sserver" "during" { depends_on = [terraform_data.first] }
		data "%[1]sserver" "after" { depends_on = [terraform_data.waits] }
		resource "terraform_data" "first" {}`, s.Suite.Service.TypePrefix())
	r.connect(r.relay.Address, "")
	output, err := os.Create(filepath.Join(r.Dir, "output"))
	acctest.Must(t, err)
	defer output.Close()
	command := r.Command(t.Context(), "apply", "-no-color", "-auto-approve")
	command.Stdout, command.Stderr = output, output
	acctest.Must(t, command.Start())
	r.awaitText("output", "during: Read complete")
	if r.relay.Open() == 0 {
		t.Error("the provider has no session to end")
	}

	acctest.Must(t, command.Process.Kill())
	_ = command.Wait() // It was killed.
	acctest.Eventually(t, "the provider's sessions to end", func() error {
		if open := r.relay.Open(); open > 0 {
			return fmt.Errorf("%d are open", open)
		}
		return nil
	})
}

// whileRunning runs a command, waits for a moment in it, and calls act. Unless
// that interrupts the command, it must succeed; if it does, it must end by itself.
func (r *rig) whileRunning(subcommand string, arguments []string, await func(), act func(interrupt func())) {
	r.t.Helper()
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	// The latency keeps a quick server from finishing before the moment is seen.
	r.relay.Delay(Latency)
	defer r.relay.Delay(0)
	r.Env["TF_LOG_PROVIDER"], r.Env["TF_LOG_SDK"], r.Env["TF_LOG_PATH"] = "debug", "off", filepath.Join(r.Dir, "log")
	command := r.Command(ctx, append([]string{subcommand, "-no-color"}, arguments...)...)
	for _, name := range []string{"TF_LOG_PROVIDER", "TF_LOG_SDK", "TF_LOG_PATH"} {
		delete(r.Env, name)
	}
	output, err := os.Create(filepath.Join(r.Dir, "output"))
	acctest.Must(r.t, err)
	defer output.Close()
	command.Stdout, command.Stderr = output, output
	acctest.Must(r.t, r.Write("log", ""))
	acctest.Must(r.t, command.Start())

	await()
	act(interrupt)
	err = command.Wait()
	if !command.ProcessState.Exited() || err != nil && ctx.Err() == nil {
		r.t.Fatalf("%s: %v\n%s", subcommand, err, r.Read("output"))
	}
}

func (r *rig) awaitCreation() { r.awaitText("output", "Creation complete") }

func (r *rig) awaitRetry() { r.awaitText("log", "Retrying") }

// awaitText looks more often than a round trip takes, so that the command cannot get far meanwhile.
func (r *rig) awaitText(file, text string) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), sandbox.StartTimeout)
	defer cancel()
	looks := time.NewTicker(Latency / 2)
	defer looks.Stop()
	for range looks.C {
		output := r.Read("output")
		if strings.Contains(r.Read(file), text) {
			return
		}
		if ctx.Err() != nil || strings.Contains(output, "Error:") || strings.Contains(output, "Apply complete") {
			r.t.Fatalf("%q did not appear in the %s:\n%s", text, file, output)
		}
	}
}
