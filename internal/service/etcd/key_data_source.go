package etcd

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @DataSource("datatier_etcd_key")
func newKeyDataSource() framework.Type[*etcd.Client] {
	var d keyDataSource
	return framework.DataSource[*etcd.Client, keyDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type keyDataSource struct{}

type keyDataSourceModel struct {
	Key            types.String `tfsdk:"key"`
	Value          types.String `tfsdk:"value"`
	ValueBase64    types.String `tfsdk:"value_base64"`
	Lease          types.String `tfsdk:"lease"`
	Version        types.Int64  `tfsdk:"version"`
	CreateRevision types.Int64  `tfsdk:"create_revision"`
	ModRevision    types.Int64  `tfsdk:"mod_revision"`
}

func (keyDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads one key into state, and fails if it does not exist. " +
			"For a key that may be absent, use `datatier_etcd_keys`.",
		Attributes: keyAttributes(attribute.RequiredString("The key.", stringvalidator.LengthAtLeast(1))),
	}
}

func (keyDataSource) read(ctx context.Context, c *etcd.Client, model *keyDataSourceModel) error {
	key, err := findKey(ctx, c, model.Key.ValueString())
	*model = describeKey(key)
	return err
}

func keyAttributes(key schema.Attribute) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		attrKey:         key,
		attrValue:       attribute.ComputedString("The value, or null if it is not text."),
		attrValueBase64: attribute.ComputedString("The value in base64."),
		"lease": attribute.ComputedString("The ID of the key's lease in hexadecimal, " +
			"or null if the key does not expire."),
		names.AttrVersion: attribute.ComputedInt64("How many times the key has been written since it was created."),
		"create_revision": attribute.ComputedInt64("The cluster's revision when the key was created."),
		"mod_revision":    attribute.ComputedInt64("The cluster's revision when the key was last written."),
	}
}

func describeKey(key etcd.Key) keyDataSourceModel {
	model := keyDataSourceModel{
		Key:            types.StringValue(printable(key.Name)),
		ValueBase64:    types.StringValue(convert.EncodeBase64("", key.Value)),
		Version:        types.Int64Value(key.Version),
		CreateRevision: types.Int64Value(key.CreateRevision),
		ModRevision:    types.Int64Value(key.ModRevision),
	}
	if convert.IsText(key.Value) {
		model.Value = types.StringValue(key.Value)
	}
	if key.Lease != 0 {
		model.Lease = hexID(key.Lease)
	}
	return model
}
