package postgresql_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestAccPostgreSQLRowSecurity_basic(t *testing.T) {
	t.Parallel()
	rowSecurityCase(t).basic()
}

func TestAccPostgreSQLRowSecurity_disappears(t *testing.T) {
	t.Parallel()
	rowSecurityCase(t).disappears()
}

const rowSecurityFacts = "SELECT relname, relforcerowsecurity FROM pg_class WHERE relrowsecurity"

func rowSecurityCase(t *testing.T) objectCase {
	s := newStore(t, shared)
	return objectCase{
		store: s, suite: suite, kind: "row_security", config: s.resource("row_security.test",
			"schema = \"sales\"\ntable = \"orders\""), id: []string{"$DB", "sales", "orders"},
		facts: rowSecurityFacts, want: "orders|f", drop: "ALTER TABLE sales.orders DISABLE ROW LEVEL SECURITY",
	}
}

func TestAccPostgreSQLRowSecurity_force(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	workspace := s.workspace().
		Config(s.resource("row_security.test", "schema = \"sales\"\ntable = \"orders\"\nforce = true"))
	workspace.Apply()
	s.exec("ALTER TABLE sales.orders NO FORCE ROW LEVEL SECURITY")
	workspace.Apply().Says(`0 added, 1 changed`)
	s.expect("orders|t", rowSecurityFacts)
}

// assertAtCommit returns SQL that makes any change of the schema fail if it would commit while a condition is false.
func assertAtCommit(condition string) string {
	return `CREATE TABLE commands ();
		CREATE FUNCTION note() RETURNS event_trigger SECURITY DEFINER LANGUAGE plpgsql
			AS 'BEGIN INSERT INTO public.commands DEFAULT VALUES; END';
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			ASSERT ` + condition + `, 'there is a gap';
			RETURN NULL;
		END $$;
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT
			ON commands INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse();
		CREATE EVENT TRIGGER on_command ON ddl_command_end EXECUTE FUNCTION note()`
}

func TestAccPostgreSQLRowSecurity_replacementsLeaveNoGap(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	config := func(table, policy string) string {
		table = "schema = \"sales\"\ntable = " + table + "\n"
		return `resource "terraform_data" "later" { input = "orders" }` + "\n" +
			s.resource("row_security.test", table) +
			s.resource("policy.test", table+"permissive = false\nusing = \"id > 0\"\n"+policy) +
			s.resource("publication.test", "name = \"feed\"\ntables = [\"sales.orders\"]")
	}
	const prefix = "datatier_postgresql_"
	workspace := s.workspace().Config(config(`"orders"`, `name = "first"`))
	workspace.Apply()
	s.exec(assertAtCommit(`EXISTS (SELECT FROM pg_class WHERE relrowsecurity)
		AND EXISTS (SELECT FROM pg_policy WHERE NOT polpermissive) AND EXISTS (SELECT FROM pg_publication)`))
	acctest.ExpectError(t, s.session("")("DROP POLICY first ON sales.orders"), "there is a gap")

	workspace.Apply("-replace="+prefix+"row_security.test", "-replace="+prefix+"policy.test",
		"-replace="+prefix+"publication.test").
		Says(`3 added, 0 changed, 3 destroyed`).Omits("Warning: PostgreSQL")
	workspace.Succeed("taint", prefix+"row_security.test")
	workspace.Config(config(`"orders"`, `name = "second"`)).Apply().Says(`2 added, 0 changed, 2 destroyed`)
	s.expect("second", "SELECT polname FROM pg_policy")

	workspace.Config(config(`"orders"`, "name = \"third\"\nadopt_existing = true")).Fail("plan").
		Says(`dropped before the new one`)
	planned := workspace.Config(config("terraform_data.later.output", `name = "second"`)).Report("plan",
		"-replace=terraform_data.later")
	if len(planned.Errors) != 2 ||
		!strings.Contains(planned.Errors[0].Detail+planned.Errors[1].Detail, "leave the table open") {
		t.Errorf("a table that is not known until apply was not refused twice:\n%s", planned)
	}
}

func TestAccPostgreSQLRowSecurity_closesPartitions(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec(`SET ROLE $OWNER; CREATE TABLE sales.events (id int) PARTITION BY RANGE (id);
		CREATE TABLE sales.old PARTITION OF sales.events FOR VALUES FROM (0) TO (10) PARTITION BY LIST (id);
		CREATE TABLE sales.oldest PARTITION OF sales.old DEFAULT;
		CREATE TABLE sales.own PARTITION OF sales.events FOR VALUES FROM (10) TO (20);
		ALTER TABLE sales.own ENABLE ROW LEVEL SECURITY;
		CREATE POLICY few ON sales.events USING (id = 1); INSERT INTO sales.events VALUES (1), (2);
		GRANT SELECT ON ALL TABLES IN SCHEMA sales TO $APP`)
	const seen = "SET ROLE $APP; SELECT (SELECT count(*) FROM sales.events), (SELECT count(*) FROM sales.oldest)"
	workspace := s.workspace().Config(s.resource("row_security.test", "schema = \"sales\"\ntable = \"events\""))
	workspace.Apply()
	s.expect("1|0", seen)

	s.exec("SET ROLE $OWNER; CREATE TABLE sales.rest PARTITION OF sales.events DEFAULT")
	workspace.Apply().Says(`close_partitions = false -> true`)
	s.expect("events|f; old|f; oldest|f; own|f; rest|f", rowSecurityFacts+" ORDER BY 1")
	listed, err := client.Collect(shared.client(t).ListRowSecurity(t.Context(), s.database))
	if err != nil || len(listed) != 1 {
		t.Errorf("got %v and %v, want only the table itself", listed, err)
	}

	s.exec(`CREATE FOREIGN DATA WRAPPER wrapper; CREATE SERVER archive FOREIGN DATA WRAPPER wrapper;
		CREATE FOREIGN TABLE sales.remote PARTITION OF sales.old FOR VALUES IN (5) SERVER archive;
		GRANT SELECT ON sales.remote TO $APP`)
	workspace.Fail("plan").Says(`sales.remote is a foreign table`, `Revoke those`)
	s.exec("REVOKE SELECT ON sales.remote FROM $APP")
	workspace.Destroy()
	s.expect("own|f", rowSecurityFacts)
}
