package conformance

import (
	"strings"
	"testing"
)

func TestBodySet(t *testing.T) {
	for name, test := range map[string]struct{ source, path, value, want string }{
		"replaces":          {"limit = 1", "limit", "2", "limit = 2"},
		"removes":           {"limit = 1", "limit", "", ""},
		"nested attribute":  {"", "keys.field", `[{ field = "a" }]`, `keys = [{ field = "a" }]`},
		"whole block":       {`mirror { name = "a" }`, "mirror", "start = 1", "mirror { start = 1 }"},
		"removes a block":   {`mirror { name = "a" }`, "mirror", "", ""},
		"block of one line": {`mirror { name = "a" }`, "mirror.start", "1", `mirror { name = "a" start = 1 }`},
		"first block":       {"mirror {}\nmirror {}", "mirror.start", "1", "mirror { start = 1 } mirror { }"},
		"adds the block":    {"", "mirror.start", "1", "mirror { start = 1 }"},
		"adds no block":     {"", "mirror.start", "", ""},
	} {
		b := parseBody(t, test.source)
		b.set(t, box(), test.path, test.value)
		if got := strings.Join(strings.Fields(b.String()), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
