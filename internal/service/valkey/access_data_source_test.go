package valkey_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccValkeyAccessDataSource_basic(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	for _, rules := range []string{
		"app on >x ~shop:* &news.* +@read +@write +publish -@dangerous", "reader on >x %R~shop:[0-9] +@all -@dangerous",
		"split on >x ~shop:* +ping (~other +get) (%W~shop:* +set)", "popper on >x ~shop:* +lpop",
		"scripts on >x ~* +eval +exists",
		"flusher on >x +flushall", "tuner on >x +config", "retired off ~* +get", "idle on >x", "open on nopass &* +subscribe",
		"blind on >x +info +acl|list",
	} {
		at(primary).run(t, strings.Fields("ACL SETUSER "+rules)...)
	}
	at(replica).run(t, strings.Fields("ACL SETUSER stowaway on >x ~* +get")...)

	const audit = "datatier_valkey_access"
	server := suite.At(primary.URL())
	for config, want := range map[string]string{
		`{}`: "(anyone) app blind default flusher idle open popper reader scripts split stowaway tuner",
		`{"object": "shop:1", "privilege": "read"}`:       "app default popper reader stowaway tuner",
		`{"object": "~shop:10", "privilege": "READ"}`:     "app default popper stowaway tuner",
		`{"object": "shop:1", "privilege": "write"}`:      "app default flusher popper split tuner",
		`{"object": "&news.1", "privilege": "publish"}`:   "app default tuner",
		`{"object": "&news.1", "privilege": "subscribe"}`: "(anyone) default open tuner",
	} {
		found, err := server.Read(t, audit, config)
		acctest.Must(t, err)
		expect(t, config, strings.Join(found.Strings("accounts"), " "), want)
		expect(t, "administrators", fmt.Sprint(found.Strings("administrators")), "[default tuner]")
	}
	for account, want := range map[string]string{
		"split":    "[true read ~other pattern ~other true write ~shop:* pattern %W~shop:*]",
		"retired":  "[false read ~* pattern ~*]",
		"flusher":  "[true write ~* direct +flushall]",
		"(anyone)": "[true subscribe &* public open]",
		"idle":     "[true   none ]",
	} {
		found, err := server.Read(t, audit, fmt.Sprintf(`{"account": %q}`, account))
		acctest.Must(t, err)
		var got []any
		for _, entry := range found.Blocks("entries") {
			got = append(got, entry.Bool("can_login"), entry.String("privilege"), entry.String("object"),
				entry.String("way"), entry.String("through"))
		}
		expect(t, account, fmt.Sprint(got), want)
	}

	_, err = server.Read(t, audit, `{"object": "&news", "privilege": "read"}`)
	acctest.ExpectError(t, err, `no privilege "read"`)
	at(replica).run(t, strings.Fields("ACL SETUSER blind on >x +info +acl|list")...)
	_, err = suite.At(string(at(primary).as("blind", "x"))).Read(t, audit, `{}`)
	acctest.ExpectError(t, err, `rule \+command`)
}

func TestAccValkeyAccessDataSource_databases(t *testing.T) {
	parallel(t)
	name, server := acctest.Name(), shared(t)
	want := map[string]int{"0": 0, "2": 1}
	if server.do("ACL", "SETUSER", name, "on", "~*", "+get", "db=2").Error() != nil {
		// Before Valkey 9.1, a user has every database.
		server.run(t, "ACL", "SETUSER", name, "on", "~*", "+get")
		want["0"] = 1
	}
	t.Cleanup(func() { server.run(t, "ACL", "DELUSER", name) })
	for database, accounts := range want {
		found, err := suite.Read(t, "datatier_valkey_access", fmt.Sprintf(`{"account": %q, "database": %q}`, name, database))
		acctest.Must(t, err)
		expect(t, "accounts in "+database, len(found.Strings("accounts")), accounts)
	}
}
