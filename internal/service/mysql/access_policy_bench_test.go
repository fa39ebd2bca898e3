package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

const (
	benchPolicy = `
resource "datatier_mysql_access_policy" "test" {
  database = %[1]q
  dynamic "grant" {
    for_each = range(%[2]d)
    content {
      role       = "%[1]s_${grant.value}"
      except     = ["t%[3]d"]
      privileges = ["SELECT"]
    }
  }
}`

	benchGrants = `
resource "datatier_mysql_grant" "test" {
  count      = %[2]d * %[3]d
  database   = %[1]q
  role       = "%[1]s_${count.index %% %[2]d}"
  table      = "t${floor(count.index / %[2]d)}"
  privileges = ["SELECT"]
}`
)

// BenchmarkAccessPolicy gives each role SELECT on each table. Single grants need a resource for each pair,
// which is more than the CLI can apply in useful time at the larger sizes.
func BenchmarkAccessPolicy(b *testing.B) {
	for _, size := range []struct{ roles, tables int }{{25, 20}, {250, 50}, {10, 5000}} {
		b.Run(fmt.Sprintf("roles=%d,tables=%d", size.roles, size.tables), func(b *testing.B) {
			apply, plan := measureAccess(b, benchPolicy, size.roles, size.tables)
			apply.Report(b, "apply")
			plan.Report(b, "plan")
			if size.roles*size.tables <= 500 {
				single, _ := measureAccess(b, benchGrants, size.roles, size.tables)
				apply.ReportRatios(b, "apply", single)
			}
		})
	}
}

func measureAccess(b *testing.B, config string, roles, tables int) (apply, plan conformance.Cost) {
	database, address, counter := rolesAndTables(b, roles, tables)
	workspace := conformance.BenchWorkspace(b).Config(fmt.Sprintf(config, database, roles, tables))
	workspace.Env["DATATIER_MYSQL_URL"] = address
	measure := conformance.Through(b, workspace, counter)
	apply = measure("apply", "-auto-approve")
	shared(b).expect(fmt.Sprint(roles*tables), "SELECT COUNT(*) FROM mysql.tables_priv WHERE Db = '%s'", database)
	return apply, measure("plan", "-detailed-exitcode")
}

func TestAccMySQLAccessPolicy_takesFewRoundTrips(t *testing.T) {
	t.Parallel()
	const roles, tables = 30, 10
	database, address, counter := rolesAndTables(t, roles, tables)
	var policy mysql.Policy
	for i := range roles {
		policy = append(policy, mysql.PolicyGrant{
			Grantee: mysql.RoleAccount(fmt.Sprint(database, "_", i)), EachTable: true,
			Privileges: mysql.Privileges{{Name: "SELECT"}},
		})
	}
	c := connect(t, address)
	expectAtMost := func(limit int, what string, err error) {
		t.Helper()
		acctest.Must(t, err)
		if trips := counter.Reset().RoundTrips; trips > limit {
			t.Errorf("%s took %d round trips, want at most %d", what, trips, limit)
		}
	}
	counter.Reset()
	_, err := c.SetPolicy(t.Context(), mysql.PolicyEdit{Database: database, After: policy})
	expectAtMost(6, "the write", err)
	shared(t).expect(fmt.Sprint(roles*tables), "SELECT COUNT(*) FROM mysql.tables_priv WHERE Db = '%s'", database)
	_, err = c.FindDatabaseAccess(t.Context(), database)
	expectAtMost(1, "the read", err)
}

// rolesAndTables makes the roles <database>_0 and the tables t0 and so on. It returns the URL of a counting relay.
func rolesAndTables(t testing.TB, roles, tables int) (database, address string, counter *relay.Relay) {
	s, database := shared(t), acctest.Identifier()
	names := make([]string, roles)
	for i := range names {
		names[i] = fmt.Sprint(database, "_", i)
	}
	s.exec("CREATE DATABASE %s; CREATE ROLE %s", database, strings.Join(names, ", "))
	t.Cleanup(func() { s.exec("DROP DATABASE %s; DROP ROLE %s", database, strings.Join(names, ", ")) })
	for i := range tables {
		s.exec("CREATE TABLE %s.t%d (id int) ENGINE = MEMORY", database, i)
	}
	address, counter = counted(t, s.adminURL)
	return database, address, counter
}
