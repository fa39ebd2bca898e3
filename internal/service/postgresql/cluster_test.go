package postgresql_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

// rolePassword is that of every role that a helper makes.
var rolePassword = rand.Text()

// cluster reaches a server with the raw driver. An empty database name is the default database.
type cluster struct {
	superuser *acctest.Suite
	box       *sandbox.Sandbox
	url       func(testing.TB) string
	// server is nil for the shared one.
	server *pgsandbox.Server

	once      sync.Once
	adminName string
}

// startCluster starts a server for one test.
func startCluster(t testing.TB, options pgsandbox.Options) *cluster {
	t.Helper()
	box := acctest.Sandbox(t)
	server, err := pgsandbox.Start(t.Context(), box, options)
	acctest.Must(t, err)
	return clusterOf(box, server)
}

func clusterOf(box *sandbox.Sandbox, server *pgsandbox.Server) *cluster {
	address := server.SuperuserURL()
	return &cluster{
		superuser: superuserSuite.At(address), box: box, url: func(testing.TB) string { return address }, server: server,
	}
}

// admin returns a role with CREATEROLE and CREATEDB. Its name is not one that sweepers take.
func (c *cluster) admin(t testing.TB) string {
	t.Helper()
	address := c.url(t)
	c.once.Do(func() {
		name := strings.Replace(acctest.Identifier(), "tf_acc", "admin", 1)
		c.exec(t, "", "CREATE ROLE %s LOGIN CREATEROLE CREATEDB PASSWORD '%s'", name, rolePassword)
		c.box.Defer(func() { _ = run(address, "DROP ROLE "+name) })
		c.adminName = name
	})
	return c.adminName
}

func (c *cluster) adminURL(t testing.TB) string {
	t.Helper()
	return c.loginURL(t, c.admin(t), rolePassword, "")
}

// suite is the provider as this server's administrator.
func (c *cluster) suite() *acctest.Suite { return c.superuser.As(c.adminURL) }

// loginURL returns the server's URL for another login, or for the superuser if that is empty.
func (c *cluster) loginURL(t testing.TB, role, password, database string) string {
	t.Helper()
	address, err := url.Parse(c.url(t))
	acctest.Must(t, err)
	if role != "" {
		address.User = url.UserPassword(role, password)
	}
	if database != "" {
		address.Path = "/" + database
	}
	return address.String()
}

// exec runs statements as the superuser, after formatting them. Several are one transaction.
func (c *cluster) exec(t testing.TB, database, format string, args ...any) {
	t.Helper()
	c.execAs(t, "", database, format, args...)
}

// execAs is exec for a role that a helper made.
func (c *cluster) execAs(t testing.TB, role, database, format string, args ...any) {
	t.Helper()
	acctest.Must(t, c.try(t, role, database, format, args...))
}

// try is execAs that returns the error.
func (c *cluster) try(t testing.TB, role, database, format string, args ...any) error {
	t.Helper()
	return run(c.loginURL(t, role, rolePassword, database), fmt.Sprintf(format, args...))
}

// rows returns a query's rows as psql -At prints them, with "|" between the columns.
func (c *cluster) rows(t testing.TB, database, format string, args ...any) []string {
	t.Helper()
	rows, err := query(c.loginURL(t, "", "", database), fmt.Sprintf(format, args...))
	acctest.Must(t, err)
	return rows
}

// expect demands a query's rows, joined with "; ".
func (c *cluster) expect(t testing.TB, want, database, format string, args ...any) {
	t.Helper()
	if got := strings.Join(c.rows(t, database, format, args...), "; "); got != want {
		t.Errorf("%s\n got: %s\nwant: %s", fmt.Sprintf(format, args...), got, want)
	}
}

// check is expect for a test step.
func (c *cluster) check(t testing.TB, want, database, format string, args ...any) resource.TestCheckFunc {
	return func(*terraform.State) error {
		t.Helper()
		c.expect(t, want, database, format, args...)
		return nil
	}
}

// major returns the server's major version.
func (c *cluster) major(t testing.TB) int {
	t.Helper()
	major, err := strconv.Atoi(c.rows(t, "", "SELECT current_setting('server_version_num')::int / 10000")[0])
	acctest.Must(t, err)
	return major
}

// newDatabase makes a database that the administrator owns, until the test ends.
func (c *cluster) newDatabase(t testing.TB) string {
	t.Helper()
	name := acctest.Identifier()
	c.execAs(t, c.admin(t), "", "CREATE DATABASE %s", name)
	t.Cleanup(func() { c.exec(t, "", "DROP DATABASE IF EXISTS %s WITH (FORCE)", name) })
	return name
}

// newRole has the administrator make a role that can log in, until the test ends.
// Make it before the databases that will refer to it, so that they are dropped first.
func (c *cluster) newRole(t testing.TB) string {
	t.Helper()
	name := acctest.Identifier()
	c.execAs(t, c.admin(t), "", "CREATE ROLE %s LOGIN PASSWORD '%s'", name, rolePassword)
	t.Cleanup(func() { c.exec(t, "", "DROP ROLE IF EXISTS %s", name) })
	return name
}

// client returns the provider's client, logged in as the administrator.
func (c *cluster) client(t testing.TB) *postgresql.Client {
	t.Helper()
	return connect(t, client.NewSettings(c.adminURL(t)), postgresql.Options{})
}

func connect(t testing.TB, settings client.Settings, options postgresql.Options) *postgresql.Client {
	t.Helper()
	connected, err := postgresql.New(settings, options)
	acctest.Must(t, err)
	t.Cleanup(connected.Close)
	acctest.Must(t, connected.Ping(t.Context()))
	return connected
}

// openSession logs in with the raw driver, until the test ends.
func openSession(t testing.TB, address string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), address)
	acctest.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func run(address, sql string) error {
	_, err := query(address, sql)
	return err
}

// query outlives a test's context, so that cleanups can use it.
func query(address, sql string) ([]string, error) {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, address)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sql, err)
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		columns := make([]string, len(row))
		for i, column := range row {
			columns[i] = string(column)
		}
		rows = append(rows, strings.Join(columns, "|"))
	}
	return rows, nil
}
