package postgresql

import (
	"maps"
	"regexp"
	"slices"
)

// The server does not mark a setting or a wrapper's option as secret, so these go by their looks.

const secretWord = `(password|passwd|pwd|passphrase|secret|token|(api|secret|private|access)_?key)$`

var (
	secretParameter = regexp.MustCompile(`(?i)^(primary_conninfo|ssl_passphrase_command)$|\..*` + secretWord)
	secretOption    = regexp.MustCompile(`(?i)` + secretWord)
	secretValue     = regexp.MustCompile(`://[^\s/@:]*:[^\s/@]+@|PRIVATE KEY-----|(?i:(password|passwd|\bpwd)\s*=\s*[^\s&;])`)
)

// LooksSecret reports whether the setting's name or value suggests a secret.
func (s Setting) LooksSecret() bool {
	return secretParameter.MatchString(s.Name) || secretValue.MatchString(s.Value)
}

// SecretOptions returns the sorted names of those of a wrapper's options that seem to hold a secret.
func SecretOptions(options map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(options)), func(name string) bool {
		value := options[name]
		return value == "" ||
			!slices.Contains(secretOptions, name) && !secretOption.MatchString(name) && !secretValue.MatchString(value)
	})
}
