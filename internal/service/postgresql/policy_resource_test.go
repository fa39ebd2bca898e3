package postgresql_test

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLPolicy_basic(t *testing.T) {
	t.Parallel()
	policyCase(t).basic()
}

func TestAccPostgreSQLPolicy_disappears(t *testing.T) {
	t.Parallel()
	policyCase(t).disappears()
}

const policyFacts = "SELECT policyname, cmd, permissive, roles, qual, with_check FROM pg_policies"

func policyCase(t *testing.T) objectCase {
	s := newStore(t, shared)
	return objectCase{
		store: s, suite: suite, kind: "policy", id: []string{"$DB", "sales", "Line.Items", `"all", of them`},
		config: s.resource("policy.test", `
  schema = "sales"
  table  = "Line.Items"
  name   = "\"all\", of them"
  using  = "(id > 0)"`),
		facts: policyFacts, want: `"all", of them|ALL|PERMISSIVE|{public}|(id > 0)|`, drop: `DROP TABLE sales."Line.Items"`,
	}
}

func TestAccPostgreSQLPolicy_limitsRows(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("INSERT INTO sales.orders VALUES (1, 'a'), (2, 'b'), (3, 'c')")
	config := func(arguments string) string {
		const table = "schema = \"sales\"\ntable = \"orders\"\n"
		return s.resource("policy.test", table+"name = \"tenant\"\n"+arguments) + s.resource("row_security.test", table)
	}
	const visible = "SET ROLE $APP; SELECT id FROM sales.orders ORDER BY id"
	workspace := s.workspace().Config(config(`
  roles      = ["$APP", "$OWNER"]
  using      = "tenant in ('a','b') -- the first two"
  with_check = "id<10"`))
	workspace.Apply()
	s.settlesForReader(workspace)
	s.expect("1; 2", visible)
	acctest.ExpectError(t, s.session(s.app)("INSERT INTO sales.orders VALUES (10, 'a')"), "violates row-level security")

	s.exec("ALTER POLICY tenant ON sales.orders USING (true); COMMENT ON POLICY tenant ON sales.orders IS 'kept'")
	workspace.Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("1; 2", visible)
	s.expect("kept", "SELECT obj_description(oid, 'pg_policy') FROM pg_policy")

	workspace.Config(config("command = \"select\"\npermissive = false\nusing = \"id=3\"")).Apply().
		Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("tenant|SELECT|RESTRICTIVE|{public}|(id = 3)|", policyFacts)
	workspace.Destroy().Says(`Row Security Will Be Off`, `Restrictive Policy Will Be Dropped`, `table "sales.orders"`)
	s.expect("1; 2; 3", visible)
}
