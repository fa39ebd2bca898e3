package postgresql_test

import (
	"testing"
)

func TestAccPostgreSQLForeignServer_basic(t *testing.T) {
	t.Parallel()
	foreignServerCase(t).basic()
}

func TestAccPostgreSQLForeignServer_disappears(t *testing.T) {
	t.Parallel()
	foreignServerCase(t).disappears()
}

const foreignServerFacts = "SELECT srvname, srvowner::regrole, srvtype, srvversion, srvoptions FROM pg_foreign_server"

// newForeignStore has a wrapper that the administrator and the owner may use.
func newForeignStore(t *testing.T) store {
	t.Helper()
	s := newStore(t, shared)
	s.exec("CREATE EXTENSION postgres_fdw; GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO $ADMIN, $OWNER")
	return s
}

func foreignServerCase(t *testing.T) objectCase {
	s := newForeignStore(t)
	return objectCase{
		store: s, suite: suite, kind: "foreign_server", config: s.resource("foreign_server.test",
			"name = \"Old Shop\"\nfdw_name = \"postgres_fdw\""), id: []string{"$DB", "Old Shop"},
		facts: foreignServerFacts, want: "Old Shop|$ADMIN|||", drop: `DROP SERVER "Old Shop"`,
	}
}

func TestAccPostgreSQLForeignServer_changesInPlace(t *testing.T) {
	t.Parallel()
	s := newForeignStore(t)
	config := func(arguments string) string {
		return s.resource("foreign_server.test", "name = \"archive\"\nfdw_name = \"postgres_fdw\"\n"+arguments)
	}
	workspace := s.workspace().
		Config(config("type = \"pg\"\nversion = \"9\"\n" + `options = { dbname = "it's=1", fetch_size = 5 }`))
	workspace.Apply()
	s.expect("archive|$ADMIN|pg|9|{dbname=it's=1,fetch_size=5}", foreignServerFacts)
	s.settlesForReader(workspace)

	s.exec("ALTER SERVER archive OPTIONS (ADD updatable 'false'); CREATE FOREIGN TABLE sales.old () SERVER archive")
	workspace.Config(config("type = \"pg\"\nowner = \"$OWNER\"\n" + `options = { dbname = "old", sslmode = "require" }`)).
		Apply().Says(`0 added, 1 changed, 0 destroyed`)
	s.expect("archive|$OWNER|pg||{dbname=old,sslmode=require}", foreignServerFacts)
	workspace.Config(config("")).Fail("apply").Says(`must be replaced`, `foreign table sales.old depends on server`)

	workspace.Config(config("type = \"pg\"\ndrop_cascade = true")).Apply()
	workspace.Destroy()
	s.expect("", foreignServerFacts)
}
