package object

import (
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

// Decode reads an object of this schema.
func (s Schema) Decode(encoded *tfprotov6.DynamicValue) Object { return Decode(encoded, s.objectType) }

// Recode turns stored state into the protocol's form. It returns nil for state that does not have exactly this schema.
func (s Schema) Recode(stored tfprotov6.RawState) *tfprotov6.DynamicValue {
	raw, err := stored.Unmarshal(s.objectType)
	if err != nil {
		return nil
	}
	return Encode(raw, s.objectType)
}
