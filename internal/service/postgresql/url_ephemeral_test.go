package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLURL_logsInWithAnAwkwardPassword(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	const password = `p@:/?#%41 +&,'ä`
	s.exec("ALTER ROLE $APP PASSWORD $$" + password + "$$")
	opened, err := suite.Open(t, "datatier_postgresql_url",
		fmt.Sprintf(`{"username": %q, "password": %q, "database": %q}`, s.app, password, s.database))
	acctest.Must(t, err)
	rows, err := query(opened.String("url"), "SELECT current_user, current_database()")
	if err != nil || rows[0] != s.fill("$APP|$DB") {
		t.Errorf("logged in as %q: %v", rows, err)
	}
	acctest.NewOutput(t, opened.String("url")).Omits(shared.admin(t), rolePassword)
}
