package mongodb

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_mongodb_databases")
func newDatabasesDataSource() framework.Type[*mongodb.Client] {
	var d databasesDataSource
	return framework.DataSource[*mongodb.Client, databasesDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type databasesDataSource struct{}

type databasesDataSourceModel struct {
	NamePrefix types.String `tfsdk:"name_prefix"`
	Names      types.List   `tfsdk:"names"`
}

func (databasesDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Lists the databases that hold a collection, apart from `admin`, `config` and `local`. " +
			"Without the action `listDatabases`, a login sees those in which it has a right.",
		Attributes: map[string]schema.Attribute{names.AttrNamePrefix: attribute.NamePrefix(), attrNames: attribute.Names()},
	}
}

func (databasesDataSource) read(ctx context.Context, c *mongodb.Client, model *databasesDataSourceModel) error {
	databases, err := client.Collect(convert.WithPrefix(c.ListDatabases(ctx), func(name string) string { return name },
		model.NamePrefix))
	slices.Sort(databases)
	model.Names = convert.List(databases)
	return err
}
