package postgresql_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

const (
	benchPolicy = `
resource "datatier_postgresql_access_policy" "test" {
  database = %[1]q
  dynamic "grant" {
    for_each = range(%[2]d)
    content {
      role             = "%[1]s_${grant.value}"
      schemas          = ["app"]
      table_privileges = ["SELECT"]
    }
  }
}`

	// benchGrants is the shortest form with single grants: one for each role, on all the tables.
	benchGrants = `
resource "datatier_postgresql_grant" "test" {
  count       = %[2]d
  database    = %[1]q
  schema      = "app"
  role        = "%[1]s_${count.index}"
  object_type = "table"
  privileges  = ["SELECT"]
}`

	// A range has at most 1,024 numbers.
	benchLongGrant = `
resource "datatier_postgresql_grant" "test" {
  database    = %[1]q
  schema      = "app"
  role        = "%[1]s_0"
  object_type = "table"
  objects     = flatten([for first in range(0, %[3]d, 100) : [for i in range(100) : "t${first + i}"]])
  privileges  = ["SELECT"]
}`
)

// BenchmarkAccessPolicy gives each role SELECT on each table, with a policy and with single grants.
func BenchmarkAccessPolicy(b *testing.B) {
	for _, size := range []struct{ roles, tables int }{{250, 50}, {10, 5000}, {50, 5000}} {
		b.Run(fmt.Sprintf("roles=%d,tables=%d", size.roles, size.tables), func(b *testing.B) {
			grantsApply, grantsPlan := measureAccess(b, benchGrants, size.roles, size.tables)
			apply, plan := measureAccess(b, benchPolicy, size.roles, size.tables)
			grantsApply.Report(b, "grants-apply")
			grantsPlan.Report(b, "grants-plan")
			apply.Report(b, "apply")
			apply.ReportRatios(b, "apply", grantsApply)
			plan.Report(b, "plan")
		})
	}
}

func measureAccess(b *testing.B, config string, roles, tables int) (apply, plan conformance.Cost) {
	withTables(b, config, roles, tables, func(measure func(grants int, arguments ...string) conformance.Cost) {
		apply, plan = measure(roles*tables, "apply", "-auto-approve"), measure(roles*tables, "plan", "-detailed-exitcode")
	})
	return apply, plan
}

// BenchmarkLongGrant lists five times the tables in one grant, and reports that cost as a ratio to the short list's.
func BenchmarkLongGrant(b *testing.B) {
	const few, many = 1000, 5000
	costs := map[int]map[string]conformance.Cost{}
	for _, tables := range []int{few, many} {
		withTables(b, benchLongGrant, 1, tables, func(measure func(grants int, arguments ...string) conformance.Cost) {
			costs[tables] = map[string]conformance.Cost{
				"apply":   measure(tables, "apply", "-auto-approve"),
				"plan":    measure(tables, "plan", "-detailed-exitcode"),
				"destroy": measure(0, "destroy", "-auto-approve"),
			}
		})
	}
	for name, cost := range costs[many] {
		cost.Report(b, name)
		cost.ReportRatios(b, name, costs[few][name])
	}
}

// withTables makes roles and a database of tables. measure runs a command, after which that many grants must exist.
func withTables(
	b *testing.B, config string, roles, tables int, use func(measure func(grants int, arguments ...string) conformance.Cost),
) {
	name := acctest.Identifier()
	each := func(role, database string, first, end int, statement string) {
		shared.execAs(b, role, database, "DO $$ BEGIN FOR i IN %d..%d LOOP EXECUTE format('%s', i); END LOOP; END $$",
			first, end-1, statement)
	}
	each(shared.admin(b), "", 0, roles, "CREATE ROLE "+name+"_%s")
	shared.execAs(b, shared.admin(b), "", "CREATE ROLE %s", name)
	shared.exec(b, "", "CREATE DATABASE %s OWNER %[1]s", name)
	defer func() {
		shared.exec(b, "", "DROP DATABASE %s WITH (FORCE)", name)
		shared.exec(b, "", "DROP ROLE %s", name)
		each("", "", 0, roles, "DROP ROLE "+name+"_%s")
	}()
	shared.exec(b, name, "CREATE SCHEMA app AUTHORIZATION %s", name)
	const batch = 1000
	for first := 0; first < tables; first += batch {
		each("", name, first, min(first+batch, tables), "SET LOCAL ROLE "+name+"; CREATE TABLE app.t%s ()")
	}

	login, err := url.Parse(shared.adminURL(b))
	acctest.Must(b, err)
	counter, err := relay.Start(acctest.Sandbox(b), login.Host)
	acctest.Must(b, err)
	login.Host = counter.Address
	workspace := conformance.BenchWorkspace(b).Config(fmt.Sprintf(config, name, roles, tables))
	workspace.Env["DATATIER_POSTGRESQL_URL"] = login.String()
	measure := conformance.Through(b, workspace, counter)
	use(func(grants int, arguments ...string) conformance.Cost {
		cost := measure(arguments...)
		shared.expect(b, fmt.Sprint(grants), name,
			"SELECT count(*) FROM pg_class, aclexplode(relacl) WHERE relnamespace = 'app'::regnamespace AND grantee <> relowner")
		return cost
	})
}
