package nats_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// The entry "copy" stands for an account, whose password must always be the one in the store.
const handOnConfig = `
variable "random" {
  type      = string
  ephemeral = true
}

resource "datatier_nats_kv_entry" "store" {
  bucket           = datatier_nats_kv_bucket.test.name
  key              = "store"
  value_wo         = var.random
  value_wo_version = 1
}

ephemeral "datatier_nats_kv_entry" "store" {
  bucket   = datatier_nats_kv_entry.store.bucket
  key      = datatier_nats_kv_entry.store.key
  revision = datatier_nats_kv_entry.store.revision
}

resource "datatier_nats_kv_entry" "copy" {
  bucket           = %q
  key              = "copy"
  value_wo         = ephemeral.datatier_nats_kv_entry.store.value
  value_wo_version = parseint(substr(sha256(local.last_write), 0, 12), 16)
}

locals {
  last_write = "${datatier_nats_kv_entry.store.revision} ${datatier_nats_kv_entry.store.value_set_at}"
}`

func TestAccNATSKVEntryEphemeral_opensOnlyAfterTheWrite(t *testing.T) {
	server, store, account := parallel(t), acctest.Name(), acctest.Name()
	server.removeAfterwards("KV_" + store)
	server.createStream("KV_"+account, fmt.Sprintf(`"subjects": ["$KV.%s.>"], "max_msgs_per_subject": 1`, account))
	workspace := suite.Workspace(t).Config(testAccKVBucketConfig(store, "force_destroy = true") +
		fmt.Sprintf(handOnConfig, account))
	with := func(random string) *acctest.Workspace {
		workspace.Env["TF_VAR_random"] = random
		return workspace
	}
	expectBoth := func(want string) {
		t.Helper()
		server.expectValue(store, "store", want)
		server.expectValue(account, "copy", want)
	}
	with("first-secret").Apply()
	expectBoth("first-secret")

	// In a new bucket the key has the same revision again, so only the time, in whole seconds, tells the writes apart.
	written := time.Now().Unix()
	acctest.Eventually(t, "the next second", func() error {
		if time.Now().Unix() == written {
			return errors.New("it has not begun")
		}
		return nil
	})
	with("new-secret").Apply("-replace=datatier_nats_kv_bucket.test")
	expectBoth("new-secret")

	// The store is repaired, and the second write fails. The next run has another random value, and must not use it.
	server.put(store, "store", "by hand")
	server.editStream("KV_"+account, document{"max_msg_size": 1})
	with("second-secret").Fail("apply").Says("Unable to Update NATS")
	server.editStream("KV_"+account, document{"max_msg_size": -1})
	with("third-secret").Apply()
	expectBoth("second-secret")
	acctest.NewOutput(t, workspace.Read("terraform.tfstate")).Omits("-secret")
	workspace.Destroy()
}

func TestAccNATSKVEntryEphemeral_refusesAnOlderValue(t *testing.T) {
	server, bucket := parallel(t), acctest.Name()
	server.createStream("KV_"+bucket, fmt.Sprintf(`"subjects": ["$KV.%s.>"], "max_msgs_per_subject": 1`, bucket))
	server.put(bucket, "binary", "\xff\x00")
	const config = `{"bucket": %q, "key": %q, "revision": %d}`

	opened := must(suite.Open(t, "datatier_nats_kv_entry", fmt.Sprintf(config, bucket, "binary", 1)))(t)
	if opened.IsSet("value") || opened.String("value_base64") != "/wA=" {
		t.Errorf("got %v", opened)
	}
	_, err := suite.Open(t, "datatier_nats_kv_entry", fmt.Sprintf(config, bucket, "binary", 2))
	acctest.ExpectError(t, err, "at revision 1, which is older than 2")
	_, err = suite.Open(t, "datatier_nats_kv_entry", fmt.Sprintf(config, bucket, "absent", 1))
	acctest.ExpectError(t, err, `has no key "absent"`)
}
