package postgresql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

// tenantsConfig has ten resources for each tenant, in a database that is closed to public and is not the
// administrator's.
func tenantsConfig(prefix string, tenants int) string {
	return fmt.Sprintf(`
resource "datatier_postgresql_role" "owner" {
  count = %[2]d
  name  = "%[1]s_owner_${count.index}"
}

resource "datatier_postgresql_role" "app" {
  count               = %[2]d
  name                = "%[1]s_app_${count.index}"
  login               = true
  password_wo         = %[3]q
  password_wo_version = 1
}

resource "datatier_postgresql_database" "test" {
  count = %[2]d
  name  = "%[1]s_${count.index}"
  owner = datatier_postgresql_role.owner[count.index].name
}

resource "datatier_postgresql_schema" "test" {
  count    = %[2]d
  database = datatier_postgresql_database.test[count.index].name
  name     = "app"
  owner    = datatier_postgresql_role.owner[count.index].name
}

resource "datatier_postgresql_grant" "closed" {
  count       = %[2]d
  database    = datatier_postgresql_database.test[count.index].name
  role        = "public"
  object_type = "database"
  privileges  = []
}

resource "datatier_postgresql_grant" "connect" {
  count       = %[2]d
  database    = datatier_postgresql_database.test[count.index].name
  role        = datatier_postgresql_role.app[count.index].name
  object_type = "database"
  privileges  = ["CONNECT"]
}

resource "datatier_postgresql_grant" "usage" {
  count       = 2 * %[2]d
  database    = datatier_postgresql_schema.test[floor(count.index / 2)].database
  schema      = ["public", "app"][count.index %% 2]
  role        = datatier_postgresql_role.app[floor(count.index / 2)].name
  object_type = "schema"
  privileges  = ["USAGE"]
}

resource "datatier_postgresql_default_privileges" "tables" {
  count       = %[2]d
  database    = datatier_postgresql_schema.test[count.index].database
  schema      = "app"
  owner       = datatier_postgresql_role.owner[count.index].name
  role        = datatier_postgresql_role.app[count.index].name
  object_type = "table"
  privileges  = ["SELECT"]
}

resource "datatier_postgresql_default_privileges" "functions" {
  count       = %[2]d
  database    = datatier_postgresql_database.test[count.index].name
  owner       = datatier_postgresql_role.owner[count.index].name
  role        = "public"
  object_type = "function"
  privileges  = []
}
`, prefix, tenants, rolePassword)
}

// ownPublicSchemas makes public in new databases the administrator's, as clouds did before PostgreSQL 15 made
// it the owner's.
func ownPublicSchemas(t *testing.T, server *cluster, role string) {
	t.Helper()
	if server.major(t) < 15 {
		server.exec(t, "template1", "ALTER SCHEMA public OWNER TO %s", role)
	}
}

func expectNoTenants(t *testing.T, server *cluster, prefix string) {
	t.Helper()
	server.expect(t, "", "", "SELECT * FROM (SELECT rolname FROM pg_roles UNION SELECT datname "+
		"FROM pg_database) AS o (name) WHERE starts_with(name, '%s')", prefix)
}

func TestAccPostgreSQLTenant_closedToPublicInOneApply(t *testing.T) {
	t.Parallel()
	server := clusterSince16(t)
	prefix, stranger, reader := acctest.Identifier(), server.newRole(t), server.newRole(t)
	database, owner, app := prefix+"_0", prefix+"_owner_0", prefix+"_app_0"
	workspace := server.suite().Workspace(t).Config(tenantsConfig(prefix, 1))
	workspace.Apply().Omits("Warning: PostgreSQL")
	workspace.Settled()
	server.expect(t, "f", "", "SELECT pg_has_role('%s', '%s', 'USAGE')", server.admin(t), owner)

	server.exec(t, database, "SET ROLE %s; CREATE FUNCTION app.later() RETURNS int RETURN 1", owner)
	acctest.ExpectError(t, server.try(t, stranger, database, "SELECT"), "permission denied for database")
	acctest.ExpectError(t, server.try(t, app, database, "SELECT app.later()"), "permission denied for function")
	server.exec(t, database, "DROP FUNCTION app.later")

	// CONNECT is all that a plan needs.
	login := workspace.Env["DATATIER_POSTGRESQL_URL"]
	workspace.Env["DATATIER_POSTGRESQL_URL"] = server.loginURL(t, reader, rolePassword, "")
	workspace.Fail("plan").Says(`Grant CONNECT on the database`)
	server.exec(t, "",
		"GRANT CONNECT ON DATABASE %s TO %s; ALTER ROLE %[2]s SET default_transaction_read_only = on", database, reader)
	workspace.Settled()
	workspace.Env["DATATIER_POSTGRESQL_URL"] = login

	workspace.Destroy("-target=datatier_postgresql_grant.closed")
	acctest.ExpectError(t, server.try(t, stranger, database, "SELECT"), "permission denied for database")
	workspace.Destroy()
	expectNoTenants(t, server, prefix)
}

func TestAccPostgreSQLTenant_oneConnectionLimit(t *testing.T) {
	t.Parallel()
	server, prefix := startCluster(t, pgsandbox.Options{Settings: []string{"max_connections=30"}}), acctest.Identifier()
	ownPublicSchemas(t, server, server.admin(t))
	pooler, err := pgsandbox.StartPgBouncer(t.Context(), server.box, server.server,
		map[string]string{server.admin(t): rolePassword})
	acctest.Must(t, err)

	for _, front := range []*pgsandbox.Server{server.server, pooler} {
		counter, err := relay.Start(server.box, sandbox.Address(front.Port))
		acctest.Must(t, err)
		address := strings.Replace(front.URL(server.admin(t), rolePassword, pgsandbox.Superuser),
			sandbox.Address(front.Port), counter.Address, 1)
		workspace := suite.At(address).Workspace(t).Config(tenantsConfig(prefix, 20))
		workspace.Apply("-parallelism=50").Says(`200 added`)
		server.execAs(t, prefix+"_app_19", prefix+"_19", "SELECT")

		counter.Reset()
		workspace.Settled("-parallelism=50")
		if counts := counter.Counts(); counts.Connections > 150 {
			t.Errorf("a plan of 200 resources took %+v", counts)
		}
		server.exec(t, "", "DROP DATABASE %s_0 WITH (FORCE)", prefix)
		workspace.Destroy("-parallelism=50").Says(`192 destroyed`)
		expectNoTenants(t, server, prefix)
	}
	if log := server.server.Output(); strings.Contains(log, "too many clients") ||
		strings.Contains(log, "remaining connection slots") {
		t.Error("the server ran out of connections")
	}
}

func TestAccPostgreSQLTenant_changingAdministrators(t *testing.T) {
	t.Parallel()
	server, prefix := startCluster(t, pgsandbox.Options{}), acctest.Identifier()
	server.exec(t, "", `CREATE ROLE dba CREATEROLE CREATEDB;
		CREATE ROLE ann LOGIN PASSWORD '%s' IN ROLE dba; CREATE ROLE bob LOGIN PASSWORD '%[1]s' IN ROLE dba`, rolePassword)
	ownPublicSchemas(t, server, "dba")
	config := `
provider "datatier" {
  postgresql {
    assume_role = "dba"
  }
}

resource "datatier_postgresql_role_membership" "test" {
  granted_role = datatier_postgresql_role.owner[0].name
  member       = datatier_postgresql_role.app[0].name
}
` + tenantsConfig(prefix, 1)
	workspace := suite.At(server.loginURL(t, "ann", rolePassword, "")).Workspace(t).Config(config)
	workspace.Apply()

	server.exec(t, "", "DROP ROLE ann")
	workspace.Env["DATATIER_POSTGRESQL_URL"] = server.loginURL(t, "bob", rolePassword, "")
	workspace.Config(strings.NewReplacer(`["CONNECT"]`, `["CONNECT", "TEMP"]`, `["SELECT"]`,
		`["INSERT"]`, "password_wo_version = 1", "password_wo_version = 2").Replace(config))
	workspace.Apply().Says(`0 added, 3 changed, 0 destroyed`)
	server.execAs(t, prefix+"_app_0", prefix+"_0", "CREATE TEMP TABLE scratch ()")
	workspace.Destroy().Omits("Warning: PostgreSQL")
	expectNoTenants(t, server, prefix)
}

// The databases are made and imported rather than applied, which would only take longer.
func TestAccPostgreSQLTenant_fiveHundredDatabasesPlanWithinTheLimit(t *testing.T) {
	t.Parallel()
	const tenants = 500
	server := startCluster(t, pgsandbox.Options{Settings: []string{"autovacuum=off"}})
	strategy := ""
	if server.major(t) >= 15 {
		strategy = "STRATEGY file_copy"
	}
	session := openSession(t, server.adminURL(t))
	for i := range tenants {
		acctest.Must(t, session.Exec(t.Context(), fmt.Sprintf("CREATE DATABASE tenant_%d %s", i, strategy)).Close())
	}
	// With a limit of its own, the login is refused as soon as the provider exceeds it by more than the backends
	// that are just exiting.
	server.exec(t, "", "ALTER ROLE %s CONNECTION LIMIT %d", server.admin(t), 2*client.DefaultMaxConnections+1)

	workspace := server.suite().Workspace(t).Config(fmt.Sprintf(`
locals {
  tenants = toset([for i in range(%d) : "tenant_${i}"])
}

import {
  for_each = local.tenants
  to       = datatier_postgresql_schema.test[each.key]
  id       = "${each.key},public"
}

resource "datatier_postgresql_schema" "test" {
  for_each    = local.tenants
  database    = each.key
  name        = "public"
  description = "standard public schema"
}`, tenants))
	workspace.Succeed("plan", "-parallelism=50").Says(`500 to import, 0 to add, 0 to change`)
	if strings.Contains(server.server.Output(), "too many connections") {
		t.Error("the provider exceeded its limit")
	}
}

func TestAccPostgreSQLTenant_serversForceDestroyRemovesItInOneApply(t *testing.T) {
	t.Parallel()
	server, prefix := clusterSince16(t), acctest.Identifier()
	database, owner, app, other := prefix+"_0", prefix+"_owner_0", prefix+"_app_0", server.newDatabase(t)
	config := tenantsConfig(prefix, 1) + `
resource "datatier_postgresql_extension" "test" {
  database = datatier_postgresql_database.test[0].name
  name     = "hstore"
}`
	forced := fmt.Sprintf("provider \"datatier\" {\npostgresql {\nforce_destroy = [%q]\n}\n}\n", database)
	workspace := server.suite().Workspace(t).Config(config)
	workspace.Apply()
	server.exec(t, database, `GRANT CONNECT ON DATABASE %[3]s TO %[2]s;
		CREATE TABLE public.scratch (); ALTER TABLE public.scratch OWNER TO %[2]s;
		SET ROLE %[1]s; CREATE TABLE app.orders AS SELECT 1; CREATE TABLE public.tags AS SELECT 'a=>1'::hstore`,
		owner, app, other)

	workspace.Config("").Fail("plan").Says(`force_destroy = \["` + database + `"\]`)
	workspace.Config(forced+config).Fail("plan", "-replace=datatier_postgresql_database.test[0]").Says(`it holds 3 tables`)
	workspace.Config(forced).Apply().Says(`CONNECT on database ` + other).Omits("May Not Be Droppable")
	expectNoTenants(t, server, prefix)
}
