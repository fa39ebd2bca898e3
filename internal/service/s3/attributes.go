package s3

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

func bucketAttribute(description string) schema.StringAttribute {
	return attribute.RequiredString(description, attribute.Check(s3.CheckBucketName))
}

func keyAttribute() schema.StringAttribute {
	return attribute.RequiredString("The object's key, of up to 1024 bytes. It has no backslash, and none of its "+
		"parts between slashes is empty, `.` or `..`.", attribute.Check(s3.CheckKey))
}

func tagsAttribute(description string, most int) schema.MapAttribute {
	description += fmt.Sprintf(" Up to %d, of ASCII letters, digits, spaces and `+-=._:/@`.", most)
	tags := attribute.StringMap(description, attribute.Check(s3.CheckTagKey))
	tags.Validators = append(tags.Validators,
		mapvalidator.SizeAtMost(most), mapvalidator.ValueStringsAre(attribute.Check(s3.CheckTagValue)))
	return tags
}

// countAttribute is a number of days, years or versions.
func countAttribute(description string) schema.Int64Attribute {
	return attribute.OptionalInt64(description, int64validator.Between(1, math.MaxInt32))
}

func computedMap(description string) schema.MapAttribute {
	return schema.MapAttribute{MarkdownDescription: description, Computed: true, ElementType: types.StringType}
}

// ruleBlock is the rules of a document that has at least one.
func ruleBlock(description string, most int, attributes map[string]schema.Attribute) map[string]schema.Block {
	return map[string]schema.Block{attrRule: schema.ListNestedBlock{
		MarkdownDescription: fmt.Sprintf("%s Write from 1 to %d.", description, most),
		Validators:          []validator.List{listvalidator.IsRequired(), listvalidator.SizeBetween(1, most)},
		NestedObject:        schema.NestedBlockObject{Attributes: attributes},
	}}
}

// flattenRules writes a list of blocks. flatten gets the model that had the same place, for its forms of nothing.
func flattenRules[R, M any](ctx context.Context, field *types.List, rules []R, flatten func(R, *M)) error {
	models, err := convert.Objects[M](ctx, *field)
	if err != nil {
		return err
	}
	models = append(models, make([]M, len(rules))...)[:len(rules)]
	for i, rule := range rules {
		flatten(rule, &models[i])
	}
	return convert.SetObjectList(ctx, field, models)
}

// optionalCount is null for zero, which no count allows.
func optionalCount(count int64) types.Int64 {
	return convert.OptionalInt64(types.Int64Null(), count, 0)
}

func timeValue(instant time.Time) types.String {
	if instant.IsZero() {
		return types.StringNull()
	}
	return types.StringValue(instant.UTC().Format(time.RFC3339))
}

func inBucket(name types.String) []hold.Path { return []hold.Path{{typeBucket, name.ValueString()}} }
