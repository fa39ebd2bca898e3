package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

func TestClassifyNetwork(t *testing.T) {
	for err, unreachable := range map[error]bool{
		&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}:        true,
		fmt.Errorf("reading: %w", io.ErrUnexpectedEOF):             true,
		&net.DNSError{IsNotFound: true}:                            true,
		context.DeadlineExceeded:                                   true,
		context.Canceled:                                           false,
		&net.OpError{Op: "remote error", Err: tls.AlertError(116)}: false,
		&tls.CertificateVerificationError{Err: errors.New("x")}:    false,
		&Error{Kind: ErrPermission, Cause: io.EOF}:                 false,
	} {
		if got := errors.Is(ClassifyNetwork(err), ErrUnreachable); got != unreachable {
			t.Errorf("%v: unreachable is %t", err, got)
		}
	}
}

func TestConcealKeepsKindAndRemedy(t *testing.T) {
	err := Conceal(Errorf(ErrPermission, "bad amqp://u:p&lt;ss@h and p<ss").WithRemedy("Not p<ss."), "amqp://u:p%3Css@h")
	if err.Error() != "bad amqp://u:[redacted]@h and [redacted]" || !errors.Is(err, ErrPermission) ||
		Remedy(err) != "Not [redacted]." {
		t.Errorf("got %q with remedy %q", err, Remedy(err))
	}
}

// An unescaped password must never be quoted, and never be taken for the host, which would be looked up.
func TestParseURLNeverLeaksAPassword(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`[0-9]{0,3}[@/?#%: =&]{0,2}s3cr3t[@/?#%: =&]{0,2}x?`).Draw(t, "password")
		parsed, err := ParseURL("Db://user:"+password+"@host:1/name", "db")
		if err != nil && strings.Contains(err.Error()+Remedy(err), "s3cr3t") {
			t.Fatalf("the error quotes it: %v", err)
		}
		if err == nil && strings.Contains(parsed.Host+parsed.Path, "s3cr3t") {
			t.Fatalf("it became host %q and path %q", parsed.Host, parsed.Path)
		}
	})
}

func TestLocksExcludePerKeyAndStopOnCancellation(t *testing.T) {
	var locks Locks
	counts := map[string]*int{"a": new(int), "b": new(int)}
	var workers sync.WaitGroup
	for range 50 {
		for key, count := range counts {
			workers.Go(func() {
				if unlock, err := locks.Lock(t.Context(), key); err == nil {
					*count++
					unlock()
				}
			})
		}
	}
	workers.Wait()
	if *counts["a"] != 50 || *counts["b"] != 50 || len(locks.held) != 0 {
		t.Errorf("counted %d and %d, and %d locks are left", *counts["a"], *counts["b"], len(locks.held))
	}

	if _, err := locks.Lock(t.Context(), "held"); err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := locks.Lock(cancelled, "held"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v for a held lock", err)
	}
}

func TestWithinPassesOverParentsThatAreGone(t *testing.T) {
	list := func(parents ...string) Listing[string] {
		return Within(Fetch(func() ([]string, error) { return parents, nil }), func(parent string) Listing[string] {
			return Fetch(func() ([]string, error) {
				return []string{parent + "1", parent + "2"}, map[string]error{"gone": ErrNotFound, "hidden": ErrPermission}[parent]
			})
		})
	}
	if got, err := Collect(list("a", "gone", "b")); err != nil || !slices.Equal(got, []string{"a1", "a2", "b1", "b2"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Collect(list("a", "hidden")); !errors.Is(err, ErrPermission) {
		t.Errorf("got %v for a parent that may not be read", err)
	}
	if _, err := First(list(), "the child"); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v for an empty listing", err)
	}
}
