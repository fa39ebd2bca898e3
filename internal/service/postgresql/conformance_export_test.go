package postgresql_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/export"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

// messyObjects have no tables, which no resource could make again.
const messyObjects = `
	CREATE SCHEMA "Sales 100%" AUTHORIZATION "shop owner"; GRANT USAGE, CREATE ON SCHEMA "Sales 100%" TO "-app's";
	CREATE EXTENSION earthdistance CASCADE; CREATE EXTENSION postgres_fdw;
	CREATE EXTENSION dblink; CREATE SERVER link FOREIGN DATA WRAPPER dblink_fdw;
	GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO "shop owner";
	GRANT EXECUTE ON FUNCTION pg_ls_waldir() TO readers; GRANT SELECT (rolname) ON pg_authid TO readers;
	SET ROLE "shop owner";
	CREATE SERVER "old, shop" FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'it''s ${old}');
	CREATE USER MAPPING FOR "-app's" SERVER "old, shop" OPTIONS (user 'reader', password 'mapped');
	CREATE FUNCTION "Sales 100%".z_rate() RETURNS public.cube RETURN public.cube(1);
	REVOKE EXECUTE ON FUNCTION "Sales 100%".z_rate FROM PUBLIC;
	CREATE FUNCTION "Sales 100%".a_price() RETURNS text RETURN "Sales 100%".z_rate()::text;
	ALTER DEFAULT PRIVILEGES IN SCHEMA "Sales 100%" GRANT EXECUTE ON FUNCTIONS TO readers;
	CREATE PUBLICATION feed WITH (publish = 'insert');
	RESET ROLE`

// messyExport takes all of a server. What it cannot express is in databases that outlast the case.
func messyExport(t *testing.T) conformance.ExportCase {
	server := startCluster(t, pgsandbox.Options{HBA: []string{"host rdsadmin all " + sandbox.Host + "/32 reject"}})
	for _, statement := range []string{
		`CREATE ROLE rds_superuser; CREATE ROLE rdsadmin IN ROLE rds_superuser; ALTER ROLE rdsadmin SET work_mem = '1MB';
		CREATE FUNCTION noop() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END'; ALTER EXTENSION plpgsql ADD FUNCTION noop;
		CREATE EVENT TRIGGER audit ON sql_drop EXECUTE FUNCTION noop(); CREATE PROCEDURE tidy() LANGUAGE sql AS 'SELECT';
		REVOKE EXECUTE ON FUNCTION pg_sleep FROM PUBLIC; ALTER DATABASE postgres SET app.jwt_secret = 'example-only';
		ALTER ROLE ALL SET lock_timeout = '1h'`,
		`CREATE DATABASE rdsadmin OWNER rdsadmin`,
		`CREATE ROLE "shop owner"; CREATE ROLE readers NOINHERIT; COMMENT ON ROLE readers IS '` + looseJSON + `';
		CREATE ROLE "-app's" LOGIN PASSWORD 'example-only' VALID UNTIL '2099-01-01' IN ROLE readers, rds_superuser;
		ALTER ROLE "-app's" SET role = readers; ALTER ROLE "-app's" SET work_mem = '8MB'`,
		`CREATE DATABASE "Shop, ""EU""" OWNER "shop owner"`,
		`REVOKE ALL ON DATABASE "Shop, ""EU""" FROM PUBLIC; GRANT CONNECT ON DATABASE "Shop, ""EU""" TO readers;
		ALTER DATABASE "Shop, ""EU""" SET timezone = 'Europe/Berlin'`,
	} {
		server.exec(t, "", "%s", statement)
	}
	server.exec(t, awkwardDatabase, "%s", messyObjects)

	return conformance.ExportCase{
		Suite: server.superuser,
		Dump: func(t testing.TB) string {
			if server.rows(t, "", "SELECT count(*) FROM pg_roles WHERE oid >= 16384 AND rolname !~ '^rds'")[0] == "0" {
				return ""
			}
			return strings.Join(slices.Sorted(slices.Values(dumpAll(t, server, "--exclude-database=rdsadmin"))), "\n")
		},
		Remove: func(t testing.TB) {
			server.exec(t, "", `DROP DATABASE "Shop, ""EU""" WITH (FORCE)`)
			server.exec(t, "", `DROP ROLE "shop owner", readers, "-app's"`)
		},
		Has: []string{
			`owner = datatier_postgresql_role.shop_owner.name`, `objects = \["pg_ls_waldir\(\)"\]`, `password_wo = var\.`,
			`fdw_name = "dblink_fdw"[^}]* depends_on = \[[^\]]*datatier_postgresql_extension\.\w*dblink`,
		},
		LeftOut: []string{
			`event trigger "audit" in database "postgres"`, `procedure public.tidy\(\)`, `public on function pg_sleep`,
			`app.jwt_secret in database "postgres"`, `lock_timeout for all roles`,
		},
		Variables: map[string]string{"password": "mapped"},
	}
}

func TestAccPostgreSQL_listingsNameWhatTheyCannotReach(t *testing.T) {
	t.Parallel()
	server := startCluster(t,
		pgsandbox.Options{HBA: []string{"host barred,cloudsqladmin all " + sandbox.Host + "/32 reject"}})
	for _, database := range []string{"barred", "cloudsqladmin", "private", "shop"} {
		server.exec(t, "", "CREATE DATABASE %s", database)
	}
	server.exec(t, "shop", `CREATE SCHEMA sales; REVOKE CONNECT ON DATABASE private FROM PUBLIC; CREATE ROLE cloudsqlagent;
		CREATE ROLE lead; GRANT USAGE ON SCHEMA sales TO lead WITH GRANT OPTION; GRANT CREATE ON SCHEMA sales TO lead`)
	files, summary := server.suite().Export(t, export.Options{})
	acctest.NewOutput(t, files["postgresql.tf"]).Says(`name = "sales"`).Omits("cloudsql")
	summary.Says(`inside database "barred": pg_hba.conf rejects`, `inside database "private": the login lacks CONNECT`,
		`grant option of role "lead" for USAGE on schema "sales"`).Omits("cloudsql")

	server.exec(t, "", `CREATE ROLE cloudsqlsuperuser ROLE cloudsqlagent; CREATE ROLE watchers ROLE cloudsqlagent;
		CREATE ROLE staff ROLE lead; CREATE ROLE mixed ROLE lead, cloudsqlagent; GRANT pg_monitor TO cloudsqlsuperuser`)
	files, summary = server.suite().Export(t, export.Options{AccessPolicies: true})
	acctest.NewOutput(t, files["postgresql.tf"]).Says(`role_members" "staff"`, `role_membership" "mixed_lead"`).
		SaysOnce("datatier_postgresql_role_members\"").Omits("cloudsql")
	summary.Says(`member list of the role "mixed": a cloud service's own role is a member`).
		Omits("cloudsql", "watchers", "grant option of role")

	if !acctest.OnOpenTofu() {
		workspace := server.suite().Workspace(t).Config("")
		acctest.Must(t, workspace.Write("all.tfquery.hcl", `list "datatier_postgresql_schema" "all" { provider = datatier }`))
		workspace.Succeed("query").Says(`shop,sales`, `inside database "barred"`).SaysOnce("Objects Left Out")
		acctest.Must(t,
			workspace.Write("all.tfquery.hcl", `list "datatier_postgresql_access_policy" "all" { provider = datatier }`))
		workspace.Succeed("query").Says(`database=shop`, `inside database "barred"`, `inside database "private"`)
	}
}

func TestAccPostgreSQL_listingsLeaveOutADatabaseWhoseDropWasInterrupted(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	server.exec(t, "", "CREATE DATABASE doomed")
	server.exec(t, "", `CREATE ROLE app; GRANT CREATE ON DATABASE doomed TO app; ALTER DATABASE doomed SET work_mem = '8MB';
		ALTER ROLE app SET lock_timeout = '1s'; UPDATE pg_database SET datconnlimit = -2 WHERE datname = 'doomed'`)
	files, summary := server.superuser.Export(t, export.Options{})
	acctest.NewOutput(t, files["postgresql.tf"]).Says("lock_timeout").Omits("doomed")
	summary.Says(`the database "doomed": its DROP DATABASE`).SaysOnce("doomed")

	server.superuser.Workspace(t).Config(`
data "datatier_postgresql_databases" "all" { include_built_in = true }
output "names" { value = data.datatier_postgresql_databases.all.names }`).Succeed("plan").Says("template1").Omits("doomed")
}

// Locks on a catalog stop the listing in two databases, after the first has given its results.
func TestAccPostgreSQL_listingOutlastsADroppedDatabaseAndAnEndedSession(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	for _, database := range []string{"a", "dropped", "ended"} {
		server.exec(t, "", "CREATE DATABASE %s", database)
		server.exec(t, database, "CREATE PUBLICATION of_%s", database)
	}
	for _, database := range []string{"dropped", "ended"} {
		_, err := openSession(t, server.loginURL(t, "", "", database)).Exec(t.Context(), "BEGIN; LOCK pg_publication").ReadAll()
		acctest.Must(t, err)
	}
	onceStoppedIn := func(database, statement string) error {
		return sandbox.Await(t.Context(), "the listing to stop", func(context.Context) error {
			waiting, err := query(server.url(t), "SELECT FROM pg_stat_activity WHERE datname = '"+database+
				"' AND wait_event_type = 'Lock' AND application_name = 'terraform-provider-datatier'")
			if len(waiting) == 0 {
				return cmp.Or(err, errors.New("it does not wait for a lock"))
			}
			return run(server.url(t), statement)
		})
	}
	var others errgroup.Group
	others.Go(func() error {
		return errors.Join(onceStoppedIn("dropped", "DROP DATABASE dropped WITH (FORCE)"),
			onceStoppedIn("ended", "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'ended'"))
	})

	files, _ := server.superuser.Export(t, export.Options{})
	acctest.Must(t, others.Wait())
	acctest.NewOutput(t, files["postgresql.tf"]).SaysOnce(`= "of_a"`).SaysOnce(`= "of_ended"`)
}

func TestAccPostgreSQL_listingsNameWhatTheyCannotExpress(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	server.exec(t, "", "CREATE DATABASE shop")
	server.exec(t, "", "CREATE DATABASE bare")
	server.exec(t, "shop", `CREATE ROLE lead; CREATE ROLE staff ROLE lead; CREATE SCHEMA sales AUTHORIZATION lead;
		CREATE EXTENSION postgres_fdw; CREATE EXTENSION hstore; CREATE SERVER old FOREIGN DATA WRAPPER postgres_fdw;
		CREATE USER MAPPING FOR staff SERVER old OPTIONS (password 'example-only', password_required 'false');
		CREATE FUNCTION one() RETURNS int RETURN 1; CREATE PUBLICATION feed;
		CREATE TABLE orders (id serial); CREATE POLICY own ON orders USING (true); CREATE TYPE span AS RANGE (subtype = int)`)
	_, summary := server.superuser.Export(t, export.Options{})
	summary.Omits("comment", "revocation", "grantor", `schema "public"`, "may be a secret")

	server.exec(t, "bare", "DROP SCHEMA public")
	server.exec(t, "shop", `REVOKE CREATE ON SCHEMA sales FROM lead; REVOKE TRUNCATE ON orders FROM current_user;
		ALTER DATABASE shop OWNER TO lead; REVOKE TEMPORARY ON DATABASE shop FROM lead;
		ALTER SCHEMA public OWNER TO lead; COMMENT ON SCHEMA public IS NULL;
		COMMENT ON FUNCTION one IS 'a'; COMMENT ON EXTENSION hstore IS 'a'; COMMENT ON SERVER old IS 'a';
		COMMENT ON PUBLICATION feed IS 'a'; COMMENT ON POLICY own ON orders IS 'a';
		CREATE ROLE intern; GRANT staff TO lead WITH ADMIN OPTION; GRANT staff TO intern GRANTED BY lead;
		CREATE USER MAPPING FOR lead SERVER old OPTIONS (sslpassword 'hunter2');
		CREATE SERVER keyed FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'shop password=hunter2');
		ALTER ROLE lead SET app.hook = 'https://ann:hunter2@localhost/'; ALTER ROLE lead SET app.link = 'password=hunter2'`)
	files, summary := server.superuser.Export(t, export.Options{})
	acctest.NewOutput(t, files["postgresql.tf"]).Says(`password_required`).Omits("hunter2")
	summary.Says(
		`user mapping of "lead" for "old" in database "shop": its option sslpassword`, `foreign server "keyed"`,
		`setting app.hook of role "lead"`, `setting app.link of role "lead"`,
		`revocation of CREATE on schema "sales" in database "shop" from its owner "lead"`,
		`revocation of TEMPORARY on database "shop" from`, `revocation of TRUNCATE on table "public.orders"`,
		`changed owner of the schema "public" in database "shop"`, `changed comment of the schema "public" in database "shop"`,
		`removal or renaming of the schema "public" in database "bare"`,
		`comment on function public.one\(\)`, `comment on extension hstore`, `comment on server old`,
		`comment on publication feed`, `comment on policy own`, `grantor "lead" of the membership of "intern" in "staff"`,
	).Omits("hunter2")

	if !acctest.OnOpenTofu() {
		workspace := server.superuser.Workspace(t).Config("")
		acctest.Must(t, workspace.Write("all.tfquery.hcl", `
			list "datatier_postgresql_user_mapping" "all" { provider = datatier }
			list "datatier_postgresql_foreign_server" "all" { provider = datatier }
			list "datatier_postgresql_setting" "all" { provider = datatier }`))
		workspace.Succeed("query").Says(`shop,old,staff`, `may be a secret`).Omits(`shop,old,lead`, `shop,keyed`, `name=app`)
	}
}
