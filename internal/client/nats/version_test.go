package nats

import "testing"

func TestProduct_isThatOfTheServerThatAnswers(t *testing.T) {
	for _, c := range []struct {
		connected string
		level     int64
		want      string
	}{
		{"2.9.10", 0, "2.9.10"}, {"2.12.4", 2, "2.12.4"}, {"2.16.0-dev", 9, "2.16.0"},
		{"2.10.29", 2, "2.12"}, {"2.15.3", 1, "2.11"}, {"2.11.0", 0, "2.10"},
	} {
		server := Server{Version: c.connected}
		server.API.Level = c.level
		if got, err := server.product(); err != nil || got.String() != "NATS "+c.want {
			t.Errorf("%s at level %d: got %v, %v", c.connected, c.level, got, err)
		}
	}
}
