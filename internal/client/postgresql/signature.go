package postgresql

import (
	"regexp"
	"slices"
	"strings"
)

// The server could resolve a signature, but only for a role with USAGE on the
// schema, and not for many grants from one listing.

var (
	argumentText = regexp.MustCompile(`(?:"(?:[^"]|"")*"|\([^)]*\)|[^,"(])+`)
	leadingWord  = regexp.MustCompile(`^\s*(?:"(?:[^"]|"")*"|[^\s".]+)\s+`)
	outArgument  = regexp.MustCompile(`(?i)^\s*out\s+\S`)
	typeSchema   = regexp.MustCompile(`^(?:"(?:[^"]|"")*"|[^\s".]+)\.`)
)

// routineNames returns the names that a signature may start with. A name can hold a parenthesis.
func routineNames(signature string) []string {
	names := []string{signature}
	for i, character := range signature {
		if character == '(' {
			names = append(names, signature[:i], strings.TrimSpace(signature[:i]))
		}
	}
	return names
}

// matchesSignature reports whether a signature means the routine with that name and
// those argument types. A bare name means every routine that has it.
func matchesSignature(signature, name string, types []string) bool {
	rest, named := strings.CutPrefix(signature, name)
	if !named || rest == "" {
		return named
	}
	rest = strings.TrimSpace(rest)
	if !strings.HasPrefix(rest, "(") || !strings.HasSuffix(rest, ")") {
		return false
	}
	arguments := argumentText.FindAllString(strings.TrimSpace(rest[1:len(rest)-1]), -1)
	return slices.EqualFunc(slices.DeleteFunc(arguments, outArgument.MatchString), types, matchesArgument)
}

// matchesArgument allows a mode and a name before the type, and the type without its schema.
func matchesArgument(argument, printed string) bool {
	keys := []string{TypeKey(printed), TypeKey(typeSchema.ReplaceAllString(printed, ""))}
	for !slices.Contains(keys, TypeKey(argument)) {
		word := leadingWord.FindString(argument)
		if word == "" {
			return false
		}
		argument = argument[len(word):]
	}
	return true
}

// RoutineKey returns a routine's name, and the SignatureKey of its arguments or "" if it is written with none.
func RoutineKey(written string) (name, signature string) {
	name, rest, found := strings.Cut(written, "(")
	if !found || !strings.HasSuffix(rest, ")") {
		return written, ""
	}
	arguments := argumentText.FindAllString(strings.TrimSpace(strings.TrimSuffix(rest, ")")), -1)
	return strings.TrimSpace(name), SignatureKey(slices.DeleteFunc(arguments, outArgument.MatchString))
}

// SignatureKey returns what all ways to write a routine's inputs have in common. Each may have a mode and a
// name. A type's schema is ignored, as only the server knows which one a bare name means.
func SignatureKey(inputs []string) string {
	return "(" + joinMapped(inputs, func(input string) string {
		element, isArray := strings.CutSuffix(TypeKey(input), " []")
		words := append([]string{""}, typeToken.FindAllString(element, -1)...)
		return words[len(words)-1] + when(isArray, "[]")
	}) + ")"
}

// ValidateObjectName is ValidateName for what may be a signature.
func ValidateObjectName(written string) error {
	if name, _, isSignature := strings.Cut(written, "("); isSignature && name != "" && !strings.ContainsRune(written, 0) {
		return ValidateName(name)
	}
	return ValidateName(written)
}
