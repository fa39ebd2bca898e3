package hold_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

var anyPath = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", hold.Any}), 0, 3),
	func(parts []string) hold.Path { return parts })

// things spells out what a path stands for, in a world with one more letter than the paths use.
func things(path hold.Path) []string {
	all := []string{""}
	for i := range 3 {
		var longer []string
		for _, start := range all {
			for _, letter := range []string{"a", "b", "c"} {
				if i >= len(path) || path[i] == hold.Any || path[i] == letter {
					longer = append(longer, start+letter)
				}
			}
		}
		all = longer
	}
	return all
}

func TestIndex_agreesWithWhatThePathsStandFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths, sought := rapid.SliceOfN(anyPath, 0, 5).Draw(t, "paths"), anyPath.Draw(t, "sought")
		var index hold.Index[int]
		var overlapping []int
		covered := false
		for i, path := range paths {
			index.Add(i, path)
			beyond := client.Without(things(sought), things(path))
			covered = covered || len(beyond) == 0
			if common := client.Without(things(sought), beyond); len(common) > 0 {
				overlapping = append(overlapping, i)
				if got := things(path.Common(sought)); !slices.Equal(got, common) {
					t.Fatalf("%q and %q have %q in common, want %q", path, sought, got, common)
				}
			}
		}

		var found []int
		for _, i := range index.Overlapping(sought) {
			found = append(found, i)
		}
		if slices.Sort(found); !slices.Equal(found, overlapping) || index.Covers(sought) != covered {
			t.Fatalf("overlapping %v and covered %t, want %v and %t", found, index.Covers(sought), overlapping, covered)
		}
	})
}

func TestSet_Without(t *testing.T) {
	had := hold.Set{Shared: []hold.Path{{"t1", "read"}, {"t1", "write"}, {hold.Any, "list"}}}
	rest := had.Without(hold.Set{Shared: []hold.Path{{hold.Any, "read"}, {"t1", "list"}}})
	if want := []hold.Path{{"t1", "write"}, {hold.Any, "list"}}; !slices.EqualFunc(rest.Paths(), want, slices.Equal) {
		t.Errorf("got %q, want %q", rest.Paths(), want)
	}
}
