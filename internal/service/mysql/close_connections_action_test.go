package mysql_test

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
)

func TestAccMySQLCloseConnections_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, other, database := s.user(), s.user(), s.database()
	s.exec("GRANT SELECT ON %s.* TO %s", database, other)
	byUser := hold(t, s.urlOf(user, "secret"))
	byDatabase, spared := hold(t, s.urlOf(other, "secret")), hold(t, s.urlOf(other, "secret"))
	_, err := byDatabase.ExecContext(t.Context(), "USE "+database)
	acctest.Must(t, err)
	invoke := func(as *acctest.Suite, config string) ([]string, error) {
		return as.Invoke(t.Context(), t, "datatier_mysql_close_connections", config)
	}

	_, err = invoke(suite.At(s.urlOf(other, "secret")), fmt.Sprintf(`{"user": %q}`, user))
	acctest.ExpectError(t, err, "PROCESS")
	_, err = invoke(suite.At(s.urlOf(other, "secret")), fmt.Sprintf(`{"user": %q}`, other))
	acctest.ExpectError(t, err, "would lock the provider out")
	_, err = invoke(suite, "{}")
	acctest.ExpectError(t, err, "At least one")

	for config, connection := range map[string]*sql.Conn{
		fmt.Sprintf(`{"user": %q}`, user):         byUser,
		fmt.Sprintf(`{"database": %q}`, database): byDatabase,
	} {
		progress, err := invoke(suite, config)
		acctest.Must(t, err)
		if !slices.Contains(progress, "Closed 1 connection") || connection.PingContext(t.Context()) == nil {
			t.Errorf("%s left the connection open: %q", config, progress)
		}
	}
	acctest.Must(t, spared.PingContext(t.Context()))
}

// The procedure is a stand-in for the one of Amazon RDS.
func TestAccMySQLCloseConnections_throughAProcedure(t *testing.T) {
	t.Parallel()
	s, _ := private(t, mysqlsandbox.Options{})
	s.exec("REVOKE %s ON *.* FROM admin; CREATE USER app IDENTIFIED BY 'secret'",
		s.pick("CONNECTION_ADMIN", "CONNECTION ADMIN"))
	connection := hold(t, s.urlOf("app", "secret"))
	_, err := suite.At(s.adminURL).Invoke(t.Context(), t, "datatier_mysql_close_connections", `{"user": "app"}`)
	acctest.ExpectError(t, err, "Grant the provider's login CONNECTION_ADMIN")

	s.exec("CREATE PROCEDURE mysql.rds_kill(id bigint) KILL id")
	_, err = suite.At(s.adminURL).Invoke(t.Context(), t, "datatier_mysql_close_connections", `{"user": "app"}`)
	acctest.Must(t, err)
	if connection.PingContext(t.Context()) == nil {
		t.Error("the connection is still open")
	}
}
