package etcd

import (
	"bytes"
	"crypto/sha256"
	"testing"
)

func TestVerifySnapshot(t *testing.T) {
	database := bytes.Repeat([]byte("page"), 1024)
	trailer := sha256.Sum256(database)
	whole := append(database, trailer[:]...)
	want := sha256.Sum256(whole)
	if got, err := verifySnapshot(bytes.NewReader(whole), int64(len(whole))); err != nil || !bytes.Equal(got, want[:]) {
		t.Errorf("a whole snapshot gives %x, %v", got, err)
	}
	for name, damaged := range map[string][]byte{
		"empty": nil, "cut short": whole[:len(whole)-1], "altered": append([]byte("P"), whole[1:]...),
	} {
		if _, err := verifySnapshot(bytes.NewReader(damaged), int64(len(damaged))); err == nil {
			t.Errorf("a snapshot that is %s passes", name)
		}
	}
}
