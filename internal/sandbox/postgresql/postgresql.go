// Package postgresql starts PostgreSQL servers, and PgBouncer in front of them.
package postgresql

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	// Superuser is the name of the role that a new server has, and of its database.
	Superuser = "postgres"

	usualVersion = "18"
	// nobody runs the programs when we are root, which they refuse to be.
	nobody = 65534
)

var pins = []string{"14.23", "16.14", "18.6"}

// Service starts the usual server.
var Service = sandbox.Service{
	Service: names.PostgreSQL,
	Start: func(ctx context.Context, box *sandbox.Sandbox) (string, error) {
		server, err := Start(ctx, box, Options{})
		if err != nil {
			return "", err
		}
		return server.SuperuserURL(), nil
	},
}

// Options describe a special server.
type Options struct {
	// Version is such as "14". By default it is the one that the environment asks for.
	Version string
	// Settings are parameters such as "max_connections=30", which win over the usual ones.
	Settings []string
	// HBA are lines that go at the top of pg_hba.conf.
	HBA []string
	// Authority turns TLS on. It issues the server's certificate and is trusted for clients'.
	Authority *sandbox.Authority
}

// Server is a running server.
type Server struct {
	*sandbox.Process
	// Bin is the directory of its programs.
	Bin  string
	Port int
	// Password is the superuser's.
	Password string
}

// URL returns the address of one database for one login.
func (s *Server) URL(user, password, database string) string {
	address := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(user, password),
		Host:     sandbox.Address(s.Port),
		Path:     "/" + database,
		RawQuery: "sslmode=disable",
	}
	return address.String()
}

// SuperuserURL returns the address of the first database for the superuser.
func (s *Server) SuperuserURL() string {
	return s.URL(Superuser, s.Password, Superuser)
}

// Bin returns the directory of the programs of one version, or of the usual one if that is empty.
func Bin(ctx context.Context, version string) (string, error) {
	version = sandbox.Pinned(cmp.Or(version, sandbox.Version(names.PostgreSQL, usualVersion)), pins...)
	major := regexp.MustCompile(`\d+`).FindString
	path, err := sandbox.Program{
		Name: "postgres", Package: "postgresql", Version: version, VersionFlag: "--version",
		Suitable: func(output string) bool { return major(output) == major(version) },
	}.Locate(ctx)
	return filepath.Dir(path), err
}

// Start starts a server with a data directory of its own.
func Start(ctx context.Context, box *sandbox.Sandbox, options Options) (*Server, error) {
	bin, err := Bin(ctx, options.Version)
	if err != nil {
		return nil, err
	}
	port, err := box.Port()
	if err != nil {
		return nil, err
	}
	dir, err := box.Dir("postgresql")
	if err != nil {
		return nil, err
	}
	server := &Server{Bin: bin, Port: port, Password: rand.Text()}
	if err := server.initialize(ctx, dir, options); err != nil {
		return nil, err
	}

	arguments := []string{"-D", filepath.Join(dir, "data"), "-p", strconv.Itoa(port)}
	command := unprivileged(exec.CommandContext(context.WithoutCancel(ctx), filepath.Join(bin, "postgres"),
		arguments...), dir)
	if server.Process, err = box.Start(command, syscall.SIGQUIT); err != nil {
		return nil, err
	}
	return server, server.Await(ctx, server.logIn)
}

// initialize fills dir.
func (s *Server) initialize(ctx context.Context, dir string, options Options) error {
	hba := append(slices.Clone(options.HBA), "host all all "+sandbox.Host+"/32 scram-sha-256",
		"host replication all "+sandbox.Host+"/32 scram-sha-256")
	if err := writeFiles(dir, map[string]string{"password": s.Password, "hba.conf": strings.Join(hba, "\n")}); err != nil {
		return err
	}
	settings := []string{
		"listen_addresses=" + sandbox.Host, "unix_socket_directories=", "hba_file=" + filepath.Join(dir, "hba.conf"),
		"fsync=off", "full_page_writes=off", "shared_buffers=32MB", "dynamic_shared_memory_type=mmap", "max_connections=200",
		"wal_level=logical", "max_replication_slots=40", "max_wal_senders=20", "max_logical_replication_workers=16",
		"max_worker_processes=24",
	}
	if options.Authority != nil {
		files, err := options.Authority.WriteServerFiles(dir)
		if err != nil {
			return err
		}
		settings = append(settings, "ssl=on", "ssl_ca_file="+files.Authority, "ssl_cert_file="+files.Certificate,
			"ssl_key_file="+files.Key)
	}
	if err := handOver(dir); err != nil {
		return err
	}
	initdb := exec.CommandContext(ctx, filepath.Join(s.Bin, "initdb"), "--pgdata=data",
		"--username="+Superuser, "--pwfile=password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")
	if err := sandbox.Run(unprivileged(initdb, dir)); err != nil {
		return err
	}
	return configure(filepath.Join(dir, "data", "postgresql.conf"), append(settings, options.Settings...))
}

// configure appends settings to the server's file. On its command line, they would win over ALTER SYSTEM.
func configure(file string, settings []string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		content = append(content, name+" = '"+strings.ReplaceAll(value, "'", "''")+"'\n"...)
	}
	return os.WriteFile(file, content, 0o600)
}

func (s *Server) logIn(ctx context.Context) error {
	conn, err := pgconn.Connect(ctx, s.SuperuserURL())
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// handOver gives a directory to the user whom unprivileged runs programs as.
func handOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, os.Lchown(path, nobody, nobody))
	})
}

func unprivileged(command *exec.Cmd, dir string) *exec.Cmd {
	command.Dir = dir
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}
