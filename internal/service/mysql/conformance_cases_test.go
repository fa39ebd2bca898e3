package mysql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
)

func dataCases() []conformance.DataCase {
	return []conformance.DataCase{
		{
			Type: "datatier_mysql_database", Arguments: `name = "<name>"`, Guarded: true,
			Edits: []conformance.Edit{
				{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: conformance.Guarded, Says: "1 table"},
				{Attribute: "default_character_set", From: `"utf8mb4"`, To: `"ascii"`, Outcome: conformance.Harmless},
				{Attribute: "default_collation", From: `"utf8mb4_bin"`, To: `"latin1_bin"`, Outcome: conformance.Harmless},
			},
			Start: func(t *testing.T) conformance.DataServer {
				s := shared(t)
				return conformance.DataServer{
					Fill: func(i conformance.Instance) {
						s.exec("CREATE TABLE %[1]s.notes (note text); INSERT INTO %[1]s.notes VALUES ('ä€')", i.Name)
					},
					Describe: func(i conformance.Instance) string { return s.value("SELECT note FROM %s.notes", i.Name) },
				}
			},
		},
		{
			Type: "datatier_mysql_setting", Arguments: `name = "binlog_expire_logs_seconds"`,
			Edits: []conformance.Edit{
				{Attribute: "value", From: `"0"`, To: `"1"`, Outcome: conformance.Discards, Says: "up to 2 binary logs"},
			},
			Start: func(t *testing.T) conformance.DataServer {
				s := withBinaryLogs(t)
				return conformance.DataServer{
					Suite:    suite.At(s.rootURL),
					Describe: func(conformance.Instance) string { return s.oldestBinaryLog() },
				}
			},
		},
	}
}

func unrelatedAttributes() []conformance.Unrelated {
	const accessOnly = "it decides who may do what, and an account owns no data"
	return []conformance.Unrelated{
		{Type: policyType, Reason: accessOnly, Attributes: []string{"database", "grant"}},
		{Type: membersType, Reason: accessOnly, Attributes: []string{"role", "members", "admins"}},
		{Type: "datatier_mysql_role", Reason: accessOnly, Attributes: []string{"name"}},
		{Type: "datatier_mysql_default_roles", Reason: accessOnly, Attributes: []string{"user", "host", "roles"}},
		{Type: "datatier_mysql_role_membership", Reason: accessOnly, Attributes: []string{
			"granted_role", "user", "host", "role", "with_admin_option",
		}},
		{Type: "datatier_mysql_grant", Reason: accessOnly, Attributes: []string{
			"user", "host", "role", "database", "database_pattern", "table", "procedure", "function",
			"privileges", "with_grant_option", "grantable_dynamic_privileges",
		}},
		{Type: "datatier_mysql_user", Reason: accessOnly, Attributes: []string{
			"name", "host", "description", "auth_plugin", "auth_string", "password", "password_hash",
			"send_password_as_text", "retain_old_password", "password_lifetime_days", "locked",
			"tls_option", "tls_cipher", "tls_issuer", "tls_subject", "max_statement_time",
			"max_user_connections", "max_connections_per_hour", "max_queries_per_hour", "max_updates_per_hour",
			"failed_login_attempts", "password_lock_days",
		}},
		{
			Type: "datatier_mysql_setting", Attributes: []string{"name"},
			Reason: "another name is a destroy and a create, each judged by the value that it sets",
		},
		{
			Type: "datatier_mysql_sql", Attributes: []string{"database", "create", "delete", "read"},
			Reason: "the provider runs only the user's own statements, and cannot know what they do",
		},
	}
}

func upgradeCase(t *testing.T) conformance.UpgradeCase {
	s, name := shared(t), acctest.Identifier()
	const setting = "SELECT @@global.max_connect_errors"
	s.exec("SET GLOBAL max_connect_errors = 123")
	t.Cleanup(func() { s.exec("SET GLOBAL max_connect_errors = DEFAULT") })
	return conformance.UpgradeCase{
		Suite:  asRoot,
		Absent: map[string]string{policyType: "it is not released yet", membersType: "it is not released yet"},
		Config: fmt.Sprintf(`
resource "datatier_mysql_database" "app" {
  name                  = %[1]q
  default_character_set = "utf8"
}

resource "datatier_mysql_user" "app" {
  name                = %[1]q
  password_wo         = local.password
  password_wo_version = 1
}

resource "datatier_mysql_role" "app" {
  name = "%[1]s_role"
}

resource "datatier_mysql_grant" "app" {
  for_each          = { "*" = ["process", %[2]q], %[1]q = ["ALL"] }
  role              = datatier_mysql_role.app.name
  database          = each.key
  privileges        = each.value
  with_grant_option = true
}

resource "datatier_mysql_role_membership" "app" {
  granted_role = datatier_mysql_role.app.name
  user         = datatier_mysql_user.app.name
}

resource "datatier_mysql_default_roles" "app" {
  user  = datatier_mysql_role_membership.app.user
  roles = [datatier_mysql_role_membership.app.granted_role]
}

resource "datatier_mysql_setting" "app" {
  name  = "max_connect_errors"
  value = "1K"
}

resource "datatier_mysql_sql" "app" {
  create = "CREATE USER %[1]s_sql ACCOUNT LOCK"
  delete = "DROP USER IF EXISTS %[1]s_sql"
  read   = "SELECT max_questions FROM mysql.user WHERE User = '%[1]s_sql'"
}`, name, s.pick("BACKUP_ADMIN", "BINLOG ADMIN")),
		Drift: func() []string {
			s.exec("ALTER USER %[1]s IDENTIFIED BY 'theirs'; ALTER USER %[1]s_sql WITH MAX_QUERIES_PER_HOUR 1", name)
			return []string{"datatier_mysql_user.app", "datatier_mysql_sql.app"}
		},
		AfterDestroy: func() { s.expect("123", setting) },
	}
}

func lockoutCase(t *testing.T) conformance.LockoutCase {
	s := shared(t)
	own := s.user()
	s.exec("GRANT SELECT, CREATE USER ON *.* TO %s WITH GRANT OPTION", own)
	user := func(arguments string) string { return testAccUserConfig(own, "adopt_existing = true\n"+arguments) }
	grant := func(privileges ...string) string {
		return testAccGrantConfig("test", own, "*", "with_grant_option = true", privileges...)
	}
	rights := grant("SELECT", "CREATE USER")
	return conformance.LockoutCase{
		Suite: suite.At(s.urlOf(own, "secret")), Config: user("") + rights,
		Edits: map[string]string{
			"destroy":  "",
			"lock":     user("locked = true") + rights,
			"password": user(`password = "another"`) + rights,
			"revoke":   user("") + grant("SELECT"),
		},
		LogIn: func() error { return s.runAs(own, "secret", "ALTER USER "+own+" WITH MAX_QUERIES_PER_HOUR 0") },
	}
}

func secretCases() []conformance.SecretCase {
	failing := func(attribute, arguments string, says func(server) string) conformance.SecretCase {
		return conformance.SecretCase{
			Type: "datatier_mysql_user", Attribute: attribute,
			Start: func(t *testing.T) conformance.FailingWrite {
				s, process := private(t, mysqlsandbox.Options{})
				s.exec("SET GLOBAL read_only = %t", attribute == "password_wo")
				s.exec("REVOKE %s ON *.* FROM admin", s.pick("CONNECTION_ADMIN", "CONNECTION ADMIN"))
				return conformance.FailingWrite{
					Suite: suite.At(s.adminURL), Says: says(s), ServerLog: process.Output,
					Config: testAccUserConfig("app",
						fmt.Sprintf("%[1]s = local.password\n%[1]s_version = 1\n%s", attribute, arguments)),
				}
			},
		}
	}
	return []conformance.SecretCase{
		failing("password_wo", "send_password_as_text = true", func(server) string { return "The server is read-only" }),
		failing("password_hash_wo", "", func(s server) string { return s.pick("error 1827", "error 1372") }),
	}
}

func exportCase(t *testing.T) conformance.ExportCase {
	s, prefix := shared(t), acctest.Identifier()
	// Here ~ stands for a backtick, $ for the prefix and ^ for its escaped form.
	run := func(s server, statements string) {
		s.exec("%s", strings.NewReplacer("~", "`", "$", prefix, "^", exact(prefix)).Replace(statements))
	}
	remove := func(testing.TB) {
		run(s, `DROP DATABASE IF EXISTS $_shop; DROP DATABASE IF EXISTS ~$ "ä"~; DROP ROLE IF EXISTS $_staff, ~$,readers~;
			DROP USER IF EXISTS $_app, $_app@~10.0.%~, ~$'ops~`)
	}
	t.Cleanup(func() { remove(t) })
	run(s.asAdmin(), `CREATE DATABASE $_shop COLLATE utf8mb4_bin; CREATE DATABASE ~$ "ä"~ CHARACTER SET latin1;
		CREATE ROLE $_staff, ~$,readers~; GRANT ~$,readers~ TO $_staff;
		CREATE USER $_app IDENTIFIED BY 'secret' PASSWORD EXPIRE NEVER `+
		s.pick("FAILED_LOGIN_ATTEMPTS 3 PASSWORD_LOCK_TIME UNBOUNDED", "")+`;
		CREATE USER $_app@~10.0.%~ IDENTIFIED BY 'a' REQUIRE X509 WITH MAX_USER_CONNECTIONS 3 ACCOUNT LOCK;
		CREATE USER ~$'ops~ IDENTIFIED BY 'b' PASSWORD EXPIRE; GRANT $_staff TO $_app WITH ADMIN OPTION;
		SET DEFAULT ROLE $_staff `+s.pick("TO", "FOR")+` $_app;
		GRANT ALL ON ~^\_shop~.* TO $_staff WITH GRANT OPTION; GRANT SELECT ON ~^\_%~.* TO ~$,readers~;
		GRANT INSERT ON $_shop.* TO $_app@~10.0.%~; GRANT PROCESS, REPLICATION CLIENT ON *.* TO ~$'ops~`)
	run(s, "GRANT PROXY ON $_app TO ~$'ops~")
	return conformance.ExportCase{
		Prefix: prefix, Remove: remove,
		Dump: func(testing.TB) string {
			// What the export leaves out does not come back.
			lines := slices.DeleteFunc(strings.Split(snapshot(s, exact(prefix)), "\n"), func(line string) bool {
				return strings.HasPrefix(line, "GRANT PROXY") ||
					strings.Contains(line, "CREATE USER") && strings.Contains(line, "ops")
			})
			return strings.Join(lines, "\n")
		},
		Has: []string{
			`database = datatier_mysql_database\.\w+_shop\.name`, `database_pattern = "` + prefix + `_shop"`,
			`granted_role = datatier_mysql_role\.\w+_staff\.name`, s.pick("password_lock_days = -1", "locked = true"),
		},
		LeftOut: []string{`'ops@%" has an expired password`, `'ops@%" has PROXY on`},
	}
}
