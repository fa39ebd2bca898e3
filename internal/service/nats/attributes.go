package nats

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/length"
)

const nameRule = "It cannot contain white space, `.`, `*`, `>` or slashes."

func validName() validator.String    { return attribute.Check(nats.CheckName) }
func validBucket() validator.String  { return attribute.Check(nats.CheckBucket) }
func validSubject() validator.String { return attribute.Check(nats.CheckSubject) }
func validLiteral() validator.String { return attribute.Check(nats.CheckLiteralSubject) }

func descriptionAttribute() schema.StringAttribute {
	return attribute.OptionalString("What it is for, in up to 4096 bytes.",
		stringvalidator.LengthAtMost(maxDescriptionBytes))
}

func metadataAttribute() schema.MapAttribute {
	return attribute.StringMap("Free-form labels. Keys that start with `_nats.` are the server's, and are "+
		"neither shown nor changed.",
		attribute.Check(func(key string) error {
			if strings.HasPrefix(key, nats.ReservedMetadataPrefix) {
				return fmt.Errorf("keys that start with %q are the server's", nats.ReservedMetadataPrefix)
			}
			return nil
		}))
}

// limitAttribute refuses 0, which the server would take for no limit.
func limitAttribute(description string, validators ...validator.Int64) schema.Int64Attribute {
	validators = append(validators, int64validator.AtLeast(nats.Unlimited), int64validator.NoneOf(0))
	return attribute.Int64(description+" `-1` means no limit.", nats.Unlimited, validators...)
}

func sizeAttribute(description string) schema.Int64Attribute {
	return limitAttribute(description, int64validator.AtMost(math.MaxInt32))
}

func choiceAttribute(description, fallback string, others ...string) schema.StringAttribute {
	return attribute.WithDefault(attribute.Keyword(description, append([]string{fallback}, others...)...), fallback)
}

// atLeast refuses a shorter duration.
func atLeast(shortest time.Duration) validator.String {
	return attribute.Check(func(value string) error {
		if duration, err := length.Parse(value); err == nil && duration < shortest {
			return fmt.Errorf("it must be at least %s", convert.FormatDuration(shortest))
		}
		return nil
	})
}

// offOrAtLeast is atLeast for a duration that zero turns off.
func offOrAtLeast(shortest time.Duration) validator.String {
	return attribute.Check(func(value string) error {
		if duration, err := length.Parse(value); err == nil && duration != 0 && duration < shortest {
			return fmt.Errorf("it must be zero or at least %s", convert.FormatDuration(shortest))
		}
		return nil
	})
}
