package mysql

import (
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // mysql_native_password is defined by it.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"filippo.io/edwards25519"
)

// The authentication plugins whose hashes can be made here.
const (
	pluginCachingSHA2 = "caching_sha2_password"
	pluginSHA256      = "sha256_password"
	pluginNative      = "mysql_native_password"
	pluginEd25519     = "ed25519"
)

// LongestPassword is MySQL's limit, in bytes.
const LongestPassword = 256

const (
	saltLength   = 20
	digestLength = 43
	// cryptRounds is what every MySQL accepts. A hash states it in thousands.
	cryptRounds = 5000
)

// TakesPassword reports whether an authentication plugin stores a password. With
// nothing stored, such a plugin lets anybody in.
func TakesPassword(plugin string) bool {
	plugins := []string{pluginCachingSHA2, pluginSHA256, pluginNative, pluginEd25519, "parsec", "mysql_old_password"}
	return slices.Contains(plugins, strings.ToLower(plugin))
}

// IsSalted reports whether a plugin's hashes have a random salt.
func IsSalted(plugin string) bool {
	return plugin == pluginCachingSHA2 || plugin == pluginSHA256
}

// randomPassword returns a password that nobody knows and that password policies accept.
func randomPassword() string {
	return rand.Text() + "-aZ9"
}

// hashPassword returns what a plugin stores for a password, if that can be made here.
func hashPassword(plugin, password string) (hash string, ok bool) {
	return hashWith(plugin, password, rand.Text()[:saltLength], cryptRounds)
}

// passwordMatches reports whether a plugin's stored hash is that of the password.
func passwordMatches(plugin, stored, password string) bool {
	salt, rounds := "", cryptRounds
	switch {
	case plugin == pluginSHA256 && len(stored) > len("$5$")+saltLength:
		salt = stored[len("$5$"):][:saltLength]
	case plugin == pluginCachingSHA2 && len(stored) == len("$A$005$")+saltLength+digestLength:
		thousands, err := strconv.ParseUint(stored[3:6], 16, 12)
		if err != nil {
			return false
		}
		salt, rounds = stored[len("$A$005$"):][:saltLength], int(thousands)*1000
	}
	hash, ok := hashWith(plugin, password, salt, rounds)
	return ok && hash == stored
}

func hashWith(plugin, password, salt string, rounds int) (hash string, ok bool) {
	switch strings.ToLower(plugin) {
	case pluginCachingSHA2:
		return fmt.Sprintf("$A$%03X$%s%s", rounds/1000, salt, sha256Crypt([]byte(password), []byte(salt), rounds)), true
	case pluginSHA256:
		return "$5$" + salt + "$" + sha256Crypt([]byte(password), []byte(salt), rounds), true
	case pluginNative:
		once := sha1.Sum([]byte(password))                 //nolint:gosec // As above.
		return fmt.Sprintf("*%X", sha1.Sum(once[:])), true //nolint:gosec // As above.
	case pluginEd25519:
		digest := sha512.Sum512([]byte(password))
		scalar, err := edwards25519.NewScalar().SetBytesWithClamping(digest[:32])
		if err != nil {
			return "", false
		}
		return base64.RawStdEncoding.EncodeToString(new(edwards25519.Point).ScalarBaseMult(scalar).Bytes()), true
	}
	return "", false
}

// sha256Crypt is the digest of Unix's SHA-256 crypt. Libraries cut the salt to the
// standard's 16 bytes, where MySQL uses 20.
func sha256Crypt(password, salt []byte, rounds int) string {
	alternate := sha256.Sum256(slices.Concat(password, salt, password))
	input := slices.Concat(password, salt, stretch(alternate, len(password)))
	for bits := len(password); bits > 0; bits >>= 1 {
		if bits&1 == 1 {
			input = append(input, alternate[:]...)
		} else {
			input = append(input, password...)
		}
	}
	digest := sha256.Sum256(input)
	password = stretch(sha256.Sum256(slices.Repeat(password, len(password))), len(password))
	salt = stretch(sha256.Sum256(slices.Repeat(salt, 16+int(digest[0]))), len(salt))

	for round := range rounds {
		first, last := digest[:], password
		if round%2 == 1 {
			first, last = last, first
		}
		input = append(input[:0], first...)
		if round%3 != 0 {
			input = append(input, salt...)
		}
		if round%7 != 0 {
			input = append(input, password...)
		}
		input = append(input, last...)
		digest = sha256.Sum256(input)
	}
	return encodeCryptDigest(digest)
}

// stretch repeats a digest to a length.
func stretch(digest [sha256.Size]byte, length int) []byte {
	return slices.Repeat(digest[:], length/sha256.Size+1)[:length]
}

// encodeCryptDigest is crypt's base 64: its own alphabet and order of bytes, low bits first.
func encodeCryptDigest(digest [sha256.Size]byte) string {
	const alphabet = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	order := []int{
		20, 10, 0, 11, 1, 21, 2, 22, 12, 23, 13, 3, 14, 4, 24,
		5, 25, 15, 26, 16, 6, 17, 7, 27, 8, 28, 18, 29, 19, 9, 30, 31,
	}
	var text []byte
	for group := range slices.Chunk(order, 3) {
		bits := 0
		for position, index := range group {
			bits |= int(digest[index]) << (8 * position)
		}
		for range len(group) + 1 {
			text, bits = append(text, alphabet[bits&63]), bits>>6
		}
	}
	return string(text)
}
