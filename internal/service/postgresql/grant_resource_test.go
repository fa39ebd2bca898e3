package postgresql_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

const grantAddress = "datatier_postgresql_grant.test"

// shop is a database whose schema app, with the tables items and orders, belongs to a role other than the
// administrator.
type shop struct {
	*cluster
	database, owner, role string
}

func newShop(t testing.TB, server *cluster) shop {
	t.Helper()
	s := shop{cluster: server, owner: server.newRole(t), role: server.newRole(t), database: server.newDatabase(t)}
	s.exec(t, s.database, `CREATE SCHEMA app AUTHORIZATION %s; GRANT USAGE ON SCHEMA app TO %s; SET ROLE %[1]s;
		CREATE TABLE app.items (id int); CREATE TABLE app.orders (id int, total int)`, s.owner, s.role)
	return s
}

// grant writes a grant to the shop's role on something in its schema.
func (s shop) grant(label, objectType, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_postgresql_grant" %[1]q {
  database    = %[2]q
  schema      = "app"
  role        = %[3]q
  object_type = %[4]q
  %[5]s
}
`, label, s.database, s.role, objectType, arguments)
}

// relationRights has a row for each relation on which a role was granted something. "*" is the grant option.
const relationRights = `
	SELECT relname, string_agg(privilege_type || CASE WHEN is_grantable THEN '*' ELSE '' END, ',' ORDER BY privilege_type)
	FROM pg_class, aclexplode(relacl) WHERE grantee = '%s'::regrole GROUP BY 1 ORDER BY 1`

func (s shop) expectRights(t *testing.T, want string) {
	t.Helper()
	s.expect(t, want, s.database, relationRights, s.role)
}

func (s shop) checkRights(t *testing.T, want string) resource.TestCheckFunc {
	return s.check(t, want, s.database, relationRights, s.role)
}

// expectListed demands the database's grants, each as its kind, objects, columns and privileges.
func (s shop) expectListed(t *testing.T, want ...string) {
	t.Helper()
	var listed []string
	for rights, err := range connect(t, client.NewSettings(s.url(t)),
		postgresql.Options{}).ListGrants(t.Context(), s.database) {
		acctest.Must(t, err)
		listed = append(listed, fmt.Sprint(rights.ObjectType, rights.Objects, rights.Columns, rights.Grant().Privileges))
	}
	if !slices.Equal(listed, want) {
		t.Errorf("listed %q\n  want %q", listed, want)
	}
}

func TestAccPostgreSQLGrant_basic(t *testing.T) {
	s := newShop(t, shared)
	suite.ParallelTest(t, s.checkRights(t, ""),
		resource.TestStep{
			Config: s.grant("test", "table", `privileges = ["SELECT"]`), Check: s.checkRights(t, "items|SELECT; orders|SELECT"),
		},
		suite.ImportStep(grantAddress),
		resource.TestStep{
			Config: s.grant("test", "TABLE",
				"objects = [\"orders\"]\nprivileges = [\"insert\", \"Select\"]\nwith_grant_option = true"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, grantAddress),
			Check:            s.checkRights(t, "orders|INSERT*,SELECT*"),
		},
		resource.TestStep{
			Config: s.grant("test", "table", "objects = [\"orders\"]\nprivileges = [\"insert\"]"),
			Check:  s.checkRights(t, "orders|INSERT"),
		},
		acctest.IdentityImportStep(grantAddress),
		acctest.ListStep("datatier_postgresql_grant", fmt.Sprintf("database = %q", s.database),
			s.database, s.role, "table", "app", "orders", ""),
	)
}

func TestAccPostgreSQLGrant_disappears(t *testing.T) {
	s := newShop(t, shared)
	suite.ParallelTest(t, s.checkRights(t, ""),
		acctest.DisappearsStep(s.grant("test", "table", `privileges = ["SELECT"]`),
			grantAddress, func(acctest.Attributes) error {
				return s.try(t, "", s.database, "DROP SCHEMA app CASCADE")
			}),
	)
}

func TestAccPostgreSQLGrant_manyAtOnce(t *testing.T) {
	t.Parallel()
	s, prefix := newShop(t, shared), acctest.Identifier()
	workspace := suite.Workspace(t).Config(fmt.Sprintf(`
resource "datatier_postgresql_role" "test" {
  count = 30
  name  = "%[1]s_${count.index}"
}

resource "datatier_postgresql_grant" "test" {
  count       = 90
  database    = %[2]q
  schema      = count.index %% 3 == 0 ? null : "app"
  role        = "%[1]s_${floor(count.index / 3)}"
  object_type = ["database", "schema", "table"][count.index %% 3]
  privileges  = [["CONNECT", "USAGE", "SELECT"][count.index %% 3]]
  depends_on  = [datatier_postgresql_role.test]
}`, prefix, s.database))
	const complete = `SELECT count(*) FROM pg_roles r WHERE starts_with(rolname, '%s')
		AND has_schema_privilege(oid, 'app', 'USAGE')
		AND has_table_privilege(oid, 'app.items', 'SELECT') AND has_table_privilege(oid, 'app.orders', 'SELECT')
		AND r.oid IN (SELECT (aclexplode(datacl)).grantee FROM pg_database WHERE datname = current_database())`

	workspace.Apply("-parallelism=50")
	s.expect(t, "30", s.database, complete, prefix)
	workspace.Settled("-parallelism=50")
	workspace.Destroy("-parallelism=50")
	s.expect(t, "0", "", "SELECT count(*) FROM pg_roles WHERE starts_with(rolname, '%s')", prefix)
}

func TestAccPostgreSQLGrant_sharedListingNoticesADroppedRole(t *testing.T) {
	t.Parallel()
	s, prefix := newShop(t, shared), acctest.Identifier()
	// The last grant is read after the others, when one listing answers for the schema.
	workspace := suite.Workspace(t).Config(fmt.Sprintf(`
resource "datatier_postgresql_role" "test" {
  count = 9
  name  = "%[1]s_${count.index}"
}

resource "datatier_postgresql_grant" "first" {
  count       = 8
  database    = %[2]q
  schema      = "app"
  role        = datatier_postgresql_role.test[count.index].name
  object_type = "table"
  privileges  = ["SELECT"]
}

resource "datatier_postgresql_grant" "last" {
  database    = %[2]q
  schema      = "app"
  role        = "%[1]s_8"
  object_type = "table"
  privileges  = ["SELECT"]
  depends_on  = [datatier_postgresql_grant.first]
}`, prefix, s.database))
	workspace.Apply()
	s.exec(t, s.database, "REVOKE ALL ON ALL TABLES IN SCHEMA app FROM %s_8 CASCADE; DROP ROLE %[1]s_8", prefix)
	workspace.Apply().Says(`2 added, 0 changed, 0 destroyed`)
	s.expect(t, "t", s.database, "SELECT has_table_privilege('%s_8', 'app.orders', 'SELECT')", prefix)
	workspace.Destroy()
}

func TestAccPostgreSQLGrant_keptPrivilegeIsNeverMissing(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	workspace := suite.Workspace(t).Config(s.grant("test", "table", "objects = [\"orders\"]\nprivileges = [\"SELECT\"]"))
	workspace.Apply()
	const rowVersion = "SELECT xmin FROM pg_class WHERE oid = 'app.orders'::regclass"
	before := s.rows(t, s.database, rowVersion)[0]

	session := openSession(t, s.loginURL(t, s.role, rolePassword, s.database))
	stop := keepTrying(t, func() error { return session.Exec(context.Background(), "SELECT FROM app.orders").Close() })
	workspace.Config(s.grant("test", "table", "objects = [\"orders\", \"items\"]\nprivileges = [\"SELECT\"]")).
		Apply().Says(`0 added, 1 changed, 0 destroyed`)
	stop()
	s.expectRights(t, "items|SELECT; orders|SELECT")
	s.expect(t, before, s.database, rowVersion)
	workspace.Settled()
}

func TestAccPostgreSQLGrant_allWithOwnObjectsIsNoDrift(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	s.exec(t, s.database, "GRANT CREATE ON SCHEMA app TO %s", s.role)
	all := s.grant("test", "table", `privileges = ["ALL"]`) + s.grant("sequences", "sequence", `privileges = ["all"]`)
	workspace := suite.Workspace(t).Config(all)
	workspace.Apply()
	s.execAs(t, s.role, s.database, "TRUNCATE app.orders; CREATE TABLE app.own (id serial)")
	workspace.Settled()

	each := `"DELETE", "INSERT", "REFERENCES", "SELECT", "TRIGGER", "TRUNCATE", "UPDATE"`
	if s.major(t) >= 17 {
		each += `, "MAINTAIN"`
	}
	workspace.Config(strings.Replace(all, `"ALL"`, each, 1)).Settled()

	workspace.Destroy()
	s.expectRights(t, "")
	s.execAs(t, s.role, s.database, "INSERT INTO app.own DEFAULT VALUES")
}

func TestAccPostgreSQLGrant_newRelationsAreDrift(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	workspace := suite.Workspace(t).Config(s.grant("test", "table", `privileges = ["SELECT"]`) + s.grant("none_yet",
		"sequence", `privileges = ["USAGE"]`))
	workspace.Apply()
	workspace.Settled()

	s.execAs(t, s.owner, s.database,
		"CREATE VIEW app.v AS SELECT 1; CREATE MATERIALIZED VIEW app.m AS SELECT 1; GRANT DELETE ON app.items TO %s", s.role)
	workspace.Apply().Says(`"SELECT \(on 2 of 4\)"`, `"DELETE \(on 1 of 4\)"`, `0 added, 1 changed`)
	s.expectRights(t, "items|SELECT; m|SELECT; orders|SELECT; v|SELECT")

	// Destroying in the midst of drift revokes what the configuration gave, all of it and no more.
	s.execAs(t, s.owner, s.database, "CREATE TABLE app.later (); GRANT DELETE ON app.items TO %s", s.role)
	workspace.Destroy().Says(`keeps DELETE, which this resource did not grant`)
	s.expectRights(t, "items|DELETE")
}

func TestAccPostgreSQLGrant_overlappingGrantsSettle(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	s.execAs(t, s.owner, s.database, "GRANT TRIGGER ON app.items TO %s", s.role)
	workspace := suite.Workspace(t)
	workspace.Config(s.grant("read", "table", `privileges = ["SELECT"]`)).Succeed("plan").
		Says(`Grant Takes Away Privileges`, `will lose TRIGGER on items`)

	read := s.grant("read", "table", "privileges = [\"SELECT\"]\nexclusive = false")
	workspace.Config(read + s.grant("write", "table", "objects = [\"orders\"]\n"+
		"privileges = [\"INSERT\", \"UPDATE\"]\nexclusive = false")).Apply().Omits("Takes Away")
	s.expectRights(t, "items|SELECT,TRIGGER; orders|INSERT,SELECT,UPDATE")
	workspace.Settled()

	workspace.Config(read + s.grant("write", "table",
		"objects = [\"items\"]\nprivileges = [\"INSERT\"]\nexclusive = false")).Apply()
	s.expectRights(t, "items|INSERT,SELECT,TRIGGER; orders|SELECT")
	workspace.Destroy()
	s.expectRights(t, "items|TRIGGER")
}

func TestAccPostgreSQLGrant_importedAdditiveGrantLeavesOthersAlone(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	s.execAs(t, s.owner, s.database, "GRANT SELECT, INSERT ON app.orders TO %s", s.role)
	suite.Workspace(t).
		Config(s.grant("test", "table", "objects = [\"orders\"]\nprivileges = [\"INSERT\"]\nexclusive = false") +
			acctest.ImportBlock(grantAddress, s.database+","+s.role+",table,app,orders,")).Apply().Omits("Warning: PostgreSQL")
	s.expectRights(t, "orders|INSERT,SELECT")
}

func TestAccPostgreSQLGrant_equalPrivilegesWithObjectsUnknownAtPlan(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	workspace := suite.Workspace(t).Config(s.grant("test", "table", "objects = [\"orders\"]\nprivileges = [\"SELECT\"]"))
	workspace.Apply()
	workspace.Config(`resource "terraform_data" "table" { input = "items" }` + s.grant("test",
		"table", "objects = [terraform_data.table.output]\nprivileges = [\"select\"]")).Apply()
	s.expectRights(t, "items|SELECT")
}

func TestAccPostgreSQLGrant_warningIsNotSuccess(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	s.exec(t, s.database, "CREATE TABLE app.ledger (); GRANT SELECT ON app.ledger TO %s", s.admin(t))
	workspace := suite.Workspace(t).
		Config(s.grant("test", "table", "objects = [\"orders\", \"ledger\"]\nprivileges = [\"SELECT\"]"))
	workspace.Fail("apply").
		Says(`Unable to Create PostgreSQL Grant`, `no privileges were granted for "ledger"`, `grant option`)
	s.expectRights(t, "")
}

func TestAccPostgreSQLGrant_ownersLoginRulesDoNotReachTheAdministrator(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{Version: "14", HBA: []string{"host all +token_login 127.0.0.1/32 reject"}})
	s := newShop(t, server)
	s.exec(t, "", "CREATE ROLE token_login ROLE %s", s.owner)
	if s.try(t, s.owner, "", "SELECT") == nil {
		t.Fatal("the rule does not bar the owner")
	}

	address := s.adminURL(t)
	stop := keepTrying(t, func() error { return run(address, "SELECT") })
	workspace := server.suite().Workspace(t).Config(s.grant("test", "table",
		`privileges = ["SELECT"]`) + testAccDatabaseConfig(acctest.Name(), fmt.Sprintf("owner = %q", s.owner)))
	workspace.Apply()
	s.expectRights(t, "items|SELECT; orders|SELECT")
	workspace.Destroy()
	stop()
	s.expect(t, "0", "", "SELECT count(*) FROM pg_auth_members WHERE member = '%s'::regrole", s.admin(t))
}

func TestAccPostgreSQLGrant_everyKindOfObject(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	s.exec(t, s.database, `
		CREATE FOREIGN DATA WRAPPER wrapper; CREATE SERVER archive FOREIGN DATA WRAPPER wrapper; SET ROLE %s;
		CREATE SEQUENCE app.ids; CREATE TYPE app.mood AS ENUM ('ok'); CREATE PROCEDURE app.tidy() LANGUAGE sql AS 'SELECT';
		CREATE FUNCTION app.f(n int, m app.mood[]) RETURNS int RETURN 1; CREATE FUNCTION app.f(text) RETURNS int RETURN 2;
		CREATE FUNCTION app."G (x)"() RETURNS int RETURN 3`, s.owner)
	outside := func(objectType, object, privilege string) string {
		return strings.Replace(s.grant(objectType, objectType,
			fmt.Sprintf("objects = [%q]\nprivileges = [%q]", object, privilege)), `schema      = "app"`, "", 1)
	}
	config := s.grant("column", "column", "objects = [\"orders\"]\ncolumns = [\"total\"]\nprivileges = [\"UPDATE\"]") +
		s.grant("sequence", "sequence", `privileges = ["USAGE"]`) +
		s.grant("function", "function", "objects = [\"f(n INT4, mood [])\"]\nprivileges = [\"EXECUTE\"]") +
		s.grant("procedure", "procedure", `privileges = ["EXECUTE"]`) +
		s.grant("routine", "routine", "objects = [\"G (x)\"]\nprivileges = [\"EXECUTE\"]") +
		s.grant("type", "type", `privileges = ["USAGE"]`) +
		outside("foreign_data_wrapper", "wrapper", "USAGE") + outside("foreign_server", "archive", "USAGE") +
		outside("language", "plpgsql", "USAGE") + outside("tablespace", "pg_default", "CREATE")
	want := []string{
		"column total of table app.orders", `foreign-data wrapper wrapper`, `function app."G (x)"()`,
		"function app.f(integer,app.mood[])", "function app.tidy()",
		"language plpgsql", "schema app", "sequence app.ids", "server archive", "tablespace pg_default", "type app.mood",
	}
	if s.major(t) >= 15 {
		config += outside("parameter", "Log_Statement", "SET")
		want = append(want, "parameter log_statement")
	}
	slices.Sort(want)
	const granted = `SELECT pg_describe_object(classid, objid, objsubid) COLLATE "C" FROM pg_shdepend
		WHERE refobjid = '%s'::regrole AND deptype = 'a' ORDER BY 1`

	workspace := superuserSuite.Workspace(t).Config(config)
	workspace.Apply()
	s.expect(t, strings.Join(want, "; "), s.database, granted, s.role)
	workspace.Settled()

	s.expectListed(t, "schema[] [] [USAGE]", "column[orders] [total] [UPDATE]", "sequence[ids] [] [USAGE]",
		"function[G (x)() f(integer, app.mood[])] [] [EXECUTE]", "procedure[tidy()] [] [EXECUTE]", "type[mood] [] [USAGE]",
		"foreign_data_wrapper[wrapper] [] [USAGE]", "foreign_server[archive] [] [USAGE]", "language[plpgsql] [] [USAGE]")

	workspace.Destroy()
	s.expect(t, "schema app", s.database, granted, s.role)
}

func TestAccPostgreSQLGrant_listedForAllOnlyWhereDefaultPrivilegesAgree(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	const usage = "schema[] [] [USAGE]"
	asOwner := func(sql string) { s.execAs(t, s.owner, s.database, "%s", strings.ReplaceAll(sql, "$APP", s.role)) }

	asOwner(`DROP TABLE app.items; GRANT SELECT ON app.orders TO $APP;
		CREATE FUNCTION app.one() RETURNS int RETURN 1; REVOKE EXECUTE ON FUNCTION app.one FROM PUBLIC`)
	s.expectListed(t, usage, "table[orders] [] [SELECT]", "function[one()] [] []")

	asOwner("ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT INSERT ON TABLES TO $APP")
	s.expectListed(t, usage, "table[orders] [] [SELECT]", "function[one()] [] []")

	asOwner(`GRANT INSERT ON app.orders TO $APP;
		ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO $APP;
		ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC`)
	s.expectListed(t, usage, "table[] [] [INSERT SELECT]", "function[] [] []")

	s.exec(t, s.database, "CREATE TABLE app.ledger (); GRANT SELECT, INSERT ON app.ledger TO %s", s.role)
	s.expectListed(t, usage, "table[ledger orders] [] [INSERT SELECT]", "function[] [] []")
}

func TestAccPostgreSQLGrant_emptyObjectsNeverMeanAll(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	config := func(tables string) string {
		return fmt.Sprintf(`resource "terraform_data" "tables" { input = %s }`, tables) +
			s.grant("test", "table", "objects = terraform_data.tables.output\nprivileges = [\"SELECT\"]")
	}
	workspace := suite.Workspace(t).Config(config(`["orders"]`))
	workspace.Apply()
	// The first run learns only at apply that the list is empty, and the second knows at plan.
	workspace.Config(config("[]")).Fail("apply").Says(`is empty: leave it out`)
	workspace.Fail("plan").Says(`is empty: leave it out`)
	s.expectRights(t, "orders|SELECT")
}

func TestAccPostgreSQLGrant_exclusiveGrantOwnsTheColumnsToo(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	const columns = `SELECT attname, privilege_type, is_grantable FROM pg_attribute, aclexplode(attacl)
		WHERE grantee = '%s'::regrole ORDER BY 1, 2`
	s.execAs(t, s.owner, s.database, "GRANT SELECT, SELECT (total) ON app.orders TO %s", s.role)
	workspace := suite.Workspace(t).Config(s.grant("test", "table", "privileges = []"))
	workspace.Apply().Omits("Warning: PostgreSQL")
	s.expect(t, "", s.database, columns, s.role)

	read := s.grant("test", "table", `privileges = ["SELECT"]`)
	workspace.Config(read).Apply()
	s.execAs(t, s.owner, s.database, "GRANT SELECT (id), UPDATE (total) ON app.orders TO %s WITH GRANT OPTION", s.role)
	workspace.Apply().Says(`UPDATE \(on columns\)`)
	s.expect(t, "id|SELECT|f", s.database, columns, s.role)

	write := s.grant("write", "column", "objects = [\"orders\"]\ncolumns = [\"total\"]\nprivileges = [\"UPDATE\"]")
	workspace.Config(read + write).Fail("plan").Says(`exclusive = false`)
	workspace.Config(s.grant("test", "table", "privileges = [\"SELECT\"]\nexclusive = false") + write).Apply()
	s.expect(t, "id|SELECT|f; total|UPDATE|f", s.database, columns, s.role)
}
