package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	service "github.com/datatier/terraform-provider-datatier/internal/service/postgresql"
)

const (
	databaseAddress = "datatier_postgresql_database.test"
	databaseFacts   = `SELECT datdba::regrole, pg_encoding_to_char(encoding), datconnlimit,
		datallowconn, datistemplate, shobj_description(oid, 'pg_database')
		FROM pg_database WHERE datname = '%s'`
)

func TestAccPostgreSQLDatabase_basic(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, testAccCheckDatabaseDestroy(t),
		resource.TestStep{
			Config: testAccDatabaseConfig(name, ""),
			Check:  shared.check(t, shared.admin(t)+"|UTF8|-1|t|f|", "", databaseFacts, name),
		},
		suite.ImportStep(databaseAddress),
		acctest.IdentityImportStep(databaseAddress),
		acctest.ListStep("datatier_postgresql_database", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccPostgreSQLDatabase_disappears(t *testing.T) {
	name := acctest.Identifier()
	suite.ParallelTest(t, testAccCheckDatabaseDestroy(t),
		acctest.DisappearsStep(testAccDatabaseConfig(name, ""), databaseAddress, func(acctest.Attributes) error {
			return shared.try(t, "", "", "DROP DATABASE %s", name)
		}),
	)
}

func TestAccPostgreSQLDatabase_update(t *testing.T) {
	name, first, second := acctest.Identifier(), shared.newRole(t), shared.newRole(t)
	other := shared.newDatabase(t)
	shared.exec(t, "", "ALTER DATABASE %s OWNER TO %s", other, first)
	suite.ParallelTest(t, testAccCheckDatabaseDestroy(t),
		resource.TestStep{
			Config: testAccDatabaseConfig(name, fmt.Sprintf("owner = %q\nencoding = \"iso-8859-1\"\n"+
				"lc_collate = \"C\"\nconnection_limit = 9\ndescription = \"Orders\"", first)),
			Check: shared.check(t, first+"|LATIN1|9|t|f|Orders", "", databaseFacts, name),
		},
		acctest.IdentityImportStep(databaseAddress),
		resource.TestStep{
			PreConfig: func() { shared.execAs(t, first, name, "CREATE SCHEMA app") },
			Config: testAccDatabaseConfig(name,
				fmt.Sprintf("owner = %q\nencoding = \"Latin1\"\nalter_object_ownership = true\nis_template = true", second)),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, databaseAddress),
			Check: resource.ComposeTestCheckFunc(
				shared.check(t, second+"|LATIN1|-1|t|t|", "", databaseFacts, name),
				shared.check(t, second, name, "SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'app'"),
				shared.check(t, first+"|UTF8|-1|t|f|", "", databaseFacts, other),
			),
		},
		resource.TestStep{
			Config: testAccDatabaseConfig(name,
				"encoding = \"utf-8\"\nallow_connections = false\nforce_destroy = true"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionDestroyBeforeCreate, databaseAddress),
			Check:            shared.check(t, shared.admin(t)+"|UTF8|-1|f|f|", "", databaseFacts, name),
		},
	)
}

func TestAccPostgreSQLDatabase_localeProvider(t *testing.T) {
	t.Parallel()
	name := acctest.Identifier()
	workspace := suite.Workspace(t).Config(testAccDatabaseConfig(name, "locale_provider = \"ICU\"\nlocale = \"de_AT\""))
	if shared.major(t) < 15 {
		workspace.Fail("apply").Says(`needs PostgreSQL 15 or later`)
		return
	}
	if len(shared.rows(t, "", "SELECT FROM pg_collation WHERE collname = 'und-x-icu'")) == 0 {
		workspace.Fail("apply").Says(`ICU is not supported in this build`)
		return
	}
	workspace.Apply()
	shared.expect(t, "t", name, "SELECT 'ä' < 'B'")
	workspace.Settled()
	workspace.Destroy()
}

func TestAccPostgreSQLDatabase_replacementIsRefusedBeforeItsGrantsGo(t *testing.T) {
	t.Parallel()
	name, owner, app, template := acctest.Identifier(), shared.newRole(t), shared.newRole(t), shared.newDatabase(t)
	shared.exec(t, template, "CREATE TABLE orders ()")
	config := func(arguments string) string {
		return testAccDatabaseConfig(name,
			fmt.Sprintf("owner = %q\ntemplate = %q\n%s", owner, template, arguments)) + fmt.Sprintf(`
resource "datatier_postgresql_grant" "test" {
  database    = datatier_postgresql_database.test.name
  role        = %q
  object_type = "database"
  privileges  = ["CREATE"]
}`, app)
	}
	workspace := suite.Workspace(t).Config(config(""))
	workspace.Apply()
	session := openSession(t, shared.loginURL(t, owner, rolePassword, name))

	const held = `it holds 1 table \(public.orders\)`
	workspace.Fail("apply", "-replace="+databaseAddress).Says(held)
	workspace.Succeed("taint", databaseAddress)
	workspace.Fail("apply").Says(held, `terraform untaint`)
	shared.expect(t, "t", "", "SELECT has_database_privilege('%s', '%s', 'CREATE')", app, name)
	acctest.Must(t, session.Ping(t.Context()))

	workspace.Succeed("untaint", databaseAddress)
	workspace.Config(config("force_destroy = true")).Apply()
	workspace.Apply("-replace=" + databaseAddress).Says(`1 added, 1 changed, 1 destroyed`)
	shared.expect(t, "t", "", "SELECT has_database_privilege('%s', '%s', 'CREATE')", app, name)
	workspace.Destroy()
	shared.expect(t, "", "", databaseFacts, name)
}

func testAccCheckDatabaseDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_postgresql_database", func(attributes acctest.Attributes) error {
		_, err := service.FindDatabase(t.Context(), shared.client(t), attributes["name"])
		return err
	})
}

func testAccDatabaseConfig(name, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_postgresql_database" "test" {
  name = %[1]q
  %[2]s
}
`, name, arguments)
}

func TestAccPostgreSQLDatabase_replacementStaysClosedAndRunsItsScriptsAgain(t *testing.T) {
	t.Parallel()
	name, owner := acctest.Identifier(), shared.newRole(t)
	config := testAccDatabaseConfig(name, fmt.Sprintf("owner = %q\nforce_destroy = true", owner)) + fmt.Sprintf(`
resource "datatier_postgresql_sql" "test" {
  database = datatier_postgresql_database.test.name
  create   = "SELECT lo_create(4711)"
  delete   = "SELECT lo_unlink(4711)"
}

resource "datatier_postgresql_sql" "elsewhere" {
  database = %q
  create   = "SELECT lo_create(4711)"
  delete   = "SELECT lo_unlink(4711)"
}`, shared.newDatabase(t))
	workspace := suite.Workspace(t).Config(config)
	workspace.Apply()
	// No grant says so, and so none could have closed the new one afterwards.
	shared.exec(t, "", "REVOKE CONNECT ON DATABASE %[1]s FROM PUBLIC; GRANT CONNECT ON DATABASE %[1]s TO %s", name, shared.admin(t))

	workspace.Apply("-replace=" + databaseAddress).Says(`1 added, 1 changed, 1 destroyed`)
	shared.expect(t, "f|t", "",
		"SELECT has_database_privilege('public', '%s', 'CONNECT'), has_database_privilege('public', '%[1]s', 'TEMP')", name)
	shared.expect(t, "4711", name, "SELECT oid FROM pg_largeobject_metadata")
	workspace.Settled()
	workspace.Destroy()
}
