package valkey_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccValkeyAdoption_roundTrip(t *testing.T) {
	parallel(t)
	source, target := at(startNode(t, valkeybox.Options{})), at(startNode(t, valkeybox.Options{}))
	const stream, taggedStream = `orders, "new" ${x} ä`, "{shop}:events"
	for _, command := range [][]string{
		{
			"ACL", "SETUSER", `a,"b"%ä`, "on", ">kept", "%R~${x}", "~shop:*", "&news.*", "+@read", "-keys", "(%W~log(1)x +xadd)",
			"(&* +publish)",
		},
		{"ACL", "SETUSER", "admin", "on", ">kept", "allkeys", "allchannels", "allcommands", "-flushall"},
		{"ACL", "SETUSER", "retired"},
		{
			"CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru", "notify-keyspace-events", "Ex",
			"slowlog-max-len", "7", "hash-max-ziplist-entries", "99",
		},
		{"FUNCTION", "LOAD", libraryCode("Billing", `"${x} \"%{y}\""`)},
		{"FUNCTION", "LOAD", strings.ReplaceAll(libraryCode("windows", "1"), "\n", "\r\n")},
		{"XGROUP", "CREATE", stream, "one, two", "$", "MKSTREAM"},
		{"XGROUP", "CREATE", stream, "-audit", "0"},
		{"XGROUP", "CREATE", taggedStream, "mailer", "0", "MKSTREAM"},
		{"CONFIG", "SET", "save", "900 1"},
		{"SET", "not-a-stream", "x"},
	} {
		source.run(t, command...)
	}
	source.in("5").run(t, "XGROUP", "CREATE", "jobs", "workers", "$", "MKSTREAM")

	acctest.RoundTrip{Source: suite.At(string(source)), Target: suite.At(string(target))}.Run(t)

	describe := func(server node) string {
		settings, err := server.run(t, "CONFIG", "GET", "*").AsStrMap()
		acctest.Must(t, err)
		for _, own := range []string{"port", "dir", "aclfile"} {
			delete(settings, own)
		}
		var users []string
		for _, name := range server.strings(t, "ACL", "USERS") {
			users = append(users, name+" "+server.rules(t, name))
		}
		return fmt.Sprintf("%q\n%q\n%s; %s; %s\n%v", users,
			column(server.records(t, "FUNCTION", "LIST", "WITHCODE"), "library_code"),
			server.groups(t, stream), server.groups(t, taggedStream), server.in("5").groups(t, "jobs"), settings)
	}
	expect(t, "the copy", describe(target), describe(source))
	source.expectPasswords(t, "admin", []string{"kept"})
}

func TestAccValkeyAdoption_keysThatCannotBeGenerated(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{}))
	for _, stream := range []string{"e\u0301", "\xff\xfe", `{"b": 1, "a": 2}`, "plain"} {
		server.run(t, "XGROUP", "CREATE", stream, "workers", "$", "MKSTREAM")
	}
	workspace := suite.At(string(server)).WorkspaceOn(t, cli.Terraform)
	acctest.Must(t, workspace.Write("list.tfquery.hcl", `list "datatier_valkey_consumer_group" "all" { provider = datatier }`))
	workspace.Succeed("query", "-generate-config-out=adopted.tf").SaysOnce("Objects Left Out").
		Says(`group \["e.u0301" "workers"\]`, `group \[".xff.xfe"`)
	workspace.Succeed("plan").Says("1 to import, 0 to add, 0 to change")
}
