package mongodb

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// SimpleCollation compares bytes. It is what a collection with no collation has.
const SimpleCollation = `{"locale":"simple"}`

// collationOptions holds the values that each option takes, the usual default first.
var collationOptions = map[string]bson.A{
	"alternate":       {"non-ignorable", "shifted"},
	"backwards":       {false, true},
	"caseFirst":       {"off", "upper", "lower"},
	"caseLevel":       {false, true},
	"maxVariable":     {"punct", "space"},
	"normalization":   {false, true},
	"numericOrdering": {false, true},
	"strength":        {int64(3), int64(1), int64(2), int64(4), int64(5)},
}

var normalizingLanguages = []string{
	"as", "bn", "el", "fa", "gu", "he", "hi", "ig", "km", "kn", "kok", "mr", "my", "or", "pa", "ps", "si", "ta", "te", "th", "vi", "yi", "yo",
}

// collectionDefault returns the value that the server fills in for an option of a
// collection or a view. The command create overrides all of a locale's own but one.
func collectionDefault(locale, option string) any {
	if option == "backwards" {
		return localeDefault(locale, option)
	}
	return collationOptions[option][0]
}

// localeDefault returns the value that the server fills in for an option of an index.
func localeDefault(locale, option string) any {
	region, variant, _ := strings.Cut(locale, "@collation=")
	language, _, _ := strings.Cut(region, "_")
	searching := strings.HasPrefix(variant, "search")
	switch {
	case option == "normalization":
		return searching || slices.Contains(normalizingLanguages, language)
	case searching:
	case option == "backwards":
		return region == "fr_CA"
	case option == "caseFirst" && (language == "da" || language == "mt"):
		return "upper"
	case option == "alternate" && language == "th":
		return "shifted"
	}
	return collationOptions[option][0]
}

func collationSyntax(defaultOf func(locale, option string) any) Syntax {
	reduce := func(document bson.D) (bson.D, error) { return reduceCollation(document, defaultOf) }
	return Syntax{top: unordered, reduce: reduce}
}

// statedCollation keeps every option that is written. It is the form to send, since
// a locale's defaults vary with the server's ICU library.
var statedCollation = collationSyntax(func(string, string) any { return nil })

// reduceCollation keeps the locale and the options that differ from its defaults.
// The server reports all of them, and the version of its ICU library.
func reduceCollation(document bson.D, defaultOf func(locale, option string) any) (bson.D, error) {
	var locale string
	for _, member := range document {
		if member.Key == "locale" {
			locale, _ = member.Value.(string)
		}
	}
	if locale == "" {
		return nil, errors.New(`it must have a "locale", such as "en" or "simple"`)
	}

	reduced := bson.D{field("locale", locale)}
	for _, member := range document {
		if member.Key == "locale" || member.Key == "version" {
			continue
		}
		allowed, known := collationOptions[member.Key]
		value := canonical(member.Value, unordered)
		switch {
		case !known:
			return nil, fmt.Errorf("%q is not one of the options %s", member.Key,
				strings.Join(slices.Sorted(maps.Keys(collationOptions)), ", "))
		case !slices.Contains(allowed, value):
			return nil, fmt.Errorf("%q must be one of %v", member.Key, allowed)
		case locale == "simple":
			return nil, errors.New(`the locale "simple" takes no options`)
		case value != defaultOf(locale, member.Key):
			if number, ok := value.(int64); ok {
				value = int32(number)
			}
			reduced = append(reduced, field(member.Key, value))
		}
	}
	return reduced, nil
}

// SameCollation reports whether two collations are the same where the empty one stands for inherited.
func SameCollation(syntax Syntax, a, b, inherited string) bool {
	resolve := func(collation string) string { return cmp.Or(collation, inherited, SimpleCollation) }
	return syntax.Same(resolve(a), resolve(b))
}
