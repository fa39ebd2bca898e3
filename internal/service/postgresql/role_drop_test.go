package postgresql_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
)

func TestAccPostgreSQLRole_dropKeepsWhatItPassedOn(t *testing.T) {
	t.Parallel()
	lead, deputy, group := shared.newRole(t), shared.newRole(t), shared.newRole(t)
	s := newShop(t, shared)
	s.execAs(t, s.admin(t), "", "GRANT %s TO %s WITH ADMIN OPTION", group, lead)
	s.exec(t, s.database, `GRANT CREATE ON DATABASE %[5]s TO %[1]s WITH GRANT OPTION;
		GRANT USAGE ON SCHEMA app TO %[1]s, %[2]s; GRANT SELECT, UPDATE ON app.orders TO %[1]s WITH GRANT OPTION;
		GRANT DELETE ON app.items TO %[2]s WITH GRANT OPTION; SET ROLE %[2]s; GRANT DELETE ON app.items TO %[1]s;
		SET ROLE %[1]s; GRANT %[3]s TO %[4]s; GRANT CREATE ON DATABASE %[5]s TO %[4]s;
		GRANT SELECT ON app.orders TO %[4]s WITH GRANT OPTION; GRANT UPDATE (total) ON app.orders TO %[4]s`,
		lead, deputy, group, s.role, s.database)

	var revoked []string
	acctest.Must(t, s.client(t).DropRole(t.Context(), lead, postgresql.DropRoleOptions{
		Revoked: func(holdings ...string) { revoked = append(revoked, holdings...) },
	}))
	s.expect(t, "", "", roleFlags, lead)
	s.expectRights(t, "orders|SELECT*")
	s.expect(t, "t|t|t|f", s.database, `SELECT pg_has_role('%[1]s', '%[2]s', 'USAGE'),
		has_database_privilege('%[1]s', current_database(), 'CREATE'),
		has_column_privilege('%[1]s', 'app.orders', 'total', 'UPDATE'),
		has_column_privilege('%[1]s', 'app.orders', 'id', 'UPDATE')`, s.role, group)
	const want = `USAGE on schema app in database "D"; DELETE on table app.items in database "D"; ` +
		`SELECT, UPDATE on table app.orders in database "D"; CREATE on database D`
	if got := strings.ReplaceAll(strings.Join(revoked, "; "), s.database, "D"); got != want {
		t.Errorf("it reported %s\nwant %s", got, want)
	}
}

func TestAccPostgreSQLRole_relatedOnesAreDroppedAtOnce(t *testing.T) {
	t.Parallel()
	roles := make([]string, 8)
	for i := range roles {
		roles[i] = shared.newRole(t)
	}
	s, owner, lead := newShop(t, shared), roles[0], roles[1]
	s.exec(t, s.database, `CREATE TABLE public.own (); ALTER TABLE public.own OWNER TO %[1]s; GRANT SELECT ON public.own TO %[3]s;
		GRANT USAGE ON SCHEMA app TO %[2]s; GRANT SELECT ON app.orders TO %[2]s WITH GRANT OPTION;
		GRANT CREATE ON SCHEMA public TO %[5]s; SET ROLE %[2]s; GRANT SELECT ON app.orders TO %[4]s`,
		owner, lead, strings.Join(roles[2:5], ", "), strings.Join(roles[5:], ", "), s.owner)

	c := s.client(t)
	var drops []func() error
	for _, role := range roles {
		drops = append(drops, func() error { return c.DropRole(t.Context(), role, postgresql.DropRoleOptions{ReassignTo: s.owner}) })
	}
	acctest.Must(t, client.Together(drops...))
	s.expect(t, "", "", "SELECT rolname FROM pg_roles WHERE rolname = ANY ('{%s}')", strings.Join(roles, ","))
	s.expect(t, s.owner, s.database, "SELECT tableowner FROM pg_tables WHERE tablename = 'own'")
}

func TestAccPostgreSQLRole_temporaryTableGoesWithItsSession(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	session := openSession(t, s.loginURL(t, s.role, rolePassword, s.database))
	acctest.Must(t, session.Exec(t.Context(), "CREATE TEMPORARY TABLE scratch (id serial)").Close())
	c, none := s.client(t), postgresql.DropRoleOptions{}
	acctest.Must(t, c.CheckRoleCanGiveWay(t.Context(), s.role))
	acctest.Must(t, c.ForeseeRoleDrop(t.Context(), s.role, none))
	acctest.Must(t, c.DropRole(t.Context(), s.role, none))
	s.expect(t, "", "", roleFlags, s.role)
}

func TestAccPostgreSQLRole_dropNamesAPrivilegeThatItCannotRevoke(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	s.exec(t, s.database, "CREATE TABLE app.ledger (); GRANT SELECT ON app.ledger TO %s", s.role)
	c, none := s.client(t), postgresql.DropRoleOptions{}
	for _, err := range []error{c.ForeseeRoleDrop(t.Context(), s.role, none), c.DropRole(t.Context(), s.role, none)} {
		acctest.ExpectError(t, err, `it has SELECT on table app.ledger in database "\w+", granted by "postgres"`)
	}
	acctest.ExpectError(t, c.CheckRoleHoldsNothing(t.Context(), s.role), "would lack USAGE on schema app")
	s.expect(t, "t", s.database, "SELECT has_schema_privilege('%s', 'app', 'USAGE')", s.role)

	s.exec(t, s.database, "REVOKE SELECT ON app.ledger FROM %s", s.role)
	acctest.Must(t, c.DropRole(t.Context(), s.role, none))
	s.expect(t, "", "", roleFlags, s.role)
}

func TestAccPostgreSQLRole_dropLeavesItsObjectsToTheOwnerOfADisposableDatabase(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("ALTER TABLE sales.orders OWNER TO $APP")
	c := connect(t, client.NewSettings(shared.adminURL(t)), postgresql.Options{Disposable: []string{s.database}})
	acctest.Must(t, c.DropRole(t.Context(), s.app, postgresql.DropRoleOptions{}))
	s.expect("$OWNER", "SELECT tableowner FROM pg_tables WHERE tablename = 'orders'")
}

func TestAccPostgreSQLRole_destroyGoesThroughWhenAnotherResourceRemovesItsTable(t *testing.T) {
	t.Parallel()
	name, s := acctest.Identifier(), newStore(t, shared)
	workspace := s.workspace().Config(testAccRoleConfig(name, "") +
		testAccSQLConfig(s, "role = \"$OWNER\"\ndepends_on = ["+roleAddress+"]"))
	workspace.Apply()
	s.exec("ALTER TABLE sales.rates OWNER TO " + name)
	workspace.Destroy().Says(`Role May Not Be Droppable`, `owns table sales.rates`)
	shared.expect(t, "", "", roleFlags, name)
}

func TestAccPostgreSQLRole_newNameKeepsWhatOthersGranted(t *testing.T) {
	t.Parallel()
	name := acctest.Identifier()
	s := newShop(t, shared)
	config := func(name string) string {
		return testAccRoleConfig(name, fmt.Sprintf("login = true\npassword = %q", rolePassword)) + strings.Replace(
			s.grant("test", "schema", `privileges = ["USAGE"]`), strconv.Quote(s.role), roleAddress+".name", 1)
	}
	workspace := suite.Workspace(t).Config(config(name))
	workspace.Apply()
	s.execAs(t, s.owner, s.database, "GRANT SELECT ON app.orders TO %s", name)
	session := openSession(t, s.loginURL(t, name, rolePassword, ""))

	workspace.Config(config(name + "_2")).Apply()
	s.execAs(t, name+"_2", s.database, "SELECT FROM app.orders")
	s.expect(t, "", "", roleFlags, name)
	if session.Ping(t.Context()) == nil {
		t.Error("the session of the old name goes on")
	}
	workspace.Destroy().Says(`Role Still Had Rights`, `SELECT on table app.orders`)
}

func TestAccPostgreSQLRole_oldNameGoesWhenTheApplyStopsBeforeTheNewOne(t *testing.T) {
	t.Parallel()
	name := acctest.Identifier()
	const logins = "SELECT rolname FROM pg_roles WHERE starts_with(rolname, '%s')"
	config := func(name, command string) string {
		return testAccRoleConfig(name, "login = true\ndepends_on = [terraform_data.step]") + fmt.Sprintf(`
resource "terraform_data" "step" {
  triggers_replace = %[1]q
  provisioner "local-exec" { command = %[1]q }
}`, command)
	}
	workspace := suite.Workspace(t).Config(config(name, "exit 0"))
	workspace.Apply()
	s := newShop(t, shared)
	s.execAs(t, s.owner, s.database, "GRANT SELECT ON app.orders TO %s", name)

	workspace.Config(config(name+"_2", "exit 1")).Fail("apply", "-auto-approve").Says(roleAddress + `: Destruction complete`)
	shared.expect(t, "", "", logins, name)
	workspace.Config(config(name+"_2", "exit 0")).Apply()
	shared.expect(t, name+"_2", "", logins, name)
	workspace.Destroy()
}

func TestAccPostgreSQL_sessionEndsWithItsLastWayIntoADatabase(t *testing.T) {
	t.Parallel()
	group := shared.newRole(t)
	s := newShop(t, shared)
	c := s.client(t)
	direct := postgresql.Grant{Privileges: []string{"CONNECT"}, GrantTarget: postgresql.GrantTarget{
		Database: s.database, Role: s.role, ObjectType: postgresql.ObjectDatabase,
	}}
	revokeConnect := func() error { return c.RevokeGrant(t.Context(), direct) }
	leave := func() error {
		membership, err := c.FindMembership(t.Context(), group, s.role)
		acctest.Must(t, err)
		return c.RevokeMembership(t.Context(), membership)
	}
	dropGroup := func() error { return c.DropRole(t.Context(), group, postgresql.DropRoleOptions{}) }

	elsewhere := openSession(t, s.loginURL(t, s.role, rolePassword, ""))
	for i, steps := range [][2]func() error{{leave, revokeConnect}, {revokeConnect, leave}, {revokeConnect, dropGroup}} {
		s.execAs(t, s.admin(t), "", `REVOKE CONNECT ON DATABASE %s FROM PUBLIC; GRANT CONNECT ON DATABASE %[1]s TO %s, %s;
			GRANT %[2]s TO %[3]s`, s.database, group, s.role)
		session := openSession(t, s.loginURL(t, s.role, rolePassword, s.database))
		acctest.Must(t, steps[0]())
		acctest.Must(t, session.Ping(t.Context()))
		acctest.Must(t, steps[1]())
		if session.Ping(t.Context()) == nil {
			t.Errorf("order %d: the session goes on", i)
		}
	}
	acctest.Must(t, elsewhere.Ping(t.Context()))
}

func TestAccPostgreSQL_sessionThatSlipsIntoANewDatabaseEndsWhenItIsClosed(t *testing.T) {
	t.Parallel()
	role, name, c := shared.newRole(t), acctest.Identifier(), shared.client(t)
	acctest.Must(t, c.CreateDatabase(t.Context(), postgresql.Database{
		Name: name, ConnectionLimit: postgresql.NoLimit, AllowConnections: true,
	}, ""))
	t.Cleanup(func() { shared.exec(t, "", "DROP DATABASE %s WITH (FORCE)", name) })
	session := openSession(t, shared.loginURL(t, role, rolePassword, name))
	acctest.Must(t, c.ApplyGrant(t.Context(), nil, postgresql.Grant{Exclusive: true, GrantTarget: postgresql.GrantTarget{
		Database: name, Role: postgresql.Public, ObjectType: postgresql.ObjectDatabase,
	}}))
	if session.Ping(t.Context()) == nil {
		t.Error("the session goes on")
	}
}

func TestAccPostgreSQL_policyAndMemberListEndOnlySessionsThatTheyShutOut(t *testing.T) {
	t.Parallel()
	v, c, ctx := newVault(t, shared), shared.client(t), t.Context()
	var applied postgresql.AccessPolicy
	admit := func(roles ...string) {
		t.Helper()
		policy := postgresql.AccessPolicy{Database: v.database}
		for _, role := range roles {
			policy.Grants = append(policy.Grants, postgresql.AccessGrant{
				Role: role, Privileges: map[postgresql.ObjectType][]string{postgresql.ObjectDatabase: {"CONNECT"}},
			})
		}
		acctest.Must(t, c.ApplyAccess(ctx, applied, policy))
		applied = policy
	}
	setMembers := func(members ...string) {
		t.Helper()
		_, err := c.SetMembers(ctx, postgresql.MemberList{}, postgresql.MemberList{Role: v.readers, Members: members})
		acctest.Must(t, err)
	}
	ends := func(cause, role string, change func()) {
		t.Helper()
		session := v.session(role)
		if change(); session("SELECT") == nil {
			t.Errorf("the session goes on after %s", cause)
		}
	}

	// The application goes from public to a group, to a grant of its own, and back to the group. Others lose public's way in.
	app, elsewhere := v.session(v.app), openSession(t, shared.loginURL(t, v.stranger, rolePassword, ""))
	setMembers(v.app)
	ends("the first policy", v.stranger, func() { admit(v.readers) })
	admit(v.readers, v.app)
	setMembers()
	setMembers(v.app, v.stranger)
	admit(v.readers)

	ends("leaving the list", v.stranger, func() { setMembers(v.app) })
	for _, grantee := range []string{"$STRANGER", "public"} {
		v.exec("GRANT CONNECT ON DATABASE $DB TO " + grantee)
		ends("mending a grant to "+grantee, v.stranger, func() { admit(v.readers) })
	}
	acctest.Must(t, app("SELECT"))

	ends("destroying the list", v.app, func() {
		list := postgresql.MemberList{Role: v.readers, Members: []string{v.app}}
		acctest.Must(t, c.RevokeMembers(ctx, list, func(string) bool { return false }))
	})
	setMembers(v.app)
	ends("destroying the policy", v.app, func() { acctest.Must(t, c.RevokeAccess(ctx, applied, nil)) })
	acctest.Must(t, elsewhere.Ping(ctx))
}
