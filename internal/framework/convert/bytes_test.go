package convert

import (
	"testing"
)

func TestIsText(t *testing.T) {
	for bytes, want := range map[string]bool{"": true, "größe\x00\r\n": true, "\xff": false, "e\u0301": false} {
		if got := IsText(bytes); got != want {
			t.Errorf("IsText(%q) = %t", bytes, got)
		}
	}
}
