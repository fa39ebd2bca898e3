package postgresql

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"regexp"

	"github.com/xdg-go/scram"
	"github.com/xdg-go/stringprep"
)

// The server's own defaults.
const (
	scramIterations = 4096
	scramSaltLength = 16
)

// scramVerifier hashes a password as the server would, so that it appears in no statement and no log.
func scramVerifier(password string) (string, error) {
	// The server and libpq take a password that SASLprep refuses as it is.
	if prepared, err := stringprep.SASLprep.Prepare(password); err == nil && prepared != "" {
		password = prepared
	}
	hasher, err := scram.SHA256.NewClientUnprepped("", password, "")
	if err != nil {
		return "", err
	}
	salt := make([]byte, scramSaltLength)
	if _, err := rand.Read(salt); err != nil {
		return "", err
	}
	keys, err := hasher.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: scramIterations})
	if err != nil {
		return "", err
	}
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", scramIterations, encode(salt), encode(keys.StoredKey),
		encode(keys.ServerKey)), nil
}

var passwordHashPattern = regexp.MustCompile(`^(md5[0-9a-f]{32}|SCRAM-SHA-256\$\d+:[\w+/=]+\$[\w+/=]{44}:[\w+/=]{44})$`)

// isPasswordHash recognises what the server would store as it is, such as a hash from pg_dumpall.
func isPasswordHash(password string) bool {
	return passwordHashPattern.MatchString(password)
}
