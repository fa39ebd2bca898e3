package nats_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

// The least that a plan needs to publish to, and what an apply adds, as the guide lists them.
const (
	planSubjects = `"$JS.API.INFO", "$JS.API.STREAM.INFO.*", "$JS.API.STREAM.LIST",
		"$JS.API.STREAM.MSG.GET.*", "$JS.API.CONSUMER.INFO.*.*", "$JS.API.CONSUMER.LIST.*"`
	applySubjects = `"$JS.API.STREAM.CREATE.*", "$JS.API.STREAM.UPDATE.*", "$JS.API.STREAM.DELETE.*", "$KV.flags.>",
		"$JS.API.CONSUMER.CREATE.*.*", "$JS.API.CONSUMER.DELETE.*.*", "$JS.API.CONSUMER.PAUSE.*.*"`
)

const logins = `authorization {
  timeout: 60
  users: [
    {user: admin, password: "admin-secret"}
    {user: reader, password: "reader-secret", permissions: {subscribe: ["_INBOX.>"], publish: [` + planSubjects + `]}}
    {user: writer, password: "writer-secret", permissions: {subscribe: ["_INBOX.>"],
      publish: [` + planSubjects + `, ` + applySubjects + `]}}
  ]
}`

// serverWithReader is apart from the suite's, because no client can add a user to a NATS server.
var serverWithReader = sync.OnceValues(func() (*natssandbox.Node, error) {
	return natssandbox.Start(context.Background(), suite.Sandbox(), natssandbox.Options{Config: logins})
})

func loginAs(user string) func(testing.TB) string {
	return func(t testing.TB) string {
		t.Helper()
		acctest.PreCheck(t)
		return fmt.Sprintf("nats://%[1]s:%[1]s-secret@%[2]s", user, must(serverWithReader())(t).Address)
	}
}

func conformanceService() conformance.Service {
	admin := func(t testing.TB) app { return connect(t, loginAs("admin")(t)) }
	return conformance.Service{
		Suite:    suite.As(loginAs("admin")),
		Workload: func(_ testing.TB, prefix string, n int) string { return workload(prefix, n, "") },
		Count: func(t testing.TB, prefix string) int {
			server, count := admin(t), 0
			for _, rest := range server.streamNames(prefix + "_") {
				count += 1 + len(server.consumerNames(prefix+"_"+rest))
			}
			return count
		},
		Damage: func(t testing.TB, prefix string) {
			admin(t).createConsumer(prefix+"_1", prefix, `"ack_policy": "explicit", "description": "by hand"`)
		},
		Reader: func(t testing.TB, _ string) string { return loginAs("reader")(t) },
		Crowd: func(t testing.TB, prefix string, n int) {
			server := admin(t)
			for i := range n / 2 {
				name := fmt.Sprintf("%s-other-%d", prefix, i)
				server.createStream(name, `"storage": "memory"`)
				server.createConsumer(name, "other", `"ack_policy": "explicit"`)
			}
		},
		Names: func(t *testing.T) []conformance.NameCase { return nameCases(admin(t)) },

		Data:       dataCases(),
		Unrelated:  unrelatedToData(),
		Upgrade:    func(t *testing.T) conformance.UpgradeCase { return upgradeCase(admin(t)) },
		Model:      natsModel,
		Secrets:    []conformance.SecretCase{{Type: "datatier_nats_kv_entry", Attribute: "value_wo", Start: oversizedValue}},
		Exports:    map[string]func(*testing.T) conformance.ExportCase{"account": exportCase},
		NoAccounts: "the server's configuration or its operator declares them",
	}
}

func TestAccNATS_conformance(t *testing.T) { conformanceService().Run(t) }

func BenchmarkWorkload(b *testing.B) { conformanceService().Benchmark(b) }

func TestAccNATS_leastRights(t *testing.T) {
	parallel(t)
	node := ownServer(t, natssandbox.Options{Config: logins})
	server, workspace := connect(t, "nats://admin:admin-secret@"+node.Address), suite.Workspace(t)
	as := func(user string) *acctest.Workspace {
		workspace.Env["DATATIER_NATS_URL"] = fmt.Sprintf("nats://%[1]s:%[1]s-secret@%[2]s", user, node.Address)
		return workspace
	}
	config := testAccKVBucketConfig("flags", "") + testAccObjectStoreConfig("files", "") + testAccConsumerConfig("ORDERS", "")
	for i := range 8 {
		config += testAccKVEntryBlock(fmt.Sprint("key", i), `value = "on"`)
	}
	as("writer").Config(config).Apply()

	server.put("flags", "key3", "off")
	acctest.Must(t, server.bucket("flags").Delete(t.Context(), "key4"))
	server.editStream("OBJ_files", document{"description": "by hand"})
	server.api("CONSUMER.PAUSE.ORDERS.billing", `{"pause_until": "2099-01-01T00:00:00Z"}`)
	as("reader").Succeed("plan").Says("1 to add, 3 to change, 0 to destroy")
	as("reader").Succeed("plan", "-destroy").Says("holds 7 keys").Omits("could not be counted")
	as("writer").Apply()
	as("writer").Destroy().Says("12 destroyed")
}

func oversizedValue(t *testing.T) conformance.FailingWrite {
	log := filepath.Join(t.TempDir(), "log")
	node := ownServer(t, natssandbox.Options{Config: fmt.Sprintf("log_file: %q", log)})
	return conformance.FailingWrite{
		Suite: suite.At(node.URL()),
		Config: testAccKVBucketConfig("small", "max_value_size = 1") +
			testAccKVEntryBlock("secret", "value_wo = local.password\nvalue_wo_version = 1"),
		Says:      "exceeds maximum",
		ServerLog: func() string { return string(must(os.ReadFile(log))(t)) },
		Derived:   []string{base64.StdEncoding.EncodeToString([]byte(conformance.Secret[:9]))},
	}
}

// upgradeCase has private state for a write-only value, a normalized republish and an inherited threshold.
func upgradeCase(server app) conformance.UpgradeCase {
	name := acctest.Name()
	return conformance.UpgradeCase{
		Config: testAccStreamConfig(name, `
  first_seq                   = 100
  max_age                     = "90m"
  consumer_inactive_threshold = "1h"
  republish_source            = "`+name+`.>"
  republish_destination       = "copy.`+name+`.>"`) +
			testAccConsumerBlock(`backoff = ["3000ms", "0.5m"]`) +
			testAccObjectStoreConfig(name, `ttl = "24h"`) +
			testAccKVBucketConfig(name, "history = 5") +
			testAccKVEntryBlock("json", `value = "{ \"b\": 1, \"a\": 2 }"`) +
			testAccKVEntryBlock("binary", `value_base64 = "/wAB"`) +
			testAccKVEntryBlock("secret", "value_wo = local.password\nvalue_wo_version = 1"),
		Drift: func() []string {
			server.put(name, "secret", "by hand")
			server.createConsumer(name, "billing",
				`"ack_policy": "explicit", "backoff": [3000000000, 30000000000], "inactive_threshold": 1800000000000`)
			return []string{"datatier_nats_kv_entry.secret", consumerAddress}
		},
	}
}

func workload(prefix string, n int, settings string) string {
	return fmt.Sprintf(`
resource "datatier_nats_stream" "workload" {
  count    = %[2]d
  server   = local.server
  name     = "%[1]s_${count.index}"
  subjects = ["%[1]s.${count.index}.>"]
  max_age  = "24h"
  %[3]s
}

resource "datatier_nats_consumer" "workload" {
  count    = %[2]d
  server   = local.server
  stream   = "%[1]s_${count.index}"
  name     = %[1]q
  ack_wait = "1m"

  depends_on = [datatier_nats_stream.workload]
}
`, prefix, n/2, settings)
}

func nameCases(server app) []conformance.NameCase {
	t, parent := server.t, acctest.Name()
	server.createStream(parent, `"storage": "memory"`)
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: parent}))(t)
	server.removeAfterwards("KV_" + parent)
	alone := func(name string) []string { return []string{name} }
	within := func(name string) []string { return []string{parent, name} }
	return []conformance.NameCase{
		{Type: "datatier_nats_stream", Attribute: "name", ID: alone, OnServer: func() []string {
			return slices.DeleteFunc(server.streamNames(""), func(name string) bool {
				return strings.HasPrefix(name, "KV_") || strings.HasPrefix(name, "OBJ_")
			})
		}},
		{Type: "datatier_nats_kv_bucket", Attribute: "name", ID: alone,
			OnServer: func() []string { return server.streamNames("KV_") }},
		{Type: "datatier_nats_object_store", Attribute: "name", ID: alone,
			OnServer: func() []string { return server.streamNames("OBJ_") }},
		{Type: "datatier_nats_consumer", Attribute: "name", Others: fmt.Sprintf(`{"stream": %q}`, parent),
			ID: within, OnServer: func() []string { return server.consumerNames(parent) }},
		{Type: "datatier_nats_kv_entry", Attribute: "key", Others: fmt.Sprintf(`{"bucket": %q, "value": "x"}`, parent),
			ID: within, OnServer: func() []string { return server.keys(parent) }},
	}
}

func (a app) consumerNames(stream string) []string {
	a.t.Helper()
	var names []string
	listed, _ := a.api("CONSUMER.NAMES."+stream, "")["consumers"].([]any)
	for _, name := range listed {
		names = append(names, fmt.Sprint(name))
	}
	return names
}

func (a app) keys(bucket string) []string {
	a.t.Helper()
	var keys []string
	for key := range must(a.bucket(bucket).ListKeys(a.t.Context()))(a.t).Keys() {
		keys = append(keys, key)
	}
	return keys
}
