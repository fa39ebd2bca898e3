package attribute

import "github.com/hashicorp/terraform-plugin-framework/resource/schema"

// Append adds a sentence to the description of a top-level attribute or block.
func Append(to schema.Schema, name, sentence string) {
	sentence = " " + sentence
	switch a := to.Attributes[name].(type) {
	case schema.StringAttribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	case schema.BoolAttribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	case schema.Int64Attribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	case schema.Float64Attribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	case schema.ListAttribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	case schema.SetAttribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	case schema.MapAttribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	case schema.ListNestedAttribute:
		a.MarkdownDescription += sentence
		to.Attributes[name] = a
	}
	switch b := to.Blocks[name].(type) {
	case schema.ListNestedBlock:
		b.MarkdownDescription += sentence
		to.Blocks[name] = b
	case schema.SingleNestedBlock:
		b.MarkdownDescription += sentence
		to.Blocks[name] = b
	}
}
