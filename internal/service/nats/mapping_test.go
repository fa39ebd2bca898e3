package nats

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

func TestConsumerModel_expandUndoesFlatten(t *testing.T) {
	start := nats.Instant{Time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	for name, want := range map[string]nats.ConsumerConfig{
		"pull": {
			Description: "bills", Metadata: nats.Metadata{"team": "finance"}, FilterSubjects: []string{"a", "b"},
			DeliverPolicy: deliverFromTime, StartTime: start, AckPolicy: nats.AckExplicit, AckWait: time.Second,
			Backoff: []time.Duration{time.Second, time.Minute}, MaxDeliver: 5, MaxAckPending: 7, SampleFrequency: "25%",
			InactiveThreshold: time.Hour, Replicas: 3, Memory: true, MaxWaiting: 9, MaxBatch: 10, MaxBytes: 11,
			MaxExpires: time.Minute, PriorityPolicy: priorityPinned, PriorityGroups: []string{"g"}, PriorityTimeout: time.Hour,
		},
		"push": {
			Metadata: nats.Metadata{}, FilterSubject: "a", DeliverPolicy: deliverFromSequence, StartSeq: 4, HeadersOnly: true,
			ReplayPolicy: "original", PauseUntil: start, AckPolicy: nats.AckNone, DeliverSubject: "out", DeliverGroup: "g",
			RateLimit: 8000, Heartbeat: time.Second, FlowControl: true,
		},
	} {
		var (
			model consumerResourceModel
			got   nats.ConsumerConfig
		)
		if err := flattenConsumer(t.Context(), nats.Consumer{Config: want}, &model); err != nil {
			t.Fatal(err)
		}
		if model.expand(&got); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got\n%+v\nwant\n%+v", name, got, want)
		}
	}
}

func TestKVBucketModel_expandUndoesFlatten(t *testing.T) {
	want := nats.StreamConfig{
		Description: "flags", Metadata: nats.Metadata{"team": "shop"}, Storage: nats.StorageMemory, Replicas: 3,
		Placement: nats.Placement{Cluster: "east", Tags: []string{"ssd"}}, Compression: nats.CompressionS2,
		MaxAge: time.Hour, MaxBytes: 100, MaxMsgsPerSubject: 5, MaxMsgSize: 10,
		SubjectDeleteMarkerTTL: time.Minute, AllowMsgTTL: true,
	}
	var (
		model kvBucketResourceModel
		got   nats.StreamConfig
	)
	if err := flattenKVBucket(t.Context(), nats.Bucket{Stream: nats.Stream{Config: want}}, &model); err != nil {
		t.Fatal(err)
	}
	if model.expand(&got); !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
}

func TestStreamResource_replaceIf(t *testing.T) {
	type model = streamResourceModel
	firstSeq := func(seq int64) model { return model{FirstSeq: types.Int64Value(seq)} }
	retention := func(policy string) model { return model{Retention: semantic.NewKeyword(policy)} }
	for name, test := range map[string]struct {
		prior, plan model
		want        []string
	}{
		"first_seq set":     {model{}, firstSeq(2), []string{"first_seq"}},
		"first_seq raised":  {firstSeq(5), firstSeq(6), []string{"first_seq"}},
		"first_seq unknown": {firstSeq(5), model{FirstSeq: types.Int64Unknown()}, []string{"first_seq"}},
		"first_seq of one":  {model{}, firstSeq(1), nil},
		"first_seq lowered": {firstSeq(5), firstSeq(4), nil},
		"to interest":       {retention("limits"), retention("interest"), nil},
		"to a work queue":   {retention("limits"), retention("WorkQueue"), []string{"retention"}},
		"from a work queue": {retention("workqueue"), retention("limits"), []string{"retention"}},
		"deny_purge on":     {model{}, model{DenyPurge: types.BoolValue(true)}, nil},
		"deny_purge off":    {model{DenyPurge: types.BoolValue(true)}, model{}, []string{"deny_purge"}},
	} {
		if got := (streamResource{}).replaceIf(&test.prior, &test.plan); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestStoreChange_lossesThatNeedNoCount(t *testing.T) {
	type config = nats.StreamConfig
	const old = nats.DiscardOld
	inMemory := config{Storage: nats.StorageMemory, Replicas: 3}
	push := nats.Consumer{Config: nats.ConsumerConfig{Durable: "c", DeliverSubject: "out.a", AckPolicy: nats.AckNone}}
	for name, test := range map[string]struct {
		current, planned config
		want             []string
	}{
		"limits that fit exactly": {planned: config{Discard: old, MaxMsgs: 20, MaxBytes: 1000}},
		"no limits":               {planned: config{Discard: old, MaxMsgs: -1, MaxBytes: -1}},
		"discard new":             {planned: config{Discard: nats.DiscardNew, MaxMsgs: 1, MaxBytes: 1}},
		"both too low": {
			planned: config{Discard: old, MaxMsgs: 19, MaxBytes: 999}, want: []string{"max_msgs", "max_bytes"},
		},
		"one copy in memory":       {current: inMemory, planned: config{Replicas: 1}, want: []string{"replicas"}},
		"two copies in memory":     {current: inMemory, planned: config{Replicas: 2}},
		"one copy in a file":       {current: config{Replicas: 3}, planned: config{Replicas: 1}},
		"subjects take deliveries": {planned: config{Subjects: []string{"out.*"}}, want: []string{"subjects"}},
		"other subjects":           {planned: config{Subjects: []string{"in.>"}}},
		"a limit on acknowledgements": {
			planned: config{ConsumerLimits: nats.ConsumerLimits{MaxAckPending: 5}}, want: []string{"consumer_max_ack_pending"},
		},
	} {
		stream := nats.Stream{Config: test.current, State: nats.StreamState{Messages: 20, Bytes: 1000}}
		change := storeChange{terms: streamTerms, stream: stream, planned: test.planned}
		losses := slices.Concat(change.overflow(), change.lastCopyInMemory(), change.unloadable([]nats.Consumer{push}))
		if got := each(losses, func(loss framework.Loss) string { return loss.Attribute }); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
