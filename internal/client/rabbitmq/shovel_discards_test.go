package rabbitmq

import (
	"net/http"
	"testing"
)

func TestOnlyAShovelThatAcknowledgesNothingLosesWhatItHolds(t *testing.T) {
	for _, test := range []struct {
		ackMode, status string
		loses           bool
	}{
		{"no-ack", `"state": "running", "pending": 0`, false},
		{"no-ack", `"state": "running", "pending": 4`, true},
		{"no-ack", `"state": "blocked"`, true},
		{"on-confirm", `"state": "blocked"`, false},
	} {
		c := serve(t, answer(http.StatusOK, `[{"name": "s", `+test.status+"}]"))
		shovel := Shovel{Vhost: "v", Name: "s", Definition: ShovelDefinition{AckMode: &test.ackMode}}
		if got, err := c.ListShovelStopDiscards(t.Context(), shovel); err != nil || (len(got) > 0) != test.loses {
			t.Errorf("%s, %s: got %+v, %v", test.ackMode, test.status, got, err)
		}
	}
}
