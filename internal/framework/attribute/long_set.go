package attribute

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// LongSetAttribute is a set of strings to Terraform, and a list to the Plugin Framework, whose time for a set grows
// with the square of its size. The two travel alike, so only the schema that package shortcut sends differs.
type LongSetAttribute struct {
	schema.ListAttribute
}

// IsUnordered tells it from a list.
func (LongSetAttribute) IsUnordered() {}

// LongStringSet is StringSet for a resource's attribute that may have thousands of members.
// Its field is a types.List in Terraform's order, as convert.LongSet writes it.
func LongStringSet(description string, validators ...validator.String) LongSetAttribute {
	return LongSetAttribute{schema.ListAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Validators:          []validator.List{listvalidator.NoNullValues(), members(validators)},
	}}
}

// members reports at the attribute itself, since a position in the list is not the one that the user wrote.
type members []validator.String

func (members) Description(context.Context) string { return "each member must be valid" }

func (m members) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (m members) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	for _, element := range req.ConfigValue.Elements() {
		text, _ := element.(types.String)
		for _, check := range m {
			var result validator.StringResponse
			check.ValidateString(ctx, validator.StringRequest{Path: req.Path, Config: req.Config, ConfigValue: text}, &result)
			resp.Diagnostics.Append(result.Diagnostics...)
		}
	}
}
