package nats_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/export"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

func exportCase(t *testing.T) conformance.ExportCase {
	url := ownServer(t, natssandbox.Options{}).URL()
	server := connect(t, url)
	server.createStream("ORDERS", `"subjects": ["orders.>"], "description": "it's ${odd}", "max_age": 604800000000000,
		"allow_direct": true, "metadata": {"a b": "{ \"c\": 1 }"}, "consumer_limits": {"max_ack_pending": 50}`)
	server.createStream("A-COPY", `"mirror": {"name": "ORDERS"}`)
	server.createConsumer("ORDERS", "billing", `"ack_policy": "all", "backoff": [1000000000, 90000000000],
		"filter_subjects": ["orders.a", "orders.b"]`)
	must(server.CreateConsumer(t.Context(), "ORDERS",
		jetstream.ConsumerConfig{Name: "passing", InactiveThreshold: time.Hour}))(t)
	must(server.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: "files", Compression: true}))(t)
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "flags", History: 3}))(t)
	server.createConsumer("KV_flags", "audit", `"ack_policy": "explicit"`)
	for key, value := range map[string]string{"json": `{ "b": 1, "a": 1.0 }`, "binary": "\xff\x00", "empty": ""} {
		server.put("flags", key, value)
	}
	return conformance.ExportCase{
		Suite: suite.At(url),
		Dump: func(testing.TB) string {
			objects := server.inventory()
			if len(objects) == 0 {
				return ""
			}
			return string(must(json.MarshalIndent(objects, "", " "))(t))
		},
		Remove: func(testing.TB) {
			for _, name := range server.streamNames("") {
				acctest.Must(t, server.DeleteStream(t.Context(), name))
			}
		},
		Has: []string{
			`mirror \{ name = datatier_nats_stream\.\w+\.name`, `stream = datatier_nats_stream\.\w+\.name`,
			`bucket = datatier_nats_kv_bucket\.\w+\.name`, `depends_on = \[ ?datatier_nats_kv_bucket\.`,
		},
		LeftOut: []string{`consumer "passing" of stream "ORDERS": it is not durable`},
	}
}

func TestAccNATS_listingsNameWhatTheyLeaveOut(t *testing.T) {
	parallel(t)
	node := ownServer(t, natssandbox.Options{Config: `authorization { timeout: 60, users: [{user: admin, password: a},
		{user: limited, password: b,
		permissions: {publish: {deny: ["$JS.API.CONSUMER.LIST.SHUT", "$JS.API.*.*.KV_shut"]}}}] }`})
	server := connect(t, "nats://admin:a@"+node.Address)
	for _, stream := range []string{"OPEN", "SHUT"} {
		server.createStream(stream, `"storage": "memory"`)
		server.createConsumer(stream, "of_"+stream, `"ack_policy": "explicit"`)
	}
	server.editStream("OPEN", document{"sealed": true})
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "shut"}))(t)
	flags := must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{
		Bucket: "flags", LimitMarkerTTL: time.Minute, RePublish: &jetstream.RePublish{Source: ">", Destination: "seen.>"},
	}))(t)
	must(flags.Create(t.Context(), "lease", nil, jetstream.KeyTTL(time.Hour)))(t)
	server.put("flags", "lasting", "x")
	server.publish("$KV.flags.a@b", 1)

	files, summary := suite.At("nats://limited:b@"+node.Address).Export(t, export.Options{})
	summary.Says(`stream "OPEN" is sealed`, `consumers of stream "SHUT"`, `keys of bucket "shut"`,
		`"KV_flags".*: republish`,
		`key "lease" .* time to live`, `key "a@b" must be`)
	acctest.NewOutput(t, files["nats.tf"]).Says("of_OPEN", "lasting").Omits("lease", "a@b")
}
