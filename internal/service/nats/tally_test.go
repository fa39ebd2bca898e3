package nats_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	natsclient "github.com/datatier/terraform-provider-datatier/internal/client/nats"
)

// The server is the judge: each case counts first, then makes the change and sees what went.

func TestAccNATSTally_abandonedMessagesAreWhatTheServerRemoves(t *testing.T) {
	server, c := parallel(t), testClient(t)
	var exactLosses, spared int
	for seed := range uint64(120) {
		name, random := acctest.Name(), rand.New(rand.NewPCG(seed, 0))
		server.fillAtRandom(name, random)
		stream := must(c.FindStreamAtLeader(t.Context(), name))(t)
		consumers := must(c.ListConsumersAtLeaders(t.Context(), name))(t)
		var filters []string
		if seed%2 == 0 {
			filters = []string{name + ".a"}
		}
		tally := must(c.CountAbandoned(t.Context(), stream, consumers, natsclient.Withdrawal{"c0": filters}))(t)

		if filters == nil {
			acctest.Must(t, server.DeleteConsumer(t.Context(), name, "c0"))
		} else {
			server.createConsumer(name, "c0", fmt.Sprintf(`"ack_policy": "explicit", "filter_subject": %q`, filters[0]))
		}
		lost := stream.State.Messages - must(c.FindStreamAtLeader(t.Context(), name))(t).State.Messages
		if lost > tally.Count || !tally.AtMost && lost != tally.Count {
			t.Errorf("seed %d: the server removed %d messages, and the count was %+v", seed, lost, tally)
		}
		if lost > 0 && !tally.AtMost {
			exactLosses++
		} else if tally.Count == 0 && consumers[0].Undelivered > 0 {
			spared++
		}
	}
	if exactLosses < 20 || spared < 20 {
		t.Errorf("only %d losses were counted exactly, and %d backlogs were found to be safe", exactLosses, spared)
	}
}

func TestAccNATSTally_agesAndDepths(t *testing.T) {
	parallel(t)
	t.Run("embedded", func(t *testing.T) { testAgesAndDepths(t, suite.URL(t)) })
	t.Run("oldRelease", func(t *testing.T) { testAgesAndDepths(t, oldServer(t)) })
}

func testAgesAndDepths(t *testing.T, url string) {
	server, c, name := connect(t, url), clientAt(t, url), acctest.Name()
	server.createStream(name, fmt.Sprintf(`"subjects": ["%s.>"], "storage": "memory"`, name))
	server.publish(name+".a", 5)
	server.publish(name+".b", 3)
	between := time.Now()
	server.publish(name+".c", 1)
	expect := func(want int64, tally natsclient.Tally, err error) {
		t.Helper()
		if acctest.Must(t, err); tally != (natsclient.Tally{Count: want}) {
			t.Errorf("the count is %+v, want exactly %d", tally, want)
		}
	}
	olderThan := func(want int64, cutoff time.Time) {
		t.Helper()
		stream := must(c.FindStreamAtLeader(t.Context(), name))(t)
		// The count looks ten seconds ahead. An old server gives no time, and a busy machine must not move the cutoff.
		stream.Now = time.Now()
		tally, err := c.CountOlderThan(t.Context(), stream, stream.Now.Sub(cutoff)+10*time.Second)
		expect(want, tally, err)
	}

	for depth, want := range map[int64]int64{1: 6, 3: 2, 5: 0, 6: 0} {
		tally, err := c.CountDeeperThan(t.Context(), must(c.FindStreamAtLeader(t.Context(), name))(t), depth)
		expect(want, tally, err)
	}
	olderThan(0, between.Add(-time.Hour))
	olderThan(8, between)
	olderThan(9, time.Now())
	server.api("STREAM.MSG.DELETE."+name, `{"seq": 4}`)
	olderThan(7, between)
}

// fillAtRandom makes an interest stream with up to three consumers, each some way through its messages.
func (a app) fillAtRandom(name string, random *rand.Rand) {
	a.t.Helper()
	a.createStream(name, fmt.Sprintf(`"subjects": ["%s.>"], "storage": "memory", "retention": "interest"`, name))
	filters := [][]string{nil, {name + ".a"}, {name + ".b"}, {name + ".a", name + ".b"}, {name + ".b", name + ".c"}}
	var consumers []jetstream.Consumer
	for i := range 1 + random.IntN(3) {
		config := jetstream.ConsumerConfig{Durable: fmt.Sprint("c", i), FilterSubjects: filters[random.IntN(len(filters))]}
		consumers = append(consumers, must(a.CreateConsumer(a.t.Context(), name, config))(a.t))
	}
	var published []string
	for i := range 12 {
		published = append(published, name+"."+[]string{"a", "b", "c"}[random.IntN(3)])
		a.publish(published[i], 1)
	}
	for _, consumer := range consumers {
		config := consumer.CachedInfo().Config
		pending := len(slices.DeleteFunc(slices.Clone(published), func(subject string) bool {
			return config.FilterSubjects != nil && !slices.Contains(config.FilterSubjects, subject)
		}))
		// A consumer hears of a message a moment after its publisher does.
		a.awaitConsumer(name, config.Durable, fmt.Sprintf(`{"num_pending": %d}`, pending))
		for range random.IntN(1 + pending) {
			if message := must(consumer.Next())(a.t); random.IntN(4) > 0 {
				acctest.Must(a.t, message.DoubleAck(a.t.Context()))
			}
		}
	}
}
