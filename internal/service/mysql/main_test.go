package mysql_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mysql"
)

var (
	// asRoot is for what a cloud's administrator may not do.
	asRoot = acctest.NewSuite(service.ServicePackage(), mysqlsandbox.Service)
	// suite logs in as a cloud's administrator.
	suite = asRoot.As(func(t testing.TB) string { return shared(t).adminURL })
)

func TestMain(m *testing.M) { asRoot.Main(m) }

// server is a server as root's raw driver sees it.
type server struct {
	t                 testing.TB
	db                *sql.DB
	rootURL, adminURL string
	mariaDB           bool
}

// sharedAdministrator is made once for each run. Its name is not one that sweepers take.
var sharedAdministrator struct {
	sync.Once
	url string
	err error
}

// shared returns the server that most tests use.
func shared(t testing.TB) server {
	t.Helper()
	s := inspect(t, asRoot.URL(t))
	admin := &sharedAdministrator
	admin.Do(func() {
		name := strings.Replace(acctest.Identifier(), "tf_acc", "admin", 1)
		admin.url, admin.err = mysqlsandbox.CreateAdministrator(context.Background(), s.rootURL, name)
		asRoot.Sandbox().Defer(func() {
			if db, err := mysqlsandbox.Open(s.rootURL); err == nil {
				_, _ = db.ExecContext(context.Background(), "DROP USER IF EXISTS ?", name)
				_ = db.Close()
			}
		})
	})
	acctest.Must(t, admin.err)
	s.adminURL = admin.url
	return s
}

// private starts a server for one test, with the administrator "admin".
func private(t testing.TB, options mysqlsandbox.Options) (server, *mysqlsandbox.Server) {
	t.Helper()
	started, err := mysqlsandbox.Start(t.Context(), acctest.Sandbox(t), options)
	acctest.Must(t, err)
	s := inspect(t, started.URL)
	s.adminURL, err = mysqlsandbox.CreateAdministrator(t.Context(), started.URL, "admin")
	acctest.Must(t, err)
	return s, started
}

func inspect(t testing.TB, rootURL string) server {
	t.Helper()
	s := server{t: t, db: open(t, rootURL), rootURL: rootURL}
	s.mariaDB = strings.Contains(s.value("SELECT VERSION()"), "MariaDB")
	return s
}

func open(t testing.TB, address string) *sql.DB {
	t.Helper()
	db, err := mysqlsandbox.Open(address)
	acctest.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// connect returns our own client.
func connect(t testing.TB, address string) *mysql.Client {
	t.Helper()
	c, err := mysql.New(client.NewSettings(address))
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	acctest.Must(t, c.Ping(t.Context()))
	return c
}

// pick returns what suits the server.
func (s server) pick(onMySQL, onMariaDB string) string {
	if s.mariaDB {
		return onMariaDB
	}
	return onMySQL
}

// asAdmin runs statements as the administrator, who on MariaDB can manage only the roles that it made.
func (s server) asAdmin() server {
	s.db = open(s.t, s.adminURL)
	return s
}

func (s server) try(format string, args ...any) error {
	_, err := s.db.ExecContext(context.Background(), fmt.Sprintf(format, args...))
	return err
}

func (s server) exec(format string, args ...any) {
	s.t.Helper()
	acctest.Must(s.t, s.try(format, args...))
}

// column returns the first column of a query.
func (s server) column(format string, args ...any) []string {
	s.t.Helper()
	rows, err := s.db.QueryContext(context.Background(), fmt.Sprintf(format, args...))
	acctest.Must(s.t, err)
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value sql.NullString
		acctest.Must(s.t, rows.Scan(&value))
		values = append(values, value.String)
	}
	acctest.Must(s.t, rows.Err())
	return values
}

func (s server) value(format string, args ...any) string {
	s.t.Helper()
	return strings.Join(s.column(format, args...), "\n")
}

func (s server) expect(want, format string, args ...any) {
	s.t.Helper()
	if got := s.value(format, args...); got != want {
		s.t.Fatalf("%s gives %q, want %q", fmt.Sprintf(format, args...), got, want)
	}
}

var grantNoise = regexp.MustCompile("`| (TO|FOR) `[^`]*`(@`[^`]*`)?( IDENTIFIED BY PASSWORD '[^']*')?")

// grants returns the lines of SHOW GRANTS, sorted, without their grantee, their quotes and the one that grants nothing.
func (s server) grants(account string) []string {
	s.t.Helper()
	var lines []string
	for _, line := range s.column("SHOW GRANTS FOR %s", account) {
		if line = strings.TrimPrefix(grantNoise.ReplaceAllString(line, ""), "GRANT "); line != "USAGE ON *.*" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func (s server) expectGrants(account string, want ...string) {
	s.t.Helper()
	slices.Sort(want)
	if got := s.grants(account); !slices.Equal(got, want) {
		s.t.Fatalf("%s holds %q, want %q", account, got, want)
	}
}

// urlOf returns the URL of another login.
func (s server) urlOf(user, password string) string {
	s.t.Helper()
	address, err := url.Parse(s.rootURL)
	acctest.Must(s.t, err)
	address.User = url.UserPassword(user, password)
	return address.String()
}

// runAs logs in afresh and runs a statement.
func (s server) runAs(user, password, statement string) error {
	db, err := mysqlsandbox.Open(s.urlOf(user, password))
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(context.Background(), statement)
	return err
}

// expectLogin demands that the first passwords work, and the rest are refused.
func (s server) expectLogin(user string, working int, passwords ...string) {
	s.t.Helper()
	for i, password := range passwords {
		err := s.runAs(user, password, "DO 1")
		if i < working && err != nil || i >= working && !strings.Contains(fmt.Sprint(err), "Access denied") {
			s.t.Fatalf("logging in as %s with password %d, of which %d must work: %v", user, i, working, err)
		}
	}
}

// user makes a user with the password "secret", which goes when the test ends.
func (s server) user() string {
	s.t.Helper()
	name := acctest.Identifier()
	s.exec("CREATE USER %s IDENTIFIED BY 'secret'", name)
	s.t.Cleanup(func() { s.exec("DROP USER IF EXISTS %s", name) })
	return name
}

// role makes a role that the administrator may grant.
func (s server) role() string {
	s.t.Helper()
	name := acctest.Identifier()
	s.asAdmin().exec("CREATE ROLE %s", name)
	s.t.Cleanup(func() { s.exec("DROP ROLE IF EXISTS %s", name) })
	return name
}

// database makes a database with the table orders.
func (s server) database() string {
	s.t.Helper()
	name := acctest.Identifier()
	s.exec("CREATE DATABASE %[1]s; CREATE TABLE %[1]s.orders (id int PRIMARY KEY, Total int, `a, b` int)", name)
	s.t.Cleanup(func() { s.exec("DROP DATABASE IF EXISTS %s", name) })
	return name
}

func errorOf[T any](_ T, err error) error { return err }

// exact returns how the server stores a grant on one database alone.
func exact(database string) string { return strings.ReplaceAll(database, "_", `\_`) }

// runSteps is for a test that calls t.Parallel before it makes its fixtures, which the test of the sweepers would take.
func runSteps(t *testing.T, checkDestroy resource.TestCheckFunc, steps ...resource.TestStep) {
	t.Helper()
	resource.Test(t, suite.TestCase(t, checkDestroy, steps...))
}

// check makes a step's check of assertions that fail the test themselves.
func check(assertions func()) resource.TestCheckFunc {
	return func(*terraform.State) error {
		assertions()
		return nil
	}
}
