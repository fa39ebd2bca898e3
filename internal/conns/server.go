package conns

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// busyTimeout is how long one operation is repeated on a server that is up.
const busyTimeout = 2 * time.Minute

// Server is one named server and its client.
type Server[C client.Client] struct {
	config  Config
	log     *slog.Logger
	client  C
	route   *route
	command *passwordCommand

	connecting client.Locks

	mutex     sync.Mutex
	connected bool
	// lastAnswer and outageStart time an outage once, for all who meet it.
	lastAnswer, outageStart time.Time
	// interrupted says that an operation was cancelled, after which no outage is awaited.
	interrupted bool
	// failure, once set, fails every later operation at once.
	failure error
}

// Usable says why the server has no client: ErrDecommissioned or ErrUnknown.
func (s *Server[C]) Usable() error {
	switch {
	case s.config.Decommissioned:
		return client.Errorf(ErrDecommissioned, "server %q is decommissioned", s.config.Name).
			WithRemedy("Remove what uses it from the configuration, or unset decommissioned in its provider block.")
	case s.config.Unknown:
		return client.Errorf(ErrUnknown, "the settings of server %q are not known until apply", s.config.Name)
	}
	return nil
}

// Client returns the client of a usable server, for what it knows without connecting.
func (s *Server[C]) Client() C { return s.client }

// HasFailed reports whether the server has been given up on, so that every operation fails at once.
func (s *Server[C]) HasFailed() bool {
	_, failure := s.status()
	return failure != nil
}

// Do runs an operation that is safe to repeat, and repeats it while it fails transiently.
func (s *Server[C]) Do(ctx context.Context, operation func(C) error) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	return s.conceal(s.repeat(ctx, func() error { return operation(s.client) }))
}

// DoOnce runs an operation that must not be repeated. It still waits for the server to come up.
func (s *Server[C]) DoOnce(ctx context.Context, operation func(C) error) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	if s.command != nil {
		// A token that has expired is renewed here, where trying twice does no harm.
		if err := s.Do(ctx, func(c C) error { return c.Ping(ctx) }); err != nil {
			return err
		}
	}
	return s.conceal(operation(s.client))
}

func (s *Server[C]) build(environment Environment, newClient NewClientFunc[C]) error {
	settings := client.Settings{
		URL:            s.config.URL,
		Username:       s.config.Username,
		MaxConnections: s.config.MaxConnections,
		Log:            s.log,
	}
	if len(s.config.PasswordCommand) > 0 {
		s.command = &passwordCommand{arguments: s.config.PasswordCommand}
		settings.Password = s.command.password
	} else if s.config.Password != "" {
		settings.Password = func(context.Context) (string, error) { return s.config.Password, nil }
	}

	var err error
	if s.config.TLS != nil {
		if settings.TLS, err = s.config.TLS.build(); err != nil {
			return err
		}
	}
	route, err := newRoute(s.config, environment)
	if err != nil {
		return err
	}
	settings.Dial = route.dial
	if s.client, err = newClient(settings); err != nil {
		return err
	}
	s.route = route
	return nil
}

// connect has the first caller wait for the server, and the others wait for that caller.
func (s *Server[C]) connect(ctx context.Context) error {
	if err := s.Usable(); err != nil {
		return err
	}
	if connected, failure := s.status(); connected || failure != nil {
		return failure
	}
	unlock, err := s.connecting.Lock(ctx, "")
	if err != nil {
		return err
	}
	defer unlock()
	if connected, failure := s.status(); connected || failure != nil {
		return failure
	}

	waiting, cancel := context.WithTimeout(ctx, s.config.ConnectTimeout)
	defer cancel()
	var cause error
	err = s.repeat(waiting, func() error {
		err := s.client.Ping(waiting)
		// The attempt that the deadline cuts short says less than the one before it.
		if cause == nil || waiting.Err() == nil {
			cause = err
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case err == nil:
		s.connected, s.failure = true, nil
	case waiting.Err() != nil || client.IsTransient(err):
		s.failure = s.unreachable(cause)
	default:
		s.failure = s.conceal(fmt.Errorf("connecting to server %q: %w", s.config.Name, err))
	}
	return s.failure
}

func (s *Server[C]) status() (connected bool, failure error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.connected, s.failure
}

func (s *Server[C]) repeat(ctx context.Context, operation func() error) error {
	var (
		started, gaveUp = time.Time{}, error(nil)
		renewedToken    bool
		firstFailure    time.Time
	)
	again := func(err error) bool {
		if errors.Is(err, client.ErrAuthentication) && s.command != nil && !renewedToken {
			s.command.refused(started)
			renewedToken = true
			return true
		}
		// The limit runs from here, as the first attempt may be hours of an index build.
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		return gaveUp == nil && client.IsTransient(err) &&
			time.Since(firstFailure) < max(busyTimeout, s.config.ConnectTimeout)
	}
	err := client.Retry(ctx, s.log, math.MaxInt64, again, func() error {
		started = time.Now()
		err := operation()
		if ctx.Err() != nil {
			return err
		}
		if gaveUp = s.observe(started, err); gaveUp != nil {
			return gaveUp
		}
		return err
	})
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		s.interrupt()
	}
	return err
}

// interrupt ends the wait for everyone, now or at the next failure. Ctrl-C cancels only the
// requests that have arrived, and one that was on its way would otherwise sit out the outage.
func (s *Server[C]) interrupt() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.interrupted = true
	if s.failure == nil && !s.outageStart.IsZero() {
		s.failure = s.waitCancelled()
	}
}

func (s *Server[C]) waitCancelled() error {
	return client.Errorf(client.ErrUnreachable, "the wait for server %q was cancelled", s.config.Name)
}

// observe keeps the outage clock, and returns an error once the server has been
// unreachable for connect_timeout, or at all after an interruption.
func (s *Server[C]) observe(started time.Time, err error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !errors.Is(err, client.ErrUnreachable) {
		s.lastAnswer, s.outageStart = time.Now(), time.Time{}
		return nil
	}
	if s.outageStart.IsZero() {
		// A long statement that breaks off was not an outage from its start.
		s.outageStart = latest(started, s.lastAnswer, time.Now().Add(-min(client.RequestTimeout, s.config.ConnectTimeout/2)))
	}
	switch {
	case s.failure != nil:
	case s.interrupted:
		s.failure = s.waitCancelled()
	case time.Since(s.outageStart) >= s.config.ConnectTimeout:
		s.failure = s.unreachable(err)
	}
	return s.failure
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, other := range others {
		if other.After(first) {
			first = other
		}
	}
	return first
}

func (s *Server[C]) unreachable(cause error) error {
	failure := client.Errorf(client.ErrUnreachable, "server %q could not be reached within %s: %v",
		s.config.Name, s.config.ConnectTimeout, cause)
	failure.Remedy = client.Remedy(cause)
	if failure.Remedy == "" {
		failure.Remedy = "Check its url and the network. Raise connect_timeout if it needs longer to start, " +
			"or set decommissioned if it is gone for good."
	}
	return s.conceal(failure)
}

// conceal keeps the server's secrets out of an error's text.
func (s *Server[C]) conceal(err error) error {
	if err == nil {
		return nil
	}
	secrets := append([]string{s.config.Password}, s.config.Secrets...)
	for _, address := range []string{s.config.URL, s.config.ProxyURL} {
		if client.URLPassword(address) != "" {
			secrets = append(secrets, address)
		}
	}
	if s.command != nil {
		secrets = append(secrets, s.command.printed()...)
	}
	return client.Conceal(err, secrets...)
}

func (s *Server[C]) close() {
	if s.route != nil {
		s.client.Close()
		s.route.close()
	}
}
