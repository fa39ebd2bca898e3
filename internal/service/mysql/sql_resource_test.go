package mysql_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMySQLSQL_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database := s.database()
	const read = "SELECT id, Total FROM orders WHERE id = 1"
	workspace := suite.Workspace(t).Config(testAccSQLConfig(database, read) +
		`output "result" { value = jsonencode(datatier_mysql_sql.test.result) }`)
	workspace.Apply().Says(regexp.QuoteMeta(`[{\"Total\":null,\"id\":\"1\"}]`))
	s.expect("1\n2", "SELECT id FROM %s.orders", database)

	s.exec("UPDATE %s.orders SET Total = 5", database)
	workspace.Apply().Says("1 added, 0 changed, 1 destroyed")
	s.expect("0", "SELECT COUNT(Total) FROM %s.orders", database)

	reader := s.user()
	workspace.Env["DATATIER_MYSQL_URL"] = s.urlOf(reader, "secret")
	workspace.Settled().Says("MySQL SQL Not Refreshed")
	workspace.Env["DATATIER_MYSQL_URL"] = s.adminURL

	// A query that writes is refused, and can then be corrected.
	workspace.Config(testAccSQLConfig(database, "DELETE FROM orders")).Fail("apply").Says("READ ONLY")
	workspace.Config(testAccSQLConfig(database, "SELECT id FROM orders ORDER BY id")).Apply().Says("0 added, 1 changed")
	workspace.Settled()

	s.exec("RENAME TABLE %[1]s.orders TO %[1]s.moved", database)
	workspace.Succeed("plan").Says("counts as a changed result", "must be replaced")
	s.exec("RENAME TABLE %[1]s.moved TO %[1]s.orders", database)
	workspace.Destroy()
	s.expect("", "SELECT id FROM %s.orders", database)
}

func TestAccMySQLSQL_disappears(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database := s.database()
	runSteps(t, nil, acctest.DisappearsStep(testAccSQLConfig(database, "SELECT id FROM orders ORDER BY id"),
		"datatier_mysql_sql.test",
		func(acctest.Attributes) error { return s.try("DROP DATABASE %s", database) }))
}

func testAccSQLConfig(database, read string) string {
	return fmt.Sprintf(`
resource "datatier_mysql_sql" "test" {
  database = %[1]q
  create   = "INSERT INTO orders (id) VALUES (1); INSERT INTO orders (id) VALUES (2);"
  delete   = "DELETE FROM orders"
  read     = %[2]q
}
`, database, read)
}

func TestAccMySQLSQL_runsAgainInAReplacedDatabase(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	workspace := suite.Workspace(t).Config(fmt.Sprintf(`
resource "datatier_mysql_database" "test" {
  name          = %q
  force_destroy = true
}

resource "datatier_mysql_sql" "test" {
  database = datatier_mysql_database.test.name
  create   = "CREATE TABLE orders SELECT 1 AS id"
  delete   = "DROP TABLE orders"
}`, name))
	workspace.Apply()
	workspace.Apply("-replace=datatier_mysql_database.test").Says("1 added, 1 changed, 1 destroyed")
	s.expect("1", "SELECT id FROM %s.orders", name)
	workspace.Destroy()
}
