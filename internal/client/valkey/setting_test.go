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
	var changed []string
	for setting, err := range c.ListChangedSettings(t.Context()) {
		acctest.Must(t, err)
		// A low limit on open files lowers this one.
		if setting.Name != "maxclients" {
			changed = append(changed, setting.Name)
		}
	}
	if want := []string{"repl-diskless-sync-delay", "save"}; !slices.Equal(changed, want) {
		t.Errorf("got %q, want %q", changed, want)
	}
}
