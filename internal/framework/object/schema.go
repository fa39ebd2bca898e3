package object

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Schema is a resource's schema, with what the frame asks about its objects.
type Schema struct {
	schema.Schema
	objectType tftypes.Type
	defaults   Object
}

// NewSchema works out a schema's type and defaults once.
func NewSchema(definition schema.Schema) Schema {
	ctx := context.Background()
	s := Schema{Schema: definition, objectType: definition.Type().TerraformType(ctx)}
	s.defaults = From(Object{}.Raw(s.objectType))
	for name, attribute := range definition.Attributes {
		if value := defaultOf(ctx, attribute); value != nil {
			s.defaults[name], _ = value.ToTerraformValue(ctx) // A known value always converts.
		}
	}
	return s
}

// Raw joins an object of this schema.
func (s Schema) Raw(o Object) tftypes.Value { return o.Raw(s.objectType) }

// Defaults returns a new object that has every attribute, at its default or else null.
func (s Schema) Defaults() Object { return s.defaults.With(nil) }

// Parse reads state that an earlier schema wrote. An attribute that has been added since gets its default.
func (s Schema) Parse(state []byte) (Object, error) {
	var present map[string]json.RawMessage
	if err := json.Unmarshal(state, &present); err != nil {
		return nil, err
	}
	raw, err := tfprotov6.RawState{JSON: state}.Unmarshal(s.objectType)
	parsed := s.Defaults()
	for name, value := range From(raw) {
		if present[name] != nil {
			parsed[name] = value
		}
	}
	return parsed, err
}

// IsComputed reports whether the provider may choose an attribute's value.
func (s Schema) IsComputed(name string) bool {
	attribute, ok := s.Attributes[name]
	return ok && attribute.IsComputed()
}

// IsComputedOnly reports whether only the provider may.
func (s Schema) IsComputedOnly(name string) bool {
	return s.IsComputed(name) && !s.Attributes[name].IsOptional()
}

// HasComputedParts reports whether the provider may choose a value inside a block.
func (s Schema) HasComputedParts(name string) bool { return hasComputedParts(s.Blocks[name]) }

func hasComputedParts(block schema.Block) bool {
	if block == nil {
		return false
	}
	for _, attribute := range block.GetNestedObject().GetAttributes() {
		if own, ok := attribute.(schema.Attribute); ok && own.IsComputed() && defaultOf(context.Background(), own) == nil {
			return true
		}
	}
	for _, inner := range block.GetNestedObject().GetBlocks() {
		if hasComputedParts(inner) {
			return true
		}
	}
	return false
}

// HasDefault reports whether an attribute that is not configured still has a planned value.
func (s Schema) HasDefault(name string) bool { return s.defaults.IsSet(name) }

// IsSensitive reports whether an attribute's value must not be shown.
func (s Schema) IsSensitive(name string) bool {
	attribute, ok := s.Attributes[name]
	return ok && attribute.IsSensitive()
}

// IsRequired reports whether an attribute must be configured.
func (s Schema) IsRequired(name string) bool {
	attribute, ok := s.Attributes[name]
	return ok && attribute.IsRequired()
}

// IsString reports whether an attribute is one string.
func (s Schema) IsString(name string) bool { return s.defaults[name].Type().Is(tftypes.String) }

// IsUnordered reports whether an attribute is a set.
func (s Schema) IsUnordered(name string) bool {
	_, long := s.Attributes[name].(interface{ IsUnordered() })
	return long || s.defaults[name].Type().Is(tftypes.Set{})
}

// HasCanonicalForm reports whether an attribute is a string that is compared by meaning.
func (s Schema) HasCanonicalForm(name string) bool {
	attribute, ok := s.Attributes[name]
	if ok {
		_, ok = attribute.GetType().ValueType(context.Background()).(interface{ Canonical() string })
	}
	return ok
}

// Canonical returns a string attribute in the one form that all of the same meaning share.
func (s Schema) Canonical(ctx context.Context, o Object, name string) string {
	value, _ := s.Attributes[name].GetType().ValueFromTerraform(ctx, o[name]) // One that fails has no other form.
	if semantic, ok := value.(interface{ Canonical() string }); ok {
		return semantic.Canonical()
	}
	return o.String(name)
}

// Equivalent reports whether an attribute of next is semantically equal to prior's, or differs only in being
// unknown where config, which may be nil, leaves it to the server. The Plugin Framework applies semantic
// equality after a write or a read, but never at plan.
func (s Schema) Equivalent(ctx context.Context, name string, prior, next, config Object) bool {
	if prior.Same(next, name) {
		return true
	}
	return same(prior[name], transform(next[name], func(at *tftypes.AttributePath, part tftypes.Value) tftypes.Value {
		before, existed := valueAt(prior[name], at)
		if !existed {
			return part
		}
		configured, inConfig := valueAt(config[name], at)
		steps := append([]tftypes.AttributePathStep{tftypes.AttributeName(name)}, at.Steps()...)
		if !part.IsKnown() && inConfig && configured.IsNull() ||
			s.semanticallyEqual(ctx, tftypes.NewAttributePathWithSteps(steps), before, part) {
			return before
		}
		return part
	}))
}

func (s Schema) semanticallyEqual(ctx context.Context, at *tftypes.AttributePath, a, b tftypes.Value) bool {
	if !b.Type().Is(tftypes.String) || !a.IsKnown() || !b.IsKnown() || a.IsNull() || b.IsNull() {
		return false
	}
	attributeType, err := s.TypeAtTerraformPath(ctx, at)
	if err != nil {
		return false
	}
	first, _ := attributeType.ValueFromTerraform(ctx, a)
	second, _ := attributeType.ValueFromTerraform(ctx, b)
	comparer, canCompare := first.(basetypes.StringValuableWithSemanticEquals)
	other, isString := second.(basetypes.StringValuable)
	if !canCompare || !isString {
		return false
	}
	equal, diags := comparer.StringSemanticEquals(ctx, other)
	return equal && !diags.HasError()
}

func defaultOf(ctx context.Context, definition schema.Attribute) attr.Value {
	switch a := definition.(type) {
	case schema.StringAttribute:
		if a.Default != nil {
			var resp defaults.StringResponse
			a.Default.DefaultString(ctx, defaults.StringRequest{}, &resp)
			return resp.PlanValue
		}
	case schema.BoolAttribute:
		if a.Default != nil {
			var resp defaults.BoolResponse
			a.Default.DefaultBool(ctx, defaults.BoolRequest{}, &resp)
			return resp.PlanValue
		}
	case schema.Int64Attribute:
		if a.Default != nil {
			var resp defaults.Int64Response
			a.Default.DefaultInt64(ctx, defaults.Int64Request{}, &resp)
			return resp.PlanValue
		}
	case schema.SetAttribute:
		if a.Default != nil {
			var resp defaults.SetResponse
			a.Default.DefaultSet(ctx, defaults.SetRequest{}, &resp)
			return resp.PlanValue
		}
	}
	return nil
}
