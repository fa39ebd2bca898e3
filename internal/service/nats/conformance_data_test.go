package nats_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

const (
	harmless = conformance.Harmless
	discards = conformance.Discards
	guarded  = conformance.Guarded

	interest = `retention = "interest"`
)

// sharedCluster serves the data cases that change replicas or placement.
var sharedCluster = sync.OnceValues(func() (natssandbox.Cluster, error) {
	return natssandbox.StartCluster(context.Background(), suite.Sandbox(), 3)
})

func dataCases() []conformance.DataCase {
	return []conformance.DataCase{streamData(), copyData(), consumerData(), kvBucketData(), objectStoreData()}
}

func unrelatedToData() []conformance.Unrelated {
	unrelated := []conformance.Unrelated{
		{
			Type: "datatier_nats_kv_entry", Reason: "an entry writes and deletes only the key that it declares",
			Attributes: []string{"bucket", "key", "value", "value_base64"},
		},
		{
			Type: "datatier_nats_stream", Reason: "they decide how messages are published, copied on and read, not which stay",
			Attributes: []string{
				"ack", "allow_atomic", "allow_batched", "allow_direct", "mirror_direct", "subject_transform",
				"republish_source", "republish_destination", "republish_headers_only",
			},
		},
		{
			Type: "datatier_nats_consumer", Reason: "they shape deliveries, and a message stays until it is acknowledged",
			Attributes: []string{
				"headers_only", "pause_until", "ack_wait", "backoff", "max_ack_pending", "sample_freq", "max_batch", "max_bytes",
				"max_expires", "priority_policy", "priority_groups", "priority_timeout", "delivery_group", "rate_limit_bps",
			},
		},
		{Type: "datatier_nats_consumer", Attributes: []string{"replicas"},
			Reason: "where it holds messages, it must be the stream's"},
	}
	for _, name := range []string{"stream", "consumer", "kv_bucket", "object_store"} {
		labels := conformance.Unrelated{Attributes: []string{"description", "metadata"}, Reason: "they are labels"}
		labels.Type = "datatier_nats_" + name
		unrelated = append(unrelated, labels)
	}
	return unrelated
}

// streamData has a server of its own, to see what a restart discards.
func streamData() conformance.DataCase {
	const rollups = "allow_rollup_hdrs = true"
	return conformance.DataCase{
		Type: "datatier_nats_stream", Arguments: `name = "<name>"`, Guarded: true,
		Edits: []conformance.Edit{
			{Attribute: "max_msgs", To: "5", Outcome: discards, Says: "the oldest 15 of its 20 messages"},
			{Attribute: "max_msgs", To: "20", Outcome: harmless},
			{Attribute: "max_bytes", To: "100", Outcome: discards},
			{Attribute: "max_bytes", To: "100000", Outcome: harmless},
			{Attribute: "max_age", To: `"2s"`, Outcome: discards, Says: "discard 20 messages"},
			{Attribute: "max_age", To: `"24h"`, Outcome: harmless},
			{Attribute: "max_msgs_per_subject", To: "8", Outcome: discards, Says: "discard 12 messages"},
			{Attribute: "max_msgs_per_subject", To: "20", Outcome: harmless},
			{Attribute: "discard", To: `"new"`, Also: "max_msgs = 5\nmax_bytes = 100", Outcome: harmless},
			{Attribute: "discard", From: `"new"`, With: "max_msgs = 5", Outcome: discards, Blames: "max_msgs"},
			{
				Attribute: "discard_new_per_subject", To: "true", Also: "discard = \"new\"\nmax_msgs_per_subject = 5",
				Outcome: discards, Blames: "max_msgs_per_subject",
			},
			{Attribute: "retention", To: `"interest"`, Outcome: discards, Says: "discard 20 messages"},
			{Attribute: "retention", To: `"interest"`, Outcome: harmless},
			{Attribute: "retention", To: `"workqueue"`, Outcome: guarded},
			{Attribute: "consumer_inactive_threshold", To: `"1h"`, With: interest, Outcome: discards, Says: "20 messages"},
			{Attribute: "consumer_inactive_threshold", To: `"1h"`, Outcome: harmless},
			{Attribute: "consumer_max_ack_pending", To: "5000", With: interest, Outcome: discards, Says: `consumer "reader"`},
			{Attribute: "consumer_max_ack_pending", To: "5000", With: interest, Outcome: harmless},
			{Attribute: "subjects", To: `["<name>", "<name>_out"]`, Outcome: discards, Says: `consumer "reader"`},
			{Attribute: "subjects", To: `["<name>_other"]`, Outcome: harmless},
			{Attribute: "first_seq", To: "2", Outcome: guarded},
			{Attribute: "first_seq", To: "1", Outcome: harmless},
			{Attribute: "first_seq", From: "50", To: "10", Outcome: harmless},

			{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: guarded},
			{Attribute: "storage", To: `"memory"`, Outcome: guarded},
			{Attribute: "persist_mode", To: `"async"`, Outcome: guarded},
			{Attribute: "allow_msg_counter", To: "true", Outcome: guarded},
			{Attribute: "allow_msg_schedules", From: "true", With: rollups, Outcome: guarded},
			{Attribute: "allow_msg_ttl", From: "true", Outcome: guarded},
			{Attribute: "deny_delete", From: "true", Outcome: guarded},
			{Attribute: "deny_purge", From: "true", Outcome: guarded},

			{Attribute: "allow_rollup_hdrs", To: "true", Also: "allow_msg_schedules = true", Outcome: harmless},
			{Attribute: "subject_delete_marker_ttl", To: `"1s"`, Also: rollups + "\nallow_msg_ttl = true", Outcome: harmless},
			{Attribute: "compression", To: `"s2"`, Outcome: harmless},
			{Attribute: "duplicate_window", To: `"100ms"`, Outcome: harmless},
			{Attribute: "max_consumers", To: "1", Outcome: harmless},
			{Attribute: "max_msg_size", To: "1", Outcome: harmless},
		},
		Start: func(t *testing.T) conformance.DataServer {
			node := ownServer(t, natssandbox.Options{})
			server := connect(t, node.URL())
			return conformance.DataServer{
				Suite: suite.At(node.URL()),
				Fill: func(i conformance.Instance) {
					switch {
					case i.Attribute == "discard" && i.Outcome == discards:
						server.editStream(i.Name, document{"max_msgs": -1})
						defer server.editStream(i.Name, document{"max_msgs": 5})
					case strings.Contains(i.Says, "reader"):
						server.createConsumer(i.Name, "reader", fmt.Sprintf(`"ack_policy": "none", "deliver_subject": "%s_out"`, i.Name))
					case i.With == interest, i.Attribute == "retention" && i.Outcome == harmless:
						server.createConsumer(i.Name, "reader", `"ack_policy": "explicit"`)
					}
					server.publish(i.Name, 20)
				},
				Describe: func(i conformance.Instance) string { return server.describe(i.Name) },
				Restart: func() {
					acctest.Must(t, node.Reboot(t.Context()))
					server = connect(t, node.URL())
				},
			}
		},
	}
}

// copyData covers what involves other servers or other streams. Each instance has an origin with interest retention.
func copyData() conformance.DataCase {
	const (
		origin  = `name = "<name>_origin"`
		sourced = "source { " + origin + " }"
		backlog = `4 messages not yet copied from stream "\w+_origin"`
	)
	edits := append(placementEdits(),
		conformance.Edit{Attribute: "source", From: origin, Outcome: discards, Says: backlog},
		conformance.Edit{Attribute: "mirror", From: origin, Outcome: discards, Says: backlog},
		conformance.Edit{
			Attribute: "source.filter_subject", To: `"other"`, With: sourced, Outcome: discards, Says: backlog,
		},
		conformance.Edit{Attribute: "source", From: origin, Outcome: harmless},
		conformance.Edit{Attribute: "allow_msg_ttl", To: "true", With: sourced, Outcome: discards},
	)
	for path, c := range map[string]struct{ to, beside string }{
		"name":                          {to: `"ELSEWHERE"`},
		"filter_subject":                {to: `"a"`},
		"start_seq":                     {to: "2"},
		"start_time":                    {to: `"2020-01-01T00:00:00Z"`},
		"subject_transform.source":      {to: `"a"`},
		"subject_transform.destination": {to: `"b.>"`},
		"external.api":                  {to: `"$JS.far.API"`},
		"external.deliver":              {to: `"far.<name>"`, beside: `external { api = "$JS.far.API" }`},
		"consumer.name":                 {to: `"feed"`, beside: `consumer { deliver_subject = "feed.<name>" }`},
		"consumer.deliver_subject":      {to: `"feed.<name>"`, beside: `consumer { name = "feed" }`},
	} {
		for block, outcome := range map[string]conformance.Outcome{"mirror": guarded, "source": harmless} {
			also := fmt.Sprintf("%s {\nname = \"ABSENT\"\n%s\n}", block, c.beside)
			edits = append(edits, conformance.Edit{Attribute: block + "." + path, To: c.to, Also: also, Outcome: outcome})
		}
	}
	copies := func(i conformance.Instance) bool { return strings.Contains(i.From+i.With, origin) }
	return conformance.DataCase{
		Name: "stream_copies", Type: "datatier_nats_stream", Arguments: `name = "<name>"`, Edits: edits,
		Start: func(t *testing.T) conformance.DataServer {
			url := must(sharedCluster())(t)[0].URL()
			server := connect(t, url)
			return conformance.DataServer{
				Suite: suite.At(url),
				Prepare: func(i conformance.Instance) {
					if copies(i) {
						server.createStream(i.Name+"_origin", `"retention": "interest", "allow_msg_ttl": true`)
					}
				},
				Fill: func(i conformance.Instance) {
					if !copies(i) {
						server.publish(i.Name, 5)
						return
					}
					server.awaitStream(i.Name+"_origin", `{"state": {"consumer_count": 1}}`)
					server.publish(i.Name+"_origin", 1)
					server.awaitStream(i.Name+"_origin", `{"state": {"messages": 0}}`)
					if i.Says == backlog {
						feed := i.Name + "_origin." + server.consumerNames(i.Name + "_origin")[0]
						server.api("CONSUMER.PAUSE."+feed, `{"pause_until": "2099-01-01T00:00:00Z"}`)
						server.publish(i.Name+"_origin", 4)
					}
				},
				Describe: func(i conformance.Instance) string {
					if copies(i) {
						return server.describe(i.Name) + server.describe(i.Name+"_origin")
					}
					return server.describe(i.Name)
				},
			}
		},
	}
}

func placementEdits() []conformance.Edit {
	const inMemory = `storage = "memory"`
	return []conformance.Edit{
		{Attribute: "replicas", From: "3", With: inMemory, Outcome: discards, Says: "restart"},
		{Attribute: "replicas", From: "3", Outcome: harmless},
		{Attribute: "placement_tags", From: `["n1"]`, To: `["n2"]`, With: inMemory, Outcome: harmless},
		{Attribute: "placement_cluster", To: fmt.Sprintf("%q", natssandbox.ClusterName), Outcome: harmless},
	}
}

// consumerData has ten messages for each consumer, in a stream with interest retention or in a work queue.
func consumerData() conformance.DataCase {
	const (
		push   = `delivery_subject = "out.<name>"`
		worker = `name = "worker"`
	)
	return conformance.DataCase{
		Type: "datatier_nats_consumer", Arguments: "stream = \"<name>\"\nname = \"billing\"", Guarded: true,
		Edits: []conformance.Edit{
			{Attribute: "filter_subjects", To: `["<name>.b"]`, Outcome: discards, Says: "discard 6 messages"},
			{Attribute: "filter_subjects", To: `["<name>.a", "<name>.b"]`, Outcome: harmless},
			{Attribute: "filter_subjects", From: `["<name>.b"]`, With: worker, Outcome: discards, Says: "up to 6 messages"},
			{Attribute: "filter_subjects", From: `["<name>.a"]`, With: worker, Outcome: harmless},
			{Attribute: "filter_subjects", To: `["<name>.c"]`, With: worker, Outcome: harmless},
			{Attribute: "inactive_threshold", To: `"1h"`, Outcome: discards, Says: "discard 10 messages"},
			{Attribute: "inactive_threshold", To: `"1h"`, With: worker, Outcome: harmless},
			{Attribute: "max_delivery", To: "1", Outcome: harmless},
			{Action: conformance.Replace, With: worker, Outcome: harmless},

			{Attribute: "stream", From: `"<name>"`, To: `"<name>_2"`, Outcome: guarded},
			{Attribute: "name", From: `"billing"`, To: `"other"`, Outcome: guarded, Says: "10 messages"},
			{Attribute: "deliver_policy", To: `"new"`, Outcome: guarded},
			{Attribute: "start_seq", To: "5", Also: `deliver_policy = "by_start_sequence"`, Outcome: guarded},
			{Attribute: "start_time", To: `"2030-01-01T00:00:00Z"`, Also: `deliver_policy = "by_start_time"`, Outcome: guarded},
			{Attribute: "replay_policy", To: `"original"`, Outcome: guarded},
			{Attribute: "ack_policy", To: `"all"`, Outcome: guarded},
			{Attribute: "memory", To: "true", Outcome: guarded},
			{Attribute: "max_waiting", To: "9", Outcome: guarded},
			{Attribute: "delivery_subject", To: `"out.<name>"`, Outcome: guarded},
			{Attribute: "heartbeat", To: `"5s"`, With: push, Outcome: guarded},
			{Attribute: "flow_control", To: "true", With: push + "\nheartbeat = \"5s\"", Outcome: guarded},
		},
		Start: func(t *testing.T) conformance.DataServer {
			server := connect(t, suite.URL(t))
			return conformance.DataServer{
				Suite: suite,
				Prepare: func(i conformance.Instance) {
					retention := "interest"
					if i.With == worker {
						retention = "workqueue"
					}
					server.createStream(i.Name, fmt.Sprintf(`"subjects": ["%s.>"], "retention": %q`, i.Name, retention))
				},
				Fill: func(i conformance.Instance) {
					server.publish(i.Name+".a", 6)
					server.publish(i.Name+".b", 4)
				},
				Describe: func(i conformance.Instance) string { return server.describe(i.Name) },
			}
		},
	}
}

func bucketEdits() []conformance.Edit {
	return append(placementEdits(), []conformance.Edit{
		{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: guarded},
		{Attribute: "storage", To: `"memory"`, Outcome: guarded},
		{Attribute: "ttl", To: `"2s"`, Outcome: discards},
		{Attribute: "ttl", To: `"24h"`, Outcome: harmless},
		{Attribute: "max_bucket_size", To: "1", Outcome: harmless},
		{Attribute: "compression", To: "true", Outcome: harmless},
	}...)
}

func kvBucketData() conformance.DataCase {
	edits := append(bucketEdits(), []conformance.Edit{
		{Attribute: "history", From: "10", Outcome: discards, Says: "discard 8 values"},
		{Attribute: "history", From: "10", To: "5", Outcome: harmless},
		{Attribute: "max_value_size", To: "1", Outcome: harmless},
		{Attribute: "limit_marker_ttl", To: `"1s"`, Outcome: harmless},
	}...)
	for i := range edits {
		// The keys may be the configuration's own entries, which a new name destroys first.
		edits[i].AtApply = edits[i].Attribute == "name"
	}
	return conformance.DataCase{
		Type: "datatier_nats_kv_bucket", Arguments: `name = "<name>"`, GuardedAtApply: true, Edits: edits,
		Start: startBucketData("KV_", func(server app, name string) {
			server.publish("$KV."+name+".a", 5)
			server.publish("$KV."+name+".b", 5)
		}),
	}
}

func objectStoreData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_nats_object_store", Arguments: `name = "<name>"`, Guarded: true, Edits: bucketEdits(),
		Start: startBucketData("OBJ_", func(server app, name string) {
			t := server.t
			must(must(server.ObjectStore(t.Context(), name))(t).PutString(t.Context(), "invoice.pdf", "pages"))(t)
		}),
	}
}

func startBucketData(prefix string, fill func(server app, name string)) func(*testing.T) conformance.DataServer {
	return func(t *testing.T) conformance.DataServer {
		url := must(sharedCluster())(t)[0].URL()
		server := connect(t, url)
		return conformance.DataServer{
			Suite:    suite.At(url),
			Fill:     func(i conformance.Instance) { fill(server, i.Name) },
			Describe: func(i conformance.Instance) string { return server.describe(prefix + i.Name) },
		}
	}
}

// describe says what a stream holds. It asks again during an election.
func (a app) describe(stream string) string {
	a.t.Helper()
	var state jetstream.StreamState
	acctest.Eventually(a.t, "stream "+stream, func() error {
		found, err := a.Stream(a.t.Context(), stream)
		if err == nil {
			state = found.CachedInfo().State
		}
		return err
	})
	if state.Msgs == 0 {
		return ""
	}
	return fmt.Sprintf("%d messages from %d on; ", state.Msgs, state.FirstSeq)
}
