package postgresql_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
)

type privilegesByKind = map[postgresql.ObjectType][]string

// richPolicy has each form of grant, and gives richRights.
func (v vault) richPolicy() postgresql.AccessPolicy {
	sales := []string{"sales"}
	return postgresql.AccessPolicy{Database: v.database, Creators: []string{v.owner}, Grants: []postgresql.AccessGrant{
		{Role: v.readers, Schemas: sales, Except: []string{"sales.cards"}, Privileges: privilegesByKind{
			postgresql.ObjectDatabase: {"CONNECT"}, postgresql.ObjectSchema: {"USAGE"}, postgresql.ObjectTable: {"SELECT"},
		}},
		{Role: v.readers, Schemas: sales, Objects: []string{"cards"}, Columns: []string{"id"}, Privileges: privilegesByKind{
			postgresql.ObjectTable: {"SELECT"},
		}},
		{Role: v.app, AllSchemas: true, Privileges: privilegesByKind{postgresql.ObjectSchema: {"USAGE"}}},
		{
			Role: v.app, Schemas: sales, Objects: []string{"notes", "total(mood)", "orders_id_seq"}, WithGrantOption: true,
			Privileges: privilegesByKind{
				postgresql.ObjectTable: {"select"}, postgresql.ObjectRoutine: {"ALL"}, postgresql.ObjectSequence: {"USAGE"},
			},
		},
	}}
}

var richRights = []string{
	"$READERS database CONNECT", "$READERS sales USAGE", "$READERS sales.orders SELECT", "$READERS sales.notes SELECT",
	"$READERS default:$OWNER:r:sales SELECT", "$READERS sales.cards.id SELECT",
	"$APP sales USAGE", "$APP public USAGE", "$APP default:$OWNER:n USAGE",
	"$APP sales.notes SELECT*", "$APP sales.total EXECUTE*", "$APP sales.orders_id_seq USAGE*",
}

func (v vault) apply(c *postgresql.Client, policy postgresql.AccessPolicy) {
	v.t.Helper()
	acctest.Must(v.t, c.ApplyAccess(v.t.Context(), postgresql.AccessPolicy{}, policy))
}

func TestAccPostgreSQLAccess_mendsEachChangeByHand(t *testing.T) {
	t.Parallel()
	// The administrator cannot act for this role.
	outsider := acctest.Identifier()
	shared.exec(t, "", "CREATE ROLE %s", outsider)
	t.Cleanup(func() { shared.exec(t, "", "DROP ROLE %s", outsider) })
	v, c := newVault(t, shared), shared.client(t)
	policy := v.richPolicy()
	v.apply(c, policy)
	v.expectRights(richRights...)

	const (
		defaults = "ALTER DEFAULT PRIVILEGES FOR ROLE "
		lend     = "GRANT USAGE ON SCHEMA sales TO $OUT; GRANT SELECT ON sales.cards TO $OUT WITH GRANT OPTION; SET ROLE $OUT;"
	)
	for _, change := range [][2]string{
		{"GRANT SELECT ON sales.cards TO $STRANGER", "$STRANGER has SELECT on table sales.cards"},
		{"GRANT SELECT, DELETE ON sales.orders TO PUBLIC", "public has DELETE, SELECT on table sales.orders"},
		{"GRANT SELECT (number) ON sales.cards TO $READERS", "$READERS has SELECT on column sales.cards.number"},
		{"GRANT SELECT ON sales.cards TO $READERS", "$READERS has SELECT on table sales.cards"},
		{"GRANT SELECT ON sales.cards_1 TO $READERS", "$READERS has SELECT on table sales.cards_1"},
		{"GRANT SELECT ON sales.orders TO $READERS WITH GRANT OPTION", "$READERS has the grant option of SELECT on table sales.orders"},
		{"GRANT UPDATE ON sales.orders_id_seq TO $STRANGER", "$STRANGER has UPDATE on sequence sales.orders_id_seq"},
		{"GRANT EXECUTE ON ROUTINE sales.total TO PUBLIC", "public has EXECUTE on function sales.total(sales.mood)"},
		{"GRANT CREATE ON SCHEMA public TO $STRANGER", "$STRANGER has CREATE on schema public"},
		{"GRANT TEMP ON DATABASE $DB TO PUBLIC", "public has TEMPORARY on database $DB"},
		{"GRANT SELECT ON sales.cards TO $ADMIN WITH GRANT OPTION", "$ADMIN has SELECT on table sales.cards"},
		{"REVOKE SELECT ON sales.orders FROM $READERS", "$READERS lacks SELECT on table sales.orders"},
		{"REVOKE GRANT OPTION FOR SELECT ON sales.notes FROM $APP", "$APP lacks the grant option of SELECT on table sales.notes"},

		{defaults + "$OWNER GRANT SELECT ON TABLES TO $STRANGER", "$STRANGER has SELECT on tables that $OWNER creates"},
		{defaults + "$OWNER GRANT EXECUTE ON FUNCTIONS TO PUBLIC", "public has EXECUTE on routines that $OWNER creates"},
		{
			defaults + "$APP IN SCHEMA sales GRANT USAGE ON SEQUENCES TO PUBLIC",
			"public has USAGE on sequences that $APP creates in schema sales",
		},
		{
			defaults + "$OWNER IN SCHEMA sales REVOKE SELECT ON TABLES FROM $READERS",
			"$READERS lacks SELECT on tables that $OWNER creates in schema sales",
		},

		{"SET ROLE $APP; GRANT SELECT ON sales.notes TO $STRANGER", "$STRANGER has SELECT on table sales.notes, granted by $APP"},
		{lend + "GRANT SELECT ON sales.cards TO $STRANGER", "$STRANGER has SELECT on table sales.cards, granted by $OUT"},
		{
			lend + "GRANT SELECT (number) ON sales.cards TO $STRANGER; RESET ROLE; REVOKE SELECT ON sales.cards FROM $OUT CASCADE",
			"$STRANGER has SELECT on column sales.cards.number, granted by $OUT",
		},
		{
			// A declared privilege that depends on one that goes.
			"REVOKE SELECT ON sales.cards FROM $READERS;" + lend + "GRANT SELECT (id) ON sales.cards TO $READERS",
			"$OUT has SELECT on table sales.cards",
		},
		{
			"SET ROLE $APP; GRANT SELECT ON sales.notes TO PUBLIC; RESET ROLE; GRANT $OWNER TO $APP",
			"public has SELECT on table sales.notes, granted by $APP",
		},
	} {
		fill := func(text string) string { return v.fill(strings.ReplaceAll(text, "$OUT", outsider)) }
		v.exec(fill(change[0]))
		if drift := v.drift(c, policy); !slices.Contains(drift, fill(change[1])) {
			t.Errorf("after %s, the drift is %q", change[0], drift)
		}
		v.apply(c, policy)
		expectSameSet(t, "after "+change[0]+", the rights", append(v.rights(), v.drift(c, policy)...), richRights)
	}
}

func TestAccPostgreSQLAccess_sendsOnlyTheDifference(t *testing.T) {
	t.Parallel()
	v, c := newVault(t, shared), shared.client(t)
	v.apply(c, v.richPolicy())
	v.exec(`GRANT INSERT ON sales.notes TO $READERS;
		CREATE TABLE information_schema.versions AS SELECT oid AS id, xmin::text AS version FROM pg_class WHERE oid >= 16384`)
	v.apply(c, v.richPolicy())
	v.expect("notes", `SELECT relname FROM pg_class c JOIN information_schema.versions ON id = c.oid
		WHERE c.xmin::text <> version AND relnamespace = 'sales'::regnamespace`)
}

func TestAccPostgreSQLAccess_whatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	v, c := newVault(t, shared), shared.client(t)
	plain := v.richPolicy()
	v.apply(c, plain)
	v.exec(`CREATE EXTENSION pg_buffercache SCHEMA sales; ALTER EXTENSION pg_buffercache ADD TABLE sales.cards_1;
		GRANT SELECT ON sales.cards_1 TO $STRANGER; GRANT SELECT ON pg_catalog.pg_statistic TO $STRANGER;
		SET ROLE $OWNER; CREATE TYPE sales.span AS RANGE (subtype = int); REVOKE DELETE ON sales.orders FROM $OWNER`)
	expectSameSet(t, "the differences", v.drift(c, plain), nil)

	// On an extension's object, a policy gives and takes only what it names.
	naming := v.richPolicy()
	naming.Grants = append(naming.Grants, postgresql.AccessGrant{
		Role: v.app, Schemas: []string{"sales"}, Objects: []string{"cards_1"},
		Privileges: privilegesByKind{postgresql.ObjectTable: {"SELECT"}},
	})
	const readers = "SELECT has_table_privilege('$APP', 'sales.cards_1', 'SELECT'), " +
		"has_table_privilege('$STRANGER', 'sales.cards_1', 'SELECT')"
	acctest.Must(t, c.ApplyAccess(t.Context(), plain, naming))
	v.expect("t|t", readers)
	acctest.Must(t, c.ApplyAccess(t.Context(), naming, plain))
	v.expect("f|t", readers)

	v.exec("CREATE TABLE sales.secrets (); GRANT INSERT ON sales.orders TO $STRANGER")
	before := v.rights()
	acctest.ExpectError(t, c.ApplyAccess(t.Context(), plain, plain), `cannot act for the owner of table sales.secrets \(owned by`)
	v.expectRights(before...)
}

// scramble makes random grants, as the owner and as those who may pass them on. Those that the server refuses are skipped.
func (v vault) scramble(random *rand.Rand) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var sql strings.Builder
	for range 40 {
		right := pick("SELECT ON sales.notes", "SELECT ON sales.notes", "SELECT (id) ON sales.notes", `UPDATE ("the text") ON sales.notes`,
			"UPDATE ON sales.notes", "SELECT ON sales.cards", "SELECT (id) ON sales.cards", "ALL ON sales.orders",
			"USAGE ON sales.orders_id_seq", "USAGE ON SCHEMA sales", "USAGE ON SCHEMA sales", "EXECUTE ON ROUTINE sales.total",
			"CONNECT ON DATABASE $DB")
		grantee := pick("$APP", "$READERS", "$STRANGER", "PUBLIC")
		grant := "GRANT " + right + " TO " + grantee
		statement := pick(grant, grant+" WITH GRANT OPTION", grant+" WITH GRANT OPTION", "REVOKE "+right+" FROM "+grantee+" CASCADE",
			"ALTER DEFAULT PRIVILEGES "+pick("", "IN SCHEMA sales ")+"GRANT "+pick("SELECT ON TABLES", "ALL ON ROUTINES")+" TO "+grantee)
		fmt.Fprintf(&sql, "BEGIN SET ROLE %s; %s; EXCEPTION WHEN insufficient_privilege OR invalid_grant_operation THEN END;\n",
			pick("$OWNER", "$OWNER", "$APP", "$READERS", "$STRANGER"), statement)
	}
	v.exec("DO $$ BEGIN " + sql.String() + " END $$")
}

func TestAccPostgreSQLAccess_randomGrants(t *testing.T) {
	t.Parallel()
	v, c := newVault(t, shared), shared.client(t)
	for seed := range uint64(15) {
		v.scramble(rand.New(rand.NewPCG(seed, 0)))
		found, err := c.FindAccess(t.Context(), postgresql.AccessPolicy{Database: v.database})
		acctest.Must(t, err)
		described, _ := found.Describe()
		scrambled := v.rights()

		when := fmt.Sprintf("with seed %d, ", seed)
		v.apply(c, v.richPolicy())
		expectSameSet(t, when+"the mended rights", v.rights(), richRights)
		// The built-in default has a row only while its role has other defaults, and no policy opens it again.
		withoutBuiltIn := func(rights []string) []string {
			return slices.DeleteFunc(rights, regexp.MustCompile(`^public default:[^:]+:f EXECUTE`).MatchString)
		}
		v.apply(c, described)
		expectSameSet(t, when+"the rebuilt rights", withoutBuiltIn(v.rights()), withoutBuiltIn(scrambled))

		v.scramble(rand.New(rand.NewPCG(seed, 1)))
		acctest.Must(t, c.RevokeAccess(t.Context(), v.richPolicy(), nil))
		for _, right := range v.rights() {
			if slices.Contains(richRights, right) {
				t.Fatalf("%s%s is left", when, right)
			}
		}
	}
}
