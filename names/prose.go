package names

import (
	"slices"
	"strings"
)

// initialisms are the words of type names that prose writes in capitals.
var initialisms = []string{"cors", "kv", "sql", "url"}

// Noun is a type's name as prose: "role membership", "KV bucket".
func (s Service) Noun(typeName string) string {
	words := strings.Split(strings.TrimPrefix(typeName, s.TypePrefix()), "_")
	for i, word := range words {
		if slices.Contains(initialisms, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, " ")
}

// Heading is a type's name in a diagnostic's summary: "PostgreSQL Role Membership".
func (s Service) Heading(typeName string) string {
	words := []string{s.Display}
	for word := range strings.FieldsSeq(s.Noun(typeName)) {
		words = append(words, Sentence(word))
	}
	return strings.Join(words, " ")
}

// Sentence starts text with a capital, unless its first word is an attribute or a name that has none.
func Sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || word == Etcd.Display || strings.ContainsAny(word, `_:"`) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
