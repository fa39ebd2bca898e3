package postgresql

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

func filterList(description string, validators ...validator.String) schema.ListAttribute {
	return schema.ListAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Validators:          []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(validators...)},
	}
}

// anyOfList is a filterList that a result must match one element of. Only leaving it out lets all through.
func anyOfList(description string, validators ...validator.String) schema.ListAttribute {
	list := filterList(description+" It cannot be empty.", validators...)
	list.Validators = append(list.Validators, listvalidator.SizeAtLeast(1))
	return list
}

// prefixModel is what the data sources of the server's own roles and databases share.
type prefixModel struct {
	NamePrefix     types.String `tfsdk:"name_prefix"`
	IncludeBuiltIn types.Bool   `tfsdk:"include_built_in"`
	Names          types.List   `tfsdk:"names"`
}

func withPrefix(builtIn string, attributes map[string]schema.Attribute) map[string]schema.Attribute {
	attributes[names.AttrNamePrefix] = attribute.NamePrefix()
	attributes["include_built_in"] = attribute.OptionalBool(
		"Whether to return those that the server starts with too: " + builtIn + ". Defaults to `false`.")
	attributes[attrNames] = attribute.Names()
	return attributes
}

func (m prefixModel) wants(name string, builtIn bool) bool {
	return strings.HasPrefix(name, m.NamePrefix.ValueString()) && (!builtIn || m.IncludeBuiltIn.ValueBool())
}

// selectionModel is what the data sources of a database's schemas, tables and sequences share.
type selectionModel struct {
	Database             types.String `tfsdk:"database"`
	LikeAny              types.List   `tfsdk:"like_any_patterns"`
	LikeAll              types.List   `tfsdk:"like_all_patterns"`
	NotLikeAll           types.List   `tfsdk:"not_like_all_patterns"`
	Regexp               types.String `tfsdk:"regex_pattern"`
	IncludeSystemSchemas types.Bool   `tfsdk:"include_system_schemas"`
	Names                types.List   `tfsdk:"names"`
}

func withSelection(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	attributes[names.AttrDatabase] = attribute.RequiredString("The database to look in.", validName)
	attributes["like_any_patterns"] = anyOfList(
		"Returns only those whose name matches one of these `LIKE` patterns, such as `audit_%`.")
	attributes["like_all_patterns"] = filterList("Returns only those whose name matches all of these `LIKE` patterns.")
	attributes["not_like_all_patterns"] = filterList(
		"Returns only those whose name matches none of these `LIKE` patterns.")
	attributes["regex_pattern"] = attribute.OptionalString(
		"Returns only those whose name matches this regular expression, as the server's `~` reads it.")
	attributes["include_system_schemas"] = attribute.OptionalBool(
		"Whether to include `pg_catalog`, `information_schema` and the server's other schemas. Defaults to `false`.")
	return attributes
}

func (m selectionModel) expand(schemas []string) postgresql.Selection {
	return postgresql.Selection{
		Schemas: schemas,
		LikeAny: convert.Strings(m.LikeAny),
		LikeAll: convert.Strings(m.LikeAll),
		NotLike: convert.Strings(m.NotLikeAll),
		Regexp:  m.Regexp.ValueString(),
		System:  m.IncludeSystemSchemas.ValueBool(),
	}
}
