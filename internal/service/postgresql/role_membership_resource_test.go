package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/postgresql"
)

const membershipAddress = "datatier_postgresql_role_membership.test"

func TestAccPostgreSQLRoleMembership_basic(t *testing.T) {
	group, member := shared.newRole(t), shared.newRole(t)
	const admin = "SELECT admin_option FROM pg_auth_members WHERE member = '%s'::regrole"
	suite.ParallelTest(t, testAccCheckRoleMembershipDestroy(t),
		resource.TestStep{
			Config: testAccRoleMembershipConfig(group, member, "with_admin_option = true"),
			Check:  shared.check(t, "t", "", admin, member),
		},
		suite.ImportStep(membershipAddress),
		acctest.IdentityImportStep(membershipAddress),
		resource.TestStep{
			Config:           testAccRoleMembershipConfig(group, member, ""),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, membershipAddress),
			Check:            shared.check(t, "f", "", admin, member),
		},
		acctest.ListStep("datatier_postgresql_role_membership", fmt.Sprintf("member = %q", member), group, member),
	)
}

func TestAccPostgreSQLRoleMembership_disappears(t *testing.T) {
	group, member := shared.newRole(t), shared.newRole(t)
	suite.ParallelTest(t, testAccCheckRoleMembershipDestroy(t),
		acctest.DisappearsStep(testAccRoleMembershipConfig(group, member, ""),
			membershipAddress, func(acctest.Attributes) error {
				return shared.try(t, shared.admin(t), "", "REVOKE %s FROM %s", group, member)
			}),
	)
}

func TestAccPostgreSQLRoleMembership_inheritAndSetOptions(t *testing.T) {
	t.Parallel()
	group, member := shared.newRole(t), shared.newRole(t)
	workspace := suite.Workspace(t).
		Config(testAccRoleMembershipConfig(group, member, "with_inherit_option = false\nwith_set_option = false"))
	if shared.major(t) < 16 {
		workspace.Fail("plan").Says(`needs PostgreSQL 16 or later`)
		return
	}
	workspace.Apply()
	shared.expect(t, "f|f", "",
		"SELECT inherit_option, set_option FROM pg_auth_members WHERE member = '%s'::regrole", member)
	workspace.Settled()
}

func TestAccPostgreSQLRoleMembership_destroyNamesAGrantorThatItCannotActFor(t *testing.T) {
	t.Parallel()
	server := shared
	if shared.major(t) < 16 {
		server = startCluster(t, pgsandbox.Options{Version: "16"})
	}
	group, member := server.newRole(t), server.newRole(t)
	server.exec(t, "", "GRANT %s TO %s WITH ADMIN OPTION", group, member)
	const grants = "SELECT grantor = 10, admin_option FROM pg_auth_members WHERE member = '%s'::regrole ORDER BY 1"

	workspace := server.suite().Workspace(t).Config(testAccRoleMembershipConfig(group, member, ""))
	workspace.Apply()
	server.expect(t, "f|f; t|t", "", grants, member)
	workspace.Settled()

	// A login with no grant of its own must look at the same one.
	login := workspace.Env["DATATIER_POSTGRESQL_URL"]
	workspace.Env["DATATIER_POSTGRESQL_URL"] = server.loginURL(t, member, rolePassword, "")
	workspace.Settled()
	workspace.Env["DATATIER_POSTGRESQL_URL"] = login

	workspace.Fail("destroy").Says(`still a member of "`+group+`", as granted by "postgres"`, `skip_destroy`)
	server.expect(t, "t|t", "", grants, member)
	server.exec(t, "", "REVOKE %s FROM %s", group, member)
	workspace.Destroy()
}

func testAccCheckRoleMembershipDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_postgresql_role_membership", func(attributes acctest.Attributes) error {
		_, err := service.FindMembership(t.Context(), shared.client(t), attributes["granted_role"], attributes["member"])
		return err
	})
}

func testAccRoleMembershipConfig(group, member, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_postgresql_role_membership" "test" {
  granted_role = %[1]q
  member       = %[2]q
  %[3]s
}
`, group, member, arguments)
}
