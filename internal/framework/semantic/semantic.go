// Package semantic has string types with semantic equality: their values are compared by meaning.
package semantic

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/attr/xattr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
)

var (
	_ basetypes.StringTypable                    = Type[Caseless]{}
	_ basetypes.StringValuableWithSemanticEquals = Value[Caseless]{}
	_ xattr.ValidateableAttribute                = Value[Caseless]{}
)

// Rule is an empty struct that says which strings mean the same.
type Rule interface {
	// Canonical returns the one form that all of the same meaning share, or why the text is invalid.
	Canonical(text string) (string, error)
}

// Keyword is a word whose letter case means nothing. Its canonical form is lower case.
type Keyword = Value[Caseless]

// Caseless is the rule of a Keyword.
type Caseless struct{}

// Canonical implements Rule.
func (Caseless) Canonical(text string) (string, error) { return strings.ToLower(text), nil }

// Instant is a time in RFC 3339 whose zone means nothing, which timetypes.RFC3339 does not allow for.
type Instant = Value[Zoneless]

// Zoneless is the rule of an Instant.
type Zoneless struct{}

// Canonical implements Rule.
func (Zoneless) Canonical(text string) (string, error) {
	instant, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	if err != nil {
		return "", fmt.Errorf("%q is not a time in RFC 3339, such as \"2030-01-31T12:00:00Z\"", text)
	}
	return instant.UTC().Format(time.RFC3339Nano), nil
}

// NewKeyword returns a known Keyword.
func NewKeyword(word string) Keyword { return New[Caseless](word) }

// NewInstant returns an Instant in UTC, which is null for the zero time.
func NewInstant(instant time.Time) Instant {
	if instant.IsZero() {
		return Instant{}
	}
	return New[Zoneless](instant.UTC().Format(time.RFC3339Nano))
}

// Time returns an Instant's time, which is zero for null.
func Time(instant Instant) time.Time {
	parsed, _ := time.Parse(time.RFC3339, instant.Canonical())
	return parsed
}

// Value is a string that is compared by a rule. The zero value is null.
type Value[R Rule] struct {
	basetypes.StringValue
}

// New returns a known value.
func New[R Rule](text string) Value[R] {
	return Value[R]{basetypes.NewStringValue(text)}
}

// Canonical returns the value's canonical form: "" if it is null or unknown, and itself if it is invalid.
func (v Value[R]) Canonical() string {
	var rule R
	canonical, err := rule.Canonical(verbatim.Strip(v.ValueString()))
	if err != nil || v.IsNull() || v.IsUnknown() {
		return v.ValueString()
	}
	return canonical
}

// Type implements attr.Value.
func (Value[R]) Type(context.Context) attr.Type { return Type[R]{} }

// Equal compares the text, as attr.Value demands.
func (v Value[R]) Equal(other attr.Value) bool {
	value, ok := other.(Value[R])
	return ok && v.StringValue.Equal(value.StringValue)
}

// StringSemanticEquals compares the meaning.
func (v Value[R]) StringSemanticEquals(_ context.Context, other basetypes.StringValuable) (bool, diag.Diagnostics) {
	value, ok := other.(Value[R])
	return ok && v.Canonical() == value.Canonical(), nil
}

// ValidateAttribute refuses what the rule finds invalid.
func (v Value[R]) ValidateAttribute(
	_ context.Context, req xattr.ValidateAttributeRequest, resp *xattr.ValidateAttributeResponse,
) {
	if v.IsNull() || v.IsUnknown() {
		return
	}
	var rule R
	if _, err := rule.Canonical(verbatim.Strip(v.ValueString())); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid Attribute Value",
			fmt.Sprintf("Attribute %s: %v.", req.Path, err))
	}
}

// Type is the CustomType of an attribute whose values follow a rule.
type Type[R Rule] struct {
	basetypes.StringType
}

func (Type[R]) String() string { return fmt.Sprintf("semantic.Type[%T]", *new(R)) }

// Equal implements attr.Type.
func (Type[R]) Equal(other attr.Type) bool {
	_, ok := other.(Type[R])
	return ok
}

// ValueType implements attr.Type.
func (Type[R]) ValueType(context.Context) attr.Value { return Value[R]{} }

// ValueFromString implements basetypes.StringTypable.
func (Type[R]) ValueFromString(
	_ context.Context, value basetypes.StringValue,
) (basetypes.StringValuable, diag.Diagnostics) {
	return Value[R]{value}, nil
}

// ValueFromTerraform implements attr.Type.
func (t Type[R]) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	value, err := t.StringType.ValueFromTerraform(ctx, raw)
	text, _ := value.(basetypes.StringValue)
	return Value[R]{text}, err
}
