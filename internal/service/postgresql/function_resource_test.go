package postgresql_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLFunction_basic(t *testing.T) {
	t.Parallel()
	functionCase(t).basic()
}

func TestAccPostgreSQLFunction_disappears(t *testing.T) {
	t.Parallel()
	functionCase(t).disappears()
}

func functionCase(t *testing.T) objectCase {
	s := newStore(t, shared)
	return objectCase{
		store: s, suite: suite, kind: "function", id: []string{"$DB", "sales", "add up", "integer,character varying[]"},
		config: s.resource("function.test", `
  schema  = "sales"
  name    = "add up"
  returns = "integer"
  body    = "BEGIN RETURN n + cardinality($2); END"
  arg {
    name = "n"
    type = "integer"
  }
  arg {
    type = "character varying[]"
  }`),
		facts: `SELECT pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc WHERE proname = 'add up'`,
		want:  "n integer, character varying[]|integer", drop: `DROP FUNCTION sales."add up"`,
	}
}

func TestAccPostgreSQLFunction_changesInPlace(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec(`CREATE TYPE sales.mood AS ENUM ('calm'); ALTER DATABASE $DB SET search_path = sales;
		ALTER DEFAULT PRIVILEGES FOR ROLE $OWNER REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC`)
	// Everything in it is written otherwise than the server does.
	config := s.resource("function.test", `
  schema     = "sales"
  name       = "label"
  owner      = "$OWNER"
  returns    = "VARCHAR(20)"
  language   = "SQL"
  volatility = "stable"
  settings   = { Search_Path = "pg_catalog,My Schema", work_mem = "8MB" }
  body       = "begin atomic select prefix || m; end"
  arg {
    name = "m"
    type = "mood"
  }
  arg {
    name    = "prefix"
    type    = "varchar"
    default = "'is ' -- a comment"
  }`) + s.resource("function.overload", `
  schema   = "sales"
  name     = "label"
  language = "sql"
  body     = "SELECT 'it''s \\', a + b"
  arg {
    name = "a"
    type = "int"
  }
  arg {
    name = "note"
    type = "text"
    mode = "out"
  }
  arg {
    name = "b"
    type = "int8"
    mode = "INOUT"
  }`)
	const facts = "SELECT proowner::regrole, proconfig, prosecdef, proisstrict, proparallel, " +
		"procost, proacl FROM pg_proc WHERE proname = 'label' AND pronargdefaults = 1"
	workspace := s.workspace().Config(config)
	workspace.Apply()
	s.settlesForReader(workspace)
	s.expect(`is calm|it's \|3`, "SELECT label('calm'), * FROM label(1, 2)")
	s.expect(`$OWNER|{"search_path=pg_catalog, \"My Schema\"",work_mem=8MB}|f|f|u|100|{$OWNER=X/$OWNER}`, facts)

	s.exec(`ALTER FUNCTION label(mood, varchar) COST 7; GRANT EXECUTE ON FUNCTION label(mood, varchar) TO $APP;
		CREATE VIEW labels AS SELECT label('calm');
		CREATE OR REPLACE FUNCTION label(a int, OUT note text, INOUT b int8) LANGUAGE sql AS $$ SELECT 'by hand', b $$`)
	config = strings.NewReplacer("'is '", "'was '", `, work_mem = "8MB"`, "", `volatility = "stable"`,
		"security_definer = true\nstrict = true\nparallel = \"SAFE\"").Replace(config)
	workspace.Config(config).Apply().Says(`0 added, 2 changed, 0 destroyed`)
	s.expect(`was calm|it's \|3`, "SELECT label('calm'), * FROM label(1, 2)")
	s.expect(`$OWNER|{"search_path=pg_catalog, \"My Schema\""}|t|t|s|7|{$OWNER=X/$OWNER,$APP=X/$OWNER}`, facts)

	workspace.Config(strings.NewReplacer(`"int"`, `"INTEGER"`, "VARCHAR(20)", "character varying").
		Replace(config)).Settled()
	workspace.Config(strings.NewReplacer(`name = "a"`, `name = "c"`, "VARCHAR(20)", "text").Replace(config)).
		Succeed("plan").Says(`2 to add, 0 to change, 2 to destroy`)
	workspace.Config(config).Fail("destroy").Says(`view labels depends on function`, `drop_cascade`)
}

func TestAccPostgreSQLFunction_adoption(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("SET ROLE $OWNER; CREATE FUNCTION sales.twice(int) RETURNS int LANGUAGE sql AS 'SELECT $1 + 2'")
	config := func(arguments string) string {
		return s.resource("function.test", arguments+`
  schema   = "sales"
  name     = "twice"
  returns  = "int4"
  language = "sql"
  body     = "SELECT $1 * 2"
  arg { type = "int4" }`)
	}
	workspace := s.workspace()
	workspace.Config(config("")).Fail("apply").Says(`already exists`, s.fill(`id = "$DB,sales,twice,integer"`))
	workspace.Config(config("") + acctest.ImportBlock("datatier_postgresql_function.test", s.fill("$DB,sales,twice,int"))).
		Succeed("plan").Says(`1 to import, 0 to add, 1 to change, 0 to destroy`)
	workspace.Config(config("adopt_existing = true")).Apply()
	s.expect("10", "SELECT sales.twice(5)")
}
