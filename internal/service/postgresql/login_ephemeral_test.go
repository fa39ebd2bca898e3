package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLLogin_basic(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	login, err := suite.OpenLogin(t,
		s.fill(`{"username_prefix": "tf_acc", "assume_role": "$OWNER", "roles": ["$APP"], "ttl": "10m"}`))
	acctest.Must(t, err)
	session := openSession(t, shared.loginURL(t, login.Username, login.Password, s.database))
	acctest.Must(t,
		session.Exec(t.Context(), "CREATE TABLE sales.rates (); SET ROLE NONE; CREATE TABLE sales.own ()").Close())
	s.expect("$OWNER", ratesFacts)

	expiry := "SELECT rolvaliduntil BETWEEN now() + '1 min' AND now() + '11 min', pg_has_role(oid, " +
		"'$APP', 'USAGE') FROM pg_roles WHERE rolname = '" + login.Username + "'"
	s.expect("t|t", expiry)
	s.exec("ALTER ROLE " + login.Username + " VALID UNTIL 'epoch'")
	acctest.Must(t, login.Renew())
	s.expect("t|t", expiry)

	acctest.Must(t, login.Close())
	s.expect("", expiry)
	s.expect("$OWNER", "SELECT tableowner FROM pg_tables WHERE tablename = 'own'")
	if session.Ping(t.Context()) == nil {
		t.Error("the login's session is still open")
	}
}

func TestAccPostgreSQLLogin_removesExpired(t *testing.T) {
	t.Parallel()
	admin := shared.admin(t)
	prefix := "tf_acc" + acctest.Identifier()[10:]
	expired, renewed := prefix+"_exp0000000001_aaaaaa", prefix+"_exp0000000001_bbbbbb"
	shared.execAs(t, admin, "",
		"CREATE ROLE %s LOGIN VALID UNTIL '2001-01-01'; CREATE ROLE %s LOGIN VALID UNTIL '2999-01-01'", expired, renewed)
	t.Cleanup(func() { shared.exec(t, "", "DROP ROLE %s", renewed) })

	_, err := suite.OpenLogin(t, fmt.Sprintf(`{"username_prefix": %q, "roles": ["nobody"]}`, prefix))
	acctest.ExpectError(t, err, `role "nobody" does not exist`)
	shared.expect(t, renewed, "", "SELECT rolname FROM pg_roles WHERE starts_with(rolname, '%s_exp')", prefix)
}

func TestAccPostgreSQLLogin_feedsAProvider(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	prefix := "tf_acc" + acctest.Identifier()[10:]
	s.workspace().Config(s.fill(fmt.Sprintf(`
ephemeral "datatier_postgresql_login" "test" {
  username_prefix = %q
  assume_role     = "$OWNER"
}

provider "datatier" {
  alias = "migration"
  postgresql {
    username = ephemeral.datatier_postgresql_login.test.username
    password = ephemeral.datatier_postgresql_login.test.password
  }
}
`, prefix)) + testAccSQLConfig(s, "provider = datatier.migration")).Apply()
	s.expect("$OWNER", ratesFacts)
	s.expect("", "SELECT rolname FROM pg_roles WHERE starts_with(rolname, '"+prefix+"_exp')")
}
