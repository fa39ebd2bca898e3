package postgresql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

// accessPoliciesExport has no tables, which no resource could make again.
func accessPoliciesExport(t *testing.T) conformance.ExportCase {
	server := startCluster(t, pgsandbox.Options{})
	admin := server.admin(t)
	ownPublicSchemas(t, server, admin)
	server.execAs(t, admin, "", `CREATE ROLE shop_owner; CREATE ROLE shop_readers; CREATE ROLE shop_app; CREATE ROLE shop_lead;
		GRANT shop_readers TO shop_app; GRANT shop_readers TO shop_lead WITH ADMIN OPTION`)
	server.exec(t, "", "CREATE DATABASE shop OWNER shop_owner")
	server.exec(t, "shop", `SET ROLE shop_owner; CREATE SCHEMA sales;
		REVOKE ALL ON DATABASE shop FROM PUBLIC; GRANT CONNECT ON DATABASE shop TO shop_readers, %s;
		GRANT USAGE ON SCHEMA sales TO shop_readers, shop_lead;
		ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
		CREATE FUNCTION sales.refund(int) RETURNS int RETURN 1;
		ALTER DEFAULT PRIVILEGES IN SCHEMA sales GRANT EXECUTE ON FUNCTIONS TO shop_readers;
		ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO shop_readers;
		CREATE FUNCTION sales.total() RETURNS int RETURN 2;
		GRANT EXECUTE ON FUNCTION sales.refund TO shop_lead WITH GRANT OPTION;
		SET ROLE shop_lead; GRANT EXECUTE ON FUNCTION sales.refund TO shop_app;
		ALTER DEFAULT PRIVILEGES IN SCHEMA sales GRANT USAGE ON SEQUENCES TO shop_app`, admin)
	return conformance.ExportCase{
		Suite: server.suite(), Prefix: "shop", AccessPolicies: true,
		Dump: func(t testing.TB) string {
			facts := server.rows(t, "", "SELECT rolname FROM pg_roles WHERE starts_with(rolname, 'shop')")
			if len(facts) > 0 {
				facts = slices.Concat(facts, server.rows(t, "", membersOf, "shop_readers"),
					server.rows(t, "shop", "%s", strings.ReplaceAll(allRights, "$ADMIN", admin)))
			}
			return strings.Join(slices.Sorted(slices.Values(facts)), "\n")
		},
		Remove: func(t testing.TB) {
			server.exec(t, "", "DROP DATABASE shop WITH (FORCE)")
			server.exec(t, "", "DROP ROLE shop_app, shop_lead, shop_readers, shop_owner")
		},
		Has: []string{
			`resource "datatier_postgresql_access_policy"`, `resource "datatier_postgresql_role_members"`,
			`creators = \[datatier_postgresql_role\.shop_owner\.name\]`,
			`except = \["refund\(integer\)"\]`, `all_schemas = true`,
		},
	}
}
