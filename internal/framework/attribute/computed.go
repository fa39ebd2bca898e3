package attribute

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// NamePrefix is the name_prefix of a plural data source. Its field goes to convert.WithPrefix.
func NamePrefix() schema.Attribute {
	return OptionalString("Returns only those whose name starts with this.")
}

// Names is the names of a plural data source.
func Names() schema.ListAttribute {
	return ComputedStringList("Their names, sorted.")
}

// ComputedString is a computed string.
func ComputedString(description string) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Computed: true}
}

// ComputedBool is a computed flag.
func ComputedBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{MarkdownDescription: description, Computed: true}
}

// ComputedInt64 is a computed number.
func ComputedInt64(description string) schema.Int64Attribute {
	return schema.Int64Attribute{MarkdownDescription: description, Computed: true}
}

// ComputedStringList is a computed list of strings.
func ComputedStringList(description string) schema.ListAttribute {
	return schema.ListAttribute{MarkdownDescription: description, Computed: true, ElementType: types.StringType}
}

// ComputedStringSet is a computed set of strings.
func ComputedStringSet(description string) schema.SetAttribute {
	return schema.SetAttribute{MarkdownDescription: description, Computed: true, ElementType: types.StringType}
}

// ComputedObjects is a computed list of nested objects.
func ComputedObjects(description string, attributes map[string]schema.Attribute) schema.ListNestedAttribute {
	nested := schema.NestedAttributeObject{Attributes: attributes}
	return schema.ListNestedAttribute{MarkdownDescription: description, Computed: true, NestedObject: nested}
}
