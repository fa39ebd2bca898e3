package etcd

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/payload"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_etcd_key")
func newKeyResource() framework.Type[*etcd.Client] {
	var r keyResource
	return framework.Resource[*etcd.Client, keyResourceModel, etcd.Key]{
		Schema:      r.schema(),
		Key:         []string{attrKey},
		Secrets:     payload.Secrets(func(key etcd.Key) int64 { return key.ModRevision }, attrRevision),
		Opaque:      []string{payload.Text},
		Exposed:     payload.Exposed(),
		Holds:       r.holds,
		Validate:    r.validate,
		UpgradeV0:   r.upgrade,
		Find:        r.find,
		Flatten:     flattenKey,
		Check:       r.check,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		ListFilters: []framework.ListFilter{{Name: attrPrefix, Description: "Lists only the keys that start with this."}},
		List:        r.list,
	}
}

type keyResource struct{}

type keyResourceModel struct {
	Key      types.String `tfsdk:"key"`
	Revision types.Int64  `tfsdk:"revision"`
	payload.Model
}

func (keyResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One key and its value. " +
			"A lease that an application has put on the key is kept when the value changes.\n\n" +
			"An import reads the value into state, a secret one too; use `adopt_existing` with `value_wo` for those. " +
			"It fills in `value_base64` for binary data. " +
			"After an import or an adoption the configured value overwrites the present one, and having none is refused. " +
			"With `ignore_value_drift` the key keeps its value instead. " +
			"Going from one form to another with the same bytes writes nothing.",
		Attributes: map[string]schema.Attribute{
			attrKey:        attribute.RequiredString("The key, such as `/shop/mode`.", stringvalidator.LengthAtLeast(1)),
			payload.Base64: payload.Base64Attribute(),
			attrRevision:   attribute.ComputedInt64("The cluster's revision when the key was last written."),
		},
	}
}

func (keyResource) validate(_ context.Context, config *keyResourceModel) error {
	return config.Validate()
}

// upgrade gives a revision until the refresh does, since a key without one would count as just imported.
func (keyResource) upgrade(state *keyResourceModel) { state.Revision = types.Int64Value(0) }

func (keyResource) check(ctx context.Context, c *etcd.Client, change framework.Change[keyResourceModel]) error {
	if change.Action != framework.Updating || !change.Planned.IsInherited() {
		return nil
	}
	key, err := c.FindKey(ctx, change.Planned.Key.ValueString())
	if err != nil {
		return err
	}
	return payload.Takeover{
		Service: names.Etcd, Attribute: payload.Text, Key: key.Name, Present: key.Value,
		Prior: change.Prior.Model, Planned: change.Planned.Model, Adopting: change.Adopting,
	}.Check(ctx)
}

func (keyResource) find(ctx context.Context, c *etcd.Client, model *keyResourceModel) (etcd.Key, error) {
	return findKey(ctx, c, model.Key.ValueString())
}

func (keyResource) create(ctx context.Context, c *etcd.Client, plan *keyResourceModel) error {
	plan.NoteWritten()
	return c.CreateKey(ctx, plan.Key.ValueString(), plan.Expand())
}

func (keyResource) update(ctx context.Context, c *etcd.Client, prior, plan *keyResourceModel) error {
	return plan.Update(prior.Model, func(due bool) error {
		if !due {
			return nil
		}
		return c.SetKey(ctx, plan.Key.ValueString(), plan.Expand())
	})
}

func (keyResource) delete(ctx context.Context, c *etcd.Client, state *keyResourceModel) error {
	return c.DeleteKey(ctx, state.Key.ValueString())
}

func (keyResource) list(ctx context.Context, c *etcd.Client, filter framework.Filter) client.Listing[etcd.Key] {
	return client.Filter(c.ListKeys(ctx, filter[attrPrefix]), func(key etcd.Key) bool {
		if key.Lease != 0 {
			report.LeaveOut(ctx, "the key %q: it has a lease, so it is not meant to last", key.Name)
			return false
		}
		return canGenerate(ctx, key.Name)
	})
}

func flattenKey(_ context.Context, key etcd.Key, model *keyResourceModel) error {
	model.NoteRead(model.Revision.IsNull())
	model.Key = types.StringValue(key.Name)
	model.Revision = types.Int64Value(key.ModRevision)
	model.Flatten(key.Value)
	return nil
}
