package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
)

func TestAccMySQLSetting_basic(t *testing.T) {
	t.Parallel()
	s, process := private(t, mysqlsandbox.Options{Flags: []string{"--max-connections=99"}})
	long := "DO '" + strings.Repeat("x", 1100) + "'"
	workspace := suite.At(s.pick(s.adminURL, s.rootURL)).Workspace(t).Config(testAccSettingConfig(fmt.Sprintf(`
    slow_query_log     = "0"
    long_query_time    = "0.5"
    MAX_CONNECTIONS    = "200"
    max_allowed_packet = "5000000"
    tmp_table_size     = "32M"
    sql_mode           = "strict_all_tables,ANSI_QUOTES"
    init_connect       = %q`, long)))
	expectValues := func() {
		t.Helper()
		s.expect("0 0.500000 200 4999168 33554432 ANSI_QUOTES,STRICT_ALL_TABLES "+long,
			`SELECT CONCAT_WS(' ', @@global.slow_query_log + 0, @@global.long_query_time,
			@@global.max_connections, @@global.max_allowed_packet, @@global.tmp_table_size, @@global.sql_mode, @@global.init_connect)`)
	}
	s.exec("SET %s tmp_table_size = 1048576", s.pick("PERSIST", "GLOBAL"))
	workspace.Apply().Omits("Warning: MySQL")
	expectValues()
	workspace.Settled()

	s.exec("SET GLOBAL long_query_time = 3")
	if s.mariaDB {
		workspace.Apply().Says("1 changed")
	} else {
		s.exec("RESET PERSIST max_connections")
		workspace.Apply().Says("2 changed")
		acctest.Must(t, process.Restart(t.Context()))
		workspace.Settled()
		if state := workspace.Read("terraform.tfstate"); strings.Contains(state, `"persisted":false`) ||
			strings.Contains(state, `"persisted": false`) {
			t.Errorf("a setting is not reported as persisted:\n%s", state)
		}
	}
	expectValues()

	workspace.Destroy()
	s.expect("99", "SELECT @@global.max_connections")
	if !s.mariaDB {
		s.expect("tmp_table_size=1048576", "SELECT CONCAT(VARIABLE_NAME, '=', VARIABLE_VALUE) FROM "+
			"performance_schema.persisted_variables")
	}
}

// A setting cannot vanish, but it can be set back by hand.
func TestAccMySQLSetting_disappears(t *testing.T) {
	t.Parallel()
	s := shared(t)
	workspace := asRoot.Workspace(t).Config(testAccSettingConfig(`max_error_count = "77"`))
	workspace.Apply()
	s.exec("SET GLOBAL max_error_count = DEFAULT")
	workspace.Succeed("plan").Says("1 to change")
	workspace.Destroy()
}

func TestAccMySQLSetting_refused(t *testing.T) {
	t.Parallel()
	s := shared(t)
	c := connect(t, s.rootURL+"?ssl-mode=DISABLED")
	for name, want := range map[string]string{
		"no_such_variable":         "does not exist",
		"lower_case_table_names":   "read only at start-up",
		"require_secure_transport": "would lock the provider out",
	} {
		_, err := c.SetSetting(t.Context(), name, "1")
		acctest.ExpectError(t, err, want)
	}
}

func TestAccMySQLSetting_aLimitedValueIsAnError(t *testing.T) {
	t.Parallel()
	s := shared(t)
	const values = "SELECT CONCAT_WS(' ', @@global.wait_timeout, " +
		"@@global.innodb_io_capacity, @@global.innodb_max_dirty_pages_pct_lwm)"
	before := s.value(values)
	asRoot.Workspace(t).Config(testAccSettingConfig("wait_timeout = \"0\"\n query_cache_nonsense = \"1\"")).
		Fail("plan").Says("wait_timeout must be from 1 to 31536000", "has no global variable query_cache_nonsense")

	// Each is within its own range, and limited by the other.
	c := connect(t, s.rootURL)
	limited := s.pick("innodb_io_capacity", "innodb_max_dirty_pages_pct_lwm")
	_, err := c.SetSetting(t.Context(), limited, s.pick("777777", "95"))
	acctest.ExpectError(t, err, "the server made .* was put back")
	s.expect(before, values)
	if !s.mariaDB {
		s.expect("", "SELECT 1 FROM performance_schema.persisted_variables WHERE VARIABLE_NAME = 'innodb_io_capacity'")
	}
}

func TestAccMySQLSetting_restoringAnExpiryNeedsConsent(t *testing.T) {
	t.Parallel()
	s := withBinaryLogs(t)
	const name, tenYears = "binlog_expire_logs_seconds", "315360000"
	configure := func(arguments string) string {
		return fmt.Sprintf("resource \"datatier_mysql_setting\" \"test\" {\nname = %q\nvalue = \"0\"\n%s\n}", name, arguments)
	}
	s.exec("SET GLOBAL %s = 1", name)
	workspace := suite.At(s.rootURL).Workspace(t).Config(configure(""))
	workspace.Apply().Omits("discard")

	workspace.Fail("destroy").Says("would discard up to 2 binary logs", "allow_data_loss = true")
	workspace.Apply("-replace=datatier_mysql_setting.test")
	s.expect("0", "SELECT @@global.%s", name)

	// MySQL shows that it is younger than that, and MariaDB does not.
	purge, err := connect(t, s.adminURL).FindPurge(t.Context(), name, tenYears)
	if err != nil || (purge.Files > 0) != s.mariaDB {
		t.Errorf("an expiry of ten years would purge %+v: %v", purge, err)
	}

	workspace.Config(configure("allow_data_loss = true")).Apply()
	workspace.Destroy().Says("Data Will Be Discarded")
	s.expect("1", "SELECT @@global.%s", name)
}

// withBinaryLogs starts a server that has two closed binary logs.
func withBinaryLogs(t *testing.T) server {
	t.Helper()
	s, _ := private(t, mysqlsandbox.Options{Flags: []string{"--log-bin=changes"}})
	s.exec("FLUSH BINARY LOGS; FLUSH BINARY LOGS")
	return s
}

func (s server) oldestBinaryLog() string {
	s.t.Helper()
	name := new(string)
	columns := []any{name, new(string)}
	if !s.mariaDB {
		columns = append(columns, new(string))
	}
	acctest.Must(s.t, s.db.QueryRowContext(s.t.Context(), "SHOW BINARY LOGS").Scan(columns...))
	return *name
}

func testAccSettingConfig(settings string) string {
	return fmt.Sprintf(`
resource "datatier_mysql_setting" "test" {
  for_each = {
    %[1]s
  }
  name  = each.key
  value = each.value
}
`, settings)
}
