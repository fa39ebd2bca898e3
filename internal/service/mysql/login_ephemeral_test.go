package mysql_test

import (
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMySQLLogin_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	role, database := s.role(), s.database()
	s.exec("GRANT SELECT ON %s.* TO %s", database, role)
	const expired, renewed = "tf_acc_exp1000000000_aaaaaa", "tf_acc_exp1000000000_bbbbbb"
	s.exec("CREATE USER %s WITH MAX_UPDATES_PER_HOUR 1000000000; "+
		"CREATE USER %s WITH MAX_UPDATES_PER_HOUR %d", expired, renewed, time.Now().Add(time.Hour).Unix())
	t.Cleanup(func() { s.exec("DROP USER IF EXISTS %s, %s", expired, renewed) })

	login, err := suite.OpenLogin(t, fmt.Sprintf(`{"username_prefix": "tf_acc", "roles": [%q]}`, role))
	acctest.Must(t, err)
	s.expect(renewed, "SELECT User FROM mysql.user WHERE User IN ('%s', '%s')", expired, renewed)
	connection := hold(t, s.urlOf(login.Username, login.Password))
	_, err = connection.ExecContext(t.Context(), "SELECT 1 FROM "+database+".orders")
	acctest.Must(t, err)

	s.exec("ALTER USER %s WITH MAX_UPDATES_PER_HOUR 1000", login.Username)
	acctest.Must(t, login.Renew())
	s.expect("1", "SELECT max_updates > UNIX_TIMESTAMP() FROM mysql.user WHERE User = '%s'", login.Username)

	acctest.Must(t, login.Close())
	s.expect("", "SELECT User FROM mysql.user WHERE User = '%s'", login.Username)
	if connection.PingContext(t.Context()) == nil {
		t.Error("the login is still connected")
	}

	_, err = suite.OpenLogin(t, `{"username_prefix": "tf_acc_none", "roles": ["tf_acc_missing"]}`)
	acctest.ExpectError(t, err, "tf_acc_missing|Access denied")
	s.expect("", "SELECT User FROM mysql.user WHERE User LIKE 'tf_acc_none%%'")
}

func TestAccMySQLLogin_theServerExpiresAForgottenOne(t *testing.T) {
	t.Parallel()
	s := shared(t)
	login, err := suite.OpenLogin(t, `{"username_prefix": "tf_acc"}`)
	acctest.Must(t, err)
	expectAfter := func(hours int, works bool) {
		t.Helper()
		s.exec("UPDATE "+s.pick("mysql.user SET password_last_changed = FROM_UNIXTIME(UNIX_TIMESTAMP() - %d)",
			"mysql.global_priv SET Priv = JSON_SET(Priv, '$.password_last_changed', UNIX_TIMESTAMP() - %d)")+
			" WHERE User = '%s'; FLUSH PRIVILEGES", hours*3600, login.Username)
		err := s.runAs(login.Username, login.Password, "SELECT 1 FROM information_schema.SCHEMATA")
		if works {
			acctest.Must(t, err)
		} else {
			acctest.ExpectError(t, err, "Error (1820|1862)")
		}
	}
	expectAfter(23, true)
	expectAfter(25, false)
	acctest.Must(t, login.Renew())
	expectAfter(47, true)
	expectAfter(49, false)
	acctest.Must(t, login.Close())
}

func TestAccMySQLLogin_aDefinerIsShutOut(t *testing.T) {
	t.Parallel()
	s := shared(t)
	login, err := suite.OpenLogin(t, `{"username_prefix": "tf_acc"}`)
	acctest.Must(t, err)
	t.Cleanup(func() { s.exec("DROP USER IF EXISTS %s", login.Username) })
	database := s.database()
	s.exec("GRANT SELECT ON %[2]s.* TO %[1]s; CREATE DEFINER = %[1]s VIEW %[2]s.v AS SELECT 1", login.Username, database)
	connection := hold(t, s.urlOf(login.Username, login.Password))

	acctest.ExpectError(t, login.Close(), "Change the DEFINER")
	s.expect("1", "SELECT * FROM %s.v", database)
	if connection.PingContext(t.Context()) == nil || s.runAs(login.Username, login.Password, "DO 1") == nil {
		t.Error("the login still works")
	}
}

func TestAccMySQLLogin_feedsAProvider(t *testing.T) {
	t.Parallel()
	s := shared(t)
	suite.Workspace(t).Config(`
ephemeral "datatier_mysql_login" "test" { username_prefix = "tf_acc_feed" }

provider "datatier" {
  alias = "login"
  mysql {
    username = ephemeral.datatier_mysql_login.test.username
    password = ephemeral.datatier_mysql_login.test.password
  }
}

data "datatier_mysql_server" "test" { provider = datatier.login }

output "user" { value = data.datatier_mysql_server.test.current_user }
`).Apply().Says(`user = "tf_acc_feed_exp`)
	s.expect("", "SELECT User FROM mysql.user WHERE User LIKE 'tf_acc_feed%%'")
}

// hold opens one connection and keeps it.
func hold(t *testing.T, address string) *sql.Conn {
	t.Helper()
	connection, err := open(t, address).Conn(t.Context())
	acctest.Must(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	return connection
}
