package mysql_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
)

const accessType = "datatier_mysql_access"

// It has a server of its own, since it changes what everyone may do.
func TestAccMySQLAccess_agreesWithRealLogins(t *testing.T) {
	t.Parallel()
	s, _ := private(t, mysqlsandbox.Options{})
	users := []string{
		"direct", "onecolumn", "nested", "pattern", "global", "hidden", "hiddenrole", "namesake", "other", "idle",
		"boss",
	}
	for _, user := range users {
		s.exec("CREATE USER %s IDENTIFIED BY 'secret'", user)
	}
	s.exec("%s", strings.ReplaceAll(`CREATE DATABASE shop; CREATE TABLE shop.cards (id int);
		CREATE TABLE shop.notes (id int); CREATE TABLE shop.news (id int); CREATE PROCEDURE shop.Refund() DO 1;
		CREATE ROLE readers; CREATE ROLE staff; CREATE ROLE spare; CREATE ROLE everyone; CREATE USER locked ACCOUNT LOCK;
		CREATE USER namesake@localhost IDENTIFIED BY 'secret', namesake@'127.0.0.1' IDENTIFIED BY 'secret';
		GRANT SELECT ON shop.cards TO direct, locked, namesake@'%'; GRANT SELECT (id) ON shop.cards TO onecolumn;
		GRANT SELECT ON shop.* TO readers; GRANT readers TO staff; GRANT staff TO nested; GRANT SELECT ON *.* TO global;
		GRANT SELECT ON ~sh%~.* TO pattern, hidden, hiddenrole; GRANT INSERT ON shop.* TO hidden, hiddenrole;
		GRANT spare TO hiddenrole; GRANT SELECT ON shop.notes TO other; GRANT EXECUTE ON PROCEDURE shop.Refund TO other;
		GRANT UPDATE ON mysql.* TO boss; GRANT SELECT ON shop.news TO everyone`, "~", "`"))
	read := func(config string) object.Object {
		t.Helper()
		result, err := suite.At(s.adminURL).Read(t, accessType, config)
		acctest.Must(t, err)
		return result
	}
	expectEntries := func(result object.Object, want ...string) {
		t.Helper()
		var got []string
		for _, entry := range result.Blocks("entries") {
			got = append(got, strings.TrimSpace(strings.Join([]string{entry.String("account"), entry.String("privilege"),
				entry.String("object"), entry.String("way"), entry.String("through")}, " ")))
		}
		for _, entry := range want {
			if !slices.Contains(got, entry) {
				t.Errorf("there is no entry %q in:\n%s", entry, strings.Join(got, "\n"))
			}
		}
	}
	// The administrator is not asked: it could give itself the right, but need not have it.
	expectLogins := func(table string) object.Object {
		t.Helper()
		result := read(fmt.Sprintf(`{"database": "shop", "object": %q, "privilege": "select"}`, table))
		for _, user := range users[:len(users)-1] {
			activate := s.pick("SET ROLE ALL; ",
				map[string]string{"nested": "SET ROLE staff; ", "hiddenrole": "SET ROLE spare; "}[user])
			query := "SELECT id FROM shop." + table
			// MySQL 9 activates mandatory roles at login, and an active role hides the grants of a namesake.
			can := slices.ContainsFunc([]string{"", activate, "SET ROLE NONE; "}, func(first string) bool {
				return s.runAs(user, "secret", first+query) == nil
			})
			account := user + "@%"
			if user == "namesake" {
				account = user + "@127.0.0.1"
			}
			if listed := slices.Contains(result.Strings("accounts"), account); listed != can {
				t.Errorf("%s can read %s: %t; is listed: %t", account, table, can, listed)
			}
		}
		return result
	}

	everybody := read(`{}`)
	expectEntries(everybody, "idle@%   none",
		s.pick("mysql.sys@localhost TRIGGER sys.* direct", "everyone SELECT shop.news direct"))
	acctest.NewOutput(t, fmt.Sprint(everybody.Strings("accounts"))).Says("idle@%", "root@localhost").
		Omits("locked", "readers")
	others := slices.DeleteFunc(everybody.Strings("administrators"),
		func(name string) bool { return strings.HasPrefix(name, "root@") })
	if want := []string{"admin@%", "boss@%"}; !slices.Equal(others, want) {
		t.Errorf("the administrators besides root are %q, want %q", others, want)
	}

	s.exec("%s", s.pick("SET GLOBAL mandatory_roles = '`everyone`@`%`'", "GRANT everyone TO PUBLIC"))
	expectEntries(expectLogins("cards"), "direct@% SELECT shop.cards direct", "onecolumn@% SELECT shop.cards.id direct",
		"nested@% SELECT shop.* role readers", "pattern@% SELECT sh%.* pattern sh%", "global@% SELECT *.* direct",
		"namesake@127.0.0.1 SELECT shop.cards pattern namesake@%", "locked@% SELECT shop.cards direct",
		"boss@% SELECT *.* administrator")
	expectEntries(expectLogins("news"), "idle@% SELECT shop.news public everyone")
	expectEntries(read(`{"object": "shop.refund", "account": "other@%"}`), "other@% EXECUTE procedure shop.Refund direct")
	if !s.mariaDB {
		s.exec("SET GLOBAL partial_revokes = ON; REVOKE SELECT ON shop.* FROM global")
		expectLogins("cards")
		expectPolicyUnderPartialRevokes(t, s)
	}
	example, err := os.ReadFile(filepath.Join("..", "..", "..", "examples", "data-sources", accessType, "data-source.tf"))
	acctest.Must(t, err)
	suite.At(s.adminURL).Workspace(t).Config(string(example)).Fail("plan").Says("unknown account", "unknown administrator")

	for config, want := range map[string]string{
		`{"database": "shpo"}`:                            "shpo",
		`{"database": "shop", "object": "card"}`:          "no table, view or routine `card`",
		`{"object": "cards"}`:                             "names no database",
		`{"privilege": "SELCT"}`:                          "not a single privilege",
		`{"object": "shop.cards", "privilege": "RELOAD"}`: "not a privilege on",
	} {
		_, err := suite.At(s.adminURL).Read(t, accessType, config)
		acctest.ExpectError(t, err, want)
	}
	_, err = suite.At(s.urlOf("direct", "secret")).Read(t, accessType, `{}`)
	acctest.ExpectError(t, err, "SELECT on the mysql database")
}
