package postgresql_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/names"
)

const storeTables = `
	CREATE SCHEMA sales;
	CREATE TABLE sales.orders (id int PRIMARY KEY, tenant text, total numeric);
	CREATE TABLE sales."Line.Items" (id int PRIMARY KEY, note text);
	GRANT USAGE ON SCHEMA sales TO $APP;
	GRANT ALL ON ALL TABLES IN SCHEMA sales TO $APP`

// store is a database with two tables, none of it the administrator's. In what its
// methods take, $DB, $OWNER, $APP and $ADMIN stand for its name and those of the roles.
type store struct {
	t                    *testing.T
	server               *cluster
	database, owner, app string
}

func newStore(t *testing.T, server *cluster) store {
	t.Helper()
	s := store{t: t, server: server, owner: server.newRole(t), app: server.newRole(t), database: server.newDatabase(t)}
	s.exec("ALTER DATABASE $DB OWNER TO $OWNER; SET ROLE $OWNER;" + storeTables)
	return s
}

func (s store) fill(text string) string {
	return strings.NewReplacer("$DB", s.database, "$OWNER", s.owner, "$APP", s.app, "$ADMIN",
		s.server.admin(s.t)).Replace(text)
}

// exec runs statements as the superuser.
func (s store) exec(sql string) {
	s.t.Helper()
	s.server.exec(s.t, s.database, "%s", s.fill(sql))
}

// joinOwner makes the administrator a lasting member of the owner.
func (s store) joinOwner() {
	s.t.Helper()
	s.server.execAs(s.t, s.server.admin(s.t), "", "GRANT %s TO CURRENT_USER", s.owner)
}

func (s store) expect(want, sql string) {
	s.t.Helper()
	s.server.expect(s.t, s.fill(want), s.database, "%s", s.fill(sql))
}

// await repeats a query until it gives want.
func (s store) await(want, sql string) {
	s.t.Helper()
	acctest.Eventually(s.t, sql, func() error {
		if got := strings.Join(s.server.rows(s.t, s.database, "%s", s.fill(sql)), "; "); got != s.fill(want) {
			return fmt.Errorf("got %s, want %s", got, want)
		}
		return nil
	})
}

// session logs in as one of its roles, or as the superuser if that is empty.
func (s store) session(role string) func(sql string) error {
	s.t.Helper()
	conn := openSession(s.t, s.server.loginURL(s.t, role, rolePassword, s.database))
	return func(sql string) error { return conn.Exec(context.Background(), s.fill(sql)).Close() }
}

// resource writes a resource in the database. Its address is such as "policy.test".
func (s store) resource(address, arguments string) string {
	return s.block(address, "database = \"$DB\"\n"+arguments)
}

// block writes a resource that takes no database.
func (s store) block(address, arguments string) string {
	kind, name, _ := strings.Cut(address, ".")
	return s.fill(fmt.Sprintf("resource \"datatier_postgresql_%s\" %q {\n%s\n}\n", kind, name, arguments))
}

// workspace runs the provider as the administrator.
func (s store) workspace() *acctest.Workspace {
	return s.server.suite().Workspace(s.t)
}

// settlesForReader demands an empty plan from a login that has no right but CONNECT, and cannot write.
func (s store) settlesForReader(workspace *acctest.Workspace) acctest.Output {
	s.t.Helper()
	variable := names.PostgreSQL.Variable(names.DefaultServer, names.SettingURL)
	reader, login := s.server.newRole(s.t), workspace.Env[variable]
	s.exec("ALTER ROLE " + reader + " SET default_transaction_read_only = on")
	workspace.Env[variable] = s.server.loginURL(s.t, reader, rolePassword, "")
	defer func() { workspace.Env[variable] = login }()
	return workspace.Settled()
}

// objectCase is the smallest configuration of one type, for the tests that every type has.
type objectCase struct {
	store
	suite *acctest.Suite
	kind  string
	// config has the resource "test", and id is its key.
	config string
	id     []string
	// facts gives want while the object exists, and no row once drop has run.
	facts, want, drop string
	// unread are the attributes that an import cannot give.
	unread []string
}

func (c objectCase) address() string { return "datatier_postgresql_" + c.kind + ".test" }

func (c objectCase) check(want string) resource.TestCheckFunc {
	return c.server.check(c.t, c.fill(want), c.database, "%s", c.fill(c.facts))
}

func (c objectCase) basic() {
	id := make([]string, len(c.id))
	for i, part := range c.id {
		id[i] = c.fill(part)
	}
	byIdentity := acctest.IdentityImportStep(c.address())
	byIdentity.ExpectNonEmptyPlan = len(c.unread) > 0
	resource.Test(c.t, c.suite.TestCase(c.t, c.check(""),
		resource.TestStep{Config: c.config, Check: c.check(c.want)},
		c.suite.ImportStep(c.address(), c.unread...),
		byIdentity,
		acctest.ListStep("datatier_postgresql_"+c.kind, c.fill(`database = "$DB"`), id...),
	))
}

func (c objectCase) disappears() {
	resource.Test(c.t, c.suite.TestCase(c.t, c.check(""),
		acctest.DisappearsStep(c.config, c.address(), func(acctest.Attributes) error { return c.session("")(c.drop) })))
}

// expectLines demands that an action's progress has a line that matches each pattern.
func expectLines(t *testing.T, progress []string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !slices.ContainsFunc(progress, regexp.MustCompile(pattern).MatchString) {
			t.Errorf("nothing matches %q in %q", pattern, progress)
		}
	}
}

// invoke runs an action as the administrator, in the database. arguments are the members of a JSON object.
func (s store) invoke(action, arguments string) ([]string, error) {
	s.t.Helper()
	return s.server.suite().Invoke(s.t.Context(), s.t, "datatier_postgresql_"+action,
		s.fill(`{"database": "$DB", `+arguments+`}`))
}
