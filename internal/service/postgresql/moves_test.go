package postgresql_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQL_moveRolesAndPrivileges(t *testing.T) {
	t.Parallel()
	s := newShop(t, shared)
	group := shared.newRole(t)
	s.execAs(t, s.admin(t), "", `ALTER ROLE %s CONNECTION LIMIT 20 VALID UNTIL 'infinity';
		GRANT %s TO %[1]s; GRANT %[3]s TO %[2]s;
		ALTER ROLE %[1]s SET search_path = app, public;
		ALTER ROLE %[1]s SET statement_timeout = 30000`, s.role, group, s.owner)
	s.execAs(t, s.owner, s.database, "GRANT SELECT ON ALL TABLES IN SCHEMA app TO %s; "+
		"ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT SELECT ON TABLES TO %[1]s", s.role)
	fill := strings.NewReplacer("DB", s.database, "OWNER", s.owner, "APP", s.role, "GROUP", group,
		"ADMIN", s.admin(t), "SECRET", rolePassword).Replace
	const stored = "SELECT rolpassword FROM pg_authid WHERE rolname = '%s'"
	before := s.rows(t, "", stored, s.role)[0]

	suite.Move(t, "cyrilgdn/postgresql", fill(`
provider "datatier" {
  alias = "shop"
}

resource "datatier_postgresql_role" "app" {
  name              = "APP"
  login             = true
  password          = "SECRET"
  connection_limit  = 20
  search_path       = ["app", "public"]
  statement_timeout = "30s"
  roles             = ["GROUP"]
}

resource "datatier_postgresql_role_membership" "owners" {
  granted_role = "OWNER"
  member       = "GROUP"
}

resource "datatier_postgresql_database" "shop" {
  name  = "DB"
  owner = "ADMIN"
}

resource "datatier_postgresql_schema" "app" {
  provider = datatier.shop
  database = "DB"
  name     = "app"
  owner    = "OWNER"
}
`)+s.grant("tables", "table", `privileges = ["SELECT"]`)+s.defaultPrivileges(`privileges = ["SELECT"]`),
		acctest.Moved{From: "postgresql_role.app", To: "datatier_postgresql_role.app", Attributes: fill(`{
			"id": "APP", "name": "APP", "login": true, "password": "SECRET", "password_wo": null, "password_wo_version": null,
			"connection_limit": 20,
			"search_path": ["app", "public"], "statement_timeout": 30000, "idle_in_transaction_session_timeout": 0,
			"assume_role": "",
			"roles": ["GROUP"], "valid_until": "infinity", "inherit": true, "encrypted_password": true,
			"skip_drop_role": false}`)},
		acctest.Moved{From: "postgresql_grant_role.owners", To: "datatier_postgresql_role_membership.owners",
			Attributes: fill(`{
			"id": "GROUP_OWNER_false", "role": "GROUP", "grant_role": "OWNER", "with_admin_option": false}`)},
		acctest.Moved{From: "postgresql_database.shop", To: "datatier_postgresql_database.shop", Attributes: fill(`{
			"id": "DB", "name": "DB", "owner": "ADMIN", "template": "template0", "encoding": "UTF8", "lc_collate": "C",
			"lc_ctype": "C",
			"tablespace_name": "pg_default", "connection_limit": -1, "allow_connections": true, "is_template": false,
			"alter_object_ownership": false}`)},
		acctest.Moved{From: "postgresql_schema.app", To: "datatier_postgresql_schema.app", Alias: "shop", Attributes: fill(`{
			"id": "DB.app", "database": "DB", "name": "app", "owner": "OWNER", "if_not_exists": true, "drop_cascade": false,
			"policy": []}`)},
		acctest.Moved{From: "postgresql_grant.tables", To: "datatier_postgresql_grant.tables", Attributes: fill(`{
			"id": "APP_DB_app_table", "database": "DB", "schema": "app", "role": "APP", "object_type": "table",
			"objects": [], "columns": [], "privileges": ["SELECT"], "with_grant_option": false}`)},
		acctest.Moved{From: "postgresql_default_privileges.test", To: defaultPrivilegesAddress, Attributes: fill(`{
			"id": "APP_DB_app_OWNER_table", "database": "DB", "schema": "app", "owner": "OWNER", "role": "APP",
			"object_type": "table",
			"privileges": ["SELECT"], "with_grant_option": false}`)},
	)
	s.expect(t, before, "", stored, s.role)
}

func TestAccPostgreSQL_moveObjects(t *testing.T) {
	t.Parallel()
	server := startLabelledCluster(t)
	s := newStore(t, server)
	// Nothing dials the publisher of a subscription that is not enabled.
	s.exec(`CREATE EXTENSION postgres_fdw; CREATE PUBLICATION everything FOR ALL TABLES;
		CREATE FUNCTION sales.twice(n integer) RETURNS integer LANGUAGE sql AS 'SELECT n * 2';
		CREATE SERVER archive FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'archive');
		CREATE USER MAPPING FOR $APP SERVER archive OPTIONS (user 'reader', password 'example-only');
		CREATE SUBSCRIPTION feed CONNECTION 'dbname=archive' PUBLICATION everything WITH (connect = false);
		SECURITY LABEL ON ROLE $APP IS 'masked'; SELECT pg_create_physical_replication_slot('standby')`)
	s.exec("SELECT pg_create_logical_replication_slot('cdc', 'pgoutput')")
	t.Cleanup(func() { s.exec("ALTER SUBSCRIPTION feed SET (slot_name = NONE); DROP SUBSCRIPTION feed") })

	var (
		config string
		moves  []acctest.Moved
	)
	for _, test := range []struct{ from, to, state, arguments string }{
		{
			"extension.fdw", "extension.fdw",
			`"id": "$DB.postgres_fdw", "database": "$DB", "name": "postgres_fdw", "schema": "public", "version": "1.2",
			"create_cascade": false, "drop_cascade": true`,
			"database = \"$DB\"\nname = \"postgres_fdw\"\ndrop_cascade = true",
		}, {
			"function.twice", "function.twice",
			`"id": "$DB.sales.twice(integer)", "database": "$DB", "schema": "sales", "name": "twice", "returns": "integer",
			"language": "sql", "body": "SELECT n * 2",
			"arg": [{"default": "", "mode": "IN", "name": "n", "type": "integer"}], "parallel": "UNSAFE",
			"volatility": "VOLATILE", "drop_cascade": false`,
			"database = \"$DB\"\nschema = \"sales\"\nname = \"twice\"\nreturns = \"int\"\nlanguage = \"sql\"\n" +
				"body = \"SELECT n * 2\"\narg {\nname = \"n\"\ntype = \"int\"\n}",
		}, {
			"publication.all", "publication.all",
			`"id": "$DB.everything", "database": "$DB", "name": "everything", "all_tables": true, "tables": [],
			"publish_param": ["insert", "update", "delete", "truncate"]`,
			"database = \"$DB\"\nname = \"everything\"\nall_tables = true",
		}, {
			"subscription.feed", "subscription.feed",
			`"id": "$DB.feed", "database": "$DB", "name": "feed", "conninfo": "dbname=archive", "publications": ["everything"],
			"create_slot": false, "slot_name": null`,
			"database = \"$DB\"\nname = \"feed\"\nconninfo = \"dbname=archive\"\npublications = [\"everything\"]\n" +
				"create_slot = false\nenabled = false",
		}, {
			"replication_slot.logical", "replication_slot.logical",
			`"id": "$DB.cdc", "database": "$DB", "name": "cdc", "plugin": "pgoutput"`,
			"database = \"$DB\"\nname = \"cdc\"\nplugin = \"pgoutput\"",
		}, {
			"physical_replication_slot.standby", "replication_slot.standby",
			`"id": "standby", "name": "standby"`,
			`name = "standby"`,
		}, {
			"server.archive", "foreign_server.archive",
			`"id": "archive", "server_name": "archive", "fdw_name": "postgres_fdw", "options": {"dbname": "archive"},
			"server_type": "", "server_version": "", "drop_cascade": false`,
			"database = \"$DB\"\nname = \"archive\"\nfdw_name = \"postgres_fdw\"\noptions = { dbname = \"archive\" }",
		}, {
			"user_mapping.app", "user_mapping.app",
			`"id": "$APP.archive", "server_name": "archive", "user_name": "$APP", "options": {"password": "example-only",
			"user": "reader"}`,
			"database = \"$DB\"\nforeign_server = \"archive\"\nrole = \"$APP\"\noptions = { user = \"reader\" }\n" +
				"password = \"example-only\"",
		}, {
			"security_label.app", "security_label.app",
			`"id": "sandbox.role.$APP", "object_type": "role", "object_name": "$APP", "label_provider": "sandbox",
			"label": "masked"`,
			"object_type = \"role\"\nobject_name = \"$APP\"\nlabel_provider = \"sandbox\"\nlabel = \"masked\"",
		},
	} {
		config += s.block(test.to, test.arguments)
		moves = append(moves, acctest.Moved{
			From: "postgresql_" + test.from, To: "datatier_postgresql_" + test.to, Attributes: s.fill("{" + test.state + "}"),
		})
	}
	suite.At(server.loginURL(t, "", "", s.database)).Move(t, "cyrilgdn/postgresql", config, moves...)
}
