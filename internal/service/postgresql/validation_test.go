package postgresql_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestValidation(t *testing.T) {
	t.Parallel()
	const (
		grant    = `"database": "d", "role": "r", "privileges": [], `
		defaults = `"database": "d", "owner": "o", "role": "public", "privileges": [], `
	)
	for name, test := range map[string]struct{ resourceType, config, want string }{
		"name of 70 bytes":        {"role", `"name": "` + strings.Repeat("x", 70) + `"`, "70 bytes long"},
		"name of 32 wide letters": {"database", `"name": "` + strings.Repeat("ä", 32) + `"`, "64 bytes long"},
		"name of 63 bytes":        {"role", `"name": "` + strings.Repeat("x", 63) + `"`, ""},
		"role that is its own heir": {
			"role", `"name": "r", "reassign_owned_to": "r"`, "cannot inherit its own objects",
		},
		"reserved role":               {"role", `"name": "pg_mine"`, "reserved"},
		"PUBLIC is an ordinary role":  {"role", `"name": "PUBLIC"`, ""},
		"reserved schema":             {"schema", `"database": "d", "name": "pg_mine"`, "reserved"},
		"timeout below a millisecond": {"role", `"name": "r", "statement_timeout": "10us"`, "whole milliseconds"},
		"expiry with no zone":         {"role", `"name": "r", "valid_until": "2031-01-01 00:00"`, "RFC 3339"},
		"client-only encoding":        {"database", `"name": "d", "encoding": "SJIS"`, "not an encoding"},
		"locale with no provider":     {"database", `"name": "d", "locale": "de"`, "needs a locale_provider"},
		"tables with no schema":       {"grant", grant + `"object_type": "table"`, "needs schema"},
		"database with a schema":      {"grant", grant + `"object_type": "database", "schema": "s"`, "takes no schema"},
		"schema with objects": {
			"grant", grant + `"object_type": "schema", "schema": "s", "objects": ["t"]`, "takes no objects",
		},
		"empty objects": {
			"grant", grant + `"object_type": "table", "schema": "s", "objects": []`, "is empty",
		},
		"empty objects that mean nothing": {"grant", grant + `"object_type": "schema", "schema": "s", "objects": []`, ""},
		"columns with no table": {
			"grant", grant + `"object_type": "column", "schema": "s", "columns": ["c"]`, "needs objects",
		},
		"table with columns": {
			"grant", grant + `"object_type": "table", "schema": "s", "columns": ["c"]`, "takes no columns",
		},
		"parameter with no database": {
			"grant", `"role": "r", "object_type": "parameter", "objects": ["a.b"], "privileges": ["alter  system"]`, "",
		},
		"privilege of another kind": {
			"grant", `"database": "d", "role": "r", "object_type": "database", "privileges": ["SELECT"]`,
			"has CONNECT, CREATE, TEMPORARY",
		},
		"SQL as a privilege": {
			"grant", `"database": "d", "role": "r", "object_type": "database", "privileges": ["CONNECT; SELECT 1"]`,
			"is not a privilege",
		},
		"grant option for public": {
			"grant",
			`"database": "d", "role": "public", "object_type": "database", "privileges": ["TEMP"], "with_grant_option": true`,
			"not to public",
		},
		"public's EXECUTE in one schema": {
			"default_privileges", defaults + `"object_type": "function", "schema": "s"`, "public would still get EXECUTE",
		},
		"public's EXECUTE in the database": {"default_privileges", defaults + `"object_type": "function"`, ""},
		"defaults for schemas in a schema": {
			"default_privileges", defaults + `"object_type": "schema", "schema": "s"`, "is in no schema",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := suite.Validate(t, "datatier_postgresql_"+test.resourceType, "{"+test.config+"}")
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestValidationOfObjects(t *testing.T) {
	t.Parallel()
	const (
		named  = `"database": "d", "name": "n", `
		policy = named + `"table": "t", `
		label  = `"label_provider": "p", "label": "l", `
	)
	for name, test := range map[string]struct{ resourceType, config, want string }{
		"type of a column": {
			"function", named + `"body": "SELECT", "arg": [{"type": "t.c%TYPE"}]`, "write the type itself",
		},
		"using for INSERT":      {"policy", policy + `"command": "insert", "using": "true"`, "takes only with_check"},
		"with_check for SELECT": {"policy", policy + `"command": "SELECT", "with_check": "true"`, "takes only using"},
		"no roles":              {"policy", policy + `"roles": []`, "at least 1"},
		"no columns":            {"publication", named + `"tables": ["s.t"], "columns": {"s.t": []}`, "at least 1"},
		"public among roles":    {"policy", policy + `"roles": ["public", "app"]`, "public is every role"},
		"table with no schema":  {"publication", named + `"tables": ["orders"]`, "is not schema.table"},
		"table twice":           {"publication", named + `"tables": ["s.t", "\"s\".t"]`, "named twice"},
		"all tables and some": {
			"publication", named + `"all_tables": true, "schemas": ["s"]`, "neither tables nor schemas",
		},
		"filter for another table": {
			"publication", named + `"tables": ["s.t"], "row_filters": {"s.u": "true"}`, "s.u is not in tables",
		},
		"name that no slot can be": {
			"subscription", `"database": "d", "name": "My-Feed", "publications": ["p"]`, "Set slot_name",
		},
		"upper-case slot":         {"replication_slot", `"name": "CDC"`, "lower-case letters"},
		"plugin with no database": {"replication_slot", `"name": "cdc", "plugin": "pgoutput"`, "configured together"},
		"two-phase physical slot": {"replication_slot", `"name": "cdc", "two_phase": true`, "for a logical slot"},
		"password among options": {
			"user_mapping", `"database": "d", "foreign_server": "s", "role": "r", "options": {"password": "x"}`,
			"password_wo instead",
		},
		"equals sign in an option": {
			"foreign_server", named + `"fdw_name": "w", "options": {"a=b": "c"}`, `must not hold "="`,
		},
		"role in a database": {
			"security_label", label + `"object_type": "role", "object_name": "r", "database": "d"`, "takes no database",
		},
		"column with no name": {
			"security_label",
			label + `"object_type": "column", "object_name": "t", "database": "d", "schema": "s"`, "needs column",
		},
		"function with no types": {
			"security_label", label + `"object_type": "function", "object_name": "f", "database": "d", "schema": "s"`,
			"with its argument types",
		},
		"SQL as a parameter's name": {"setting", `"name": "work_mem = 1", "value": "1"`, "not a parameter's name"},
		"no libraries":              {"setting", `"name": "shared_preload_libraries", "value": ""`, "empty list"},
		"blank statements":          {"sql", `"database": "d", "create": "\r\n", "delete": "SELECT"`, "not blank"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			acctest.ExpectError(t, suite.Validate(t, "datatier_postgresql_"+test.resourceType, "{"+test.config+"}"),
				regexp.QuoteMeta(test.want))
		})
	}
}

func TestAccPostgreSQL_takesWhatPublicModulesPassForUnset(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	const grantee = "role = datatier_postgresql_role.test.name\nschema = \"\"\n"
	workspace := s.workspace().Config(s.block("role.test", `name = "$DB_role"
			valid_until       = "infinity"
			assume_role       = ""
			statement_timeout = "7d"`) +
		s.resource("grant.test", grantee+"object_type = \"database\"\nobjects = []\nprivileges = [\"CREATE\"]") +
		s.resource("default_privileges.test", grantee+"owner = \"$OWNER\"\nobject_type = \"table\"\nprivileges = [\"SELECT\"]"))
	workspace.Apply().Omits("Warning: PostgreSQL")
	workspace.Settled()
	s.expect("t|{statement_timeout=604800s}|t|0", `SELECT rolvaliduntil IS NULL, rolconfig,
		has_database_privilege(oid, '$DB', 'CREATE'), (SELECT defaclnamespace FROM pg_default_acl)
		FROM pg_roles WHERE rolname = '$DB_role'`)
	workspace.Destroy().Omits("Warning: PostgreSQL")
}
