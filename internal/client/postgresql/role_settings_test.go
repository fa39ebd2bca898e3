package postgresql

import (
	"slices"
	"testing"
	"time"
)

func TestParseMilliseconds(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]time.Duration{
		"0": 0, "30000": 30 * time.Second, "12s": 12 * time.Second, " 5 min ": 5 * time.Minute,
		"250ms": 250 * time.Millisecond,
		"1.5h":  90 * time.Minute, "1d": 24 * time.Hour, "1500us": 2 * time.Millisecond, "1e3": time.Second,
		"0x10": 16 * time.Millisecond,
	} {
		if got, err := parseMilliseconds(value); err != nil || *got != want {
			t.Errorf("%q: got %v and %v, want %v", value, got, err, want)
		}
	}
	if _, err := parseMilliseconds("soon"); err == nil {
		t.Error("a word was taken for a length of time")
	}
}

func TestParseNameList(t *testing.T) {
	t.Parallel()
	for value, want := range map[string][]string{
		`"$user", a, "B c"`: {"$user", "a", "B c"},
		`App,"x,""y"""`:     {"app", `x,"y"`},
		`""`:                {},
	} {
		if got := parseNameList(value); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}
