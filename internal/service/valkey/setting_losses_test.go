package valkey

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
)

// settingsOf reads "name=value, name=value".
func settingsOf(text string) []valkey.Setting {
	var settings []valkey.Setting
	for pair := range strings.SplitSeq(text, ", ") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			settings = append(settings, valkey.Setting{Name: name, Value: value})
		}
	}
	return settings
}

func TestSettingLosses(t *testing.T) {
	const (
		lru     = "maxmemory-policy=allkeys-lru"
		evicts  = "by eviction"
		nothing = "neither save points nor"
	)
	empty := func(node *valkey.Storage) { node.Keys = 0 }
	expiring := func(node *valkey.Storage) { node.ExpiringKeys = 4 }
	replica := func(node *valkey.Storage) { node.Primary = false }
	unsaved := func(node *valkey.Storage) { node.SavesSettings = false }
	startedOn := func(node *valkey.Storage) { node.SavesSettings, node.StartedAppending = false, true }

	for name, c := range map[string]struct {
		node                          func(*valkey.Storage)
		has, change, beside, original string
		want                          string
		undecided                     bool
	}{
		"limit below use":              {has: lru, change: "maxmemory=999", want: "10 keys on node a " + evicts},
		"limit at use":                 {has: lru, change: "maxmemory=1k"},
		"limit lifted":                 {has: lru + ", maxmemory=999", change: "maxmemory=0"},
		"limit raised on a full cache": {has: lru + ", maxmemory=500", change: "maxmemory=600"},
		"limit lowered further":        {has: lru + ", maxmemory=1000", change: "maxmemory=600", want: evicts},
		"limit with no eviction":       {change: "maxmemory=1"},
		"limit with no keys":           {node: empty, has: lru, change: "maxmemory=1"},
		"limit with no expiring keys":  {has: "maxmemory-policy=volatile-lru", change: "maxmemory=1"},
		"limit with expiring keys": {
			node: expiring, has: "maxmemory-policy=volatile-ttl", change: "maxmemory=1", want: "4 keys",
		},
		"limit on a replica":       {node: replica, has: lru, change: "maxmemory=1"},
		"policy on a full node":    {has: "maxmemory=1005", change: "maxmemory-policy=ALLKEYS-LRU", want: evicts},
		"policy with room":         {has: "maxmemory=1100", change: lru},
		"policy of the same reach": {has: lru + ", maxmemory=1000", change: "maxmemory-policy=allkeys-lfu"},
		"policy of a wider reach": {
			node: expiring, has: "maxmemory-policy=volatile-lru, maxmemory=1000", change: lru, want: evicts,
		},
		"replica starts evicting": {
			node: replica, has: lru + ", maxmemory=1", change: "slave-ignore-maxmemory=no", want: evicts,
		},
		"import mode ends": {has: lru + ", maxmemory=1, import-mode=yes", change: "import-mode=no", want: evicts},
		"limit beside a policy": {
			change: "maxmemory=1", beside: lru, want: "together with this run's change to maxmemory-policy",
		},
		"limit beside its remedy": {
			has: lru, change: "maxmemory=1", beside: "maxmemory-policy=noeviction", want: evicts, undecided: true,
		},

		"last save points":          {has: "save=1 1", change: "save=", want: nothing},
		"other save points":         {has: "save=1 1", change: "save=900 1"},
		"no save points as before":  {change: "save="},
		"save points of no keys":    {node: empty, has: "save=1 1", change: "save="},
		"save points beside a file": {has: "save=1 1, appendonly=yes", change: "save="},
		"file maybe not configured": {node: unsaved, has: "save=1 1, appendonly=yes", change: "save=", want: "outdated snapshot"},
		"file known to be":          {node: startedOn, has: "save=1 1, appendonly=yes", change: "save="},
		"only the file":             {has: "appendonly=yes", change: "appendonly=NO", want: nothing},
		"file beside save points":   {has: "save=1 1, appendonly=yes", change: "appendonly=no"},
		"file still configured": {
			node: unsaved, has: "save=1 1, appendonly=yes", change: "appendonly=no", want: "outdated append-only",
		},
		"file never configured": {
			node: unsaved, has: "save=1 1, appendonly=yes", change: "appendonly=no", original: "appendonly=no",
		},
		"file turned on":         {node: unsaved, change: "appendonly=yes"},
		"both turned off":        {has: "save=1 1, appendonly=yes", change: "save=", beside: "appendonly=no", want: nothing},
		"one for the other":      {has: "save=1 1", change: "save=", beside: "appendonly=yes", want: nothing, undecided: true},
		"no save at shutdown":    {has: "save=1 1", change: "shutdown-on-sigterm=nosave now", want: "stop without saving"},
		"the same beside a file": {has: "save=1 1, appendonly=yes", change: "shutdown-on-sigint=nosave"},
		"only a save at shutdown": {
			has: "shutdown-on-sigint=save", change: "shutdown-on-sigint=default", want: "stop without saving",
		},
		"another snapshot file": {has: "save=1 1, dbfilename=a", change: "dbfilename=b", want: "in another"},
		"another directory":     {has: "appendonly=yes, dir=/a", change: "dir=/b", want: "in another"},
		"directory of a cache":  {has: "dir=/a", change: "dir=/b"},
	} {
		t.Run(name, func(t *testing.T) {
			node := valkey.Storage{
				Node: valkey.Node{Address: "a", Primary: true}, Keys: 10, UsedMemory: 1000, SavesSettings: true,
				Settings: map[string]string{},
			}.With(settingsOf("maxmemory=0, maxmemory-policy=noeviction, replica-ignore-maxmemory=yes, appendonly=no, " + c.has)...)
			if c.node != nil {
				c.node(&node)
			}
			change := settingChange{Setting: settingsOf(c.change)[0], beside: settingsOf(c.beside)}
			if c.original != "" {
				change.original = &settingsOf(c.original)[0]
			}
			losses := change.losses([]valkey.Storage{node})
			if (len(losses) > 0) != (c.want != "") || c.want != "" &&
				(!strings.Contains(losses[0].What, c.want) || losses[0].Undecided != c.undecided) {
				t.Errorf("got %+v, want %q and undecided = %t", losses, c.want, c.undecided)
			}
		})
	}
}
