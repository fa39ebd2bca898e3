package private_test

import (
	"context"
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
)

type store map[string][]byte

func (s store) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) { return s[key], nil }

func (s store) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	s[key] = value
	return nil
}

type notes struct {
	Seen     bool            `json:"seen,omitempty"`
	Text     *string         `json:"text,omitempty"`
	Declared map[string]bool `json:"declared,omitzero"`
}

type model struct{ private.Notes[notes] }

// released has every kind of entry that schema version 0 wrote.
const released = `{"answer:body":"a1","drifted:password":"true","fingerprint:password":"f1","importing":"true",` +
	`"inherited:password":"true","json:value":"j1","note:declared":"{\"/a\":true}","note:seen":"true",` +
	`"note:text":"true","unrefreshed":"true"}`

func TestState_opensAndKeepsWhatAReleaseWrote(t *testing.T) {
	var diags diag.Diagnostics
	s := private.Load(t.Context(), store{"datatier": []byte(released)}, &diags)
	if s.Normalized["body"] != "a1" || s.Fingerprints["password"] != "f1" || s.ImportedJSON["value"] != "j1" ||
		!s.Drifted["password"] || !s.Inherited["password"] || !s.Importing || !s.Unrefreshed {
		t.Errorf("got %+v", s)
	}
	var m model
	want := notes{Seen: true, Text: new("true"), Declared: map[string]bool{"/a": true}}
	if err := private.Attach(&m, s); err != nil || !reflect.DeepEqual(m.Get(), want) {
		t.Errorf("got the notes %+v (%v), want %+v", m.Get(), err, want)
	}

	m.Set(want)
	saved := store{}
	if s.Save(t.Context(), saved, &diags); string(saved["datatier"]) != released || saved["plan"] != nil ||
		diags.HasError() {
		t.Errorf("saved %s (%v)", saved, diags)
	}
}

func TestState_refusesWhatIsMalformed(t *testing.T) {
	var diags diag.Diagnostics
	if private.Load(t.Context(), store{"datatier": []byte(`[]`)}, &diags); !diags.HasError() {
		t.Error("a list was taken for private state")
	}
	s := private.Load(t.Context(), store{"datatier": []byte(`{"note:seen":"perhaps"}`)}, &diags)
	if err := private.Attach(&model{}, s); err == nil {
		t.Error("a word was taken for a flag")
	}
}
