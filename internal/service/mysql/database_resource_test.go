package mysql_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mysql"
)

const databaseAddress = "datatier_mysql_database.test"

func TestAccMySQLDatabase_basic(t *testing.T) {
	s, name := shared(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckDatabaseDestroy(t),
		resource.TestStep{
			Config: testAccDatabaseConfig(name, `default_collation = "latin1_bin"`),
			Check: resource.ComposeTestCheckFunc(
				resource.TestCheckResourceAttr(databaseAddress, "default_character_set", "latin1"),
				check(func() { expectCollation(s, name, "latin1_bin") })),
		},
		suite.ImportStep(databaseAddress),
		acctest.IdentityImportStep(databaseAddress),
		acctest.ListStep("datatier_mysql_database", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccMySQLDatabase_disappears(t *testing.T) {
	s, name := shared(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckDatabaseDestroy(t),
		acctest.DisappearsStep(testAccDatabaseConfig(name, ""), databaseAddress,
			func(acctest.Attributes) error { return s.try("DROP DATABASE `%s`", name) }))
}

func TestAccMySQLDatabase_repairedInPlace(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	utf8 := "default_character_set = \"UTF8\"\n default_collation = \"utf8_unicode_ci\"\n"
	workspace := suite.Workspace(t).Config(testAccDatabaseConfig(name, utf8))
	workspace.Apply()
	s.exec("CREATE TABLE %s.orders (id int)", name)
	workspace.Settled()

	s.exec("ALTER DATABASE %s COLLATE utf8mb3_bin", name)
	workspace.Apply().Says("0 added, 1 changed, 0 destroyed")
	expectCollation(s, name, "utf8mb3_unicode_ci")
	s.expect("orders", "SHOW TABLES FROM %s", name)

	workspace.Config(testAccDatabaseConfig(name, "default_character_set = \"latin1\"\n force_destroy = true")).Apply()
	expectCollation(s, name, "latin1_swedish_ci")
	workspace.Destroy()
	expectCollation(s, name, "")
}

func TestAccMySQLDatabase_routinesAndEventsAreGuarded(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	workspace := suite.Workspace(t).Config(testAccDatabaseConfig(name, ""))
	workspace.Apply()
	s.exec(`CREATE PROCEDURE %[1]s.refund() DO 1; CREATE FUNCTION %[1]s.one() RETURNS int DETERMINISTIC RETURN 1;
		CREATE EVENT %[1]s.nightly ON SCHEDULE EVERY 1 DAY DISABLE DO DO 1`, name)
	workspace.Fail("destroy").Says("holds 2 routines and 1 event", "force_destroy")

	s.exec("DROP PROCEDURE %[1]s.refund; DROP FUNCTION %[1]s.one; DROP EVENT %[1]s.nightly", name)
	workspace.Destroy()
	expectCollation(s, name, "")
}

func TestAccMySQLDatabase_hiddenContentsAreGuarded(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	login := s.user()
	s.exec("GRANT CREATE, DROP, SHOW DATABASES ON *.* TO %s", login)
	workspace := suite.At(s.urlOf(login, "secret")).Workspace(t).Config(testAccDatabaseConfig(name, ""))
	workspace.Apply()
	s.exec("CREATE PROCEDURE %[1]s.refund() DO 1; "+
		"CREATE EVENT %[1]s.nightly ON SCHEDULE EVERY 1 DAY DISABLE DO DO 1", name)
	workspace.Fail("destroy").Says("may not see all of the database's routines", "EXECUTE and EVENT")

	count := func() (mysql.DatabaseContents, error) {
		return connect(t, s.urlOf(login, "secret")).FindDatabaseContents(t.Context(), name)
	}
	s.exec("DROP PROCEDURE %[1]s.refund; GRANT EXECUTE ON %[1]s.* TO %[2]s", name, login)
	_, err := count()
	acctest.ExpectError(t, err, "may not see all of the database's events")

	s.exec("DROP EVENT %[1]s.nightly; GRANT EVENT ON %[1]s.* TO %[2]s; REVOKE CREATE, DROP ON *.* FROM %[2]s", name, login)
	_, err = count()
	acctest.ExpectError(t, err, "may not see all of the database's tables")

	s.exec("GRANT DROP ON %s.* TO %s", name, login)
	workspace.Destroy()
	expectCollation(s, name, "")
}

func TestAccMySQLDatabase_refusedReplacementSparesGrants(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	user := s.user()
	workspace := suite.Workspace(t).Config(testAccDatabaseConfig(name, "") + fmt.Sprintf(`
resource "datatier_mysql_grant" "test" {
  user       = %[1]q
  database   = datatier_mysql_database.test.name
  privileges = ["SELECT"]

  lifecycle {
    replace_triggered_by = [datatier_mysql_database.test]
  }
}`, user))
	workspace.Apply()
	t.Cleanup(func() { s.exec("DROP DATABASE %s", name) })
	s.exec("CREATE TABLE %s.orders (id int)", name)

	workspace.Fail("apply", "-replace="+databaseAddress).Says("holds 1 table or view").Omits("Destroying")
	workspace.Succeed("taint", databaseAddress)
	workspace.Fail("apply").Says("holds 1 table or view").Omits("Destroying")
	acctest.Must(t, s.runAs(user, "secret", "SELECT id FROM "+name+".orders"))
}

func TestAccMySQLDatabase_goesWithTheServersForceDestroy(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	config := testAccDatabaseConfig(name, "") + testAccUserConfig(name, "") +
		testAccGrantConfig("test", name, name, "depends_on = ["+userAddress+"]", "ALL")
	workspace := asRoot.Workspace(t).Config(config)
	workspace.Apply()
	s.exec(`CREATE TABLE %[1]s.t (i int); CREATE DEFINER = %[1]s SQL SECURITY INVOKER VIEW %[1]s.harmless AS SELECT 1;
		CREATE DEFINER = %[1]s TRIGGER %[1]s.stamp BEFORE INSERT ON %[1]s.t FOR EACH ROW SET NEW.i = 1`, name)

	line := fmt.Sprintf("force_destroy = [%q]", name)
	workspace.Config("").Fail("apply").
		Says("it holds 2 tables", "definer of 1 stored object", "the trigger `"+name+"`.`stamp`", regexp.QuoteMeta(line))
	s.exec("INSERT INTO %s.t VALUES (0)", name)

	consent := "provider \"datatier\" {\nmysql {\n" + line + "\n}\n}"
	moved := strings.Replace(config, testAccUserConfig(name, ""), testAccUserConfig(name, `host = "localhost"`), 1)
	workspace.Config(moved+consent).Fail("plan", "-replace=datatier_mysql_database.test").
		Says("would be deleted and made again", "definer of 1 stored object")
	workspace.Config(consent).Apply().Says("3 destroyed")
	expectCollation(s, name, "")
	s.expect("", "SELECT User FROM mysql.user WHERE User = '%s'", name)
}

func TestAccMySQLDatabase_aCollationThatTheServerLacks(t *testing.T) {
	t.Parallel()
	s := shared(t)
	c, foreign := connect(t, s.adminURL), s.pick("utf8mb4_uca1400_ai_ci", "utf8mb4_0900_nonsense")
	acctest.ExpectError(t, c.CheckDatabase(t.Context(), mysql.Database{Collation: foreign}), "Unknown collation")
	acctest.ExpectError(t, c.CheckDatabase(t.Context(), mysql.Database{CharacterSet: "ascii", Collation: "latin1_bin"}),
		"not valid")
	acctest.Must(t, c.CheckDatabase(t.Context(), mysql.Database{Collation: "latin1_bin"}))
}

func TestAccMySQLDatabase_hiddenIsNotAbsent(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database, user := s.database(), s.user()
	_, err := connect(t, s.urlOf(user, "secret")).FindDatabase(t.Context(), database)
	acctest.ExpectError(t, err, "cannot tell which databases exist.*SHOW DATABASES")

	s.exec("GRANT SHOW DATABASES ON *.* TO %s", user)
	c := connect(t, s.urlOf(user, "secret"))
	_, err = c.FindDatabase(t.Context(), database)
	acctest.Must(t, err)
	if _, err = c.FindDatabase(t.Context(), strings.ToUpper(database)); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("a missing database gives %v", err)
	}
	if _, err = client.Collect(c.ListTables(t.Context(), database, "%")); !errors.Is(err, client.ErrPermission) {
		t.Errorf("tables that cannot be seen give %v", err)
	}
}

func TestAccMySQLDatabase_lowerCaseNames(t *testing.T) {
	t.Parallel()
	s, _ := private(t, mysqlsandbox.Options{LowerCaseNames: true})
	workspace := suite.At(s.adminURL).Workspace(t).Config(testAccDatabaseConfig("MyApp", "force_destroy = true") + `
resource "datatier_mysql_user" "api" {
  name = "api"
  host = "App.Example.COM"
}

resource "datatier_mysql_sql" "table" {
  database = datatier_mysql_database.test.name
  create   = "CREATE TABLE Orders (id int)"
  delete   = "DROP TABLE Orders"
}

resource "datatier_mysql_grant" "api" {
  for_each   = { database = null, table = "Orders" }
  user       = datatier_mysql_user.api.name
  host       = datatier_mysql_user.api.host
  database   = datatier_mysql_sql.table.database
  table      = each.value
  privileges = ["SELECT"]
}`)
	workspace.Apply()
	s.expectGrants("api@'app.example.com'", "SELECT ON myapp.*", "SELECT ON myapp.orders")
	workspace.Settled()
	if state := workspace.Read("terraform.tfstate"); strings.Contains(state, "myapp") || strings.Contains(state, `"orders"`) {
		t.Errorf("the state has the server's form:\n%s", state)
	}
	expectPolicyIgnoresCase(t, s)
	suite.At(s.adminURL).Workspace(t).Config(`
resource "datatier_mysql_grant" "api" {
  for_each   = { MyApp = "SELECT", myapp = "INSERT" }
  user       = "api"
  database   = each.key
  privileges = [each.value]
}`).Fail("plan").Says(`cannot both be true`)
	workspace.Destroy()
	expectCollation(s, "myapp", "")
	s.expect("", "SELECT User FROM mysql.user WHERE User = 'api'")
}

func expectCollation(s server, database, want string) {
	s.t.Helper()
	s.expect(want, "SELECT DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = '%s'", database)
}

func testAccCheckDatabaseDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_mysql_database", func(attributes acctest.Attributes) error {
		_, err := service.FindDatabase(t.Context(), connect(t, suite.LoginURL(t)), attributes["name"])
		return err
	})
}

func testAccDatabaseConfig(name, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_mysql_database" "test" {
  name = %[1]q
  %[2]s
}
`, name, arguments)
}
