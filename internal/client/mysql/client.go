// Package mysql is a client for MySQL and MariaDB. It keeps their differences to itself.
package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The oldest versions that are supported: the first that have all that a user can be given here.
const (
	oldestMySQL   = "8.0.21"
	oldestMariaDB = "10.5.2"
)

// prepareSession frees our statements from the server's defaults. Literals rely on
// the SQL mode, without which MariaDB's GRANT also creates passwordless users, and
// a lock would otherwise be awaited for a year. MariaDB skips the last statement.
const prepareSession = `SET NAMES utf8mb4, autocommit = 1, lock_wait_timeout = 15,
	sql_select_limit = 18446744073709551615,
	sql_mode = IF(VERSION() LIKE '%MariaDB%', 'NO_AUTO_CREATE_USER', ''); /*!80000 SET ROLE ALL */`

// Client manages one server. Ping must succeed before any other request.
type Client struct {
	pool *sql.DB
	// database is the URL's, in which users' statements run unless they name another.
	database string
	password client.PasswordFunc
	endpoint client.Endpoint
	server   atomic.Pointer[Server]
	// seesSessions is set once the login is known to hold PROCESS, which the client never revokes from itself.
	seesSessions atomic.Bool
	// endsSessions is set once the login is known to be able to kill other users' connections.
	endsSessions atomic.Bool
	// lookups and definers put the concurrent reads of different resources into one request.
	lookups  client.Batcher[question, error]
	definers client.Batcher[Account, []Definition]
	// accounts makes reading an account's rights and changing them one step.
	accounts client.Locks
	// naming keeps grants still while partial_revokes changes the form in which they are stored.
	naming sync.RWMutex
}

var _ client.Client = (*Client)(nil)

// New returns a client that has not connected yet.
func New(settings client.Settings) (*Client, error) {
	config, database, err := parseURL(settings)
	if err != nil {
		return nil, err
	}
	fromURL := config.Passwd
	password := func(ctx context.Context) (string, error) { return settings.PasswordOr(ctx, fromURL) }
	err = config.Apply(mysqldriver.BeforeConnect(func(ctx context.Context, config *mysqldriver.Config) (err error) {
		config.Passwd, err = password(ctx)
		return err
	}))
	if err != nil {
		return nil, err
	}
	plain, err := mysqldriver.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector{plain})
	pool.SetMaxOpenConns(settings.MaxConnections)
	pool.SetMaxIdleConns(settings.MaxConnections)
	return &Client{pool: pool, database: database, password: password, endpoint: endpointOf(config)}, nil
}

// Endpoint says where applications reach the server: where the client does, and with TLS if the client demands it.
func (c *Client) Endpoint() client.Endpoint {
	return c.endpoint
}

// Close ends the client's connections.
func (c *Client) Close() {
	_ = c.pool.Close()
}

// Server is what a client learns when it first connects.
type Server struct {
	// Version is the server's own text, such as "8.4.2" or "10.11.19-MariaDB-0+deb12u1".
	Version string
	Product client.Product
	MariaDB bool
	// LowerCaseNames is set where the names of databases and tables ignore case.
	LowerCaseNames bool
	// Login is the account that the client is logged in to.
	Login Account

	// roles are the login's active ones, and those that they hold.
	roles []string
	// privileges are those that the server knows, dynamic ones included.
	privileges []string
}

// Server describes the server that Ping reached.
func (c *Client) Server() *Server {
	return c.server.Load()
}

// Ping logs in and learns which server this is.
func (c *Client) Ping(ctx context.Context) error {
	const describe = "SELECT VERSION(), @@lower_case_table_names > 0, CURRENT_USER(), COALESCE(CURRENT_ROLE(), '')"
	var activeRoles string
	server, err := client.First(query(ctx, c, describe, func(rows *sql.Rows) (server Server, err error) {
		var login string
		err = rows.Scan(&server.Version, &server.LowerCaseNames, &login, &activeRoles)
		if at := strings.LastIndex(login, "@"); at >= 0 {
			server.Login = UserAccount(login[:at], login[at+1:])
		}
		server.MariaDB = strings.Contains(server.Version, "MariaDB")
		return server, err
	}), "the server's description")
	if hasCode(err, codeNoSuchRoutine, codeNoDatabaseSelected) {
		return client.Errorf(client.ErrUnsupported, "the server has no roles").
			WithRemedy("Use MySQL %s, MariaDB %s or a later version.", oldestMySQL, oldestMariaDB)
	}
	if err != nil {
		return err
	}
	if server.Product, err = supportedProduct(server.Version); err != nil {
		return err
	}
	if server.privileges, err = c.knownPrivileges(ctx); err != nil {
		return err
	}
	if server.roles, err = c.inheritedRoles(ctx, &server, activeRoles); err != nil {
		return err
	}
	c.server.Store(&server)
	return nil
}

func supportedProduct(version string) (client.Product, error) {
	name, oldest := "MySQL", oldestMySQL
	if strings.Contains(version, "MariaDB") {
		// A proxy may pass on the prefix that MariaDB's handshake has for old replicas.
		name, oldest, version = "MariaDB", oldestMariaDB, strings.TrimPrefix(version, "5.5.5-")
	}
	product, err := client.NewProduct(name, version)
	if err != nil {
		return product, err
	}
	return product, product.CheckSupported(oldest)
}

// IsReadOnly reports whether the server refuses writes now.
func (c *Client) IsReadOnly(ctx context.Context) (bool, error) {
	value, err := queryValue[string](ctx, c, "SELECT @@global.read_only")
	return !sameSetting(value, "OFF"), err
}

// FoldName returns the name of a database or table as the server compares it.
func (s *Server) FoldName(name string) string {
	if s.LowerCaseNames {
		return strings.ToLower(name)
	}
	return name
}

// connector opens connections that are ready for our statements.
type connector struct {
	driver.Connector
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	connection, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, classifyLogin(err)
	}
	err = errors.ErrUnsupported
	if execer, ok := connection.(driver.ExecerContext); ok {
		_, err = execer.ExecContext(ctx, prepareSession, nil)
	}
	if err != nil {
		_ = connection.Close()
		return nil, classify(err)
	}
	return connection, nil
}
