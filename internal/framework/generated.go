package framework

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
)

// protect marks the text in a list result whose meaning generated configuration would change.
func (r *managedResource[C, M, O]) protect(ctx context.Context, object O, state values) (values, error) {
	state = state.withTexts(func(argument string) string {
		if _, loads := verbatim.Generated(argument); !loads {
			return verbatim.Mark + argument
		}
		return argument
	})
	generated := state.withTexts(asGenerated)
	if maps.EqualFunc(state, generated, same) {
		return state, nil
	}

	// An attribute that is compared by meaning needs no mark: a refresh keeps its generated form.
	model, err := r.codec.decode(ctx, generated)
	if err != nil {
		return nil, err
	}
	kept, err := r.flatten(ctx, object, *model, generated)
	if err != nil {
		return nil, err
	}
	for name, value := range state {
		if !same(kept[name], generated[name]) {
			state[name], _ = withTexts(value, func(argument string) string {
				if asGenerated(argument) != argument {
					return verbatim.Mark + argument
				}
				return argument
			})
		}
	}
	return state, nil
}

// noteImportedJSON is for an import, whose state must hold the server's text and so cannot be marked.
func noteImportedJSON(memory memory, state values) {
	for name, value := range state {
		if _, respelled := withTexts(value, asGenerated); respelled {
			memory[importedJSON+name] = digest(value)
		}
	}
}

// keepStoredText leaves the server's text alone where the plan only marks it, or,
// for as long as it is the text that was imported, has its generated form.
func keepStoredText(memory memory, prior, plan values) {
	for name, planned := range plan {
		if sameUnmarked(prior[name], planned) {
			plan[name] = prior[name]
		} else if imported, ok := memory[importedJSON+name]; ok && imported == digest(prior[name]) {
			if generated, _ := withTexts(prior[name], asGenerated); same(generated, planned) {
				plan[name] = prior[name]
			}
		}
	}
}

// sameUnmarked reports whether either value has a mark, and they stand for the same.
func sameUnmarked(a, b tftypes.Value) bool {
	a, aMarked := withTexts(a, verbatim.Strip)
	b, bMarked := withTexts(b, verbatim.Strip)
	return (aMarked || bMarked) && same(a, b)
}

func asGenerated(argument string) string {
	generated, _ := verbatim.Generated(argument)
	return generated
}

// withTexts returns a copy in which each string attribute has been through change.
func (v values) withTexts(change func(string) string) values {
	changed := maps.Clone(v)
	for name, value := range v {
		if other, differs := withTexts(value, change); differs {
			changed[name] = other
		}
	}
	return changed
}

// withTexts reaches the strings that the CLIs rewrite: attributes at any depth, but no element of a collection.
func withTexts(value tftypes.Value, change func(string) string) (result tftypes.Value, differs bool) {
	if !value.IsKnown() || value.IsNull() {
		return value, false
	}
	switch valueType := value.Type().(type) {
	case tftypes.Object:
		attributes := split(value)
		for name, attribute := range attributes {
			if other, changed := withTexts(attribute, change); changed {
				attributes[name], differs = other, true
			}
		}
		if differs {
			return attributes.join(valueType), true
		}
	case tftypes.List:
		return objectsWithTexts(value, valueType.ElementType, change)
	case tftypes.Set:
		return objectsWithTexts(value, valueType.ElementType, change)
	default:
		if valueType.Is(tftypes.String) {
			before := primitive[string](value)
			if after := change(before); after != before {
				return text(after), true
			}
		}
	}
	return value, false
}

func objectsWithTexts(collection tftypes.Value, elementType tftypes.Type, change func(string) string) (result tftypes.Value, differs bool) {
	if _, isObject := elementType.(tftypes.Object); !isObject {
		return collection, false
	}
	objects := slices.Clone(elements(collection))
	for i, object := range objects {
		if other, changed := withTexts(object, change); changed {
			objects[i], differs = other, true
		}
	}
	if !differs {
		return collection, false
	}
	return tftypes.NewValue(collection.Type(), objects), true
}
