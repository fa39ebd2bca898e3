package mysql_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/export"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
)

func TestAccMySQL_roundTrip(t *testing.T) {
	t.Parallel()
	source, _ := private(t, mysqlsandbox.Options{})
	target, _ := private(t, mysqlsandbox.Options{})
	// Here ~ stands for a backtick.
	run := func(s server, statements string) { s.exec("%s", strings.ReplaceAll(statements, "~", "`")) }
	const objects = `CREATE TABLE ~shop_eu~.~order, ~~items~ (id int, ~a, b~ int); CREATE PROCEDURE shop_eu.Refund() DO 1;
		CREATE FUNCTION shop_eu.Refund() RETURNS int DETERMINISTIC RETURN 1`
	run(source, `CREATE DATABASE shop_eu COLLATE utf8mb4_bin; CREATE DATABASE ~it's "ä" 100%~ CHARACTER SET latin1; `+objects+`;
		CREATE ROLE ~read,ers~; CREATE ROLE staff; CREATE ROLE ~[1,2]~; GRANT ~read,ers~ TO staff;
		CREATE USER ~o'b@rien~@~10.0.%~ IDENTIFIED BY 'secret' REQUIRE X509 WITH MAX_USER_CONNECTIONS 3 ACCOUNT LOCK;
		CREATE USER app IDENTIFIED BY 'secret' PASSWORD EXPIRE NEVER;
		GRANT staff TO app WITH ADMIN OPTION; SET DEFAULT ROLE staff `+source.pick("TO", "FOR")+` app;
		GRANT ALL ON ~shop\_eu~.* TO staff WITH GRANT OPTION; GRANT SELECT ON ~tenant\_%~.* TO ~read,ers~;
		GRANT SELECT ON ~it's "ä" 100\%~.* TO app;
		GRANT INSERT, SELECT (id, ~a, b~) ON shop_eu.~order, ~~items~ TO app;
		GRANT EXECUTE ON PROCEDURE shop_eu.Refund TO app; GRANT ALL ON FUNCTION shop_eu.Refund TO app;
		GRANT PROCESS, REPLICATION CLIENT, `+source.pick("BACKUP_ADMIN", "SLAVE MONITOR")+` ON *.* TO ~o'b@rien~@~10.0.%~;
		GRANT PROCESS ON *.* TO staff WITH GRANT OPTION; GRANT `+source.pick("SHOW_ROUTINE", "FILE")+` ON *.* TO staff;
		SET `+source.pick("PERSIST", "GLOBAL")+` long_query_time = 0.25`)

	acctest.RoundTrip{
		Source: suite.At(source.adminURL), Target: suite.At(target.rootURL),
		Absent: map[string]string{policyType: "grants state the same", membersType: "memberships state the same"},
		Stages: [][]string{
			{"datatier_mysql_database", "datatier_mysql_role", "datatier_mysql_user"}, {"datatier_mysql_role_membership"},
		},
		AfterStage: func(stage int) {
			if stage == 0 {
				run(target, objects)
			}
		},
	}.Run(t)

	if want, got := snapshot(source, ""), snapshot(target, ""); got != want {
		t.Errorf("the copy is\n%s\nwant\n%s", got, want)
	}
	target.expect("1", "SELECT @@global.long_query_time = 0.25")
	source.expectLogin("app", 1, "secret")
}

func TestAccMySQL_listingsNameWhatTheyLeaveOut(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user := s.user()
	database := user + "_db"
	s.exec("CREATE DATABASE %s", database)
	t.Cleanup(func() { s.exec("DROP DATABASE %s", database) })
	s.exec("GRANT SELECT ON `%s`.* TO %s; GRANT INSERT ON %s.* TO %[2]s", exact(database), user, database)
	want := []string{user + `@%" on "` + database + `": it has one on the exact name and one on the pattern`}
	if s.mariaDB {
		s.exec("ALTER USER %s IDENTIFIED VIA unix_socket OR mysql_native_password; ALTER DATABASE %s COMMENT 'ours'",
			user, database)
		want = append(want, user+`@%" has other ways to log in`, database+`" has a comment`)
	} else {
		s.exec(`CREATE ROLE %[1]s_ops@localhost; GRANT %[1]s_ops@localhost TO %[1]s; SET PERSIST_ONLY back_log = 77;
			ALTER USER %[1]s IDENTIFIED BY 'next' RETAIN CURRENT PASSWORD PASSWORD HISTORY 3 ATTRIBUTE '{"team": "a"}';
			ALTER DATABASE %[2]s DEFAULT ENCRYPTION 'Y'`, user, database)
		t.Cleanup(func() { s.exec("DROP ROLE %s_ops@localhost; RESET PERSIST back_log", user) })
		want = append(want, user+`@%" has attributes`, user+`@%" has a second password`, user+`@%" has rules on reusing`,
			user+`@%" has the role "`+user+`_ops@localhost"`, database+`" has default encryption`, "back_log: its persisted")
	}
	files, summary := suite.Export(t, export.Options{Prefix: user})
	summary.Says(want...)
	acctest.NewOutput(t, files["mysql.tf"]).Says("datatier_mysql_user").Omits("datatier_mysql_grant")
}

var (
	storedHash = regexp.MustCompile(`(?s) (AS|BY PASSWORD) '(\\.|[^'\\])*'`)
	columnList = regexp.MustCompile("\\(`.*`\\)")
)

// snapshot describes the databases and accounts whose names start with a LIKE pattern, apart from passwords.
func snapshot(s server, prefix string) string {
	s.t.Helper()
	lines := s.column("SELECT CONCAT(SCHEMA_NAME, ' ', DEFAULT_COLLATION_NAME) FROM information_schema.SCHEMATA "+
		"WHERE SCHEMA_NAME LIKE '%s%%'", prefix)
	lines = append(lines, s.column("SELECT CONCAT_WS(' ', User, Table_name, Column_name, Column_priv) "+
		"FROM mysql.columns_priv WHERE User LIKE '%s%%'", prefix)...)
	for _, account := range s.column("SELECT CONCAT(QUOTE(User), IF(Host = '', '', CONCAT('@', QUOTE(Host)))) "+
		"FROM mysql.user WHERE User NOT IN ('root', 'admin') AND User LIKE '%s%%'", prefix) {
		shown := s.column("SHOW GRANTS FOR %s", account)
		if strings.Contains(account, "'@'") {
			shown = append(shown, s.value("SHOW CREATE USER %s", account))
		}
		for _, line := range shown {
			// The order of columns is the server's whim.
			lines = append(lines, columnList.ReplaceAllString(storedHash.ReplaceAllString(line, ""), "(columns)"))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
