package export

import (
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// secretName is wider than client.NamesSecret, since a key's name is a path: "/secrets/shop".
var secretName = regexp.MustCompile(`(?i)secret|passw|token|credential|(api|private|access)[_.-]?key`)

// suspectedSecret says why writing the resource might write a secret. It is empty if nothing suggests so.
func (r *resource) suspectedSecret() (reason string) {
	schema := r.kind.Key.Schema
	if value := r.valueAttribute(); value != "" && slices.ContainsFunc(r.kind.Key.Parts(r.State), secretName.MatchString) {
		return "its name suggests that its " + value + " is a secret"
	}
	r.State.MapLeaves(func(at, text string) string {
		top, inner, _ := strings.Cut(at, ".")
		if r.isWritten(top) && !schema.IsSensitive(top) && (client.HoldsSecret(text) || client.NamesSecret(inner)) {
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
