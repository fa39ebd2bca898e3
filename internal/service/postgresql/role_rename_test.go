package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLRole_leavesAGroupThatIsRenamedInTheSameApply(t *testing.T) {
	t.Parallel()
	const config = `
resource "datatier_postgresql_role" "group" {
  count = 8
  name  = "%s_${count.index}"
}

resource "datatier_postgresql_role" "member" {
  count = 8
  name  = "%s_${count.index}"
  %s
}`
	for order, left := range map[string]string{
		"after the rename": "roles = []\ndepends_on = [datatier_postgresql_role.group]",
		"at the same time": "roles = []",
	} {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			group, member := acctest.Identifier(), acctest.Identifier()
			const memberships = `SELECT count(*) FROM pg_auth_members WHERE starts_with(pg_get_userbyid(member), '%s')`
			workspace := suite.Workspace(t)
			workspace.Config(fmt.Sprintf(config, group, member, "roles = [datatier_postgresql_role.group[count.index].name]")).Apply()
			shared.expect(t, "8", "", memberships, member)
			workspace.Config(fmt.Sprintf(config, group+"_2", member, left)).Apply("-parallelism=16")
			shared.expect(t, "0", "", memberships, member)
			workspace.Destroy()
		})
	}
}

func TestAccPostgreSQLRoleMembers_losesMembersThatAreRenamedInTheSameApply(t *testing.T) {
	t.Parallel()
	const config = `
resource "datatier_postgresql_role" "member" {
  count = 8
  name  = "%s_${count.index}"
}

resource "datatier_postgresql_role_members" "test" {
  role    = %q
  members = %s
}`
	group, member := shared.newRole(t), acctest.Identifier()
	const members = `SELECT count(*) FROM pg_auth_members WHERE roleid = '%s'::regrole AND starts_with(pg_get_userbyid(member), '%s')`
	workspace := suite.Workspace(t)
	workspace.Config(fmt.Sprintf(config, member, group, "datatier_postgresql_role.member[*].name")).Apply()
	shared.expect(t, "8", "", members, group, member)
	workspace.Config(fmt.Sprintf(config, member+"_2", group, "[]")).Apply()
	shared.expect(t, "0", "", members, group, member)
	workspace.Destroy()
}
