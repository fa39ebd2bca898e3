package valkey

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccMatchGlob_agreesWithTheServer(t *testing.T) {
	raw, err := valkeybox.Connect(startNode(t).URL(), nil)
	acctest.Must(t, err)
	defer raw.Close()
	ask := func(words ...string) string {
		answer, err := raw.Do(t.Context(), raw.B().Arbitrary(words...).Build()).ToString()
		acctest.Must(t, err)
		return answer
	}
	patterns := rapid.StringOfN(rapid.SampledFrom([]rune(`*[a?]bc-^\`)), 1, 6, -1)
	keys := rapid.StringOfN(rapid.SampledFrom([]rune(`abc-]\`)), 1, 3, -1)
	matches := 0
	for seed := range propertyRuns * 2 {
		pattern := patterns.Example(seed)
		ask("ACL", "SETUSER", "app", "reset", "+get", "~"+pattern)
		for i := range 5 {
			key := keys.Example(seed*5 + i)
			want := ask("ACL", "DRYRUN", "app", "GET", key) == "OK"
			if want {
				matches++
			}
			if matchGlob(pattern, key) != want {
				t.Errorf("%q on %q: the server says %t", pattern, key, want)
			}
		}
	}
	if matches < 50 {
		t.Errorf("only %d matches were tried", matches)
	}
}
