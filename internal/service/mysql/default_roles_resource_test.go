package mysql_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mysql"
)

const defaultRolesAddress = "datatier_mysql_default_roles.test"

func TestAccMySQLDefaultRoles_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	role, second, user, database := s.role(), s.role(), s.user(), s.database()
	s.asAdmin().exec("GRANT %s TO %s", second, user)
	others := testAccRoleMembershipConfig(role, user, false) +
		testAccGrantConfig("client", user, "*", "", "REPLICATION CLIENT") + fmt.Sprintf(`
resource "datatier_mysql_grant" "role" {
  role       = %[1]q
  database   = %[2]q
  privileges = ["SELECT"]
}`, role, database)
	const granted = "datatier_mysql_role_membership.test.granted_role"

	both := resource.TestStep{Config: others + testAccDefaultRolesConfig(user, granted+", "+strconv.Quote(second))}
	if s.mariaDB {
		both.ExpectError = regexp.MustCompile(`(?s)allows\s+a\s+user\s+one\s+default\s+role`)
	} else {
		both.Check = check(func() { expectDefaultRoles(s, user, role, second) })
	}
	runSteps(t, testAccCheckDefaultRolesDestroy(t),
		both,
		resource.TestStep{Config: others + testAccDefaultRolesConfig(user, granted), Check: check(func() {
			expectDefaultRoles(s, user, role)
			acctest.Must(t, s.runAs(user, "secret", "SELECT 1 FROM "+database+".orders"))
		})},
		suite.ImportStep(defaultRolesAddress),
	)
}

func TestAccMySQLDefaultRoles_disappears(t *testing.T) {
	t.Parallel()
	s := shared(t)
	role, user := s.role(), s.user()
	s.asAdmin().exec("GRANT %s TO %s", role, user)
	runSteps(t, testAccCheckDefaultRolesDestroy(t),
		acctest.DisappearsStep(testAccDefaultRolesConfig(user, strconv.Quote(role)), defaultRolesAddress,
			func(acctest.Attributes) error { return s.try("DROP USER %s", user) }))
}

func TestAccMySQLDefaultRoles_atAnotherHost(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, role := s.user(), acctest.Identifier()
	// MariaDB's roles have no host, so there the name holds the @.
	account := fmt.Sprintf(s.pick("%s@localhost", "`%s@localhost`"), role)
	s.exec("CREATE ROLE %[1]s; GRANT %[1]s TO %[2]s", account, user)
	t.Cleanup(func() { s.exec("DROP ROLE %s", account) })
	defaults := mysql.DefaultRoles{User: mysql.UserAccount(user, "%"), Roles: []string{role + "@localhost"}}
	acctest.Must(t, connect(t, s.rootURL).SetDefaultRoles(t.Context(), defaults))
	expectDefaultRoles(s, user, role+s.pick("", "@localhost"))
}

func expectDefaultRoles(s server, user string, roles ...string) {
	s.t.Helper()
	slices.Sort(roles)
	s.expect(strings.Join(roles, "\n"), "SELECT %s WHERE User = '%s' ORDER BY 1",
		s.pick("DEFAULT_ROLE_USER FROM mysql.default_roles", "default_role FROM mysql.user"), user)
}

func testAccCheckDefaultRolesDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_mysql_default_roles", func(attributes acctest.Attributes) error {
		defaults, err := service.FindDefaultRoles(t.Context(), connect(t, suite.LoginURL(t)),
			mysql.UserAccount(attributes["user"], attributes["host"]))
		if err == nil && len(defaults.Roles) == 0 {
			return client.ErrNotFound
		}
		return err
	})
}

func testAccDefaultRolesConfig(user, roles string) string {
	return fmt.Sprintf(`
resource "datatier_mysql_default_roles" "test" {
  user  = %[1]q
  roles = [%[2]s]
}
`, user, roles)
}
