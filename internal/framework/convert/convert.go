// Package convert maps between the fields of models and plain Go values.
//
// Functions that read a field give the zero value for null and unknown. Those
// named Optional are for servers that do not tell null from empty: they keep the
// prior form, which is null on import.
package convert

import (
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// Known reports whether the values, and all that is inside them, are known.
func Known(values ...attr.Value) bool {
	for _, value := range values {
		var inside []attr.Value
		switch container := value.(type) {
		case collection:
			inside = container.Elements()
		case types.Map:
			inside = mapValues(container.Elements())
		case types.Object:
			inside = mapValues(container.Attributes())
		}
		if value.IsUnknown() || !Known(inside...) {
			return false
		}
	}
	return true
}

func mapValues(byName map[string]attr.Value) []attr.Value {
	values := make([]attr.Value, 0, len(byName))
	for _, value := range byName {
		values = append(values, value)
	}
	return values
}

// Changed returns the planned value if it is set and differs from the prior one, and else nil.
// It suits a client that sends only what is not nil: Changed(prior.Login, plan.Login, types.Bool.ValueBool).
func Changed[V attr.Value, T any](prior, plan V, value func(V) T) *T {
	if plan.IsNull() || plan.IsUnknown() || plan.Equal(prior) {
		return nil
	}
	return new(value(plan))
}

// OptionalString is value, or for "" the prior form of nothing.
func OptionalString(prior types.String, value string) types.String {
	if value == "" && !prior.Equal(types.StringValue("")) {
		return types.StringNull()
	}
	return types.StringValue(value)
}

// StringOrNull is value, or null for "". It is for a field that has no prior form.
func StringOrNull(value string) types.String {
	return OptionalString(types.StringNull(), value)
}

// BoolOr reads a flag of an action, whose schema cannot hold a default.
func BoolOr(flag types.Bool, fallback bool) bool {
	if flag.IsNull() {
		return fallback
	}
	return flag.ValueBool()
}

// OptionalInt64 is value, or null where value is the server's word for unset and the prior is not that too.
func OptionalInt64(prior types.Int64, value, unset int64) types.Int64 {
	if value == unset && !prior.Equal(types.Int64Value(unset)) {
		return types.Int64Null()
	}
	return types.Int64Value(value)
}

// OptionalBool is value, or for false the prior form of it. It is for flags that cannot have a default, as in a set.
func OptionalBool(prior types.Bool, value bool) types.Bool {
	if !value && !prior.Equal(types.BoolValue(false)) {
		return types.BoolNull()
	}
	return types.BoolValue(value)
}

// Duration reads a duration.
func Duration(value semantic.Duration) time.Duration {
	duration, _ := length.Parse(value.ValueString()) // The type has validated it.
	return duration
}

// DurationValue writes a duration as a person would.
func DurationValue(duration time.Duration) semantic.Duration {
	return semantic.New[semantic.Length](FormatDuration(duration))
}

// OptionalDuration is duration, or for zero the prior form of it.
func OptionalDuration(prior semantic.Duration, duration time.Duration) semantic.Duration {
	if duration == 0 && (prior.ValueString() == "" || Duration(prior) != 0) {
		return semantic.Duration{}
	}
	return DurationValue(duration)
}

// FormatDuration gives "168h" where time.Duration gives "168h0m0s".
func FormatDuration(duration time.Duration) string {
	text := strings.Replace(duration.String(), "m0s", "m", 1)
	if duration%time.Hour == 0 {
		return strings.TrimSuffix(text, "0m")
	}
	return text
}

// Difference returns what is in want and not in have, and what is in have and not in want.
func Difference[T comparable](have, want []T) (added, removed []T) {
	return client.Without(want, have), client.Without(have, want)
}
