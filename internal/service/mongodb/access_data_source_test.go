package mongodb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	mongodbsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mongodb"
)

const typeAccess = "datatier_mongodb_access"

// audit returns the data source's entries, each on one line, and the accounts and administrators that start
// with prefix.
func audit(
	t *testing.T, s *acctest.Suite, prefix, format string, args ...any,
) (entries stored, accounts, admins []string) {
	t.Helper()
	result, err := s.Read(t, typeAccess, fmt.Sprintf(format, args...))
	acctest.Must(t, err)
	var lines strings.Builder
	for _, entry := range result.Blocks("entries") {
		fmt.Fprintf(&lines, "%s|%s|%s|%s|%s\n", entry.String("account"), entry.String("privilege"), entry.String("object"),
			entry.String("way"), entry.String("through"))
	}
	ours := func(name string) (found []string) {
		for _, account := range result.Strings(name) {
			if rest, ok := strings.CutPrefix(account, prefix); ok {
				found = append(found, rest)
			}
		}
		return found
	}
	return stored{lines.String(), t}, ours("accounts"), ours("administrators")
}

func TestAccMongoDBAccess_agreesWithWhatUsersCanDo(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"insert": "orders", "documents": [{}]}`)
	server.run(db, `{"insert": "system.js", "documents": [{"_id": "f"}]}`)
	server.run(db, `{"create": "jobs"}`)
	server.run(db, `{"createRole": "clerk", "roles": [],
		"privileges": [{"resource": {"db": %q, "collection": "orders"}, "actions": ["find"]}]}`, db)
	server.run(db, `{"createRole": "senior", "roles": ["clerk"], "privileges": []}`)
	everywhere := func(name, collection string) string {
		server.run("admin", `{"createRole": "%s-%s", "roles": [],
			"privileges": [{"resource": {"db": "", "collection": %q}, "actions": ["find"]}]}`, db, name, collection)
		t.Cleanup(func() { server.run("admin", `{"dropRole": "%s-%s"}`, db, name) })
		return fmt.Sprintf(`{"db": "admin", "role": "%s-%s"}`, db, name)
	}
	logins := map[string]raw{}
	for name, roles := range map[string]string{
		"idle": "", "reader": `"read"`, "senior": `"senior"`, "dba": `"dbAdmin"`,
		"all": everywhere("all", ""), "jobs": everywhere("jobs", "jobs"),
	} {
		server.run(db, `{"createUser": %q, "pwd": "s3cret", "roles": [%s], "mechanisms": ["SCRAM-SHA-256"]}`, name, roles)
		logins[name] = rawAt(t, loginURL(t, db, name, "s3cret"))
	}

	for _, object := range []string{db + ".orders", db + ".jobs", db + ".system.js", "local.oplog.rs"} {
		database, collection, _ := strings.Cut(object, ".")
		var want []string
		for name, login := range logins {
			if _, err := login.try(database, `{"find": %q, "limit": 1}`, collection); err == nil {
				want = append(want, name)
			}
		}
		slices.Sort(want)
		if _, got, _ := audit(t, suite, db+".", `{"object": %q, "privilege": "FIND"}`, object); !slices.Equal(got, want) {
			t.Errorf("%s: the audit has the readers %q, and the server %q", object, got, want)
		}
	}

	entries, _, _ := audit(t, suite, "", `{"database": %q, "privilege": "find"}`, db)
	entries.has(strings.Split(strings.ReplaceAll(`DB.senior|find|DB.orders|role|role DB.senior
DB.reader|find|DB.*|built_in_role|role DB.read
role DB.clerk|find|DB.orders|direct|
admin.root|find|any resource|administrator|role admin.root`, "DB", db), "\n")...)
	entries, _, _ = audit(t, suite, "", `{"account": "%s.idle"}`, db)
	entries.has(".idle|||none|")

	for config, want := range map[string]string{
		`{"object": "orders"}`: "not a collection", `{"object": "` + db + `.order"}`: "does not exist",
		`{"privilege": "read"}`: `no role of this server has the action "read"`,
	} {
		_, err := suite.Read(t, typeAccess, config)
		acctest.ExpectError(t, err, want)
	}
	_, err := suite.At(loginURL(t, db, "dba", "s3cret")).Read(t, typeAccess, "{}")
	acctest.ExpectError(t, err, "(?s)cannot see every user and role.*userAdminAnyDatabase")
}

func TestAccMongoDBAccess_findsWhoCanBecomeAnAdministrator(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"createUser": "owner", "pwd": "s3cret", "roles": ["dbOwner"]}`)
	auditor := suite.At(server.login(`["userAdminAnyDatabase"]`))
	expect := func(want ...string) {
		t.Helper()
		entries, _, got := audit(t, auditor, db+".", `{"object": "cluster", "privilege": "shutdown"}`)
		if entries.has("local.__system|").lacks("anonymous"); !slices.Equal(got, want) {
			t.Errorf("the administrators are %q, want %q", got, want)
		}
	}
	expect()
	// The owner can set this user's password.
	server.run(db, `{"createUser": "granter", "pwd": "s3cret", "roles": [{"db": "admin", "role": "userAdmin"}]}`)
	expect("granter", "owner")
}

func TestAccMongoDBAccess_serverThatChecksNoRightsIsOpenToAll(t *testing.T) {
	t.Parallel()
	set, err := mongodbsandbox.Start(t.Context(), acctest.Sandbox(t), mongodbsandbox.Options{Open: true})
	acctest.Must(t, err)
	if _, _, got := audit(t, suite.At(set.URL()), "", "{}"); !slices.Equal(got, []string{"admin.root", "anonymous"}) {
		t.Errorf("the administrators are %q", got)
	}
}
