package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestAccPostgreSQLQueryDataSource_basic(t *testing.T) {
	t.Parallel()
	database := shared.newDatabase(t)
	shared.execAs(t, shared.admin(t), database, `CREATE SCHEMA AUTHORIZATION CURRENT_USER;
		CREATE TABLE tenants (id serial, name text, note text); INSERT INTO tenants (name) VALUES ('it''s'), (''), ('other');
		CREATE FUNCTION sneak() RETURNS int LANGUAGE sql AS 'DELETE FROM tenants RETURNING id'`)

	suite.Workspace(t).Config(fmt.Sprintf(`
data "datatier_postgresql_query" "test" {
  database   = %q
  statement  = "SELECT id, name, coalesce(note, $3) AS note FROM tenants WHERE name IN ($1, $2) ORDER BY id"
  parameters = ["it's", "", null]
  max_rows   = 2
}

output "result" {
  value = replace(jsonencode([data.datatier_postgresql_query.test.columns, data.datatier_postgresql_query.test.rows]), "\"", "")
}`, database)).Apply().Says(`\[\[id,name,note\],\[\{id:1,name:it's,note:null\},\{id:2,name:,note:null\}\]\]`)

	for statement, want := range map[string]string{
		"SELECT generate_series(1, 1000000000)":                            "more than 1000 rows",
		"DELETE FROM tenants RETURNING id":                                 "read-only transaction.*only reads",
		"SELECT sneak()":                                                   "read-only transaction",
		"SELECT nextval('tenants_id_seq')":                                 "read-only transaction",
		"COMMIT; DELETE FROM tenants":                                      "multiple commands",
		"COPY tenants TO STDOUT":                                           "not a read-only query",
		"SELECT $1::int":                                                   "takes 1 parameters, and 0 are given",
		"SELECT id, name AS id FROM tenants":                               `two columns are named "id"`,
		"SELECT set_config('transaction_read_only', 'off', true), sneak()": "read-write mode must be set before",
	} {
		_, err := suite.Read(t, "datatier_postgresql_query", fmt.Sprintf(`{"database": %q, "statement": %q}`, database, statement))
		acctest.ExpectError(t, err, want)
	}
	shared.expect(t, "3", database, "SELECT count(*) FROM %s.tenants", shared.admin(t))

	// Nothing that a statement does to its session outlasts it.
	_, err := shared.client(t).ReadTable(t.Context(), client.Query{Database: database, Statement: "SELECT pg_advisory_lock(7)"})
	acctest.Must(t, err)
	shared.expect(t, "t", database, "SELECT pg_try_advisory_lock(7)")
}
