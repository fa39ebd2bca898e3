package convert

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// collection is a types.List or a types.Set.
type collection interface {
	attr.Value
	Elements() []attr.Value
}

type stringValue interface {
	attr.Value
	ValueString() string
}

// Strings reads the known strings of a list or set.
func Strings(list collection) []string {
	var texts []string
	for _, element := range list.Elements() {
		if text, ok := element.(stringValue); ok && !text.IsNull() && !text.IsUnknown() {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

// IsEmpty reports whether a list or set is there, and known to have no members.
func IsEmpty(list collection) bool { return isEmpty(list, len(list.Elements())) }

// StringMap reads a map of strings.
func StringMap(value types.Map) map[string]string {
	texts := map[string]string{}
	for key, element := range value.Elements() {
		if text, ok := element.(stringValue); ok {
			texts[key] = text.ValueString()
		}
	}
	return texts
}

// List writes a list of strings, which is never null.
func List(texts []string) types.List {
	return types.ListValueMust(types.StringType, stringValues(texts))
}

// Set writes a set of strings, which is never null.
func Set(texts []string) types.Set {
	return types.SetValueMust(types.StringType, stringValues(members(texts)))
}

// Map writes a map of strings, which is never null.
func Map(texts map[string]string) types.Map {
	elements := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		elements[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, elements)
}

// OptionalList is List, or for no strings the prior form of none.
func OptionalList(prior types.List, texts []string) types.List {
	if len(texts) == 0 && !IsEmpty(prior) {
		return types.ListNull(types.StringType)
	}
	return List(texts)
}

// OptionalSet is Set, or for no strings the prior form of none.
func OptionalSet(prior types.Set, texts []string) types.Set {
	if len(texts) == 0 && !IsEmpty(prior) {
		return types.SetNull(types.StringType)
	}
	return Set(texts)
}

// LongSet is OptionalSet for an attribute.LongStringSet.
func LongSet(prior types.List, texts []string) types.List { return OptionalList(prior, members(texts)) }

// OptionalMap is Map, or for no strings the prior form of none.
func OptionalMap(prior types.Map, texts map[string]string) types.Map {
	if len(texts) == 0 && !isEmpty(prior, len(prior.Elements())) {
		return types.MapNull(types.StringType)
	}
	return Map(texts)
}

// KeepEquivalent returns prior if the two lists or sets of strings have one
// canonical form, and otherwise next. It is for a definition's SemanticEquality.
func KeepEquivalent[V collection](prior, next V, canonical func([]string) []string) V {
	if prior.IsNull() || !Known(prior, next) || !slices.Equal(canonical(Strings(prior)), canonical(Strings(next))) {
		return next
	}
	return prior
}

// SameShape reports whether two lists of blocks set the same arguments, which Terraform demands if a plan keeps the prior ones.
func SameShape(prior, next types.List) bool {
	bothOrNeither := func(a, b attr.Value) bool { return a.IsNull() == b.IsNull() }
	return slices.EqualFunc(prior.Elements(), next.Elements(), func(a, b attr.Value) bool {
		first, _ := a.(types.Object)
		second, _ := b.(types.Object)
		return maps.EqualFunc(first.Attributes(), second.Attributes(), bothOrNeither)
	})
}

// Objects reads a list or set of nested objects into their models. Unknown ones are left out.
func Objects[T any](ctx context.Context, list collection) ([]T, error) {
	var models []T
	for _, element := range list.Elements() {
		object, _ := element.(types.Object)
		model, err := Object[T](ctx, object)
		if err != nil {
			return nil, err
		}
		if model != nil {
			models = append(models, *model)
		}
	}
	return models, nil
}

// Object reads a nested object into its model, which is nil for null and unknown.
func Object[T any](ctx context.Context, object types.Object) (*T, error) {
	if object.IsNull() || object.IsUnknown() {
		return nil, nil
	}
	model := new(T)
	return model, report.AsError(object.As(ctx, model, basetypes.ObjectAsOptions{}))
}

// SetObjectList puts models in a field that is a list of nested objects, or for
// none the prior form of none. It takes their type from the field.
func SetObjectList[T any](ctx context.Context, field *types.List, models []T) error {
	if len(models) == 0 {
		if !IsEmpty(*field) {
			*field = types.ListNull(field.ElementType(ctx))
		}
		return nil
	}
	list, diags := types.ListValueFrom(ctx, field.ElementType(ctx), models)
	*field = list
	return report.AsError(diags)
}

// SetObjectSet is SetObjectList for a set.
func SetObjectSet[T any](ctx context.Context, field *types.Set, models []T) error {
	if len(models) == 0 {
		if !IsEmpty(*field) {
			*field = types.SetNull(field.ElementType(ctx))
		}
		return nil
	}
	set, diags := types.SetValueFrom(ctx, field.ElementType(ctx), models)
	*field = set
	return report.AsError(diags)
}

// SetComputedObjects is SetObjectList for a data source's result, which is empty rather than null.
func SetComputedObjects[T any](ctx context.Context, field *types.List, models []T) error {
	*field = types.ListValueMust(field.ElementType(ctx), nil)
	return SetObjectList(ctx, field, models)
}

// SetObject puts a model, or null for nil, in a field that is a nested object.
func SetObject[T any](ctx context.Context, field *types.Object, model *T) error {
	if model == nil {
		*field = types.ObjectNull(field.AttributeTypes(ctx))
		return nil
	}
	object, diags := types.ObjectValueFrom(ctx, field.AttributeTypes(ctx), model)
	*field = object
	return report.AsError(diags)
}

// members returns each text once, in the order in which Terraform sends a set.
func members(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func isEmpty(value attr.Value, length int) bool {
	return length == 0 && !value.IsNull() && !value.IsUnknown()
}

func stringValues(texts []string) []attr.Value {
	values := make([]attr.Value, len(texts))
	for i, text := range texts {
		values[i] = types.StringValue(text)
	}
	return values
}
