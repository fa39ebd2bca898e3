package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_postgresql_database")
func newDatabaseDataSource() framework.Type[*postgresql.Client] {
	var d databaseDataSource
	return framework.DataSource[*postgresql.Client, databaseDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type databaseDataSource struct{}

type databaseDataSourceModel struct {
	Name             types.String `tfsdk:"name"`
	Owner            types.String `tfsdk:"owner"`
	Encoding         types.String `tfsdk:"encoding"`
	Collate          types.String `tfsdk:"lc_collate"`
	CType            types.String `tfsdk:"lc_ctype"`
	LocaleProvider   types.String `tfsdk:"locale_provider"`
	Locale           types.String `tfsdk:"locale"`
	Tablespace       types.String `tfsdk:"tablespace_name"`
	ConnectionLimit  types.Int64  `tfsdk:"connection_limit"`
	AllowConnections types.Bool   `tfsdk:"allow_connections"`
	IsTemplate       types.Bool   `tfsdk:"is_template"`
	Description      types.String `tfsdk:"description"`
}

func (databaseDataSource) schema() schema.Schema {
	attributes := computedDatabaseAttributes()
	attributes[names.AttrName] = attribute.RequiredString("The database's name.", validName)
	return schema.Schema{
		MarkdownDescription: "A database that exists. The provider need not be able to connect to it.",
		Attributes:          attributes,
	}
}

func (databaseDataSource) read(ctx context.Context, c *postgresql.Client, model *databaseDataSourceModel) error {
	database, err := findDatabase(ctx, c, model.Name.ValueString())
	*model = describeDatabase(database)
	return err
}

func computedDatabaseAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		names.AttrName:        attribute.ComputedString("The database's name."),
		attrOwner:             attribute.ComputedString("The role that owns it."),
		"encoding":            attribute.ComputedString("Its character set."),
		"lc_collate":          attribute.ComputedString("The operating system's locale for sorting."),
		"lc_ctype":            attribute.ComputedString("The operating system's locale for classifying characters."),
		"locale_provider":     attribute.ComputedString("What provides its default collation: `libc`, `icu` or `builtin`."),
		"locale":              attribute.ComputedString("The locale of the `icu` or `builtin` provider."),
		"tablespace_name":     attribute.ComputedString("Its default tablespace."),
		attrConnectionLimit:   attribute.ComputedInt64("How many sessions it may have, or `-1` for any number."),
		"allow_connections":   attribute.ComputedBool("Whether anybody can connect to it."),
		"is_template":         attribute.ComputedBool("Whether any role that may create databases can copy it."),
		names.AttrDescription: attribute.ComputedString("The comment on it, if any."),
	}
}

func describeDatabase(database postgresql.Database) databaseDataSourceModel {
	return databaseDataSourceModel{
		Name:             types.StringValue(database.Name),
		Owner:            types.StringValue(database.Owner),
		Encoding:         types.StringValue(database.Encoding),
		Collate:          types.StringValue(database.Collate),
		CType:            types.StringValue(database.CType),
		LocaleProvider:   types.StringValue(database.LocaleProvider),
		Locale:           convert.StringOrNull(database.Locale),
		Tablespace:       types.StringValue(database.Tablespace),
		ConnectionLimit:  types.Int64Value(database.ConnectionLimit),
		AllowConnections: types.BoolValue(database.AllowConnections),
		IsTemplate:       types.BoolValue(database.IsTemplate),
		Description:      convert.StringOrNull(database.Description),
	}
}
