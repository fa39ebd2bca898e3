// Package mysql starts MySQL or MariaDB in a sandbox.
package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	driver "github.com/go-sql-driver/mysql"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Service starts the usual server.
var Service = sandbox.Service{
	Service: names.MySQL,
	Start: func(ctx context.Context, box *sandbox.Sandbox) (string, error) {
		server, err := Start(ctx, box, Options{})
		if err != nil {
			return "", err
		}
		return server.URL, nil
	},
}

// Options describe a server that differs from the usual one.
type Options struct {
	// LowerCaseNames sets lower_case_table_names=1, which is fixed when the data directory is made.
	LowerCaseNames bool
	// Authority, if set, issues the server's certificate and is trusted for clients' certificates.
	Authority *sandbox.Authority
	// Flags are added to the server's command line.
	Flags []string
}

// Server is a running server.
type Server struct {
	// URL logs in as root, who has no password.
	URL string

	box     *sandbox.Sandbox
	program program
	flags   []string
	process *sandbox.Process
}

// Start starts the version that DATATIER_TEST_MYSQL_VERSION names: "8.0", "8.4"
// (the default), "9" or "mariadb".
func Start(ctx context.Context, box *sandbox.Sandbox, options Options) (*Server, error) {
	program, err := locate(ctx)
	if err != nil {
		return nil, err
	}
	pristine, err := program.pristineData(ctx, options.LowerCaseNames)
	if err != nil {
		return nil, err
	}
	dir, err := box.Dir(names.MySQL.Name)
	if err != nil {
		return nil, err
	}
	data := filepath.Join(dir, "data")
	if err := os.CopyFS(data, os.DirFS(pristine)); err != nil {
		return nil, err
	}
	port, err := box.Port()
	if err != nil {
		return nil, err
	}

	flags := append(program.storageFlags(data, options.LowerCaseNames),
		"--bind-address="+sandbox.Host, fmt.Sprint("--port=", port),
		"--socket="+filepath.Join(dir, "socket"), "--pid-file="+filepath.Join(dir, "pid"),
		"--skip-log-bin", "--performance-schema=OFF")
	flags = append(flags, program.serveFlags...)
	if options.Authority != nil {
		files, err := options.Authority.WriteServerFiles(dir)
		if err != nil {
			return nil, err
		}
		flags = append(flags, "--ssl-ca="+files.Authority, "--ssl-cert="+files.Certificate, "--ssl-key="+files.Key)
	}
	server := &Server{
		URL:     "mysql://root@" + sandbox.Address(port),
		box:     box,
		program: program,
		flags:   append(flags, options.Flags...),
	}
	return server, server.run(ctx)
}

// Restart stops the server and starts it again with the same data and port.
func (s *Server) Restart(ctx context.Context) error {
	s.process.Stop()
	return s.run(ctx)
}

// Output returns what the server has logged since it last started.
func (s *Server) Output() string {
	return s.process.Output()
}

func (s *Server) run(ctx context.Context) error {
	db, err := Open(s.URL)
	if err != nil {
		return err
	}
	defer db.Close()
	// The server must outlive ctx: the sandbox stops it.
	command := s.program.command(context.WithoutCancel(ctx), s.program.server, s.flags...)
	if s.process, err = s.box.Start(command, syscall.SIGTERM); err != nil {
		return err
	}
	return s.process.Await(ctx, db.PingContext)
}

// Open returns the raw driver's pool for a URL. It takes several statements at
// once, and uses TLS unverified where the server offers it.
func Open(address string) (*sql.DB, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	// The driver would take an empty address for whatever listens on the local port 3306.
	if parsed.Hostname() == "" {
		return nil, errors.New("the URL names no host")
	}
	config := driver.NewConfig()
	config.Addr, config.User = parsed.Host, parsed.User.Username()
	config.Passwd, _ = parsed.User.Password()
	config.TLSConfig, config.Logger = "preferred", &driver.NopLogger{}
	config.MultiStatements, config.InterpolateParams = true, true
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}
