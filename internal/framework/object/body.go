package object

import (
	"context"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
)

// Body is an object as a configuration would have it.
type Body struct {
	Attributes map[string]cty.Value
	Blocks     map[string][]Body
}

// Body returns the shortest configuration of an object: without nulls, defaults and what only the provider sets.
func (s Schema) Body(o Object) Body { return body(o, s.Attributes, s.Blocks) }

func body[A, B any](o Object, attributes map[string]A, blocks map[string]B) Body {
	written := Body{Attributes: map[string]cty.Value{}, Blocks: map[string][]Body{}}
	for name, definition := range attributes {
		if attribute, ok := any(definition).(schema.Attribute); ok && o.IsSet(name) && isWorthWriting(attribute, o[name]) {
			written.Attributes[name] = toCty(o[name])
		}
	}
	for name, definition := range blocks {
		block, ok := any(definition).(schema.Block)
		if !ok || !o.IsSet(name) {
			continue
		}
		members := []tftypes.Value{o[name]}
		if !o[name].Type().Is(tftypes.Object{}) {
			members = ordered(o[name])
		}
		for _, member := range members {
			nested := block.GetNestedObject()
			written.Blocks[name] = append(written.Blocks[name], body(From(member), nested.GetAttributes(), nested.GetBlocks()))
		}
	}
	return written
}

func isWorthWriting(attribute schema.Attribute, value tftypes.Value) bool {
	if fallback := defaultOf(context.Background(), attribute); fallback != nil {
		raw, _ := fallback.ToTerraformValue(context.Background()) // A known value always converts.
		if same(raw, value) {
			return false
		}
	}
	return attribute.IsRequired() || attribute.IsOptional()
}

// toCty makes every collection a tuple or an object, as HCL's syntax does.
func toCty(value tftypes.Value) cty.Value {
	switch kind := value.Type(); {
	case value.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case kind.Is(tftypes.String):
		return cty.StringVal(primitive[string](value))
	case kind.Is(tftypes.Bool):
		return cty.BoolVal(primitive[bool](value))
	case kind.Is(tftypes.Number):
		number := primitive[big.Float](value)
		return cty.NumberVal(&number)
	case kind.Is(tftypes.Object{}), kind.Is(tftypes.Map{}):
		members := map[string]cty.Value{}
		for name, member := range From(value) {
			if !member.IsNull() || kind.Is(tftypes.Map{}) {
				members[name] = toCty(member)
			}
		}
		return cty.ObjectVal(members)
	}
	var members []cty.Value
	for _, member := range ordered(value) {
		members = append(members, toCty(member))
	}
	return cty.TupleVal(members)
}

// ordered returns a list's elements as they are, and a set's in a fixed order.
func ordered(collection tftypes.Value) []tftypes.Value {
	if !collection.Type().Is(tftypes.Set{}) {
		return elements(collection)
	}
	byText := map[string]tftypes.Value{}
	for _, element := range elements(collection) {
		byText[element.String()] = element
	}
	var members []tftypes.Value
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		members = append(members, byText[text])
	}
	return members
}

// MapLeaves returns the object with every string, at any depth, put through change. at is the
// names of the attributes, and the keys of the maps, that lead to the string, joined by dots.
func (o Object) MapLeaves(change func(at, text string) string) Object {
	changed := make(Object, len(o))
	for name, value := range o {
		changed[name] = transform(value, func(path *tftypes.AttributePath, part tftypes.Value) tftypes.Value {
			if part.IsNull() || !part.IsKnown() || !part.Type().Is(tftypes.String) {
				return part
			}
			at := []string{name}
			for _, step := range path.Steps() {
				switch step := step.(type) {
				case tftypes.AttributeName:
					at = append(at, string(step))
				case tftypes.ElementKeyString:
					at = append(at, string(step))
				}
			}
			return tftypes.NewValue(tftypes.String, change(strings.Join(at, "."), primitive[string](part)))
		})
	}
	return changed
}
