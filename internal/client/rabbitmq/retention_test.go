package rabbitmq

import (
	"cmp"
	"encoding/json"
	"testing"
)

func parseTestTable(t *testing.T, members string) Table {
	t.Helper()
	var table Table
	if err := json.Unmarshal([]byte("{"+members+"}"), &table); err != nil {
		t.Fatal(err)
	}
	return table
}

func TestWhatNewSettingsCost(t *testing.T) {
	const (
		five        = `"max-length": 5`
		rejecting   = five + `, "overflow": "reject-publish"`
		atLeastOnce = `"overflow": "reject-publish", "dead-letter-exchange": "", "dead-letter-strategy": "at-least-once"`
	)
	// The queue holds 20 messages of 100 bytes in all, and has no consumer, unless holds says otherwise.
	for name, test := range map[string]struct {
		kind, arguments, operator, before, after, holds string
		version3                                        bool
		want                                            int64
	}{
		"a limit below the length":          {after: five, want: 15},
		"a limit at the length":             {after: `"max-length": 20`},
		"a higher limit":                    {before: five, after: `"max-length": 6`},
		"an argument that is lower already": {arguments: `"x-max-length": 4`, after: five},
		"an operator's that is lower":       {operator: `"max-length": 4`, after: five},
		"a classic queue that rejects":      {after: rejecting, want: 15},
		"a quorum queue that rejects":       {kind: QueueQuorum, after: rejecting},
		"a quorum queue's argument yields":  {kind: QueueQuorum, arguments: `"x-overflow": "drop-head"`, after: rejecting},
		"an operator's overflow wins":       {kind: QueueQuorum, operator: `"overflow": "drop-head"`, after: rejecting, want: 15},
		"a quorum queue cannot reject-dlx":  {kind: QueueQuorum, after: five + `, "overflow": "reject-publish-dlx"`, want: 15},
		"no longer rejecting":               {kind: QueueQuorum, before: rejecting, after: five, want: 15},
		"too few bytes":                     {after: `"max-length-bytes": 99`, want: 20},
		"enough bytes":                      {after: `"max-length-bytes": 100`},
		"bytes that are not reported":       {after: `"max-length-bytes": 100`, holds: `"message_bytes": null`, want: 20},
		"a time to live":                    {after: `"message-ttl": 1`},
		"an expiry":                         {after: `"expires": 1000`, want: 20},
		"an expiry while consumed":          {after: `"expires": 1000`, holds: `"consumers": 1`},
		"an expiry while empty":             {after: `"expires": 1000`, holds: `"messages": 0`},
		"a longer expiry":                   {before: `"expires": 1000`, after: `"expires": 2000`},
		"fewer deliveries, all ready":       {kind: QueueQuorum, after: `"delivery-limit": 3`},
		"fewer deliveries, some out": {
			kind: QueueQuorum, after: `"delivery-limit": 3`, holds: `"messages_unacknowledged": 2`, want: 2,
		},
		"more deliveries than the default": {
			kind: QueueQuorum, after: `"delivery-limit": 30`, holds: `"messages_unacknowledged": 2`,
		},
		"back to the default deliveries": {
			kind: QueueQuorum, before: `"delivery-limit": -1`, holds: `"messages_unacknowledged": 2`, want: 2,
		},
		"no default deliveries in version 3": {
			kind: QueueQuorum, before: `"delivery-limit": 30`, holds: `"messages_unacknowledged": 2`, version3: true,
		},
		"dead letters that wait":    {kind: QueueQuorum, before: atLeastOnce, holds: `"messages_dlx": 3`, want: 3},
		"no dead letters that wait": {kind: QueueQuorum, before: atLeastOnce, holds: `"messages_dlx": 0`},
		"a shorter age":             {kind: QueueStream, before: `"max-age": "2D"`, after: `"max-age": "47h"`, want: 20},
		"a longer age":              {kind: QueueStream, before: `"max-age": "2D"`, after: `"max-age": "1M"`},
		"an age for one segment":    {kind: QueueStream, after: `"max-age": "1s"`, holds: `"segments": 1`},
		"a stream falls to its argument": {
			kind: QueueStream, arguments: `"x-max-length-bytes": 5`, before: `"max-length-bytes": 9`, want: 20,
		},
	} {
		queue := Queue{Type: cmp.Or(test.kind, QueueClassic), Arguments: parseTestTable(t, test.arguments)}
		under := func(definition string) retention {
			user, operator := Policy{
				Definition: parseTestTable(t, definition),
			}, Policy{
				Definition: parseTestTable(t, test.operator),
			}
			return retentionOf(queue, effective{user, operator}, test.version3)
		}
		var held report
		for _, members := range []string{`"messages": 20, "message_bytes": 100, "consumers": 0, "segments": 2`, test.holds} {
			if err := json.Unmarshal([]byte("{"+members+"}"), &held); err != nil {
				t.Fatal(err)
			}
		}
		got, costs := firstDiscard(cuts(queue.Type, under(test.before), under(test.after)), held)
		if got.Messages != test.want || costs != (test.want > 0) {
			t.Errorf("%s: got %+v, want %d messages", name, got, test.want)
		}
	}
}

func TestQueueWithoutCountMayLoseAnything(t *testing.T) {
	limited := retentionOf(Queue{}, effective{user: Policy{Definition: parseTestTable(t, `"max-length": 5`)}}, false)
	if _, costs := firstDiscard(cuts(QueueClassic, retentionOf(Queue{}, effective{}, false), limited),
		report{State: "down"}); !costs {
		t.Error("a queue that is down is taken for empty")
	}
}
