package mongodb

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mongodb_collections")
func newCollectionsDataSource() framework.Type[*mongodb.Client] {
	var d collectionsDataSource
	return framework.DataSource[*mongodb.Client, collectionsDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type collectionsDataSource struct{}

type collectionsDataSourceModel struct {
	Database    types.String `tfsdk:"database"`
	NamePrefix  types.String `tfsdk:"name_prefix"`
	Names       types.List   `tfsdk:"names"`
	Collections types.List   `tfsdk:"collections"`
}

type listedCollectionModel struct {
	Name types.String `tfsdk:"name"`
	Type types.String `tfsdk:"type"`
}

func (collectionsDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Lists the collections and views of a database, apart from the system's. " +
			"A database that does not exist has none. " +
			"It needs the action `listCollections`.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase:   attribute.RequiredString("The database.", validDatabase),
			names.AttrNamePrefix: attribute.NamePrefix(),
			attrNames:            attribute.Names(),
			"collections": attribute.ComputedObjects("Each of them, in the order of `names`.", map[string]schema.Attribute{
				names.AttrName: attribute.ComputedString("Its name."),
				"type":         attribute.ComputedString(attribute.OneOf("collection", "timeseries", "view")),
			}),
		},
	}
}

func (collectionsDataSource) read(ctx context.Context, c *mongodb.Client, model *collectionsDataSourceModel) error {
	name := func(listed mongodb.NamespaceType) string { return listed.Name }
	describe := func(listed mongodb.NamespaceType) listedCollectionModel {
		return listedCollectionModel{Name: types.StringValue(listed.Name), Type: types.StringValue(listed.Type)}
	}
	collections := convert.WithPrefix(c.ListNamespaceTypes(ctx, model.Database.ValueString()), name, model.NamePrefix)
	return convert.SetResults(ctx, collections, name, describe, &model.Names, &model.Collections)
}
