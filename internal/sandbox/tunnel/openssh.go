package tunnel

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// daemon is who sshd runs as in place of root, where it would need a system user and
// directory of its own. It cannot be nobody, whom systemd reports as locked.
const daemon = 1

var openSSH = sandbox.Program{Name: "sshd", Package: "openssh", Version: "10.2p1"}

// StartOpenSSH starts OpenSSH's own sshd, which forwards to the loopback address target and does nothing else.
func StartOpenSSH(ctx context.Context, box *sandbox.Sandbox, target string) (Access, error) {
	sshd, err := openSSH.Locate(ctx)
	if err != nil {
		return Access{}, err
	}
	uid := os.Geteuid()
	if uid == 0 {
		uid = daemon
	}
	account, err := user.LookupId(fmt.Sprint(uid))
	if err != nil {
		return Access{}, err
	}
	access, err := newAccess(account.Username)
	if err != nil {
		return access, err
	}
	port, err := box.Port()
	if err != nil {
		return access, err
	}
	access.Host = sandbox.Address(port)
	dir, err := box.Dir("sshd")
	if err != nil {
		return access, err
	}

	config := fmt.Sprintf("ListenAddress %s\nHostKey %[2]s/host_key\nAuthorizedKeysFile %[2]s/authorized_keys\n"+
		"PermitOpen %s\nPidFile none\nStrictModes no\nPasswordAuthentication no\n"+
		"KbdInteractiveAuthentication no\nMaxSessions 0\nPerSourcePenalties no\n", access.Host, dir, target)
	for name, content := range map[string]string{
		"config": config, "host_key": access.HostKey.Private, "authorized_keys": access.UserKey.Public,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return access, err
		}
		if err := os.Chown(filepath.Join(dir, name), uid, -1); err != nil {
			return access, err
		}
	}
	if err := os.Chown(dir, uid, -1); err != nil {
		return access, err
	}

	command := exec.Command(sshd, "-D", "-e", "-f", filepath.Join(dir, "config"))
	if uid != os.Geteuid() {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: daemon, Gid: daemon}}
	}
	process, err := box.Start(command, syscall.SIGTERM)
	if err != nil {
		return access, err
	}
	return access, process.Await(ctx, func(context.Context) error {
		conn, err := net.Dial("tcp", access.Host)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}
