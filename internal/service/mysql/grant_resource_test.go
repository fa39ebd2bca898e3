package mysql_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mysql"
)

const grantAddress = "datatier_mysql_grant.test"

func TestAccMySQLGrant_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	config := testAccGrantConfig("test", user, database, "table = \"orders\"\n with_grant_option = true", "insert",
		"select (total,`a, b`)")
	runSteps(t, testAccCheckGrantDestroy(t),
		resource.TestStep{Config: config, Check: check(func() {
			acctest.Must(t, s.runAs(user, "secret", "SELECT Total, `a, b` FROM "+database+".orders"))
			acctest.ExpectError(t, s.runAs(user, "secret", "SELECT id FROM "+database+".orders"), "denied")
		})},
		suite.ImportStep(grantAddress, "privileges"),
		acctest.IdentityImportStep(grantAddress),
		acctest.ListStep("datatier_mysql_grant", fmt.Sprintf("user = %q", user), user, "%", "", database, "", "orders", "", ""),
	)
}

func TestAccMySQLGrant_disappears(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, other := s.user(), s.user()
	workspace := suite.Workspace(t).Config(testAccGrantConfig("test", user, "shop", "", "SELECT") +
		testAccGrantConfig("other", other, "shop", "", "SELECT", "INSERT"))
	workspace.Apply()
	s.exec("REVOKE SELECT ON shop.* FROM %s", user)
	workspace.Apply().Says("1 added, 0 changed")

	workspace.Succeed("plan", "-destroy", "-out=plan")
	s.exec("DROP USER %s; REVOKE SELECT ON shop.* FROM %s", user, other)
	workspace.Apply("plan").Says("2 destroyed")
	s.expectGrants(other)

	workspace.Fail("apply").Says(`user "` + user + `@%" does not exist`)
	s.expect("", "SELECT User FROM mysql.user WHERE User = '%s'", user)

	_, err := connect(t, s.urlOf(other, "secret")).
		FindGrant(t.Context(), mysql.UserAccount(other, "%"), mysql.Target{Database: "shop"})
	acctest.ExpectError(t, err, "needs SELECT on the mysql database")
	if errors.Is(err, client.ErrNotFound) {
		t.Error("a refusal was taken for absence")
	}
}

func TestAccMySQLGrant_globalAll(t *testing.T) {
	t.Parallel()
	s := shared(t)
	ops, mon, model := s.user(), s.user(), s.user()
	s.exec("GRANT ALL ON *.* TO %s", model)
	special := s.pick("SHOW_ROUTINE", "SLAVE MONITOR")
	workspace := asRoot.Workspace(t).Config(testAccGrantConfig("ops", ops, "*", "", "ALL") +
		testAccGrantConfig("mon", mon, "*", "with_grant_option = true", "PROCESS", special))
	workspace.Apply()
	s.expectGrants(ops, s.grants(model)...)
	s.expectGrants(mon, strings.Split(s.pick("PROCESS ON *.* WITH GRANT OPTION;SHOW_ROUTINE ON *.* WITH GRANT OPTION",
		"PROCESS, SLAVE MONITOR ON *.* WITH GRANT OPTION"), ";")...)
	workspace.Settled()

	s.exec("REVOKE %s ON *.* FROM %s", s.pick("BACKUP_ADMIN", "BINLOG ADMIN"), ops)
	workspace.Apply().Says("0 added, 1 changed, 0 destroyed")
	s.expectGrants(ops, s.grants(model)...)
	s.exec("GRANT %s ON *.* TO %s", s.pick("BACKUP_ADMIN", "BINLOG ADMIN"), mon)
	workspace.Destroy()
	s.expectGrants(ops)
	s.expectGrants(mon)
}

func TestAccMySQLGrant_globalChangesSpareOtherLevels(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	onDatabase, held := testAccGrantConfig("shop", user, database, "", "SELECT"), "SELECT ON "+exact(database)+".*"
	workspace := suite.Workspace(t).Config(onDatabase + testAccGrantConfig("global", user, "*", "", "PROCESS", "RELOAD"))
	workspace.Apply()

	stop := keepRunning(t, func() error { return s.runAs(user, "secret", "SELECT 1 FROM "+database+".orders") })
	workspace.Config(onDatabase + testAccGrantConfig("global", user, "*", "", "PROCESS")).Apply()
	s.expectGrants(user, held, "PROCESS ON *.*")
	workspace.Config(onDatabase).Apply()
	stop()
	s.expectGrants(user, held)
	workspace.Settled()
}

func TestAccMySQLGrant_allWithGrantOption(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user := s.user()
	s.exec("GRANT SELECT, INSERT ON other.* TO %[1]s; GRANT DELETE ON `o%%`.* TO %[1]s", user)
	workspace := suite.Workspace(t).Config(
		testAccGrantConfig("test", user, "shop", "with_grant_option = true", "all privileges") +
			testAccGrantConfig("narrowed", user, "other", "", "SELECT") + testAccGrantConfig("nothing", user, "*", "", "USAGE"))
	workspace.Apply().Says("already holds INSERT there", `also has a grant on \["o%"\]`)
	s.exec("REVOKE DELETE ON `o%%`.* FROM %s", user)
	s.expectGrants(user, "ALL PRIVILEGES ON shop.* WITH GRANT OPTION", "SELECT ON other.*")
	workspace.Settled()
	workspace.Destroy()
	s.expectGrants(user)
}

func TestAccMySQLGrant_exactNamesAndPatterns(t *testing.T) {
	t.Parallel()
	s, _ := private(t, mysqlsandbox.Options{})
	s.exec("CREATE USER app IDENTIFIED BY 'secret'; CREATE DATABASE app_db; CREATE DATABASE appxdb; " +
		"CREATE DATABASE tenant_1")
	byName := testAccGrantConfig("name", "app", "app_db", "", "SELECT")
	byPattern := `
resource "datatier_mysql_grant" "pattern" {
  user             = "app"
  database_pattern = "tenant\\_%"
  privileges       = ["SELECT"]
}`
	workspace := suite.At(s.adminURL).Workspace(t)
	expectExact := func() {
		t.Helper()
		workspace.Settled()
		acctest.Must(t, s.runAs("app", "secret", "USE app_db"))
		acctest.ExpectError(t, s.runAs("app", "secret", "USE appxdb"), "Access denied")
	}
	workspace.Config(byName + byPattern).Apply()
	expectExact()
	acctest.Must(t, s.runAs("app", "secret", "USE tenant_1"))
	if s.mariaDB {
		workspace.Destroy()
		s.expectGrants("app")
		return
	}

	// The server loses the rights of a definer that has a role, on an escaped name. partial_revokes is the way out.
	s.exec("CREATE ROLE staff; CREATE USER dev DEFAULT ROLE staff; " +
		"GRANT SELECT ON `app\\_db`.* TO staff WITH GRANT OPTION; " +
		"CREATE TABLE app_db.t (i int); CREATE DEFINER = dev VIEW app_db.v AS SELECT i FROM app_db.t")
	const readView = "USE app_db; DO (SELECT COUNT(*) FROM v)"
	on := testAccSettingConfig(`partial_revokes = "ON"`)
	workspace.Config(byName+byPattern+on).Fail("plan").Says("would not cover the same databases", "tenant")
	workspace.Config(byName).Apply()
	workspace.Config(byName + on).Apply().Says("stores 2 grants on such names again")
	expectExact()
	s.expectGrants("staff", "SELECT ON app_db.* WITH GRANT OPTION")
	acctest.Must(t, s.runAs("app", "secret", readView))
	c := connect(t, s.adminURL)
	acctest.ExpectError(t, c.CheckTarget(t.Context(), mysql.Target{Pattern: "a%"}), "database in place of database_pattern")

	t.Run("restrictionsStay", func(t *testing.T) { testRestrictionsStay(t, inspect(t, s.rootURL), s.adminURL) })

	// A login that may not restate the grants changes nothing.
	s.exec("CREATE USER tuner IDENTIFIED BY 'secret'; GRANT SELECT, SYSTEM_VARIABLES_ADMIN ON *.* TO tuner")
	tuner := connect(t, s.urlOf("tuner", "secret"))
	_, err := tuner.SetSetting(t.Context(), "partial_revokes", "OFF")
	acctest.ExpectError(t, err, "Access denied")
	s.expect("1", "SELECT @@global.partial_revokes")

	workspace.Config(byName).Apply()
	expectExact()
	s.expectGrants("staff", `SELECT ON app\_db.* WITH GRANT OPTION`)
	_, err = tuner.SetSetting(t.Context(), "partial_revokes", "ON")
	acctest.ExpectError(t, err, "Access denied")
	s.expect("0", "SELECT @@global.partial_revokes")
}

func testRestrictionsStay(t *testing.T, s server, adminURL string) {
	s.exec(`REVOKE INSERT ON mysql.* FROM admin; CREATE USER etl, report;
		GRANT SELECT ON *.* TO report WITH GRANT OPTION; REVOKE SELECT, GRANT OPTION ON tenant_1.* FROM report`)
	defer s.exec("GRANT INSERT ON *.* TO admin; DROP USER etl, report")
	inherits := testAccGrantConfig("etl", "etl", "*", "", "SELECT", "INSERT")
	global := testAccGrantConfig("global", "report", "*", "with_grant_option = true", "SELECT", "UPDATE")
	workspace := suite.At(adminURL).Workspace(t)

	workspace.Config(testAccGrantConfig("tenant", "report", "tenant_1", "", "SELECT", "DELETE")).
		Fail("plan").Says("partial revoke of SELECT on database `tenant_1`, which the grant would lift")
	workspace.Config(inherits + global + testAccGrantConfig("tenant", "report", "tenant_1", "", "DELETE")).Apply()
	s.expectGrants("etl", "SELECT, INSERT ON *.*", "REVOKE INSERT ON mysql.* FROM etl@%")
	s.expect(`[{"Database": "tenant_1", "Privileges": ["SELECT", "GRANT"]}]`,
		"SELECT User_attributes->'$.Restrictions' FROM mysql.user WHERE User = 'report'")
	workspace.Settled()

	// Of the two, only etl would get its restriction back, from the administrator.
	c := connect(t, adminURL)
	acctest.Must(t, c.CheckReplace(t.Context(), mysql.UserAccount("etl", "%")))
	adopter := suite.At(adminURL).Workspace(t).Config(testAccUserConfig("report", "adopt_existing = true"))
	adopter.Apply()
	adopter.Succeed("plan", "-replace="+userAddress)
	adopter.Config(testAccUserConfig("renamed", "")).Fail("plan").Says("partial revoke of .* which its replacement would lack")

	listing := suite.At(adminURL).WorkspaceOn(t, cli.Terraform)
	acctest.Must(t, listing.Write("adopt.tfquery.hcl", suite.Query(t)))
	listing.Succeed("query", "-generate-config-out=adopted.tf").
		Says("Left Out", `user "report@%": it has partial revokes on \["tenant_1"\]`)
	if generated := listing.Read("adopted.tf"); strings.Contains(generated, "UPDATE") ||
		!strings.Contains(generated, "DELETE") {
		t.Errorf("the query generates:\n%s", generated)
	}

	workspace.Destroy()
	s.expectGrants("etl")
	s.expectGrants("report")
}

func TestAccMySQLGrant_takesOverTheUnescapedName(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	byHand := fmt.Sprintf("GRANT ALL ON %s.* TO %s WITH GRANT OPTION", database, user)
	s.exec("%s", byHand)
	workspace := suite.Workspace(t).Config(testAccGrantConfig("test", user, database, "", "SELECT"))
	workspace.Apply().Says("already holds .*INSERT").Omits("Overlap")
	s.expectGrants(user, "SELECT ON "+exact(database)+".*")

	s.exec("%s", byHand)
	workspace.Apply().Says("0 added, 1 changed")
	s.expectGrants(user, "SELECT ON "+exact(database)+".*")
	s.exec("%s", byHand)
	workspace.Destroy().Omits("Warning: MySQL")
	s.expectGrants(user)
}

func TestAccMySQLGrant_neverUncoversAWiderOne(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user := s.user()
	narrow := testAccGrantConfig("narrow", user, "shop", "", "SELECT")
	workspace := suite.Workspace(t).Config(narrow + fmt.Sprintf(`
resource "datatier_mysql_grant" "wide" {
  depends_on       = [datatier_mysql_grant.narrow]
  user             = %[1]q
  database_pattern = "sh%%"
  privileges       = ["INSERT"]
}`, user))
	workspace.Apply().Says("make the wider depend on it")

	c := connect(t, s.adminURL)
	grant := mysql.Grant{Grantee: mysql.UserAccount(user, "%"), Target: mysql.Target{Database: "shop"}}
	acctest.ExpectError(t, c.SetGrant(t.Context(), grant), "would take its place and add INSERT")
	workspace.Destroy("-parallelism=1")
	s.expectGrants(user)
}

func TestAccMySQLGrant_aNameTooLongToEscape(t *testing.T) {
	t.Parallel()
	s, name := shared(t), strings.Repeat("a", 53)+"_b_c_d_e"
	user := acctest.Identifier()
	config := testAccUserConfig(user, "") +
		testAccGrantConfig("test", user, name, "depends_on = ["+userAddress+"]", "SELECT")
	workspace := suite.Workspace(t)
	workspace.Config(config).Fail("plan").Says("has 65 characters", "write it as database_pattern")
	workspace.Config(strings.Replace(config, "database ", "database_pattern ", 1)).Apply()
	s.expectGrants(user, "SELECT ON "+name+".*")
	workspace.Destroy()
}

func TestAccMySQLGrant_formsThatMeanTheSame(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	s.exec("GRANT SELECT (id) ON %s.orders TO %s", database, user)
	others := testAccGrantConfig("nothing", user, database, `table = "orders"`, "USAGE") +
		testAccGrantConfig("global", user, "*", `table = "*"`, "PROCESS")
	workspace := suite.Workspace(t)
	apply := func(label, arguments string, privileges ...string) acctest.Output {
		t.Helper()
		output := workspace.Config(others + testAccGrantConfig(label, user, "shop", arguments, privileges...)).Apply()
		s.expectGrants(user, "PROCESS ON *.*", "SELECT ON shop.* WITH GRANT OPTION")
		return output
	}
	apply("test", `table = "*"`, "select", "Grant Option").Omits("Warning: MySQL")
	s.exec("REVOKE GRANT OPTION ON shop.* FROM %s", user)
	apply("test", `table = "*"`, "select", "Grant Option").Says("0 added, 1 changed")
	apply("test", "table = \"*\"\n with_grant_option = true", "SELECT").Says("No changes")
	apply("test", "with_grant_option = true\n count = 1", "SELECT").Omits("Warning: MySQL")
	apply("test", "with_grant_option = true\n for_each = {a = 1}", "SELECT").Omits("Will Be Revoked")
}

func TestAccMySQLGrant_adoptingAPartlyGrantableOneChangesNothing(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user := s.user()
	// MariaDB has no dynamic privileges, so there the option is all or nothing.
	s.exec("GRANT SELECT ON *.* TO %[1]s; GRANT %[2]s ON *.* TO %[1]s WITH GRANT OPTION", user,
		s.pick("BACKUP_ADMIN", "PROCESS"))
	before := s.grants(user)
	workspace := asRoot.WorkspaceOn(t, cli.Terraform)
	acctest.Must(t, workspace.Write("adopt.tfquery.hcl", fmt.Sprintf(`
list "datatier_mysql_grant" "all" {
  provider = datatier
  config {
    user = %[1]q
  }
}`, user)))
	workspace.Succeed("query", "-generate-config-out=adopted.tf")
	workspace.Apply().Says("1 imported, 0 added, 0 changed")
	workspace.Apply().Says("No changes")
	s.expectGrants(user, before...)
	workspace.Destroy()
	s.expectGrants(user)
}

func TestAccMySQLGrant_routinesAreIndependent(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	s.exec("CREATE PROCEDURE %[1]s.Refund() DO 1; CREATE PROCEDURE %[1]s.refund_all() DO 1; "+
		"CREATE FUNCTION %[1]s.Refund() RETURNS int DETERMINISTIC RETURN 1", database)
	others := testAccGrantConfig("all", user, database, `procedure = "refund_all"`, "EXECUTE") +
		testAccGrantConfig("function", user, database, `function = "Refund"`, "ALL")
	workspace := suite.Workspace(t).Config(others +
		testAccGrantConfig("procedure", user, database, `procedure = "Refund"`, "EXECUTE"))
	workspace.Apply()
	acctest.Must(t, s.runAs(user, "secret", "CALL "+database+".Refund()"))
	workspace.Settled()
	workspace.Config(others).Apply().Says("0 changed, 1 destroyed")
	s.expectGrants(user, "EXECUTE ON PROCEDURE "+database+".refund_all",
		"EXECUTE, ALTER ROUTINE ON FUNCTION "+database+".refund")
}

// Whatever was held before, the result must be what one GRANT gives a fresh user.
func TestAccMySQLGrant_anyTransition(t *testing.T) {
	t.Parallel()
	s := shared(t)
	c, user, model, database := connect(t, s.rootURL), s.user(), s.user(), s.database()
	levels := []struct {
		target     mysql.Target
		on         string
		privileges []string
	}{
		{mysql.Target{Database: "*"}, "*.*",
			[]string{"SELECT", "REPLICATION CLIENT", s.pick("BACKUP_ADMIN", "BINLOG ADMIN"),
				s.pick("SHOW_ROUTINE", "READ_ONLY ADMIN")}},
		{mysql.Target{Database: "shop"}, "shop.*", []string{"SELECT", "SHOW VIEW", "EXECUTE"}},
		{mysql.Target{Database: database, Table: "orders"}, database + ".orders",
			[]string{"SELECT", "UPDATE", "SELECT (id)", "SELECT (Total)", "UPDATE (`a, b`)"}},
	}
	for _, level := range levels {
		for seed := range 40 {
			texts := rapid.SliceOfNDistinct(rapid.SampledFrom(level.privileges), 1, 3, rapid.ID).Example(seed)
			privileges, err := mysql.ParsePrivileges(texts)
			acctest.Must(t, err)
			wanted := mysql.Grant{
				Grantee: mysql.UserAccount(user, "%"), Target: level.target, Privileges: privileges,
				GrantOption: seed%3 == 0 || seed%7 == 0,
			}
			acctest.Must(t, c.SetGrant(t.Context(), wanted))

			option := map[bool]string{true: "WITH GRANT OPTION"}[wanted.GrantOption]
			s.exec("DROP USER %[1]s; CREATE USER %[1]s; GRANT %s ON %s TO %[1]s %[4]s", model, strings.Join(texts, ", "),
				level.on, option)
			if got, want := privilegesOf(s, user), privilegesOf(s, model); got != want {
				t.Fatalf("after step %d, %q %s:\n%s\nwant:\n%s", seed, texts, option, got, want)
			}
			found, err := c.FindGrant(t.Context(), wanted.Grantee, level.target)
			acctest.Must(t, err)
			if !found.Holds(privileges) || found.HasGrantOption() != wanted.GrantOption || found.PartlyGrantable() {
				t.Fatalf("%q %s reads back as %+v", texts, option, found)
			}
			if seed%10 == 9 {
				acctest.Must(t, errorOf(c.RevokeGrant(t.Context(), wanted)))
				s.expectGrants(user)
			}
		}
	}
}

func privilegesOf(s server, user string) string {
	s.t.Helper()
	return s.value(`SELECT held FROM (
		SELECT GRANTEE, CONCAT_WS(' ', PRIVILEGE_TYPE, IS_GRANTABLE) AS held
			FROM information_schema.USER_PRIVILEGES WHERE PRIVILEGE_TYPE <> 'USAGE'
		UNION SELECT GRANTEE, CONCAT_WS(' ', TABLE_SCHEMA, PRIVILEGE_TYPE, IS_GRANTABLE) FROM information_schema.SCHEMA_PRIVILEGES
		UNION SELECT GRANTEE, CONCAT_WS(' ', TABLE_NAME, PRIVILEGE_TYPE, IS_GRANTABLE)
			FROM information_schema.TABLE_PRIVILEGES WHERE PRIVILEGE_TYPE <> 'USAGE'
		UNION SELECT GRANTEE, CONCAT_WS(' ', COLUMN_NAME, PRIVILEGE_TYPE, IS_GRANTABLE) FROM information_schema.COLUMN_PRIVILEGES
	) AS privileges WHERE GRANTEE LIKE '_%s_@%%' ORDER BY held`, user)
}

func TestGrant_invalid(t *testing.T) {
	for arguments, want := range map[string]string{
		`"privileges": ["SELECT"]`: "one .* of",

		`"database": "*", "privileges": ["ALL"], "grantable_dynamic_privileges": ["SELECT"]`: "not a dynamic privilege",
		`"database": "*", "privileges": ["FILE"], "grantable_dynamic_privileges": ["X_Y"]`:   "not among the privileges",
		`"database": "d", "privileges": ["ALL"], "grantable_dynamic_privileges": []`:         "only on the whole server",

		`"database": "d", "privileges": ["SELECT"], "table": ""`:                "must not be empty",
		`"database": "d", "privileges": []`:                                     "at least 1",
		`"database": "d", "privileges": ["SELECT, INSERT"]`:                     "one in each element",
		`"database": "d", "privileges": ["PROCESS"]`:                            "PROCESS is not a privilege on a database",
		`"database": "d", "privileges": ["SELECT (id)"]`:                        "needs a table",
		`"database": "d", "privileges": ["SELECT"], "function": "*"`:            "leave out procedure",
		`"database": "*", "privileges": ["SELECT"], "table": "t"`:               "exact name",
		`"database": "d", "privileges": ["SELECT"], "host": "localhost"`:        "role has no host",
		`"database": "d", "privileges": ["ALL"], "table": "t", "function": "f"`: "at most one",
	} {
		acctest.ExpectError(t, suite.Validate(t, "datatier_mysql_grant", `{"role": "r", `+arguments+"}"), want)
	}
}

func testAccCheckGrantDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_mysql_grant", func(attributes acctest.Attributes) error {
		target := mysql.Target{Database: attributes["database"], Table: attributes["table"]}
		grant, err := service.FindGrant(t.Context(), connect(t, suite.LoginURL(t)),
			mysql.UserAccount(attributes["user"], attributes["host"]), target)
		if err == nil && grant.IsEmpty() {
			return client.ErrNotFound
		}
		return err
	})
}

func testAccGrantConfig(label, user, database, arguments string, privileges ...string) string {
	return fmt.Sprintf(`
resource "datatier_mysql_grant" %[1]q {
  user       = %[2]q
  database   = %[3]q
  privileges = ["%[4]s"]
  %[5]s
}
`, label, user, database, strings.Join(privileges, `", "`), arguments)
}
