package nats

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/payload"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_nats_kv_entry")
func newKVEntryResource() framework.Type[*nats.Client] {
	var r kvEntryResource
	return framework.Resource[*nats.Client, kvEntryResourceModel, nats.Entry]{
		Schema:      r.schema(),
		Key:         []string{attrBucket, attrKey},
		Secrets:     payload.Secrets(func(entry nats.Entry) int64 { return entry.Revision }, attrRevision),
		Opaque:      []string{payload.Text},
		Exposed:     payload.Exposed(),
		Validate:    r.validate,
		Find:        r.find,
		Flatten:     flattenKVEntry,
		Check:       r.check,
		LivesOn:     r.livesOn,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        listEntries,
		ListFilters: []framework.ListFilter{{Name: attrBucket, Description: "Lists only this bucket's."}},
	}
}

type kvEntryResource struct{}

type kvEntryResourceModel struct {
	Bucket   types.String `tfsdk:"bucket"`
	Key      types.String `tfsdk:"key"`
	Revision types.Int64  `tfsdk:"revision"`
	payload.Model
}

func (kvEntryResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One key of a key-value bucket.\n\n" +
			"Destroying it deletes the key and keeps its history. " +
			"In a bucket with a `ttl` the key expires, and the next apply writes it again.\n\n" +
			"An import reads the value into state, a secret one too; use `adopt_existing` with `value_wo` for those. " +
			"It fills in `value_base64` for binary data. " +
			"After an import or an adoption the configured value overwrites the present one, and having none is refused. " +
			"With `ignore_value_drift` the key keeps its value instead. " +
			"A value that the key has already is never written again.",
		Attributes: map[string]schema.Attribute{
			attrBucket: attribute.RequiredString("The bucket that holds it.", validBucket()),
			attrKey: attribute.RequiredString("The key: letters, digits, `-`, `/`, `_` and `=`, in parts joined by dots.",
				attribute.Check(nats.CheckKey)),
			payload.Base64: payload.Base64Attribute(),
			attrRevision: attribute.ComputedInt64("The number of the bucket's write that set the present value. " +
				"A plan shows it as unknown whenever the apply may write."),
		},
	}
}

func (kvEntryResource) validate(_ context.Context, m *kvEntryResourceModel) error {
	return m.Validate()
}

func (kvEntryResource) livesOn(m *kvEntryResourceModel) []hold.Path {
	return []hold.Path{{typeStream, nats.KVStreamPrefix + m.Bucket.ValueString()}}
}

func (r kvEntryResource) check(
	ctx context.Context, c *nats.Client, change framework.Change[kvEntryResourceModel],
) error {
	if change.Action != framework.Updating || !change.Planned.IsInherited() {
		return nil
	}
	entry, err := r.find(ctx, c, change.Planned)
	if err != nil {
		return err
	}
	return payload.Takeover{
		Service: names.NATS, Attribute: payload.Text, Key: entry.Key, Present: string(entry.Value),
		Prior: change.Prior.Model, Planned: change.Planned.Model, Adopting: change.Adopting,
	}.Check(ctx)
}

func (kvEntryResource) find(ctx context.Context, c *nats.Client, m *kvEntryResourceModel) (nats.Entry, error) {
	return findEntryByKey(ctx, c, m.Bucket.ValueString(), m.Key.ValueString())
}

func (kvEntryResource) create(ctx context.Context, c *nats.Client, plan *kvEntryResourceModel) error {
	plan.NoteWritten()
	return c.CreateEntry(ctx, plan.Bucket.ValueString(), plan.Key.ValueString(), []byte(plan.Expand()))
}

func (kvEntryResource) update(ctx context.Context, c *nats.Client, prior, plan *kvEntryResourceModel) error {
	return plan.Update(prior.Model, func(due bool) error {
		if !due {
			return nil
		}
		return c.PutEntry(ctx, plan.Bucket.ValueString(), plan.Key.ValueString(), []byte(plan.Expand()))
	})
}

func (kvEntryResource) delete(ctx context.Context, c *nats.Client, state *kvEntryResourceModel) error {
	return c.DeleteEntry(ctx, state.Bucket.ValueString(), state.Key.ValueString())
}

func flattenKVEntry(_ context.Context, entry nats.Entry, m *kvEntryResourceModel) error {
	m.NoteRead(m.Revision.IsNull())
	m.Bucket = types.StringValue(entry.Bucket)
	m.Key = types.StringValue(entry.Key)
	m.Revision = types.Int64Value(entry.Revision)
	m.Flatten(string(entry.Value))
	return nil
}

// bytesOf reads a value that is given either as text or in base64.
func bytesOf(text, encoded types.String) []byte {
	return []byte(payload.Model{Value: text, ValueBase64: encoded}.Expand())
}
