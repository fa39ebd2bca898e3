package framework_test

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
)

type dialModel struct {
	Name  types.String `tfsdk:"name"`
	Value types.String `tfsdk:"value"`

	private.Notes[dialNotes] `tfsdk:"-"`
}

type dialNotes struct {
	Original *string `json:"original,omitempty"`
}

// turn sets a dial, or removes it for "". It refuses the value "bad".
func (s *fakeServer) turn(verb, name, value string) (before string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if value == "bad" {
		return "", errors.New("bad value")
	}
	before, s.dials[name] = s.dials[name], value
	s.writes = append(s.writes, verb+":"+name+"="+value)
	return before, nil
}

// newDialResource defines a setting, whose destroy brings back the value before it. The Named one has a Swap.
func newDialResource(kind framework.Kind) framework.Type[*fakeServer] {
	dial := framework.Resource[*fakeServer, dialModel, string]{
		Schema: schema.Schema{Attributes: map[string]schema.Attribute{
			"name": attribute.RequiredString("Name."), "value": attribute.RequiredString("Value."),
		}},
		Kind:   kind,
		Key:    []string{"name"},
		Opaque: []string{"value"},
		Find: func(_ context.Context, s *fakeServer, model *dialModel) (string, error) {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			if value := s.dials[model.Name.ValueString()]; value != "" {
				return value, nil
			}
			return "", client.ErrNotFound
		},
		Flatten: func(_ context.Context, value string, model *dialModel) error {
			model.Value = types.StringValue(value)
			return nil
		},
		Create: func(_ context.Context, s *fakeServer, plan *dialModel) error {
			before, err := s.turn("create", plan.Name.ValueString(), plan.Value.ValueString())
			if plan.Notes.Get().Original == nil {
				plan.Notes.Set(dialNotes{Original: &before})
			}
			return err
		},
		Update: func(_ context.Context, s *fakeServer, _, plan *dialModel) error {
			_, err := s.turn("update", plan.Name.ValueString(), plan.Value.ValueString())
			return err
		},
		Delete: func(_ context.Context, s *fakeServer, state *dialModel) error {
			_, err := s.turn("delete", state.Name.ValueString(), *cmp.Or(state.Notes.Get().Original, new(string)))
			return err
		},
		Remains: func(_ context.Context, _ *fakeServer, value string, deleted *dialModel) error {
			if original := deleted.Notes.Get().Original; original == nil || *original != value {
				return client.Errorf(nil, "it is still %s", value)
			}
			return nil
		},
	}
	if kind == framework.Named {
		dial.Swap = func(_ context.Context, s *fakeServer, prior, plan *dialModel) error {
			_, err := s.turn("swap", plan.Name.ValueString(), plan.Value.ValueString())
			if err == nil && !prior.Name.Equal(plan.Name) {
				_, err = s.turn("swap", prior.Name.ValueString(), "")
			}
			return err
		}
	}
	return dial
}
