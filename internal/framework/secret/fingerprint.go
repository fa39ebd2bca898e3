package secret

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"golang.org/x/crypto/argon2"
)

// Stored is what a server keeps of a secret. State gets only its fingerprint.
type Stored struct {
	// Hash is the stored form, salt and all. It is empty for an account with no password.
	Hash string
	// Salted says that Hash has a random salt of 32 bits or more. State does not
	// hold that salt, so a quick fingerprint gives a guesser nothing to check against.
	Salted bool
	// Hidden says that this login cannot see the hash, which is then never drift.
	Hidden bool
}

// A fingerprint is "method$salt$sum". The slow method runs for each such secret in
// each refresh, so it takes milliseconds; its memory is what hinders a GPU.
const (
	quickMethod = "sha256"
	slowMethod  = "argon2id"
	slowPasses  = 1
	slowKiB     = 4096
	sumSize     = 16
)

// fingerprint is slow only where it could otherwise give a write-only secret away.
func (s Stored) fingerprint(writeOnly bool) string {
	if writeOnly && !s.Salted {
		return s.sum(slowMethod, rand.Text())
	}
	return s.sum(quickMethod, rand.Text())
}

func (s Stored) matches(fingerprint string) bool {
	method, rest, _ := strings.Cut(fingerprint, "$")
	salt, _, _ := strings.Cut(rest, "$")
	return s.sum(method, salt) == fingerprint
}

func (s Stored) sum(method, salt string) string {
	var sum []byte
	if method == slowMethod {
		sum = argon2.IDKey([]byte(s.Hash), []byte(salt), slowPasses, slowKiB, 1, sumSize)
	} else {
		whole := sha256.Sum256([]byte(salt + s.Hash))
		sum = whole[:sumSize]
	}
	return method + "$" + salt + "$" + hex.EncodeToString(sum)
}
