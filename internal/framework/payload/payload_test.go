package payload

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

func TestFlatten(t *testing.T) {
	text := func(value string) Model { return Model{Value: types.StringValue(value)} }
	encoded := func(value string) Model { return Model{ValueBase64: types.StringValue(value)} }
	writeOnly := Model{ValueVersion: types.Int64Value(1)}
	ignoring := Model{Value: types.StringValue("ours"), IgnoreDrift: types.BoolValue(true)}
	for name, c := range map[string]struct {
		prior Model
		found string
		want  Model
	}{
		"text":              {text("old"), "new", text("new")},
		"emptied":           {text("old"), "", text("")},
		"no form":           {Model{}, "", Model{}},
		"imported":          {Model{}, "on", text("on")},
		"base64 stays":      {encoded("AA=="), "on", encoded("b24=")},
		"bytes":             {text("old"), "\xff", encoded("/w==")},
		"write-only":        {writeOnly, "secret", writeOnly},
		"drift is left out": {ignoring, "theirs", ignoring},
	} {
		got := c.prior
		got.Flatten(c.found)
		if got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if got != writeOnly && got != ignoring && got.Expand() != c.found {
			t.Errorf("%s: it expands to %q, want %q", name, got.Expand(), c.found)
		}
	}
}
