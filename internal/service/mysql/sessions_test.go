package mysql_test

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMySQL_sessionsEndWithTheLastAccess(t *testing.T) {
	t.Parallel()
	s := shared(t)
	shop, other, role, dropped := s.database(), s.database(), s.role(), acctest.Identifier()
	revoked, narrowed, moved, member, backed := s.user(), s.user(), s.user(), s.user(), s.user()
	s.asAdmin().exec("GRANT %[1]s TO %[2]s; SET DEFAULT ROLE %[1]s %[3]s %[2]s; GRANT %[1]s TO %[4]s", role, member,
		s.pick("TO", "FOR"), backed)
	s.exec("GRANT SELECT ON %s.* TO %s; GRANT SELECT ON %s.orders TO %s", other, revoked, shop, backed)
	otherRole := s.role()
	s.exec("GRANT SELECT ON %s.* TO %s", other, otherRole)
	// Nothing connects from this host, so dropping the namesake there must spare the user's sessions.
	namesake := fmt.Sprintf(`
resource "datatier_mysql_user" "namesake" {
  name = %[1]q
  host = "192.0.2.%%"
}

resource "datatier_mysql_grant" "role" {
  role       = %[2]q
  database   = %[3]q
  privileges = ["SELECT"]
}

# Without this, MySQL 8.0 refuses the member's USE.
resource "datatier_mysql_grant" "role_table" {
  role       = %[2]q
  database   = %[3]q
  table      = "orders"
  privileges = ["SELECT"]
}`, narrowed, role, shop)
	left := s.user()
	workspace := suite.Workspace(t).Config(namesake + testAccRoleMembershipConfig(otherRole, left, false) +
		testAccUserConfig(dropped, `password = "secret"`) +
		testAccGrantConfig("revoked", revoked, shop, "", "INSERT") +
		testAccGrantConfig("narrowed", narrowed, shop, "", "SELECT", "INSERT") +
		testAccGrantConfig("moved", moved, shop, "", "SELECT"))
	workspace.Apply()

	session := func(user, database string) *sql.Conn {
		connection := hold(t, s.urlOf(user, "secret"))
		_, err := connection.ExecContext(t.Context(), "USE "+database)
		acctest.Must(t, err)
		return connection
	}
	ending := map[string]*sql.Conn{
		"a dropped user":                    session(dropped, "information_schema"),
		"a user who left its only role":     session(left, "information_schema"),
		"a user who lost its database":      session(revoked, shop),
		"a user whose role lost everything": session(member, shop),
	}
	staying := map[string]*sql.Conn{
		"a user in another database":   session(revoked, other),
		"a user who lost a privilege":  session(narrowed, shop),
		"a user whose grant was moved": session(moved, shop),
		"a user with a grant besides":  session(backed, shop),
	}
	workspace.Config(testAccGrantConfig("narrowed", narrowed, shop, "", "SELECT") +
		testAccGrantConfig("moved", moved, shop, `table = "orders"`, "SELECT")).Apply().Omits("Warning: MySQL")
	s.expectGrants(moved, "SELECT ON "+shop+".orders")
	for whose, connection := range ending {
		if connection.PingContext(t.Context()) == nil {
			t.Errorf("the session of %s is still open", whose)
		}
	}
	for whose, connection := range staying {
		if err := connection.PingContext(t.Context()); err != nil {
			t.Errorf("the session of %s was ended: %v", whose, err)
		}
	}
}

func TestAccMySQL_aLoginThatCannotEndSessionsFailsIfAnyIsOpen(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	login := s.user()
	s.exec("GRANT SELECT, CREATE USER, PROCESS ON *.* TO %s WITH GRANT OPTION", login)
	user := testAccUserConfig(name, `password = "secret"`)
	workspace := suite.At(s.urlOf(login, "secret")).Workspace(t)
	workspace.Config(user + testAccGrantConfig("test", name, "shop", "depends_on = ["+userAddress+"]", "SELECT")).Apply()
	var id int
	acctest.Must(t, hold(t, s.urlOf(name, "secret")).QueryRowContext(t.Context(), "SELECT CONNECTION_ID()").Scan(&id))

	workspace.Config("").Fail("plan").Says("it has open sessions", "CONNECTION_ADMIN")
	workspace.Config(user).Fail("apply").Says("the access was removed", fmt.Sprintf("KILL CONNECTION %d;", id))
	s.expectGrants(name)

	s.exec("KILL CONNECTION %d", id)
	workspace.Config("").Apply().Omits("Warning: MySQL")
	s.expect("", "SELECT User FROM mysql.user WHERE User = '%s'", name)
}

func TestAccMySQL_aLoginThatCannotSeeSessionsSaysSo(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	login := s.user()
	s.exec("GRANT SELECT, CREATE USER ON *.* TO %s", login)
	workspace := suite.At(s.urlOf(login, "secret")).Workspace(t).Config(testAccUserConfig(name, ""))
	workspace.Apply()
	workspace.Config("").Apply().Says("Sessions May Still Be Open", name, "Grant it PROCESS")
	s.expect("", "SELECT User FROM mysql.user WHERE User = '%s'", name)
}
