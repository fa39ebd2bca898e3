package sandbox_test

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// The testing library starts each CLI with a Pdeathsig, which the kernel sends when the starting thread ends.
func TestSandbox_stoppingAServerKillsNoOtherChild(t *testing.T) {
	const threads = 16
	children, failures := make([]*exec.Cmd, threads), make([]error, threads)
	var locked, started sync.WaitGroup
	locked.Add(threads)
	for i := range children {
		children[i] = exec.CommandContext(t.Context(), "sleep", "600")
		children[i].SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		started.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
			failures[i] = children[i].Start()
		})
	}
	started.Wait()

	var box sandbox.Sandbox
	for range threads {
		_, err := box.Start(exec.CommandContext(t.Context(), "sleep", "600"), syscall.SIGKILL)
		acctest.Must(t, err)
	}
	box.Close()

	for i, child := range children {
		acctest.Must(t, failures[i])
		acctest.Must(t, child.Process.Signal(syscall.SIGTERM))
		acctest.ExpectError(t, child.Wait(), "signal: terminated")
	}
}
