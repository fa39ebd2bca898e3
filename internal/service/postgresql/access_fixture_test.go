package postgresql_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

const vaultObjects = `
	CREATE SCHEMA sales;
	CREATE TABLE sales.orders (id serial, total int);
	CREATE TABLE sales.notes (id int, "the text" text);
	CREATE TABLE sales.cards (id int, number text) PARTITION BY LIST (id);
	CREATE TABLE sales.cards_1 PARTITION OF sales.cards FOR VALUES IN (1);
	CREATE TYPE sales.mood AS ENUM ('calm');
	CREATE FUNCTION sales.total(sales.mood) RETURNS int RETURN 1;
	CREATE PROCEDURE sales.tidy() LANGUAGE sql AS 'SELECT'`

// allRights has a row for each role's privilege in a database, whoever granted it. "*" is the grant option.
// It leaves out owners, and the administrator.
const allRights = `
	SELECT concat_ws(' ', coalesce(rolname, 'public'), name, privilege_type || CASE WHEN bool_or(is_grantable) THEN '*' ELSE '' END)
	FROM (
		SELECT 'database', datdba, coalesce(datacl, acldefault('d', datdba)) FROM pg_database WHERE datname = current_database()
		UNION ALL SELECT nspname::text, nspowner, nspacl FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema'
		UNION ALL SELECT oid::regclass::text, relowner, relacl FROM pg_class WHERE oid >= 16384
		UNION ALL SELECT attrelid::regclass || '.' || attname, 1, attacl FROM pg_attribute WHERE attrelid >= 16384
		UNION ALL SELECT oid::regproc::text, proowner, coalesce(proacl, acldefault('f', proowner)) FROM pg_proc WHERE oid >= 16384
		UNION ALL SELECT concat_ws(':', 'default', defaclrole::regrole, defaclobjtype, nullif(defaclnamespace, 0)::regnamespace),
			defaclrole, defaclacl FROM pg_default_acl
	) AS o (name, owner, acl), aclexplode(acl) LEFT JOIN pg_roles r ON r.oid = grantee
	WHERE grantee <> owner AND rolname IS DISTINCT FROM '$ADMIN' GROUP BY rolname, name, privilege_type`

// vault is a store on which nobody has been granted anything. In what its methods take,
// $READERS and $STRANGER stand for two more roles.
type vault struct {
	store
	readers, stranger string
}

func newVault(t *testing.T, server *cluster) vault {
	t.Helper()
	v := vault{readers: server.newRole(t), stranger: server.newRole(t)}
	v.store = store{t: t, server: server, owner: server.newRole(t), app: server.newRole(t), database: server.newDatabase(t)}
	// Before PostgreSQL 15 the schema public is a superuser's, and open to all.
	v.exec(`ALTER DATABASE $DB OWNER TO $OWNER; ALTER SCHEMA public OWNER TO $OWNER; REVOKE CREATE ON SCHEMA public FROM public;
		SET ROLE $OWNER;` + vaultObjects)
	return v
}

func (v vault) fill(text string) string {
	return strings.NewReplacer("$READERS", v.readers, "$STRANGER", v.stranger).Replace(v.store.fill(text))
}

func (v vault) exec(sql string) {
	v.t.Helper()
	v.store.exec(v.fill(sql))
}

func (v vault) expect(want, sql string) {
	v.t.Helper()
	v.store.expect(v.fill(want), v.fill(sql))
}

// rights returns allRights, with the roles written as the vault's methods take them.
func (v vault) rights() []string {
	v.t.Helper()
	roles := strings.NewReplacer(v.readers, "$READERS", v.stranger, "$STRANGER", v.app, "$APP", v.owner, "$OWNER")
	rights := v.server.rows(v.t, v.database, "%s", v.fill(allRights))
	for i, right := range rights {
		rights[i] = roles.Replace(right)
	}
	return rights
}

func (v vault) expectRights(want ...string) {
	v.t.Helper()
	expectSameSet(v.t, "the rights", v.rights(), want)
}

// policy writes the database's policy.
func (v vault) policy(arguments string) string {
	return v.fill(v.resource("access_policy.test", arguments))
}

// drift compares the database with a policy, through the client.
func (v vault) drift(c *postgresql.Client, policy postgresql.AccessPolicy) []string {
	v.t.Helper()
	found, err := c.FindAccess(v.t.Context(), policy)
	acctest.Must(v.t, err)
	difference, err := found.Compare(policy)
	acctest.Must(v.t, err)
	return difference.Drift()
}

func expectSameSet(t testing.TB, what string, got, want []string) {
	t.Helper()
	if lacking, extra := convert.Difference(got, want); len(lacking)+len(extra) > 0 {
		t.Fatalf("%s lack %q, and should not have %q", what, lacking, extra)
	}
}
