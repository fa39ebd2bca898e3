package postgresql_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/postgresql"
)

const (
	roleAddress = "datatier_postgresql_role.test"
	roleFlags   = `SELECT rolcanlogin, rolsuper, rolcreatedb, rolcreaterole, rolinherit, rolreplication,
		rolbypassrls, rolconnlimit FROM pg_roles WHERE rolname = '%s'`
	roleConfig = `SELECT unnest(rolconfig) FROM pg_roles WHERE rolname = '%s' ORDER BY 1`
)

func TestAccPostgreSQLRole_basic(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, testAccCheckRoleDestroy(t),
		resource.TestStep{
			Config: testAccRoleConfig(name, ""), Check: shared.check(t, "f|f|f|f|t|f|f|-1", "", roleFlags, name),
		},
		suite.ImportStep(roleAddress),
		acctest.IdentityImportStep(roleAddress),
		acctest.ListStep("datatier_postgresql_role", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccPostgreSQLRole_disappears(t *testing.T) {
	name := acctest.Identifier()
	suite.ParallelTest(t, testAccCheckRoleDestroy(t),
		acctest.DisappearsStep(testAccRoleConfig(name, ""), roleAddress, func(acctest.Attributes) error {
			return shared.try(t, "", "", "DROP ROLE %s", name)
		}),
	)
}

func TestAccPostgreSQLRole_update(t *testing.T) {
	name, first, second := acctest.Identifier(), shared.newRole(t), shared.newRole(t)
	details := `SELECT shobj_description(oid, 'pg_authid'), (SELECT string_agg(roleid::regrole::text, ',')
		FROM pg_auth_members WHERE member = r.oid) FROM pg_roles r WHERE rolname = '%s'`
	suite.ParallelTest(t, testAccCheckRoleDestroy(t),
		resource.TestStep{
			Config: testAccRoleConfig(name, fmt.Sprintf(`
  login             = true
  create_database   = true
  create_role       = true
  inherit           = false
  connection_limit  = 3
  description       = "it's \\ mine"
  roles             = [%[1]q]
  assume_role       = %[1]q
  search_path       = []
  statement_timeout = "1m30s"
  idle_in_transaction_session_timeout = "1500ms"`, first)),
			Check: resource.ComposeTestCheckFunc(
				shared.check(t, "t|f|t|t|f|f|f|3", "", roleFlags, name),
				shared.check(t, `it's \ mine|`+first, "", details, name),
				shared.check(t, `idle_in_transaction_session_timeout=1500ms; role=`+first+`; search_path=""; statement_timeout=90s`,
					"", roleConfig, name),
			),
		},
		acctest.IdentityImportStep(roleAddress),
		resource.TestStep{
			Config:           testAccRoleConfig(name, fmt.Sprintf("roles = [%q]", second)),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, roleAddress),
			Check: resource.ComposeTestCheckFunc(
				shared.check(t, "f|f|f|f|t|f|f|-1", "", roleFlags, name),
				shared.check(t, "|"+second, "", details, name),
				shared.check(t, "", "", roleConfig, name),
			),
		},
	)
}

func TestAccPostgreSQLRole_quotingAndTimeZoneAreNoDrift(t *testing.T) {
	t.Parallel()
	name := acctest.Identifier()
	settings := "search_path = [\"$user\", \"my-app\", \"public\"]\nvalid_until = \"2031-01-01T02:00:00+02:00\"\n"
	workspace := suite.Workspace(t).Config(testAccRoleConfig(name, settings))
	workspace.Apply()
	shared.expect(t, "t", "", "SELECT rolvaliduntil = '2031-01-01T00:00:00Z' FROM pg_roles WHERE rolname = '%s'", name)

	shared.exec(t, "", "ALTER ROLE %s SET statement_timeout = '12s'", name)
	workspace.Settled()
	workspace.Config(testAccRoleConfig(name, settings+`statement_timeout = "30s"`)).Apply()
	shared.exec(t, "", "ALTER ROLE %s SET statement_timeout = '12s'", name)
	workspace.Apply().Says(`"12s" -> "30s"`).Omits("search_path", "valid_until")
	shared.expect(t, `search_path="$user", "my-app", public; statement_timeout=30s`, "", roleConfig, name)
	workspace.Destroy()
}

func TestAccPostgreSQLRole_passwordStaysOutOfLogAndState(t *testing.T) {
	t.Parallel()
	server, name := startCluster(t, pgsandbox.Options{Settings: []string{"log_statement=all"}}), acctest.Name()
	workspace := server.suite().Workspace(t)
	apply := func(password string, version int, more string) {
		t.Helper()
		workspace.Config(testAccRoleConfig(name, fmt.Sprintf("login = true\npassword_wo = %s\npassword_wo_version = %d\n%s",
			acctest.Quote(password), version, more))).Apply()
		acctest.Must(t, run(server.loginURL(t, name, password, ""), "SELECT"))
	}

	apply("first-"+acctest.Password, 1, "")
	apply("second-"+acctest.Password, 2, "")
	if run(server.loginURL(t, name, "first-"+acctest.Password, ""), "SELECT") == nil {
		t.Error("the first password still works")
	}

	// Only a password that arrives as text is hashed by the server's own choice.
	server.exec(t, "", "ALTER ROLE %s SET password_encryption = md5", server.admin(t))
	workspace.Config(testAccRoleConfig(name, `password_wo = "pä-as-text"
		password_wo_version   = 3
		send_password_as_text = true`)).Apply()
	if log := server.server.Output(); !strings.Contains(log, "EXECUTE") || strings.Contains(log, "SCRAM-SHA-256$") ||
		strings.Contains(log+workspace.Read("terraform.tfstate"), "pä") {
		t.Error("the log lacks the statements, or it or the state has a password")
	}
	server.expect(t, "t", "",
		"SELECT rolpassword = 'md5' || md5('pä-as-text' || rolname) FROM pg_authid WHERE rolname = '%s'", name)
}

func TestAccPostgreSQLRole_superuserSeesPasswordDrift(t *testing.T) {
	t.Parallel()
	name := acctest.Identifier()
	config := "login = true\nsuperuser = true\nreplication = true\nbypass_row_level_security = true\n" +
		"password_wo = \"ours\"\npassword_wo_version = 1\n"
	workspace := superuserSuite.Workspace(t).Config(testAccRoleConfig(name, config))
	workspace.Apply()
	shared.expect(t, "t|t|f|f|t|t|t|-1", "", roleFlags, name)

	shared.exec(t, "", "ALTER ROLE %s PASSWORD 'rotated'", name)
	workspace.Apply().Says(`password_set_at`, `1 changed`)
	acctest.Must(t, run(shared.loginURL(t, name, "ours", ""), "SELECT"))

	workspace.Config(testAccRoleConfig(name, config+"ignore_password_drift = true")).Apply()
	shared.exec(t, "", "ALTER ROLE %s PASSWORD 'rotated'", name)
	workspace.Settled()
	acctest.Must(t, run(shared.loginURL(t, name, "rotated", ""), "SELECT"))
	workspace.Destroy()
}

func TestAccPostgreSQLRole_dropNamesOrReassignsWhatItOwns(t *testing.T) {
	t.Parallel()
	name, heir, owner := acctest.Identifier(), shared.newRole(t), shared.newRole(t)
	databases := []string{shared.newDatabase(t), shared.newDatabase(t)}
	workspace := suite.Workspace(t).
		Config(testAccRoleConfig(name, fmt.Sprintf("login = true\npassword = %q", rolePassword)))
	workspace.Apply()
	for _, database := range databases {
		shared.exec(t, database, `CREATE SCHEMA app AUTHORIZATION %[2]s; GRANT CONNECT ON DATABASE %[3]s TO %[1]s;
			SET ROLE %[2]s; CREATE TABLE app.orders ();
			GRANT USAGE ON SCHEMA app TO %[1]s; GRANT SELECT ON app.orders TO %[1]s;
			ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO %[1]s`, name, owner, database)
	}
	shared.exec(t, databases[0], "CREATE TABLE app.findings AS SELECT 42 AS n; ALTER TABLE app.findings OWNER TO %s", name)
	session := openSession(t, shared.loginURL(t, name, rolePassword, ""))

	owns := `it owns table app.findings in database "` + databases[0] + `"`
	workspace.Succeed("plan", "-destroy").Says(`Role May Not Be Droppable`, owns).Omits(databases[1])
	workspace.Fail("destroy").Says(`Unable to Delete.*`+owns, `reassign_owned_to`)
	acctest.Must(t, session.Ping(t.Context()))

	workspace.Config(testAccRoleConfig(name, fmt.Sprintf("login = true\nreassign_owned_to = %q", heir))).Apply()
	workspace.Destroy().Omits("May Not Be Droppable").Says(`CONNECT on database `+databases[1],
		`SELECT on table app.orders in database "`+databases[1]+`"`, `default privileges on new relations`)
	shared.expect(t, "", "", roleFlags, name)
	shared.expect(t, "42|"+heir, databases[0],
		"SELECT n, tableowner FROM app.findings, pg_tables WHERE tablename = 'findings'")
	if session.Ping(t.Context()) == nil {
		t.Error("the dropped role's session still works")
	}
}

// Two roles take turns: each apply gives a new password to the one that is not in use.
func TestAccPostgreSQLRole_rotationWithoutDowntime(t *testing.T) {
	t.Parallel()
	prefix := acctest.Identifier()
	workspace := suite.Workspace(t).Config(fmt.Sprintf(`
variable "generation" {
  type = number
}

resource "datatier_postgresql_role" "test" {
  count               = 2
  name                = "%s_${count.index}"
  login               = true
  password_wo         = "password-${var.generation}"
  password_wo_version = floor((var.generation + 2 - count.index) / 2)
}`, prefix))
	var current atomic.Value
	rotate := func(generation int) {
		workspace.Apply(fmt.Sprint("-var=generation=", generation))
		current.Store(shared.loginURL(t, fmt.Sprint(prefix, "_", generation%2), fmt.Sprint("password-", generation), ""))
	}

	rotate(0)
	first := current.Load()
	stop := keepTrying(t, func() error { return run(fmt.Sprint(current.Load()), "SELECT") })
	rotate(1)
	rotate(2)
	stop()
	if run(fmt.Sprint(first), "SELECT") == nil {
		t.Error("the first password still works")
	}
	workspace.Destroy("-var=generation=2")
}

// keepTrying repeats attempt, which must never fail, until the function that it returns is called.
func keepTrying(t *testing.T, attempt func() error) (stop func()) {
	t.Helper()
	ticker, done := time.NewTicker(20*time.Millisecond), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for finished := false; !finished; {
			select {
			case <-done:
				finished = true
			case <-ticker.C:
			}
			if err := attempt(); err != nil {
				t.Errorf("a client was refused: %v", err)
				return
			}
		}
	})
	stop = sync.OnceFunc(func() {
		close(done)
		running.Wait()
		ticker.Stop()
	})
	t.Cleanup(stop)
	return stop
}

func testAccCheckRoleDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_postgresql_role", func(attributes acctest.Attributes) error {
		_, err := service.FindRole(t.Context(), shared.client(t), attributes["name"])
		return err
	})
}

func testAccRoleConfig(name, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_postgresql_role" "test" {
  name = %[1]q
  %[2]s
}
`, name, arguments)
}

func TestAccPostgreSQLRole_newNameIsRefusedAtPlanWhileItOwnsObjects(t *testing.T) {
	t.Parallel()
	name, database := acctest.Identifier(), shared.newDatabase(t)
	role := func(label, suffix, arguments string) string {
		return fmt.Sprintf("resource \"datatier_postgresql_role\" %q {\nname = %q\n%s\n}\n", label, name+suffix, arguments)
	}
	workspace := superuserSuite.Workspace(t).Config(role("old", "", ""))
	workspace.Apply()
	shared.exec(t, database, `CREATE TABLE orders (); ALTER TABLE orders OWNER TO %s;
		CREATE POLICY own ON orders TO %[1]s USING (true)`, name)
	workspace.Config(role("old", "_2", "")).Fail("plan").Says(`owns: 1; policies that name it: 1`, `as another resource`)

	workspace.Config(role("old", "", `reassign_owned_to = "`+name+`_2"`) + role("new", "_2", "")).Apply()
	shared.exec(t, database, "ALTER POLICY own ON orders TO %s_2", name)
	workspace.Config(role("new", "_2", "")).Apply()
	shared.expect(t, name+"_2", database, "SELECT tableowner FROM pg_tables WHERE tablename = 'orders'")
	shared.exec(t, database, "DROP TABLE orders")
	workspace.Destroy()
}
