package postgresql

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPool_sparesAConnectionForAsLongAsOpeningOneTakes(t *testing.T) {
	const connectTime = time.Second
	for name, test := range map[string]struct {
		// busy is the database of the full pool's other connection, which comes free after busyFor.
		busy             string
		busyFor, idleFor time.Duration
		want             string
		wantAfter        time.Duration
	}{
		"its own comes free":   {busy: "wanted", busyFor: connectTime / 2, want: "wanted", wantAfter: connectTime / 2},
		"its own stays busy":   {busy: "wanted", busyFor: time.Hour, want: "idle", wantAfter: connectTime},
		"it has none":          {busy: "other", busyFor: time.Hour, want: "idle"},
		"the idle one is cold": {busy: "wanted", busyFor: time.Hour, idleFor: connectTime, want: "idle"},
	} {
		synctest.Test(t, func(t *testing.T) {
			started, p := time.Now(), newPool(2, nil)
			p.idle = []*conn{{database: "idle", idleSince: started.Add(-test.idleFor)}}
			p.busy, p.connectTime = []string{test.busy}, connectTime
			p.callers <- struct{}{}
			defer time.AfterFunc(test.busyFor, func() {
				p.mutex.Lock()
				defer p.mutex.Unlock()
				p.idle = append(p.idle, &conn{database: test.busy, idleSince: time.Now()})
				p.vacate(test.busy)
			}).Stop()

			taken, err := p.take(t.Context(), "wanted")
			if err != nil || taken.database != test.want || time.Since(started) != test.wantAfter {
				t.Errorf("%s: took %+v, %v after %s, want %q after %s", name, taken, err, time.Since(started), test.want, test.wantAfter)
			}
		})
	}
}
