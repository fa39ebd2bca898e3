package framework

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
	"github.com/datatier/terraform-provider-datatier/names"
)

// values are an object's attributes by name. The base types work on these, so
// that a model holds only what is particular to its type. An attribute that is
// absent, null or unknown reads as its zero value.
type values map[string]tftypes.Value

// split returns nil for an object that is null or unknown.
func split(object tftypes.Value) values {
	var attributes map[string]tftypes.Value
	if object.IsNull() || object.As(&attributes) != nil {
		return nil
	}
	return maps.Clone(attributes)
}

// join makes an object of the attributes that its type has. Those that v lacks are null.
func (v values) join(objectType tftypes.Type) tftypes.Value {
	object, _ := objectType.(tftypes.Object)
	attributes := make(map[string]tftypes.Value, len(object.AttributeTypes))
	for name, attributeType := range object.AttributeTypes {
		value, ok := v[name]
		if !ok {
			value = tftypes.NewValue(attributeType, nil)
		}
		attributes[name] = value
	}
	return tftypes.NewValue(objectType, attributes)
}

// with returns a copy in which other's attributes win.
func (v values) with(other values) values {
	merged := make(values, len(v))
	maps.Copy(merged, v)
	maps.Copy(merged, other)
	return merged
}

// known returns a copy in which whatever is unknown is null.
func (v values) known() values {
	known := maps.Clone(v)
	for name, value := range v {
		if !value.IsFullyKnown() {
			known[name] = transform(value, func(_ *tftypes.AttributePath, part tftypes.Value) tftypes.Value {
				if part.IsKnown() {
					return part
				}
				return null(part)
			})
		}
	}
	return known
}

func (v values) isSet(name string) bool {
	value, ok := v[name]
	return ok && !value.IsNull()
}

func (v values) text(name string) string { return primitive[string](v[name]) }
func (v values) flag(name string) bool   { return primitive[bool](v[name]) }

func (v values) textOr(name, fallback string) string { return cmp.Or(v.text(name), fallback) }

func (v values) serverName() string { return v.textOr(names.AttrServer, names.DefaultServer) }

func (v values) integer(name string) int64 {
	number := primitive[big.Float](v[name])
	integer, _ := number.Int64()
	return integer
}

// durationOr reads a duration that a validator has passed.
func (v values) durationOr(name string, fallback time.Duration) time.Duration {
	if duration, err := time.ParseDuration(v.text(name)); err == nil {
		return duration
	}
	return fallback
}

// texts reads a list or set of strings, or one string as a list.
func (v values) texts(name string) []string {
	if text := v.text(name); text != "" {
		return []string{text}
	}
	var texts []string
	for _, element := range elements(v[name]) {
		texts = append(texts, primitive[string](element))
	}
	return texts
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

func text(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func null(like tftypes.Value) tftypes.Value { return tftypes.NewValue(like.Type(), nil) }

func unknown(like tftypes.Value) tftypes.Value {
	return tftypes.NewValue(like.Type(), tftypes.UnknownValue)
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

// isBlank reports whether a value is null, "" or a collection of nothing.
func isBlank(value tftypes.Value) bool {
	switch {
	case !value.IsKnown():
		return false
	case value.IsNull():
		return true
	}
	switch value.Type().(type) {
	case tftypes.List, tftypes.Set:
		return len(elements(value)) == 0
	case tftypes.Map:
		return len(split(value)) == 0
	}
	return value.Type().Is(tftypes.String) && primitive[string](value) == ""
}

// codec converts between values and a model, which has a field for each of a type's own attributes.
type codec[M any] struct {
	// own holds the schema of those attributes.
	own        tfsdk.State
	objectType tftypes.Type
}

func newCodec[M any](own tfsdk.State) codec[M] {
	return codec[M]{own: own, objectType: own.Schema.Type().TerraformType(context.Background())}
}

func (c codec[M]) decode(ctx context.Context, object values) (*M, error) {
	model := new(M)
	c.own.Raw = object.withTexts(verbatim.Strip).join(c.objectType)
	return model, convert.Error(c.own.Get(ctx, model))
}

func (c codec[M]) encode(ctx context.Context, model *M) (values, error) {
	err := convert.Error(c.own.Set(ctx, model))
	return split(c.own.Raw), err
}
