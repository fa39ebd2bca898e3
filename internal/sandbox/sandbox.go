// Package sandbox starts real servers on loopback, for the tests, the benchmarks
// and the demo. This package holds what they share; each service has its own
// below it, so that one service's tests link only its own server and driver.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Host is the only address that a sandbox listens on.
const Host = "127.0.0.1"

// StartTimeout is how long a server may take to answer, on a busy machine too.
const StartTimeout = 5 * time.Minute

// Service says how to start one service's usual server.
type Service struct {
	names.Service
	// Start starts it in the sandbox, and returns the URL of its most privileged login.
	Start func(ctx context.Context, box *Sandbox) (url string, err error)
}

// Version returns the version of a service that the environment asks for, or else the usual one.
func Version(service names.Service, usual string) string {
	return cmp.Or(os.Getenv(service.TestVariable(names.AttrVersion)), usual)
}

// Sandbox owns servers and their files until it is closed. The zero value is ready to use.
type Sandbox struct {
	mutex     sync.Mutex
	cleanups  []func()
	processes []*Process
}

// Defer has Close call cleanup, before those that were deferred earlier.
func (s *Sandbox) Defer(cleanup func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
	inUse.Store(s, true)
}

// inUse holds each sandbox that has something to clean up, for CloseAll.
var inUse sync.Map

// CloseAll closes every sandbox of a process that is about to exit on a signal.
func CloseAll() {
	for key := range inUse.Range {
		if box, ok := key.(*Sandbox); ok {
			box.Close()
		}
	}
}

// Close stops the servers and removes their files.
func (s *Sandbox) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	s.cleanups = nil
	inUse.Delete(s)
}

// Dir makes an empty directory that goes with the sandbox.
func (s *Sandbox) Dir(label string) (string, error) {
	dir, err := os.MkdirTemp("", "datatier-"+label+"-")
	if err != nil {
		return "", err
	}
	s.Defer(func() { _ = os.RemoveAll(dir) })
	return dir, nil
}

// Ports come from below the kernel's range for outgoing connections, which could
// take one between our check and the server's bind. A Valkey cluster's bus, at
// the port plus 10000, stays below it too.
const (
	firstPort = 10240
	lastPort  = 22000
)

// Port returns a free loopback port, which no other sandbox on this machine gets
// until this one is closed.
func (s *Sandbox) Port() (int, error) {
	for range 200 {
		port := firstPort + rand.IntN(lastPort-firstPort)
		// The UDP port of the same number is the reservation: servers bind only TCP.
		claim, err := net.ListenPacket("udp", Address(port))
		if err != nil {
			continue
		}
		if !canBind(port) {
			_ = claim.Close()
			continue
		}
		s.Defer(func() { _ = claim.Close() })
		return port, nil
	}
	return 0, errors.New("found no free port on loopback")
}

// canBind does not listen: a child that is being started at that moment holds a copy
// of the socket until its exec, and a listening one would keep the server from binding.
func canBind(port int) bool {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket)
	syscall.CloseOnExec(socket)
	return syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1) == nil &&
		syscall.Bind(socket, &syscall.SockaddrInet4{Port: port, Addr: netip.MustParseAddr(Host).As4()}) == nil
}

// Address returns the host and port of a loopback port.
func Address(port int) string {
	return net.JoinHostPort(Host, strconv.Itoa(port))
}

// Await repeats check until it succeeds or StartTimeout has passed.
func Await(ctx context.Context, what string, check func(ctx context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, StartTimeout)
	defer cancel()
	always := func(error) bool { return true }
	quiet := slog.New(slog.DiscardHandler)
	if err := client.Retry(ctx, quiet, StartTimeout, always, func() error { return check(ctx) }); err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}
