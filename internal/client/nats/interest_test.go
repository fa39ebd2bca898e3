package nats

import (
	"testing"
	"time"
)

func TestInterest_unwanted(t *testing.T) {
	reader := func(name string, waiting, delivered int64, filters ...string) Consumer {
		config := ConsumerConfig{Durable: name, FilterSubjects: filters}
		return Consumer{Name: name, Config: config, Undelivered: waiting, Delivered: Position{Sequence: delivered}}
	}
	expiring, ephemeral := reader("x", 10, 0), reader("x", 10, 0)
	expiring.Config.InactiveThreshold, ephemeral.Config.Durable = time.Second, ""

	// The stream has four messages of b, and then six of a.
	for name, test := range map[string]struct {
		consumers  []Consumer
		withdrawal Withdrawal
		oldest     map[string]int64
		want       Tally
	}{
		"one waits for all":       {consumers: []Consumer{reader("x", 10, 0)}},
		"one has finished some":   {consumers: []Consumer{reader("x", 7, 3)}, want: Tally{Count: 3}},
		"a subject has no reader": {consumers: []Consumer{reader("x", 6, 0, "a")}, want: Tally{Count: 4}},
		"two share the subjects":  {consumers: []Consumer{reader("x", 6, 0, "a"), reader("y", 4, 0, "b")}},
		"the slower one counts":   {consumers: []Consumer{reader("x", 0, 10), reader("y", 10, 0)}},
		"one is about to expire":  {consumers: []Consumer{expiring}, want: Tally{Count: 10}},
		"one is not durable":      {consumers: []Consumer{ephemeral}, want: Tally{Count: 10}},
		"one is narrowed": {
			consumers: []Consumer{reader("x", 10, 0)}, withdrawal: Withdrawal{"x": {"b"}}, want: Tally{Count: 6},
		},
		"overlapping filters give a bound": {
			consumers: []Consumer{reader("x", 6, 4), reader("y", 4, 0, "b")}, want: Tally{Count: 4, AtMost: true},
		},
		"a subject that starts ahead of a reader is unread": {
			consumers: []Consumer{reader("x", 6, 4), reader("y", 4, 0, "b")}, oldest: map[string]int64{"a": 5},
		},
	} {
		got := interest{
			consumers: test.consumers, withdrawal: test.withdrawal, oldest: test.oldest,
			subjects: []subjectCount{{"a", 6}, {"b", 4}}, atStake: func(string) bool { return true },
		}.unwanted()
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestConsumer_WouldExpire(t *testing.T) {
	now := time.Now()
	usedAgo := func(ago time.Duration) Consumer {
		return Consumer{Now: now, AckFloor: Position{LastActive: now.Add(-ago)}}
	}
	for name, test := range map[string]struct {
		consumer  Consumer
		threshold time.Duration
		want      bool
	}{
		"no threshold":              {Consumer{Now: now}, 0, false},
		"never used":                {Consumer{Now: now}, time.Hour, true},
		"used long ago":             {usedAgo(5 * time.Minute), time.Hour, true},
		"just used":                 {usedAgo(time.Second), time.Hour, false},
		"just used, but soon stale": {usedAgo(time.Second), 2 * time.Second, true},
		"a pull is waiting":         {Consumer{Now: now, WaitingPulls: 1}, time.Second, false},
		"it has a subscriber":       {Consumer{Now: now, Subscribed: true}, time.Second, false},
	} {
		if got := test.consumer.WouldExpire(test.threshold); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestGroup_checkLeader(t *testing.T) {
	for name, test := range map[string]struct {
		group    *Group
		believed bool
	}{
		"no cluster":          {nil, true},
		"the leader answered": {&Group{Leader: "n1", Followers: []Peer{{Name: "n2"}, {Name: "n3"}}}, true},
		"no leader":           {&Group{Followers: []Peer{{Name: "n1"}, {Name: "n2"}, {Name: "n3"}}}, false},
		"a follower answered": {&Group{Leader: "n1", Followers: []Peer{{Name: "n1"}, {Name: "n3"}}}, false},
	} {
		if err := test.group.checkLeader("stream", "A"); (err == nil) != test.believed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
