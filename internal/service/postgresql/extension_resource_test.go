package postgresql_test

import (
	"fmt"
	"testing"
)

func TestAccPostgreSQLExtension_basic(t *testing.T) {
	t.Parallel()
	extensionCase(t).basic()
}

func TestAccPostgreSQLExtension_disappears(t *testing.T) {
	t.Parallel()
	extensionCase(t).disappears()
}

const extensionFacts = "SELECT extname, extversion, extnamespace::regnamespace FROM pg_extension " +
	"WHERE extname <> 'plpgsql' ORDER BY 1"

func extensionCase(t *testing.T) objectCase {
	s := newStore(t, shared)
	return objectCase{
		store: s, suite: suite, kind: "extension", config: s.resource("extension.test", `name = "hstore"`),
		id:    []string{"$DB", "hstore"},
		facts: extensionFacts, want: "hstore|1.8|public", drop: "DROP EXTENSION hstore",
	}
}

func TestAccPostgreSQLExtension_versionAndDependents(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	config := func(arguments string) string {
		return s.resource("extension.test", "name = \"hstore\"\nschema = \"sales\"\n"+arguments)
	}
	workspace := s.workspace()
	workspace.Config(s.resource("extension.test", `name = "postgres_fdw"`)).Fail("apply").
		Says(`not trusted takes a superuser`)
	workspace.Config(config(`version = "1.4"`)).Apply()
	s.expect("hstore|1.4|sales", extensionFacts)
	s.settlesForReader(workspace)

	s.exec("ALTER TABLE sales.orders ADD tags sales.hstore")
	workspace.Config(config(`version = "1.8"`)).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	workspace.Fail("destroy").Says(`column tags of table sales.orders depends on`, `drop_cascade = true`)
	s.expect("hstore|1.8|sales", extensionFacts)

	workspace.Config(config(`drop_cascade = true`)).Apply()
	// The column goes with no further consent, as its table has no rows.
	workspace.Destroy()
	s.expect("", extensionFacts)
}

func TestAccPostgreSQLExtension_cascadeAndMove(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	config := func(schema string) string {
		return s.resource("extension.test",
			fmt.Sprintf("name = \"earthdistance\"\ncreate_cascade = true\nschema = %q", schema))
	}
	workspace := superuserSuite.Workspace(t)
	workspace.Config(config("public")).Apply()
	s.expect("cube; earthdistance", "SELECT extname FROM pg_extension WHERE extname <> 'plpgsql' ORDER BY 1")
	workspace.Config(config("sales")).Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("sales", "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'earthdistance'")
}
