package mongodb

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// keyTypes holds each way to write a key's type, in lower case.
var keyTypes = map[string]string{
	mongodb.Ascending: mongodb.Ascending, "1": mongodb.Ascending,
	mongodb.Descending: mongodb.Descending, "-1": mongodb.Descending,
	mongodb.Text: mongodb.Text, mongodb.Hashed: mongodb.Hashed, mongodb.Flat: mongodb.Flat, mongodb.Sphere: mongodb.Sphere,
}

type indexResourceModel struct {
	Database           types.String      `tfsdk:"database"`
	Collection         types.String      `tfsdk:"collection"`
	Name               types.String      `tfsdk:"name"`
	Unique             types.Bool        `tfsdk:"unique"`
	PrepareUnique      types.Bool        `tfsdk:"prepare_unique"`
	Sparse             types.Bool        `tfsdk:"sparse"`
	Hidden             types.Bool        `tfsdk:"hidden"`
	ExpireAfter        semantic.Duration `tfsdk:"expire_after"`
	PartialFilter      types.String      `tfsdk:"partial_filter_expression"`
	WildcardProjection types.String      `tfsdk:"wildcard_projection"`
	Collation          types.String      `tfsdk:"collation"`
	Weights            types.Map         `tfsdk:"weights"`
	DefaultLanguage    types.String      `tfsdk:"default_language"`
	LanguageOverride   types.String      `tfsdk:"language_override"`
	Bits               types.Int64       `tfsdk:"bits"`
	Min                types.Float64     `tfsdk:"min"`
	Max                types.Float64     `tfsdk:"max"`
	Keys               types.List        `tfsdk:"keys"`
	InheritedCollation types.String      `tfsdk:"inherited_collation"`
	Ready              types.Bool        `tfsdk:"ready"`
}

type keyModel struct {
	Field types.String `tfsdk:"field"`
	Type  types.String `tfsdk:"type"`
}

func (m *indexResourceModel) key() mongodb.IndexName {
	return mongodb.IndexName{Collection: namespace(m.Database, m.Collection), Name: m.Name.ValueString()}
}

func expandIndex(ctx context.Context, model *indexResourceModel) (mongodb.Index, error) {
	index := mongodb.Index{
		IndexName:          model.key(),
		Unique:             model.Unique.ValueBool(),
		PrepareUnique:      model.PrepareUnique.ValueBool(),
		Sparse:             model.Sparse.ValueBool(),
		Hidden:             model.Hidden.ValueBool(),
		ExpireAfter:        expandExpiry(model.ExpireAfter),
		PartialFilter:      model.PartialFilter.ValueString(),
		WildcardProjection: model.WildcardProjection.ValueString(),
		Collation:          model.Collation.ValueString(),
		Weights:            map[string]int64{},
		DefaultLanguage:    model.DefaultLanguage.ValueString(),
		LanguageOverride:   model.LanguageOverride.ValueString(),
		Bits:               model.Bits.ValueInt64(),
	}
	if convert.Known(model.Min, model.Max) {
		index.Min, index.Max = model.Min.ValueFloat64Pointer(), model.Max.ValueFloat64Pointer()
	}
	for field, element := range model.Weights.Elements() {
		weight, _ := element.(types.Int64)
		index.Weights[field] = weight.ValueInt64()
	}
	var err error
	index.Keys, err = expandKeys(ctx, model.Keys)
	return index, err
}

func expandKeys(ctx context.Context, list types.List) ([]mongodb.Key, error) {
	models, err := convert.Objects[keyModel](ctx, list)
	keys := make([]mongodb.Key, len(models))
	for i, model := range models {
		keys[i] = mongodb.Key{Field: model.Field.ValueString(), Type: keyTypes[strings.ToLower(model.Type.ValueString())]}
	}
	return keys, err
}

func flattenIndex(ctx context.Context, index mongodb.Index, model *indexResourceModel) error {
	model.Database = types.StringValue(index.Collection.Database)
	model.Collection = types.StringValue(index.Collection.Name)
	model.Name = types.StringValue(index.Name)
	model.Unique = types.BoolValue(index.Unique)
	model.PrepareUnique = types.BoolValue(index.PrepareUnique)
	model.Sparse = types.BoolValue(index.Sparse)
	model.Hidden = types.BoolValue(index.Hidden)
	model.ExpireAfter = flattenExpiry(index.ExpireAfter)
	model.PartialFilter = convert.StringOrNull(index.PartialFilter)
	model.WildcardProjection = convert.StringOrNull(index.WildcardProjection)
	// One that is configured is compared with what the index has, even if that is its collection's.
	if index.Collation == "" && !model.Collation.IsNull() {
		index.Collation = cmp.Or(index.InheritedCollation, mongodb.SimpleCollation)
	}
	model.Collation = convert.StringOrNull(index.Collation)
	model.Weights = flattenWeights(index.Weights)
	model.DefaultLanguage = convert.OptionalString(model.DefaultLanguage, index.DefaultLanguage)
	model.LanguageOverride = convert.OptionalString(model.LanguageOverride, index.LanguageOverride)
	model.Bits = convert.OptionalInt64(model.Bits, index.Bits, 0)
	model.Min = types.Float64PointerValue(index.Min)
	model.Max = types.Float64PointerValue(index.Max)
	model.InheritedCollation = convert.StringOrNull(index.InheritedCollation)
	model.Ready = types.BoolValue(!index.Building)

	keys := make([]keyModel, len(index.Keys))
	for i, key := range index.Keys {
		keys[i] = keyModel{Field: types.StringValue(key.Field), Type: types.StringValue(key.Type)}
	}
	return convert.SetObjectList(ctx, &model.Keys, keys)
}

func flattenWeights(weights map[string]int64) types.Map {
	if len(weights) == 0 {
		return types.MapNull(types.Int64Type)
	}
	elements := map[string]attr.Value{}
	for field, weight := range weights {
		elements[field] = types.Int64Value(weight)
	}
	return types.MapValueMust(types.Int64Type, elements)
}

// keepBound sees through the digits that Terraform's numbers have and the server's doubles lack.
func keepBound(prior types.Float64, next *types.Float64) {
	if !prior.IsNull() && !next.IsNull() && !next.IsUnknown() && prior.ValueFloat64() == next.ValueFloat64() {
		*next = prior
	}
}
