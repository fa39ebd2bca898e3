package postgresql_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

const (
	awkwardDatabase = `Shop, "EU"`
	looseJSON       = `{"b": 1,  "a": 2}`

	// roundTripTables are the migrations' part, which no resource makes.
	roundTripTables = `
		SET ROLE "shop owner";
		CREATE TYPE "Sales 100%".mood AS ENUM ('calm');
		CREATE TABLE "Sales 100%".orders (id serial PRIMARY KEY, tenant text);
		CREATE TABLE "Sales 100%"."line.items" (id int PRIMARY KEY, "näme" text)`

	roundTripObjects = `
		CREATE EXTENSION postgres_fdw;
		CREATE EXTENSION hstore SCHEMA "Sales 100%" VERSION '1.7';
		CREATE SERVER "old, shop" TYPE 'pg' FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'it''s ${old}');
		CREATE USER MAPPING FOR "-app's" SERVER "old, shop" OPTIONS (user 'reader');
		CREATE SUBSCRIPTION "from archive" CONNECTION 'CONNINFO' PUBLICATION "A, b"
			WITH (connect = false, slot_name = archive, binary = true);
		SECURITY LABEL ON COLUMN "Sales 100%"."line.items"."näme" IS 'MASKED';
		SECURITY LABEL ON ROLE "-app's" IS '` + looseJSON + `';
		SET ROLE "shop owner";
		GRANT USAGE ON SCHEMA "Sales 100%" TO readers;
		GRANT SELECT ON ALL TABLES IN SCHEMA "Sales 100%" TO readers;
		GRANT UPDATE ("näme") ON "Sales 100%"."line.items" TO "-app's";
		GRANT USAGE ON SEQUENCE "Sales 100%".orders_id_seq TO "-app's" WITH GRANT OPTION;
		ALTER DEFAULT PRIVILEGES IN SCHEMA "Sales 100%" GRANT SELECT ON TABLES TO readers;
		CREATE FUNCTION "Sales 100%"."Total, net"(m "Sales 100%".mood,
			VARIADIC "rates %" numeric[] DEFAULT '{1}') RETURNS TABLE(n int, note text)
			LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = "Sales 100%",
			pg_temp AS E'BEGIN\r\n  RETURN QUERY SELECT 1, ''${x}'';\nEND';
		CREATE FUNCTION "Sales 100%".answer() RETURNS int RETURN 6 * 7;
		REVOKE EXECUTE ON FUNCTION "Sales 100%".answer FROM PUBLIC;
		CREATE POLICY "own, rows"
			ON "Sales 100%".orders FOR UPDATE TO "-app's" USING (tenant IN ('a', 'b')) WITH CHECK (id > "Sales 100%".answer());
		ALTER TABLE "Sales 100%".orders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
		CREATE PUBLICATION "A, b" FOR TABLE "Sales 100%"."line.items" WITH (publish = 'insert, truncate')`
)

func TestAccPostgreSQL_roundTrip(t *testing.T) {
	t.Parallel()
	source, target := startLabelledCluster(t), startLabelledCluster(t)
	// Both subscribe to the source, so that the two connection strings are equal.
	conninfo := source.loginURL(t, "", "", awkwardDatabase)
	for _, statement := range []string{
		`CREATE ROLE "shop owner"; CREATE ROLE readers NOINHERIT; COMMENT ON ROLE readers IS 'They "read"';
		CREATE ROLE "-app's" LOGIN CONNECTION LIMIT 5 PASSWORD 'example-only' VALID UNTIL '2099-01-01';
		GRANT readers TO "-app's" WITH ADMIN OPTION;
		ALTER ROLE "-app's" SET search_path = "$user", "Sales 100%"; ALTER ROLE "-app's" SET work_mem = '8MB'`,
		`CREATE DATABASE "Shop, ""EU""" OWNER "shop owner" CONNECTION LIMIT 50`,
		`REVOKE ALL ON DATABASE "Shop, ""EU""" FROM PUBLIC; GRANT CONNECT ON DATABASE "Shop, ""EU""" TO readers;
		ALTER DATABASE "Shop, ""EU""" SET timezone = 'Europe/Berlin';
		ALTER ROLE readers IN DATABASE "Shop, ""EU""" SET myapp.motto = ''`,
		`ALTER ROLE readers SET myapp.limits = '` + looseJSON + `'; COMMENT ON ROLE "shop owner" IS '` + looseJSON + `'`,
		`ALTER SYSTEM SET log_min_duration_statement = '90s'`,
		`SELECT pg_create_physical_replication_slot('standby')`,
	} {
		source.exec(t, "", "%s", statement)
	}
	source.exec(t, awkwardDatabase, "%s", `CREATE SCHEMA "Sales 100%" AUTHORIZATION "shop owner";`+roundTripTables)
	source.exec(t, awkwardDatabase, "%s", strings.Replace(roundTripObjects, "CONNINFO", conninfo, 1))
	source.exec(t, awkwardDatabase, "SELECT pg_create_logical_replication_slot('cdc', 'pgoutput')")
	const hash = "SELECT rolpassword FROM pg_authid WHERE rolname = '-app''s'"
	password := source.rows(t, "", hash)[0]

	const prefix = "datatier_postgresql_"
	acctest.RoundTrip{
		Source: source.superuser, Target: target.superuser,
		Absent: map[string]string{prefix + "access_policy": "the grants say the same", prefix + "role_members": "the memberships do"},
		Stages: [][]string{
			{prefix + "role"}, {prefix + "database"}, {prefix + "schema"}, {prefix + "extension", prefix + "function"},
			{prefix + "foreign_server"},
		},
		AfterStage: func(stage int) {
			if stage == 2 {
				target.exec(t, awkwardDatabase, "%s", roundTripTables)
			}
		},
		Edit: func(resourceType string, body *hclwrite.Body) bool {
			if resourceType == prefix+"subscription" {
				body.SetAttributeValue("conninfo", cty.StringVal(conninfo))
			}
			return true
		},
	}.Run(t)

	source.expect(t, password, "", hash)
	source.expect(t, looseJSON+"|t", "",
		"SELECT label, 'myapp.limits=' || label = ANY (rolconfig) FROM pg_shseclabel, pg_roles WHERE rolname = 'readers'")
	onlyTarget, onlySource := convert.Difference(dump(t, source), dump(t, target))
	if len(onlySource)+len(onlyTarget) > 0 {
		t.Errorf("only the source has:\n%s\nonly the target has:\n%s", strings.Join(onlySource, "\n"),
			strings.Join(onlyTarget, "\n"))
	}
}

// dump returns the statements of pg_dumpall, and what that leaves out.
func dump(t *testing.T, server *cluster) []string {
	t.Helper()
	return slices.Concat(dumpAll(t, server),
		server.rows(t, "", "SELECT slot_name, database, plugin FROM pg_replication_slots WHERE slot_name <> 'archive'"),
		server.rows(t, "", "SELECT name, setting FROM pg_file_settings WHERE sourcefile LIKE '%%auto.conf'"),
		server.rows(t, awkwardDatabase, "SELECT extname, extversion FROM pg_extension"))
}

func dumpAll(t testing.TB, server *cluster, options ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(server.server.Bin, "pg_dumpall"),
		append(options, "--schema-only", "--no-role-passwords", "--dbname", server.url(t))...)
	// It does not pass the password in a URL on to pg_dump.
	command.Env = append(os.Environ(), "PGPASSWORD="+server.server.Password)
	output, err := command.Output()
	acctest.Must(t, err)
	// The key of \restrict is random.
	statements := strings.Split(regexp.MustCompile(`(?m)^(--|\\(un)?restrict ).*\n`).
		ReplaceAllString(string(output), ""), ";\n")
	for i, statement := range statements {
		statements[i] = strings.TrimSpace(statement)
	}
	return statements
}
