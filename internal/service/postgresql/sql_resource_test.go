package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

const (
	sqlAddress = "datatier_postgresql_sql.test"
	ratesFacts = "SELECT tableowner FROM pg_tables WHERE tablename = 'rates'"
)

func testAccSQLConfig(s store, arguments string) string {
	return s.resource("sql.test", `
  create = "CREATE TABLE sales.rates (code text, rate numeric); INSERT INTO sales.rates VALUES ('EUR', 1.0), ('XXX', NULL)"
  delete = "DROP TABLE IF EXISTS sales.rates"
`+arguments)
}

func TestAccPostgreSQLSQL_basic(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	config := testAccSQLConfig(s,
		"role = \"$OWNER\"\nread = \"SELECT schemaname, NULL AS nothing FROM pg_tables WHERE tablename = 'rates'\"")
	resource.Test(t, suite.TestCase(t, shared.check(t, "", s.database, ratesFacts), resource.TestStep{
		Config: config,
		Check:  shared.check(t, s.owner, s.database, ratesFacts),
		ConfigStateChecks: acctest.Expect(sqlAddress,
			map[string]knownvalue.Check{"result": knownvalue.ListExact([]knownvalue.Check{
				knownvalue.MapExact(map[string]knownvalue.Check{
					"schemaname": knownvalue.StringExact("sales"), "nothing": knownvalue.Null(),
				}),
			})}),
	}))
}

func TestAccPostgreSQLSQL_disappears(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	resource.Test(t,
		suite.TestCase(t, nil, acctest.DisappearsStep(testAccSQLConfig(s, ""), sqlAddress, func(acctest.Attributes) error {
			return shared.try(t, "", "", "DROP DATABASE %s WITH (FORCE)", s.database)
		})))
}

func TestAccPostgreSQLSQL_changedResultIsDrift(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("GRANT USAGE ON SCHEMA sales TO $ADMIN")
	const replaced, rates = `1 added, 0 changed, 1 destroyed`, "SELECT rate FROM sales.rates WHERE code = 'EUR'"
	reading := func(query string) string { return testAccSQLConfig(s, fmt.Sprintf("read = %q", query)) }

	// A query that never worked taints the resource, and must not fail the plan that mends it.
	workspace := s.workspace()
	workspace.Config(reading("SELEKT")).Fail("apply").Says(`syntax error`)
	workspace.Config(reading(rates)).Apply().Says(replaced)
	workspace.Settled()
	s.settlesForReader(workspace).Says(`SQL Not Refreshed`)
	s.exec("GRANT USAGE ON SCHEMA sales TO PUBLIC; GRANT SELECT ON sales.rates TO PUBLIC; " +
		"ALTER TABLE sales.rates ENABLE ROW LEVEL SECURITY")
	s.settlesForReader(workspace).Says(`SQL Not Refreshed`)

	s.exec("UPDATE sales.rates SET rate = 2")
	workspace.Apply().Says(`in_sync = false -> true # forces replacement`, replaced)
	s.expect("1.0", rates)
	s.exec("DROP TABLE sales.rates")
	workspace.Apply().Says(`SQL Read Failed`, replaced)

	workspace.Config(reading("DELETE FROM sales.rates RETURNING code")).Fail("apply").Says(`read-only transaction`)
	workspace.Config(reading("SELECT count(*) FROM sales.rates")).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	workspace.Settled()
	s.expect("1.0", rates)
}

func TestAccPostgreSQLSQL_failedDeleteKeepsState(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	workspace := s.workspace().Config(s.resource("sql.test", "create = \"SELECT 1\"\ndelete = \"DROP TABLE misspelled\""))
	workspace.Apply()
	workspace.Fail("destroy").Says(`"misspelled" does not exist`)
}

func TestAccPostgreSQLSQL_readLimits(t *testing.T) {
	t.Parallel()
	c := shared.client(t)
	for sql, want := range map[string]string{
		"SELECT generate_series(1, 1001)": "more than 1000 rows",
		"SELECT 1, 2":                     "two columns named",
		"COMMIT; SELECT 1":                "multiple commands",
	} {
		_, err := c.Query(t.Context(), "", sql)
		acctest.ExpectError(t, err, want)
	}
	if rows, err := c.Query(t.Context(), "", "SELECT generate_series(1, 1000)"); len(rows) != 1000 {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}
