package mysql_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mysql"
)

const membershipAddress = "datatier_mysql_role_membership.test"

func TestAccMySQLRoleMembership_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	role, user := s.role(), s.user()
	granted := role + s.pick("@%", "")
	runSteps(t, testAccCheckRoleMembershipDestroy(t),
		resource.TestStep{Config: testAccRoleMembershipConfig(role, user, true), Check: check(func() {
			s.expectGrants(user, granted+" WITH ADMIN OPTION")
			s.exec("SET DEFAULT ROLE %s %s %s", role, s.pick("TO", "FOR"), user)
		})},
		resource.TestStep{
			Config:           testAccRoleMembershipConfig(role, user, false),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, membershipAddress),
			Check: check(func() {
				if grants := s.grants(user); !slices.Contains(grants, granted) {
					t.Errorf("the user holds %q", grants)
				}
				expectDefaultRoles(s, user, role)
			}),
		},
		suite.ImportStep(membershipAddress),
	)
}

func TestAccMySQLRoleMembership_disappears(t *testing.T) {
	t.Parallel()
	s := shared(t)
	role, user := s.role(), s.user()
	runSteps(t, testAccCheckRoleMembershipDestroy(t),
		acctest.DisappearsStep(testAccRoleMembershipConfig(role, user, false), membershipAddress,
			func(acctest.Attributes) error { return s.try("DROP ROLE %s", role) }))
}

func testAccCheckRoleMembershipDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_mysql_role_membership", func(attributes acctest.Attributes) error {
		_, err := service.FindMembership(t.Context(), connect(t, suite.LoginURL(t)), attributes["granted_role"],
			mysql.UserAccount(attributes["user"], attributes["host"]))
		return err
	})
}

func testAccRoleMembershipConfig(role, user string, adminOption bool) string {
	return fmt.Sprintf(`
resource "datatier_mysql_role_membership" "test" {
  granted_role      = %[1]q
  user              = %[2]q
  with_admin_option = %[3]t
}
`, role, user, adminOption)
}
