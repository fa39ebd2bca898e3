package postgresql_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

// expectContents demands a listing, written as "table a.b; function a.f".
func expectContents(t *testing.T, listing client.Listing[postgresql.Content], want string) {
	t.Helper()
	var got []string
	for content, err := range listing {
		acctest.Must(t, err)
		got = append(got, strings.TrimSpace(content.Kind+" "+content.Name))
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("\n got: %s\nwant: %s", strings.Join(got, "; "), want)
	}
}

func TestAccPostgreSQLClient_contentsAreAllThatUsersMade(t *testing.T) {
	t.Parallel()
	database, c := shared.newDatabase(t), shared.client(t)
	shared.execAs(t, shared.admin(t), database,
		"CREATE SCHEMA app; CREATE EXTENSION hstore SCHEMA app; CREATE SEQUENCE app.unused")
	expectContents(t, c.ListContents(t.Context(), database, ""), "")

	shared.execAs(t, shared.admin(t), database, `SET search_path = app;
		CREATE SEQUENCE called; SELECT nextval('called'); CREATE SEQUENCE restarted; ALTER SEQUENCE restarted RESTART 1000;
		CREATE TABLE orders (id serial); INSERT INTO orders DEFAULT VALUES; CREATE MATERIALIZED VIEW totals AS SELECT 1;
		CREATE VIEW answer AS SELECT 42; CREATE TYPE span AS RANGE (subtype = text);
		CREATE FUNCTION one() RETURNS int RETURN 1;
		CREATE PROCEDURE tidy() LANGUAGE sql AS 'SELECT'; CREATE TABLE public.elsewhere (); SELECT lo_create(0)`)
	shared.exec(t, database, "CREATE SEQUENCE app.unreadable")
	const others = "materialized view app.totals; sequence app.called; sequence app.restarted; sequence app.unreadable; " +
		"function app.one; procedure app.tidy; type app.span; view app.answer"
	expectContents(t, c.ListContents(t.Context(), database, "app"),
		"table app.orders; "+strings.Replace(others, "function", "extension hstore; function", 1))
	expectContents(t, c.ListContents(t.Context(), database, ""),
		"table app.orders; table public.elsewhere; large object; "+others)
}

func TestAccPostgreSQLClient_rowsThatAnExtensionInstalledAreNotData(t *testing.T) {
	t.Parallel()
	server := shared
	if shared.major(t) < 18 {
		server = startCluster(t, pgsandbox.Options{Version: "18"})
	}
	path, err := pgsandbox.WriteExtensions(acctest.Sandbox(t), map[string]string{
		"jobs.control": "default_version = '1'",
		"jobs--1.sql": `CREATE TABLE units (name text); INSERT INTO units VALUES ('second');
			CREATE TABLE jobs (id serial, built_in bool); INSERT INTO jobs (built_in) VALUES (true);
			SELECT pg_extension_config_dump('jobs', 'WHERE NOT built_in'); GRANT SELECT ON units, jobs TO PUBLIC`,
		"jobs--1--2.sql": "INSERT INTO units VALUES ('minute')",
	})
	acctest.Must(t, err)
	database, c := server.newDatabase(t), server.client(t)
	expect := func(want string) {
		t.Helper()
		expectContents(t, c.ListExtensionContents(t.Context(), postgresql.Extension{Database: database, Name: "jobs"}), want)
		expectContents(t, c.ListContents(t.Context(), database, ""), want)
	}

	// A migration may install an extension and fill a queue in one transaction.
	server.exec(t, database, `SET extension_control_path = '%s'; CREATE EXTENSION jobs;
		CREATE TABLE queue AS SELECT 1; ALTER EXTENSION jobs ADD TABLE queue; GRANT SELECT ON queue TO PUBLIC`, path)
	expect("table public.queue")
	server.exec(t, database,
		"SET extension_control_path = '%s'; ALTER EXTENSION jobs UPDATE TO '2'; DELETE FROM queue", path)
	server.exec(t, database, "VACUUM (FULL, FREEZE) units, pg_depend")
	expect("")
	server.exec(t, database, "INSERT INTO units VALUES ('fortnight'); INSERT INTO jobs (built_in) VALUES (false)")
	expect("table public.jobs; table public.units")
	server.exec(t, database, "ALTER TABLE jobs ENABLE ROW LEVEL SECURITY; REVOKE SELECT ON units FROM PUBLIC")
	expect("table public.jobs; table public.units")
}

func TestAccPostgreSQLClient_dependentsAreWhatACascadeTakes(t *testing.T) {
	t.Parallel()
	database, c := shared.newDatabase(t), shared.client(t)
	shared.exec(t, database, `CREATE EXTENSION hstore; CREATE DOMAIN labels AS hstore[];
		CREATE TABLE filled (id int, tags labels); INSERT INTO filled VALUES (1, '{}'); CREATE TABLE unfilled (tags hstore);
		CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 2;
		CREATE FUNCTION twice(text) RETURNS text RETURN $1 || $1;
		ALTER TABLE filled ADD doubled int GENERATED ALWAYS AS (twice(id)) STORED; CREATE INDEX ON filled (twice(id));
		CREATE POLICY closes ON filled AS RESTRICTIVE USING (twice(id) > 0);
		CREATE POLICY opens ON filled USING (twice(id) > 0);
		CREATE TABLE split (id int) PARTITION BY LIST (twice(id)); CREATE TABLE rest PARTITION OF split DEFAULT;
		INSERT INTO split VALUES (1);
		CREATE FOREIGN DATA WRAPPER wrapper; CREATE SERVER archive FOREIGN DATA WRAPPER wrapper;
		CREATE FOREIGN TABLE remote (id int) SERVER archive; CREATE VIEW near AS SELECT NULL::remote IS NULL AS missing;
		CREATE MATERIALIZED VIEW copied AS TABLE near`)
	ctx := t.Context()
	twice := func(argument string) postgresql.Function {
		return postgresql.Function{Database: database, Schema: "public", Name: "twice", ArgumentTypes: []string{argument}}
	}
	expectContents(t, c.ListExtensionDependents(ctx, postgresql.Extension{Database: database, Name: "hstore"}),
		"column public.filled.tags")
	expectContents(t, c.ListFunctionDependents(ctx, twice("text")), "")
	expectContents(t, c.ListFunctionDependents(ctx, twice("integer")),
		"table public.rest; column public.filled.doubled; restrictive policy closes on public.filled")
	expectContents(t, c.ListForeignServerDependents(ctx, postgresql.ForeignServer{Database: database, Name: "archive"}),
		"materialized view public.copied")

	shared.exec(t, database,
		"DROP EXTENSION hstore CASCADE; DROP FUNCTION twice(int) CASCADE; DROP SERVER archive CASCADE")
	shared.expect(t, "filled|id", database, `SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		WHERE relnamespace = 'public'::regnamespace AND attnum > 0 AND NOT attisdropped`)
}
