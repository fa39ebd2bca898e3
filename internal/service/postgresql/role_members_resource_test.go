package postgresql_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
)

const (
	roleMembersAddress = "datatier_postgresql_role_members.test"

	// membersOf has a row for each member other than the administrator, with whether it may grant the role.
	membersOf = `SELECT member::regrole::text, bool_or(admin_option) FROM pg_auth_members
		WHERE roleid = '%s'::regrole AND NOT starts_with(member::regrole::text, 'admin_') GROUP BY 1 ORDER BY 2, 1`
)

func roleMembersConfig(role, arguments string) string {
	return fmt.Sprintf("resource \"datatier_postgresql_role_members\" \"test\" {\nrole = %q\n%s\n}\n", role, arguments)
}

func TestAccPostgreSQLRoleMembers_basic(t *testing.T) {
	t.Parallel()
	role, member, lead := shared.newRole(t), shared.newRole(t), shared.newRole(t)
	resource.Test(t, suite.TestCase(t, shared.check(t, "", "", membersOf, role),
		resource.TestStep{
			Config: roleMembersConfig(role, fmt.Sprintf("members = [%q]\nadmins = [%q]", member, lead)),
			Check:  shared.check(t, member+"|f; "+lead+"|t", "", membersOf, role),
		},
		suite.ImportStep(roleMembersAddress),
		acctest.IdentityImportStep(roleMembersAddress),
		acctest.ListStep("datatier_postgresql_role_members", fmt.Sprintf("role = %q", role), role),
	))
}

func TestAccPostgreSQLRoleMembers_disappears(t *testing.T) {
	t.Parallel()
	role := shared.newRole(t)
	workspace := suite.Workspace(t).Config(roleMembersConfig(role, "members = []"))
	workspace.Apply()
	shared.exec(t, "", "DROP ROLE %s", role)
	if planned := workspace.Succeeded("plan").Planned; planned[roleMembersAddress] != "create" {
		t.Errorf("the plan is %v", planned)
	}
}

func TestAccPostgreSQLRoleMembers_besideOtherResources(t *testing.T) {
	t.Parallel()
	role, other, stranger, member := shared.newRole(t), shared.newRole(t), shared.newRole(t), acctest.Identifier()
	shared.execAs(t, shared.admin(t), "", "GRANT %s TO %s", role, stranger)
	config := func(arguments, roles string) string {
		return roleMembersConfig(role, "members = [datatier_postgresql_role.member.name]\n"+arguments) + fmt.Sprintf(`
resource "datatier_postgresql_role" "member" {
  name  = %q
  roles = %s
}
`, member, roles)
	}
	const adopt = "adopt_existing = true"
	workspace := suite.Workspace(t)
	workspace.Config(config("", "null")).Fail("plan").Says("already has other access", stranger+" is a member of "+role)
	workspace.Config(config(adopt, fmt.Sprintf("[%q]", other))).Fail("plan").Says("cannot both be true")
	workspace.Config(config(adopt, "null") + fmt.Sprintf(`
resource "datatier_postgresql_role_membership" "test" {
  granted_role = %q
  member       = %q
}`, role, member)).Fail("plan").Says("cannot both be true")

	workspace.Config(config(adopt, "null") + fmt.Sprintf(`
resource "datatier_postgresql_role" "unrelated" {
  name  = "%s_unrelated"
  roles = [%q]
}`, member, other)).Apply().Says("Access Will Be Revoked .* " + stranger + " is a member of " + role)
	shared.expect(t, member+"|f", "", membersOf, role)
	login, err := suite.OpenLogin(t, fmt.Sprintf(`{"roles": [%q]}`, role))
	acctest.Must(t, err)
	workspace.Settled()
	acctest.Must(t, login.Close())
	workspace.Destroy()
}

func TestAccPostgreSQLRoleMembers_mendsEachChangeByHand(t *testing.T) {
	t.Parallel()
	v, c := newVault(t, shared), shared.client(t)
	list := postgresql.MemberList{Role: v.readers, Members: []string{v.app}}
	mend := func() error {
		_, err := c.SetMembers(t.Context(), list, list)
		return err
	}
	changes := [][2]string{
		{"SELECT", "$APP is not a member of $READERS"},
		{"GRANT $READERS TO $STRANGER", "$STRANGER is a member of $READERS"},
		{"GRANT $READERS TO $APP WITH ADMIN OPTION", "$APP may grant $READERS"},
		{
			// The listed member's only grant comes from a role that goes.
			`REVOKE $READERS FROM $APP; GRANT $READERS TO $STRANGER WITH ADMIN OPTION;
			RESET ROLE; SET ROLE $STRANGER; GRANT $READERS TO $APP, $OWNER`,
			"$OWNER is a member of $READERS",
		},
	}
	if shared.major(t) >= 16 {
		changes = append(changes,
			[2]string{"GRANT $READERS TO $STRANGER WITH ADMIN true, INHERIT false, SET false", "$STRANGER may grant $READERS"},
			[2]string{"GRANT $READERS TO $APP WITH INHERIT false, SET false", "$APP has neither INHERIT nor SET on $READERS, so cannot use it"})
	}
	for _, change := range changes {
		v.exec("SET ROLE $ADMIN;" + change[0])
		found, err := c.FindRoleMembers(t.Context(), v.readers)
		acctest.Must(t, err)
		if drift := slices.Concat(found.Compare(list)); !slices.Contains(drift, v.fill(change[1])) {
			t.Errorf("after %s, the drift is %q", change[0], drift)
		}
		acctest.Must(t, mend())
		v.expect("$APP|f", fmt.Sprintf(membersOf, v.readers))
		v.expect("t", "SELECT pg_has_role('$APP', '$READERS', 'USAGE')")
	}

	if v.exec("GRANT $READERS TO $STRANGER"); shared.major(t) >= 16 {
		acctest.ExpectError(t, mend(), "cannot act for the grantor .*"+v.stranger, "only a superuser")
	}
}

func TestAccPostgreSQLRoleMembers_keepsTheLoginsWayToItsRole(t *testing.T) {
	t.Parallel()
	assumed, first, second, login := shared.newRole(t), shared.newRole(t), shared.newRole(t), shared.newRole(t)
	shared.exec(t, "", "ALTER ROLE %s SUPERUSER; GRANT %[1]s TO %s, %s; GRANT %[2]s, %[3]s TO %s", assumed, first, second, login)
	c := connect(t, client.NewSettings(shared.loginURL(t, login, rolePassword, "")), postgresql.Options{AssumeRole: assumed})

	_, err := c.SetMembers(t.Context(), postgresql.MemberList{}, postgresql.MemberList{Role: assumed})
	acctest.ExpectError(t, err, "would lock the provider out")
	_, err = c.SetMembers(t.Context(), postgresql.MemberList{}, postgresql.MemberList{Role: assumed, Members: []string{first}})
	acctest.Must(t, err)
	acctest.ExpectError(t, c.CheckMembersCanGo(t.Context(), postgresql.MemberList{Role: assumed, Members: []string{first}}),
		"would lock the provider out")
	shared.expect(t, first+"|f", "", membersOf, assumed)
}
