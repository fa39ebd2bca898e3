package mysql

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	usualVersion   = "8.4.2"
	mariaDBVersion = "mariadb"
)

// program is an installed MySQL or MariaDB.
type program struct {
	// label tells one program's cached data directories from another's.
	label                       string
	server, initializer         string
	initializeFlags, serveFlags []string
	// layoutFlags must be the same when a data directory is made and when it is served.
	layoutFlags []string
	environment []string
}

// IsMariaDB reports whether the environment asks for MariaDB rather than MySQL.
func IsMariaDB() bool {
	return strings.EqualFold(sandbox.Version(names.MySQL, usualVersion), mariaDBVersion)
}

func locate(ctx context.Context) (program, error) {
	if IsMariaDB() {
		return locateMariaDB(ctx)
	}
	version := sandbox.Pinned(sandbox.Version(names.MySQL, usualVersion), usualVersion, "8.0.33", "9.6.0")
	mysqld := sandbox.Program{Name: "mysqld", Package: "mysql-server", Version: version, VersionFlag: "--version"}
	server, err := mysqld.Locate(ctx)
	return program{
		label: "mysql-" + version, server: server, initializer: server,
		initializeFlags: []string{"--initialize-insecure"},
		serveFlags:      []string{"--mysqlx=OFF"},
		layoutFlags:     []string{"--loose-innodb-redo-log-capacity=8M", "--skip-innodb-doublewrite"},
	}, err
}

func locateMariaDB(ctx context.Context) (program, error) {
	found := program{
		initializeFlags: []string{"--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"},
		layoutFlags:     []string{"--innodb-log-file-size=8M"},
	}
	anyVersion := func(string) bool { return true }
	server, onPath := sandbox.Program{Name: "mariadbd", VersionFlag: "--version", Suitable: anyVersion}.OnPath(ctx)
	if !onPath {
		root, err := sandbox.UnpackDebian(ctx, "mariadb", "mariadb-server-core", "mariadb-server", "mariadb-client-core",
			"?or(?exact-name(libaio1),?exact-name(libaio1t64))", "liburing2", "libnuma1")
		if err != nil {
			return found, err
		}
		libraries, err := filepath.Glob(filepath.Join(root, "usr", "lib", "*-linux-gnu"))
		if err != nil {
			return found, err
		}
		server = filepath.Join(root, "usr", "sbin", "mariadbd")
		found.environment = []string{"LD_LIBRARY_PATH=" + strings.Join(libraries, ":")}
		found.serveFlags = []string{"--plugin-dir=" + filepath.Join(root, "usr", "lib", "mysql", "plugin")}
	}
	found.server = server
	found.initializer = filepath.Join(found.baseDir(), "bin", "mariadb-install-db")

	version, err := found.command(ctx, server, "--version").Output()
	if err != nil {
		return found, fmt.Errorf("running %s: %w", server, err)
	}
	found.label = "mariadb-" + sandbox.MinorVersion(strings.TrimPrefix(string(version), server))
	return found, nil
}

func (p program) baseDir() string {
	return filepath.Dir(filepath.Dir(p.server))
}

func (p program) command(ctx context.Context, path string, flags ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, path, flags...)
	command.Env = append(os.Environ(), p.environment...)
	return command
}

func (p program) storageFlags(data string, lowerCaseNames bool) []string {
	// With --no-defaults, MySQL would also ignore what SET PERSIST has written.
	flags := []string{
		"--defaults-file=" + os.DevNull, "--basedir=" + p.baseDir(), "--datadir=" + data,
		"--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=0",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--user=root")
	}
	if lowerCaseNames {
		flags = append(flags, "--lower-case-table-names=1")
	}
	return append(flags, p.layoutFlags...)
}

// pristineData returns a fresh data directory to copy. It is cached, because
// making one takes many times as long as starting the server.
func (p program) pristineData(ctx context.Context, lowerCaseNames bool) (string, error) {
	name := p.label + "-data"
	if lowerCaseNames {
		name += "-lower-case"
	}
	return sandbox.Install(ctx, name, func(data string) error {
		return sandbox.Run(p.command(ctx, p.initializer, append(p.storageFlags(data, lowerCaseNames), p.initializeFlags...)...))
	})
}
