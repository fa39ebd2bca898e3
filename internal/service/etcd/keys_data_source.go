package etcd

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @DataSource("datatier_etcd_keys")
func newKeysDataSource() framework.Type[*etcd.Client] {
	var d keysDataSource
	return framework.DataSource[*etcd.Client, keysDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type keysDataSource struct{}

type keysDataSourceModel struct {
	Prefix types.String `tfsdk:"prefix"`
	Names  types.List   `tfsdk:"names"`
	Keys   types.List   `tfsdk:"keys"`
}

func (keysDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads the keys under a prefix into state, all as of one revision.",
		Attributes: map[string]schema.Attribute{
			attrPrefix: attribute.RequiredString("What the keys start with. `\"\"` reads every key in the cluster."),
			"names":    attribute.ComputedStringList("The keys in full, sorted."),
			attrKeys: attribute.ComputedObjects("The keys with their values, in the order of `names`.",
				keyAttributes(attribute.ComputedString("The key in full. One that is not text is quoted and escaped."))),
		},
	}
}

func (keysDataSource) read(ctx context.Context, c *etcd.Client, model *keysDataSourceModel) error {
	var (
		keyNames []string
		keys     []keyDataSourceModel
	)
	for key, err := range c.ListKeys(ctx, model.Prefix.ValueString()) {
		if err != nil {
			return err
		}
		keyNames, keys = append(keyNames, printable(key.Name)), append(keys, describeKey(key))
	}
	model.Names = convert.List(keyNames)
	return convert.SetComputedObjects(ctx, &model.Keys, keys)
}
