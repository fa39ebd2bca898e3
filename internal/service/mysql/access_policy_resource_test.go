package mysql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
)

const policyType = "datatier_mysql_access_policy"

func TestAccMySQLAccessPolicy_basic(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	runSteps(t, check(func() { s.expectGrants(user) }),
		resource.TestStep{
			Config: testAccAccessPolicyConfig(database,
				grantBlock(user, "", "SELECT"), grantBlock(user, `host = "%"`, "insert")),
			Check: check(func() { s.expectGrants(user, "SELECT, INSERT ON "+exact(database)+".*") }),
		},
		// The import has upper case, which must count as the same.
		resource.TestStep{Config: testAccAccessPolicyConfig(database, grantBlock(user, "", "insert"))},
		acctest.IdentityImportStep(policyType+".test"),
		acctest.ListStep(policyType, "", database),
	)
}

func TestAccMySQLAccessPolicy_disappears(t *testing.T) {
	t.Parallel()
	s := shared(t)
	app, stranger, wide, role, database := acctest.Identifier(), s.user(), s.user(), s.role(), s.database()
	s.exec("CREATE TABLE %[1]s.cards (id int); CREATE PROCEDURE %[1]s.Refund() DO 1; "+
		"CREATE FUNCTION %[1]s.Refund() RETURNS int DETERMINISTIC RETURN 1", database)
	const reference = "user = datatier_mysql_user.test.name\n"
	w := suite.Workspace(t).Config(testAccUserConfig(app, "") + testAccAccessPolicyConfig(database,
		grantBlock("", reference, "INSERT"),
		grantBlock("", reference+`procedures = ["refund"]`, "EXECUTE"),
		grantBlock("", reference+"tables = []", "DROP"),
		grantBlock("", fmt.Sprintf("role = %q\nexcept = [\"cards\"]", role), "SELECT")))
	expectDeclared := func(tables ...string) {
		t.Helper()
		s.expectGrants(app, "INSERT ON "+exact(database)+".*", "EXECUTE ON PROCEDURE "+database+".refund")
		for i, table := range tables {
			tables[i] = "SELECT ON " + database + "." + table
		}
		s.expectGrants(role, tables...)
	}
	w.Apply()
	expectDeclared("orders")

	pattern := database[:len(database)-1] + "%"
	run := func(statements string) {
		s.exec("%s", strings.NewReplacer("<db>", database, "<exact>", "`"+exact(database)+"`", "<app>", app, "<role>", role,
			"<stranger>", stranger, "<wide>", wide, "<pattern>", "`"+pattern+"`").Replace(statements))
	}
	run(`REVOKE INSERT ON <exact>.* FROM <app>; GRANT DELETE ON <exact>.* TO <app>; GRANT SELECT ON <db>.* TO <stranger>;
		GRANT UPDATE ON <db>.cards TO <stranger>; GRANT SELECT (id) ON <db>.cards TO <role>;
		GRANT SELECT ON <db>.orders TO <role> WITH GRANT OPTION; GRANT EXECUTE ON FUNCTION <db>.Refund TO <app>;
		GRANT ALTER ROUTINE ON PROCEDURE <db>.Refund TO <stranger> WITH GRANT OPTION; CREATE TABLE <db>.notes (id int);
		GRANT SELECT ON <pattern>.* TO <wide>; GRANT INSERT ON *.* TO <wide>`)
	drift := []string{
		app + `@%. lacks INSERT on the whole database`, app + `@%. has DELETE on the whole database`,
		stranger + `@%. has SELECT on the whole database`, stranger + "@%. has UPDATE on table `cards`",
		role + ". has SELECT \\(id\\) on table `cards`", role + ". has GRANT OPTION on table `orders`",
		app + "@%. has EXECUTE on function `Refund`", "has ALTER ROUTINE, GRANT OPTION on procedure `Refund`",
		role + ". lacks SELECT on table `notes`",
	}
	if s.mariaDB {
		run(`GRANT SELECT ON <db>.cards TO PUBLIC; SET sql_mode = ORACLE; CREATE PACKAGE <db>.tools AS PROCEDURE p; END;
			GRANT EXECUTE ON PACKAGE <db>.tools TO <stranger>; SET sql_mode = DEFAULT`)
		drift = append(drift, "PUBLIC. has SELECT on table `cards`", "has EXECUTE on package `tools`")
	} else {
		run("CREATE USER <stranger>@''; GRANT SELECT ON <exact>.* TO <stranger>@''")
		t.Cleanup(func() { run("DROP USER <stranger>@''") })
		drift = append(drift, stranger+"@''. has SELECT on the whole database")
	}
	session, err := open(t, s.urlOf(stranger, "secret")).Conn(t.Context())
	acctest.Must(t, err)
	defer session.Close()
	_, err = session.ExecContext(t.Context(), "USE "+database+"; SELECT * FROM cards")
	acctest.Must(t, err)
	acctest.NewOutput(t, strings.ReplaceAll(w.Apply().Text, `\"`, `"`)).Says(drift...).Omits(wide)
	expectDeclared("notes", "orders")
	acctest.ExpectError(t, s.runAs(stranger, "secret", "SELECT * FROM "+database+".cards"), "denied")
	if _, err = session.ExecContext(t.Context(), "SELECT * FROM cards"); err == nil {
		t.Error("the stranger's session can still read")
	}
	s.expectGrants(stranger)
	s.expectGrants(wide, "INSERT ON *.*", "SELECT ON "+pattern+".*")

	w.Apply("-replace=datatier_mysql_user.test")
	expectDeclared("notes", "orders")
	w.Settled()

	run("GRANT DELETE ON <db>.cards TO <role>")
	w.Destroy()
	s.expectGrants(role, "DELETE ON "+database+".cards")
}

func TestAccMySQLAccessPolicy_takesOverFromSingleGrants(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, stranger, database := s.user(), s.user(), s.database()
	single := testAccGrantConfig("single", user, database, `table = "orders"`, "SELECT")
	policy := func(arguments string) string {
		return testAccAccessPolicyConfig(database, arguments, grantBlock(user, `tables = ["orders"]`, "SELECT"))
	}
	forget := func(address string) string {
		return fmt.Sprintf("removed {\nfrom = %s\nlifecycle { destroy = false }\n}\n", address)
	}
	w := suite.Workspace(t).Config(single)
	w.Apply()
	// The row names root for as long as the provider neither revokes nor grants it.
	s.exec("GRANT SELECT ON %s.orders TO %s, %s", database, user, stranger)
	expectUntouched := func() {
		t.Helper()
		s.expect("root Select", "SELECT GROUP_CONCAT(SUBSTRING_INDEX(Grantor, '@', 1), ' ', Table_priv) "+
			"FROM mysql.tables_priv WHERE Db = '%s'", database)
	}

	w.Config(single + policy("adopt_existing = true")).Fail("plan").Says("cannot both be true")
	revoked := stranger + "@%. has SELECT on table `orders`"
	w.Config(policy("")).Fail("plan").Says(revoked, "adopt_existing = true").Omits(user + `@%" has`)
	w.Config(forget("datatier_mysql_grant.single") + policy("adopt_existing = true")).Apply().
		Says(revoked).Omits("for a Moment")
	expectUntouched()
	w.Apply("-replace=" + policyType + ".test")
	expectUntouched()

	// With no removed block, either may go first.
	w.Config(single).Apply()
	s.expectGrants(user, "SELECT ON "+database+".orders")
	w.Config(policy("")).Apply()
	s.expectGrants(user, "SELECT ON "+database+".orders")
}

func TestAccMySQLAccessPolicy_ownsANeedlesslyEscapedName(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	policy := testAccAccessPolicyConfig(database, grantBlock(user, "", "SELECT"))
	grant := fmt.Sprintf(`
resource "datatier_mysql_grant" "test" {
  user             = %q
  database_pattern = %q
  privileges       = ["INSERT"]
}`, user, `\`+exact(database))
	suite.Workspace(t).Config(policy + grant).Fail("plan").Says("cannot both be true")
}

func TestAccMySQLAccessPolicy_keepsExceptionsClosed(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, database := s.user(), s.database()
	s.exec("CREATE TABLE %s.cards (id int)", database)
	config := func(except string) string {
		return testAccAccessPolicyConfig(database, grantBlock(user, "except = ["+except+"]", "SELECT"))
	}
	w := suite.Workspace(t)
	w.Config(config(`"Cards"`)).Fail("plan").Says(`"Cards" differs only in letter case from table .cards.`, "Correct except")
	w.Config(config(`"cards", "later"`)).Apply().Says(`Exception Names No Object .* "later", for`)

	s.exec("RENAME TABLE %[1]s.cards TO %[1]s.wallets", database)
	w.Fail("plan").Says(`"cards" is gone and may now be table .wallets.`).Omits("orders", `"later" is gone`)
	w.Fail("plan", "-replace="+policyType+".test").Says(`"cards" is gone`)

	s.exec("CREATE TABLE %s.notes (id int)", database)
	w.Config(config(`"wallets", "later"`)).Apply()
	s.expectGrants(user, "SELECT ON "+database+".notes", "SELECT ON "+database+".orders")
}

func TestAccMySQLAccessPolicy_writes(t *testing.T) {
	t.Parallel()
	s := shared(t)
	c := connect(t, s.adminURL)
	orders := mysql.Object{Kind: mysql.KindTable, Name: "orders"}
	set := func(c *mysql.Client, database string, before, after mysql.Policy) error {
		_, err := c.SetPolicy(t.Context(), mysql.PolicyEdit{Database: database, Before: before, After: after})
		return err
	}

	t.Run("a grant that fails comes before any revoke", func(t *testing.T) {
		user, database := s.user(), s.database()
		s.exec("GRANT INSERT ON %s.orders TO %s", database, user)
		err := set(c, database, nil, policyOf(t, user, mysql.Object{Kind: mysql.KindTable, Name: "later"}, "SELECT"))
		acctest.ExpectError(t, err, "later' doesn't exist")
		absent := policyOf(t, user, orders, "SELECT")
		absent[0].Grantee = mysql.RoleAccount(user + "_x")
		acctest.ExpectError(t, set(c, database, nil, absent), user+`_x" does not exist`)
		s.expectGrants(user, "INSERT ON "+database+".orders")
	})
	t.Run("a table is narrowed to a column", func(t *testing.T) {
		user, database := s.user(), s.database()
		s.exec("GRANT SELECT, SELECT (id, Total) ON %s.orders TO %s", database, user)
		acctest.Must(t, set(c, database, nil, policyOf(t, user, orders, "select (ID)")))
		acctest.Must(t, s.runAs(user, "secret", "SELECT id FROM "+database+".orders"))
		acctest.ExpectError(t, s.runAs(user, "secret", "SELECT Total FROM "+database+".orders"), "denied")
	})
	t.Run("an unescaped name counts, and is made exact", func(t *testing.T) {
		user, database := s.user(), s.database()
		s.exec("GRANT ALL ON %s.* TO %s WITH GRANT OPTION", database, user)
		policy := policyOf(t, user, mysql.Object{Kind: mysql.KindDatabase}, "ALL")
		policy[0].GrantOption = true
		found, err := c.FindDatabaseAccess(t.Context(), database)
		acctest.Must(t, err)
		if drift := found.Differences(policy); len(drift) > 0 || !c.Server().SamePolicy(found.Policy(), policy) {
			t.Errorf("got %q and %v", drift, found.Policy())
		}
		acctest.Must(t, set(c, database, nil, policy))
		s.expectGrants(user, "ALL PRIVILEGES ON "+exact(database)+".* WITH GRANT OPTION")
	})
	t.Run("a needlessly escaped name counts", func(t *testing.T) {
		user, database := s.user(), s.database()
		s.exec("GRANT SELECT ON `\\%s`.* TO %s", exact(database), user)
		acctest.Must(t, s.runAs(user, "secret", "SELECT * FROM "+database+".orders"))
		found, err := c.FindDatabaseAccess(t.Context(), database)
		acctest.Must(t, err)
		if drift := found.Differences(nil); len(drift) != 1 || !strings.Contains(drift[0], "whole database, spelled") {
			t.Errorf("got %q", drift)
		}
		acctest.Must(t, set(c, database, nil, nil))
		s.expectGrants(user)
	})
	t.Run("a pattern is not uncovered", func(t *testing.T) {
		user, database := s.user(), s.database()
		s.exec("GRANT SELECT ON `%[1]s`.* TO %[2]s; GRANT DELETE ON `%[1]s%%`.* TO %[2]s", exact(database), user)
		acctest.ExpectError(t, set(c, database, nil, nil), "would take its place and add DELETE")
		acctest.ExpectError(t, s.runAs(user, "secret", "DELETE FROM "+database+".orders"), "denied")
	})
	t.Run("the provider keeps its way in", func(t *testing.T) {
		own, user, database := s.user(), s.user(), s.database()
		s.exec("GRANT SELECT ON mysql.* TO %[1]s; GRANT SELECT, INSERT ON `%[2]s`.* TO %[1]s WITH GRANT OPTION",
			own, exact(database))
		before, c := s.grants(own), connect(t, s.urlOf(own, "secret"))
		policy := policyOf(t, user, orders, "SELECT")
		acctest.Must(t, set(c, database, nil, policy))
		found, err := c.FindDatabaseAccess(t.Context(), database)
		acctest.Must(t, err)
		if drift := found.Differences(policy); len(drift) > 0 {
			t.Errorf("got %q", drift)
		}
		declared := policyOf(t, own, mysql.Object{Kind: mysql.KindDatabase}, "INSERT")
		acctest.ExpectError(t, set(c, database, slices.Concat(policy, declared), policy), "would lock the provider out")
		s.expectGrants(own, before...)
	})
	t.Run("what outlives a dropped database is revoked", func(t *testing.T) {
		user, database := s.user(), s.database()
		s.exec(`CREATE PROCEDURE %[1]s.refund() DO 1; GRANT EXECUTE ON PROCEDURE %[1]s.refund TO %[2]s;
			GRANT INSERT, SELECT (id) ON %[1]s.orders TO %[2]s; DROP DATABASE %[1]s`, database, user)
		acctest.Must(t, set(c, database, nil, mysql.Policy{{Grantee: mysql.UserAccount(user, "%"), EachTable: true}}))
		s.expectGrants(user)
	})
	t.Run("a database with no trace is not found", func(t *testing.T) {
		found, err := c.FindDatabaseAccess(t.Context(), acctest.Identifier())
		acctest.Must(t, err)
		if err := c.CheckExists(t.Context(), found); err == nil || client.IgnoreNotFound(err) != nil {
			t.Errorf("got %v", err)
		}
	})
}

// expectPolicyUnderPartialRevokes needs a server on which the user "global" has SELECT everywhere but on "shop".
func expectPolicyUnderPartialRevokes(t *testing.T, s server) {
	t.Helper()
	c, policy := connect(t, s.adminURL), policyOf(t, "global", mysql.Object{Kind: mysql.KindDatabase}, "SELECT")
	_, err := c.SetPolicy(t.Context(), mysql.PolicyEdit{Database: "shop", After: policy})
	acctest.ExpectError(t, err, "partial revoke")
	_, err = c.SetPolicy(t.Context(), mysql.PolicyEdit{Database: "app_db", After: policy})
	acctest.Must(t, err)
	s.expectGrants("global", "SELECT ON *.*", "SELECT ON app_db.*", "REVOKE SELECT ON shop.* FROM global@%")
	_, err = c.SetPolicy(t.Context(), mysql.PolicyEdit{Database: "app_db"})
	acctest.Must(t, err)
	s.expectGrants("global", "SELECT ON *.*", "REVOKE SELECT ON shop.* FROM global@%")
}

// expectPolicyIgnoresCase needs a server with lower_case_table_names, and the table MyApp.Orders.
func expectPolicyIgnoresCase(t *testing.T, s server) {
	t.Helper()
	c, user := connect(t, s.adminURL), s.user()
	policy := policyOf(t, user, mysql.Object{Kind: mysql.KindTable, Name: "Orders"}, "INSERT")
	_, err := c.SetPolicy(t.Context(), mysql.PolicyEdit{Database: "MyApp", After: policy})
	acctest.Must(t, err)
	s.expectGrants(user, "INSERT ON myapp.orders")
	s.expect(user, "SELECT User FROM mysql.tables_priv WHERE Db = 'myapp' UNION SELECT User FROM mysql.db WHERE Db = 'myapp'")
	found, err := c.FindDatabaseAccess(t.Context(), "MyApp")
	acctest.Must(t, err)
	if drift := found.Differences(policy); len(drift) > 0 {
		t.Errorf("got %q", drift)
	}
}

func TestMySQLAccessPolicy_invalid(t *testing.T) {
	for block, want := range map[string]string{
		`"privileges": ["SELECT"]`:                                             "exactly one of user and role",
		`"role": "r", "host": "web", "privileges": ["SELECT"]`:                 "role has no host",
		`"user": "u", "privileges": ["PROCESS"]`:                               "not a privilege on a database",
		`"user": "u", "privileges": ["SELECT (id)"]`:                           "needs a table",
		`"user": "u", "privileges": ["SELECT"], "functions": ["f"]`:            "not a privilege on a routine",
		`"user": "u", "privileges": ["SELECT"], "tables": ["*"]`:               "leave out tables",
		`"user": "u", "privileges": ["SELECT"], "tables": ["a"], "except": []`: "at most one of tables and except",
	} {
		acctest.ExpectError(t, suite.Validate(t, policyType, `{"database": "shop", "grant": [{`+block+`}]}`), want)
	}
	acctest.ExpectError(t, suite.Validate(t, policyType, `{"database": "mysql"}`), "cannot cover")
}

func policyOf(t testing.TB, user string, object mysql.Object, texts ...string) mysql.Policy {
	t.Helper()
	privileges, err := mysql.ParsePrivileges(texts)
	acctest.Must(t, err)
	return mysql.Policy{{Grantee: mysql.UserAccount(user, "%"), Objects: []mysql.Object{object}, Privileges: privileges}}
}

// grantBlock takes no user if the arguments name the grantee.
func grantBlock(user, arguments, privilege string) string {
	if user != "" {
		arguments += fmt.Sprintf("\nuser = %q", user)
	}
	return fmt.Sprintf("grant {\n%s\nprivileges = [%q]\n}", arguments, privilege)
}

func testAccAccessPolicyConfig(database string, body ...string) string {
	return fmt.Sprintf("\nresource %q \"test\" {\ndatabase = %q\n%s\n}\n", policyType, database, strings.Join(body, "\n"))
}
