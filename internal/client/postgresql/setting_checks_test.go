package postgresql

import "testing"

func TestCheckWholeUnits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		value, unit string
		kept        bool
	}{
		{"1.1s", "ms", true}, {"2 h", "min", true}, {"-1", "ms", true}, {"0.1GB", "kB", true}, {"100kB", "8kB", true},
		{"0x10", "ms", true}, {"5 furlongs", "ms", true}, {"0B", "MB", true},
		{"100us", "ms", false}, {"0.4", "ms", false}, {"90s", "min", false}, {"100kB", "MB", false}, {"3kB", "8kB", false},
	} {
		if err := checkWholeUnits("limit", c.value, c.unit); (err == nil) != c.kept {
			t.Errorf("%s in %s: got %v", c.value, c.unit, err)
		}
	}
}
