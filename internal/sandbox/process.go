package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	stopTimeout  = 15 * time.Second
	shownLogSize = 4000
)

// Process is a server that a sandbox started.
type Process struct {
	command    *exec.Cmd
	stopSignal syscall.Signal
	logPath    string
	exited     chan struct{}
}

// Start runs a server in the foreground, in a process group of its own, until
// it is stopped or the sandbox is closed. stopSignal is its quickest clean exit.
func (s *Sandbox) Start(command *exec.Cmd, stopSignal syscall.Signal) (*Process, error) {
	dir, err := s.Dir("log")
	if err != nil {
		return nil, err
	}
	output, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		return nil, err
	}
	defer output.Close()

	command.Stdout, command.Stderr = output, output
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Setpgid = true
	signalWhenOrphaned(command.SysProcAttr, stopSignal)

	process := &Process{command: command, stopSignal: stopSignal, logPath: output.Name(), exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel takes the end of the starting thread for the end of the parent.
		runtime.LockOSThread()
		// A thread that stays locked ends here, and takes along any CLI that a test once started from it.
		defer runtime.UnlockOSThread()
		defer close(process.exited)
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	s.Defer(process.Stop)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.processes = append(s.processes, process)
	return process, nil
}

// Output returns all that the sandbox's processes have printed.
func (s *Sandbox) Output() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var output strings.Builder
	for _, process := range s.processes {
		output.WriteString(process.Output())
	}
	return output.String()
}

// Await repeats check until it succeeds. It fails at once, with the end of the
// server's output, if the server exits.
func (p *Process) Await(ctx context.Context, check func(ctx context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-p.exited:
			cancel()
		case <-ctx.Done():
		}
	}()
	if err := Await(ctx, filepath.Base(p.command.Path), check); err != nil {
		output := p.Output()
		return fmt.Errorf("%w\n%s", err, output[max(0, len(output)-shownLogSize):])
	}
	return nil
}

// Output returns all that the server has printed.
func (p *Process) Output() string {
	output, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(output)
}

// Stop ends the server and waits for it. Stopping it again does nothing.
func (p *Process) Stop() {
	p.end(p.stopSignal)
}

// Kill ends the server as a crash would.
func (p *Process) Kill() {
	p.end(syscall.SIGKILL)
}

func (p *Process) end(signal syscall.Signal) {
	select {
	case <-p.exited:
		return
	default:
	}
	group := -p.command.Process.Pid
	_ = syscall.Kill(group, signal)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = syscall.Kill(group, syscall.SIGKILL)
		<-p.exited
	}
}

// Run runs a command to its end, and puts its output in the error if it fails.
func Run(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(command.Path), err, output)
	}
	return nil
}
