package postgresql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_postgresql_extensions")
func newExtensionsDataSource() framework.Type[*postgresql.Client] {
	var d extensionsDataSource
	return framework.DataSource[*postgresql.Client, extensionsDataSourceModel]{Schema: d.schema(), Read: d.read}
}

type extensionsDataSource struct{}

type extensionsDataSourceModel struct {
	Database      types.String `tfsdk:"database"`
	InstalledOnly types.Bool   `tfsdk:"installed_only"`
	Names         types.List   `tfsdk:"names"`
	Extensions    types.List   `tfsdk:"extensions"`
}

type availableExtensionModel struct {
	Name             types.String `tfsdk:"name"`
	DefaultVersion   types.String `tfsdk:"default_version"`
	InstalledVersion types.String `tfsdk:"installed_version"`
	Schema           types.String `tfsdk:"schema"`
	Trusted          types.Bool   `tfsdk:"trusted"`
	Description      types.String `tfsdk:"description"`
}

func (extensionsDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The extensions that the server offers, and which of them a database has installed.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database to look in.", validName),
			"installed_only": attribute.OptionalBool("Whether to leave out those that it has not installed. " +
				"Defaults to `false`."),
			attrNames: attribute.Names(),
			"extensions": attribute.ComputedObjects("The extensions, in the order of `names`.", map[string]schema.Attribute{
				names.AttrName:        attribute.ComputedString("The extension's name."),
				"default_version":     attribute.ComputedString("The version that the server installs unless it is told another."),
				"installed_version":   attribute.ComputedString("The version in the database, if it is installed."),
				attrSchema:            attribute.ComputedString("The schema of its objects, if it is installed."),
				"trusted":             attribute.ComputedBool("Whether a role with `CREATE` on the database can install it."),
				names.AttrDescription: attribute.ComputedString("What it says of itself."),
			}),
		},
	}
}

func (extensionsDataSource) read(ctx context.Context, c *postgresql.Client, model *extensionsDataSourceModel) error {
	extensions := client.Filter(c.ListAvailableExtensions(ctx, model.Database.ValueString()),
		func(extension postgresql.AvailableExtension) bool {
			return extension.InstalledVersion != "" || !model.InstalledOnly.ValueBool()
		})
	return convert.SetResults(ctx, extensions, func(extension postgresql.AvailableExtension) string {
		return extension.Name
	}, describeExtension, &model.Names, &model.Extensions)
}

func describeExtension(extension postgresql.AvailableExtension) availableExtensionModel {
	return availableExtensionModel{
		Name:             types.StringValue(extension.Name),
		DefaultVersion:   convert.StringOrNull(extension.DefaultVersion),
		InstalledVersion: convert.StringOrNull(extension.InstalledVersion),
		Schema:           convert.StringOrNull(extension.Schema),
		Trusted:          types.BoolValue(extension.Trusted),
		Description:      convert.StringOrNull(extension.Description),
	}
}
