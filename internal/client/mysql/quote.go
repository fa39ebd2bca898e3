package mysql

import (
	"regexp"
	"strings"
)

// identifier quotes a name. Backticks mean the same in every SQL mode.
func identifier(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// literal quotes a string, for the SQL mode that prepareSession sets. Nothing is
// bound instead, because account statements cannot be prepared.
func literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `''`, "\x00", `\0`).Replace(text) + "'"
}

// literals quotes each text of a list, for IN.
func literals[T any](list []T, text func(T) string) string {
	quoted := make([]string, len(list))
	for i, element := range list {
		quoted[i] = literal(text(element))
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

var (
	patternEscaper   = strings.NewReplacer(`\`, `\\`, `_`, `\_`, `%`, `\%`)
	patternUnescaper = strings.NewReplacer(`\\`, `\`, `\_`, `_`, `\%`, `%`)
)

// escapePattern returns the pattern that matches one database alone.
func escapePattern(name string) string {
	return patternEscaper.Replace(name)
}

// ExactName returns the database of a pattern that has no wildcard.
func ExactName(pattern string) (name string, exact bool) {
	name = patternUnescaper.Replace(pattern)
	return name, escapePattern(name) == pattern
}

var patternToken = regexp.MustCompile(`(?s)\\?.`)

// spelledName returns the one name that a pattern without wildcards covers, whatever it escapes.
func spelledName(pattern string) (name string, ok bool) {
	ok = true
	name = patternToken.ReplaceAllStringFunc(pattern, func(token string) string {
		ok = ok && token != "%" && token != "_"
		return strings.TrimPrefix(token, `\`)
	})
	return name, ok
}

// patternMatches reports whether a database pattern covers a name.
func patternMatches(pattern, name string) bool {
	expression := patternToken.ReplaceAllStringFunc(pattern, func(token string) string {
		switch token {
		case "%":
			return ".*"
		case "_":
			return "."
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	})
	matches, err := regexp.MatchString("(?s)^"+expression+"$", name)
	return err == nil && matches
}
