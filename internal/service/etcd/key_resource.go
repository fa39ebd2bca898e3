package etcd

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @Resource("datatier_etcd_key")
func newKeyResource() framework.Type[*etcd.Client] {
	var r keyResource
	return framework.Resource[*etcd.Client, keyResourceModel, foundKey]{
		Schema: r.schema(),
		Key:    []string{attrKey},
		Secrets: []framework.Secret[foundKey]{{
			Name:        attrValue,
			Description: "The value as text. With no form of it set, the value is empty.",
			Public:      true,
			Stored:      storedValue,
		}},
		Validate:    r.validate,
		Find:        r.find,
		Flatten:     flattenKey,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		ListFilters: []framework.ListFilter{{Name: attrPrefix, Description: "Lists only the keys that start with this."}},
		List:        r.list,
	}
}

type keyResource struct{}

type keyResourceModel struct {
	Key          types.String `tfsdk:"key"`
	Value        types.String `tfsdk:"value"`
	ValueBase64  types.String `tfsdk:"value_base64"`
	ValueVersion types.Int64  `tfsdk:"value_wo_version"`
	IgnoreDrift  types.Bool   `tfsdk:"ignore_value_drift"`
}

func (m *keyResourceModel) isWriteOnly() bool { return !m.ValueVersion.IsNull() }

// foundKey is a key, and whether state may not hold its value.
type foundKey struct {
	etcd.Key
	writeOnly bool
}

func (keyResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One key and its value. A lease that an application has put on the key is kept when the value changes.\n\n" +
			"An import reads the value into state, a secret one too; use `adopt_existing` with `value_wo` for those. " +
			"It fills in `value_base64` for binary data. " +
			"Going from one form to another with the same bytes writes nothing.",
		Attributes: map[string]schema.Attribute{
			attrKey:         attribute.RequiredString("The key, such as `/shop/mode`.", stringvalidator.LengthAtLeast(1)),
			attrValueBase64: attribute.OptionalString("The value in base64, for bytes that are not text.", attribute.Check(convert.CheckBase64)),
			// The base type would add these two, but keep them out of the model.
			"value_wo_version":   attribute.OptionalInt64("Change it to send `value_wo` again. Its first value after an import is only recorded."),
			"ignore_value_drift": attribute.Bool("Whether to leave alone a value that something else has written. Otherwise that is drift.", false),
		},
	}
}

func (keyResource) validate(_ context.Context, config *keyResourceModel) error {
	if convert.Known(config.Value, config.ValueBase64) && !config.Value.IsNull() && !config.ValueBase64.IsNull() {
		return framework.AttributeErrorf(attrValueBase64, "set only one of value, value_base64 and value_wo")
	}
	return nil
}

func (keyResource) find(ctx context.Context, c *etcd.Client, model *keyResourceModel) (foundKey, error) {
	key, err := findKey(ctx, c, model.Key.ValueString())
	return foundKey{key, model.isWriteOnly()}, err
}

func (keyResource) create(ctx context.Context, c *etcd.Client, plan *keyResourceModel) error {
	return c.CreateKey(ctx, plan.Key.ValueString(), expandValue(plan))
}

func (keyResource) update(ctx context.Context, c *etcd.Client, prior, plan *keyResourceModel) error {
	// Leaving an imported value_base64 behind is no reason to send a write-only value.
	if plan.isWriteOnly() && plan.Value.Equal(prior.Value) {
		return nil
	}
	return c.SetKey(ctx, plan.Key.ValueString(), expandValue(plan))
}

func (keyResource) delete(ctx context.Context, c *etcd.Client, state *keyResourceModel) error {
	return c.DeleteKey(ctx, state.Key.ValueString())
}

func (keyResource) list(ctx context.Context, c *etcd.Client, filter framework.Filter) client.Listing[foundKey] {
	return func(yield func(foundKey, error) bool) {
		for key, err := range c.Keys(ctx, filter[attrPrefix]) {
			if !convert.IsText(key.Name) {
				framework.Warn(ctx, "etcd Key Left Out", "The name %s is not text that Terraform can hold.", printable(key.Name))
			} else if !yield(foundKey{Key: key}, err) {
				return
			}
		}
	}
}

// storedValue finds drift in a write-only value by its revision, which tells a guesser nothing.
func storedValue(key foundKey) framework.StoredSecret {
	return framework.StoredSecret{Hash: strconv.FormatInt(key.ModRevision, 10), Salted: true, Hidden: !key.writeOnly}
}

func expandValue(model *keyResourceModel) string {
	if !model.ValueBase64.IsNull() {
		return convert.DecodeBase64(model.ValueBase64.ValueString())
	}
	return model.Value.ValueString()
}

func flattenKey(_ context.Context, key foundKey, model *keyResourceModel) error {
	model.Key = types.StringValue(key.Name)
	formless := model.Value.IsNull() && model.ValueBase64.IsNull()
	switch {
	case model.isWriteOnly() || model.IgnoreDrift.ValueBool():
	case !model.ValueBase64.IsNull() || !convert.IsText(key.Value):
		model.Value, model.ValueBase64 = types.StringNull(), types.StringValue(convert.EncodeBase64(model.ValueBase64.ValueString(), key.Value))
	case !formless || key.Value != "":
		model.Value = types.StringValue(key.Value)
	}
	return nil
}
