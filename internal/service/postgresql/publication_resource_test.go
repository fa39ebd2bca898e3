package postgresql_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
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
	workspace.Fail("plan").Says(`fail on 1 table`, `sales.log has no replica identity`, `REPLICA IDENTITY FULL`)
	s.exec("ALTER TABLE sales.log REPLICA IDENTITY FULL")
	workspace.Apply()
	s.exec("UPDATE sales.log SET line = ''")
	s.settlesForReader(workspace)
	s.expect("log; orders", publishedTables)

	s.exec(`ALTER PUBLICATION feed ADD TABLE sales."Line.Items"`)
	workspace.Config(config(`
  owner                      = "$OWNER"
  tables                     = ["sales.log"]
  publish                    = ["INSERT"]
  publish_via_partition_root = true`)).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("log", publishedTables)
	s.expect("$OWNER|t|f|t", facts)

	workspace.Config(config("")).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("", publishedTables)
	s.expect("$OWNER|t|t|f", facts)
	s.exec("DROP TABLE sales.old_orders")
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

// The server is the judge: each publication is made by hand, and the application's update is tried under it.
func TestAccPostgreSQLPublication_foreseesWhichUpdatesWouldFail(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	const (
		keyed   = "(id int PRIMARY KEY, n int)"
		divided = " PARTITION BY LIST (id); CREATE TABLE sales.t1 PARTITION OF sales.t DEFAULT"
		full    = "(id int, n int); ALTER TABLE sales.t REPLICA IDENTITY FULL"
	)
	c, asSuperuser, major := shared.client(t), s.session(""), shared.major(t)
	for _, test := range []struct{ table, columns, filter string }{
		{table: keyed}, {table: full}, {table: "(id int, n int)"}, {table: keyed + divided},
		{table: "(id int, n int)" + divided},
		{table: "(id int, n int)" + divided + "; ALTER TABLE sales.t1 ADD PRIMARY KEY (id)"},
		{table: "(id int PRIMARY KEY DEFERRABLE, n int)"},
		{table: keyed + "; ALTER TABLE sales.t REPLICA IDENTITY NOTHING"},
		{table: "(id int NOT NULL UNIQUE, n int); ALTER TABLE sales.t REPLICA IDENTITY USING INDEX t_id_key"},
		{table: "(id int, n int, g int GENERATED ALWAYS AS (id) STORED); ALTER TABLE sales.t REPLICA IDENTITY FULL"},
		{table: keyed, filter: "n > 0"}, {table: keyed, filter: "t.id > length('n') -- n"}, {table: full, filter: "n > 0"},
		{table: keyed + divided, filter: "n > 0"},
		{table: "(id int, n int, PRIMARY KEY (id) INCLUDE (n))", filter: "n > 0"},
		{table: keyed, columns: "n"}, {table: keyed, columns: "id"}, {table: full, columns: "id n"},
	} {
		if major < 15 && test.columns+test.filter != "" {
			continue
		}
		publication := postgresql.Publication{
			Database: s.database, Name: "feed", Operations: []string{"update"}, ViaPartitionRoot: true,
			Tables: []postgresql.PublishedTable{{
				TableName: postgresql.TableName{Schema: "sales", Name: "t"},
				Columns:   strings.Fields(test.columns), RowFilter: test.filter,
			}},
		}
		acctest.Must(t, asSuperuser("SET ROLE $OWNER; CREATE TABLE sales.t "+test.table))
		blocked, err := c.ListBlockedTables(t.Context(), publication)
		acctest.Must(t, err)
		acctest.Must(t, c.CreatePublication(t.Context(), publication))
		if err := asSuperuser("UPDATE sales.t SET n = 1"); (err != nil) != (len(blocked) > 0) {
			t.Errorf("%+v: foresaw %v, and the update gave %v", test, blocked, err)
		}
		acctest.Must(t, asSuperuser("RESET ROLE; DROP PUBLICATION feed; DROP TABLE sales.t"))
	}
}
