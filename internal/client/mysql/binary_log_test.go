package mysql

import (
	"cmp"
	"maps"
	"math"
	"testing"
)

func TestPurge(t *testing.T) {
	const day = secondsPerDay
	sizes := []uint64{1024, 2048, 4096}
	byAge := Purge{Files: 2, Bytes: 3072, ByAge: true}
	for name, test := range map[string]struct {
		held           retention
		setting, value string
		installed      float64
		want           Purge
	}{
		"a first expiry":           {held: retention{expireSeconds: 0}, setting: expireSeconds, value: "60", want: byAge},
		"a lower expiry":           {held: retention{expireSeconds: day}, setting: expireSeconds, value: "60", want: byAge},
		"a higher expiry":          {held: retention{expireSeconds: 30}, setting: expireSeconds, value: "60"},
		"the same expiry":          {held: retention{expireSeconds: 60}, setting: expireSeconds, value: "60"},
		"no expiry":                {held: retention{expireSeconds: 60}, setting: expireSeconds, value: "0"},
		"a server younger than it": {held: retention{expireSeconds: 0}, setting: expireSeconds, value: "60", installed: 59},
		"no binary log":            {held: retention{expireSeconds: 0, "log_bin": 0}, setting: expireSeconds, value: "60"},
		"fewer days":               {held: retention{expireSeconds: day, expireDays: 1}, setting: expireDays, value: "0.5", want: byAge},
		"more days":                {held: retention{expireSeconds: 0, expireDays: 1}, setting: expireDays, value: "2"},
		"purging resumes":          {held: retention{expireSeconds: 60, autoPurge: 0}, setting: autoPurge, value: "on", want: byAge},
		"it resumes with no limit": {held: retention{expireSeconds: 0, autoPurge: 0}, setting: autoPurge, value: "ON"},
		"purging stops":            {held: retention{expireSeconds: 60, autoPurge: 1}, setting: autoPurge, value: "OFF"},
		"a size above the logs'":   {held: retention{totalSize: 0}, setting: totalSize, value: "7K"},
		"a size below it":          {held: retention{totalSize: 0}, setting: totalSize, value: "6K", want: Purge{Files: 1, Bytes: 1024}},
		"the open log stays":       {held: retention{spaceLimit: 0}, setting: spaceLimit, value: "1", want: Purge{Files: 2, Bytes: 3072}},
		"another server's setting": {held: retention{}, setting: totalSize, value: "1"},
		"fewer replicas needed": {
			held: retention{expireSeconds: 60, replicasNeeded: 1}, setting: replicasNeeded, value: "0", want: byAge,
		},
	} {
		held := retention{"log_bin": 1}
		maps.Copy(held, test.held)
		limits := held.tightenedBy(test.setting, settingFloat(test.value))
		if got := limits.purge(sizes, cmp.Or(test.installed, math.Inf(1))); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
