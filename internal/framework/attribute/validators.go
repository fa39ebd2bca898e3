package attribute

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
)

// Check makes a validator of a function, typically a client's rule for names.
// The value is not shown unless the error quotes it, so this suits secrets too.
func Check(check func(value string) error) validator.String {
	return stringCheck(check)
}

// CheckOpaque is Check for an attribute that its type lists as Opaque. check sees the text without its mark.
func CheckOpaque(check func(value string) error) validator.String {
	return Check(func(value string) error { return check(verbatim.Strip(value)) })
}

// PositiveDuration refuses a duration of zero or less.
func PositiveDuration() validator.String {
	return Check(func(value string) error {
		if duration, err := length.Parse(value); err == nil && duration <= 0 {
			return errors.New("it must be longer than zero")
		}
		return nil
	})
}

type stringCheck func(string) error

func (stringCheck) Description(context.Context) string { return "must be valid" }

func (c stringCheck) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c stringCheck) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := c(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid Attribute Value",
			fmt.Sprintf("Attribute %s: %v.", req.Path, err))
	}
}
