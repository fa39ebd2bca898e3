package valkey_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

const (
	settingType    = "datatier_valkey_setting"
	settingAddress = settingType + ".test"
)

func TestAccValkeySetting_basic(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{Config: []string{"maxmemory-policy volatile-ttl"}}))
	holds := func(want string) resource.TestCheckFunc {
		return onServer(func() { expect(t, "the value", server.setting(t, "maxmemory-policy"), want) })
	}
	resource.Test(t, suite.At(string(server)).TestCase(t, holds("volatile-ttl"),
		resource.TestStep{Config: testAccSettingConfig("test", "maxmemory-policy", "allkeys-lru"), Check: holds("allkeys-lru")},
		suite.ImportStep(settingAddress),
		acctest.IdentityImportStep(settingAddress),
		acctest.ListStep(settingType, `name_prefix = "maxmemory"`, "maxmemory-policy"),
		resource.TestStep{
			Config:           testAccSettingConfig("test", "maxmemory-policy", "allkeys-lfu"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, settingAddress),
			Check:            holds("allkeys-lfu"),
		},
	))
}

func TestAccValkeySetting_equalFormsSettle(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{}))
	importable := testAccSettingConfig("memory", "MaxMemory", "2GB") +
		testAccSettingConfig("events", "notify-keyspace-events", "Ex")
	config := importable + testAccSettingConfig("oom", "oom-score-adj", "relative") +
		testAccSettingConfig("buffers", "client-output-buffer-limit", "pubsub 64mb 16mb 90")
	holds := func(want map[string]string) {
		t.Helper()
		for name, value := range want {
			expect(t, name, server.setting(t, name), value)
		}
	}

	workspace := suite.At(string(server)).Workspace(t).
		Config(config + testAccSettingConfig("save", "save", "900 1 300 10"))
	workspace.Apply().Omits("Warning: Valkey")
	holds(map[string]string{
		"maxmemory": "2147483648", "notify-keyspace-events": "xE", "oom-score-adj": "yes", "save": "900 1 300 10",
	})
	workspace.Settled()

	imported := suite.At(string(server)).Workspace(t)
	imported.Config(importable + acctest.ImportBlock(settingType+".memory", "maxmemory") +
		acctest.ImportBlock(settingType+".events", "notify-keyspace-events"))
	imported.Apply().Says("2 imported, 0 added, 0 changed")
	imported.Destroy().Says("Valkey Setting Stays")
	holds(map[string]string{"maxmemory": "2147483648"})

	server.run(t, "CONFIG", "SET", "maxmemory", "2g")
	workspace.Config(config+testAccSettingConfig("save", "save", "")).Apply().
		Says(`"2000000000" -> "2GB"`, "0 added, 2 changed")
	holds(map[string]string{"maxmemory": "2147483648", "save": ""})
	workspace.Settled()

	workspace.Destroy().Omits("Warning: Valkey")
	holds(map[string]string{"maxmemory": "0", "notify-keyspace-events": "", "oom-score-adj": "no", "save": ""})
}

func TestAccValkeySetting_rewriteConfig(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{})
	workspace := suite.At(started.URL()).Workspace(t).
		Config(providerConfig("rewrite_config = true") + testAccSettingConfig("test", "timeout", "600"))
	workspace.Apply().Omits("Not Saved")
	acctest.Must(t, started.Restart(t.Context()))
	expect(t, "timeout", at(started).setting(t, "timeout"), "600")

	// Permissions would not stop a server that runs as root.
	acctest.Must(t, os.Rename(started.ConfigDir, started.ConfigDir+"-away"))
	workspace.Fail("destroy").Says("could not be saved", "Apply again")
	acctest.Must(t, os.Rename(started.ConfigDir+"-away", started.ConfigDir))
	workspace.Destroy().Says("1 destroyed")
	acctest.Must(t, started.Restart(t.Context()))
	expect(t, "timeout", at(started).setting(t, "timeout"), "0")
}

func TestAccValkeySetting_limitedValueIsUndone(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{Config: []string{"repl-backlog-size 1mb"}}))
	workspace := suite.At(string(server)).Workspace(t)
	declare := func(value string) *acctest.Workspace {
		return workspace.Config(testAccSettingConfig("test", "repl-backlog-size", value))
	}
	declare("1kb").Fail("apply").Says(`accepted "1kb" and made it "16384"`)
	expect(t, "after a create", server.setting(t, "repl-backlog-size"), "1048576")
	declare("2mb").Apply()
	declare("1kb").Fail("apply").Says(`such as "16384"`)
	expect(t, "after an update", server.setting(t, "repl-backlog-size"), "2097152")
	declare("16384").Apply()
}

func TestAccValkeySetting_refusals(t *testing.T) {
	parallel(t)
	workspace := suite.Workspace(t)
	workspace.Config(testAccSettingConfig("a", "maxmemroy", "1")+testAccSettingConfig("b", "maxmemory", "1.5gb")+
		testAccSettingConfig("c", "maxclients", "1")+testAccSettingConfig("d", "hz", "1000")).
		Fail("plan").Says(`no setting named "maxmemroy"`, `"1.5gb" is not a size`, "a maxclients of 1 would lock out",
		"from 1 to 500")
	workspace.Config(testAccSettingConfig("a", "databases", "3")+testAccSettingConfig("b", "appendonly", "true")).
		Fail("apply").Says("cannot change while the server runs", "must be 'yes' or 'no'")
}

func TestAccValkeySetting_unknownValueIsJudgedAtApply(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{Config: []string{"maxmemory-policy allkeys-lru"}}))
	server.fill(t)
	suite.At(string(server)).Workspace(t).Config(`
resource "terraform_data" "limit" {
  input = "5mb"
}

resource "datatier_valkey_setting" "memory" {
  name  = "maxmemory"
  value = terraform_data.limit.output
}
`).Fail("apply").Says("may discard some of 100 keys", "terraform_data.limit: Creation complete", "would discard .* by eviction")
	server.expectFilled(t, "after the apply")
}

func TestAccValkeySetting_failedCreateIsUndone(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{Config: []string{"timeout 900"}})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	block := providerConfig(fmt.Sprintf("nodes = [%q, %q]\nconnect_timeout = \"5s\"", primary.Address(),
		hangUpOnWrites(t, replica.Address())))
	suite.At(primary.URL()).Workspace(t).Config(block + testAccSettingConfig("test", "timeout", "600")).Fail("apply").
		Says("Unable to Create Valkey Setting")
	acctest.Must(t, primary.AwaitText(t.Context(), "cmdstat_config|set", "INFO", "commandstats"))
	expect(t, "the primary's timeout", at(primary).setting(t, "timeout"), "900")
}

func TestAccValkeySetting_configDisabled(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{Config: []string{`rename-command CONFIG ""`}}))
	others := testAccConsumerGroupConfig("invoices", "billing", "") + testAccFunctionLibraryConfig("billing", "1")
	workspace := suite.At(string(server)).Workspace(t).Config(others + testAccSettingConfig("test", "timeout", "60"))
	workspace.Fail("apply").Says("Unable to Create Valkey Setting", "this server does not allow CONFIG")
	expect(t, "the function's result", server.integer(t, "FCALL", "billing_get", "0"), 1)
	expect(t, "the groups", server.groups(t, "invoices"), "billing")
	workspace.Config(others).Settled()
}

func TestValkeySetting_invalid(t *testing.T) {
	for name, want := range map[string]string{
		"max*": "one setting", "": "one setting", "RequirePass": "secret", "masterauth": "secret", "port": "address",
		"cluster-announce-ip": "address",
	} {
		acctest.ExpectError(t, suite.Validate(t, settingType, fmt.Sprintf(`{"name": %q, "value": "1"}`, name)), want)
	}
}

// hangUpOnWrites returns the address of a relay to a node, which ends a connection that carries CONFIG SET.
func hangUpOnWrites(t *testing.T, target string) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", sandbox.Address(0))
	acctest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(from net.Conn) {
		defer func() { _ = from.Close() }()
		to, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
		if err != nil {
			return
		}
		defer func() { _ = to.Close() }()
		go func() { _, _ = io.Copy(from, to) }()
		for request := make([]byte, 4096); ; {
			n, err := from.Read(request)
			if err != nil || bytes.Contains(request[:n], []byte("\r\nSET\r\n")) {
				return
			}
			_, _ = to.Write(request[:n])
		}
	}
	go func() {
		for from, err := listener.Accept(); err == nil; from, err = listener.Accept() {
			go relay(from)
		}
	}()
	return listener.Addr().String()
}

func testAccSettingConfig(label, name, value string, arguments ...string) string {
	return fmt.Sprintf(`
resource "datatier_valkey_setting" %[1]q {
  name  = %[2]q
  value = %[3]q
  %[4]s
}
`, label, name, value, strings.Join(arguments, "\n"))
}
