// Package rabbitmq starts a RabbitMQ node on loopback.
package rabbitmq

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Service starts a node with the shovel and federation plugins, whose management
// API listens both with and without TLS. A start is slow, so all tests share it.
var Service = sandbox.Service{Service: names.RabbitMQ, Start: node{}.start}

const administrator = "admin"

const plugins = "[rabbitmq_management,rabbitmq_shovel,rabbitmq_shovel_management,rabbitmq_federation,rabbitmq_federation_management].\n"

const configuration = `listeners.tcp.1 = %[1]s:%[2]d
distribution.listener.interface = %[1]s
management.tcp.ip = %[1]s
management.tcp.port = %[3]d
management.ssl.ip = %[1]s
management.ssl.port = %[4]d
management.ssl.cacertfile = %[5]s
management.ssl.certfile = %[6]s
management.ssl.keyfile = %[7]s
default_user = %[8]s
default_pass = %[9]s
log.console = true
log.file = false
`

const quietSettings = "log.console.level = warning\n"

const strictSettings = `listeners.ssl.1 = %[1]s
ssl_options.cacertfile = %[2]s
ssl_options.certfile = %[3]s
ssl_options.keyfile = %[4]s
ssl_options.verify = verify_none
credential_validator.validation_backend = rabbit_credential_validator_password_regexp
credential_validator.regexp = ^.{8,64}$
`

// node is where one node keeps its files and listens.
type node struct {
	prefix, dir, password                        string
	amqp, amqps, http, https, distribution, epmd int
	strict                                       bool
}

// StartStrict starts a node that is more like one in production. It logs at the default level,
// has AMQP with TLS too, and demands passwords of 8 to 64 characters.
func StartStrict(ctx context.Context, box *sandbox.Sandbox) (string, error) {
	return node{strict: true}.start(ctx, box)
}

func (n node) start(ctx context.Context, box *sandbox.Sandbox) (string, error) {
	program, err := sandbox.Program{
		Name:    "rabbitmq-server",
		Package: "rabbitmq-server",
		Version: sandbox.Pinned(sandbox.Version(names.RabbitMQ, "4.2"), "4.2.5", "3.13.7"),
	}.Locate(ctx)
	if err != nil {
		return "", err
	}
	n.prefix, n.password = filepath.Dir(filepath.Dir(program)), "sandbox-"+rand.Text()
	if n.dir, err = box.Dir(names.RabbitMQ.Name); err != nil {
		return "", err
	}
	for _, port := range []*int{&n.amqp, &n.amqps, &n.http, &n.https, &n.distribution, &n.epmd} {
		if *port, err = box.Port(); err != nil {
			return "", err
		}
	}
	if err := n.writeFiles(); err != nil {
		return "", err
	}

	// Left to itself, Erlang would start a port mapper that outlives the sandbox.
	mapper, err := box.Start(n.command("bin/epmd"), syscall.SIGKILL)
	if err != nil {
		return "", err
	}
	if err := mapper.Await(ctx, n.mapperListens); err != nil {
		return "", err
	}
	// The data is thrown away, so an orderly shutdown would only cost time.
	server, err := box.Start(n.command("lib/rabbitmq/sbin/rabbitmq-server"), syscall.SIGKILL)
	if err != nil {
		return "", err
	}
	return n.url(), server.Await(ctx, n.ready)
}

func (n node) url() string {
	return (&url.URL{Scheme: "http", User: url.UserPassword(administrator, n.password), Host: sandbox.Address(n.http)}).String()
}

func (n node) writeFiles() error {
	authority, err := sandbox.NewAuthority()
	if err != nil {
		return err
	}
	files, err := authority.WriteServerFiles(n.dir)
	if err != nil {
		return err
	}
	settings := fmt.Sprintf(configuration, sandbox.Host, n.amqp, n.http, n.https,
		files.Authority, files.Certificate, files.Key, administrator, n.password)
	if n.strict {
		settings += fmt.Sprintf(strictSettings, sandbox.Address(n.amqps), files.Authority, files.Certificate, files.Key)
	} else {
		settings += quietSettings
	}
	if err := os.WriteFile(filepath.Join(n.dir, "rabbitmq.conf"), []byte(settings), 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(n.dir, "enabled_plugins"), []byte(plugins), 0o600)
}

func (n node) command(program string) *exec.Cmd {
	command := exec.Command(filepath.Join(n.prefix, program))
	command.Dir = n.dir
	command.Env = []string{
		"PATH=" + filepath.Join(n.prefix, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + n.dir,
		"LANG=C.UTF-8",
		"ERL_EPMD_ADDRESS=" + sandbox.Host,
		"ERL_EPMD_PORT=" + strconv.Itoa(n.epmd),
		"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"RABBITMQ_NODENAME=sandbox" + strconv.Itoa(n.amqp) + "@localhost",
		"RABBITMQ_DIST_PORT=" + strconv.Itoa(n.distribution),
		"RABBITMQ_CONFIG_FILE=" + filepath.Join(n.dir, "rabbitmq.conf"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(n.dir, "enabled_plugins"),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(n.dir, "data"),
		"RABBITMQ_LOG_BASE=" + filepath.Join(n.dir, "log"),
		// Few schedulers, and none that spins while it is idle.
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+S 2:2 +stbt u +sbwt none +sbwtdcpu none +sbwtdio none",
		// This makes the script become the Erlang VM, so that a signal reaches it.
		"RUNNING_UNDER_SYSTEMD=true",
	}
	return command
}

func (n node) mapperListens(ctx context.Context) error {
	return listens(ctx, n.epmd)
}

// ready asks for the AMQP port first: it is the last thing that a node opens. The overview fails for a while longer.
func (n node) ready(ctx context.Context) error {
	if err := listens(ctx, n.amqp); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, n.url()+"/api/overview", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the management API answered %s", response.Status)
	}
	return nil
}

func listens(ctx context.Context, port int) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", sandbox.Address(port))
	if err != nil {
		return err
	}
	return connection.Close()
}
