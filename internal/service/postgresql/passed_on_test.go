package postgresql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// advisedSQL returns the statements that a failed run's only error ends with.
func advisedSQL(t *testing.T, report acctest.Report) string {
	t.Helper()
	if len(report.Errors) != 1 {
		t.Fatalf("want one error:\n%s", report)
	}
	detail := report.Errors[0].Detail
	return detail[strings.LastIndex(detail, "\n\n"):]
}

func TestAccPostgreSQLGrant_passedOnGoesWithItsReceiver(t *testing.T) {
	t.Parallel()
	giver := newShop(t, shared)
	receiver := giver
	receiver.role = giver.newRole(t)
	const onOrders = "objects = [\"orders\"]\nprivileges = [\"SELECT\"]\n"
	// The slow resource is destroyed first, so that the giver's turn comes before the receiver's.
	config := giver.grant("giver", "table", onOrders+"with_grant_option = true") + receiver.grant("receiver", "table", onOrders) + `
resource "terraform_data" "slow" {
  depends_on = [datatier_postgresql_grant.receiver]
  provisioner "local-exec" {
    when    = destroy
    command = "sleep 1"
  }
}`
	workspace := suite.Workspace(t).Config(config)
	workspace.Apply()
	giver.execAs(t, giver.role, giver.database, "GRANT SELECT ON app.orders TO %s", receiver.role)

	passedOn := `has passed on SELECT on \S*orders\S* to "` + receiver.role
	workspace.Config(strings.Replace(config, giver.role, giver.newRole(t), 1)).Fail("plan").Says(passedOn + `", so this grant cannot`)
	workspace.Config(config).Destroy().Says(passedOn)
	giver.expectRights(t, "")
	receiver.expectRights(t, "")
}

func TestAccPostgreSQLGrant_passedOnKeepsItsOptionUntilTheAdviceIsFollowed(t *testing.T) {
	t.Parallel()
	giver := newShop(t, shared)
	receiver := giver
	receiver.role = giver.newRole(t)
	on := func(tables string) string {
		return giver.grant("giver", "table", "objects = ["+tables+"]\nprivileges = [\"SELECT\"]\nwith_grant_option = true")
	}
	workspace := suite.Workspace(t).Config(on(`"orders"`))
	workspace.Apply()
	giver.execAs(t, giver.role, giver.database, "GRANT SELECT ON app.orders TO %s WITH GRANT OPTION", receiver.role)
	giver.exec(t, giver.database, "GRANT USAGE ON SCHEMA app TO %s", receiver.role)
	t.Cleanup(func() { giver.exec(t, giver.database, "DROP OWNED BY %s", receiver.role) })
	giver.execAs(t, receiver.role, giver.database, "GRANT SELECT ON app.orders TO %s", giver.newRole(t))

	passedOn := `has passed on SELECT on orders to "` + receiver.role
	workspace.Config(on(`"orders", "items"`)).Succeed("plan").Omits("passed on")
	workspace.Config(strings.Replace(on(`"orders"`), "= true", "= false", 1)).
		Succeed("plan", "-replace=datatier_postgresql_grant.giver").Says(passedOn)
	workspace.Config(on(`"items"`)).Succeed("plan").Says(passedOn)
	giver.exec(t, giver.database, "%s", advisedSQL(t, workspace.Report("apply")))
	workspace.Apply()
	giver.expectRights(t, "items|SELECT*")
	receiver.expectRights(t, "")
}

func TestAccPostgreSQLGrant_passedOnForOneColumn(t *testing.T) {
	t.Parallel()
	giver := newShop(t, shared)
	receiver := giver.newRole(t)
	giver.exec(t, giver.database, "ALTER TABLE app.orders ADD note text")
	workspace := suite.Workspace(t).
		Config(giver.grant("giver", "table", "objects = [\"orders\"]\nprivileges = [\"SELECT\"]\nwith_grant_option = true"))
	workspace.Apply()
	giver.execAs(t, giver.role, giver.database, "GRANT SELECT (note) ON app.orders TO %s", receiver)

	workspace.Succeed("plan", "-destroy").Says(`has passed on SELECT on orders.note to "` + receiver)
	advice := advisedSQL(t, workspace.Report("destroy"))
	giver.expectRights(t, "orders|SELECT*")
	giver.exec(t, giver.database, "%s", advice)
	workspace.Destroy()
	giver.expect(t, "0", giver.database, "SELECT count(*) FROM pg_attribute, aclexplode(attacl) WHERE attrelid = 'app.orders'::regclass")
}

func TestAccPostgreSQLRoleMembership_passedOnGoesWithItsReceiver(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	lead, member, group := server.newRole(t), server.newRole(t), server.newRole(t)
	// The slow resource is destroyed first, so that the lead's turn comes before the member's.
	config := fmt.Sprintf(`
resource "datatier_postgresql_role_membership" "lead" {
  granted_role      = %[1]q
  member            = %[2]q
  with_admin_option = true
}

resource "datatier_postgresql_role_membership" "member" {
  granted_role = %[1]q
  member       = %[3]q
}

resource "terraform_data" "slow" {
  depends_on = [datatier_postgresql_role_membership.member]
  provisioner "local-exec" {
    when    = destroy
    command = "sleep 1"
  }
}`, group, lead, member)
	workspace := server.suite().Workspace(t).Config(config)
	workspace.Apply()
	renamed := strings.Replace(config, lead, server.newRole(t), 1)
	workspace.Config(renamed).Succeed("plan")
	server.execAs(t, lead, "", "GRANT %s TO %s", group, member)

	passedOn := fmt.Sprintf("has passed on the membership in %s to %s", group, member)
	workspace.Fail("plan").Says(passedOn + ", so this membership cannot")
	workspace.Config(config).Destroy().Says(passedOn)
	server.expect(t, "f", "", "SELECT pg_has_role('%s', '%[3]s', 'MEMBER') OR pg_has_role('%[2]s', '%[3]s', 'MEMBER')",
		lead, member, group)
}

func TestAccPostgreSQLRoleMembership_passedOnKeepsItsAdminOption(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	lead, member, group := server.newRole(t), server.newRole(t), server.newRole(t)
	const admins = "SELECT count(*) FROM pg_auth_members WHERE member = '%s'::regrole AND admin_option"
	config := testAccRoleMembershipConfig(group, lead, "with_admin_option = true")
	workspace := server.suite().Workspace(t).Config(config)
	workspace.Apply()
	server.execAs(t, lead, "", "GRANT %s TO %s", group, member)

	// At another address, it is still declared.
	config = strings.Replace(config, `"test"`, `"moved"`, 1)
	workspace.Config(config).Apply()
	server.expect(t, "1", "", admins, lead)

	workspace.Config(strings.Replace(config, "= true", "= false", 1)).Succeed("plan").Says("has passed on the membership")
	advice := advisedSQL(t, workspace.Report("apply"))
	server.expect(t, "1", "", admins, lead)
	server.exec(t, "", "%s", advice)
	workspace.Apply()
	server.expect(t, "0", "", admins, lead)
	server.expect(t, "t", "", "SELECT pg_has_role('%s', '%s', 'MEMBER')", lead, group)
}

func TestAccPostgreSQLRole_isNotRenamedBesideARevocationThatWouldFail(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	name, member, led, other := acctest.Identifier(), server.newRole(t), server.newRole(t), server.newRole(t)
	config := func(name string, groups ...string) string {
		return fmt.Sprintf(`
resource "datatier_postgresql_role" "test" { name = %q }

resource "datatier_postgresql_role_membership" "test" {
  for_each          = toset(["%s"])
  granted_role      = each.key
  member            = datatier_postgresql_role.test.name
  with_admin_option = true
}`, name, strings.Join(groups, `", "`))
	}
	workspace := server.superuser.Workspace(t).Config(config(name, led, other))
	workspace.Apply()
	server.exec(t, "", "GRANT %s TO %s GRANTED BY %s", led, member, name)

	workspace.Config(config(name+"_2", other)).Fail("apply", "-auto-approve").Says("this plan renames role")
	server.expect(t, "t", "", "SELECT pg_has_role('%s', '%s', 'MEMBER')", name, other)
	server.exec(t, "", "REVOKE %s FROM %s GRANTED BY %s", led, member, name)
	workspace.Apply()
	server.expect(t, "t", "", "SELECT pg_has_role('%s_2', '%s', 'MEMBER')", name, other)
	workspace.Destroy()
}

func TestAccPostgreSQLRole_isNotRenamedBesideTheRemovalOfAGrantThatItPassedOn(t *testing.T) {
	t.Parallel()
	receiver := shared.newRole(t)
	s, name := newShop(t, shared), acctest.Identifier()
	config := func(name, tables string) string {
		grant := s.grant("test", "table", "for_each = toset(["+tables+`])
  objects           = [each.key]
  privileges        = ["SELECT"]
  with_grant_option = true`)
		return fmt.Sprintf(`resource "datatier_postgresql_role" "test" { name = %q }`, name) +
			strings.Replace(grant, acctest.Quote(s.role), "datatier_postgresql_role.test.name", 1)
	}
	workspace := suite.Workspace(t).Config(config(name, `"orders", "items"`))
	workspace.Apply()
	s.exec(t, s.database, "GRANT %s TO %s; SET ROLE %[2]s; GRANT SELECT ON app.orders TO %s", s.role, name, receiver)

	workspace.Config(config(name+"_2", `"items"`)).Fail("apply", "-auto-approve").Says("this plan renames role")
	s.expect(t, "items|SELECT*; orders|SELECT*", s.database, relationRights, name)
	s.exec(t, s.database, "SET ROLE %s; REVOKE SELECT ON app.orders FROM %s", name, receiver)
	workspace.Apply()
	s.expect(t, "items|SELECT*", s.database, relationRights, name+"_2")
	workspace.Destroy()
}

func TestAccPostgreSQLRole_planSeesThatAMembershipInRolesWasPassedOn(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	name, group, member := acctest.Identifier(), acctest.Identifier(), server.newRole(t)
	config := func(name, group, roles string) string {
		return fmt.Sprintf(`
resource "datatier_postgresql_role" "group" { name = %q }

resource "datatier_postgresql_role" "test" {
  name  = %q
  roles = [%s]
}`, group, name, roles)
	}
	const inGroup = "datatier_postgresql_role.group.name"
	workspace := server.superuser.Workspace(t).Config(config(name, group, inGroup))
	workspace.Apply()
	server.exec(t, "", "GRANT %s TO %s WITH ADMIN OPTION; GRANT %[1]s TO %[3]s GRANTED BY %[2]s", group, name, member)

	workspace.Config(config(name, group, "")).Succeed("plan").Says("has passed on the membership")
	workspace.Config(config(name+"_2", group, "")).Fail("apply", "-auto-approve").Says("this plan renames role")
	workspace.Config(config(name, group+"_2", "")).Fail("apply", "-auto-approve").Says("this plan renames role")
	workspace.Config(strings.Replace(config(name, group+"_2", ""), "[]", "[]\ndepends_on = [datatier_postgresql_role.group]", 1)).
		Fail("apply", "-auto-approve").Says("this plan renames role")
	server.expect(t, "t", "", "SELECT pg_has_role('%s', '%s', 'MEMBER')", name, group)

	// The group's old name leaves the list too, but the membership stays.
	workspace.Config(config(name+"_2", group+"_2", inGroup)).Apply().Omits("passed on")
	server.expect(t, "t|t", "", "SELECT pg_has_role('%s_2', '%[3]s_2', 'MEMBER'), pg_has_role('%[2]s', '%[3]s_2', 'MEMBER')",
		name, member, group)
	server.exec(t, "", "REVOKE %s_2 FROM %s GRANTED BY %s_2", group, member, name)
	workspace.Destroy()
}

func TestAccPostgreSQLRole_staysInStateWhenItsRenameFailsHalfway(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	name, member, group := acctest.Identifier(), server.newRole(t), server.newRole(t)
	const role = "resource \"datatier_postgresql_role\" \"test\" {\n  name = %q\n  roles = [%s]\n}"
	workspace := server.superuser.Workspace(t).Config(fmt.Sprintf(role, name, `"`+group+`"`))
	workspace.Apply()

	workspace.Config(fmt.Sprintf(role, name+"_2", "")).Succeed("plan", "-out=saved")
	server.exec(t, "", "GRANT %s TO %s WITH ADMIN OPTION; GRANT %[1]s TO %[3]s GRANTED BY %[2]s", group, name, member)
	server.exec(t, "", "%s", advisedSQL(t, workspace.Report("apply", "saved")))
	server.expect(t, "1", "", "SELECT count(*) FROM pg_roles WHERE rolname = '%s_2'", name)
	workspace.Apply()
	server.expect(t, name+"_2|f", "", "SELECT rolname, pg_has_role(oid, '%s', 'MEMBER') FROM pg_roles WHERE starts_with(rolname, '%s')",
		group, name)
	workspace.Destroy()
}
