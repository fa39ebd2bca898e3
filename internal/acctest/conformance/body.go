package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// body is the inside of a block of HCL. Unlike hclwrite's, it can add to a block that was written on one line.
type body struct {
	attributes map[string]string
	blocks     map[string][]body
}

func parseBody(t testing.TB, source string) body {
	t.Helper()
	file, diags := hclsyntax.ParseConfig([]byte(source+"\n"), "arguments", hcl.InitialPos)
	parsed, ok := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok {
		t.Fatalf("%v in:\n%s", diags, source)
	}
	return newBody(parsed, source+"\n")
}

func newBody(parsed *hclsyntax.Body, source string) body {
	b := body{attributes: map[string]string{}, blocks: map[string][]body{}}
	for name, attribute := range parsed.Attributes {
		b.attributes[name] = strings.TrimSpace(source[attribute.EqualsRange.End.Byte:attribute.SrcRange.End.Byte])
	}
	for _, block := range parsed.Blocks {
		b.blocks[block.Type] = append(b.blocks[block.Type], newBody(block.Body, source))
	}
	return b
}

// overlay replaces the attributes, and the types of block, that other has.
func (b body) overlay(other body) {
	maps.Copy(b.attributes, other.attributes)
	maps.Copy(b.blocks, other.blocks)
}

// set gives the attribute or block at path a value, or removes it if that is "".
func (b body) set(t testing.TB, schema *tfprotov6.SchemaBlock, path, value string) {
	t.Helper()
	name, rest, _ := strings.Cut(path, ".")
	block := slices.IndexFunc(schema.BlockTypes, func(b *tfprotov6.SchemaNestedBlock) bool { return b.TypeName == name })
	switch {
	case block < 0 && value == "":
		delete(b.attributes, name)
	case block < 0:
		b.attributes[name] = value
	case rest == "" && value == "":
		delete(b.blocks, name)
	case rest == "":
		b.blocks[name] = []body{parseBody(t, value)}
	case len(b.blocks[name]) > 0:
		b.blocks[name][0].set(t, schema.BlockTypes[block].Block, rest, value)
	case value != "":
		b.blocks[name] = []body{parseBody(t, "")}
		b.set(t, schema, path, value)
	}
}

func (b body) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(b.attributes)) {
		fmt.Fprintf(&text, "%s = %s\n", name, b.attributes[name])
	}
	for _, name := range slices.Sorted(maps.Keys(b.blocks)) {
		for _, block := range b.blocks[name] {
			fmt.Fprintf(&text, "%s {\n%s}\n", name, block)
		}
	}
	return text.String()
}
