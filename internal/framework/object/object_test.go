package object_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
)

var testSchema = object.NewSchema(schema.Schema{
	Attributes: map[string]schema.Attribute{
		"name":    attribute.OptionalString(""),
		"kind":    attribute.Keyword("", "fast", "slow"),
		"owner":   attribute.LeftToServer(attribute.OptionalString("")),
		"durable": attribute.Bool("", true),
		"tags":    attribute.StringSet(""),
	},
	Blocks: map[string]schema.Block{"rule": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{
		Attributes: map[string]schema.Attribute{"age": attribute.Duration("")},
	}}},
})

func parse(t *testing.T, state string) object.Object {
	t.Helper()
	parsed, err := testSchema.Parse([]byte(state))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestSchema_Parse_defaultsOnlyWhatIsAbsent(t *testing.T) {
	for state, want := range map[string]bool{`{}`: true, `{"durable": false}`: false, `{"durable": null}`: false} {
		if got := parse(t, state).Bool("durable"); got != want {
			t.Errorf("%s: got %t", state, got)
		}
	}
}

func TestSchema_Equivalent(t *testing.T) {
	prior := parse(t, `{"name": "a", "kind": "fast", "owner": "me", "tags": ["x", "y"], "rule": [{"age": "90s"}]}`)
	alike := parse(t, `{"name": "a", "kind": "FAST", "tags": ["y", "x"], "rule": [{"age": "1m30s"}]}`)
	unlike := parse(t, `{"name": "A", "kind": "slow", "owner": "you", "tags": ["x"], "rule": [{"age": "91s"}]}`)
	config := alike.With(nil)
	alike.SetUnknown("owner")
	for _, name := range []string{"name", "kind", "owner", "tags", "rule"} {
		if !testSchema.Equivalent(t.Context(), name, prior, alike, config) ||
			testSchema.Equivalent(t.Context(), name, prior, unlike, unlike) {
			t.Errorf("%s is misjudged", name)
		}
	}
	if testSchema.Equivalent(t.Context(), "owner", prior, alike, alike) {
		t.Error("a configured value that is unknown was taken for the prior one")
	}
}

func TestObject_MapStrings_reachesAttributesButNoElements(t *testing.T) {
	before := parse(t, `{"name": "a", "kind": "fast", "tags": ["x"], "rule": [{"age": "1s"}]}`)
	after, differs := before.MapStrings(strings.ToUpper, "name", "tags", "rule")
	if want := parse(t, `{"name": "A", "kind": "fast", "tags": ["x"], "rule": [{"age": "1S"}]}`); !differs ||
		!after.Equal(want) {
		t.Errorf("got %v", after)
	}
	if before.String("name") != "a" {
		t.Error("the original was changed")
	}
}

func TestObject_blankAndUnknown(t *testing.T) {
	o := parse(t, `{"name": "", "tags": [], "kind": "fast"}`)
	o.SetUnknown("owner")
	for name, want := range map[string]bool{"name": true, "tags": true, "rule": true, "absent": true, "kind": false, "owner": false} {
		if o.IsBlank(name) != want {
			t.Errorf("%s: blank is %t", name, !want)
		}
	}
	if o.IsKnown("name", "owner") || o.UnknownAsNull().IsSet("owner") {
		t.Error("the unknown owner is misjudged")
	}
}

// Released private state holds digests, so this one may never change.
func TestObject_Digest(t *testing.T) {
	if got := parse(t, `{"name": "a"}`).Digest("name"); got != "80a4b5c84365fab01d177cea7272ddae" {
		t.Errorf("got %s", got)
	}
}
