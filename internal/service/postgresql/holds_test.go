package postgresql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// newWideShop has the tables t0 to t19 as well, as a race needs many to show.
func newWideShop(t *testing.T) shop {
	t.Helper()
	s := newShop(t, shared)
	s.execAs(t, s.owner, s.database, `DROP TABLE app.items, app.orders;
		DO $$ BEGIN FOR i IN 0..19 LOOP EXECUTE 'CREATE TABLE app.t' || i || ' ()'; END LOOP; END $$`)
	return s
}

// expectTally demands how many relations have each set of the role's privileges.
func (s shop) expectTally(t *testing.T, want string) {
	t.Helper()
	s.expect(t, want, s.database,
		"SELECT privileges, count(*) FROM ("+relationRights+") AS r (name, privileges) GROUP BY 1 ORDER BY 1", s.role)
}

// perTable writes a grant for each of the 20 tables. shift moves each to another's table.
func (s shop) perTable(label string, shift int, arguments string) string {
	return s.grant(label, "table",
		fmt.Sprintf("count = 20\nobjects = [\"t${(count.index + %d) %% 20}\"]\n%s", shift, arguments))
}

func adding(privileges string) string { return "exclusive = false\nprivileges = [" + privileges + "]" }

func TestAccPostgreSQLGrant_overlappingGrantsNeverUndoEachOther(t *testing.T) {
	t.Parallel()
	s := newWideShop(t)
	workspace := suite.Workspace(t)
	all := s.grant("all", "table", adding(`"SELECT"`))
	for _, step := range []struct{ config, want string }{
		{s.perTable("delete", 0, adding(`"DELETE"`)), "DELETE|20"},
		// Grants of another privilege take their place.
		{s.perTable("select", 0, adding(`"SELECT"`)), "SELECT|20"},
		// Each table moves to another grant.
		{s.perTable("select", 1, adding(`"SELECT"`)), "SELECT|20"},
		// They become one, and others overlap it.
		{all + s.perTable("write", 0, adding(`"SELECT", "INSERT"`)+"\nwith_grant_option = true"), "INSERT*,SELECT*|20"},
		{all, "SELECT|20"},
	} {
		workspace.Config(step.config).Apply()
		s.expectTally(t, step.want)
	}
	workspace.Settled()

	workspace.Config(all + s.perTable("only", 0, `privileges = ["INSERT"]`)).Fail("plan").Says(`cannot both be true`)
}

func TestAccPostgreSQLGrant_deposedGrantLeavesItsSuccessorAlone(t *testing.T) {
	t.Parallel()
	s := newWideShop(t)
	config := func(objectType, later string) string {
		return s.grant("test", objectType, "privileges = [\"EXECUTE\"]\nlifecycle { create_before_destroy = true }") +
			fmt.Sprintf(`resource "datatier_postgresql_sql" "later" {
				database   = %q
				create     = %q
				delete     = "SELECT"
				depends_on = [datatier_postgresql_grant.test]
				lifecycle { create_before_destroy = true }
			}`, s.database, later)
	}
	s.execAs(t, s.owner, s.database,
		"CREATE FUNCTION app.f() RETURNS int RETURN 1; CREATE PROCEDURE app.p() LANGUAGE sql AS 'SELECT'")
	workspace := suite.Workspace(t).Config(config("routine", "SELECT"))
	workspace.Apply()
	workspace.Config(config("function", "SELECT 1 / 0")).Fail("apply").Says(`division by zero`)
	workspace.Config(config("function", "SELECT")).Apply().Says(`deposed object`)
	s.expect(t, "f", s.database, "SELECT proname FROM pg_proc, aclexplode(proacl) WHERE grantee = '%s'::regrole", s.role)
	workspace.Settled()
}

func TestAccPostgreSQLGrant_newGranteeIsWarnedOfWhatItLoses(t *testing.T) {
	t.Parallel()
	other, s := shared.newRole(t), newShop(t, shared)
	s.execAs(t, s.owner, s.database, "GRANT DELETE ON app.items TO %s", other)
	config := s.grant("test", "table", `privileges = ["SELECT"]`)
	workspace := suite.Workspace(t).Config(config)
	workspace.Apply()
	workspace.Config(strings.Replace(config, s.role, other, 1)).Succeed("plan").
		Says(`"` + other + `" will lose DELETE on items`)
}

func TestAccPostgreSQLRole_newAddressOrReplacementKeepsItsRights(t *testing.T) {
	t.Parallel()
	group, prefix := shared.newRole(t), acctest.Identifier()
	t.Cleanup(func() {
		for i := range 20 {
			shared.exec(t, "", "DROP ROLE IF EXISTS %s_%d", prefix, i)
		}
	})
	s := newShop(t, shared)
	config := func(label, more string) string {
		return fmt.Sprintf(`
resource "datatier_postgresql_role" %[1]q {
  count = 20
  name  = "%[2]s_${count.index}"
  login = true
}

resource "datatier_postgresql_grant" "test" {
  count       = 20
  database    = %[3]q
  schema      = "app"
  role        = datatier_postgresql_role.%[1]s[count.index].name
  object_type = "table"
  objects     = ["orders"]
  privileges  = ["SELECT"]
}

resource "datatier_postgresql_role_membership" "test" {
  count        = 20
  granted_role = %[4]q
  member       = datatier_postgresql_role.%[1]s[count.index].name
}
`, label, prefix, s.database, group) + more
	}
	workspace := suite.Workspace(t).Config(config("old", ""))
	workspace.Apply()
	first := prefix + "_0"
	s.exec(t, s.database, "GRANT SELECT ON app.items TO %s; ALTER ROLE %[1]s PASSWORD '%s'", first, rolePassword)
	session := openSession(t, s.loginURL(t, first, rolePassword, ""))

	workspace.Config(config("new", "")).Fail("plan").Says(`moved block`)
	workspace.Config(config("new", acctest.ImportBlock("datatier_postgresql_role.new[0]", first))).
		Fail("plan").Says(`moved block`)
	workspace.Config(config("old", fmt.Sprintf(`resource "datatier_postgresql_role" "rival" {
		name              = "%[1]s_rival"
		roles             = []
	}
	resource "datatier_postgresql_role_membership" "rival" {
		granted_role = %[2]q
		member       = "%[1]s_rival"
	}`, prefix, group))).Fail("plan").Says(`cannot both be true`)

	var replace []string
	for i := range 20 {
		replace = append(replace, fmt.Sprintf("-replace=datatier_postgresql_role.old[%d]", i))
	}
	workspace.Config(config("old", "")).Apply(replace...).Omits("Warning: PostgreSQL")
	workspace.Settled()
	s.expect(t, "20|1", s.database,
		`SELECT count(*), count(*) FILTER (WHERE has_table_privilege(oid, 'app.items', 'SELECT')) FROM pg_roles
		WHERE starts_with(rolname, '%s') AND has_table_privilege(oid, 'app.orders', 'SELECT')
			AND pg_has_role(oid, '%s', 'MEMBER')`, prefix, group)
	acctest.ExpectError(t, s.try(t, first, "", "SELECT"), "password authentication failed")
	if session.Ping(t.Context()) == nil {
		t.Error("the replaced role's session goes on")
	}
}

func TestAccPostgreSQLFunction_replacementIsNeverOpen(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	config := func(argument, more string) string {
		return s.resource("function.test", more+`
			count            = 20
			schema           = "sales"
			name             = "f${count.index}"
			returns          = "int"
			language         = "sql"
			body             = "SELECT 1"
			security_definer = true
			arg {
				`+argument+`
			}`) + s.resource("grant.closed", `
			count       = 20
			schema      = "sales"
			role        = "public"
			object_type = "function"
			objects     = [datatier_postgresql_function.test[count.index].name]
			privileges  = []`)
	}
	const facts = `SELECT proowner::regrole, proacl::text, count(*) FROM pg_proc
		WHERE pronamespace = 'sales'::regnamespace GROUP BY 1, 2`
	workspace := s.workspace().Config(config("name = \"n\"\ntype = \"int\"", `owner = "$OWNER"`))
	workspace.Apply()
	s.exec("GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA sales TO $APP WITH GRANT OPTION")
	s.exec(assertAtCommit(`NOT EXISTS (
		SELECT FROM pg_proc WHERE pronamespace = 'sales'::regnamespace
			AND has_function_privilege('public', oid, 'EXECUTE'))`))
	acctest.ExpectError(t, s.session("")("CREATE FUNCTION sales.open() RETURNS int RETURN 1"), "there is a gap")

	workspace.Config(config("name = \"renamed\"\ntype = \"int\"", "")).Apply().Says(`20 added, \d+ changed, 20 destroyed`)
	s.expect("$OWNER|{$OWNER=X/$OWNER,$APP=X*/$OWNER}|20", facts)
	workspace.Config(config(`type = "text"`, "")).Apply()
	s.expect("$OWNER|{$OWNER=X/$OWNER}|20", facts)
	workspace.Settled()
}

func TestAccPostgreSQL_replacedParentsGetTheirDependentsBack(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("CREATE FOREIGN DATA WRAPPER wrapper")
	config := func(cascade bool) string {
		return s.resource("foreign_server.test",
			fmt.Sprintf("name = \"archive\"\nfdw_name = \"wrapper\"\ndrop_cascade = %t", cascade)) +
			s.resource("user_mapping.test", `foreign_server = datatier_postgresql_foreign_server.test.name
				role                = "$APP"
				password_wo         = "example-only"
				password_wo_version = 1`) +
			s.resource("function.test", `name = "visible"
				returns      = "bool"
				language     = "sql"
				body         = "SELECT true"
				drop_cascade = true`) +
			s.resource("policy.test", `schema = "sales"
				table = "orders"
				name  = "some"
				using = "${datatier_postgresql_function.test.name}()"`)
	}
	const server = "-replace=datatier_postgresql_foreign_server.test"
	workspace := superuserSuite.Workspace(t).Config(config(false))
	workspace.Apply()
	workspace.Fail("plan", server).Says(`it has 1 user mapping`, `drop_cascade = true`)
	workspace.Config(config(true)).Apply()
	workspace.Apply(server, "-replace=datatier_postgresql_function.test").Says(`2 added, 2 changed, 2 destroyed`)
	s.expect("{password=example-only}|some", "SELECT umoptions, polname FROM pg_user_mapping, pg_policy")
	workspace.Settled()
}
