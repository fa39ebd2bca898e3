package export

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/datatier/terraform-provider-datatier/names"
)

// longestInlineList is the most characters of a list that stays on one line.
const longestInlineList = 80

var (
	// plainLines is text that a heredoc keeps as it is, unless notInHeredoc finds something.
	plainLines   = regexp.MustCompile(`\A([\pL\pN\pP\pS \t]*\n){2,}\z`)
	notInHeredoc = regexp.MustCompile(`[$%]\{|(?m)^\s*EOT\s*$`)
)

// argument writes the whole value of an attribute. at is the names that lead to it.
func (r *resource) argument(at string, value cty.Value) hclwrite.Tokens {
	if value.Type() != cty.String || r.references[leaf{at, value.AsString()}] != nil {
		return r.expression(at, value)
	}
	text := value.AsString()
	if top, _, _ := strings.Cut(at, "."); slices.Contains(r.Documents, top) && strings.IndexAny(text, "{[") == 0 {
		var document ctyjson.SimpleJSONValue
		if document.UnmarshalJSON([]byte(text)) == nil {
			return hclwrite.TokensForFunctionCall("jsonencode", new(resource).expression("", document.Value))
		}
	}
	if plainLines.MatchString(text) && !notInHeredoc.MatchString(text) {
		return hclwrite.Tokens{
			{Type: hclsyntax.TokenOHeredoc, Bytes: []byte("<<EOT\n")},
			{Type: hclsyntax.TokenStringLit, Bytes: []byte(text)},
			{Type: hclsyntax.TokenCHeredoc, Bytes: []byte("EOT")},
		}
	}
	return hclwrite.TokensForValue(value)
}

// expression writes a value, with a reference for each string in it that names another resource.
func (r *resource) expression(at string, value cty.Value) hclwrite.Tokens {
	switch kind := value.Type(); {
	case value.IsNull():
	case kind == cty.String:
		if parent := r.references[leaf{at, value.AsString()}]; parent != nil {
			return traversal(parent.kind.Name, parent.label, names.AttrName)
		}
	case kind.IsTupleType():
		var elements []hclwrite.Tokens
		for _, element := range value.AsValueSlice() {
			elements = append(elements, r.expression(at, element))
		}
		return tuple(elements)
	case kind.IsObjectType():
		members := value.AsValueMap()
		var attributes []hclwrite.ObjectAttrTokens
		for _, name := range slices.Sorted(maps.Keys(members)) {
			attributes = append(attributes, hclwrite.ObjectAttrTokens{Name: key(name), Value: r.expression(at+"."+name, members[name])})
		}
		return hclwrite.TokensForObject(attributes)
	}
	return hclwrite.TokensForValue(value)
}

// key quotes what is no identifier, and "for", which would start an expression.
func key(name string) hclwrite.Tokens {
	if hclsyntax.ValidIdentifier(name) && name != "for" {
		return hclwrite.TokensForIdentifier(name)
	}
	return hclwrite.TokensForValue(cty.StringVal(name))
}

// tuple puts each element of a long list on a line of its own.
func tuple(elements []hclwrite.Tokens) hclwrite.Tokens {
	inline := hclwrite.TokensForTuple(elements)
	if len(elements) < 2 || len(inline.Bytes()) <= longestInlineList {
		return inline
	}
	punctuation := func(kind hclsyntax.TokenType, text string) *hclwrite.Token {
		return &hclwrite.Token{Type: kind, Bytes: []byte(text)}
	}
	tokens := hclwrite.Tokens{punctuation(hclsyntax.TokenOBrack, "["), punctuation(hclsyntax.TokenNewline, "\n")}
	for _, element := range elements {
		tokens = append(append(tokens, element...), punctuation(hclsyntax.TokenComma, ","), punctuation(hclsyntax.TokenNewline, "\n"))
	}
	return append(tokens, punctuation(hclsyntax.TokenCBrack, "]"))
}
