package postgresql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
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
	server := clusterSince16(t)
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

func TestAccPostgreSQLRoleMembership_adminOptionAloneFromASuperuser(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	group, plain, creator := server.newRole(t), server.newRole(t), server.newRole(t)
	server.exec(t, "", "ALTER ROLE %s CREATEROLE", creator)
	const (
		options = "with_admin_option = true\nwith_inherit_option = false\nwith_set_option = false"
		grants  = "SELECT count(*) FROM pg_auth_members WHERE member IN ('%s'::regrole, '%s'::regrole)"
	)
	workspace := server.superuser.Workspace(t).Config(testAccRoleMembershipConfig(group, plain, options) +
		strings.Replace(testAccRoleMembershipConfig(group, creator, options), `"test"`, `"creator"`, 1))
	workspace.Apply()
	server.expect(t, "2", "", grants, plain, creator)
	workspace.Settled()
	workspace.Destroy()
	server.expect(t, "0", "", grants, plain, creator)
}

func TestAccPostgreSQLRoleMembership_revokesEveryGrantorsAndExplainsOnePassedOn(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	lead, member, group := server.newRole(t), server.newRole(t), server.newRole(t)
	server.execAs(t, server.admin(t), "", "GRANT %s TO %s WITH ADMIN OPTION; GRANT %[1]s TO %[3]s", group, lead, member)
	c := server.client(t)
	revoke := func(member string) error {
		membership, err := c.FindMembership(t.Context(), group, member)
		acctest.Must(t, err)
		return c.RevokeMembership(t.Context(), membership)
	}
	const isMember = "SELECT pg_has_role('%s', '%s', 'MEMBER')"

	server.execAs(t, lead, "", "GRANT %s TO %s", group, member)
	acctest.Must(t, revoke(member))
	server.expect(t, "f", "", isMember, member, group)

	server.execAs(t, lead, "", "GRANT %s TO %s", group, member)
	err := revoke(lead)
	acctest.ExpectError(t, err, "has passed on the membership")
	_, advised, _ := strings.Cut(client.Remedy(err), "\n\n")
	server.execAs(t, lead, "", "%s", advised)
	acctest.Must(t, revoke(lead))
	server.expect(t, "f", "", isMember, lead, group)
}

// clusterSince16 returns a server that records a membership once for each grantor.
func clusterSince16(t *testing.T) *cluster {
	t.Helper()
	if shared.major(t) < 16 {
		return startCluster(t, pgsandbox.Options{Version: "16"})
	}
	return shared
}
