package postgresql

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// StartPgBouncer starts a pooler in transaction mode for all of a server's databases.
// It admits the superuser, and the logins that passwords has by name.
func StartPgBouncer(
	ctx context.Context, box *sandbox.Sandbox, server *Server, passwords map[string]string,
) (*Server, error) {
	command, err := pgBouncerCommand(ctx)
	if err != nil {
		return nil, err
	}
	port, err := box.Port()
	if err != nil {
		return nil, err
	}
	dir, err := box.Dir("pgbouncer")
	if err != nil {
		return nil, err
	}
	users := userLine(Superuser, server.Password)
	for name, password := range passwords {
		users += userLine(name, password)
	}
	// A pooler keeps idle connections for each database, and must let go of them
	// soon if the server admits fewer than there are databases.
	configuration := fmt.Sprintf(`[databases]
* = host=%[1]s port=%[2]d
[pgbouncer]
listen_addr = %[1]s
listen_port = %[3]d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
max_user_connections = 20
server_login_retry = 0`, sandbox.Host, server.Port, port)
	if err := writeFiles(dir, map[string]string{"users.txt": users, "pgbouncer.ini": configuration}); err != nil {
		return nil, err
	}
	if err := handOver(dir); err != nil {
		return nil, err
	}

	pooler := &Server{Bin: server.Bin, Port: port, Password: server.Password}
	if pooler.Process, err = box.Start(unprivileged(command, dir), syscall.SIGKILL); err != nil {
		return nil, err
	}
	return pooler, pooler.Await(ctx, pooler.logIn)
}

func userLine(name, password string) string {
	escape := strings.NewReplacer(`"`, `""`).Replace
	return `"` + escape(name) + `" "` + escape(password) + "\"\n"
}

// pgBouncerCommand falls back on Debian's package, as conda-forge has none.
func pgBouncerCommand(ctx context.Context) (*exec.Cmd, error) {
	lasting := context.WithoutCancel(ctx)
	if path, err := exec.LookPath("pgbouncer"); err == nil {
		return exec.CommandContext(lasting, path, "pgbouncer.ini"), nil
	}
	prefix, err := sandbox.UnpackDebian(ctx, "pgbouncer", "pgbouncer",
		`?and(?name(^libc-?ares2$),?not(?virtual))`, `?and(?name(^libevent-2\.1-7),?not(?virtual))`)
	if err != nil {
		return nil, err
	}
	libraries, err := filepath.Glob(filepath.Join(prefix, "usr", "lib", "*-linux-gnu"))
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(lasting, filepath.Join(prefix, "usr", "sbin", "pgbouncer"), "pgbouncer.ini")
	command.Env = append(os.Environ(), "LD_LIBRARY_PATH="+strings.Join(libraries, string(filepath.ListSeparator)))
	return command, nil
}
