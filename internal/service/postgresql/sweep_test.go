package postgresql_test

import (
	"testing"

	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQL_sweep(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	server.exec(t, "", `CREATE ROLE "tf-acc-owner"; CREATE ROLE keeper`)
	server.exec(t, "", `CREATE DATABASE tf_acc_full OWNER "tf-acc-owner" IS_TEMPLATE true`)
	server.exec(t, "", `CREATE DATABASE kept`)
	server.exec(t, "tf_acc_full", `CREATE TABLE orders AS SELECT 1`)
	server.exec(t, "kept", `CREATE SCHEMA tf_acc_full; CREATE TABLE tf_acc_full.orders ();
		CREATE TABLE kept (); ALTER TABLE kept OWNER TO "tf-acc-owner"; GRANT CONNECT ON DATABASE kept TO "tf-acc-owner"`)

	suite.SweepAt(t, server.url(t))
	server.expect(t, "keeper", "", "SELECT rolname FROM pg_roles WHERE oid >= 16384")
	server.expect(t, "kept", "", "SELECT datname FROM pg_database WHERE oid >= 16384")
	server.expect(t, "public.kept", "kept", "SELECT schemaname || '.' || relname FROM pg_stat_user_tables")
}

// Its server is its own, because the sweepers take every test's objects.
func TestAccPostgreSQL_sweepReplication(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	publisher, conninfo := newPublisher(t, server)
	s := newStore(t, server)
	kept := "kept_" + s.database
	server.exec(t, "",
		"SELECT pg_create_physical_replication_slot(name) FROM unnest(ARRAY['%s', '%s_standby']) AS name", kept, s.database)
	publisher.exec("SELECT pg_create_logical_replication_slot('" + s.database + "', 'pgoutput')")
	s.exec("CREATE SUBSCRIPTION $DB CONNECTION '" + conninfo +
		"' PUBLICATION orders WITH (create_slot = false, copy_data = false)")
	s.await("t", "SELECT active FROM pg_replication_slots WHERE slot_name = '$DB'")

	suite.SweepAt(t, server.url(t))
	server.expect(t, kept, "", "SELECT slot_name FROM pg_replication_slots WHERE strpos(slot_name, '%s') > 0", s.database)
	server.expect(t, "", "", "SELECT datname FROM pg_database WHERE datname IN ('%s', '%s')",
		s.database, publisher.database)
}
