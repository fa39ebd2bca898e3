package valkey_test

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccValkeyUser_destroyOfOneThatTheConfigurationFileDeclares(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{NoACLFile: true, Config: []string{"user app on >declared +ping"}})
	server := at(started)
	server.run(t, "ACL", "SETUSER", "limited", "on", ">secret", "+info", "+acl")
	declared := testAccUserConfig("app", "adopt_existing = true\ncommands = [\"+ping\"]")
	workspace := suite.At(string(server)).Workspace(t)
	workspace.Config(declared + `resource "datatier_valkey_user" "made" { name = "made" }`).Apply()

	// No file can have the one that the provider made.
	workspace.Config(declared).Apply().Says("1 destroyed").Omits("Warning: Valkey")
	workspace.Config("").Fail("plan").Says("node.conf may declare the user", "rewrite_config = true")
	server.expectPasswords(t, "app", []string{"declared"})

	// A login that may not read settings finds out only as it saves.
	workspace.Env["DATATIER_VALKEY_URL"] = string(server.as("limited", "secret"))
	workspace.Fail("apply").Says("only disabled", "rewrite_config = true")
	expect(t, "rules", server.rules(t, "app"), "off resetchannels -@all +ping")

	workspace.Env["DATATIER_VALKEY_URL"] = string(server)
	workspace.Config(providerConfig("rewrite_config = true")).Apply().Says("1 destroyed")
	acctest.Must(t, started.Restart(t.Context()))
	expect(t, "after a restart", server.rules(t, "app"), "absent")
}

func TestAccValkeyUser_destroyThatCannotBeSaved(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{})
	workspace := suite.At(started.URL()).Workspace(t)
	workspace.Config(testAccUserConfig_password("app", "secret", 1, `commands = ["+ping"]`)).Apply()
	session, err := valkeybox.Connect(string(at(started).as("app", "secret")), nil)
	acctest.Must(t, err)
	defer session.Close()

	acctest.Must(t, os.Rename(started.ConfigDir, started.ConfigDir+"-away"))
	workspace.Fail("destroy").Says("could not be saved, so it is only disabled")
	if session.Do(t.Context(), session.B().Ping().Build()).Error() == nil {
		t.Error("its session goes on")
	}
	acctest.Must(t, os.Rename(started.ConfigDir+"-away", started.ConfigDir))
	workspace.Destroy().Says("1 destroyed")
	acctest.Must(t, started.Restart(t.Context()))
	expect(t, "after a restart", at(started).rules(t, "app"), "absent")
}

func TestAccValkeyUser_destroyWhileAReplicaIsDown(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	stopReplica := func() {
		replica.Stop()
		acctest.Must(t, primary.AwaitText(t.Context(), "connected_slaves:0", "INFO", "replication"))
	}
	setting := testAccSettingConfig("test", "timeout", "600")
	workspace := suite.At(primary.URL()).Workspace(t)
	workspace.Config(testAccUserConfig("app", "") + setting).Apply()

	stopReplica()
	workspace.Apply("-refresh-only")
	remaining := fmt.Sprintf("nodes = [%q]", primary.Address())
	workspace.Fail("destroy").
		Says(`"app".* the replica at `+replica.Address(), `"timeout".* the replica at `, regexp.QuoteMeta(remaining))

	acctest.Must(t, replica.Restart(t.Context()))
	acctest.Must(t, replica.AwaitText(t.Context(), "master_link_status:up", "INFO", "replication"))
	workspace.Config(setting).Apply()
	expect(t, "the replica's user", at(replica).rules(t, "app"), "absent")

	stopReplica()
	workspace.Config(providerConfig(remaining)).Apply().Says("1 destroyed")
}
