package postgresql_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

// These tests call the client on a real server, which costs far less than a run of the CLI.

func TestAccPostgreSQLClient_tlsWithClientCertificate(t *testing.T) {
	t.Parallel()
	authority, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	server := startCluster(t, pgsandbox.Options{
		Authority: authority,
		HBA:       []string{"hostssl all deployer 127.0.0.1/32 cert", "host all deployer 127.0.0.1/32 reject"},
	})
	server.exec(t, "", "CREATE ROLE deployer LOGIN CREATEROLE")
	certificate, err := authority.Issue("deployer")
	acctest.Must(t, err)
	other, err := sandbox.NewAuthority()
	acctest.Must(t, err)

	// The URL says sslmode=disable, and the block wins.
	name, workspace := acctest.Name(), suite.At(server.loginURL(t, "deployer", "", "")).Workspace(t)
	trusting := func(authority *sandbox.Authority) *acctest.Workspace {
		return workspace.Config(fmt.Sprintf(`
provider "datatier" {
  postgresql {
    tls {
      ca_certificate     = %q
      client_certificate = %q
      client_key         = %q
    }
  }
}`, authority.PEM, certificate.PEM, certificate.KeyPEM) + testAccRoleConfig(name, ""))
	}
	trusting(other).Fail("apply").Says(`certificate signed by unknown authority`).Omits("could not be reached")
	trusting(authority).Apply()
	server.expect(t, "f|f|f|f|t|f|f|-1", "", roleFlags, name)
}

func TestAccPostgreSQLClient_wrongEndpointIsNotAbsence(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]error{
		shared.loginURL(t, shared.admin(t), rolePassword, "no_such_database"): nil,
		shared.loginURL(t, shared.admin(t), "wrong", ""):                      client.ErrAuthentication,
	} {
		c, err := postgresql.New(client.NewSettings(address), postgresql.Options{})
		acctest.Must(t, err)
		if err := c.Ping(t.Context()); err == nil || errors.Is(err, client.ErrNotFound) ||
			client.IsTransient(err) || want != nil && !errors.Is(err, want) {
			t.Errorf("got %v, want a lasting error of kind %v", err, want)
		}
	}
}

func TestAccPostgreSQLClient_poolStaysWithinItsLimit(t *testing.T) {
	t.Parallel()
	databases := []string{"", shared.newDatabase(t), shared.newDatabase(t), shared.newDatabase(t)}
	var open, peak atomic.Int64
	settings := client.NewSettings(shared.adminURL(t))
	dial := settings.Dial
	settings.MaxConnections, settings.Dial = 2, func(ctx context.Context, network, address string) (net.Conn, error) {
		if now := open.Add(1); now > peak.Load() {
			peak.Store(now)
		}
		socket, err := dial(ctx, network, address)
		return closeNotifier{socket, sync.OnceFunc(func() { open.Add(-1) })}, err
	}
	c := connect(t, settings, postgresql.Options{})

	var finds errgroup.Group
	for i := range 40 {
		finds.Go(func() error {
			_, err := c.FindSchema(t.Context(), databases[i%len(databases)], "public")
			return err
		})
	}
	acctest.Must(t, finds.Wait())
	c.Close()
	if peak.Load() > 2 || open.Load() != 0 {
		t.Errorf("%d connections were open at once, and %d still are", peak.Load(), open.Load())
	}
}

type closeNotifier struct {
	net.Conn
	closed func()
}

func (c closeNotifier) Close() error {
	c.closed()
	return c.Conn.Close()
}

func TestAccPostgreSQLClient_cancellationStopsTheStatement(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	acctest.Must(t, openSession(t, s.loginURL(t, "", "", s.database)).Exec(t.Context(), "BEGIN; LOCK app.orders").Close())
	awaitWaiters := func(want string) {
		acctest.Eventually(t, want+" waiting statements", func() error {
			if got := s.rows(t, s.database,
				"SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'app.orders'::regclass")[0]; got != want {
				return fmt.Errorf("there are %s", got)
			}
			return nil
		})
	}

	c, result := s.client(t), make(chan error, 1)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { result <- c.DropSchema(ctx, s.database, "app", true) }()
	awaitWaiters("1")
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	awaitWaiters("0")
	_, err := c.FindSchema(t.Context(), s.database, "app")
	acctest.Must(t, err)
}

func TestAccPostgreSQLClient_borrowingKeepsAnExistingMembership(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	options := ""
	if s.major(t) >= 16 {
		options = "WITH INHERIT FALSE, SET TRUE"
	}
	s.execAs(t, s.admin(t), "", "GRANT %s TO CURRENT_USER %s", s.owner, options)
	const memberships = "SELECT to_jsonb(m) - 'oid' FROM pg_auth_members m WHERE roleid = '%s'::regrole ORDER BY grantor"
	before := strings.Join(s.rows(t, "", memberships, s.owner), "; ")

	acctest.Must(t, s.client(t).ApplyGrant(t.Context(), nil, s.tableGrant("SELECT")))
	s.expectRights(t, "items|SELECT; orders|SELECT")
	s.expect(t, before, "", memberships, s.owner)
}

func (s shop) tableGrant(privileges ...string) postgresql.Grant {
	target := postgresql.GrantTarget{Database: s.database, Role: s.role, ObjectType: postgresql.ObjectTable, Schema: "app"}
	return postgresql.Grant{GrantTarget: target, Privileges: privileges, Exclusive: true}
}

func TestAccPostgreSQLClient_revokingKeepsColumnsAndReachesOtherGrantors(t *testing.T) {
	t.Parallel()
	deputy := shared.newRole(t)
	s := newShop(t, shared)
	s.exec(t, s.database, `GRANT USAGE ON SCHEMA app TO %[1]s; GRANT DELETE ON app.items TO %[1]s WITH GRANT OPTION;
		GRANT UPDATE ON app.orders TO %[3]s WITH GRANT OPTION; GRANT UPDATE, UPDATE (total) ON app.orders TO %[2]s;
		SET ROLE %[1]s; GRANT DELETE ON app.items TO %[2]s`, deputy, s.role, s.admin(t))
	c := s.client(t)

	acctest.Must(t, c.RevokeGrant(t.Context(), s.tableGrant("UPDATE")))
	s.execAs(t, s.role, s.database, "UPDATE app.orders SET total = 1")
	acctest.Must(t, c.ApplyGrant(t.Context(), nil, s.tableGrant("SELECT")))
	s.expectRights(t, "items|SELECT; orders|SELECT")

	s.exec(t, s.database, "CREATE TABLE app.ledger (); GRANT SELECT ON app.ledger TO %s", s.role)
	acctest.ExpectError(t, c.ApplyGrant(t.Context(), nil, s.tableGrant()),
		"cannot act for the grantor of SELECT on ledger")
	acctest.Must(t, c.RevokeGrant(t.Context(), s.tableGrant("SELECT")))
	rights, err := c.FindRights(t.Context(), s.tableGrant().GrantTarget)
	acctest.Must(t, err)
	acctest.ExpectError(t, c.CheckRevoked(rights, s.tableGrant("SELECT")), "still has SELECT on ledger .granted by")
	s.expectRights(t, "ledger|SELECT")
}

func TestAccPostgreSQLClient_missingObjectIsDriftAndCannotBeGranted(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	c, grant := s.client(t), s.tableGrant("SELECT")
	grant.Objects = []string{"items", "orders"}
	acctest.Must(t, c.ApplyGrant(t.Context(), nil, grant))
	s.exec(t, s.database, "DROP TABLE app.items")

	rights, err := c.FindRights(t.Context(), grant.GrantTarget)
	acctest.Must(t, err)
	if got := rights.Holding(grant).Privileges; !slices.Equal(got, []string{"SELECT (on 1 of 2)"}) {
		t.Errorf("it holds %q", got)
	}
	acctest.ExpectError(t, c.ApplyGrant(t.Context(), &grant, grant), `table "items" does not exist`)
}

func TestAccPostgreSQLClient_grantOnMoreTablesThanOneTransactionTakes(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	s.execAs(t, s.owner, s.database,
		"DO $$ BEGIN FOR i IN 1..1100 LOOP EXECUTE 'CREATE TABLE app.t' || i || ' ()'; END LOOP; END $$")
	acctest.Must(t, s.client(t).ApplyGrant(t.Context(), nil, s.tableGrant("SELECT")))
	if got := len(s.rows(t, s.database, relationRights, s.role)); got != 1102 {
		t.Errorf("%d tables were granted", got)
	}
}

// psql is the judge, because the driver prepares some of these passwords its own way.
func TestAccPostgreSQLClient_passwordsAreHashedAsTheServerWould(t *testing.T) {
	t.Parallel()
	c, role := shared.client(t), postgresql.Role{Name: shared.newRole(t)}
	bin, err := pgsandbox.Bin(t.Context(), "")
	acctest.Must(t, err)
	logIn := func(password string) {
		t.Helper()
		address := shared.loginURL(t, role.Name, password, "")
		acctest.Must(t, sandbox.Run(exec.CommandContext(t.Context(), filepath.Join(bin, "psql"),
			"--no-psqlrc", "--no-password", "--command=SELECT", address)))
	}
	for _, password := range []string{acctest.Password, "ｆｕｌｌ ﬁ", "no\u00a0break\u00ad", "bell\a ü", "🔑"} {
		acctest.Must(t, c.UpdateRole(t.Context(), role, role, &postgresql.Password{Text: password}))
		logIn(password)
	}

	hash := shared.rows(t, "", "SELECT rolpassword FROM pg_authid WHERE rolname = '%s'", role.Name)[0]
	acctest.Must(t, c.UpdateRole(t.Context(), role, role, &postgresql.Password{Text: hash}))
	logIn("🔑")
}

func TestAccPostgreSQLClient_refusesToLockItselfOut(t *testing.T) {
	t.Parallel()
	group, between, login, database := shared.newRole(t), shared.newRole(t), shared.newRole(t), shared.newDatabase(t)
	shared.exec(t, "", "GRANT %s TO %s; GRANT %[2]s TO %[3]s", group, between, login)
	c := connect(t, client.NewSettings(shared.loginURL(t, login, rolePassword, "")), postgresql.Options{AssumeRole: group})
	role, err := c.FindRole(t.Context(), login)
	acctest.Must(t, err)
	expired, alone, assuming := role, role, role
	expired.ValidUntil, alone.Roles, assuming.Settings.AssumeRole = time.Unix(1, 0), nil, between
	revoked := c.RevokeMembership(t.Context(), postgresql.Membership{GrantedRole: group, Member: between})
	plain := connect(t, client.NewSettings(shared.loginURL(t, login, rolePassword, "")), postgresql.Options{})

	for name, err := range map[string]error{
		"password":     c.UpdateRole(t.Context(), role, role, &postgresql.Password{Text: "another"}),
		"expiry":       c.UpdateRole(t.Context(), role, expired, nil),
		"roles":        c.UpdateRole(t.Context(), role, alone, nil),
		"membership":   revoked,
		"assumed role": c.DropRole(t.Context(), group, postgresql.DropRoleOptions{}),
		"way to it":    c.DropRole(t.Context(), between, postgresql.DropRoleOptions{}),
		"default role": plain.UpdateRole(t.Context(), role, assuming, nil),
		"CONNECT": c.ApplyGrant(t.Context(), nil, postgresql.Grant{
			GrantTarget: postgresql.GrantTarget{Database: database, Role: group, ObjectType: postgresql.ObjectDatabase},
			Exclusive:   true,
		}),
	} {
		if !errors.Is(err, client.ErrLockout) {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
	}
}

func TestAccPostgreSQLClient_roleWithOnlyItsOwnDefaultsIsDropped(t *testing.T) {
	t.Parallel()
	role, database := shared.newRole(t), shared.newDatabase(t)
	shared.execAs(t, role, database, "ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
	c := shared.client(t)
	if err := c.DropRole(t.Context(), role, postgresql.DropRoleOptions{ReassignTo: acctest.Name()}); err == nil ||
		errors.Is(err, client.ErrNotFound) {
		t.Errorf("a missing heir gave %v, which must not pass for success", err)
	}
	acctest.Must(t, c.DropRole(t.Context(), role, postgresql.DropRoleOptions{}))
	shared.expect(t, "", "", roleFlags, role)
}

func TestAccPostgreSQLClient_failedDatabaseChangesLeaveNoTrace(t *testing.T) {
	t.Parallel()
	owner, c := shared.newRole(t), shared.client(t)
	database := postgresql.Database{
		Name: acctest.Identifier(), Owner: acctest.Identifier(), ConnectionLimit: postgresql.NoLimit, AllowConnections: true,
	}
	acctest.ExpectError(t, c.CreateDatabase(t.Context(), database, ""), database.Owner)
	shared.expect(t, "", "", databaseFacts, database.Name)

	// Only a superuser can end a superuser's session.
	database.Owner = owner
	acctest.Must(t, c.CreateDatabase(t.Context(), database, ""))
	t.Cleanup(func() { shared.exec(t, "", "DROP DATABASE %s WITH (FORCE)", database.Name) })
	openSession(t, shared.loginURL(t, "", "", database.Name))
	if err := c.DropDatabase(t.Context(), database.Name); !errors.Is(err, client.ErrPermission) {
		t.Errorf("got %v, want a refusal", err)
	}
	shared.expect(t, owner+"|UTF8|-1|t|f|", "", databaseFacts, database.Name)
}

func TestAccPostgreSQLClient_databaseMovesToAnotherTablespace(t *testing.T) {
	t.Parallel()
	owner, tablespace := shared.newRole(t), acctest.Identifier()
	session := openSession(t, shared.url(t))
	for _, statement := range []string{"SET allow_in_place_tablespaces = on", "CREATE TABLESPACE " + tablespace +
		" OWNER " + shared.admin(t) + " LOCATION ''"} {
		acctest.Must(t, session.Exec(t.Context(), statement).Close())
	}
	t.Cleanup(func() { shared.exec(t, "", "DROP TABLESPACE %s", tablespace) })
	c, name := shared.client(t), shared.newDatabase(t)
	shared.exec(t, "", "ALTER DATABASE %s OWNER TO %s", name, owner)

	from, err := c.FindDatabase(t.Context(), name)
	acctest.Must(t, err)
	to := from
	to.Tablespace = tablespace
	acctest.Must(t, c.UpdateDatabase(t.Context(), from, to, false))
	shared.expect(t, owner+"|"+tablespace, "", "SELECT datdba::regrole, spcname FROM pg_database "+
		"JOIN pg_tablespace t ON t.oid = dattablespace WHERE datname = '%s'", name)
}
