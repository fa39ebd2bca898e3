package export

import (
	"regexp"
	"slices"
	"strings"
)

// No server says whether a key's value, a comment or a function's body is secret, so these go by its looks.
var (
	secretText = regexp.MustCompile(`://[^\s/@:]*:[^\s/@]+@|PRIVATE KEY-----|(?i:(password|passwd|\bpwd)=[^\s&;]|` +
		`"[\w-]*(password|passwd|secret|token|api[_-]?key)"\s*:\s*"[^"])`)
	// secretKey is for a key of a map, such as an option's name.
	secretKey  = regexp.MustCompile(`(?i)(password|passwd|secret|token|(api|private|access)[_-]?key)$`)
	secretName = regexp.MustCompile(`(?i)secret|passw|token|credential|(api|private|access)[_.-]?key`)
)

// suspectedSecret says why writing the resource might write a secret. It is empty if nothing suggests so.
func (r *resource) suspectedSecret() (reason string) {
	schema := r.kind.Key.Schema
	if value := r.valueAttribute(); value != "" && slices.ContainsFunc(r.kind.Key.Parts(r.State), secretName.MatchString) {
		return "its name suggests that its " + value + " is a secret"
	}
	r.State.MapLeaves(func(at, text string) string {
		top, inner, _ := strings.Cut(at, ".")
		if r.isWritten(top) && !schema.IsSensitive(top) && (secretText.MatchString(text) || secretKey.MatchString(inner)) {
			reason = max(reason, "its "+top+" seems to hold a password or a key")
		}
		return text
	})
	return reason
}

// valueAttribute names the one that is only sometimes secret, if any: it is not sensitive, and has a write-only twin.
func (r *resource) valueAttribute() string {
	schema := r.kind.Key.Schema
	for name := range schema.Attributes {
		if schema.Attributes[name+"_wo"] != nil && !schema.IsSensitive(name) {
			return name
		}
	}
	return ""
}
