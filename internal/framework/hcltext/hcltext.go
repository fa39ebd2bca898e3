// Package hcltext writes the pieces of configuration that messages ask users to paste.
package hcltext

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Quote writes any text as a string of HCL, which %q does not for "${" and for unprintable characters.
func Quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// Assignment writes an attribute that is a list of strings.
func Assignment(name string, texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return name + " = [" + strings.Join(quoted, ", ") + "]"
}
