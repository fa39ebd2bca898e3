// Package nats runs NATS servers inside the calling process, and an older release beside it.
package nats

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

const readyCheck = 100 * time.Millisecond

// Service starts one server with JetStream and one user, who may do anything.
var Service = sandbox.Service{
	Service: names.NATS,
	Start: func(ctx context.Context, box *sandbox.Sandbox) (string, error) {
		password := rand.Text()
		node, err := Start(ctx, box, Options{Config: fmt.Sprintf("authorization { user: admin, password: %q }", password)})
		if err != nil {
			return "", err
		}
		return "nats://admin:" + password + "@" + node.Address, nil
	},
}

// Options describe a server for a special purpose.
type Options struct {
	// Config is added to the server's configuration file.
	Config string
	// Domain is the JetStream domain.
	Domain string
	// NoJetStream leaves JetStream off.
	NoJetStream bool
}

// Node is one server. It keeps its address and its data when it is stopped and started again.
type Node struct {
	Name, Address string

	dir     string
	options Options
	mutex   sync.Mutex
	server  *server.Server
}

// Start starts a server of its own.
func Start(ctx context.Context, box *sandbox.Sandbox, options Options) (*Node, error) {
	node, err := newNode(box, "nats-"+strings.ToLower(rand.Text()[:6]))
	if err != nil {
		return nil, err
	}
	return node, node.Restart(ctx, options)
}

func newNode(box *sandbox.Sandbox, name string) (*Node, error) {
	dir, err := box.Dir("nats")
	if err != nil {
		return nil, err
	}
	port, err := box.Port()
	if err != nil {
		return nil, err
	}
	node := &Node{Name: name, Address: sandbox.Address(port), dir: dir}
	box.Defer(node.Stop)
	return node, nil
}

// URL returns the server's URL, with no login.
func (n *Node) URL() string { return "nats://" + n.Address }

// Reboot stops the server if it runs, and starts it as it was last started.
func (n *Node) Reboot(ctx context.Context) error { return n.Restart(ctx, n.options) }

// Restart stops the server if it runs, and starts it with these options.
func (n *Node) Restart(ctx context.Context, options Options) error {
	n.Stop()
	n.options = options
	lines := []string{"server_name: " + n.Name, fmt.Sprintf("listen: %q", n.Address), options.Config}
	if !options.NoJetStream {
		lines = append(lines, fmt.Sprintf("jetstream { store_dir: %q, domain: %q }", n.dir, options.Domain))
	}
	path := filepath.Join(n.dir, "nats.conf")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		return err
	}
	parsed, err := server.ProcessConfigFile(path)
	if err != nil {
		return err
	}
	parsed.NoSigs, parsed.NoLog = true, parsed.LogFile == ""
	started, err := server.NewServer(parsed)
	if err != nil {
		return err
	}
	started.ConfigureLogger()
	n.mutex.Lock()
	n.server = started
	n.mutex.Unlock()
	started.Start()
	return sandbox.Await(ctx, "NATS", func(context.Context) error {
		if !started.ReadyForConnections(readyCheck) {
			return errors.New("it takes no connections")
		}
		return nil
	})
}

// Stop ends the server. Stopping it again does nothing.
func (n *Node) Stop() {
	if running := n.Server(); running != nil {
		running.Shutdown()
		running.WaitForShutdown()
	}
}

// Server returns the embedded server, to see what no client can.
func (n *Node) Server() *server.Server {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.server
}
