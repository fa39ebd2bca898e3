package postgresql_test

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/export"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQLReplicationSlot_basic(t *testing.T) {
	t.Parallel()
	replicationSlotCase(t).basic()
}

func TestAccPostgreSQLReplicationSlot_disappears(t *testing.T) {
	t.Parallel()
	replicationSlotCase(t).disappears()
}

func replicationSlotCase(t *testing.T) objectCase {
	s := newStore(t, shared)
	return objectCase{
		store: s, suite: superuserSuite, kind: "replication_slot",
		config: s.resource("replication_slot.test", "name = \"$DB\"\nplugin = \"pgoutput\""), id: []string{"$DB"},
		facts: "SELECT database, plugin, two_phase FROM pg_replication_slots WHERE slot_name = '$DB'",
		want:  "$DB|pgoutput|f", drop: "SELECT pg_drop_replication_slot('$DB')",
	}
}

func TestAccPostgreSQLReplicationSlot_physicalToLogical(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	const facts = "SELECT slot_type, restart_lsn IS NOT NULL, two_phase FROM pg_replication_slots WHERE slot_name = '$DB'"
	config := s.block("replication_slot.test", "name = \"$DB\"\nreserve_wal = true")
	s.workspace().Config(config).Fail("apply").Says(`REPLICATION attribute`)

	s.exec("ALTER ROLE $APP REPLICATION")
	workspace := suite.At(shared.loginURL(t, s.app, rolePassword, "")).Workspace(t).Config(config)
	workspace.Apply()
	s.settlesForReader(workspace)
	s.expect("physical|t|f", facts)
	workspace.Config(s.resource("replication_slot.test", "name = \"$DB\"\nplugin = \"test_decoding\"\ntwo_phase = true")).
		Apply().Says(`1 added, 0 changed, 1 destroyed`).Omits("Warning: PostgreSQL")
	s.expect("logical|t|t", facts)
	workspace.Config(s.resource("replication_slot.test", "name = \"$DB\"\nplugin = \"test_decoding\"")).Settled()

	s.exec("INSERT INTO sales.orders SELECT generate_series(1, 100)")
	workspace.Fail("plan", "-destroy").Says(`it holds 100 unread changes`)
	s.expect("100", "SELECT count(*) FROM pg_logical_slot_get_changes('$DB', NULL, NULL) WHERE data LIKE 'table %'")
	// This is in the log, but changes no row.
	s.exec("CREATE TABLE sales.later ()")
	workspace.Destroy().Omits("Warning: PostgreSQL")
	s.expect("", facts)
}

func TestAccPostgreSQLReplicationSlot_lostIsReplaced(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{Settings: []string{"max_slot_wal_keep_size=0"}})
	const status = "SELECT wal_status FROM pg_replication_slots"
	workspace := server.superuser.Workspace(t).Config(`resource "datatier_postgresql_replication_slot" "test" {
		name     = "feed"
		database = "postgres"
		plugin   = "pgoutput"
	}`)
	workspace.Apply()
	for i := range 2 {
		server.exec(t, "", "CREATE TABLE filler_%d (); SELECT pg_switch_wal(); CHECKPOINT", i)
	}
	server.expect(t, "lost", "", status)
	_, summary := server.superuser.Export(t, export.Options{})
	summary.Says(`slot "feed": the server has invalidated it`)
	workspace.Apply().Says(`lost = true -> false`, `1 added, 0 changed, 1 destroyed`)
	server.expect(t, "reserved", "", status)
}
