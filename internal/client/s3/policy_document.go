package s3

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// policyDocument and statement are decoded JSON, so that they keep the elements that this file does not know.
type (
	policyDocument map[string]any
	statement      map[string]any
)

// CanonicalPolicy returns the one text that all spellings of a policy share. Order and repeats do not count, a
// value equals a list of one, and an Id, which some servers drop, means nothing.
func CanonicalPolicy(text string) (string, error) {
	document, err := parsePolicy(text)
	if err != nil {
		return "", err
	}
	delete(document, "Id")
	delete(document, "ID")
	var texts []string
	for _, s := range document.statements() {
		texts = append(texts, encode(s))
	}
	document["Statement"] = json.RawMessage("[" + strings.Join(sortedSet(texts), ",") + "]")
	return encode(document), nil
}

// parsePolicy gives each element one form, and keeps the order of the statements.
func parsePolicy(text string) (policyDocument, error) {
	var document policyDocument
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !json.Valid([]byte(text)) || decoder.Decode(&document) != nil {
		return nil, errors.New("a policy is a JSON object, as jsonencode writes it")
	}
	maps.DeleteFunc(document, isBlank)

	var statements []statement
	for _, element := range listOf(document["Statement"]) {
		fields, ok := element.(map[string]any)
		if !ok || fields["Effect"] != "Allow" && fields["Effect"] != "Deny" {
			return nil, errors.New(`each Statement is an object whose Effect is "Allow" or "Deny"`)
		}
		s := statement{}
		for name, value := range fields {
			s[name] = normalize(value)
		}
		for _, name := range []string{"Principal", "NotPrincipal"} {
			if byKind, ok := s[name].(map[string]any); ok && len(byKind) == 1 && byKind["AWS"] == "*" {
				s[name] = "*"
			}
		}
		maps.DeleteFunc(s, isBlank)
		s.dropEmptyTwins()
		statements = append(statements, s)
	}
	if len(statements) == 0 {
		return nil, errors.New("a policy has at least one Statement")
	}
	document["Statement"] = statements
	return document, nil
}

// dropEmptyTwins removes an empty list that stands beside its opposite, as MinIO writes Resource beside NotResource.
// One that stands alone matches nothing, which a missing one might not.
func (s statement) dropEmptyTwins() {
	for _, name := range []string{"Action", "Resource"} {
		for one, twin := range map[string]string{name: "Not" + name, "Not" + name: name} {
			if isEmptyList(s[one]) && s[twin] != nil && !isEmptyList(s[twin]) {
				delete(s, one)
			}
		}
	}
}

func isEmptyList(value any) bool {
	list, ok := value.([]string)
	return ok && len(list) == 0
}

// normalize turns scalars into strings, and lists of them into sorted sets. A set of one becomes its element.
func normalize(value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		fields := map[string]any{}
		for name, field := range value {
			fields[name] = normalize(field)
		}
		return fields
	case []any:
		var texts []string
		for _, element := range value {
			text, ok := normalize(element).(string)
			if !ok {
				return value // It is the server's to refuse.
			}
			texts = append(texts, text)
		}
		if texts = sortedSet(texts); len(texts) == 1 {
			return texts[0]
		}
		return append([]string{}, texts...)
	}
	return fmt.Sprint(value)
}

// isBlank picks the elements that some servers write and others leave out.
func isBlank(name string, value any) bool {
	fields, isObject := value.(map[string]any)
	return value == nil || value == "" && (name == "Sid" || name == "Version") ||
		name == "Condition" && isObject && len(fields) == 0
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSpace(text.String())
}

func (d policyDocument) statements() []statement {
	statements, _ := d["Statement"].([]statement)
	return statements
}

// deniesAll reports whether the statement is sure to deny a request, whoever sends it.
func (s statement) deniesAll(action, resource string, secure bool) bool {
	connection := map[string]any{"Bool": map[string]any{"aws:SecureTransport": strconv.FormatBool(secure)}}
	applies := s["Condition"] == nil || strings.EqualFold(encode(s["Condition"]), encode(connection))
	return s["Effect"] == "Deny" && s["Principal"] == "*" && applies &&
		s.covers("Action", action) && s.covers("Resource", resource)
}

// covers evaluates an element, or its negated twin.
func (s statement) covers(element, value string) bool {
	if excluded, ok := s["Not"+element]; ok {
		return !matchesAny(excluded, value)
	}
	return matchesAny(s[element], value)
}

func matchesAny(patterns any, value string) bool {
	list, _ := patterns.([]string)
	if one, ok := patterns.(string); ok {
		list = []string{one}
	}
	return slices.ContainsFunc(list, func(pattern string) bool {
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		matched, _ := regexp.MatchString("(?i)^"+expression+"$", value) // A quoted pattern is valid.
		return matched
	})
}
