package postgresql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

const defaultPrivilegesAddress = "datatier_postgresql_default_privileges.test"

func (s shop) defaultPrivileges(arguments string) string {
	return fmt.Sprintf(`
resource "datatier_postgresql_default_privileges" "test" {
  database    = %[1]q
  owner       = %[2]q
  role        = %[3]q
  object_type = "table"
  schema      = "app"
  %[4]s
}
`, s.database, s.owner, s.role, arguments)
}

// checkNewTable demands what the shop's role gets on a table that the owner creates now.
func (s shop) checkNewTable(t *testing.T, want string) resource.TestCheckFunc {
	return s.check(t, want, s.database, "SET ROLE %[2]s; DROP TABLE IF EXISTS app.new; "+
		"CREATE TABLE app.new ();"+strings.Replace(relationRights, "%s", "%[1]s", 1), s.role, s.owner)
}

func TestAccPostgreSQLDefaultPrivileges_basic(t *testing.T) {
	s := newShop(t, shared)
	suite.ParallelTest(t, s.checkNewTable(t, ""),
		resource.TestStep{Config: s.defaultPrivileges(`privileges = ["SELECT"]`), Check: s.checkNewTable(t, "new|SELECT")},
		suite.ImportStep(defaultPrivilegesAddress),
		resource.TestStep{
			PreConfig: func() {
				s.execAs(t, s.owner, s.database, "ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT DELETE ON TABLES TO %s", s.role)
			},
			Config:           s.defaultPrivileges("privileges = [\"select\", \"insert\"]\nwith_grant_option = true"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, defaultPrivilegesAddress),
			Check:            s.checkNewTable(t, "new|INSERT*,SELECT*"),
		},
		acctest.IdentityImportStep(defaultPrivilegesAddress),
		acctest.ListStep("datatier_postgresql_default_privileges", fmt.Sprintf("database = %q", s.database),
			s.database, s.owner, s.role, "table", "app"),
	)
}

func TestAccPostgreSQLDefaultPrivileges_disappears(t *testing.T) {
	s := newShop(t, shared)
	suite.ParallelTest(t, s.check(t, "0", s.database, "SELECT count(*) FROM pg_default_acl"),
		acctest.DisappearsStep(s.defaultPrivileges(`privileges = ["SELECT"]`),
			defaultPrivilegesAddress, func(acctest.Attributes) error {
				return s.try(t, "", s.database, "DROP SCHEMA app CASCADE")
			}),
	)
}
