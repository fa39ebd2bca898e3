package conns

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tunnel"
)

// hidden is an address that only the tunnels can reach.
const hidden = "localhost:1"

func listen(t *testing.T, network, address string, serve func(net.Conn)) string {
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

func startBastion(t *testing.T) (*sandbox.Sandbox, *tunnel.Bastion, SSHConfig) {
	box := &sandbox.Sandbox{}
	t.Cleanup(box.Close)
	echo := listen(t, "tcp", sandbox.Address(0), func(conn net.Conn) { _, _ = io.Copy(conn, conn) })
	bastion, err := tunnel.StartBastion(box, tunnel.Routes{hidden: echo})
	must(t, err)
	return box, bastion, SSHConfig{
		Host:       bastion.Host,
		Username:   bastion.Username,
		PrivateKey: bastion.UserKey.Private,
		HostKey:    bastion.HostKey.Public,
	}
}

func echo(t *testing.T, server *Server[*fakeClient]) error {
	return server.Do(t.Context(), func(c *fakeClient) error {
		conn, err := c.Dial(t.Context(), "tcp", hidden)
		if err != nil {
			return client.ClassifyNetwork(err)
		}
		defer conn.Close()
		if _, err := conn.Write([]byte("!")); err != nil {
			return client.ClassifyNetwork(err)
		}
		_, err = io.ReadFull(conn, make([]byte, 1))
		return client.ClassifyNetwork(err)
	})
}

func TestDroppedTunnelIsDialledAgain(t *testing.T) {
	_, bastion, config := startBastion(t)
	server := newServer(t, Config{SSH: &config}, nil)
	must(t, echo(t, server))
	must(t, echo(t, server))
	bastion.Drop()
	must(t, echo(t, server))
	if got := bastion.Connections(); got != 2 {
		t.Errorf("made %d SSH connections, want one before the drop and one after", got)
	}
}

func TestTunnelledConnectionsHaveDeadlines(t *testing.T) {
	_, _, config := startBastion(t)
	conn, err := newServer(t, Config{SSH: &config}, nil).client.Dial(t.Context(), "tcp", hidden)
	must(t, err)
	defer conn.Close()
	must(t, conn.SetReadDeadline(time.Now()))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v, want a timeout", err)
	}
}

func TestWrongKeysAreRefusedAtOnce(t *testing.T) {
	other, err := tunnel.NewKey()
	must(t, err)
	for want, spoil := range map[string]func(*SSHConfig){
		"host key mismatch":      func(config *SSHConfig) { config.HostKey = other.Public },
		"unable to authenticate": func(config *SSHConfig) { config.PrivateKey = other.Private },
		"key is unknown": func(config *SSHConfig) {
			config.HostKey, config.KnownHostsFile = "", filepath.Join(t.TempDir(), "known_hosts")
			must(t, os.WriteFile(config.KnownHostsFile, nil, 0o600))
		},
	} {
		_, bastion, config := startBastion(t)
		spoil(&config)
		expectError(t, echo(t, newServer(t, Config{SSH: &config}, nil)), want)
		if bastion.Connections() != 1 || len(bastion.Requested()) > 0 {
			t.Errorf("%s: %d connections asked for %q", want, bastion.Connections(), bastion.Requested())
		}
	}
}

func TestAgentAndKnownHosts(t *testing.T) {
	box, bastion, config := startBastion(t)
	key, err := ssh.ParseRawPrivateKey([]byte(config.PrivateKey))
	must(t, err)
	keyring := agent.NewKeyring()
	must(t, keyring.Add(agent.AddedKey{PrivateKey: key}))
	dir, err := box.Dir("agent")
	must(t, err)
	socket := listen(t, "unix", filepath.Join(dir, "socket"), func(conn net.Conn) { _ = agent.ServeAgent(keyring, conn) })

	config.PrivateKey, config.HostKey, config.KnownHostsFile = "", "", filepath.Join(dir, "known_hosts")
	knownHost := knownhosts.Normalize(bastion.Host) + " " + bastion.HostKey.Public + "\r\n"
	must(t, os.WriteFile(config.KnownHostsFile, []byte(knownHost), 0o600))
	must(t, echo(t, newServer(t, Config{SSH: &config}, Environment{"SSH_AUTH_SOCK": socket})))
}

func TestBastionBehindProxy(t *testing.T) {
	box, bastion, config := startBastion(t)
	config.Host = "localhost:2"
	proxy, err := tunnel.StartProxy(box, tunnel.Routes{config.Host: bastion.Host})
	must(t, err)
	must(t, echo(t, newServer(t, Config{SSH: &config, ProxyURL: proxy.URL()}, nil)))

	wrong := strings.Replace(proxy.URL(), "@", "-wrong@", 1)
	expectError(t, echo(t, newServer(t, Config{ProxyURL: wrong}, nil)), "refused the login in proxy_url")
}
