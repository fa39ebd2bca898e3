package valkey_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

const saveAction = "datatier_valkey_save"

func TestAccValkeySaveAction_eachRunSaves(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{Config: []string{"rdbcompression no"}})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	save := func(config string) ([]string, error) {
		return suite.At(primary.URL()).Invoke(t.Context(), t, saveAction, config)
	}
	holds := func(started *valkeybox.Node, text string) bool {
		dump, err := os.ReadFile(filepath.Join(started.DataDir, "dump.rdb"))
		return err == nil && strings.Contains(string(dump), text)
	}

	for _, value := range []string{"first-value", "second-value"} {
		at(primary).run(t, "SET", "key", value)
		progress, err := save("{}")
		acctest.Must(t, err)
		expect(t, "the last line", progress[len(progress)-1], "Saved node "+primary.Address())
		expect(t, "the dump holds "+value, holds(primary, value), true)
	}
	expect(t, "the replica saved", holds(replica, "second-value"), false)

	acctest.Must(t, replica.AwaitText(t.Context(), "second-value", "GET", "key"))
	_, err = save(`{"include_replicas": true}`)
	acctest.Must(t, err)
	expect(t, "the replica saved", holds(replica, "second-value"), true)

	acctest.Must(t, os.RemoveAll(primary.DataDir))
	_, err = save("{}")
	acctest.ExpectError(t, err, "Unable to Save Valkey Snapshot.*node "+primary.Address()+" could not write its snapshot")
}

func TestAccValkeySaveAction_behindAnotherSave(t *testing.T) {
	parallel(t)
	started := startNode(t, valkeybox.Options{})
	server := at(started)
	server.run(t, "SET", "key", "old")
	server.run(t, "CONFIG", "SET", "rdb-key-save-delay", "2000000000")
	server.run(t, "BGSAVE")

	_, err := suite.At(started.URL()).Invoke(t.Context(), t, saveAction, `{"timeout": 1}`)
	acctest.ExpectError(t, err, "timed out.*Raise timeout")

	// FLUSHALL ends the slow save, once the action has been turned away by it.
	server.run(t, "CONFIG", "SET", "rdb-key-save-delay", "0")
	server.run(t, "CONFIG", "RESETSTAT")
	result := make(chan error)
	go func() {
		_, err := suite.At(started.URL()).Invoke(t.Context(), t, saveAction, "{}")
		result <- err
	}()
	acctest.Must(t, started.AwaitText(t.Context(), "cmdstat_bgsave", "INFO", "commandstats"))
	server.run(t, "FLUSHALL")
	acctest.Must(t, <-result)
	_, err = os.Stat(filepath.Join(started.DataDir, "dump.rdb"))
	acctest.Must(t, err)
}
