package object

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Decode reads an object as the protocol carries it. It returns nil for one that is absent, null or malformed.
func Decode(encoded *tfprotov6.DynamicValue, objectType tftypes.Type) Object {
	if encoded == nil {
		return nil
	}
	raw, err := encoded.Unmarshal(objectType)
	if err != nil {
		return nil
	}
	return From(raw)
}

// Encode is the reverse of Decode. It returns nil for a value of another type.
func Encode(raw tftypes.Value, objectType tftypes.Type) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(objectType, raw)
	if err != nil {
		return nil
	}
	return &encoded
}

// Decode reads an object of this schema, as the Plugin Framework would.
func (s Schema) Decode(encoded *tfprotov6.DynamicValue) Object {
	return s.NullEmptyBlocks(Decode(encoded, s.objectType))
}

// NullEmptyBlocks makes a repeatable block that has no members null, at any depth, and returns o.
// The protocol has it empty, and the Plugin Framework converts in both directions.
func (s Schema) NullEmptyBlocks(o Object) Object { return nullEmptyBlocks(o, s.Blocks) }

func nullEmptyBlocks[B any](o Object, blocks map[string]B) Object {
	for name, definition := range blocks {
		block, ok := any(definition).(schema.Block)
		if !ok || !o.IsSet(name) || !o[name].IsKnown() {
			continue
		}
		inner := block.GetNestedObject().GetBlocks()
		inside := func(member tftypes.Value) tftypes.Value {
			if nested := From(member); nested != nil {
				return nullEmptyBlocks(nested, inner).Raw(member.Type())
			}
			return member
		}
		switch {
		case o.IsBlank(name):
			o.SetNull(name)
		case len(inner) == 0:
		case o[name].Type().Is(tftypes.Object{}):
			o[name] = inside(o[name])
		default:
			members := slices.Clone(elements(o[name]))
			for i, member := range members {
				members[i] = inside(member)
			}
			o[name] = tftypes.NewValue(o[name].Type(), members)
		}
	}
	return o
}

// Packed is an object in a tenth of the memory, for one that is kept and seldom needed.
type Packed struct {
	schema  *Schema
	encoded *tfprotov6.DynamicValue
}

// Pack packs an object of this schema.
func (s *Schema) Pack(o Object) Packed { return Packed{s, Encode(s.Raw(o), s.objectType)} }

// Unpack is the reverse of Pack.
func (p Packed) Unpack() Object { return p.schema.Decode(p.encoded) }

// Recode turns stored state into the protocol's form. It returns nil for state that does not have exactly this schema.
func (s Schema) Recode(stored tfprotov6.RawState) *tfprotov6.DynamicValue {
	raw, err := stored.Unmarshal(s.objectType)
	if err != nil {
		return nil
	}
	return Encode(raw, s.objectType)
}
