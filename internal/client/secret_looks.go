package client

import "regexp"

// No server marks a value, an option or a setting as secret, so these go by their looks.
var (
	secretName = regexp.MustCompile(`(?i)(password|passwd|pwd|passphrase|secret|token|(api|secret|private|access)[_-]?key)$`)
	secretText = regexp.MustCompile(`://[^\s/@:]*:[^\s/@]+@|PRIVATE KEY-----|(?i:(password|passwd|\bpwd)=[^\s&;]|` +
		`"[\w-]*(password|passwd|secret|token|api[_-]?key)"\s*:\s*"[^"])`)
)

// NamesSecret reports whether the name of an option or a setting suggests that its value is a secret.
func NamesSecret(name string) bool { return secretName.MatchString(name) }

// HoldsSecret reports whether text has a URL with a password, a "password=", a private key, or such a field of JSON.
func HoldsSecret(text string) bool { return secretText.MatchString(text) }
