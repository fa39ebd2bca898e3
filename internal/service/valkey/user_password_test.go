package valkey_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccValkeyUser_passwordDrift(t *testing.T) {
	parallel(t)
	name, server := acctest.Name(), shared(t)
	workspace := suite.Workspace(t).Config(testAccUserConfig_password(name, acctest.Password, 1, ""))
	workspace.Apply()
	server.expectPasswords(t, name, []string{acctest.Password}, "")
	fields, err := server.run(t, "ACL", "GETUSER", name).AsMap()
	acctest.Must(t, err)
	stored := fields["passwords"]
	hashes, err := stored.AsStrSlice()
	acctest.Must(t, err)
	if state := workspace.Read("terraform.tfstate"); strings.Contains(state, "it's a") ||
		strings.Contains(state, hashes[0]) {
		t.Fatal("the state holds the password or its hash")
	}

	server.run(t, "ACL", "SETUSER", name, "nopass")
	workspace.Apply().Says(`password_set_at .* \(known after apply\)`, "1 changed")
	server.expectPasswords(t, name, []string{acctest.Password}, "")

	server.run(t, "ACL", "SETUSER", name, ">added-by-hand")
	workspace.Config(testAccUserConfig_password(name, "rotated", 2, "")).Apply()
	server.expectPasswords(t, name, []string{"rotated"}, "added-by-hand", acctest.Password)

	workspace.Config(testAccUserConfig_password(name, acctest.Password, 1, "ignore_password_drift = true")).Apply()
	server.run(t, "ACL", "SETUSER", name, "resetpass", ">rotated-elsewhere")
	workspace.Config(testAccUserConfig_password(name, acctest.Password, 1, "ignore_password_drift = true\nkeys = [\"a\"]")).Apply()
	server.expectPasswords(t, name, []string{"rotated-elsewhere"}, acctest.Password)

	// The first version after an import is only recorded.
	imported := suite.Workspace(t).
		Config(testAccUserConfig_password(name, "never-sent", 1, `keys = ["a"]`) + acctest.ImportBlock(userAddress, name))
	imported.Apply()
	server.expectPasswords(t, name, []string{"rotated-elsewhere"}, "never-sent")
	imported.Destroy()
}

func TestAccValkeyUser_rotationWithoutDowntime(t *testing.T) {
	parallel(t)
	name, server := acctest.Name(), shared(t)
	const rights, retain = "commands = [\"+ping\"]\n", "retain_old_password = true"
	workspace := suite.Workspace(t)
	workspace.Config(testAccUserConfig_password(name, "first", 1, rights)).Apply()

	stop := keepLoggingIn(t, server.as(name, "first"))
	workspace.Config(testAccUserConfig_password(name, "second", 2, rights+retain)).Apply()
	stop()
	server.expectPasswords(t, name, []string{"first", "second"})

	stop = keepLoggingIn(t, server.as(name, "second"))
	workspace.Config(testAccUserConfig_password(name, "third", 3, rights+retain)).Apply()
	server.expectPasswords(t, name, []string{"second", "third"}, "first")
	server.run(t, "ACL", "SETUSER", name, ">added-by-hand")
	workspace.Config(testAccUserConfig_password(name, "fourth", 4, rights+retain)).Fail("apply").
		Says("cannot tell which one to retain", "first apply with the password that is in use")
	workspace.Config(testAccUserConfig_password(name, "third", 3, rights+retain)).Apply()
	stop()
	server.expectPasswords(t, name, []string{"second", "third"}, "added-by-hand")

	stop = keepLoggingIn(t, server.as(name, "third"))
	workspace.Config(testAccUserConfig_password(name, "third", 3, rights)).Apply()
	stop()
	server.expectPasswords(t, name, []string{"third"}, "second")
	workspace.Settled()
	workspace.Destroy()
}

func TestAccValkeyUser_passwordsAcrossNodes(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	const retain = "retain_old_password = true"
	workspace := suite.At(primary.URL()).Workspace(t)
	workspace.Config(testAccUserConfig_password("app", "old", 1, retain)).Apply().Omits("Differ")

	// The rotation reached only the replica, whose copy loses the tie.
	at(replica).run(t, "ACL", "SETUSER", "app", ">new")
	at(replica).run(t, "CONFIG", "SET", "masteruser", "app", "masterauth", "old")
	workspace.Config(testAccUserConfig_password("app", "new", 2, retain)).Apply()
	at(primary).expectPasswords(t, "app", []string{"old", "new"})
	at(replica).expectPasswords(t, "app", []string{"old", "new"})

	workspace.Config(testAccUserConfig_password("app", "new", 2, "")).Fail("plan").
		Says("would lock out replicas", "masterauth would be dropped", "masteruser and masterauth on every node")
	at(replica).run(t, "CONFIG", "SET", "masterauth", "new")
	workspace.Apply()
	at(replica).expectPasswords(t, "app", []string{"new"}, "old")
	workspace.Config("").Fail("plan").Says("would lock out replicas", "it would be deleted")

	at(replica).run(t, "ACL", "SETUSER", "app", "nopass")
	suite.At(primary.URL()).Workspace(t).
		Config(testAccUserConfig("app", "")+acctest.ImportBlock(userAddress, "app")).Fail("plan").
		Says("other passwords on "+replica.Address(), "anyone can log in as it on "+replica.Address())
}

func TestAccValkeyUser_survivesRestart(t *testing.T) {
	parallel(t)
	for label, options := range map[string]valkeybox.Options{"aclFile": {}, "configFile": {NoACLFile: true}} {
		t.Run(label, func(t *testing.T) {
			started := startNode(t, options)
			block := providerConfig(fmt.Sprintf("rewrite_config = %t", options.NoACLFile))
			workspace := suite.At(started.URL()).Workspace(t)
			workspace.Config(block + testAccUserConfig_password("app", "old", 1, "")).Apply()
			workspace.Config(block + testAccUserConfig_password("app", "new", 2, "")).Apply().Omits("Not Saved")
			acctest.Must(t, started.Restart(t.Context()))
			at(started).expectPasswords(t, "app", []string{"new"}, "old")

			workspace.Destroy()
			acctest.Must(t, started.Restart(t.Context()))
			expect(t, "the deleted user", at(started).rules(t, "app"), "absent")
		})
	}
}

func TestAccValkeyUser_liveButUnsaved(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{NoACLFile: true})
	workspace := suite.At(started.URL()).Workspace(t)
	workspace.Config(testAccUserConfig_password("app", "old", 1, "")).Apply().Omits("Warning: Valkey")

	block := providerConfig("rewrite_config = true")
	workspace.Config(block+testAccUserConfig_password("app", "old", 1, `keys = ["it's"]`)).Apply().
		Says("Valkey Change Not Saved", "quotation mark")
	acctest.Must(t, started.Restart(t.Context()))

	// Permissions would not stop a server that runs as root.
	acctest.Must(t, os.RemoveAll(started.ConfigDir))
	workspace.Config(block + testAccUserConfig_password("app", "old", 1, "")).Apply()
	workspace.Config(block+testAccUserConfig_password("app", "new", 2, "")).Apply().
		Says("is live, but will not survive a restart", started.Address()+": Rewriting config file")
	at(started).expectPasswords(t, "app", []string{"new"}, "old")
	workspace.Settled()
}

// keepLoggingIn connects over and over until stop is called, and fails the test if it is ever turned away.
func keepLoggingIn(t *testing.T, login node) (stop func()) {
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for ticks := time.Tick(10 * time.Millisecond); ; {
			if err := login.do("PING").Error(); err != nil {
				t.Errorf("the application was turned away: %v", err)
				return
			}
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	})
	stop = sync.OnceFunc(func() {
		close(done)
		running.Wait()
	})
	t.Cleanup(stop)
	return stop
}

func testAccUserConfig_password(name, password string, version int, arguments string) string {
	return testAccUserConfig(name,
		fmt.Sprintf("password_wo = %s\npassword_wo_version = %d\n%s", acctest.Quote(password), version, arguments))
}
