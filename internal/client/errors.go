package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
)

// The kinds of error that callers act on. Test for them with errors.Is.
var (
	// ErrNotFound means that the server said the object, or its parent, is absent.
	// Nothing else does: it takes the object out of state.
	ErrNotFound = errors.New("not found")
	// ErrAlreadyExists means that the name is taken.
	ErrAlreadyExists = errors.New("already exists")
	// ErrAuthentication means that the login was refused.
	ErrAuthentication = errors.New("login refused")
	// ErrPermission means that the login lacks a right.
	ErrPermission = errors.New("permission denied")
	// ErrUnsupported means that this server, or this version of it, cannot do that.
	ErrUnsupported = errors.New("not supported by this server")
	// ErrUnreachable means that the server is down, starting or silent, or that the
	// connection broke. A write that fails so may have been carried out.
	ErrUnreachable = errors.New("server unreachable")
	// ErrBusy means that the server is up and that another try may succeed: a
	// deadlock, an election, throttling.
	ErrBusy = errors.New("server busy")
	// ErrLockout means that a change would take away the client's own access.
	ErrLockout = errors.New("the change would lock the provider out")
)

// Error is a failure of a known kind, or one that the server reported.
type Error struct {
	// Kind is one of this package's Err values, or nil.
	Kind error
	// Code is the server's own, such as "SQLSTATE 42501" or "HTTP 401".
	Code string
	// Message says what went wrong.
	Message string
	// Remedy says in whole sentences what the user can do about it.
	Remedy string
	// Cause is the driver's error. Its text is not shown, as it may quote a secret.
	Cause error
}

// Errorf returns an error of the given kind.
func Errorf(kind error, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Lockout refuses a change that would take away the client's own access. The message is
// used as it is, so it names the change and says that it "would lock the provider out".
func Lockout(format string, args ...any) *Error {
	return Errorf(ErrLockout, format, args...)
}

// WithRemedy returns a copy of the error that says what to do about it.
func (e *Error) WithRemedy(format string, args ...any) *Error {
	advised := *e
	advised.Remedy = fmt.Sprintf(format, args...)
	return &advised
}

func (e *Error) Error() string {
	if e.Code == "" {
		return e.Message
	}
	return e.Message + " (" + e.Code + ")"
}

// Is reports whether the error is of the given kind.
func (e *Error) Is(kind error) bool { return e.Kind != nil && errors.Is(e.Kind, kind) }

func (e *Error) Unwrap() error { return e.Cause }

// Remedy returns the advice that an error carries, if any.
func Remedy(err error) string {
	for {
		known, ok := errors.AsType[*Error](err)
		if !ok {
			return ""
		}
		if known.Remedy != "" {
			return known.Remedy
		}
		err = known.Cause
	}
}

// IsTransient reports whether another try may succeed.
func IsTransient(err error) bool {
	return errors.Is(err, ErrUnreachable) || errors.Is(err, ErrBusy)
}

// IgnoreNotFound returns nil for an object that is absent.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// ClassifyNetwork marks a refused, broken or silent connection as ErrUnreachable.
// It leaves other errors alone, a failed TLS handshake among them.
func ClassifyNetwork(err error) error {
	if _, classified := errors.AsType[*Error](err); classified || !isNetworkFault(err) {
		return err
	}
	return &Error{Kind: ErrUnreachable, Message: err.Error(), Cause: err}
}

func isNetworkFault(err error) bool {
	if errors.Is(err, context.Canceled) {
		return false
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		// crypto/tls reports alerts as "remote error" and "local error".
		return !strings.HasSuffix(operation.Op, " error")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return true
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return true
	}
	for _, fault := range []error{
		io.EOF, io.ErrUnexpectedEOF, io.ErrClosedPipe, net.ErrClosed,
		syscall.ECONNRESET, syscall.EPIPE, context.DeadlineExceeded,
	} {
		if errors.Is(err, fault) {
			return true
		}
	}
	return false
}
