package valkey_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

var conformanceService = conformance.Service{
	Suite:    suite,
	Workload: workload,
	Count: func(t testing.TB, prefix string) int {
		server, count := shared(t), 0
		for _, user := range server.strings(t, "ACL", "USERS") {
			if strings.HasPrefix(user, prefix+"_user_") {
				count++
			}
		}
		for _, stream := range server.strings(t, "KEYS", prefix+"_user_*") {
			count += len(server.records(t, "XINFO", "GROUPS", stream))
		}
		return count
	},
	Damage: func(t testing.TB, prefix string) { shared(t).run(t, "ACL", "SETUSER", prefix+"_user_0", "+flushall") },
	Reader: func(t testing.TB, prefix string) string {
		return string(reader(t, prefix+"_reader", "+info", "+acl|getuser", "+xinfo|groups", "%R~"+prefix+"*"))
	},
	Crowd: func(t testing.TB, prefix string, n int) {
		var create, remove [][]string
		for i := range n / 2 {
			name := fmt.Sprintf("%s_crowd_%d", prefix, i)
			create = append(create, []string{
				"ACL", "SETUSER", name, "on", ">" + name, "~" + name, "+@read",
			}, []string{"XGROUP", "CREATE", name, "workers", "$", "MKSTREAM"})
			remove = append(remove, []string{"ACL", "DELUSER", name}, []string{"DEL", name})
		}
		shared(t).runAll(t, create)
		t.Cleanup(func() { shared(t).runAll(t, remove) })
	},
	Names: func(t *testing.T) []conformance.NameCase {
		server, stream := shared(t), acctest.Name()
		server.run(t, "XADD", stream, "*", "total", "10")
		t.Cleanup(func() { server.run(t, "DEL", stream) })
		return []conformance.NameCase{
			{
				Type: userType, Attribute: "name",
				ID:       func(name string) []string { return []string{name} },
				OnServer: func() []string { return server.strings(t, "ACL", "USERS") },
			},
			{
				Type: groupType, Attribute: "name", Others: fmt.Sprintf(`{"stream": %q}`, stream),
				ID:       func(name string) []string { return []string{"0", stream, name} },
				OnServer: func() []string { return column(server.records(t, "XINFO", "GROUPS", stream), "name") },
			},
		}
	},
	Data: []conformance.DataCase{settingData, consumerGroupData},
	Unrelated: []conformance.Unrelated{
		{
			Type: userType,
			Attributes: []string{
				"name", "enabled", "keys", "channels", "commands", "databases", "selector", "password", "retain_old_password",
				"keep_nopass",
			},
			Reason: "a user owns no keys",
		},
		{
			Type: "datatier_valkey_function_library", Attributes: []string{"name", "code"},
			Reason: "a library holds only its code, and loading it cannot touch keys",
		},
	},
	Secrets: []conformance.SecretCase{{Type: userType, Attribute: "password_wo", Start: failingUserWrite}},
	Exports: map[string]func(*testing.T) conformance.ExportCase{"whole server": exportCase},
	Upgrade: upgradeCase,
	Lockout: lockoutCase,
	Model:   valkeyModel,
}

var settingData = conformance.DataCase{
	Type: settingType,
	Edits: []conformance.Edit{
		{
			With: `name = "maxmemory"`, Attribute: "value", From: `"1gb"`, To: `"5mb"`,
			Outcome: conformance.Discards, Says: "100 keys .* by eviction",
		},
		{
			Action: conformance.Create, With: `name = "save"`, Attribute: "value", To: `""`,
			Outcome: conformance.Discards, Says: "neither save points nor",
		},
		{
			With: `name = "maxmemory-policy"`, Attribute: "value", From: `"allkeys-lru"`, To: `"allkeys-lfu"`,
			Outcome: conformance.Harmless,
		},
		{With: `value = "600"`, Attribute: "name", From: `"timeout"`, To: `"tcp-keepalive"`, Outcome: conformance.Harmless},
	},
	Start: func(t *testing.T) conformance.DataServer {
		server := at(startNode(t, valkeybox.Options{Config: []string{"save 900 1", "maxmemory-policy allkeys-lru"}}))
		return conformance.DataServer{
			Suite:    suite.At(string(server)),
			Fill:     func(conformance.Instance) { server.fill(t) },
			Describe: func(conformance.Instance) string { return fmt.Sprint(server.integer(t, "DBSIZE"), " keys") },
		}
	},
}

var consumerGroupData = conformance.DataCase{
	Type:      groupType,
	Arguments: "stream = \"<name>\"\nname = \"billing\"",
	Guarded:   true,
	Edits: []conformance.Edit{
		{Attribute: "name", From: `"billing"`, To: `"renamed"`, Outcome: conformance.Guarded, Says: "1 unacknowledged entry"},
		{Attribute: "stream", From: `"<name>"`, To: `"<name>_2"`, Outcome: conformance.Guarded},
		{Attribute: "database", To: `"1"`, Outcome: conformance.Guarded},
		{Attribute: "start_id", To: `"0"`, Outcome: conformance.Harmless},
	},
	Start: func(t *testing.T) conformance.DataServer {
		server := shared(t)
		return conformance.DataServer{
			Fill: func(i conformance.Instance) {
				t.Cleanup(func() { server.run(t, "DEL", i.Name) })
				server.run(t, "XADD", i.Name, "1-0", "total", "10")
				server.run(t, "XREADGROUP", "GROUP", "billing", "worker", "STREAMS", i.Name, ">")
			},
			Describe: func(i conformance.Instance) string {
				return fmt.Sprint(server.records(t, "XINFO", "GROUPS", i.Name))
			},
		}
	},
}

func failingUserWrite(t *testing.T) conformance.FailingWrite {
	box := acctest.Sandbox(t)
	started, err := valkeybox.Start(t.Context(), box, valkeybox.Options{})
	acctest.Must(t, err)
	return conformance.FailingWrite{
		Suite:     suite.At(started.URL()),
		Config:    testAccUserConfig("app", "commands = [\"+gett\"]\npassword_wo = local.password\npassword_wo_version = 1"),
		Says:      `Unable to Create Valkey User.*'\+gett': Unknown command`,
		ServerLog: box.Output,
		Derived:   []string{fmt.Sprintf("%x", sha256.Sum256([]byte(conformance.Secret)))},
	}
}

func exportCase(t *testing.T) conformance.ExportCase {
	defaults := []string{"save 3600 1 300 100 60 10000", "repl-diskless-sync-delay 5"}
	server := at(startNode(t, valkeybox.Options{Config: defaults}))
	const stream, awkward = `orders, "new" ${x} ä`, `a,"b"%ä`
	server.runAll(t, [][]string{
		{"ACL", "SETUSER", awkward, "on", ">" + acctest.Password, "%R~${x}", "&news.*", "+@read", "-keys"},
		{"ACL", "SETUSER", awkward, "(%W~log:* +xadd)"},
		{"ACL", "SETUSER", "retired", "nopass"},
		{"ACL", "SETUSER", "binary", "~\xff"},
		{"ACL", "SETUSER", "default", "-flushall"},
		{"CONFIG", "SET", "maxmemory", "1gb", "notify-keyspace-events", "Ex"},
		{"FUNCTION", "LOAD", libraryCode("billing", `"${x} \"%{y}\""`)},
		{"XGROUP", "CREATE", stream, "one, two", "$", "MKSTREAM"},
	})
	return conformance.ExportCase{
		Suite: suite.At(string(server)),
		Dump: func(t testing.TB) string {
			lines := slices.Concat(column(server.records(t, "FUNCTION", "LIST", "WITHCODE"), "library_code"), []string{
				server.rules(t, awkward), strings.Replace(server.rules(t, "retired"), " nopass", "", 1), server.groups(t, stream),
				server.setting(t, "maxmemory"), server.setting(t, "notify-keyspace-events"),
			})
			return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
				return slices.Contains([]string{"", "0", "absent"}, line)
			}), "\n")
		},
		Remove: func(t testing.TB) {
			server.runAll(t, [][]string{
				{"ACL", "DELUSER", awkward, "retired"}, {"FUNCTION", "FLUSH"}, {"XGROUP", "DESTROY", stream, "one, two"},
				{"CONFIG", "SET", "maxmemory", "0", "notify-keyspace-events", ""},
			})
		},
		Has: []string{`value = "1073741824"`, `selector \{`},
		LeftOut: []string{
			`built-in user "default"`, `user "binary"`, `user "retired" \(nopass\)`, `setting "masterauth": it is a secret`,
		},
	}
}

func upgradeCase(t *testing.T) conformance.UpgradeCase {
	server := at(startNode(t, valkeybox.Options{Config: []string{"timeout 900"}}))
	return conformance.UpgradeCase{
		Suite: suite.At(string(server)),
		Config: testAccUserConfig("app", "keys = [\"shop:*\"]\npassword_wo = local.password\npassword_wo_version = 1") +
			testAccSettingConfig("timeout", "timeout", "600") + testAccSettingConfig("hz", "hz", "1000") +
			testAccFunctionLibraryConfig("billing", "1") + testAccConsumerGroupConfig("jobs", "workers", ""),
		Drift: func() []string {
			server.run(t, "ACL", "SETUSER", "app", ">by-hand")
			return []string{userAddress}
		},
		AfterDestroy: func() { expect(t, "timeout", server.setting(t, "timeout"), "900") },
	}
}

func lockoutCase(t *testing.T) conformance.LockoutCase {
	server := at(startNode(t, valkeybox.Options{}))
	server.run(t, "ACL", "SETUSER", "admin", "on", ">secret", "+@all")
	admin := server.as("admin", "secret")
	config := func(commands, more string) string {
		return testAccUserConfig("admin", fmt.Sprintf("adopt_existing = true\ncommands = [%s]\n%s", commands, more))
	}
	return conformance.LockoutCase{
		Suite:  suite.At(string(admin)),
		Config: config(`"+@all"`, ""),
		Edits: map[string]string{
			"destroy":    "",
			"disable":    config(`"+@all"`, "enabled = false"),
			"password":   config(`"+@all"`, `password = "another"`),
			"commands":   config(`"+@all", "-@admin"`, ""),
			"maxclients": config(`"+@all"`, "") + testAccSettingConfig("test", "maxclients", "1"),
		},
		LogIn: func() error { return admin.do("ACL", "GETUSER", "admin").Error() },
	}
}

func TestAccValkey_conformance(t *testing.T) { conformanceService.Run(t) }

func BenchmarkWorkload(b *testing.B) { conformanceService.Benchmark(b) }

func TestAccValkeyReadOnlyPlan_everyType(t *testing.T) {
	parallel(t)
	name := acctest.Identifier()
	t.Cleanup(func() { shared(t).run(t, "DEL", name) })
	workspace := suite.Workspace(t).
		Config(testAccUserConfig_password(name, "secret", 1, "") + testAccSettingConfig("test", "acllog-max-len", "200") +
			testAccFunctionLibraryConfig(name, "1") + testAccConsumerGroupConfig(name, "billing", ""))
	workspace.Apply()

	login := name + "_reader"
	workspace.Env["DATATIER_VALKEY_URL"] = string(reader(t, login, "+info", "+acl|getuser", "+config|get",
		"+function|list", "+xinfo|groups", "%R~"+name))
	workspace.Settled()

	// What it cannot see is an error that names the right, and never "gone".
	shared(t).run(t, "ACL", "SETUSER", login, "-@all", "+info")
	workspace.Fail("plan").Says(`rule \+acl\|getuser`, `rule \+config\|get`, `rule \+function\|list`,
		`rule \+xinfo\|groups`).Omits("to add")

	workspace.Env["DATATIER_VALKEY_URL"] = suite.URL(t)
	workspace.Destroy()
}

func TestAccValkeyLeastRights_apply(t *testing.T) {
	parallel(t)
	member := startCluster(t, 1).Nodes[0]
	at(member).run(t, strings.Fields("ACL SETUSER admin on >secret ~jobs* +info +cluster|nodes "+
		"+acl|getuser +acl|setuser +acl|deluser +acl|save +config|get +config|set "+
		"+function|list +function|load +function|delete +xinfo|groups +xgroup|create +xgroup|destroy "+
		"+bgsave +scan +unlink +client|kill +config|rewrite +acl|list")...)
	admin := suite.At(string(at(member).as("admin", "secret")))

	workspace := admin.Workspace(t).
		Config(providerConfig("rewrite_config = true") + testAccUserConfig_password("app", "secret", 1, "") +
			testAccSettingConfig("test", "timeout", "600") + testAccFunctionLibraryConfig("billing", "1") +
			testAccConsumerGroupConfig("jobs", "workers", ""))
	workspace.Apply().Says("4 added").Omits("Not Saved")
	workspace.Destroy().Says("4 destroyed").Omits("Not Saved")
	for action, config := range map[string]string{
		saveAction: "{}", deleteKeysAction: `{"pattern": "jobs*"}`,
		"datatier_valkey_close_connections": `{"user": "default"}`,
	} {
		_, err := admin.Invoke(t.Context(), t, action, config)
		acctest.Must(t, err)
	}
	expect(t, "keys", at(member).integer(t, "DBSIZE"), 0)
	expect(t, "refused commands", len(at(member).records(t, "ACL", "LOG")), 0)
}

// workload is users, each with a consumer group on a stream of its own.
func workload(t testing.TB, prefix string, n int) string {
	t.Cleanup(func() {
		if streams := shared(t).strings(t, "KEYS", prefix+"_user_*"); len(streams) > 0 {
			shared(t).run(t, append([]string{"DEL"}, streams...)...)
		}
	})
	return fmt.Sprintf(`
resource "datatier_valkey_user" "app" {
  count               = %[2]d
  server              = local.server
  name                = "%[1]s_user_${count.index}"
  keys                = ["%[1]s_user_${count.index}*"]
  commands            = ["+@read", "+@write", "+@connection", "-@dangerous"]
  password_wo         = local.password
  password_wo_version = 1
}

resource "datatier_valkey_consumer_group" "app" {
  count  = %[2]d
  server = local.server
  stream = "%[1]s_user_${count.index}"
  name   = "workers"

  depends_on = [datatier_valkey_user.app]
}
`, prefix, n/2)
}

func reader(t testing.TB, name string, rules ...string) node {
	t.Helper()
	server := shared(t)
	server.run(t, append([]string{"ACL", "SETUSER", name, "on", ">reading"}, rules...)...)
	t.Cleanup(func() { server.run(t, "ACL", "DELUSER", name) })
	return server.as(name, "reading")
}

func (n node) runAll(t testing.TB, commands [][]string) {
	t.Helper()
	connection, err := valkeybox.Connect(string(n), nil)
	acctest.Must(t, err)
	defer connection.Close()
	built := make([]driver.Completed, len(commands))
	for i, command := range commands {
		built[i] = connection.B().Arbitrary(command...).Build()
	}
	for _, result := range connection.DoMulti(context.Background(), built...) {
		acctest.Must(t, result.Error())
	}
}
