package postgresql

import (
	"fmt"
	"strings"
)

// MaxNameLength is the most bytes in a name. The server cuts a longer one without failing.
const MaxNameLength = 63

// Public is the grantee that stands for every role. "PUBLIC" is an ordinary role's name.
const Public = "public"

// quoteIdentifier quotes a name, or the parts of a qualified one.
func quoteIdentifier(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return strings.Join(quoted, ".")
}

// quoteLiteral quotes text so that it reads the same whatever standard_conforming_strings is.
func quoteLiteral(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// quoteIdentifiers quotes each name and joins them with commas.
func quoteIdentifiers(names []string) string {
	return joinMapped(names, func(name string) string { return quoteIdentifier(name) })
}

// quoteLiterals quotes each text and joins them with commas.
func quoteLiterals(texts []string) string {
	return joinMapped(texts, quoteLiteral)
}

func joinMapped[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ", ")
}

// describe names an object in a message.
func describe(kind, name string) string {
	return fmt.Sprintf("%s %q", kind, name)
}
