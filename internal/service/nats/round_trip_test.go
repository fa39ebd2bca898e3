package nats_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

func TestAccNATS_roundTrip(t *testing.T) {
	parallel(t)
	sourceURL, targetURL := ownServer(t, natssandbox.Options{}).URL(), ownServer(t, natssandbox.Options{}).URL()
	source, target := connect(t, sourceURL), connect(t, targetURL)
	const awkward = `-ö,"%s"${x}`

	source.createStream(awkward, `"subjects": ["a.*", "b.>"], "description": "it's ${odd}",
		"metadata": {"a b": "{ \"c\": 1 }"}, "max_age": 90000000000,
		"compression": "s2", "consumer_limits": {"max_ack_pending": 50}, "republish": {"src": "a.*",
		"dest": "seen.{{wildcard(1)}}"}, "subject_transform": {"src": "b.>", "dest": "b.eu.>"}`)
	source.createStream("COPY", `"mirror": {"name": "JOBS", "opt_start_seq": 3}`)
	source.createStream("JOBS", `"retention": "workqueue", "storage": "memory", "discard": "new", "max_msgs": 10,
		"description": "{ \"team\": 1 }"`)
	source.createStream("ALL", `"sources": [{"name": "FAR", "external": {"api": "$JS.far.API", "deliver": ""},
		"subject_transforms": [{"src": "x.>", "dest": "y.>"}]}]`)
	source.createConsumer(awkward, awkward, `"ack_policy": "all", "backoff": [1000000000, 90000000000],
		"filter_subjects": ["a.x", "b.eu.>"], "sample_freq": "10%", "pause_until": "2099-01-01T00:00:00Z"`)
	source.createConsumer(awkward, "push", `"ack_policy": "none", "deliver_subject": "out", "deliver_policy": "new",
		"idle_heartbeat": 5000000000, "max_ack_pending": -1`)
	must(source.CreateConsumer(t.Context(), "ALL", jetstream.ConsumerConfig{Name: "ephemeral", InactiveThreshold: time.Hour}))(t)
	must(source.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{
		Bucket: "-flags_", History: 3, TTL: time.Hour, LimitMarkerTTL: time.Minute,
	}))(t)
	must(source.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{
		Bucket: "files", Compression: true, MaxBytes: 1 << 20,
	}))(t)
	for key, value := range map[string]string{
		"a/b=c.-d": "it's \"${text}\"\r\n", "empty": "", "binary": "\xff\x00", "decomposed": "a\u0308", "number": "1.50",
		"json": `{ "b": 1, "a": [1.0, "<"] }`, "compact": `{"a":1}`, "deleted": "x",
	} {
		source.put("-flags_", key, value)
	}
	acctest.Must(t, source.bucket("-flags_").Delete(t.Context(), "deleted"))
	before := source.inventory()

	acctest.RoundTrip{
		Source: suite.At(sourceURL), Target: suite.At(targetURL),
		Stages: [][]string{{"datatier_nats_stream", "datatier_nats_kv_bucket", "datatier_nats_object_store"}},
	}.Run(t)

	for label, after := range map[string]document{"source": source.inventory(), "target": target.inventory()} {
		if len(after) != len(before) {
			t.Errorf("the %s has %d objects, want %d", label, len(after), len(before))
		}
		for name, want := range before {
			if !reflect.DeepEqual(after[name], want) {
				t.Errorf("on the %s, %s is\n%v\nwant\n%v", label, name, after[name], want)
			}
		}
	}
	if slices.Contains(target.consumerNames("ALL"), "ephemeral") {
		t.Error("a consumer that is not durable was copied")
	}
}

// inventory returns the settings of every stream and durable consumer, and every key's value.
func (a app) inventory() document {
	a.t.Helper()
	objects := document{}
	for _, stream := range a.streamNames("") {
		objects["stream "+stream] = a.streamConfig(stream)
		for _, name := range a.consumerNames(stream) {
			info, err := a.try("CONSUMER.INFO."+stream+"."+name, "")
			if config, _ := info["config"].(document); err == nil && config["durable_name"] != nil && config["sourcing"] == nil {
				objects["consumer "+stream+" "+name] = config
			}
		}
	}
	for _, bucket := range a.streamNames("KV_") {
		for _, key := range a.keys(bucket) {
			objects["key "+bucket+" "+key] = string(must(a.bucket(bucket).Get(a.t.Context(), key))(a.t).Value())
		}
	}
	return objects
}
