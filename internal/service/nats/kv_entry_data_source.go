package nats

import (
	"context"
	"encoding/base64"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @DataSource("datatier_nats_kv_entry")
func newKVEntryDataSource() framework.Type[*nats.Client] {
	var d kvEntryDataSource
	return framework.DataSource[*nats.Client, kvEntryDataSourceModel]{
		Schema: d.schema(),
		Read:   d.read,
	}
}

type kvEntryDataSource struct{}

type kvEntryDataSourceModel struct {
	Bucket      types.String `tfsdk:"bucket"`
	Key         types.String `tfsdk:"key"`
	Value       types.String `tfsdk:"value"`
	ValueBase64 types.String `tfsdk:"value_base64"`
	Revision    types.Int64  `tfsdk:"revision"`
}

func (kvEntryDataSource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The present value of one key, which is then kept in state. " +
			"A key that is absent, deleted or expired is an error.",
		Attributes: map[string]schema.Attribute{
			attrBucket:     attribute.RequiredString("The bucket that holds it.", validBucket()),
			attrKey:        attribute.RequiredString("The key.", attribute.Check(nats.CheckKey)),
			attrValue:      attribute.ComputedString("The value, or null if it is not text."),
			"value_base64": attribute.ComputedString("The value in base64."),
			attrRevision:   attribute.ComputedInt64("The number of the bucket's write that set this value."),
		},
	}
}

func (kvEntryDataSource) read(ctx context.Context, c *nats.Client, m *kvEntryDataSourceModel) error {
	entry, err := findEntryByKey(ctx, c, m.Bucket.ValueString(), m.Key.ValueString())
	if convert.IsText(string(entry.Value)) {
		m.Value = types.StringValue(string(entry.Value))
	}
	m.ValueBase64 = types.StringValue(base64.StdEncoding.EncodeToString(entry.Value))
	m.Revision = types.Int64Value(entry.Revision)
	return err
}
