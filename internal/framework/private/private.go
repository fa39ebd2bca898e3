// Package private is what a resource keeps in Terraform's private state. Anyone who
// can read the state file can read it, so it is no place for a secret.
package private

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// State is one resource's private state. The maps are by attribute, apart from the notes.
type State struct {
	// Normalized holds a digest of the server's form of what was last written.
	Normalized map[string]string
	// ImportedJSON holds a digest of imported text that generated configuration would reformat.
	ImportedJSON map[string]string
	// Fingerprints identify the hash that the server stores of each secret.
	Fingerprints map[string]string
	// Drifted marks the secrets whose stored hash no longer has that fingerprint.
	Drifted map[string]bool
	// Inherited marks the secrets that came by import or move and have not been sent since.
	Inherited map[string]bool
	// Importing marks an import until its first read.
	Importing bool
	// Unrefreshed marks a plan that could not ask the server.
	Unrefreshed bool
	// Plan is passed from one call of a run to the next. State has only Read's Keeps, and the
	// Successor of a replacement that failed.
	Plan Plan

	notes map[string]string
}

// Plan is what a plan call tells the later calls. Terraform plans a replacement in two calls.
// The second gets the private state that the first returned, and Delete gets what the second returned.
type Plan struct {
	// Ticket finds the first call's prior state in the run's record.
	Ticket string `json:"ticket,omitempty"`
	// Checked says that the first call knew of the replacement, and has run its checks.
	Checked bool `json:"checked,omitempty"`
	// Replacing tells Delete that a create follows.
	Replacing bool `json:"replacing,omitempty"`
	// AllowDataLoss is the new configuration's flag, which counts for the delete too.
	AllowDataLoss bool `json:"allow_data_loss,omitempty"`
	// Keeps is what other resources declare of what this one holds, as Read found it. It is for an update, and for
	// the delete of a deposed object: the apply plans those again, and drops what their first plan call noted.
	Keeps []hold.Path `json:"keeps,omitempty"`
	// Spares is the same for any other delete, as its plan call found it.
	Spares []hold.Path `json:"spares,omitempty"`
	// Successor identifies the object whose Create takes over the delete, if any.
	Successor string `json:"successor,omitempty"`
}

// Store is the Plugin Framework's private state, whose type is internal.
type Store interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// State is stored under stateKey as one JSON object of strings. Released versions wrote these names, so they are fixed.
const (
	stateKey       = "datatier"
	planKey        = "plan"
	importingKey   = "importing"
	unrefreshedKey = "unrefreshed"
	yes            = "true"
)

func (s *State) texts() map[string]map[string]string {
	return map[string]map[string]string{
		"answer": s.Normalized, "json": s.ImportedJSON, "fingerprint": s.Fingerprints, "note": s.notes,
	}
}

func (s *State) flags() map[string]map[string]bool {
	return map[string]map[string]bool{"drifted": s.Drifted, "inherited": s.Inherited}
}

// New returns an empty State.
func New() *State {
	return &State{
		Normalized: map[string]string{}, ImportedJSON: map[string]string{}, Fingerprints: map[string]string{},
		Drifted: map[string]bool{}, Inherited: map[string]bool{}, notes: map[string]string{},
	}
}

// Load reads a request's private state.
func Load(ctx context.Context, store Store, diags *diag.Diagnostics) *State {
	s := New()
	var stored map[string]string
	Get(ctx, store, stateKey, &stored, diags)
	Get(ctx, store, planKey, &s.Plan, diags)
	s.Importing, s.Unrefreshed = stored[importingKey] == yes, stored[unrefreshedKey] == yes
	texts, flags := s.texts(), s.flags()
	for key, value := range stored {
		if kind, name, _ := strings.Cut(key, ":"); texts[kind] != nil {
			texts[kind][name] = value
		} else if flags[kind] != nil {
			flags[kind][name] = value == yes
		}
	}
	return s
}

// Save writes it to a response's private state.
func (s *State) Save(ctx context.Context, store Store, diags *diag.Diagnostics) {
	stored := map[string]string{}
	for kind, texts := range s.texts() {
		for name, text := range texts {
			stored[kind+":"+name] = text
		}
	}
	flags := map[string]bool{importingKey: s.Importing, unrefreshedKey: s.Unrefreshed}
	for kind, marked := range s.flags() {
		for name, flag := range marked {
			flags[kind+":"+name] = flag
		}
	}
	for key, flag := range flags {
		if flag {
			stored[key] = yes
		}
	}
	Set(ctx, store, stateKey, stored, diags)
	Set(ctx, store, planKey, s.Plan, diags)
}

// TakeNotes gives s the notes of the object that it takes the place of.
func (s *State) TakeNotes(from *State) { maps.Copy(s.notes, from.notes) }

// Get decodes one key of private state into target, which stays as it is if the key is absent.
func Get[T any](ctx context.Context, store Store, key string, target *T, diags *diag.Diagnostics) {
	encoded, getDiags := store.GetKey(ctx, key)
	diags.Append(getDiags...)
	if len(encoded) == 0 {
		return
	}
	if err := json.Unmarshal(encoded, target); err != nil {
		diags.AddError("Unable to Read Private State", err.Error())
	}
}

// Set encodes one key of private state. An empty object removes the key.
func Set[T any](ctx context.Context, store Store, key string, value T, diags *diag.Diagnostics) {
	encoded, err := json.Marshal(value)
	if err != nil {
		diags.AddError("Unable to Write Private State", err.Error())
	}
	if string(encoded) == "{}" {
		encoded = nil
	}
	diags.Append(store.SetKey(ctx, key, encoded)...)
}
