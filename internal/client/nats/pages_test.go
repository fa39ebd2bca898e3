package nats

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestByOffsetGivesEachLastingNameOnceWhileOthersComeAndGo(t *testing.T) {
	const limit = 2 * overlapShare
	rapid.Check(t, func(t *rapid.T) {
		lasting := rapid.IntRange(0, 4*limit).Draw(t, "lasting")
		fetch := func(offset int) (map[string]bool, int, error) {
			all := map[string]bool{}
			for i := range lasting {
				all[fmt.Sprintf("%04d", i)] = true
			}
			for range 3 {
				after := rapid.IntRange(0, lasting).Draw(t, "after")
				for i := range rapid.IntRange(0, limit+1).Draw(t, "passing") {
					all[fmt.Sprintf("%04d-%d", after, i)] = false
				}
			}
			names, page := slices.Sorted(maps.Keys(all)), map[string]bool{}
			if offset >= len(names) {
				return nil, 0, nil // A cluster leaves out the total there.
			}
			for _, name := range names[offset:min(offset+limit, len(names))] {
				page[name] = all[name]
			}
			return page, len(names), nil
		}

		given, found := map[string]bool{}, 0
		err := byOffset(fetch, func(name string, lasts bool) bool {
			if given[name] {
				t.Fatalf("%s was given twice", name)
			}
			if given[name] = true; lasts {
				found++
			}
			return true
		})
		if err != nil || found != lasting {
			t.Fatalf("found %d of %d: %v", found, lasting, err)
		}
	})
}
