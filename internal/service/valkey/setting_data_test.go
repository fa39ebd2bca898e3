package valkey_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

const (
	filledKeys    = 100
	rewriteConfig = "rewrite_config = true"
)

// fill adds filledKeys keys, which take more than 10 MB.
func (n node) fill(t testing.TB) {
	t.Helper()
	var commands [][]string
	for i := range filledKeys {
		commands = append(commands, []string{"SETRANGE", fmt.Sprint("key:", i), "110000", "x"})
	}
	n.runAll(t, commands)
}

func (n node) expectFilled(t testing.TB, when string) {
	t.Helper()
	expect(t, "keys "+when, n.integer(t, "DBSIZE"), filledKeys)
}

func TestAccValkeySetting_tighterOriginalNeverActsUnasked(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{Config: []string{"maxmemory 5mb", "maxmemory-policy allkeys-lru"}}))
	workspace := suite.At(string(server)).Workspace(t).Config(testAccSettingConfig("test", "maxmemory", "1GB"))
	workspace.Apply()
	server.fill(t)

	workspace.Apply("-replace=" + settingAddress).Omits("discard")
	workspace.Succeed("taint", settingAddress)
	workspace.Apply().Says("1 added, 0 changed, 1 destroyed")
	workspace.Fail("destroy").Says(`deleting it would discard .*100 keys.*5242880`, "allow_data_loss = true")
	workspace.Config(testAccSettingConfig("test", "timeout", "60")).Fail("plan").Says("deleting it would discard")
	server.expectFilled(t, "after the replacements and the refusals")

	workspace.Config(testAccSettingConfig("test", "maxmemory", "1GB", "allow_data_loss = true")).Apply()
	workspace.Destroy().Says("Data Will Be Discarded")
	expect(t, "the limit", server.setting(t, "maxmemory"), "5242880")
}

func TestAccValkeySetting_changesThatLoseDataTogether(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{Config: []string{"appendonly yes", "save 900 1"}}))
	limit, policy := testAccSettingConfig("limit", "maxmemory", "5mb"), testAccSettingConfig("policy", "maxmemory-policy",
		"allkeys-lru")
	persistence := testAccSettingConfig("aof", "appendonly", "no") + testAccSettingConfig("save", "save", "")
	workspace := suite.At(string(server)).Workspace(t).Config(providerConfig(rewriteConfig) + limit + policy + persistence)
	workspace.Succeed("plan", "-out=plan").Omits("discard")

	server.fill(t)
	workspace.Fail("plan").Says("would discard .* by eviction", "would discard .* at a restart", "together with")
	workspace.Fail("apply", "plan").Says("would discard .* by eviction", "would discard .* at a restart")
	server.expectFilled(t, "after the saved plan")
	expect(t, "persistence is off", server.setting(t, "appendonly")+server.setting(t, "save") == "no", false)
}

func TestAccValkeySetting_orderedChangesLoseNothing(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{Config: []string{"maxmemory-policy allkeys-lru", "save 900 1"}})
	server := at(started)
	server.fill(t)
	config := providerConfig(rewriteConfig) +
		testAccSettingConfig("policy", "maxmemory-policy", "noeviction") +
		testAccSettingConfig("limit", "maxmemory", "5mb", "depends_on = [datatier_valkey_setting.policy]") +
		testAccSettingConfig("aof", "appendonly", "yes") +
		testAccSettingConfig("save", "save", "", "depends_on = [datatier_valkey_setting.aof]")
	suite.At(string(server)).Workspace(t).Config(config).Apply().Says("4 added")
	acctest.Must(t, started.Crash(t.Context()))
	server.expectFilled(t, "after a crash")
}

func TestAccValkeySetting_snapshotTakesOverFromAppendOnlyFile(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{Config: []string{"appendonly yes", "save 900 1"}})
	server, off := at(started), testAccSettingConfig("test", "appendonly", "no")
	server.fill(t)
	workspace := suite.At(string(server)).Workspace(t)
	workspace.Config(off).Fail("plan").Says("outdated append-only file", "rewrite_config")

	workspace.Config(providerConfig(rewriteConfig) + off).Apply().Omits("Warning: Valkey")
	acctest.Must(t, started.Crash(t.Context()))
	server.expectFilled(t, "after a crash")
}

func TestAccValkeySetting_crashBeforeAppendOnlyFileIsWhole(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{})
	server := at(started)
	server.fill(t)
	server.run(t, "SAVE")
	server.run(t, "CONFIG", "SET", "rdb-key-save-delay", "20000")
	// The other settings rewrite the configuration file too.
	workspace := suite.At(string(server)).Workspace(t).Config(providerConfig(rewriteConfig) + `
resource "datatier_valkey_setting" "test" {
  for_each = { appendonly = "yes", timeout = "600", tcp-keepalive = "600" }
  name     = each.key
  value    = each.value
}`)
	apply := workspace.Command(t.Context(), "apply", "-auto-approve")
	acctest.Must(t, apply.Start())
	for name, value := range map[string]string{"appendonly": "yes", "timeout": "600", "tcp-keepalive": "600"} {
		acctest.Eventually(t, name+" to be set", func() error {
			if got := server.setting(t, name); got != value {
				return fmt.Errorf("it is %q", got)
			}
			return nil
		})
	}
	acctest.Must(t, started.Crash(t.Context()))
	server.expectFilled(t, "after a crash during the apply")

	acctest.Must(t, apply.Wait())
	expect(t, "timeout", server.setting(t, "timeout"), "600")
	server.run(t, "CONFIG", "SET", "appendfsync", "always")
	server.run(t, "SET", "key:0", "only in the append-only file")
	acctest.Must(t, started.Crash(t.Context()))
	server.expectFilled(t, "after a crash later")
	expect(t, "the latest write", server.integer(t, "STRLEN", "key:0"), 28)
}

func TestAccValkeySetting_appendOnlyFileCannotBeWritten(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{})
	server := at(started)
	workspace := suite.At(string(server)).Workspace(t)
	workspace.Config(providerConfig(rewriteConfig) + testAccSettingConfig("test", "appendonly", "no")).Apply()
	// The finished file cannot take the place of a directory.
	for i := range 10 {
		base := fmt.Sprintf("appendonly.aof.%d.base.rdb", i)
		acctest.Must(t, os.MkdirAll(filepath.Join(started.DataDir, "appendonlydir", base), 0o700))
	}
	workspace.Config(providerConfig(rewriteConfig) + testAccSettingConfig("test", "appendonly", "yes")).
		Fail("apply").Says("could not write its append-only file")
	expect(t, "appendonly", server.setting(t, "appendonly"), "no")
}
