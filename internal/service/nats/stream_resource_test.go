package nats_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
	"github.com/datatier/terraform-provider-datatier/internal/service/nats"
)

const streamAddress = "datatier_nats_stream.test"

func TestAccNATSStream_basic(t *testing.T) {
	server, name := connect(t, suite.URL(t)), acctest.Name()
	suite.ParallelTest(t, testAccCheckStreamDestroy(t),
		resource.TestStep{
			Config: fmt.Sprintf(`resource "datatier_nats_stream" "test" { name = %q }`, name),
			ConfigStateChecks: acctest.Expect(streamAddress, map[string]knownvalue.Check{
				"subjects":         knownvalue.SetExact([]knownvalue.Check{knownvalue.StringExact(name)}),
				"duplicate_window": knownvalue.StringExact("2m"),
				"metadata":         knownvalue.Null(),
			}),
			Check: onServer(func() {
				server.expectStream(name, `{"config": {"storage": "file", "retention": "limits", "max_msgs": -1, "max_age": 0,
					"num_replicas": 1, "no_ack": null}}`)
			}),
		},
		suite.ImportStep(streamAddress),
		acctest.IdentityImportStep(streamAddress),
		acctest.ListStep("datatier_nats_stream", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccNATSStream_disappears(t *testing.T) {
	server, name := connect(t, suite.URL(t)), acctest.Name()
	suite.ParallelTest(t, testAccCheckStreamDestroy(t),
		acctest.DisappearsStep(testAccStreamConfig(name, ""), streamAddress, func(acctest.Attributes) error {
			return server.DeleteStream(t.Context(), name)
		}),
	)
}

func TestAccNATSStream_settlesDespiteServerDefaults(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.removeAfterwards(name)
	config := func(maxAge string) string {
		return testAccStreamConfig(name,
			fmt.Sprintf("max_age = %q\nmetadata = { team = \"shop\" }", maxAge)) + testAccConsumerBlock("")
	}
	workspace := suite.Workspace(t).Config(config("30s"))
	workspace.Apply()
	workspace.Settled()
	server.expectStream(name, `{"config": {"duplicate_window": 30e9, "metadata": {"team": "shop",
		"_nats.req.level": "0"}}}`)

	workspace.Config(config("0.5m")).Settled()
	workspace.Config(config("1h")).Apply()
	server.expectStream(name, `{"config": {"max_age": 3600e9, "duplicate_window": 120e9}}`)
	workspace.Config(config("10s")).Apply()
	server.expectStream(name, `{"config": {"duplicate_window": 10e9}}`)
}

func TestAccNATSStream_everySettingChangesInPlace(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	workspace := suite.Workspace(t).Config(testAccStreamConfig(name, ""))
	workspace.Apply()
	server.publish(name+".a", 2)

	workspace.Config(testAccStreamConfig(name, fmt.Sprintf(`
  description                 = "all of it"
  metadata                    = { team = "shop" }
  compression                 = "S2"
  first_seq                   = 1
  placement_cluster           = "east"
  placement_tags              = ["ssd"]
  discard                     = "new"
  discard_new_per_subject     = true
  max_age                     = "90m"
  max_bytes                   = 100000
  max_consumers               = 4
  max_msg_size                = 2048
  max_msgs                    = 500
  max_msgs_per_subject        = 50
  duplicate_window            = "45s"
  subject_delete_marker_ttl   = "3s"
  consumer_inactive_threshold = "1h"
  consumer_max_ack_pending    = 77
  ack                         = false
  allow_atomic                = true
  allow_batched               = true
  allow_direct                = true
  allow_msg_ttl               = true
  allow_rollup_hdrs           = true
  deny_delete                 = true
  republish_source            = "%[1]s.>"
  republish_destination       = "copy.%[1]s.>"
  republish_headers_only      = true

  subject_transform {
    source      = "%[1]s.*"
    destination = "%[1]s.eu.{{wildcard(1)}}"
  }`, name))).Apply().Says("0 added, 1 changed, 0 destroyed").Omits("Warning: NATS Consumers")
	workspace.Settled()
	server.expectStream(name, fmt.Sprintf(`{"state": {"messages": 2}, "config": {
		"description": "all of it", "metadata": {"team": "shop"}, "compression": "s2", "first_seq": 1,
		"placement": {"cluster": "east", "tags": ["ssd"]},
		"discard": "new", "discard_new_per_subject": true, "max_age": 5400e9, "max_bytes": 100000, "max_consumers": 4,
		"max_msg_size": 2048,
		"max_msgs": 500, "max_msgs_per_subject": 50, "duplicate_window": 45e9, "subject_delete_marker_ttl": 3e9,
		"consumer_limits": {"inactive_threshold": 3600e9, "max_ack_pending": 77}, "no_ack": true, "allow_atomic": true,
		"allow_batched": true,
		"allow_direct": true, "allow_msg_ttl": true, "allow_rollup_hdrs": true, "deny_delete": true,
		"republish": {"src": "%[1]s.>", "dest": "copy.%[1]s.>", "headers_only": true},
		"subject_transform": {"src": "%[1]s.*", "dest": "%[1]s.eu.{{wildcard(1)}}"}}}`, name))

	workspace.Config(testAccStreamConfig(name,
		"allow_msg_ttl = true\ndeny_delete = true\nforce_destroy = true")).Apply().Says("0 added, 1 changed, 0 destroyed")
	server.expectStream(name, `{"state": {"messages": 2}, "config": {
		"description": null, "metadata": {"team": null}, "compression": "none", "placement": null, "discard": "old",
		"max_age": 0, "max_bytes": -1,
		"max_msgs": -1, "subject_delete_marker_ttl": null, "consumer_limits": {"max_ack_pending": null}, "no_ack": null,
		"allow_atomic": null,
		"republish": null, "subject_transform": null, "allow_direct": true, "duplicate_window": 45e9}}`)

	server.editStream(name, document{"max_msgs": 9, "subjects": []string{name + ".other"}})
	workspace.Apply().Says(`max_msgs += 9 -> -1`)
	server.expectStream(name, fmt.Sprintf(`{"config": {"max_msgs": -1, "subjects": ["%s.>"]}}`, name))
	workspace.Destroy()
	server.expectNoStream(name)
}

func TestAccNATSStream_fixedSettingsReplace(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	cases := []struct{ setting, onServer string }{
		{`storage = "memory"`, `"storage": "memory"`},
		{`retention = "workqueue"`, `"retention": "workqueue"`},
		{`persist_mode = "async"`, `"persist_mode": "async"`},
		{`allow_msg_counter = true`, `"allow_msg_counter": true`},
		{`allow_msg_ttl = true`, `"allow_msg_ttl": true`},
		{"allow_msg_schedules = true\nallow_rollup_hdrs = true", `"allow_msg_schedules": true`},
		{`deny_purge = true`, `"deny_purge": true`},
	}
	var with, without string
	for i, c := range cases {
		with += testAccNamedStreamConfig(fmt.Sprint("s", i), fmt.Sprint(name, i), c.setting)
		without += testAccNamedStreamConfig(fmt.Sprint("s", i), fmt.Sprint(name, i), "")
	}
	workspace := suite.Workspace(t).Config(with)
	workspace.Apply()
	workspace.Settled()
	for i, c := range cases {
		server.expectStream(fmt.Sprint(name, i), `{"config": {`+c.onServer+`}}`)
	}
	workspace.Config(without).Apply().Says("7 added, 0 changed, 7 destroyed")
	workspace.Destroy()
}

func TestAccNATSStream_guardCountsConsumersOfOthers(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	workspace := suite.Workspace(t).Config(testAccConsumerConfig(name, ""))
	workspace.Apply()
	server.createConsumer(name, "theirs", `"ack_policy": "explicit"`)

	workspace.Fail("destroy").Says("it holds 1 durable consumer", "force_destroy").Omits("Warning: NATS")
	acctest.Must(t, server.DeleteConsumer(t.Context(), name, "theirs"))
	workspace.Destroy()
	server.expectNoStream(name)
}

func TestAccNATSStream_guardCountsWhatItsOriginHoldsForIt(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	origin := name + "-origin"
	server.createStream(origin, `"retention": "interest"`)
	server.removeAfterwards(name)
	full := fmt.Sprintf("max_bytes = 1\ndiscard = \"new\"\nsource { name = %q }", origin)
	workspace := suite.Workspace(t).Config(testAccCopyConfig(name, full))
	workspace.Apply()
	server.awaitStream(origin, `{"state": {"consumer_count": 1}}`)
	server.publish(origin, 3)

	workspace.Fail("destroy").Says("it holds 3 messages", origin, "force_destroy")
	server.expectMessages(name, 0)
	server.expectMessages(origin, 3)
}

func TestAccNATSStream_limitIsCheckedAgainAtApply(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.removeAfterwards(name)
	workspace := suite.Workspace(t).Config(testAccStreamConfig(name, ""))
	workspace.Apply()
	workspace.Config(testAccStreamConfig(name, "max_msgs = 5")).Succeed("plan", "-out=plan").Omits("Warning: NATS")
	server.publish(name+".a", 20)

	workspace.Fail("apply", "plan").Says("would discard the oldest 15 of its 20 messages", "allow_data_loss")
	workspace.Config(testAccStreamConfig(name, `max_msgs = timestamp() == "" ? 1 : 2`)).
		Fail("apply").Says("not known until apply", "would discard the oldest 18 of its 20 messages")
	server.expectMessages(name, 20)

	workspace.Config(testAccStreamConfig(name,
		"max_msgs = 5\nallow_data_loss = true")).Apply().Says("Data Will Be Discarded")
	server.expectMessages(name, 5)
}

func TestAccNATSStream_keepsUnmodelledSettings(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.removeAfterwards(name)
	const forcedBySealing = "discard = \"new\"\ndeny_delete = true\ndeny_purge = true\n"
	workspace := suite.Workspace(t).Config(testAccStreamConfig(name, forcedBySealing))
	workspace.Apply()
	server.editStream(name, document{"sealed": true, "metadata": document{"_nats.mine": "kept"}})
	workspace.Settled()

	workspace.Config(testAccStreamConfig(name, forcedBySealing+`description = "closed"`)).Apply()
	server.expectStream(name, `{"config": {"description": "closed", "sealed": true, "metadata": {"_nats.mine": "kept"}}}`)
	workspace.Config(testAccStreamConfig(name, forcedBySealing+`max_age = "1h"`)).Fail("apply").Says("it is sealed", "no max_age")
}

func TestAccNATSStream_overlappingSubjectsFailThePlan(t *testing.T) {
	parallel(t)
	url := ownServer(t, natssandbox.Options{}).URL()
	server, workspace := connect(t, url), suite.At(url).Workspace(t)
	stream := func(label, name, subject, settings string) string {
		return fmt.Sprintf("resource %q %q {\nname = %q\nsubjects = [%q]\n%s\n}\n", "datatier_nats_stream", label, name,
			subject, settings)
	}
	server.createStream("THEIRS", `"subjects": ["jobs.*.done", "$KV.*.x"]`)
	workspace.Config(stream("a", "A", "orders.>", "")+stream("b", "B", "orders.*.eu", "")+
		stream("c", "C", "jobs.mail.*", "")+testAccKVBucketConfig("flags", "")).Fail("plan").
		Says(`which is planned for stream "[AB]"`, `"jobs.mail.\*" overlaps with "jobs.\*.done" of stream "THEIRS"`,
			`"\$KV.flags.>" overlaps`)

	// A subject passes to a stream's successor, and to a stream that waits for the one that gives it up.
	workspace.Config(stream("a", "A", "orders.>", "") + stream("c", "C", "mail.>", "")).Apply()
	workspace.Config(stream("a", "A", "orders.us", "") + stream("c", "RENAMED", "mail.>", "") +
		stream("b", "B", "orders.eu", "depends_on = [datatier_nats_stream.a]")).Apply()
	server.expectStream("B", `{"config": {"subjects": ["orders.eu"]}}`)
	server.expectStream("RENAMED", `{"config": {"subjects": ["mail.>"]}}`)
}

func TestNATSStream_validation(t *testing.T) {
	for settings, want := range map[string]string{
		`"subjects": ["a..b"]`:                             "single dots",
		`"subjects": ["a.>.b"]`:                            "only at its end",
		`"subjects": ["a.*", "*.b"]`:                       "overlap",
		`"subjects": []`:                                   "cannot be empty",
		`"max_msgs": 0`:                                    "max_msgs",
		`"max_age": "1ms"`:                                 "at least 100ms",
		`"max_age": "7x"`:                                  "not a duration",
		`"storage": "disk"`:                                "must be one of",
		`"metadata": {"_nats.ver": "1"}`:                   "the server's",
		`"max_age": "1m", "duplicate_window": "2m"`:        "longer than max_age",
		`"subjects": ["a"], "mirror": [{"name": "B"}]`:     "cannot go with a mirror",
		`"mirror": [{"name": "B"}, {"name": "C"}]`:         "at most 1",
		`"subject_delete_marker_ttl": "5s"`:                "needs allow_msg_ttl",
		`"allow_msg_schedules": true`:                      "needs allow_rollup_hdrs",
		`"discard_new_per_subject": true`:                  `needs discard = "new"`,
		`"allow_rollup_hdrs": true, "deny_purge": true`:    "a rollup is a purge",
		`"persist_mode": "async", "replicas": 3`:           "one replica",
		`"republish_source": ">"`:                          "republish_destination",
		`"source": [{"name": "B", "start_time": "today"}]`: "RFC 3339",
	} {
		acctest.ExpectError(t, suite.Validate(t, "datatier_nats_stream", `{"name": "A", `+settings+`}`), regexp.QuoteMeta(want))
	}
	acctest.ExpectError(t, suite.Validate(t, "datatier_nats_stream", `{"name": "a.b"}`), "must not contain")
}

func testAccCheckStreamDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_nats_stream", func(attributes acctest.Attributes) error {
		_, err := nats.FindStreamByName(t.Context(), testClient(t), attributes["name"])
		return err
	})
}

func testAccStreamConfig(name, settings string) string {
	return testAccNamedStreamConfig("test", name, settings)
}

func testAccNamedStreamConfig(label, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_nats_stream" %[1]q {
  name     = %[2]q
  subjects = ["%[2]s.>"]
  %[3]s
}
`, label, name, settings)
}
