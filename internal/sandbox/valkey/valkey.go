// Package valkey starts Valkey or Redis: one node, a replicated set with or
// without a Sentinel, or a cluster.
package valkey

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Password is that of the user "default" on every node.
const Password = "sandbox-secret"

// Service starts one node that has an ACL file.
var Service = sandbox.Service{
	Service: names.Valkey,
	Start: func(ctx context.Context, box *sandbox.Sandbox) (string, error) {
		node, err := Start(ctx, box, Options{})
		if err != nil {
			return "", err
		}
		return node.URL(), nil
	},
}

// Options say how a node differs from the usual one.
type Options struct {
	// Config holds further lines for the configuration file.
	Config []string
	// NoACLFile leaves the users in the configuration file.
	NoACLFile bool
	// Authority, if set, makes the node speak TLS only, with a certificate that it issues.
	Authority *sandbox.Authority

	sentinel bool
}

// Node is one server process.
type Node struct {
	// Port is the one that clients connect to.
	Port int
	// ConfigDir holds the configuration file and the ACL file, and DataDir the dump.
	ConfigDir, DataDir string

	box     *sandbox.Sandbox
	options Options
	busPort int
	process *sandbox.Process
}

// Start starts one node and waits until it answers.
func Start(ctx context.Context, box *sandbox.Sandbox, options Options) (*Node, error) {
	node := &Node{box: box, options: options}
	var err error
	if node.Port, err = box.Port(); err != nil {
		return nil, err
	}
	if node.ConfigDir, err = box.Dir("valkey-config"); err != nil {
		return nil, err
	}
	if node.DataDir, err = box.Dir("valkey-data"); err != nil {
		return nil, err
	}
	if err := node.writeConfig(); err != nil {
		return nil, err
	}
	return node, node.Restart(ctx)
}

// Address returns the node's host and port.
func (n *Node) Address() string {
	return sandbox.Address(n.Port)
}

// URL logs in as "default".
func (n *Node) URL() string {
	address := url.URL{Scheme: "valkey", User: url.UserPassword("default", Password), Host: n.Address()}
	if n.options.Authority != nil {
		address.Scheme = "valkeys"
	}
	return address.String()
}

// Stop ends the node and keeps its files.
func (n *Node) Stop() {
	if n.process != nil {
		n.process.Stop()
	}
}

// Restart stops the node if it runs, and starts it from its files.
func (n *Node) Restart(ctx context.Context) error {
	n.Stop()
	path, err := program().Locate(ctx)
	if err != nil {
		return err
	}
	arguments := []string{n.configFile()}
	if n.options.sentinel {
		arguments = append(arguments, "--sentinel")
	}
	if n.process, err = n.box.Start(exec.Command(path, arguments...), syscall.SIGTERM); err != nil {
		return err
	}
	return n.process.Await(ctx, func(ctx context.Context) error { return n.Do(ctx, "PING").Error() })
}

// Crash kills the node, so that it saves nothing, and starts it from its files.
func (n *Node) Crash(ctx context.Context) error {
	n.process.Kill()
	return n.Restart(ctx)
}

// Do sends one command as "default", over a connection of its own.
func (n *Node) Do(ctx context.Context, command ...string) driver.ValkeyResult {
	var config *tls.Config
	if n.options.Authority != nil {
		config = n.options.Authority.ClientConfig()
	}
	return Do(ctx, n.URL(), config, command...)
}

// Do sends one command to the node of a URL, over a connection of its own.
func Do(ctx context.Context, address string, config *tls.Config, command ...string) driver.ValkeyResult {
	connection, err := Connect(address, config)
	if err != nil {
		return driver.NewErrorResult(err)
	}
	defer connection.Close()
	return connection.Do(ctx, connection.B().Arbitrary(command...).Build())
}

// Connect returns the plain driver, connected to the node of a URL and to no other.
func Connect(address string, config *tls.Config) (driver.Client, error) {
	options, err := driver.ParseURL(address)
	if err != nil {
		return nil, err
	}
	if config != nil {
		options.TLSConfig = config
	}
	options.ForceSingleClient, options.DisableCache, options.DisableRetry = true, true, true
	options.PipelineMultiplex, options.RingScaleEachConn = -1, 4
	options.ReadBufferEachConn, options.WriteBufferEachConn = 4096, 4096
	options.Dialer.Timeout, options.ConnWriteTimeout = sandbox.StartTimeout, sandbox.StartTimeout
	return driver.NewClient(options)
}

func (n *Node) configFile() string {
	return filepath.Join(n.ConfigDir, "node.conf")
}

func (n *Node) writeConfig() error {
	lines := []string{"bind " + sandbox.Host, fmt.Sprintf("port %d", n.Port), fmt.Sprintf("dir %q", n.DataDir)}
	if !n.options.sentinel {
		lines = append(lines, `save ""`, "repl-diskless-sync-delay 0", "masterauth "+Password)
	}

	administrator := "user default on >" + Password + " ~* &* +@all"
	if n.options.NoACLFile {
		lines = append(lines, administrator)
	} else {
		path := filepath.Join(n.ConfigDir, "users.acl")
		if err := os.WriteFile(path, []byte(administrator+"\n"), 0o600); err != nil {
			return err
		}
		lines = append(lines, fmt.Sprintf("aclfile %q", path))
	}

	if n.options.Authority != nil {
		files, err := n.options.Authority.WriteServerFiles(n.ConfigDir)
		if err != nil {
			return err
		}
		lines = append(lines, "port 0", fmt.Sprintf("tls-port %d", n.Port), "tls-auth-clients optional",
			"tls-replication yes",
			fmt.Sprintf("tls-cert-file %q", files.Certificate), fmt.Sprintf("tls-key-file %q", files.Key),
			fmt.Sprintf("tls-ca-cert-file %q", files.Authority))
	}
	return os.WriteFile(n.configFile(), []byte(strings.Join(append(lines, n.options.Config...), "\n")+"\n"), 0o600)
}

// program is Valkey for a version such as "9.1", and Redis for one such as "redis-7.2".
func program() sandbox.Program {
	const usual = "9.1.0"
	name, pins := "valkey-server", []string{usual}
	version, isRedis := strings.CutPrefix(sandbox.Version(names.Valkey, usual), "redis-")
	if isRedis {
		name, pins = "redis-server", []string{"7.2.11", "8.8.0"}
	}
	return sandbox.Program{Name: name, Package: name, Version: sandbox.Pinned(version, pins...), VersionFlag: "--version"}
}
