package secret

import (
	"strings"
	"testing"
)

func TestFingerprintIsSlowWhereItCouldGiveASecretAway(t *testing.T) {
	for _, test := range []struct {
		salted, writeOnly bool
		method            string
	}{{false, true, slowMethod}, {true, true, quickMethod}, {false, false, quickMethod}} {
		stored := Stored{Hash: "hash", Salted: test.salted}
		fingerprint := stored.fingerprint(test.writeOnly)
		if !strings.HasPrefix(fingerprint, test.method+"$") || fingerprint == stored.fingerprint(test.writeOnly) {
			t.Errorf("%+v: %q is not salted, or of another method", test, fingerprint)
		}
		if !stored.matches(fingerprint) || (Stored{Hash: "other"}).matches(fingerprint) {
			t.Errorf("%+v: %q does not tell hashes apart", test, fingerprint)
		}
	}
}
