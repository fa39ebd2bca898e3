package postgresql

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

var (
	typeToken      = regexp.MustCompile(`"(?:[^"]|"")*"|[\pL\pN_$]+|\S`)
	plainName      = regexp.MustCompile(`^"[a-z_][a-z0-9_]*"$`)
	singleFloat    = regexp.MustCompile(`\bfloat \( ([1-9]|1\d|2[0-4]) \)`)
	typeModifier   = regexp.MustCompile(` \( \d+( , (- )?\d+)? \)`)
	intervalFields = regexp.MustCompile(`\binterval( (year|month|day|hour|minute|second|to)\b)+`)
	arrayBounds    = regexp.MustCompile(`( array\b| \[( \d+)? \])+`)
	usualSchema    = regexp.MustCompile(`\b(pg_catalog|public) \. `)
	typePhrase     = regexp.MustCompile(
		`"(?:[^"]|"")*"|\b(?:(?:character|char|bit) varying|double precision|time(?:stamp)? with(?:out)? time zone)\b|[\pL\pN_$]+`)
)

// typeAliases gives the catalog's name for each name of a built-in type that only the grammar knows.
var typeAliases = map[string]string{
	"smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8",
	"real": "float4", "float": "float8", "double precision": "float8", "dec": "numeric", "decimal": "numeric",
	"boolean": "bool", "bit varying": "varbit",
	"char": "bpchar", "character": "bpchar", "char varying": "varchar", "character varying": "varchar",
	"time without time zone": "time", "time with time zone": "timetz",
	"timestamp without time zone": "timestamp", "timestamp with time zone": "timestamptz",
}

// TypeKey returns what all ways to write a function's argument or result type have
// in common: it ignores aliases, letter case, spacing, lengths and the schema public.
// It is for comparing, and is never sent to the server.
func TypeKey(typeName string) string {
	tokens := typeToken.FindAllString(typeName, -1)
	for i, token := range tokens {
		switch {
		case !strings.HasPrefix(token, `"`):
			tokens[i] = strings.ToLower(token)
		case plainName.MatchString(token) && typeAliases[strings.Trim(token, `"`)] == "":
			tokens[i] = strings.Trim(token, `"`)
		}
	}
	key := singleFloat.ReplaceAllString(strings.Join(tokens, " "), "real")
	key = typeModifier.ReplaceAllString(key, "")
	key = intervalFields.ReplaceAllString(key, "interval")
	key = arrayBounds.ReplaceAllString(key, " []")
	key = usualSchema.ReplaceAllString(key, "")
	return typePhrase.ReplaceAllStringFunc(key, func(phrase string) string { return cmp.Or(typeAliases[phrase], phrase) })
}

// ValidateType refuses a type whose name does not say what it is.
func ValidateType(typeName string) error {
	if strings.HasSuffix(TypeKey(typeName), "% type") {
		return errors.New("write the type itself, as the server does not keep %TYPE")
	}
	return nil
}

func sameType(stored, written string) bool {
	return TypeKey(stored) == TypeKey(written)
}

// sameBareType also takes a name with no schema for a type in any. The server can
// resolve one only for a login that may use that schema.
func sameBareType(stored, written string) bool {
	return sameType(stored, written) || !strings.Contains(written, ".") &&
		strings.HasSuffix(TypeKey(stored), " . "+TypeKey(written))
}
