package nats_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/service/nats"
)

const kvEntryAddress = "datatier_nats_kv_entry.mode"

func TestAccNATSKVEntry_basic(t *testing.T) {
	server, bucket := connect(t, suite.URL(t)), acctest.Name()
	suite.ParallelTest(t, testAccCheckKVEntryDestroy(t),
		resource.TestStep{
			Config:            testAccKVEntryConfig(bucket, `value = "fäst"`),
			ConfigStateChecks: acctest.Expect(kvEntryAddress, map[string]knownvalue.Check{"revision": knownvalue.Int64Exact(1)}),
			Check:             onServer(func() { server.expectValue(bucket, "mode", "fäst") }),
		},
		suite.ImportStep(kvEntryAddress, "value_set_at"),
		acctest.IdentityImportStep(kvEntryAddress),
		acctest.ListStep("datatier_nats_kv_entry", fmt.Sprintf("bucket = %q", bucket), bucket, "mode"),
	)
}

func TestAccNATSKVEntry_disappears(t *testing.T) {
	server, bucket := connect(t, suite.URL(t)), acctest.Name()
	config := testAccKVEntryConfig(bucket, `value = "fast"`)
	suite.ParallelTest(t, testAccCheckKVEntryDestroy(t),
		acctest.DisappearsStep(config, kvEntryAddress, func(acctest.Attributes) error {
			return server.DeleteKeyValue(t.Context(), bucket)
		}),
		acctest.DisappearsStep(config, kvEntryAddress, func(acctest.Attributes) error {
			return server.bucket(bucket).Delete(t.Context(), "mode")
		}),
		resource.TestStep{
			Config:            config,
			ConfigStateChecks: acctest.Expect(kvEntryAddress, map[string]knownvalue.Check{"revision": knownvalue.Int64Exact(3)}),
			Check:             onServer(func() { server.expectValue(bucket, "mode", "fast") }),
		},
	)
}

func TestAccNATSKVEntry_forms(t *testing.T) {
	server, bucket := parallel(t), acctest.Name()
	workspace := suite.Workspace(t)
	apply := func(settings, want string, revision int) {
		t.Helper()
		workspace.Config(testAccKVEntryConfig(bucket, settings)).Apply()
		server.expectValue(bucket, "mode", want)
		server.expectStream("KV_"+bucket, fmt.Sprintf(`{"state": {"last_seq": %d}}`, revision))
	}
	apply(`value = "{ \"b\": 1, \"a\": 2 }"`, `{ "b": 1, "a": 2 }`, 1)
	apply(`value_base64 = base64encode("{ \"b\": 1, \"a\": 2 }")`, `{ "b": 1, "a": 2 }`, 1)
	apply(`value_base64 = "/wAB"`, "\xff\x00\x01", 2)
	apply("", "", 3)
	server.put(bucket, "mode", "by hand")
	apply("", "", 5)
	server.put(bucket, "mode", "\xff")
	apply(`value = "text"`, "text", 7)
	workspace.Settled()
	workspace.Destroy()
}

func TestAccNATSKVEntry_writeOnlyValue(t *testing.T) {
	server, bucket := parallel(t), acctest.Name()
	workspace := suite.Workspace(t)
	configure := func(value string, version int, settings string) *acctest.Workspace {
		return workspace.Config(testAccKVEntryConfig(bucket,
			fmt.Sprintf("value_wo = %q\nvalue_wo_version = %d\n%s", value, version, settings)))
	}
	const first, second = `{ "token": "first-secret" }`, "second-secret"
	configure(first, 1, "").Apply().Omits("first-secret")
	state, encoded := workspace.Read("terraform.tfstate"), base64.StdEncoding.EncodeToString([]byte(first))
	if strings.Contains(state, "first-secret") || strings.Contains(state, encoded) {
		t.Errorf("the value is in state: %s", state)
	}
	configure(second, 1, "").Settled()
	server.expectValue(bucket, "mode", first)
	configure(second, 2, "").Apply()
	server.expectValue(bucket, "mode", second)

	server.put(bucket, "mode", "by hand")
	workspace.Apply().Says("0 added, 1 changed")
	server.expectValue(bucket, "mode", second)

	configure(second, 2, "ignore_value_drift = true").Apply()
	server.put(bucket, "mode", "rotated")
	workspace.Settled()
	workspace.Destroy()
}

func TestAccNATSKVEntry_takeoverKeepsValueUnlessAsked(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name}))(t)
	server.removeAfterwards("KV_" + name)
	server.put(name, "mode", "theirs")
	config := func(settings string) string {
		return fmt.Sprintf("resource \"datatier_nats_kv_entry\" \"test\" {\nbucket = %q\nkey = \"mode\"\n%s\n}\n", name, settings)
	}
	workspace := suite.Workspace(t)
	workspace.Config(config("") + acctest.ImportBlock("datatier_nats_kv_entry.test", name+",mode")).
		Fail("plan").Says("this change would empty it")
	workspace.Config(config("value = \"seed\"\nignore_value_drift = true\nadopt_existing = true")).Apply()
	server.expectValue(name, "mode", "theirs")
}

func TestAccNATS_neverAdoptsUnasked(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.createStream(name, fmt.Sprintf(`"subjects": ["%s.>"]`, name))
	server.createConsumer(name, "billing", `"ack_policy": "explicit"`)
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name}))(t)
	must(server.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: name}))(t)
	server.removeAfterwards("KV_"+name, "OBJ_"+name)
	server.put(name, "mode", "fast")
	config := func(settings, value string) string {
		return testAccStreamConfig(name, settings) + testAccKVBucketConfig(name, settings) +
			testAccObjectStoreConfig(name, settings) + fmt.Sprintf(`
resource "datatier_nats_consumer" "test" {
  stream = %[1]q
  name   = "billing"
  %[2]s
}

resource "datatier_nats_kv_entry" "test" {
  bucket         = %[1]q
  key            = "mode"
  value          = %[3]q
  adopt_existing = %[4]t
}`, name, settings, value, settings != "")
	}

	workspace := suite.Workspace(t).Config(config("", "fast"))
	output := workspace.Fail("apply").Says(`id = "`+name+`"`, `id = "`+name+`,billing"`, `id = "`+name+`,mode"`)
	if refusals := strings.Count(output.Text, "import {"); refusals != 5 {
		t.Errorf("%d creates point to import, want 5: %s", refusals, output.Text)
	}
	if state := workspace.Read("terraform.tfstate"); strings.Contains(state, name) {
		t.Errorf("something entered state: %s", state)
	}
	server.expectStream("KV_"+name, `{"state": {"last_seq": 1}}`)

	workspace.Config(config("adopt_existing = true\ndescription = \"ours\"", "slow")).Apply().Says("5 added")
	workspace.Settled()
	server.expectValue(name, "mode", "slow")
	server.expectConsumer(name, "billing", `{"config": {"description": "ours"}}`)
	for _, stream := range []string{name, "KV_" + name, "OBJ_" + name} {
		server.expectStream(stream, `{"config": {"description": "ours"}}`)
	}
}

func TestNATSKVEntry_validation(t *testing.T) {
	for config, want := range map[string]string{
		`{"bucket": "a.b", "key": "k"}`:                                    "letters, digits",
		`{"bucket": "a", "key": "k.*"}`:                                    "joined by single dots",
		`{"bucket": "a", "key": "k", "value_base64": "?"}`:                 "base64",
		`{"bucket": "a", "key": "k", "value": "", "value_base64": "AA=="}`: "cannot go with value",
	} {
		acctest.ExpectError(t, suite.Validate(t, "datatier_nats_kv_entry", config), regexp.QuoteMeta(want))
	}
}

func testAccCheckKVEntryDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_nats_kv_entry", func(attributes acctest.Attributes) error {
		_, err := nats.FindEntryByKey(t.Context(), testClient(t), attributes["bucket"], attributes["key"])
		return err
	})
}

func testAccKVEntryConfig(bucket, settings string) string {
	return testAccKVBucketConfig(bucket, "") + testAccKVEntryBlock("mode", settings)
}

func testAccKVEntryBlock(key, settings string) string {
	return fmt.Sprintf(`
resource "datatier_nats_kv_entry" %[1]q {
  bucket = datatier_nats_kv_bucket.test.name
  key    = %[1]q
  %[2]s
}
`, key, settings)
}
