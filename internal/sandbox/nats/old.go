package nats

import (
	"context"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// StartOld starts the nats-server on PATH, or else Debian's, which is older than the embedded one. It returns its URL.
func StartOld(ctx context.Context, box *sandbox.Sandbox) (string, error) {
	const name = "nats-server"
	program, err := exec.LookPath(name)
	if err != nil {
		prefix, err := sandbox.UnpackDebian(ctx, name, name)
		if err != nil {
			return "", err
		}
		program = filepath.Join(prefix, "usr", "sbin", name)
	}
	dir, err := box.Dir("nats")
	if err != nil {
		return "", err
	}
	port, err := box.Port()
	if err != nil {
		return "", err
	}
	command := exec.Command(program,
		"--addr", sandbox.Host, "--port", strconv.Itoa(port), "--jetstream", "--store_dir", dir)
	process, err := box.Start(command, syscall.SIGKILL)
	if err != nil {
		return "", err
	}
	return "nats://" + sandbox.Address(port), process.Await(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", sandbox.Address(port))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}
