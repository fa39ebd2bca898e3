package postgresql_test

import (
	"testing"
)

func TestAccPostgreSQLPublication_basic(t *testing.T) {
	t.Parallel()
	publicationCase(t).basic()
}

func TestAccPostgreSQLPublication_disappears(t *testing.T) {
	t.Parallel()
	publicationCase(t).disappears()
}

const publishedTables = "SELECT tablename FROM pg_publication_tables WHERE pubname = 'feed' ORDER BY 1"

func publicationCase(t *testing.T) objectCase {
	s := newStore(t, shared)
	return objectCase{
		store: s, suite: suite, kind: "publication", id: []string{"$DB", "feed"},
		config: s.resource("publication.test", "name = \"feed\"\n"+`tables = ["sales.orders", "sales.\"Line.Items\""]`),
		facts:  publishedTables, want: "Line.Items; orders", drop: "DROP PUBLICATION feed",
	}
}

func TestAccPostgreSQLPublication_changesInPlace(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("SET ROLE $OWNER; CREATE TABLE sales.log (line text); CREATE TABLE sales.old_orders () INHERITS (sales.orders)")
	const facts = "SELECT pubowner::regrole, pubinsert, pubupdate, pubviaroot FROM pg_publication"
	config := func(arguments string) string { return s.resource("publication.test", "name = \"feed\"\n"+arguments) }
	workspace := s.workspace().Config(config(`tables = ["\"sales\".\"orders\"", "sales.log"]`))
	workspace.Apply().Says(`Without Replica Identity`, `1 table \(sales.log\)`)
	s.settlesForReader(workspace)
	s.expect("log; orders", publishedTables)

	s.exec(`ALTER PUBLICATION feed ADD TABLE sales."Line.Items"`)
	workspace.Config(config(`
  owner                      = "$OWNER"
  tables                     = ["sales.log"]
  publish                    = ["INSERT"]
  publish_via_partition_root = true`)).Apply().Says(`0 added, 1 changed, 0 destroyed`).Omits("Replica Identity")
	s.expect("log", publishedTables)
	s.expect("$OWNER|t|f|t", facts)

	workspace.Config(config("")).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("", publishedTables)
	s.expect("$OWNER|t|t|f", facts)
	workspace.Config(config("all_tables = true")).Fail("apply").Says(`takes a superuser`)
}

func TestAccPostgreSQLPublication_rowsColumnsAndSchemas(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("CREATE SCHEMA audit; CREATE TABLE audit.events (id int PRIMARY KEY)")
	config := func(arguments string) string { return s.resource("publication.test", "name = \"feed\"\n"+arguments) }
	workspace := superuserSuite.Workspace(t).Config(config(`
  tables      = ["sales.orders"]
  row_filters = { "\"sales\".orders" = "id in (1,2)" }
  columns     = { "sales.orders" = ["total", "id"] }`))
	if shared.major(t) < 15 {
		workspace.Fail("plan").Says(`needs PostgreSQL 15`)
		return
	}
	const facts = "SELECT tablename, attnames, rowfilter FROM pg_publication_tables ORDER BY 1"
	workspace.Apply()
	workspace.Settled()
	s.exec("ALTER PUBLICATION feed SET TABLE sales.orders (id, total) WHERE (id = 5)")
	workspace.Apply().Says(`0 added, 1 changed`)
	s.expect("orders|{id,total}|(id = ANY (ARRAY[1, 2]))", facts)

	workspace.Config(config("tables = [\"sales.orders\"]\nschemas = [\"audit\"]\n" +
		`row_filters = { "sales.orders" = "id>1" }`)).Apply()
	s.expect("events|{id}|; orders|{id,tenant,total}|(id > 1)", facts)
	workspace.Config(config("")).Apply().Says(`0 added, 1 changed`)
	s.expect("", facts)
}
