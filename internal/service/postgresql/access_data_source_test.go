package postgresql_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

const accessType = "datatier_postgresql_access"

func TestAccPostgreSQLAccessDataSource_agreesWithTheServer(t *testing.T) {
	t.Parallel()
	v, c := newVault(t, shared), shared.client(t)
	v.exec("GRANT CONNECT ON DATABASE $DB TO $ADMIN")
	roles := []string{v.owner, v.app, v.readers, v.stranger, pgsandbox.Superuser}
	for seed, memberships := range []string{
		"SELECT",
		"GRANT $READERS TO $APP",
		"GRANT pg_read_all_data TO $READERS; GRANT pg_write_all_data TO $STRANGER",
		"REVOKE pg_read_all_data FROM $READERS; GRANT $OWNER TO $READERS",
	} {
		v.exec("REVOKE ALL ON ALL TABLES IN SCHEMA sales FROM PUBLIC; REVOKE ALL ON DATABASE $DB FROM PUBLIC;" + memberships)
		v.scramble(rand.New(rand.NewPCG(uint64(seed), 2)))
		for _, question := range [][3]string{
			{"sales.notes", "SELECT", "has_any_column_privilege(oid, 'sales.notes'"},
			{"sales.notes.the text", "UPDATE", "has_column_privilege(oid, 'sales.notes', 'the text'"},
			{"sales.cards.number", "SELECT", "has_column_privilege(oid, 'sales.cards_1', 'number', 'SELECT') OR " +
				"has_column_privilege(oid, 'sales.cards', 'number'"},
			{"sales.orders", "delete", "has_table_privilege(oid, 'sales.orders'"},
			{"sales.orders_id_seq", "USAGE", "has_sequence_privilege(oid, 'sales.orders_id_seq'"},
			{"sales.orders_id_seq", "UPDATE", "has_sequence_privilege(oid, 'sales.orders_id_seq'"},
			{"sales.total(mood)", "EXECUTE", "has_function_privilege(oid, 'sales.total(sales.mood)'"},
			{"sales", "USAGE", "has_schema_privilege(oid, 'sales'"},
			{"$DB", "CONNECT", "has_database_privilege(oid, '$DB'"},
			{"pg_catalog.pg_authid", "SELECT", "has_table_privilege(oid, 'pg_authid'"},
		} {
			accounts, err := c.Audit(t.Context(), client.AccessQuery{Scope: v.database, Object: v.fill(question[0]), Privilege: question[1]})
			acctest.Must(t, err)
			var got []string
			for _, account := range accounts {
				if len(account.Access) > 0 && slices.Contains(roles, account.Name) {
					got = append(got, account.Name)
				}
			}
			expectSameSet(t, fmt.Sprintf("after %s, the accounts for %q", memberships, question[:2]), got,
				shared.rows(t, v.database, "SELECT rolname FROM pg_roles WHERE rolname IN ('%s') AND (%s, '%s'))",
					strings.Join(roles, "', '"), v.fill(question[2]), question[1]))
		}
	}
}

func TestAccPostgreSQLAccessDataSource_ways(t *testing.T) {
	t.Parallel()
	v := newVault(t, shared)
	v.exec(`ALTER ROLE $READERS NOLOGIN; ALTER ROLE $APP NOINHERIT; GRANT $READERS TO $APP; GRANT SELECT ON sales.cards TO $READERS;
		GRANT pg_read_all_data TO $STRANGER; GRANT INSERT (id) ON sales.cards TO PUBLIC`)
	entries := func(arguments string) (lines []string) {
		result, err := suite.Read(t, accessType, v.fill(`{"database": "$DB", "object": "sales.cards", `+arguments+`}`))
		acctest.Must(t, err)
		for _, entry := range result.Blocks("entries") {
			lines = append(lines, strings.TrimSpace(fmt.Sprintln(entry.String("account"), entry.Bool("can_login"),
				entry.String("object"), entry.String("way"), entry.String("through"))))
		}
		return lines
	}
	ownWay := "$ADMIN true sales.cards administrator $OWNER"
	if shared.major(t) < 16 {
		ownWay = "$ADMIN true sales.cards administrator"
	}
	got := entries(`"privilege": "SELECT"`)
	for _, want := range []string{
		"$READERS false sales.cards direct", "$APP true sales.cards role $READERS", "$OWNER true sales.cards ownership",
		"$STRANGER true sales.cards built_in_role pg_read_all_data", "postgres true sales.cards administrator", ownWay,
	} {
		if !slices.Contains(got, v.fill(want)) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
	expectSameSet(t, "the entries", entries(`"privilege": "INSERT", "account": "$APP"`),
		[]string{v.fill("$APP true sales.cards.id public")})

	for arguments, want := range map[string]string{
		`"database": "$DB", "object": "sales.card"`:                          `object "sales.card" does not exist`,
		`"database": "$DB", "object": "sales.cards", "privilege": "CONNECT"`: "CONNECT is not a privilege on",
		`"database": "$DB", "privilege": "READ"`:                             "not a privilege on this server",
		`"database": "$DB_gone"`:                                             "does not exist",
	} {
		_, err := suite.Read(t, accessType, v.fill("{"+arguments+"}"))
		acctest.ExpectError(t, err, want)
	}
}

func TestAccPostgreSQLAccessDataSource_followsPartitionsAndViews(t *testing.T) {
	t.Parallel()
	v, c := newVault(t, shared), shared.client(t)
	v.exec(`GRANT CONNECT ON DATABASE $DB TO $ADMIN; SET ROLE $OWNER; CREATE TABLE sales.memos (secret text) INHERITS (sales.notes);
		CREATE TABLE sales.cards_2 PARTITION OF sales.cards FOR VALUES IN (2);
		CREATE VIEW sales.ids AS SELECT id FROM sales.cards; CREATE VIEW sales.whole AS SELECT id, c::text FROM sales.cards c;
		CREATE VIEW sales.numbers AS SELECT DISTINCT number AS n FROM sales.cards_1;
		CREATE MATERIALIZED VIEW sales.copy AS TABLE sales.numbers;
		GRANT SELECT, INSERT ON sales.notes, sales.ids, sales.whole, sales.numbers TO $APP; GRANT SELECT (n) ON sales.copy TO $APP;
		GRANT SELECT (id), INSERT ON sales.cards TO $APP; GRANT SELECT ON sales.cards_2 TO $APP`)
	if shared.major(t) >= 15 {
		v.exec(`SET ROLE $OWNER; CREATE VIEW sales.own WITH (security_invoker = on) AS TABLE sales.cards;
			CREATE VIEW sales.over_own AS TABLE sales.own; GRANT SELECT ON sales.own, sales.over_own TO $APP`)
	}
	for question, want := range map[[2]string]string{
		{"cards", "SELECT"}:        "cards.id cards_2 copy.n ids numbers whole",
		{"cards.number", "SELECT"}: "cards_2 copy.n numbers whole",
		{"cards_2", "SELECT"}:      "cards.id cards_2 ids whole",
		{"cards_1", "INSERT"}:      "cards ids whole",
		{"memos", "SELECT"}:        "notes",
		{"memos", "INSERT"}:        "",
		{"memos.secret", "SELECT"}: "",
	} {
		accounts, err := c.Audit(t.Context(), client.AccessQuery{Scope: v.database, Object: "sales." + question[0], Privilege: question[1]})
		acctest.Must(t, err)
		var got []string
		for _, access := range accounts[slices.IndexFunc(accounts, func(a client.Account) bool { return a.Name == v.app })].Access {
			got = append(got, strings.TrimPrefix(access.Object, "sales."))
		}
		expectSameSet(t, fmt.Sprintf("the objects for %q", question), got, strings.Fields(want))
	}
}

func TestAccPostgreSQLAccessDataSource_hidesNobody(t *testing.T) {
	t.Parallel()
	server := startCluster(t, pgsandbox.Options{})
	server.exec(t, "", `CREATE ROLE auditor LOGIN PASSWORD '%s'; CREATE ROLE idle LOGIN; CREATE ROLE root SUPERUSER;
		CREATE ROLE sleeper LOGIN NOINHERIT IN ROLE root; CREATE ROLE standby LOGIN REPLICATION;
		CREATE TABLE notes (); GRANT SELECT ON notes TO standby`, rolePassword)
	auditor := suite.At(server.loginURL(t, "auditor", rolePassword, ""))
	expect := func(config, attribute, want string) {
		t.Helper()
		result, err := auditor.Read(t, accessType, config)
		acctest.Must(t, err)
		if got := strings.Join(result.Strings(attribute), " "); got != want {
			t.Errorf("with %s, %s is %q, want %q", config, attribute, got, want)
		}
	}
	expect("{}", "accounts", "auditor idle postgres sleeper standby")
	expect("{}", "administrators", "postgres sleeper")
	expect(`{"object": "postgres.public.notes"}`, "accounts", "postgres sleeper standby")

	server.exec(t, "", "CREATE DATABASE closed")
	server.exec(t, "", "REVOKE ALL ON DATABASE closed FROM PUBLIC")
	for _, config := range []string{"{}", `{"database": "closed"}`} {
		_, err := auditor.Read(t, accessType, config)
		acctest.ExpectError(t, err, `cannot see into database "closed"`, "needs CONNECT")
	}
	expect(`{"database": "closed", "privilege": "CONNECT"}`, "accounts", "postgres sleeper")
}
