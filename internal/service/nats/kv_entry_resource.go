package nats

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// @Resource("datatier_nats_kv_entry")
func newKVEntryResource() framework.Type[*nats.Client] {
	var r kvEntryResource
	return framework.Resource[*nats.Client, kvEntryResourceModel, foundEntry]{
		Schema: r.schema(),
		Key:    []string{attrBucket, attrKey},
		Secrets: []framework.Secret[foundEntry]{{
			Name:        attrValue,
			Description: "The value as text. With no form of it set, the value is empty.",
			Public:      true,
			Stored:      storedValue,
		}},
		Validate:    r.validate,
		CheckPlan:   r.checkPlan,
		Find:        r.find,
		Flatten:     flattenKVEntry,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: []framework.ListFilter{{Name: attrBucket, Description: "Lists only this bucket's."}},
	}
}

type kvEntryResource struct{}

type kvEntryResourceModel struct {
	Bucket       types.String `tfsdk:"bucket"`
	Key          types.String `tfsdk:"key"`
	Value        types.String `tfsdk:"value"`
	ValueBase64  types.String `tfsdk:"value_base64"`
	ValueVersion types.Int64  `tfsdk:"value_wo_version"`
	IgnoreDrift  types.Bool   `tfsdk:"ignore_value_drift"`
	Revision     types.Int64  `tfsdk:"revision"`
}

// foundEntry says whether state lacks the value, so that only the revision can show drift.
type foundEntry struct {
	nats.Entry
	writeOnly bool
}

func (kvEntryResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One key of a key-value bucket.\n\n" +
			"Destroying it deletes the key and keeps its history. In a bucket with a `ttl` the key expires, and the next apply writes it again.\n\n" +
			"An import reads the value into state, a secret one too; use `adopt_existing` with `value_wo` for those. " +
			"It fills in `value_base64` for binary data. A value that the key has already is never written again.",
		Attributes: map[string]schema.Attribute{
			attrBucket:     attribute.RequiredString("The bucket that holds it.", validBucket()),
			attrKey:        attribute.RequiredString("The key: letters, digits, `-`, `/`, `_` and `=`, in parts joined by dots.", attribute.Check(nats.CheckKey)),
			"value_base64": attribute.OptionalString("The value in base64, for bytes that are not text.", attribute.Check(convert.CheckBase64)),
			"revision":     schema.Int64Attribute{MarkdownDescription: "The number of the bucket's write that set the present value.", Computed: true},
			// The base type would add these two, but keep them out of the model.
			"value_wo_version":   attribute.OptionalInt64("Change it to send `value_wo` again. Its first value after an import or a move is only recorded."),
			"ignore_value_drift": attribute.Bool("Whether to leave alone a value that something else has written. Otherwise that is drift.", false),
		},
	}
}

func (kvEntryResource) validate(_ context.Context, m *kvEntryResourceModel) error {
	both := convert.Known(m.Value, m.ValueBase64) && !m.Value.IsNull() && !m.ValueBase64.IsNull()
	return firstBroken(rule{both, "value_base64", "cannot go with value or value_wo"})
}

// checkPlan expects a new revision also where only a write-only value has drifted, which changes no argument.
func (kvEntryResource) checkPlan(_ context.Context, _ *nats.Client, _, plan *kvEntryResourceModel) error {
	if plan != nil {
		plan.Revision = types.Int64Unknown()
	}
	return nil
}

func (kvEntryResource) find(ctx context.Context, c *nats.Client, m *kvEntryResourceModel) (foundEntry, error) {
	entry, err := findEntryByKey(ctx, c, m.Bucket.ValueString(), m.Key.ValueString())
	return foundEntry{Entry: entry, writeOnly: !m.ValueVersion.IsNull()}, err
}

func (kvEntryResource) create(ctx context.Context, c *nats.Client, plan *kvEntryResourceModel) error {
	return c.CreateEntry(ctx, plan.Bucket.ValueString(), plan.Key.ValueString(), bytesOf(plan.Value, plan.ValueBase64))
}

func (kvEntryResource) update(ctx context.Context, c *nats.Client, prior, plan *kvEntryResourceModel) error {
	// Leaving an imported value_base64 behind is no reason to send a write-only value.
	if !plan.ValueVersion.IsNull() && plan.Value.Equal(prior.Value) {
		return nil
	}
	return c.PutEntry(ctx, plan.Bucket.ValueString(), plan.Key.ValueString(), bytesOf(plan.Value, plan.ValueBase64))
}

func (kvEntryResource) delete(ctx context.Context, c *nats.Client, state *kvEntryResourceModel) error {
	return c.DeleteEntry(ctx, state.Bucket.ValueString(), state.Key.ValueString())
}

func (kvEntryResource) list(ctx context.Context, c *nats.Client, filter framework.Filter) client.Listing[foundEntry] {
	return func(yield func(foundEntry, error) bool) {
		for entry, err := range listEntries(ctx, c, filter) {
			if !yield(foundEntry{Entry: entry}, err) {
				return
			}
		}
	}
}

// storedValue finds drift in a write-only value by its revision, which tells a guesser nothing.
func storedValue(entry foundEntry) framework.StoredSecret {
	return framework.StoredSecret{Hash: strconv.FormatInt(entry.Revision, 10), Salted: true, Hidden: !entry.writeOnly}
}

func flattenKVEntry(_ context.Context, entry foundEntry, m *kvEntryResourceModel) error {
	m.Bucket = types.StringValue(entry.Bucket)
	m.Key = types.StringValue(entry.Key)
	m.Revision = types.Int64Value(entry.Revision)
	value, formless := string(entry.Value), m.Value.IsNull() && m.ValueBase64.IsNull()
	switch {
	case !m.ValueVersion.IsNull() || m.IgnoreDrift.ValueBool():
	case !m.ValueBase64.IsNull() || !convert.IsText(value):
		m.Value, m.ValueBase64 = types.StringNull(), types.StringValue(convert.EncodeBase64(m.ValueBase64.ValueString(), value))
	case !formless || value != "":
		m.Value = types.StringValue(value)
	}
	return nil
}

// bytesOf reads a value that is given either as text or in base64.
func bytesOf(text, encoded types.String) []byte {
	if encoded.IsNull() {
		return []byte(text.ValueString())
	}
	return []byte(convert.DecodeBase64(encoded.ValueString()))
}
