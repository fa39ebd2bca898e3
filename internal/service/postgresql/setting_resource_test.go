package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQLSetting_basic(t *testing.T) {
	t.Parallel()
	settingCase(t).basic()
}

func TestAccPostgreSQLSetting_disappears(t *testing.T) {
	t.Parallel()
	settingCase(t).disappears()
}

const settingFacts = `SELECT setdatabase <> 0, setrole <> 0, unnest(setconfig) FROM pg_db_role_setting
	WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = '$DB') OR setrole = '$APP'::regrole ORDER BY 1, 2, 3`

func settingCase(t *testing.T) objectCase {
	s := newStore(t, shared)
	return objectCase{
		store: s, suite: suite, kind: "setting", config: s.resource("setting.test",
			"name = \"timezone\"\nvalue = \"Europe/Berlin\""), id: []string{"$DB", "", "timezone"},
		facts: settingFacts, want: "t|f|TimeZone=Europe/Berlin", drop: "ALTER DATABASE $DB RESET ALL",
	}
}

func TestAccPostgreSQLSetting_scopes(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	config := s.resource("setting.path", "name = \"Search_Path\"\n"+`value = "$user,my-app , \"a,b\""`) +
		s.resource("setting.memory", "name = \"work_mem\"\nvalue = \"8MB\"") +
		s.resource("setting.both", "role = \"$APP\"\nname = \"DateStyle\"\nvalue = \"ISO, DMY\"") +
		s.block("setting.role", "role = \"$APP\"\nname = \"lock_timeout\"\nvalue = \"60s\"")
	const want = `f|t|lock_timeout=60s; t|f|search_path="$user", "my-app", "a,b"; t|f|work_mem=8MB; t|t|DateStyle=ISO, DMY`
	workspace := s.workspace().Config(config)
	workspace.Apply()
	s.settlesForReader(workspace)
	s.expect(want, settingFacts)

	s.exec("ALTER ROLE $APP SET lock_timeout = 1; ALTER DATABASE $DB SET search_path = sales")
	workspace.Apply().Says(`0 added, 2 changed, 0 destroyed`)
	s.expect(want, settingFacts)

	workspace.Config(s.block("setting.system", "name = \"work_mem\"\nvalue = \"8MB\"")).Fail("apply").
		Says(`server-wide setting takes a superuser`)
	s.expect("", settingFacts)
}

func TestAccPostgreSQLSetting_system(t *testing.T) {
	t.Parallel()
	s := newStore(t, startCluster(t, pgsandbox.Options{}))
	workspace := s.server.superuser.Workspace(t).
		Config(s.block("setting.memory", "name = \"work_mem\"\nvalue = \"8192kB\"") +
			s.block("setting.prepared", "name = \"max_prepared_transactions\"\nvalue = \"3\"") +
			`output "pending" { value = "${datatier_postgresql_setting.memory.pending_restart}/` +
			`${datatier_postgresql_setting.prepared.pending_restart}" }`)
	workspace.Apply().Says(`Restart Pending`, `new value of max_prepared_transactions`, `pending = "false/true"`).
		Omits("new value of work_mem")
	s.await("8MB", "SHOW work_mem")
	s.await("t", "SELECT pending_restart FROM pg_settings WHERE name = 'max_prepared_transactions'")

	s.exec("ALTER SYSTEM SET work_mem = '1MB'")
	s.settlesForReader(workspace)
	workspace.Apply().Says(`0 added, 1 changed`)
	workspace.Destroy()
	s.await("4MB", "SHOW work_mem")
	if s.server.major(t) >= 15 {
		s.exec("GRANT ALTER SYSTEM ON PARAMETER work_mem TO $ADMIN")
		acctest.ExpectError(t,
			s.server.client(t).SetSetting(t.Context(), postgresql.Setting{Name: "work_mem", Value: "2MB"}), "may not reload")
	}
	s.expect("", "SELECT name FROM pg_file_settings WHERE sourcefile LIKE '%auto.conf'")
}

func TestAccPostgreSQLSetting_resetOrTimeoutThatEndsASlotIsRefused(t *testing.T) {
	t.Parallel()
	// With one slot in all, the provider can make no copy to count changes in.
	server := startCluster(t, pgsandbox.Options{
		Settings: []string{"max_slot_wal_keep_size=16MB", "max_replication_slots=1"},
	})
	setting := func(label, name, value string) string {
		return fmt.Sprintf("resource \"datatier_postgresql_setting\" %q {\nname = %q\nvalue = %q\n}\n", label, name, value)
	}
	config := setting("size", "max_slot_wal_keep_size", "-1")
	workspace := server.superuser.Workspace(t).Config(config)
	workspace.Apply()
	server.leaveSlotBehind(t)
	workspace.Fail("plan", "-destroy").Says(`would discard 1 replication slot \(behind\)`, `max_slot_wal_keep_size = 16MB`)

	c := connect(t, client.NewSettings(server.url(t)), postgresql.Options{})
	if backlog, err := c.FindBacklog(t.Context(), "behind"); err != nil || backlog.Uncounted == nil || backlog.Bytes == 0 {
		t.Errorf("got %+v and %v, want a backlog that could not be counted", backlog, err)
	}
	if server.major(t) >= 18 {
		const timeout = "idle_replication_slot_timeout"
		acctest.Eventually(t, "the slot to be idle", func() error {
			return server.try(t, "", "",
				"DO 'BEGIN ASSERT (SELECT now() - inactive_since > ''1s'' FROM pg_replication_slots); END'")
		})
		workspace.Config(config + setting("idle", timeout, "1")).Fail("plan").Says(`would discard 1 replication slot`)
		workspace.Config(config + setting("idle", timeout, "1d")).Succeed("plan").Omits("discard")
	}
}

func TestAccPostgreSQLSetting_valueThatWouldNotCountIsRefused(t *testing.T) {
	t.Parallel()
	c, role := shared.client(t), shared.newRole(t)
	for setting, want := range map[postgresql.Setting]string{
		{Role: role, Name: "statement_timeout", Value: "100us"}:       "round 100us to 0",
		{Role: role, Name: "temp_tablespaces", Value: "pg_default,x"}: `tablespace "x" does not exist`,
		{Role: role, Name: "role", Value: "nobody"}:                   `role "nobody" does not exist`,
		{Role: role, Name: "work_memory", Value: "1MB"}:               `PostgreSQL [\d.]+ has no parameter work_memory`,
		// The sandbox passes the port on the command line.
		{Name: "port", Value: "5432"}: "wins over ALTER SYSTEM",
	} {
		acctest.ExpectError(t, c.SetSetting(t.Context(), setting), want)
	}
	shared.expect(t, "", "", roleConfig, role)
}
