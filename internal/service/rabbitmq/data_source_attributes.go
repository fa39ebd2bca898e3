package rabbitmq

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

func lookupVhost() schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: optionalVhostDescription,
		Optional:            true,
		Computed:            true,
		Validators:          []validator.String{validName()},
	}
}

// computedSemantic suits a field that a data source shares with its resource.
func computedSemantic[R semantic.Rule](description string) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Computed: true, CustomType: semantic.Type[R]{}}
}

func computedLimit(description string) schema.Int64Attribute {
	return attribute.ComputedInt64(description + " Null or `-1` is no limit.")
}

// listedObjects lists objects that have the attributes of a singular data source, its key computed too.
func listedObjects(attributes map[string]schema.Attribute, key ...string) schema.ListNestedAttribute {
	for _, name := range key {
		attributes[name] = attribute.ComputedString("Its `" + name + "`.")
	}
	return attribute.ComputedObjects("Their settings, in the order of `names`.", attributes)
}
