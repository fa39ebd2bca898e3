package nats_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/service/nats"
)

const kvBucketAddress = "datatier_nats_kv_bucket.test"

func TestAccNATSKVBucket_basic(t *testing.T) {
	server, name, twin := connect(t, suite.URL(t)), acctest.Name(), acctest.Name()
	server.removeAfterwards("KV_" + twin)
	suite.ParallelTest(t, testAccCheckKVBucketDestroy(t),
		resource.TestStep{Config: testAccKVBucketConfig(name, ""), Check: onServer(func() {
			must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: twin}))(t)
			server.expectTwins("KV_"+name, "KV_"+twin)
		})},
		suite.ImportStep(kvBucketAddress),
		acctest.IdentityImportStep(kvBucketAddress),
		acctest.ListStep("datatier_nats_kv_bucket", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccNATSKVBucket_disappears(t *testing.T) {
	server, name := connect(t, suite.URL(t)), acctest.Name()
	suite.ParallelTest(t, testAccCheckKVBucketDestroy(t),
		acctest.DisappearsStep(testAccKVBucketConfig(name, ""), kvBucketAddress, func(acctest.Attributes) error {
			return server.DeleteKeyValue(t.Context(), name)
		}),
	)
}

func TestAccNATSKVBucket_changesInPlaceAndKeepsTheRest(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	workspace := suite.Workspace(t).Config(testAccKVBucketConfig(name, ""))
	workspace.Apply()
	server.editStream("KV_"+name, document{"republish": document{"src": ">", "dest": "changes.>"}, "max_consumers": 3})
	server.put(name, "mode", "first")

	workspace.Config(testAccKVBucketConfig(name, `
  description      = "flags"
  metadata         = { team = "shop" }
  history          = 5
  ttl              = "1h"
  max_value_size   = 1024
  max_bucket_size  = 65536
  limit_marker_ttl = "1m"
  compression      = true
  placement_tags   = ["ssd"]`)).Apply().Says("0 added, 1 changed, 0 destroyed")
	workspace.Settled()
	server.expectStream("KV_"+name, `{"config": {"description": "flags", "metadata": {"team": "shop"},
		"max_msgs_per_subject": 5, "max_age": 3600e9, "max_msg_size": 1024,
		"max_bytes": 65536, "subject_delete_marker_ttl": 60e9, "compression": "s2", "placement": {"tags": ["ssd"]},
		"republish": {"dest": "changes.>"}, "max_consumers": 3}}`)

	server.put(name, "mode", "second")
	workspace.Config(testAccKVBucketConfig(name, "force_destroy = true\nallow_data_loss = true")).
		Apply().Says("0 added, 1 changed, 0 destroyed", "discard 1 value")
	server.expectStream("KV_"+name, `{"config": {"max_msgs_per_subject": 1, "max_age": 0,
		"subject_delete_marker_ttl": null, "compression": "none", "republish": {"dest": "changes.>"}}}`)
	server.expectValue(name, "mode", "second")
	workspace.Destroy()
	server.expectNoStream("KV_" + name)
}

func TestAccNATSKVBucket_guardCountsOnlyLiveKeys(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	workspace := suite.Workspace(t).Config(testAccKVBucketConfig(name, "history = 5") +
		testAccKVEntryBlock("one", `value = "1"`) + testAccKVEntryBlock("two", `value = "2"`))
	workspace.Apply()
	server.put(name, "purged", "x")
	acctest.Must(t, server.bucket(name).Purge(t.Context(), "purged"))
	workspace.Destroy().Says("holds 2 keys", "3 destroyed")
	server.expectNoStream("KV_" + name)

	workspace.Apply()
	server.put(name, "theirs", "precious")
	workspace.Fail("destroy").Says(`Unable to Delete NATS KV Bucket`, `it holds 1 key\.`)
	workspace.Config(testAccKVBucketConfig(name, `storage = "memory"`)).Fail("plan").Says(`it holds 1 key\.`)
	server.expectValue(name, "theirs", "precious")
	server.removeAfterwards("KV_" + name)
}

func TestAccNATSKVBucket_adoptionDiscardsNothing(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name, History: 10}))(t)
	server.removeAfterwards("KV_" + name)
	server.editStream("KV_"+name, document{"discard": "old"})
	server.publish("$KV."+name+".mode", 5)
	suite.Workspace(t).Config(testAccKVBucketConfig(name, "adopt_existing = true\nmax_bucket_size = 100")).
		Fail("apply").Says("discard 4 values", "discard the oldest of its 5 values")
	server.expectMessages("KV_"+name, 5)
}

func TestAccNATSKVBucket_ttlMayExpireMarkers(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	workspace := suite.Workspace(t).Config(testAccKVBucketConfig(name, ""))
	workspace.Apply()
	server.put(name, "gone", "x")
	acctest.Must(t, server.bucket(name).Delete(t.Context(), "gone"))
	workspace.Config(testAccKVBucketConfig(name, `ttl = "1s"`)).Apply().Omits("Warning: NATS")
	server.awaitStream("KV_"+name, `{"state": {"messages": 0}}`)
	server.removeAfterwards("KV_" + name)
}

func TestAccNATSKVBucket_refusesAPlainStream(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.createStream("KV_"+name, fmt.Sprintf(`"subjects": [%q]`, name))
	suite.Workspace(t).Config(testAccKVBucketConfig(name, "adopt_existing = true")).Fail("apply").Says(
		"does not have the subjects of a key-value bucket")
}

// expectTwins demands that a bucket of ours is just what the driver would have made.
func (a app) expectTwins(ours, drivers string) {
	a.t.Helper()
	got, want := a.streamConfig(ours), a.streamConfig(drivers)
	for _, field := range []string{"name", "subjects"} {
		got[field] = want[field]
	}
	if !reflect.DeepEqual(got, want) {
		a.t.Fatalf("the provider made\n%v\nand the driver\n%v", got, want)
	}
}

func testAccCheckKVBucketDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_nats_kv_bucket", func(attributes acctest.Attributes) error {
		_, err := nats.FindBucketByName(t.Context(), testClient(t).KVBuckets(), attributes["name"])
		return err
	})
}

func testAccKVBucketConfig(name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_nats_kv_bucket" "test" {
  name = %[1]q
  %[2]s
}
`, name, settings)
}
