package nats_test

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

func TestAccNATS_movesFromJetStreamProvider(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	// With the other provider's defaults, which are not the server's.
	server.createStream(name, fmt.Sprintf(`"subjects": ["%s.>"], "max_age": 604800000000000, "allow_direct": true,
		"duplicate_window": 120000000000`, name))
	server.createStream(name+"-copy", fmt.Sprintf(`"mirror": {"name": %q}, "allow_direct": true,
		"duplicate_window": 120000000000`, name))
	server.createConsumer(name, "billing", fmt.Sprintf(`"ack_policy": "explicit", "ack_wait": 60000000000,
		"filter_subject": "%s.created", "max_batch": 10, "max_ack_pending": 20000`, name))
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name, History: 5}))(t)
	must(server.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: name}))(t)
	server.removeAfterwards("KV_"+name, "OBJ_"+name)
	server.put(name, "limits", `{ "b": 1 }`)

	config := testAccStreamConfig(name, `max_age = "604800s"`) +
		testAccConsumerBlock(fmt.Sprintf("filter_subjects = [\"%s.created\"]\nack_wait = \"60s\"\nmax_batch = 10", name)) +
		testAccKVBucketConfig(name, "history = 5") + testAccKVEntryBlock("limits", `value = "{ \"b\": 1 }"`) +
		testAccObjectStoreConfig(name, "provider = datatier.other") + fmt.Sprintf(`
provider "datatier" { alias = "other" }

resource "datatier_nats_stream" "copy" {
  name          = "%[1]s-copy"
  mirror_direct = true

  mirror {
    name = datatier_nats_stream.test.name
  }
}`, name)
	state := func(attributes string) string { return fmt.Sprintf(attributes, name) }
	suite.Move(t, "nats-io/jetstream", config,
		acctest.Moved{From: "jetstream_stream.orders", To: streamAddress, Attributes: state(
			`{"id": "JETSTREAM_STREAM_%[1]s", "name": %[1]q, "subjects": ["%[1]s.>"], "max_age": 604800, "allow_direct": true,
				"duplicate_window": 120, "mirror": [], "metadata": null}`)},
		acctest.Moved{From: "jetstream_stream.copy", To: "datatier_nats_stream.copy", Attributes: state(
			`{"id": "JETSTREAM_STREAM_%[1]s-copy", "name": "%[1]s-copy", "subjects": null, "mirror_direct": true,
				"mirror": [{"name": %[1]q, "start_seq": 0, "start_time": "", "external": []}]}`)},
		acctest.Moved{From: "jetstream_consumer.billing", To: consumerAddress, Attributes: state(
			`{"id": "JETSTREAM_STREAM_%[1]s_CONSUMER_billing", "stream_id": "JETSTREAM_STREAM_%[1]s",
				"durable_name": "billing", "deliver_all": true, "ack_wait": 60, "max_ack_pending": 20000}`)},
		acctest.Moved{From: "jetstream_kv_bucket.flags", To: kvBucketAddress,
			Attributes: state(`{"id": "JETSTREAM_KV_%[1]s", "name": %[1]q, "history": 5, "ttl": 0}`)},
		acctest.Moved{From: "jetstream_kv_entry.limits", To: "datatier_nats_kv_entry.limits", Attributes: state(
			`{"id": "JETSTREAM_KV_%[1]s_ENTRY_limits", "bucket": %[1]q, "key": "limits", "revision": 1,
				"value": "{ \"b\": 1 }"}`)},
		acctest.Moved{From: "jetstream_obj_bucket.invoices", To: objectStoreAddress, Alias: "other",
			Attributes: state(`{"id": "JETSTREAM_OBJ_%[1]s", "name": %[1]q, "compression": false}`)},
	)
	server.expectConsumer(name, "billing", `{"config": {"max_ack_pending": 20000}}`)
	server.expectStream("KV_"+name, `{"state": {"last_seq": 1}}`)

	suite.MoveWorkspace(t, cli.Terraform, "nats-io/jetstream", testAccStreamConfig(name, ""),
		acctest.Moved{From: "jetstream_stream_template.orders", To: streamAddress, Attributes: `{"name": "ORDERS"}`}).
		Fail("plan").Says("NATS has dropped stream templates")
}
