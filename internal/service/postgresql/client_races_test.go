package postgresql_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQLClient_membershipGrantedWhileBorrowingStays(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	c := s.client(t)
	var changes errgroup.Group
	for i := range 20 {
		changes.Go(func() error {
			if i == 10 {
				return c.GrantMembership(t.Context(), s.owner, s.admin(t), postgresql.MembershipOptions{})
			}
			return c.CreateSchema(t.Context(), postgresql.Schema{Database: s.database, Name: fmt.Sprint("s", i), Owner: s.owner})
		})
	}
	acctest.Must(t, changes.Wait())
	s.expect(t, "t", "", "SELECT pg_has_role('%s', '%s', 'USAGE')", s.admin(t), s.owner)
}

// interfering returns a client that calls interfere once, just before it sends a statement with that text.
func interfering(t *testing.T, text string, interfere func()) *postgresql.Client {
	t.Helper()
	settings, once := client.NewSettings(shared.adminURL(t)), sync.OnceFunc(interfere)
	dial := settings.Dial
	settings.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		socket, err := dial(ctx, network, address)
		return writeWatcher{socket, text, once}, err
	}
	return connect(t, settings, postgresql.Options{})
}

type writeWatcher struct {
	net.Conn
	text string
	seen func()
}

func (w writeWatcher) Write(data []byte) (int, error) {
	if strings.Contains(string(data), w.text) {
		w.seen()
	}
	return w.Conn.Write(data)
}

func TestAccPostgreSQLClient_tableDroppedDuringARevocationIsNotSuccess(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	c := interfering(t, "REVOKE SELECT", func() { s.exec(t, s.database, "DROP TABLE app.items") })
	acctest.Must(t, c.ApplyGrant(t.Context(), nil, s.tableGrant("SELECT")))
	if err := c.RevokeGrant(t.Context(), s.tableGrant("SELECT")); !errors.Is(err, client.ErrBusy) ||
		errors.Is(err, client.ErrNotFound) {
		t.Errorf("got %v, want an error that is tried again", err)
	}
}

func TestAccPostgreSQLClient_columnGrantSurvivesAConcurrentRevocation(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	c, columns := s.client(t), s.tableGrant("SELECT")
	columns.ObjectType, columns.Objects, columns.Columns = postgresql.ObjectColumn, []string{"orders"}, []string{"total"}
	for range 10 {
		acctest.Must(t, c.ApplyGrant(t.Context(), nil, s.tableGrant("SELECT")))
		var changes errgroup.Group
		changes.Go(func() error { return c.ApplyGrant(t.Context(), nil, columns) })
		changes.Go(func() error { return c.RevokeGrant(t.Context(), s.tableGrant("SELECT")) })
		acctest.Must(t, changes.Wait())
		s.execAs(t, s.role, s.database, "SELECT total FROM app.orders")
		acctest.Must(t, c.RevokeGrant(t.Context(), columns))
	}
}

func TestAccPostgreSQLClient_roleCannotLogInWhileItIsDropped(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	openSession(t, s.loginURL(t, s.owner, rolePassword, ""))
	c := interfering(t, "REASSIGN OWNED", func() {
		acctest.ExpectError(t, s.try(t, s.owner, "", "SELECT"), "not permitted to log in")
	})
	acctest.ExpectError(t, c.DropRole(t.Context(), s.owner, postgresql.DropRoleOptions{ReassignTo: s.owner}),
		"cannot inherit its own objects")

	// The administrator cannot hand anything to a superuser.
	superuser := s.rows(t, "", "SELECT session_user")[0]
	if err := c.DropRole(t.Context(), s.owner, postgresql.DropRoleOptions{ReassignTo: superuser}); !errors.Is(err,
		client.ErrPermission) {
		t.Errorf("got %v, want a refusal", err)
	}
	s.execAs(t, s.owner, s.database, "SELECT FROM app.orders")
}

func TestAccPostgreSQLClient_databaseCreatedThroughAPoolerIsTheAssumedRoles(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	server.exec(t, "",
		"CREATE ROLE dba CREATEROLE CREATEDB; CREATE ROLE ann LOGIN CREATEDB PASSWORD '%s' IN ROLE dba", rolePassword)
	pooler, err := pgsandbox.StartPgBouncer(t.Context(), server.box, server.server, map[string]string{"ann": rolePassword})
	acctest.Must(t, err)
	address := pooler.URL("ann", rolePassword, pgsandbox.Superuser)
	c := connect(t, client.NewSettings(address), postgresql.Options{AssumeRole: "dba"})

	acctest.Must(t, c.CreateDatabase(t.Context(), postgresql.Database{
		Name: "shop", ConnectionLimit: postgresql.NoLimit, AllowConnections: true,
	}, ""))
	server.expect(t, "dba|UTF8|-1|t|f|", "", databaseFacts, "shop")
	if rows, err := query(address, "SELECT current_user"); err != nil || rows[0] != "ann" {
		t.Errorf("the pooler's next client is %q: %v", rows, err)
	}
	acctest.Must(t, c.DropDatabase(t.Context(), "shop"))
}
