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

func TestAccMySQLLogin_aDefinerIsShutOut(t *testing.T) {
	t.Parallel()
	s := shared(t)
	login, err := suite.OpenLogin(t, `{"username_prefix": "tf_acc"}`)
	acctest.Must(t, err)
	t.Cleanup(func() { s.exec("DROP USER IF EXISTS %s", login.Username) })
	s.exec("CREATE DEFINER = %s VIEW %s.v AS SELECT 1", login.Username, s.database())
	connection := hold(t, s.urlOf(login.Username, login.Password))

	if err := login.Close(); s.mariaDB {
		acctest.Must(t, err)
	} else {
		acctest.ExpectError(t, err, "Change the DEFINER")
	}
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
