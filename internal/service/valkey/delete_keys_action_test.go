package valkey_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"
	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

const deleteKeysAction = "datatier_valkey_delete_keys"

func TestAccValkeyDeleteKeysAction_basic(t *testing.T) {
	prefix, server := acctest.Name(), shared(t)
	server.run(t, "MSET", prefix+":cache:1", "x", prefix+":session:1", "x")
	server.in("4").run(t, "SET", prefix+":cache:1", "x")
	t.Cleanup(func() { server.run(t, "DEL", prefix+":cache:1", prefix+":session:1") })

	testCase := suite.TestCase(t, nil, resource.TestStep{
		Config: fmt.Sprintf(`
action "datatier_valkey_delete_keys" "test" {
  config {
    pattern  = "%[1]s:cache:*"
    database = 4
  }
}

resource "terraform_data" "release" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.datatier_valkey_delete_keys.test]
    }
  }
}
`, prefix),
		PostApplyFunc: func() {
			expect(t, "keys in database 4", server.in("4").integer(t, "EXISTS", prefix+":cache:1"), 0)
			expect(t, "keys in database 0", server.integer(t, "EXISTS", prefix+":cache:1", prefix+":session:1"), 2)
		},
	})
	testCase.TerraformVersionChecks = []tfversion.TerraformVersionCheck{tfversion.SkipBelow(tfversion.Version1_14_0)}
	resource.ParallelTest(t, testCase)
}

func TestAccValkeyDeleteKeysAction_acrossShards(t *testing.T) {
	parallel(t)
	cluster := startCluster(t, 3)
	connection, err := driver.NewClient(driver.ClientOption{
		InitAddress: []string{cluster.Nodes[0].Address()}, Password: valkeybox.Password, DisableCache: true,
	})
	acctest.Must(t, err)
	defer connection.Close()
	for i := range 300 {
		for _, kind := range []string{"cache:", "session:"} {
			acctest.Must(t, connection.Do(t.Context(), connection.B().Set().Key(fmt.Sprint(kind, i)).Value("x").Build()).Error())
		}
	}
	count := func(pattern string) (keys int) {
		for _, shard := range cluster.Nodes {
			keys += len(at(shard).strings(t, "KEYS", pattern))
		}
		return keys
	}
	invoke := func(config string) string {
		progress, err := suite.At(cluster.Nodes[0].URL()).Invoke(t.Context(), t, deleteKeysAction, config)
		acctest.Must(t, err)
		return progress[len(progress)-1]
	}

	expect(t, "the result", invoke(`{"pattern": "cache:*", "dry_run": true}`), "Dry run: would delete 300 keys in all")
	expect(t, "the result", invoke(`{"pattern": "cache:*", "batch_size": 20}`), "Deleted 300 keys in all")
	for _, shard := range cluster.Nodes {
		expect(t, "calls of KEYS", strings.Contains(at(shard).run(t, "INFO", "commandstats").String(), "cmdstat_keys"), false)
	}
	expect(t, "cache keys", count("cache:*"), 0)
	expect(t, "session keys", count("session:*"), 300)
}

func TestAccValkeyDeleteKeysAction_refusals(t *testing.T) {
	parallel(t)
	name, server := acctest.Name(), shared(t)
	server.run(t, "ACL", "SETUSER", name, "on", ">secret", "+@all", "~"+name+":mine")
	server.run(t, "SET", name+":theirs", "x")
	t.Cleanup(func() { server.run(t, "ACL", "DELUSER", name) })

	for config, want := range map[string]string{
		`{"pattern": "` + name + `:*"}`:                   "stopped after 0 keys.*NOPERM",
		`{"pattern": "` + name + `:*", "database": 9999}`: "out of range",
		`{"pattern": ""}`:                                 "at least 1",
		`{"pattern": "a", "batch_size": 0}`:               "between 1 and",
	} {
		_, err := suite.At(string(server.as(name, "secret"))).Invoke(t.Context(), t, deleteKeysAction, config)
		acctest.ExpectError(t, err, want)
	}
	expect(t, "keys that were left", server.integer(t, "DEL", name+":theirs"), 1)
}
