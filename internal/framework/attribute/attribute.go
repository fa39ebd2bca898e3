// Package attribute makes the attributes that types keep needing. Each function adds the default and the allowed
// values to the description it is given. Those without a default suit data sources, actions and logins too,
// since the Plugin Framework's schemas all take the same interface.
package attribute

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// RequiredString is a string that must be set.
func RequiredString(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Required: true, Validators: validators}
}

// OptionalString is a string that may be null.
func OptionalString(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Optional: true, Validators: validators}
}

// String is a string with a default.
func String(description, fallback string, validators ...validator.String) schema.StringAttribute {
	return WithDefault(OptionalString(description, validators...), fallback)
}

// WithDefault gives any string attribute a default.
func WithDefault(a schema.StringAttribute, fallback string) schema.StringAttribute {
	a.MarkdownDescription += fmt.Sprintf(" Defaults to `%q`.", fallback)
	a.Optional, a.Computed, a.Default = true, true, stringdefault.StaticString(fallback)
	return a
}

// Required makes an optional string attribute one that must be set.
func Required(a schema.StringAttribute) schema.StringAttribute {
	a.Optional, a.Required = false, true
	return a
}

// LeftToServer lets the server choose an optional string attribute that is not set.
func LeftToServer(a schema.StringAttribute) schema.StringAttribute {
	a.Computed = true
	return a
}

// Keyword is an optional choice of words in any letter case. Its field is a semantic.Keyword.
func Keyword(description string, words ...string) schema.StringAttribute {
	a := OptionalString(description+" "+OneOf(words...), stringvalidator.OneOfCaseInsensitive(words...))
	a.CustomType = semantic.Type[semantic.Caseless]{}
	return a
}

// OneOf is the sentence that lists allowed values.
func OneOf(words ...string) string {
	return "One of `" + strings.Join(words, "`, `") + "`."
}

// Duration is an optional length of time such as "90s". Its field is a semantic.Duration.
func Duration(description string, validators ...validator.String) schema.StringAttribute {
	a := OptionalString(description, validators...)
	a.CustomType = semantic.DurationType{}
	return a
}

// Instant is an optional time in RFC 3339. Its field is a semantic.Instant.
func Instant(description string) schema.StringAttribute {
	a := OptionalString(description)
	a.CustomType = semantic.Type[semantic.Zoneless]{}
	return a
}

// Bool is a flag with a default.
func Bool(description string, fallback bool) schema.BoolAttribute {
	return schema.BoolAttribute{
		MarkdownDescription: fmt.Sprintf("%s Defaults to `%t`.", description, fallback),
		Optional:            true,
		Computed:            true,
		Default:             booldefault.StaticBool(fallback),
	}
}

// OptionalBool is a flag that may be null, for an action, whose schema cannot hold a default.
func OptionalBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{MarkdownDescription: description, Optional: true}
}

// Int64 is a number with a default.
func Int64(description string, fallback int64, validators ...validator.Int64) schema.Int64Attribute {
	a := OptionalInt64(fmt.Sprintf("%s Defaults to `%d`.", description, fallback), validators...)
	a.Computed, a.Default = true, int64default.StaticInt64(fallback)
	return a
}

// OptionalInt64 is a number that may be null.
func OptionalInt64(description string, validators ...validator.Int64) schema.Int64Attribute {
	return schema.Int64Attribute{MarkdownDescription: description, Optional: true, Validators: validators}
}

// StringSet is an optional set of strings. The validators apply to each.
func StringSet(description string, validators ...validator.String) schema.SetAttribute {
	return schema.SetAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Validators:          []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(validators...)},
	}
}

// RequiredStringSet is a set of strings that must be set, and may be empty.
func RequiredStringSet(description string, validators ...validator.String) schema.SetAttribute {
	a := StringSet(description, validators...)
	a.Optional, a.Required = false, true
	return a
}

// StringMap is an optional map of strings. The validators apply to each key.
func StringMap(description string, validators ...validator.String) schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Validators:          []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(validators...)},
	}
}
