package private

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Notes gives a resource type private state of its own. Embed it in the model with the tag `tfsdk:"-"`.
//
// T is a struct whose JSON names are fixed once released. All the models of one request share their notes.
type Notes[T any] struct {
	state *State
}

// Attach connects a model that embeds Notes to its request's private state. It does nothing for any other.
func Attach[M any](model *M, state *State) error {
	if noted, ok := any(model).(interface{ attach(*State) error }); ok {
		return noted.attach(state)
	}
	return nil
}

func (n *Notes[T]) attach(state *State) error {
	n.state = state
	_, err := n.decode()
	return err
}

// Get returns the notes, which are zero for a new or imported resource.
func (n *Notes[T]) Get() T {
	notes, _ := n.decode() // Attach has reported any error.
	return notes
}

// Set replaces the notes.
func (n *Notes[T]) Set(notes T) {
	if n.state == nil {
		n.state = New()
	}
	var fields map[string]json.RawMessage
	encoded, _ := json.Marshal(notes) // T is a struct of plain values.
	_ = json.Unmarshal(encoded, &fields)
	clear(n.state.notes)
	for name, field := range fields {
		text := string(field)
		if text == "null" {
			continue
		}
		_ = json.Unmarshal(field, &text) // A string is stored as itself, and anything else as its JSON.
		n.state.notes[name] = text
	}
}

func (n *Notes[T]) decode() (notes T, err error) {
	if n.state == nil {
		return notes, nil
	}
	for name, text := range n.state.notes {
		if setField(&notes, name, text) != nil && setField(&notes, name, json.RawMessage(text)) != nil {
			err = errors.Join(err, fmt.Errorf("the note %q in private state is malformed", name))
		}
	}
	return notes, err
}

func setField[T any, V string | json.RawMessage](notes *T, name string, value V) error {
	encoded, err := json.Marshal(map[string]V{name: value})
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, notes)
}
