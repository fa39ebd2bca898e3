package postgresql

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var (
	secretParameter = regexp.MustCompile(`(?i)^(primary_conninfo|ssl_passphrase_command)$`)
	// A connection string may have spaces around its equals signs.
	spacedEquals = regexp.MustCompile(`\s*=\s*`)
)

func valueLooksSecret(value string) bool {
	return client.HoldsSecret(spacedEquals.ReplaceAllString(value, "="))
}

// LooksSecret reports whether the setting's name or value suggests a secret.
func (s Setting) LooksSecret() bool {
	custom := strings.Contains(s.Name, ".")
	return secretParameter.MatchString(s.Name) || custom && client.NamesSecret(s.Name) || valueLooksSecret(s.Value)
}

// SecretOptions returns the sorted names of those of a wrapper's options that seem to hold a secret.
func SecretOptions(options map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(options)), func(name string) bool {
		value := options[name]
		return value == "" ||
			!slices.Contains(secretOptions, name) && !client.NamesSecret(name) && !valueLooksSecret(value)
	})
}
