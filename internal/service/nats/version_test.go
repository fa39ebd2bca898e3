package nats_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

var startOldServer = sync.OnceValues(func() (string, error) {
	return natssandbox.StartOld(context.Background(), suite.Sandbox())
})

// oldServer returns the URL of an older release, which varies by machine. So its tests ask it what it can do.
func oldServer(t *testing.T) string {
	t.Helper()
	return must(startOldServer())(t)
}

// newerSettings has each as the provider takes it and as the server does, with a sign that the server has kept it.
var newerSettings = []struct{ kind, configured, raw, kept string }{
	{"stream", `metadata = { a = "b" }`, `"metadata": {"a": "b"}`, "a:b"},
	{"stream", `compression = "s2"`, `"compression": "s2"`, "compression:s2"},
	{"stream", `first_seq = 5`, `"first_seq": 5`, "first_seq:5"},
	{"stream", `subject_transform { destination = "x.>" }`, `"subject_transform": {"src": ">", "dest": "x.>"}`, "dest:x"},
	{"stream", `consumer_inactive_threshold = "1h"`, `"consumer_limits": {"inactive_threshold": 5000000000}`,
		"inactive_threshold"},
	{"stream", `consumer_max_ack_pending = 5`, `"consumer_limits": {"max_ack_pending": 5}`, "max_ack_pending:5"},
	{"stream", `allow_msg_ttl = true`, `"allow_msg_ttl": true`, "allow_msg_ttl:true"},
	{"stream", `allow_atomic = true`, `"allow_atomic": true`, "allow_atomic:true"},
	{"stream", `allow_batched = true`, `"allow_batched": true`, "allow_batched:true"},
	{"stream", `allow_msg_counter = true`, `"allow_msg_counter": true`, "allow_msg_counter:true"},
	{"stream", "allow_msg_schedules = true\nallow_rollup_hdrs = true", `"allow_msg_schedules": true`,
		"allow_msg_schedules:true"},
	{"stream", `persist_mode = "async"`, `"persist_mode": "async"`, "persist_mode:async"},
	{"stream", "source {\nname = \"A\"\nsubject_transform { source = \"a\" }\n}",
		`"sources": [{"name": "A", "subject_transforms": [{"src": "a"}]}]`, "src:a"},
	{"stream", "source {\nname = \"A\"\nconsumer {\nname = \"c\"\ndeliver_subject = \"d\"\n}\n}",
		`"sources": [{"name": "A", "consumer": {"name": "c", "deliver_subject": "d"}}]`, "deliver_subject:d"},
	{"object_store", `compression = true`, `"compression": "s2"`, "compression:s2"},
	{"kv_bucket", `limit_marker_ttl = "1m"`, `"subject_delete_marker_ttl": 5000000000`, "subject_delete_marker_ttl"},
	{"consumer", `metadata = { a = "b" }`, `"metadata": {"a": "b"}`, "a:b"},
	{"consumer", `filter_subjects = ["new.a", "new.b"]`, `"filter_subjects": ["new.a", "new.b"]`, "new.b"},
	{"consumer", `pause_until = "2099-01-01T00:00:00Z"`, `"pause_until": "2099-01-01T00:00:00Z"`, "2099"},
	{"consumer", "priority_policy = \"overflow\"\npriority_groups = [\"a\"]",
		`"priority_policy": "overflow", "priority_groups": ["a"]`, "overflow"},
	{"consumer", "priority_policy = \"prioritized\"\npriority_groups = [\"a\"]",
		`"priority_policy": "prioritized", "priority_groups": ["a"]`, "prioritized"},
	{"consumer", "ack_policy = \"flow_control\"\ndelivery_subject = \"feed\"\nflow_control = true\nheartbeat = \"1s\"",
		`"ack_policy": "flow_control", "deliver_subject": "feed"`, "ack_policy:flow_control"},
}

// expectRefusals demands that the plan refuses exactly the resources, by label, that the server cannot have.
func expectRefusals(t *testing.T, workspace *acctest.Workspace, works map[string]bool) {
	t.Helper()
	report := workspace.Report("plan")
	for label, want := range works {
		var refusal string
		for _, failure := range report.Errors {
			if strings.Contains(failure.Detail, label+`"`) {
				refusal = failure.Detail
			}
		}
		if want && refusal != "" || !want && !strings.Contains(refusal, "or later, and this server is NATS") {
			t.Errorf("the server can do %s: %t, and the plan says: %s", label, want, refusal)
		}
	}
}

func TestAccNATS_oldReleaseRefusesAtPlanWhatItWouldIgnore(t *testing.T) {
	parallel(t)
	server, works, config := connect(t, oldServer(t)), map[string]bool{}, ""
	server.createStream("NEW", `"subjects": ["new.>"]`)
	for i, setting := range newerSettings {
		name := fmt.Sprint("setting", i)
		operation, body := "STREAM.CREATE.raw"+name, fmt.Sprintf(`{"name": "raw%s", %s}`, name, setting.raw)
		if setting.kind == "consumer" {
			setting.configured += "\nstream = \"NEW\""
			operation = "CONSUMER.CREATE.NEW.raw" + name
			body = fmt.Sprintf(`{"stream_name": "NEW", "config": {"durable_name": "raw%s", "ack_policy": "explicit", %s}}`,
				name, setting.raw)
		}
		created, err := server.try(operation, body)
		works[name] = err == nil && strings.Contains(fmt.Sprint(created["config"]), setting.kept)
		config += fmt.Sprintf("resource \"datatier_nats_%s\" %[2]q {\nname = %[2]q\n%s\n}\n", setting.kind, name,
			setting.configured)
	}
	expectRefusals(t, suite.At(oldServer(t)).Workspace(t).Config(config), works)
}

func TestAccNATS_oldReleaseRefusesAtPlanWhatItCannotChange(t *testing.T) {
	parallel(t)
	server, workspace := connect(t, oldServer(t)), suite.At(oldServer(t)).Workspace(t)
	works, before, after := map[string]bool{}, "", ""
	for name, change := range map[string]struct{ from, to, rawFrom, rawTo string }{
		"retention": {"", `retention = "interest"`, `"retention": "limits"`, `"retention": "interest"`},
		"consumers": {"", `max_consumers = 5`, `"max_consumers": -1`, `"max_consumers": 5`},
		"mirrored":  {`mirror { name = "A" }`, "", `"mirror": {"name": "A"}`, `"mirror": null`},
		"republish": {"", "republish_source = \"republish\"\nrepublish_destination = \"seen\"",
			`"republish": null`, `"republish": {"src": "rawrepublish", "dest": "seen"}`},
	} {
		server.createStream("raw"+name, change.rawFrom)
		_, err := server.try("STREAM.UPDATE.raw"+name, fmt.Sprintf(`{"name": "raw%s", %s}`, name, change.rawTo))
		works[name] = err == nil
		const block = "resource \"datatier_nats_stream\" %[1]q {\nname = %[1]q\n%s\n}\n"
		before, after = before+fmt.Sprintf(block, name, change.from), after+fmt.Sprintf(block, name, change.to)
	}
	workspace.Config(before).Apply()
	expectRefusals(t, workspace.Config(after), works)

	workspace.Succeed("taint", "datatier_nats_stream.consumers")
	workspace.Apply("-target=datatier_nats_stream.consumers")
	server.expectStream("consumers", `{"config": {"max_consumers": 5}}`)
}

func TestAccNATS_oldReleaseIsManagedAndGuarded(t *testing.T) {
	parallel(t)
	server, old, name := connect(t, oldServer(t)), suite.At(oldServer(t)), acctest.Name()
	workspace := old.Workspace(t)
	configure := func(stream, consumer, value string) *acctest.Workspace {
		return workspace.Config(testAccStreamConfig(name, "force_destroy = true\n"+stream) + testAccConsumerBlock(consumer) +
			testAccObjectStoreConfig(name, "") + testAccKVBucketConfig(name, "history = 5") + testAccKVEntryBlock("mode", value))
	}
	configure("", fmt.Sprintf(`filter_subjects = ["%s.a"]`, name), `value = "on"`).Apply()
	server.publish(name+".a", 3)
	configure(`max_age = "1s"`, "", `value = "on"`).Fail("plan").Says("would discard 3 messages")

	configure(`max_age = "1h"`, `ack_wait = "1m"`, `value = "off"`).Apply().Says("0 added, 3 changed")
	workspace.Settled()
	server.expectConsumer(name, "billing", `{"config": {"ack_wait": 60e9, "filter_subject": null}}`)
	server.expectValue(name, "mode", "off")

	purge := fmt.Sprintf(`{"stream": %[1]q, "filter_subject": "%[1]s.a", "before_seq": 1}`, name)
	must(old.Invoke(t.Context(), t, "datatier_nats_purge_stream", purge))(t)
	server.expectMessages(name, 3)
	workspace.Destroy().Says("5 destroyed")
}
