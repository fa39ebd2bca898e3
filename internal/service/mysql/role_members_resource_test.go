package mysql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
)

const membersType = "datatier_mysql_role_members"

func TestAccMySQLRoleMembers_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, inner, role := s.user(), s.role(), s.role()
	runSteps(t, check(func() { s.expectMembers(role) }),
		resource.TestStep{
			Config: testAccRoleMembersConfig(role, fmt.Sprintf("members = [%[1]q, %[2]q]\nadmins = [%[1]q]", user, inner)),
			Check:  check(func() { s.expectMembers(role, user+" Y", inner+" N") }),
		},
		acctest.IdentityImportStep(membersType+".test"),
		acctest.ListStep(membersType, "", role),
	)
}

func TestAccMySQLRoleMembers_disappears(t *testing.T) {
	t.Parallel()
	s := shared(t)
	app, kept, stranger, role := acctest.Identifier(), s.user(), s.user(), s.role()
	admin := s.asAdmin()
	config := func(arguments string) string {
		return testAccUserConfig(app, "") +
			testAccRoleMembersConfig(role,
				fmt.Sprintf("members = [datatier_mysql_user.test.name, \"%s@%%\"]\n%s", kept, arguments))
	}
	admin.exec("GRANT %s TO %s, %s", role, kept, stranger)
	isMember := stranger + `@%\W+ is a member`
	w := suite.Workspace(t)
	w.Config(config("")).Fail("plan").Says(isMember, "adopt_existing = true").Omits(kept + `@%" is`)
	w.Config(config("adopt_existing = true")).Apply()
	s.expectMembers(role, app+" N", kept+" N")

	admin.exec("GRANT %[1]s TO %[2]s; GRANT %[1]s TO %[3]s WITH ADMIN OPTION; REVOKE %[1]s FROM %[4]s",
		role, stranger, kept, app)
	w.Apply().Says(isMember, kept+`@%\W+ has the admin option`, app+`\W+ is not a member`)
	s.expectMembers(role, app+" N", kept+" N")
	acctest.ExpectError(t, s.runAs(stranger, "secret", "SET ROLE "+role), role)

	w.Apply("-replace=datatier_mysql_user.test")
	s.expectMembers(role, app+" N", kept+" N")

	temporary, err := suite.OpenLogin(t, fmt.Sprintf(`{"roles": [%q]}`, role))
	acctest.Must(t, err)
	// To a login that only plans, neither that user nor the role's administrator may look like a stranger.
	s.exec("GRANT SELECT ON mysql.* TO %s", stranger)
	planner := suite.At(s.urlOf(stranger, "secret")).Workspace(t).Config(config("adopt_existing = true"))
	acctest.Must(t, planner.Write("terraform.tfstate", w.Read("terraform.tfstate")))
	planner.Settled()
	acctest.Must(t, temporary.Close())

	w.Config(config("") + testAccRoleMembershipConfig(role, kept, false)).Fail("plan").Says("cannot both be true")
	w.Config(testAccRoleMembershipConfig(role, kept, false)).Apply()
	s.expectMembers(role, kept+" N")
}

func TestAccMySQLRoleMembers_keepsTheProviderInItsRole(t *testing.T) {
	t.Parallel()
	s := shared(t)
	own, role := s.user(), s.role()
	s.asAdmin().exec("GRANT %s TO %s", role, own)
	s.exec("GRANT SELECT ON mysql.* TO %[1]s; SET DEFAULT ROLE %[1]s %[2]s %[3]s", role, s.pick("TO", "FOR"), own)
	c := connect(t, s.urlOf(own, "secret"))
	change, err := c.PlanMembers(t.Context(), mysql.MembersEdit{Role: role})
	acctest.Must(t, err)
	if lost := fmt.Sprint(change.Revoked()); strings.Contains(lost, own) {
		t.Errorf("an empty list revokes %s", lost)
	}
	_, err = c.SetMembers(t.Context(),
		mysql.MembersEdit{Role: role, Before: []mysql.Membership{{Member: mysql.ParseMember(own)}}})
	acctest.ExpectError(t, err, "would lock the provider out")
	s.expectMembers(role, own+" N")
}

func TestMySQLRoleMembers_invalid(t *testing.T) {
	for arguments, want := range map[string]string{
		`"members": ["a"], "admins": ["b"]`: `"b" is not among the members`,
		`"members": ["@web"]`:               "must not be empty",
		`"members": ["a@b c"]`:              "must be a host name",
	} {
		acctest.ExpectError(t, suite.Validate(t, membersType, `{"role": "r", `+arguments+`}`), want)
	}
}

// expectMembers takes each member's name and admin option. On MariaDB the role's creator must still administer it.
func (s server) expectMembers(role string, want ...string) {
	s.t.Helper()
	if s.mariaDB {
		want = append(want, s.asAdmin().value("SELECT CONCAT(SUBSTRING_INDEX(CURRENT_USER(), '@', 1), ' Y')"))
	}
	got := s.column(s.pick("SELECT CONCAT(TO_USER, ' ', WITH_ADMIN_OPTION) FROM mysql.role_edges WHERE FROM_USER = '%s'",
		"SELECT CONCAT(User, ' ', Admin_option) FROM mysql.roles_mapping WHERE Role = '%s'"), role)
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		s.t.Fatalf("%s has the members %q, want %q", role, got, want)
	}
}

func testAccRoleMembersConfig(role, arguments string) string {
	return fmt.Sprintf("\nresource %q \"test\" {\nrole = %q\n%s\n}\n", membersType, role, arguments)
}
