package object

import (
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// MapStrings returns the object with each string of the named attributes put through change, and whether any
// differs. It reaches the attributes of nested objects, but not the elements of a collection of strings.
// The result is o itself if nothing differs.
func (o Object) MapStrings(change func(string) string, names ...string) (Object, bool) {
	changed := Object{}
	for _, name := range names {
		if value, differs := mapStrings(o[name], change); differs {
			changed[name] = value
		}
	}
	if len(changed) == 0 {
		return o, false
	}
	return o.With(changed), true
}

func mapStrings(value tftypes.Value, change func(string) string) (result tftypes.Value, differs bool) {
	if !value.IsKnown() || value.IsNull() {
		return value, false
	}
	switch valueType := value.Type().(type) {
	case tftypes.Object:
		nested := From(value)
		if nested, differs = nested.MapStrings(change, nested.Names()...); differs {
			return nested.Raw(valueType), true
		}
	case tftypes.List, tftypes.Set:
		objects := slices.Clone(elements(value))
		for i, element := range objects {
			if element.Type().Is(tftypes.Object{}) {
				var changed bool
				objects[i], changed = mapStrings(element, change)
				differs = differs || changed
			}
		}
		if differs {
			return tftypes.NewValue(valueType, objects), true
		}
	default:
		if before := primitive[string](value); valueType.Is(tftypes.String) && change(before) != before {
			return tftypes.NewValue(tftypes.String, change(before)), true
		}
	}
	return value, false
}

func primitive[T string | bool | big.Float | []tftypes.Value](value tftypes.Value) T {
	var result T
	if value.IsKnown() && !value.IsNull() {
		_ = value.As(&result) // A value of another type reads as zero.
	}
	return result
}

func elements(collection tftypes.Value) []tftypes.Value {
	return primitive[[]tftypes.Value](collection)
}

func transform(value tftypes.Value, change func(*tftypes.AttributePath, tftypes.Value) tftypes.Value) tftypes.Value {
	changed, err := tftypes.Transform(value, func(at *tftypes.AttributePath, part tftypes.Value) (tftypes.Value, error) {
		return change(at, part), nil
	})
	if err != nil {
		return value
	}
	return changed
}

func valueAt(root tftypes.Value, at *tftypes.AttributePath) (tftypes.Value, bool) {
	if root.Type() == nil {
		return root, false
	}
	found, _, err := tftypes.WalkAttributePath(root, at)
	value, ok := found.(tftypes.Value)
	return value, ok && err == nil
}

// same is Equal with shortcuts: it runs for each attribute of each resource in each plan.
func same(a, b tftypes.Value) bool {
	switch {
	case !a.IsKnown() || !b.IsKnown():
		return false
	case a.IsNull() || b.IsNull():
		return a.IsNull() && b.IsNull()
	case a.Type().Is(tftypes.String):
		return primitive[string](a) == primitive[string](b)
	case a.Type().Is(tftypes.Bool):
		return primitive[bool](a) == primitive[bool](b)
	}
	return a.Equal(b)
}
