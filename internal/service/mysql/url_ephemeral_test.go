package mysql_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMySQLURL_logsIn(t *testing.T) {
	t.Parallel()
	const password = `p@ss:/?#%+ ä"`
	s := shared(t)
	user, database := s.user(), s.database()
	s.exec("ALTER USER %[1]s IDENTIFIED BY '%[2]s'; GRANT SELECT ON %[3]s.* TO %[1]s", user, password, database)
	opened, err := suite.Open(t, "datatier_mysql_url",
		fmt.Sprintf(`{"username": %q, "password": %q, "database": %q}`, user, password, database))
	acctest.Must(t, err)

	inspect(t, opened.String("url")).expect(user+"@%", "SELECT CURRENT_USER()")
	address, err := url.Parse(opened.String("url"))
	acctest.Must(t, err)
	if address.Path != "/"+database || address.RawQuery != "" || address.Hostname() != opened.String("host") {
		t.Errorf("the URL is %s", address.Redacted())
	}
}
