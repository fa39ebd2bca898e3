package conns

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

type fakeClient struct {
	client.Settings
	ping  func(context.Context) error
	pings atomic.Int32
}

func (c *fakeClient) Ping(ctx context.Context) error {
	if c.pings.Add(1); c.ping == nil {
		return nil
	}
	return c.ping(ctx)
}

func (*fakeClient) Close() {}

func newFakeClient(settings client.Settings) (*fakeClient, error) {
	return &fakeClient{Settings: settings}, nil
}

func newServers(t *testing.T, environment Environment) *Servers[*fakeClient] {
	servers := NewServers(names.NATS, environment, slog.New(slog.DiscardHandler), newFakeClient)
	t.Cleanup(servers.Close)
	return servers
}

func newServer(t *testing.T, config Config, environment Environment) *Server[*fakeClient] {
	t.Helper()
	servers := newServers(t, environment)
	config.Name, config.URL = names.DefaultServer, "nats://127.0.0.1:1"
	must(t, servers.Add(config, newFakeClient))
	server, err := servers.Get(config.Name)
	must(t, err)
	return server
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error()+" "+client.Remedy(err), phrase) {
			t.Errorf("got %v (%s), want %q", err, client.Remedy(err), phrase)
		}
	}
}

var errDown = client.Errorf(client.ErrUnreachable, "connection refused")

func TestConfigurationBeatsEnvironment(t *testing.T) {
	servers := newServers(t, Environment{
		"DATATIER_NATS_URL": "nats://default\r\n", "DATATIER_NATS_USERNAME": "from-env", "DATATIER_NATS_PASSWORD": "secret",
		"DATATIER_NATS_EU_1_URL": "nats://eu", "DATATIER_NATS_US_URL": "nats://us",
	})
	must(t, servers.Add(Config{Name: "default", Username: "configured"}, newFakeClient))
	must(t, servers.Add(Config{Name: "us", URL: "nats://configured"}, newFakeClient))

	for name, want := range map[string]string{
		"default": "nats://default configured secret",
		"eu-1":    "nats://eu  none",
		"us":      "nats://configured  none",
	} {
		server, err := servers.Get(name)
		must(t, err)
		password, err := server.client.PasswordOr(t.Context(), "none")
		must(t, err)
		if got := fmt.Sprint(server.client.URL, " ", server.client.Username, " ", password); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestMissingServerNamesTheBlockTheVariableAndTheOthers(t *testing.T) {
	servers := newServers(t, Environment{
		"DATATIER_NATS_US_URL":       "nats://us",
		"DATATIER_NATS_US_PROXY_URL": "socks5://proxy",
	})
	must(t, servers.Add(Config{Name: "Eu", URL: "nats://eu"}, newFakeClient))
	_, err := servers.Get("default")
	expectError(t, err, "nats { url = ... }", "DATATIER_NATS_URL", `Known servers: "Eu", "us".`)
	expectError(t, servers.Add(Config{Name: "Eu"}, newFakeClient), `two nats blocks are named "Eu"`)
}

func TestUnknownAndDecommissionedServersHaveNoClient(t *testing.T) {
	servers := newServers(t, nil)
	must(t, servers.Add(Config{Name: "gone", Decommissioned: true}, newFakeClient))
	servers.ExpectUnknown()
	for name, want := range map[string]error{"gone": ErrDecommissioned, "later": ErrUnknown} {
		server, err := servers.Get(name)
		must(t, err)
		if err := server.Do(t.Context(), func(*fakeClient) error { return nil }); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestBadSettingsAreRefusedWithoutTheirSecrets(t *testing.T) {
	for want, config := range map[string]Config{
		"no PEM certificate":   {TLS: &TLSConfig{CACertificate: "ca.pem"}},
		"not a pair":           {TLS: &TLSConfig{ClientKey: "s3cr3t"}},
		"start with socks5":    {ProxyURL: "http://user:s3cr3t@127.0.0.1:1"},
		"malformed":            {ProxyURL: "socks5://user:s3cr3t%zz@127.0.0.1:1"},
		"username are require": {SSH: &SSHConfig{Host: "127.0.0.1"}},
		"names no agent":       {SSH: &SSHConfig{Host: "127.0.0.1", Username: "u"}},
		"cannot be read":       {SSH: &SSHConfig{Host: "127.0.0.1", Username: "u", PrivateKey: "s3cr3t"}},
	} {
		config.Name, config.URL = "default", "nats://127.0.0.1:1"
		err := newServers(t, nil).Add(config, newFakeClient)
		if expectError(t, err, want); strings.Contains(fmt.Sprint(err), "s3cr3t") {
			t.Errorf("%v shows the secret", err)
		}
	}
}

// The outage tests run on synctest's clock, so their waits are exact and take no time.

func TestDeadServerIsAwaitedOnceForAll(t *testing.T) {
	for name, ping := range map[string]func(context.Context) error{
		"refusing": func(context.Context) error { return errDown },
		"silent":   func(ctx context.Context) error { <-ctx.Done(); return client.ClassifyNetwork(ctx.Err()) },
	} {
		synctest.Test(t, func(t *testing.T) {
			server := newServer(t, Config{}, nil)
			server.client.ping = ping
			started := time.Now()
			for range 50 {
				expectError(t, server.Do(t.Context(), func(*fakeClient) error { return nil }), "could not be reached within 30s")
			}
			if waited := time.Since(started); waited > DefaultConnectTimeout || waited < DefaultConnectTimeout-2*time.Second {
				t.Errorf("%s: waited %s", name, waited)
			}
		})
	}
}

func TestOutageInTheMiddleIsAwaitedOnceForAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t, Config{}, nil)
		started := time.Now()
		for range 50 {
			err := server.Do(t.Context(), func(*fakeClient) error { return errDown })
			expectError(t, err, "could not be reached", "connection refused")
		}
		if waited := time.Since(started); waited > DefaultConnectTimeout+2*time.Second {
			t.Errorf("waited %s", waited)
		}
	})
}

func TestLateServerIsAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t, Config{ConnectTimeout: 10 * time.Minute}, nil)
		up := time.Now().Add(9 * time.Minute)
		server.client.ping = func(context.Context) error {
			if time.Now().Before(up) {
				return errDown
			}
			return nil
		}
		must(t, server.Do(t.Context(), func(*fakeClient) error { return nil }))
	})
}

func TestOnlyTransientErrorsAreRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t, Config{}, nil)
		for kind, want := range map[error]int{
			client.ErrBusy: 2, client.ErrUnreachable: 2, client.ErrPermission: 1, client.ErrAuthentication: 1,
		} {
			attempts := 0
			failOnce := func(*fakeClient) error {
				if attempts++; attempts == 1 {
					return kind
				}
				return nil
			}
			if _ = server.Do(t.Context(), failOnce); attempts != want {
				t.Errorf("%v: Do made %d attempts, want %d", kind, attempts, want)
			}
			attempts = 0
			if _ = server.DoOnce(t.Context(), failOnce); attempts != 1 {
				t.Errorf("%v: DoOnce made %d attempts", kind, attempts)
			}
		}
	})
}

func TestExpiredTokenIsRenewedOnceForAll(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	command := []string{"sh", "-c", `echo >> "$0"; echo token-$(grep -c '' "$0")`, runs}
	server := newServer(t, Config{PasswordCommand: command}, nil)
	loginWith := func(valid string) func(*fakeClient) error {
		return func(c *fakeClient) error {
			token, err := c.Password(t.Context())
			if err == nil && token != valid {
				return client.Errorf(client.ErrAuthentication, "%s is refused", token)
			}
			return err
		}
	}

	for _, valid := range []string{"token-1", "token-2"} {
		var logins sync.WaitGroup
		for range 20 {
			logins.Go(func() {
				if err := server.Do(t.Context(), loginWith(valid)); err != nil {
					t.Error(err)
				}
			})
		}
		logins.Wait()
	}
	log, err := os.ReadFile(runs)
	if must(t, err); len(log) != 2 {
		t.Errorf("the command ran %d times for two tokens", len(log))
	}
	server.client.ping = func(context.Context) error { return loginWith("token-3")(server.client) }
	must(t, server.DoOnce(t.Context(), loginWith("token-3")))
	expectError(t, server.Do(t.Context(), loginWith("none")), "[redacted] is refused")
}

func TestFailedCommandShowsNoOutput(t *testing.T) {
	server := newServer(t, Config{PasswordCommand: []string{"sh", "-c", "echo s3cr3t; echo s3cr3t >&2; exit 3"}}, nil)
	_, err := server.client.Password(t.Context())
	if expectError(t, err, "exit status 3"); strings.Contains(fmt.Sprint(err), "s3cr3t") {
		t.Errorf("%v shows the output", err)
	}
}

func TestLongStatementThatBreaksOffIsRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := 0
		must(t, newServer(t, Config{}, nil).Do(t.Context(), func(*fakeClient) error {
			if attempts++; attempts > 1 {
				return nil
			}
			<-time.After(time.Hour)
			return errDown
		}))
	})
}

func TestCancellingOneWaitEndsThoseThatComeLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t, Config{ConnectTimeout: time.Hour}, nil)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		down := func(*fakeClient) error { return errDown }
		expectError(t, server.Do(ctx, down), "connection refused")
		expectError(t, server.Do(t.Context(), down), "was cancelled")
	})
}

func TestCancelledWaitIsNotForgottenAfterAnAnswerThatWasOnItsWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t, Config{ConnectTimeout: time.Hour}, nil)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, func() {
			_ = server.Do(t.Context(), func(*fakeClient) error { return nil })
			cancel()
		})
		down := func(*fakeClient) error { return errDown }
		expectError(t, server.Do(ctx, down), "connection refused")
		expectError(t, server.Do(t.Context(), down), "was cancelled")
	})
}

// Terraform cancels a list that has reached its limit, and goes on with the others.
func TestCancellingWhatSucceededEndsNoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t, Config{ConnectTimeout: time.Hour}, nil)
		ctx, cancel := context.WithCancel(t.Context())
		must(t, server.Do(ctx, func(*fakeClient) error { cancel(); return nil }))
		expectError(t, server.Do(t.Context(), func(*fakeClient) error { return errDown }), "could not be reached within 1h")
	})
}
