package postgresql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

func TestAccPostgreSQL_conformance(t *testing.T) { conformanceService().Run(t) }

func BenchmarkWorkload(b *testing.B) { conformanceService().Benchmark(b) }

// The workload is roles, each with a grant on all of a schema's 50 tables, in a database named as the prefix.
func conformanceService() conformance.Service {
	return conformance.Service{
		Suite:    suite,
		Workload: workload,
		Count: func(t testing.TB, prefix string) int {
			return len(shared.rows(t, prefix, `SELECT FROM pg_roles WHERE starts_with(rolname, '%s_user_')
				UNION ALL SELECT FROM pg_class, aclexplode(relacl) WHERE oid = 'app.t50'::regclass
					AND grantee <> relowner`, prefix))
		},
		Damage: func(t testing.TB, prefix string) {
			shared.exec(t, prefix, "REVOKE SELECT ON app.t7 FROM %s_user_1", prefix)
		},
		Reader: func(t testing.TB, _ string) string {
			return shared.loginURL(t, shared.newRole(t), rolePassword, "")
		},
		Crowd: func(t testing.TB, prefix string, n int) {
			const batch = 1000
			for first := 1; first <= n/2; first += batch {
				shared.exec(t, prefix, `CREATE SCHEMA IF NOT EXISTS crowd; DO $$ BEGIN FOR i IN %d..%d LOOP
					EXECUTE format('CREATE ROLE %s_crowd_%%1$s; CREATE TABLE crowd.t%%1$s (); GRANT SELECT ON crowd.t%%1$s TO %[3]s_crowd_%%1$s', i);
				END LOOP; END $$`, first, min(first+batch-1, n/2), prefix)
			}
		},
		Names:     nameCases,
		Data:      dataCases(),
		Unrelated: unrelatedAttributes(),
		Upgrade:   upgradeCase,
		Lockout:   lockoutCase,
		Secrets:   secretCases(),
		Exports: map[string]func(*testing.T) conformance.ExportCase{
			"messy": messyExport, "accessPolicies": accessPoliciesExport,
		},
		Model: rolesAndGrantsModel,
	}
}

func workload(t testing.TB, prefix string, n int) string {
	t.Helper()
	shared.execAs(t, shared.admin(t), "", "CREATE ROLE %s_owner", prefix)
	shared.exec(t, "", "CREATE DATABASE %s OWNER %[1]s_owner", prefix)
	t.Cleanup(func() {
		shared.exec(t, "", "DROP DATABASE %s WITH (FORCE)", prefix)
		roles := shared.rows(t, "", "SELECT rolname FROM pg_roles WHERE starts_with(rolname, '%s')", prefix)
		for some := range slices.Chunk(roles, 1000) {
			shared.exec(t, "", "DROP ROLE %s", strings.Join(some, ", "))
		}
	})
	shared.exec(t, prefix, "SET ROLE %s_owner; CREATE SCHEMA app; "+
		"DO $$ BEGIN FOR i IN 1..50 LOOP EXECUTE 'CREATE TABLE app.t' || i || ' ()'; END LOOP; END $$", prefix)
	return fmt.Sprintf(`
resource "datatier_postgresql_role" "test" {
  count               = %[2]d
  server              = local.server
  name                = "%[1]s_user_${count.index}"
  login               = true
  password_wo         = local.password
  password_wo_version = 1
}

resource "datatier_postgresql_grant" "test" {
  count       = %[2]d
  server      = local.server
  database    = %[1]q
  schema      = "app"
  role        = "%[1]s_user_${count.index}"
  object_type = "table"
  privileges  = ["SELECT"]
  depends_on  = [datatier_postgresql_role.test]
}
`, prefix, n/2)
}

func nameCases(t *testing.T) []conformance.NameCase {
	t.Helper()
	database := shared.newDatabase(t)
	alone := func(name string) []string { return []string{name} }
	onServer := func(database, sql string) func() []string {
		return func() []string { return shared.rows(t, database, "%s", sql) }
	}
	return []conformance.NameCase{
		{Type: "datatier_postgresql_role", Attribute: "name", ID: alone, OnServer: onServer("",
			"SELECT rolname FROM pg_roles")},
		{Type: "datatier_postgresql_database", Attribute: "name", ID: alone, OnServer: onServer("",
			"SELECT datname FROM pg_database")},
		{
			Type: "datatier_postgresql_schema", Attribute: "name", Others: fmt.Sprintf(`{"database": %q}`, database),
			ID: func(name string) []string {
				return []string{database, name}
			}, OnServer: onServer(database, "SELECT nspname FROM pg_namespace"),
		},
	}
}

func upgradeCase(t *testing.T) conformance.UpgradeCase {
	s := newStore(t, startLabelledCluster(t))
	s.exec("CREATE FOREIGN DATA WRAPPER wrapper; REVOKE ALL ON ALL TABLES IN SCHEMA sales FROM $APP")
	s.exec("CREATE DATABASE publisher")
	s.server.exec(t, "publisher", "CREATE PUBLICATION feed")
	const (
		orders    = "schema = \"sales\"\ntable = \"orders\"\n"
		password  = "password_wo = local.password\npassword_wo_version = 1\n"
		selectAll = "schema = \"sales\"\nrole = \"$APP\"\nobject_type = \"table\"\nprivileges = [\"select\"]\n"
	)
	config := s.block("role.test", password+`name = "reporter"`) +
		s.block("role_membership.test", "granted_role = \"$OWNER\"\nmember = datatier_postgresql_role.test.name") +
		s.block("database.test", `name = "reports"`) +
		s.block("replication_slot.test", `name = "standby"`) +
		s.block("setting.test", "name = \"max_slot_wal_keep_size\"\nvalue = \"1GB\"") +
		s.resource("schema.test", `name = "archive"`) +
		s.resource("extension.test", "name = \"hstore\"\ndrop_cascade = true") +
		s.resource("function.test", "name = \"answer\"\nreturns = \"int\"\nlanguage = \"sql\"\nbody = \"return 6*7\"") +
		s.resource("grant.test", selectAll) +
		s.resource("default_privileges.test", selectAll+`owner = "$OWNER"`) +
		s.resource("policy.test", orders+"name = \"few\"\nusing = \"id in (1,2)\"") +
		s.resource("row_security.test", orders) +
		s.resource("publication.test", "name = \"orders\"\ntables = [\"sales.orders\"]") +
		s.resource("foreign_server.test", "name = \"archive\"\nfdw_name = \"wrapper\"") +
		s.resource("user_mapping.test",
			password+"role = \"$APP\"\nforeign_server = datatier_postgresql_foreign_server.test.name") +
		s.resource("security_label.test", `object_type = "schema"
			object_name    = "sales"
			label_provider = "sandbox"
			label          = "masked"`) +
		s.resource("sql.test", `create = "CREATE VIEW answer AS SELECT 42"
			read   = "TABLE answer"
			delete = "DROP VIEW IF EXISTS answer"`) +
		s.resource("subscription.test", fmt.Sprintf(`name = "feed"
			conninfo_wo         = %q
			conninfo_wo_version = 1
			publications        = ["feed"]
			create_slot         = false
			enabled             = false`, s.server.loginURL(t, "", "", "publisher")))

	return conformance.UpgradeCase{
		Suite: s.server.superuser, Config: config,
		Absent: map[string]string{
			"datatier_postgresql_access_policy": "not released yet", "datatier_postgresql_role_members": "not released yet",
		},
		Drift: func() []string {
			s.exec(`ALTER ROLE reporter PASSWORD 'by hand';
				ALTER USER MAPPING FOR $APP SERVER archive OPTIONS (SET password 'by hand');
				ALTER SUBSCRIPTION feed CONNECTION 'dbname=by_hand'; CREATE OR REPLACE VIEW answer AS SELECT 43;
				ALTER POLICY few ON sales.orders USING (true)`)
			var changed []string
			for _, kind := range []string{"role", "user_mapping", "subscription", "sql", "policy"} {
				changed = append(changed, "datatier_postgresql_"+kind+".test")
			}
			return changed
		},
		AfterDestroy: func() { s.expect("f", "SELECT has_table_privilege('$APP', 'sales.orders', 'SELECT')") },
	}
}

func lockoutCase(t *testing.T) conformance.LockoutCase {
	s := newStore(t, shared)
	s.exec("ALTER ROLE $OWNER CREATEROLE")
	role := func(arguments string) string {
		return s.block("role.own", "name = \"$OWNER\"\nadopt_existing = true\n"+arguments)
	}
	database := func(arguments string) string {
		return s.block("database.own", "name = \"$DB\"\nadopt_existing = true\nforce_destroy = true\n"+arguments)
	}
	const rights = "login = true\ncreate_role = true\n"
	config := role(rights) + database("")
	return conformance.LockoutCase{
		Suite:  suite.At(shared.loginURL(t, s.owner, rolePassword, s.database)),
		Config: config,
		Edits: map[string]string{
			"destroy the role":     database(""),
			"destroy the database": role(rights),
			"bar the login":        role("create_role = true") + database(""),
			"take CREATEROLE":      role("login = true") + database(""),
			"change the password":  role(rights+`password = "another"`) + database(""),
			"close the database":   role(rights) + database("allow_connections = false"),
			"revoke CONNECT": config + s.resource("grant.own",
				"role = \"$OWNER\"\nobject_type = \"database\"\nprivileges = []"),
			"make it read-only": config + s.resource("setting.own",
				"name = \"default_transaction_read_only\"\nvalue = \"on\""),
		},
		LogIn: func() error {
			return shared.try(t, s.owner, s.database, "CREATE ROLE %s_probe; DROP ROLE %[1]s_probe", s.owner)
		},
	}
}
