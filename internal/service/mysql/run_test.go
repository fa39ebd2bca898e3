package mysql_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// These tests have twenty of each resource, since the order of Terraform's calls decides what could go wrong.

func TestAccMySQL_replacedAccountsGetTheirRightsBack(t *testing.T) {
	t.Parallel()
	s, prefix := shared(t), acctest.Identifier()
	workspace := suite.Workspace(t).Config(testAccAccountsConfig("app", "app", prefix))
	workspace.Apply()

	replace := []string{"-replace=datatier_mysql_role.app"}
	for i := range 10 {
		replace = append(replace, fmt.Sprintf("-replace=datatier_mysql_user.app[%d]", i))
	}
	s.exec("DROP USER %s_19@'web.example'", prefix)
	workspace.Apply(replace...)
	expectAccounts(s, prefix)
	workspace.Settled()
	workspace.Destroy()
}

func TestAccMySQL_replacedAccountsKeepWhatWasGrantedByHand(t *testing.T) {
	t.Parallel()
	s, user, role := shared(t), acctest.Identifier(), acctest.Identifier()
	workspace := suite.Workspace(t).Config(testAccUserConfig(user, "") + testAccRoleConfig_basic(role))
	workspace.Apply()
	s.asAdmin().exec("GRANT INSERT ON shop.* TO %[1]s; GRANT SELECT ON shop.* TO %[2]s; GRANT %[2]s TO %[1]s",
		user, role)
	granted := s.grants(user)
	s.exec("ALTER USER %s IDENTIFIED BY 'leaked' WITH MAX_USER_CONNECTIONS 3", user)
	session := hold(t, s.urlOf(user, "leaked"))

	workspace.Apply("-replace="+userAddress, "-replace="+roleAddress).Says("2 added, 0 changed, 2 destroyed")
	s.expectGrants(user, granted...)
	s.expectGrants(role, "SELECT ON shop.*")
	s.expect("0", "SELECT max_user_connections FROM mysql.user WHERE User = '%s'", user)
	s.expectLogin(user, 0, "leaked", "")
	if session.PingContext(t.Context()) == nil {
		t.Error("a session from before the replacement is still open")
	}

	// Under another name it is another account, which must not inherit what nobody declared.
	workspace.Config(testAccUserConfig(user+"2", "") + testAccRoleConfig_basic(role+"2")).Apply()
	s.expectGrants(user + "2")
	s.expectGrants(role + "2")
	s.expect("", "SELECT User FROM mysql.user WHERE User IN ('%s', '%s')", user, role)
	workspace.Destroy()
}

func TestAccMySQL_newAddressesLoseNothing(t *testing.T) {
	t.Parallel()
	s, prefix := shared(t), acctest.Identifier()
	workspace := suite.Workspace(t).Config(testAccAccountsConfig("app", "app", prefix))
	workspace.Apply()

	renamed := testAccAccountsConfig("renamed", "app", prefix)
	workspace.Config(renamed).Fail("apply").Says("moved block").Omits("Destroying")
	workspace.Config(renamed + acctest.ImportBlock("datatier_mysql_role.renamed", prefix) + `
moved {
  from = datatier_mysql_user.app
  to   = datatier_mysql_user.renamed
}`).Fail("apply").Says("moved block").Omits("Destroying")

	workspace.Config(testAccAccountsConfig("app", "renamed", prefix)).Apply()
	expectAccounts(s, prefix)
	workspace.Settled()
	workspace.Destroy()
}

func TestAccMySQLGrant_roleWrittenAsAUserIsOneAccount(t *testing.T) {
	t.Parallel()
	s := shared(t)
	role := s.role()
	grant := func(grantee, privilege string) string {
		return fmt.Sprintf(`
resource "datatier_mysql_grant" %[1]q {
  %[1]s      = %[2]q
  database   = "shop"
  privileges = [%[3]q]
}`, grantee, role, privilege)
	}
	workspace := suite.Workspace(t).Config(grant("role", "SELECT") + grant("user", "INSERT"))
	if s.pick("one account", "two accounts") == "two accounts" {
		workspace.Succeed("plan").Says("2 to add")
		return
	}
	workspace.Fail("plan").Says(`cannot both be true`)

	workspace.Config(grant("role", "SELECT") + grant("user", "SELECT")).Apply()
	workspace.Config(grant("role", "SELECT")).Apply()
	s.expectGrants(role, "SELECT ON shop.*")
	workspace.Config(grant("user", "SELECT")).Apply()
	s.expectGrants(role, "SELECT ON shop.*")
	workspace.Destroy()
	s.expectGrants(role)
}

func TestAccMySQLGrant_createBeforeDestroyKeepsTheNewOne(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user := s.user()
	workspace := suite.Workspace(t)
	configure := func(target, step string) *acctest.Workspace {
		return workspace.Config(fmt.Sprintf(`
resource "datatier_mysql_grant" "test" {
  count      = 20
  user       = %[1]q
  %[2]s      = "shop${count.index}"
  privileges = ["SELECT"]

  lifecycle {
    create_before_destroy = true
  }
}

resource "datatier_mysql_sql" "later" {
  depends_on = [datatier_mysql_grant.test]
  create     = %[3]q
  delete     = "DO 0"
}`, user, target, step))
	}
	const held = "SELECT COUNT(*) FROM mysql.db WHERE User = '%s' AND Select_priv = 'Y'"
	configure("database_pattern", "DO 1").Apply()
	configure("database", "DO 1").Apply().Says("20 added, 0 changed, 20 destroyed")
	s.expect("20", held, user)

	configure("database_pattern", "not SQL").Fail("apply")
	configure("database_pattern", "DO 2").Apply().Says("deposed")
	s.expect("20", held, user)
	workspace.Settled()
}

func TestAccMySQLGrant_twoOnOneTargetAreRefused(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user := s.user()
	reads := testAccGrantConfig("reads", user, "shop", "", "SELECT")
	workspace := suite.Workspace(t)
	workspace.Config(reads+fmt.Sprintf(`
resource "datatier_mysql_grant" "writes" {
  user             = %[1]q
  database_pattern = "shop"
  privileges       = ["INSERT"]
}`, user)).Fail("apply").Says("cannot both be true", user)
	s.expectGrants(user)

	workspace.Config(reads + testAccGrantConfig("alike", user, "shop", "", "select")).Apply()
	s.expectGrants(user, "SELECT ON shop.*")
}

func TestAccMySQLGrant_aNewGranteeIsWarnedOf(t *testing.T) {
	t.Parallel()
	s := shared(t)
	first, second := s.user(), s.user()
	s.exec("GRANT DELETE ON shop.* TO %s", second)
	workspace := suite.Workspace(t).Config(testAccGrantConfig("test", first, "shop", "", "SELECT"))
	workspace.Apply()
	workspace.Config(testAccGrantConfig("test", second, "shop", "", "SELECT")).
		Succeed("plan").Says(second + `@%" already holds DELETE there`)
}

func expectAccounts(s server, prefix string) {
	s.t.Helper()
	s.expect("21", "SELECT COUNT(*) FROM mysql.db WHERE Db = 'shop' AND User LIKE '%s%%'", prefix)
	s.expect("20", "SELECT COUNT(*) FROM %s = '%s' AND %s LIKE '%[2]s%%'",
		s.pick("mysql.role_edges WHERE FROM_USER", "mysql.roles_mapping WHERE Role"), prefix, s.pick("TO_USER", "User"))
	s.expect("20", "SELECT COUNT(*) FROM %s = '%s'",
		s.pick("mysql.default_roles WHERE DEFAULT_ROLE_USER", "mysql.user WHERE default_role"), prefix)
}

// testAccAccountsConfig takes the labels of the accounts and of their rights.
func testAccAccountsConfig(accounts, rights, prefix string) string {
	return fmt.Sprintf(`
resource "datatier_mysql_role" %[1]q {
  name = %[3]q
}

resource "datatier_mysql_user" %[1]q {
  count = 20
  name  = "%[3]s_${count.index}"
  host  = "Web.Example"
}

resource "datatier_mysql_grant" "%[2]s_role" {
  role       = datatier_mysql_role.%[1]s.name
  database   = "shop"
  privileges = ["SELECT"]
}

resource "datatier_mysql_grant" %[2]q {
  count      = 20
  user       = datatier_mysql_user.%[1]s[count.index].name
  host       = "web.example"
  database   = "shop"
  privileges = ["INSERT"]
}

resource "datatier_mysql_role_membership" %[2]q {
  count        = 20
  granted_role = datatier_mysql_role.%[1]s.name
  user         = datatier_mysql_user.%[1]s[count.index].name
  host         = "web.example"
}

resource "datatier_mysql_default_roles" %[2]q {
  count = 20
  user  = datatier_mysql_role_membership.%[2]s[count.index].user
  host  = "web.example"
  roles = [datatier_mysql_role.%[1]s.name]
}
`, accounts, rights, prefix)
}
