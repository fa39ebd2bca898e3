package export

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/framework"
)

// reload writes a value as the attribute "document" or any other, and returns the text and what HCL makes of it.
func reload(t rapid.TB, name string, value cty.Value) (string, cty.Value) {
	r := &resource{Listed: framework.Listed{Documents: []string{"document"}}}
	block := hclwrite.NewBlock("test", nil)
	block.Body().SetAttributeRaw(name, r.argument(name, value))
	written := files{}
	written.add("", block)

	file, diags := hclsyntax.ParseConfig(written[""].Bytes(), "", hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if diags.HasErrors() || !ok {
		t.Fatalf("%v in:\n%s", diags, written[""])
	}
	loaded, diags := body.Blocks[0].Body.Attributes[name].Expr.Value(
		&hcl.EvalContext{Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc}})
	if diags.HasErrors() {
		t.Fatalf("%v in:\n%s", diags, written[""])
	}
	return written[""].String(), loaded
}

func TestArgument_keepsAnyTextExact(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\n", "\r", " ", "\t", "$", "%", "{", "}", `"`, `\`, "EOT", "for", "a", "é", "\x00", "#"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		for _, value := range []cty.Value{
			cty.StringVal(text), cty.StringVal(text + "\n\n"),
			cty.ObjectVal(map[string]cty.Value{text: cty.TupleVal([]cty.Value{cty.StringVal(text), cty.StringVal(text)})}),
		} {
			if written, loaded := reload(t, "text", value); !loaded.RawEquals(value) {
				t.Fatalf("%#v came back as %#v from:\n%s", value, loaded, written)
			}
		}
	})
}

func TestArgument_picksTheReadableForm(t *testing.T) {
	for _, test := range []struct{ name, text, has, loads string }{
		{"document", `{"b": [1, null], "for": 12345678901234567890}`, "jsonencode({", `{"b":[1,null],"for":12345678901234567890}`},
		{"text", `{"b": 1}`, `"{\"b\": 1}"`, `{"b": 1}`},
		{"text", "BEGIN\n  RETURN;\nEND\n", "<<EOT\nBEGIN\n", "BEGIN\n  RETURN;\nEND\n"},
	} {
		written, loaded := reload(t, test.name, cty.StringVal(test.text))
		if !strings.Contains(written, test.has) || loaded.AsString() != test.loads {
			t.Errorf("%s loads as %#v from:\n%s", test.text, loaded, written)
		}
	}
}
