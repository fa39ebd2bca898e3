package nats_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccNATSDataSources_basic(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.createStream(name+"-b", fmt.Sprintf(`"subjects": ["%s.b"], "max_age": 3600000000000,
		"metadata": {"team": "shop"}`, name))
	server.createStream(name+"-a", `"storage": "memory"`)
	server.createConsumer(name+"-b", "reader", `"ack_policy": "explicit"`)
	server.publish(name+".b", 3)
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name}))(t)
	server.removeAfterwards("KV_" + name)
	server.put(name, "text", "fast")
	server.put(name, "binary", "\xff")
	text, number := knownvalue.StringExact, knownvalue.Int64Exact

	resource.Test(t, suite.TestCase(t, nil,
		resource.TestStep{
			Config: fmt.Sprintf(`
data "datatier_nats_stream" "test" { name = "%[1]s-missing" }

data "datatier_nats_kv_entry" "test" {
  bucket = %[1]q
  key    = "missing"
}`, name),
			ExpectError: regexp.MustCompile(`(?s)(has no key.*stream\s+not\s+found|stream\s+not\s+found.*has no key)`),
		},
		resource.TestStep{
			Config: fmt.Sprintf(`
data "datatier_nats_server" "test" {}
data "datatier_nats_stream" "test" { name = "%[1]s-b" }
data "datatier_nats_streams" "test" { name_prefix = %[1]q }
data "datatier_nats_streams" "buckets" { name_prefix = "KV_%[1]s" }

data "datatier_nats_kv_entry" "text" {
  bucket = %[1]q
  key    = "text"
}

data "datatier_nats_kv_entry" "binary" {
  bucket = %[1]q
  key    = "binary"
}`, name),
			ConfigStateChecks: slices.Concat(
				acctest.Expect("data.datatier_nats_server.test", map[string]knownvalue.Check{
					"version": text(server.Conn().ConnectedServerVersion()), "max_payload": number(server.Conn().MaxPayload()),
					"api_level": number(int64(must(server.AccountInfo(t.Context()))(t).API.Level)),
				}),
				acctest.Expect("data.datatier_nats_stream.test", map[string]knownvalue.Check{
					"max_age": text("1h"), "messages": number(3), "oldest_seq": number(1), "last_seq": number(3), "consumers": number(1),
					"metadata": knownvalue.MapExact(map[string]knownvalue.Check{"team": text("shop")}),
				}),
				acctest.Expect("data.datatier_nats_streams.test", map[string]knownvalue.Check{
					"names": knownvalue.ListExact([]knownvalue.Check{text(name + "-a"), text(name + "-b")}),
					"streams": knownvalue.ListPartial(map[int]knownvalue.Check{
						0: knownvalue.ObjectPartial(map[string]knownvalue.Check{"storage": text("memory")}),
					}),
				}),
				acctest.Expect("data.datatier_nats_streams.buckets",
					map[string]knownvalue.Check{"names": knownvalue.ListSizeExact(0), "streams": knownvalue.ListSizeExact(0)}),
				acctest.Expect("data.datatier_nats_kv_entry.text",
					map[string]knownvalue.Check{"value": text("fast"), "revision": number(1)}),
				acctest.Expect("data.datatier_nats_kv_entry.binary",
					map[string]knownvalue.Check{"value": knownvalue.Null(), "value_base64": text("/w==")}),
			),
		},
	))
}
