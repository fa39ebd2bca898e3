package semantic_test

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

func TestValue_comparesByMeaning(t *testing.T) {
	instant := semantic.New[semantic.Zoneless]
	for other, want := range map[string]bool{"2030-01-31t13:00:00+01:00": true, "2030-01-31T13:00:00Z": false, "soon": false} {
		if got, _ := instant("2030-01-31T12:00:00Z").StringSemanticEquals(t.Context(), instant(other)); got != want {
			t.Errorf("%s: got %t", other, got)
		}
	}
	if a, b := semantic.NewKeyword("File"), semantic.NewKeyword("FILE"); a.Canonical() != b.Canonical() || a.Equal(b) {
		t.Error("two forms of a keyword must mean the same, and not be Equal")
	}
}

func TestDuration_takesDaysAndWeeks(t *testing.T) {
	for text, want := range map[string]string{"7d": "168h0m0s", "1W": "168h0m0s", "1d12h": "36h0m0s", "90s": "1m30s", "0": "0s"} {
		if got, err := (semantic.Length{}).Canonical(text); got != want || err != nil {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "1M", "a week"} {
		if _, err := length.Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
