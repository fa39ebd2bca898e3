// Package verbatim keeps text that is JSON whole through generated configuration.
//
// The CLIs write such a string as a call of jsonencode, which compacts it and sorts
// its keys. With Mark before it, it is no longer JSON, and they write it as it is.
package verbatim

import (
	"encoding/json"
	"regexp"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Mark counts only before a JSON document, or before text that is marked itself.
const Mark = "verbatim:"

// ungenerable finds what the CLIs cannot write: a number of thousands of
// digits, and a key that HCL takes for the start of a for expression.
var ungenerable = regexp.MustCompile(`\d[eE][+-]?\d{3,}\s*[,\]}]|"for"\s*:`)

// Strip returns the text that an argument stands for.
func Strip(argument string) string {
	if isMarked(argument) {
		return argument[len(Mark):]
	}
	return argument
}

// Escape returns an argument that stands for the text.
func Escape(text string) string {
	if isMarked(text) {
		return Mark + text
	}
	return text
}

// Generated returns what generated configuration makes of an argument, and false if that would not load.
func Generated(argument string) (string, bool) {
	if !isDocument(argument) {
		return argument, true
	}
	var document ctyjson.SimpleJSONValue
	if ungenerable.MatchString(argument) || document.UnmarshalJSON([]byte(argument)) != nil {
		return argument, false
	}
	if document.IsNull() {
		return "null", true
	}
	encoded, err := document.MarshalJSON()
	return string(encoded), err == nil
}

func isMarked(text string) bool {
	rest, found := strings.CutPrefix(text, Mark)
	if !found {
		return false
	}
	for found {
		rest, found = strings.CutPrefix(rest, Mark)
	}
	return isDocument(rest)
}

// isDocument reports whether text is a JSON object, array or null. The CLIs leave other JSON alone.
func isDocument(text string) bool {
	return strings.IndexAny(strings.TrimSpace(text), "{[n") == 0 && json.Valid([]byte(text))
}
