package valkey

import (
	"slices"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestSameSettingValue(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       bool
	}{
		{"maxmemory", "1GB", "1073741824", true},
		{"maxmemory", "1g", "1073741824", false},
		{"maxmemory", "17179869184gb", "0", false},
		{"maxmemory-policy", "AllKeys-LRU", "allkeys-lru", true},
		{"save", "900  1", "900 1", true},
		{"save", "900 1", "1 900", false},
		{"notify-keyspace-events", "Ex", "xE", true},
		{"notify-keyspace-events", "Ex", "ex", false},
		{"masteruser", "Replica", "replica", false},
	} {
		if got := SameSettingValue(c.name, c.a, c.b); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

// The table of defaults is right for this version: only what the sandbox sets is listed.
func TestAccSettings_changedOnes(t *testing.T) {
	c := newClient(t, client.NewSettings(startNode(t).URL()), Options{})
	var changed, leftOut []string
	leaveOut := func(name, _ string) { leftOut = append(leftOut, name) }
	for setting, err := range c.ListChangedSettings(t.Context(), leaveOut) {
		acctest.Must(t, err)
		// A low limit on open files lowers this one.
		if setting.Name != "maxclients" {
			changed = append(changed, setting.Name)
		}
	}
	if !slices.Contains(leftOut, "masterauth") {
		t.Errorf("the secret that is set is not among %q", leftOut)
	}
	if want := []string{"repl-diskless-sync-delay", "save"}; !slices.Equal(changed, want) {
		t.Errorf("got %q, want %q", changed, want)
	}
}

func TestContradicts(t *testing.T) {
	for _, c := range []struct {
		name, sent, kept string
		want             bool
	}{
		{"hz", "1000", "500", true},
		{"repl-backlog-size", "1kb", "16384", true},
		{"activedefrag", "YES", "no", true},
		{"search.workers", "64", "16", true},
		{"maxmemory", "2GB", "2147483648", false},
		{"oom-score-adj", "relative", "yes", false},
		{"latency-tracking-info-percentiles", "50.0 99.90", "50 99.9", false},
		{"client-output-buffer-limit", "pubsub 1 1 1 normal 0 0 0", "normal 0 0 0 pubsub 1 1 1", false},
	} {
		if contradicts(c.name, c.sent, c.kept) != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}
