package postgresql_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func dataCases() []conformance.DataCase {
	return []conformance.DataCase{
		databaseData(), schemaData(), extensionData(), functionData(), foreignServerData(),
		replicationSlotData(), settingData(), subscriptionData(),
	}
}

func unrelatedAttributes() []conformance.Unrelated {
	unrelated := func(kind, attributes, reason string) conformance.Unrelated {
		return conformance.Unrelated{
			Type: "datatier_postgresql_" + kind, Attributes: strings.Fields(attributes), Reason: reason,
		}
	}
	const access = "it decides who reaches data, and stores none"
	return []conformance.Unrelated{
		unrelated("database", "connection_limit allow_connections is_template", access),
		unrelated("database", "description", "a comment"),
		unrelated("database", "tablespace_name", "the server copies the files before it removes the old ones"),
		unrelated("schema", "description", "a comment"),
		unrelated("extension", "create_cascade", "it only installs more"),
		unrelated("function", "language volatility parallel strict security_definer settings owner",
			"changed in place, as body is"),
		unrelated("foreign_server", "version owner", "changed in place, as options are"),
		unrelated("setting", "database role", "only the whole server's parameters limit what it keeps"),
		unrelated("subscription", "conninfo slot_name binary streaming wait_for_copy",
			"how changes travel; no row is removed"),
		unrelated("publication",
			"database name owner all_tables tables schemas row_filters columns publish publish_via_partition_root",
			"a change is decoded by the publication as it was when the change was made"),
		unrelated("role", "name reassign_owned_to", "a role that owns something is dropped only once that is another's"),
		unrelated("role",
			`login password send_password_as_text valid_until connection_limit superuser create_database create_role
			inherit replication bypass_row_level_security roles assume_role`, access),
		unrelated("role", "search_path statement_timeout idle_in_transaction_session_timeout description",
			"for its sessions, or a comment"),
		unrelated("role_membership", "granted_role member with_admin_option with_inherit_option with_set_option", access),
		unrelated("grant", "database role object_type schema objects columns privileges with_grant_option exclusive", access),
		unrelated("default_privileges", "database owner role object_type schema privileges with_grant_option", access),
		unrelated("policy", "database schema table name command permissive roles using with_check", access),
		unrelated("access_policy", "database creators grant", access),
		unrelated("role_members", "role members admins", access),
		unrelated("row_security", "database schema table force close_partitions", access),
		unrelated("security_label", "database object_type schema object_name column label_provider label", access),
		unrelated("user_mapping", "database foreign_server role options password", access),
		unrelated("sql", "database create delete read role transaction",
			"it runs the user's own statements and nothing else"),
	}
}

// onInstance returns a function that runs SQL as the superuser, with an instance's name filled in there and in
// database.
func (c *cluster) onInstance(t *testing.T, database string) func(conformance.Instance, string) string {
	return func(i conformance.Instance, sql string) string {
		t.Helper()
		fill := strings.NewReplacer(conformance.NamePlaceholder, i.Name).Replace
		return strings.Join(c.rows(t, fill(database), "%s", fill(sql)), "; ")
	}
}

// databaseForEach is a Prepare that gives each instance a database of its name.
func (c *cluster) databaseForEach(t *testing.T, sql string) func(conformance.Instance) {
	return func(i conformance.Instance) {
		c.exec(t, "", "CREATE DATABASE %s", i.Name)
		t.Cleanup(func() { c.exec(t, "", "DROP DATABASE %s WITH (FORCE)", i.Name) })
		c.exec(t, i.Name, "%s", sql)
	}
}

// holdings has, by what a refusal says of it, the SQL that makes something in the schema <name> and the SQL
// that reads it.
var holdings = map[string]struct{ fill, describe string }{
	"": {"CREATE TABLE <name>.orders AS SELECT 7", "TABLE <name>.orders"},
	"1 sequence": {
		"CREATE SEQUENCE <name>.ids; SELECT nextval('<name>.ids')", "SELECT last_value FROM <name>.ids",
	},
	"1 materialized view": {"CREATE MATERIALIZED VIEW <name>.totals AS SELECT 7", "TABLE <name>.totals"},
	"1 function":          {"CREATE FUNCTION <name>.seven() RETURNS int RETURN 7", "SELECT <name>.seven()"},
	"1 large object":      {"SELECT lo_from_bytea(0, 'scan')", "SELECT lo_get(oid) FROM pg_largeobject_metadata"},
	"discard 1 column": {
		"CREATE TYPE <name>.mood AS ENUM ('calm'); CREATE TABLE public.<name> AS SELECT 'calm'::<name>.mood",
		"TABLE public.<name>",
	},
	"1 table": {
		"CREATE EXTENSION hstore; CREATE TABLE <name>.queue AS SELECT 7; ALTER EXTENSION hstore ADD TABLE <name>.queue",
		"TABLE <name>.queue",
	},
}

func databaseData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_postgresql_database", Arguments: `name = "<name>"`, Guarded: true,
		Edits: []conformance.Edit{
			{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: conformance.Guarded},
			{Attribute: "template", From: `"template0"`, To: `"template1"`, Outcome: conformance.Guarded},
			{Attribute: "encoding", To: `"LATIN1"`, Outcome: conformance.Guarded},
			{Attribute: "lc_collate", To: `"de_AT"`, Outcome: conformance.Guarded},
			{Attribute: "lc_ctype", To: `"de_AT"`, Outcome: conformance.Guarded},
			{Attribute: "locale_provider", To: `"icu"`, Outcome: conformance.Guarded},
			{Attribute: "locale", To: `"de"`, Also: `locale_provider = "icu"`, Outcome: conformance.Guarded},
			{Attribute: "owner", To: "local.owner", Outcome: conformance.Harmless},
			{Attribute: "alter_object_ownership", To: "true", Also: "owner = local.owner", Outcome: conformance.Harmless},
			{Action: conformance.Destroy, Outcome: conformance.Guarded, Says: "1 sequence"},
			{Action: conformance.Destroy, Outcome: conformance.Guarded, Says: "1 large object"},
			{Action: conformance.Destroy, Outcome: conformance.Guarded, Says: "1 table"},
			{Action: conformance.Destroy, Outcome: conformance.Guarded, Says: "1 function", AtApply: true},
		},
		Start: func(t *testing.T) conformance.DataServer {
			run := shared.onInstance(t, conformance.NamePlaceholder)
			return conformance.DataServer{
				Config:   fmt.Sprintf("locals { owner = %q }", shared.newRole(t)),
				Fill:     func(i conformance.Instance) { run(i, "CREATE SCHEMA <name>; "+holdings[i.Says].fill) },
				Describe: func(i conformance.Instance) string { return run(i, holdings[i.Says].describe) },
			}
		},
	}
}

func schemaData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_postgresql_schema", Arguments: "database = local.database\nname = \"<name>\"", Guarded: true,
		Edits: []conformance.Edit{
			{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: conformance.Guarded},
			{Attribute: "database", From: "local.database", To: `"template1"`, Outcome: conformance.Guarded},
			{Attribute: "owner", To: "local.owner", Outcome: conformance.Harmless},
			{Action: conformance.Destroy, Outcome: conformance.Guarded, Says: "1 sequence"},
			{Action: conformance.Destroy, Outcome: conformance.Guarded, Says: "1 materialized view"},
			{Action: conformance.Destroy, With: "force_destroy = true", Outcome: conformance.Discards, Says: "discard 1 column"},
			{Action: conformance.Destroy, Outcome: conformance.Guarded, Says: "1 function", AtApply: true},
		},
		Start: func(t *testing.T) conformance.DataServer {
			owner, database := shared.newRole(t), shared.newDatabase(t)
			run := shared.onInstance(t, database)
			return conformance.DataServer{
				Config:   fmt.Sprintf("locals {\nowner = %q\ndatabase = %q\n}", owner, database),
				Fill:     func(i conformance.Instance) { run(i, holdings[i.Says].fill) },
				Describe: func(i conformance.Instance) string { return run(i, holdings[i.Says].describe) },
			}
		},
	}
}

func extensionData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_postgresql_extension", Arguments: "database = \"<name>\"\nname = \"hstore\"", Guarded: true,
		Edits: []conformance.Edit{
			{
				Attribute: "name", From: `"hstore"`, To: `"citext"`,
				Outcome: conformance.Guarded, Says: `1 table \(public.queue\)`,
			},
			{Attribute: "database", From: `"<name>"`, To: `"template1"`, Outcome: conformance.Guarded},
			{Attribute: "version", From: `"1.7"`, To: `"1.8"`, Outcome: conformance.Harmless},
			{Attribute: "schema", To: `"other"`, Outcome: conformance.Harmless},
			{Attribute: "drop_cascade", To: "true", Outcome: conformance.Harmless},
			{
				Action: conformance.Destroy, With: "drop_cascade = true",
				Outcome: conformance.Discards, Says: `1 column \(public.queue.tags\)`,
			},
		},
		Start: func(t *testing.T) conformance.DataServer {
			run := shared.onInstance(t, conformance.NamePlaceholder)
			return conformance.DataServer{
				Suite:   superuserSuite,
				Prepare: shared.databaseForEach(t, "CREATE SCHEMA other"),
				Fill: func(i conformance.Instance) {
					run(i, "CREATE TABLE queue AS SELECT hstore('job', '1') AS tags")
					if i.Outcome != conformance.Discards {
						run(i, "ALTER EXTENSION hstore ADD TABLE queue")
					}
				},
				Describe: func(i conformance.Instance) string { return run(i, "SET search_path = public, other; TABLE queue") },
			}
		},
	}
}

// cascading is an edit that replaces a resource whose drop_cascade would take data along.
func cascading(attribute, from, to string) conformance.Edit {
	return conformance.Edit{
		Attribute: attribute, From: from, To: to, Outcome: conformance.Discards, Blames: "drop_cascade",
	}
}

// startInTwoDatabases gives a case local.database, which has the data, and local.other to move to.
func startInTwoDatabases(prepare, fill string) func(*testing.T) conformance.DataServer {
	return func(t *testing.T) conformance.DataServer {
		database, other := shared.newDatabase(t), shared.newDatabase(t)
		shared.exec(t, database, "%s", prepare)
		shared.exec(t, other, "%s", prepare)
		run := shared.onInstance(t, database)
		return conformance.DataServer{
			Suite:    superuserSuite,
			Config:   fmt.Sprintf("locals {\ndatabase = %q\nother = %q\n}", database, other),
			Fill:     func(i conformance.Instance) { run(i, fill) },
			Describe: func(i conformance.Instance) string { return run(i, "TABLE <name>") },
		}
	}
}

func functionData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_postgresql_function",
		Arguments: `database = local.database
			name         = "<name>"
			returns      = "int"
			language     = "sql"
			volatility   = "IMMUTABLE"
			body         = "SELECT 7"
			drop_cascade = true
			arg { type = "int" }`,
		Edits: []conformance.Edit{
			cascading("database", "local.database", "local.other"),
			cascading("schema", "", `"other"`),
			cascading("name", `"<name>"`, `"<name>_2"`),
			cascading("returns", `"int"`, `"bigint"`),
			cascading("arg.name", "", `"n"`),
			cascading("arg.type", `"int"`, `"bigint"`),
			cascading("arg.mode", "", `"INOUT"`),
			cascading("arg.default", `"1"`, ""),
			{Attribute: "body", From: `"SELECT 7"`, To: `"SELECT 8"`, Outcome: conformance.Harmless},
			{Attribute: "drop_cascade", To: "true", Outcome: conformance.Harmless},
			{Action: conformance.Destroy, Outcome: conformance.Discards, Says: "1 column"},
			{Action: conformance.Replace, Outcome: conformance.Discards, Says: "1 column"},
		},
		Start: startInTwoDatabases("CREATE SCHEMA other",
			"CREATE TABLE <name> (id int, derived int GENERATED ALWAYS AS (<name>(id)) STORED); INSERT INTO <name> VALUES (1)"),
	}
}

func foreignServerData() conformance.DataCase {
	return conformance.DataCase{
		Type:      "datatier_postgresql_foreign_server",
		Arguments: "database = local.database\nname = \"<name>\"\nfdw_name = \"one\"\ndrop_cascade = true",
		Edits: []conformance.Edit{
			cascading("database", "local.database", "local.other"),
			cascading("name", `"<name>"`, `"<name>_2"`),
			cascading("fdw_name", `"one"`, `"two"`),
			cascading("type", "", `"pg"`),
			{Attribute: "options", To: `{ dbname = "archive" }`, Outcome: conformance.Harmless},
			{Attribute: "drop_cascade", To: "true", Outcome: conformance.Harmless},
			{Action: conformance.Destroy, Outcome: conformance.Discards, Says: "1 materialized view"},
		},
		// The view depends on the foreign table through its row type, as these wrappers can read nothing.
		Start: startInTwoDatabases("CREATE FOREIGN DATA WRAPPER one; CREATE FOREIGN DATA WRAPPER two",
			"CREATE FOREIGN TABLE <name>_remote () SERVER <name>; "+
				"CREATE MATERIALIZED VIEW <name> AS SELECT NULL::<name>_remote IS NULL"),
	}
}

func replicationSlotData() conformance.DataCase {
	const unread = "100 unread changes"
	return conformance.DataCase{
		Type:      "datatier_postgresql_replication_slot",
		Arguments: "name = \"<name>\"\ndatabase = local.database\nplugin = \"pgoutput\"",
		Guarded:   true,
		Edits: []conformance.Edit{
			{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: conformance.Guarded, Says: unread},
			{Attribute: "database", From: "local.database", To: `"postgres"`, Outcome: conformance.Guarded, Says: unread},
			{Attribute: "plugin", From: `"pgoutput"`, To: `"test_decoding"`, Outcome: conformance.Guarded, Says: unread},
			{Attribute: "two_phase", To: "true", Outcome: conformance.Guarded, Says: unread},
			{Attribute: "reserve_wal", To: "true", Outcome: conformance.Harmless},
		},
		Start: func(t *testing.T) conformance.DataServer {
			database := shared.newDatabase(t)
			run := shared.onInstance(t, database)
			write := sync.OnceFunc(func() {
				shared.exec(t, database, "CREATE TABLE log (id int); INSERT INTO log SELECT generate_series(1, 100)")
			})
			return conformance.DataServer{
				Suite:  superuserSuite,
				Config: fmt.Sprintf("locals { database = %q }", database),
				Fill:   func(conformance.Instance) { write() },
				Describe: func(i conformance.Instance) string {
					return run(i, "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = '<name>'")
				},
			}
		},
	}
}

// leaveSlotBehind makes the slot "behind", and then three segments of log that it has not read.
func (c *cluster) leaveSlotBehind(t *testing.T) {
	t.Helper()
	c.exec(t, "", "SELECT pg_create_logical_replication_slot('behind', 'pgoutput')")
	for i := range 3 {
		c.exec(t, "", "CREATE TABLE filler_%d (); SELECT pg_switch_wal()", i)
	}
}

func settingData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_postgresql_setting", Arguments: "name = \"max_slot_wal_keep_size\"\nvalue = \"16MB\"",
		Edits: []conformance.Edit{
			{
				Attribute: "value", From: `"1GB"`, To: `"16MB"`,
				Outcome: conformance.Discards, Says: `1 replication slot \(behind\)`,
			},
			{Attribute: "name", From: `"work_mem"`, To: `"wal_keep_size"`, Outcome: conformance.Harmless},
			{
				Action: conformance.Create, Attribute: "value", To: `"replica"`, With: `name = "wal_level"`,
				Outcome: conformance.Discards,
			},
			{
				Action: conformance.Create, Attribute: "value", To: `"0"`, With: `name = "max_replication_slots"`,
				Outcome: conformance.Discards,
			},
		},
		Start: func(t *testing.T) conformance.DataServer {
			server := startCluster(t, pgsandbox.Options{})
			server.leaveSlotBehind(t)
			run := server.onInstance(t, "")
			return conformance.DataServer{
				Suite: server.superuser,
				Describe: func(i conformance.Instance) string {
					return run(i, "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE wal_status <> 'lost'")
				},
				Restart: func() { server.exec(t, "", "CHECKPOINT") },
			}
		},
	}
}

// subscriptionData has a table with no key, which would take a second copy of each row.
func subscriptionData() conformance.DataCase {
	const twice = `copy .* again .* 1 table \(public.log\)`
	return conformance.DataCase{
		Type: "datatier_postgresql_subscription",
		Arguments: `database = "<name>"
			name          = "<name>"
			conninfo      = local.conninfo
			publications  = ["log"]
			enabled       = false
			wait_for_copy = true`,
		Edits: []conformance.Edit{
			{Action: conformance.Replace, With: "enabled = true", Outcome: conformance.Refused, Says: twice},
			{Action: conformance.Taint, Outcome: conformance.Refused, Says: twice},
			{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: conformance.Refused, Says: twice},
			{
				Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, With: "copy_data = false",
				Outcome: conformance.Discards, Blames: "copy_data",
			},
			{Action: conformance.Replace, With: "copy_data = false\ncreate_slot = false", Outcome: conformance.Harmless},
			{Attribute: "database", From: `"<name>"`, To: `"postgres"`, Outcome: conformance.Harmless},
			{
				Attribute: "publications", From: `["log"]`, To: `["log", "again"]`, With: "enabled = true",
				Outcome: conformance.Harmless,
			},
			{Attribute: "enabled", From: "true", To: "false", Outcome: conformance.Harmless},
			{Attribute: "copy_data", To: "false", Outcome: conformance.Harmless},
			{Attribute: "create_slot", To: "false", Outcome: conformance.Harmless},
		},
		Start: func(t *testing.T) conformance.DataServer {
			const table, rows = "CREATE TABLE log (id int);", "INSERT INTO log SELECT generate_series(1, 100);"
			publisher := shared.newDatabase(t)
			shared.exec(t, publisher, table+rows+"CREATE PUBLICATION log FOR TABLE log; CREATE PUBLICATION again FOR TABLE log")
			server := startCluster(t, pgsandbox.Options{Settings: []string{"wal_retrieve_retry_interval=100ms"}})
			server.exec(t, "", table)
			run := server.onInstance(t, conformance.NamePlaceholder)
			return conformance.DataServer{
				Suite:   server.superuser,
				Config:  fmt.Sprintf("locals { conninfo = %q }", shared.loginURL(t, "", "", publisher)),
				Prepare: server.databaseForEach(t, table),
				// Those that are not enabled have copied nothing.
				Fill: func(i conformance.Instance) {
					run(i, "INSERT INTO log SELECT generate_series(1, 100) WHERE NOT EXISTS (TABLE log)")
				},
				Describe: func(i conformance.Instance) string { return run(i, "SELECT count(*) FROM log") },
			}
		},
	}
}
