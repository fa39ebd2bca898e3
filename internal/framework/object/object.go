// Package object holds the attributes of a configuration, a plan or a state by name.
// It is the frame's one way to Terraform's raw values, so that a model needs
// fields only for what is particular to its type.
package object

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
)

// Value is one attribute's raw value.
type Value = tftypes.Value

// Object maps attribute names to values. One that is absent, null or unknown reads as its zero value.
type Object map[string]Value

// From splits a raw object. It returns nil for one that is null or unknown.
func From(raw tftypes.Value) Object {
	var attributes map[string]tftypes.Value
	if raw.IsNull() || raw.As(&attributes) != nil {
		return nil
	}
	return maps.Clone(attributes)
}

// Raw joins the attributes that objectType has. Those that o lacks are null.
func (o Object) Raw(objectType tftypes.Type) tftypes.Value {
	wanted, _ := objectType.(tftypes.Object)
	attributes := make(map[string]tftypes.Value, len(wanted.AttributeTypes))
	for name, attributeType := range wanted.AttributeTypes {
		value, ok := o[name]
		if !ok {
			value = tftypes.NewValue(attributeType, nil)
		}
		attributes[name] = value
	}
	return tftypes.NewValue(objectType, attributes)
}

// With returns a copy in which other's attributes win.
func (o Object) With(other Object) Object {
	merged := make(Object, len(o))
	maps.Copy(merged, o)
	maps.Copy(merged, other)
	return merged
}

// UnknownAsNull returns a copy in which whatever is unknown, at any depth, is null.
func (o Object) UnknownAsNull() Object {
	known := maps.Clone(o)
	for name, value := range o {
		if !value.IsFullyKnown() {
			known[name] = transform(value, func(_ *tftypes.AttributePath, part tftypes.Value) tftypes.Value {
				if part.IsKnown() {
					return part
				}
				return tftypes.NewValue(part.Type(), nil)
			})
		}
	}
	return known
}

// UnknownFrom returns a copy in which each attribute that is not wholly known has other's value.
func (o Object) UnknownFrom(other Object) Object {
	known := maps.Clone(o)
	for name, value := range o {
		if !value.IsFullyKnown() {
			known[name] = other[name]
		}
	}
	return known
}

// Names returns the attributes' names, sorted.
func (o Object) Names() []string { return slices.Sorted(maps.Keys(o)) }

// IsSet reports whether an attribute is not null. It may be unknown.
func (o Object) IsSet(name string) bool {
	value, ok := o[name]
	return ok && !value.IsNull()
}

// IsKnown reports whether the attributes, and all that is inside them, are known.
func (o Object) IsKnown(names ...string) bool {
	for _, name := range names {
		if value, ok := o[name]; ok && !value.IsFullyKnown() {
			return false
		}
	}
	return true
}

// IsBlank reports whether an attribute is null, "" or an empty collection.
func (o Object) IsBlank(name string) bool {
	value := o[name]
	switch {
	case !o.IsSet(name):
		return true
	case !value.IsKnown():
		return false
	}
	switch value.Type().(type) {
	case tftypes.List, tftypes.Set:
		return len(elements(value)) == 0
	case tftypes.Map:
		return len(From(value)) == 0
	}
	return value.Type().Is(tftypes.String) && o.String(name) == ""
}

// Same reports whether an attribute is known and equal in both objects.
func (o Object) Same(other Object, name string) bool { return same(o[name], other[name]) }

// Equal reports whether all attributes are known and equal in both objects.
func (o Object) Equal(other Object) bool { return maps.EqualFunc(o, other, same) }

// Digest is a short hash of an attribute. Private state holds these, so the method must not change.
func (o Object) Digest(name string) string {
	sum := sha256.Sum256([]byte(o[name].String()))
	return hex.EncodeToString(sum[:16])
}

// Show writes an attribute for a message. It is empty for one that is not a string, number or flag, or a list of strings.
func (o Object) Show(name string) string {
	switch kind := o[name].Type(); {
	case !o.IsSet(name):
		return "nothing"
	case kind.Is(tftypes.String):
		return strconv.Quote(o.String(name))
	case kind.Is(tftypes.Bool):
		return strconv.FormatBool(o.Bool(name))
	case kind.Is(tftypes.Number):
		number := primitive[big.Float](o[name])
		return number.Text('f', -1)
	case kind.Equal(tftypes.Set{ElementType: tftypes.String}), kind.Equal(tftypes.List{ElementType: tftypes.String}):
		return fmt.Sprintf("%q", o.Strings(name))
	}
	return ""
}

// String reads a string.
func (o Object) String(name string) string { return primitive[string](o[name]) }

// StringOr reads a string, or gives fallback for an empty one.
func (o Object) StringOr(name, fallback string) string { return cmp.Or(o.String(name), fallback) }

// Bool reads a flag.
func (o Object) Bool(name string) bool { return primitive[bool](o[name]) }

// Int64 reads a whole number.
func (o Object) Int64(name string) int64 {
	number := primitive[big.Float](o[name])
	integer, _ := number.Int64()
	return integer
}

// DurationOr reads a duration that a validator has passed.
func (o Object) DurationOr(name string, fallback time.Duration) time.Duration {
	if duration, err := length.Parse(o.String(name)); err == nil {
		return duration
	}
	return fallback
}

// Strings reads a list or set of strings, or one string as a list.
func (o Object) Strings(name string) []string {
	if text := o.String(name); text != "" {
		return []string{text}
	}
	var texts []string
	for _, element := range elements(o[name]) {
		texts = append(texts, primitive[string](element))
	}
	return texts
}

// Block reads a single nested block, which is nil if absent.
func (o Object) Block(name string) Object { return From(o[name]) }

// Blocks reads a repeatable block. An unknown one is nil.
func (o Object) Blocks(name string) []Object {
	var blocks []Object
	for _, element := range elements(o[name]) {
		blocks = append(blocks, From(element))
	}
	return blocks
}

// SetString sets a string.
func (o Object) SetString(name, text string) { o[name] = tftypes.NewValue(tftypes.String, text) }

// SetBool sets a flag.
func (o Object) SetBool(name string, flag bool) { o[name] = tftypes.NewValue(tftypes.Bool, flag) }

// SetStrings sets a collection of strings. It is a list, unless the attribute is there as a set.
func (o Object) SetStrings(name string, texts []string) {
	values := make([]tftypes.Value, len(texts))
	for i, text := range texts {
		values[i] = tftypes.NewValue(tftypes.String, text)
	}
	collection := o[name].Type()
	if collection == nil {
		collection = tftypes.List{ElementType: tftypes.String}
	}
	o[name] = tftypes.NewValue(collection, values)
}

// SetNull makes an attribute that is there null.
func (o Object) SetNull(name string) { o[name] = tftypes.NewValue(o[name].Type(), nil) }

// SetUnknown makes an attribute that is there unknown.
func (o Object) SetUnknown(name string) {
	o[name] = tftypes.NewValue(o[name].Type(), tftypes.UnknownValue)
}
