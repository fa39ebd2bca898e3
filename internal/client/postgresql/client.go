// Package postgresql is a client for the objects inside a PostgreSQL server. It
// works as an administrator who is no superuser, and through a pooler in
// transaction mode: no setting, lock or borrowed role outlasts its transaction.
package postgresql

import (
	"cmp"
	"context"
	"crypto/sha256"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const oldestSupported = "14"

// Major versions that change what the client may say, as server_version_num has them.
const (
	version15 = 150000
	version16 = 160000
	version17 = 170000
	version18 = 180000
)

// Options are the settings that only PostgreSQL has.
type Options struct {
	// AssumeRole is the role to act as after logging in, if not empty.
	AssumeRole string
	// Disposable are the databases whose contents may be lost. What a role owns there does not stop its drop,
	// and goes to the database's owner.
	Disposable []string
}

// Client manages one server, in all its databases.
type Client struct {
	pool       *pool
	log        *slog.Logger
	database   string
	endpoint   client.Endpoint
	assumeRole string
	disposable []string
	password   client.PasswordFunc
	grantees   client.Locks
	untying    client.Locks
	// closed holds, for each database that this client has dropped, the privileges that public lacked on it.
	closed sync.Map
	// created holds the names of the databases that this client has made.
	created sync.Map
	// borrowing keeps a change of the client's own memberships apart from those that borrow.
	borrowing *semaphore.Weighted
	// naming keeps a rename apart from the changes that look roles up and then revoke by name.
	naming  sync.RWMutex
	session atomic.Pointer[session]

	// Callers that need the same at the same moment share one request.
	roleReads   client.Batcher[string, *Role]
	tiesReads   client.Batcher[string, tiesAnswer]
	rightsReads client.PerKey[string, client.Batcher[GrantTarget, scopeRights]]
	grantWrites client.PerKey[[sha256.Size]byte, writeQueue]
	renames     renames
}

var _ client.Client = (*Client)(nil)

// session is what Ping learns.
type session struct {
	version int
	product client.Product
	// login is the role that logs in, and role the one that it acts as.
	login, role string
	superuser   bool
	pooled      bool
	readsHashes bool
}

// New returns a client. It does not dial.
func New(settings client.Settings, options Options) (*Client, error) {
	config, err := parseConfig(settings)
	if err != nil {
		return nil, err
	}
	password := func(ctx context.Context) (string, error) { return settings.PasswordOr(ctx, config.Password) }
	return &Client{
		pool:       newPool(settings.MaxConnections, connector(config, password)),
		password:   password,
		borrowing:  semaphore.NewWeighted(allBorrowers),
		log:        settings.Log,
		database:   cmp.Or(config.Database, config.User),
		endpoint:   applicationEndpoint(config, settings.URL),
		disposable: options.Disposable,
		assumeRole: options.AssumeRole,
	}, nil
}

// Ping logs in and learns the server's version. Call it before anything else.
func (c *Client) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	var (
		learned session
		release string
	)
	err := c.withConn(ctx, "", func(conn *conn) error {
		batch := c.newBatch()
		batch.Queue(`SELECT current_setting('server_version_num')::int, session_user, current_user, rolsuper,
				has_table_privilege('pg_authid', 'SELECT'), pg_backend_pid(), current_setting('server_version')
			FROM pg_roles WHERE rolname = current_user`).QueryRow(func(row pgx.Row) error {
			var backend uint32
			err := row.Scan(&learned.version, &learned.login, &learned.role, &learned.superuser, &learned.readsHashes,
				&backend, &release)
			// A pooler greets its clients with a process number of its own making.
			learned.pooled = backend != conn.PgConn().PID()
			return err
		})
		return conn.SendBatch(ctx, batch).Close()
	})
	switch {
	case c.assumeRole != "" && hasCode(err, codeInvalidParameterValue, codeInsufficientPrivilege):
		return withRemedy(err,
			"assume_role must name a role that the login is a member of, with the SET option from PostgreSQL 16.")
	case err != nil:
		return err
	}
	if learned.product, err = client.NewProduct("PostgreSQL", release); err != nil {
		return err
	}
	if err := learned.product.CheckSupported(oldestSupported); err != nil {
		return err
	}
	c.session.Store(&learned)
	return nil
}

// Close ends the client's connections.
func (c *Client) Close() {
	c.pool.close()
}

// DefaultDatabase returns the database in the URL, which an empty database name stands for.
func (c *Client) DefaultDatabase() string {
	return c.database
}

// CurrentRole returns the role that the client acts as.
func (c *Client) CurrentRole() string {
	return c.known().role
}

// IsOwnRole reports whether the client logs in as the role or acts as it.
func (c *Client) IsOwnRole(name string) bool {
	return name == c.known().login || name == c.known().role
}

func (c *Client) known() session {
	if learned := c.session.Load(); learned != nil {
		return *learned
	}
	return session{}
}

func (c *Client) atLeast(version int) bool {
	return c.known().version >= version
}

// require refuses a feature that the server is too old for.
func (c *Client) require(version int, feature string) error {
	return c.known().product.Require(strconv.Itoa(version/10000), feature)
}
