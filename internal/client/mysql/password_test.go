package mysql

import (
	"strings"
	"testing"
)

func TestSHA256CryptAgreesWithOpenSSL(t *testing.T) {
	got := sha256Crypt([]byte("Hello world!"), []byte("saltstring"), 5000)
	if got != "5B8vYYiY.CVt1RlTTf8KbXBH3hsxY/GNooZaBBGWEc5" {
		t.Errorf("got %s", got)
	}
}

func TestPasswordMatchesItsHashAlone(t *testing.T) {
	for _, plugin := range []string{pluginCachingSHA2, pluginSHA256, pluginNative, pluginEd25519} {
		hash, ok := hashPassword(plugin, "right")
		if !ok || !passwordMatches(plugin, hash, "right") || passwordMatches(plugin, hash, "wrong") {
			t.Errorf("%s: %q", plugin, hash)
		}
		for length := range len(hash) {
			if length%8 == 0 && passwordMatches(plugin, hash[:length], "right") {
				t.Errorf("%s: %q matches", plugin, hash[:length])
			}
		}
	}
	slower, _ := hashWith(pluginCachingSHA2, "right", strings.Repeat("\x01", saltLength), 10000)
	if !strings.HasPrefix(slower, "$A$00A$") || !passwordMatches(pluginCachingSHA2, slower, "right") {
		t.Errorf("rounds are not in hexadecimal: %q", slower)
	}
}
