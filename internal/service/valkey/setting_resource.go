package valkey

import (
	"context"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// undoTimeout bounds the undoing of a failed write, whose own time may have run out.
const undoTimeout = 10 * time.Second

// @Resource("datatier_valkey_setting")
func newSettingResource() framework.Type[*valkey.Client] {
	var r settingResource
	return framework.Resource[*valkey.Client, settingResourceModel, valkey.Setting]{
		Schema:           r.schema(),
		Kind:             framework.Statement,
		Key:              []string{names.AttrName},
		ServerNormalized: []string{attrValue},
		Opaque:           []string{attrValue},
		Exposed:          []string{names.AttrAllowDataLoss},
		Holds:            r.holds,
		Find:             r.find,
		List:             r.list,
		Flatten:          flattenSetting,
		SemanticEquality: r.semanticEquality,
		Check:            r.check,
		Discards:         r.discards,
		Create:           r.create,
		Update:           r.update,
		Delete:           r.delete,
		Remains:          r.remains,
	}
}

type settingResource struct{}

type settingResourceModel struct {
	Name           semantic.Keyword `tfsdk:"name"`
	Value          types.String     `tfsdk:"value"`
	AllowDataLoss  types.Bool       `tfsdk:"allow_data_loss"`
	OutOfSyncNodes types.Set        `tfsdk:"out_of_sync_nodes"`

	private.Notes[settingNotes] `tfsdk:"-"`
}

type settingNotes struct {
	// Original is what Create found. An imported setting has none.
	Original *originalSetting `json:"original,omitempty"`
}

type originalSetting struct {
	// Value is for nodes that have joined since.
	Value  string            `json:"value"`
	ByNode map[string]string `json:"by_node"`
}

func (settingResource) schema() schema.Schema {
	name := attribute.RequiredString("The setting's name, such as `maxmemory-policy`. "+
		"Secrets such as `requirepass`, and parts of a node's address such as `port`, are refused.",
		attribute.Check(valkey.CheckSettingName))
	name.CustomType = semantic.Type[semantic.Caseless]{}

	return schema.Schema{
		MarkdownDescription: "A run-time setting of Valkey or Redis. " +
			"Settings do not replicate, so it is written to and read from every node. " +
			"It survives a restart only where the provider has `rewrite_config`; " +
			"otherwise the next plan shows that it is undone.\n\n" +
			"Destroying it gives each node back the value that it had before. " +
			"An imported setting has no such value, and stays as it is.\n\n" +
			"A value that would evict keys, or lose them at a restart, needs `allow_data_loss`, " +
			"also when a destroy brings it back. One that would lock the provider out is refused.\n\n" +
			"Its list resource finds the settings that differ from the defaults of Valkey 9.1, Redis 7.2 and Redis 8.8.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: name,
			attrValue: attribute.RequiredString("The value, as `CONFIG SET` takes it: `2gb`, `yes`, `900 1 300 10`. " +
				"It may be empty. The server's own form of it is not a change, and one that the server limits is an error."),
			attrOutOfSyncNodes: outOfSyncNodes("The nodes that have another value than the rest."),
		},
	}
}

func (settingResource) semanticEquality(_ *valkey.Client, prior, next *settingResourceModel) {
	if !prior.Value.IsNull() && convert.Known(next.Value) &&
		valkey.SameSettingValue(prior.Name.Canonical(), prior.Value.ValueString(), next.Value.ValueString()) {
		next.Value = prior.Value
	}
}

func (settingResource) holds(model *settingResourceModel) hold.Set {
	return hold.One("datatier_valkey_setting", valkey.NormalizeSettingName(model.Name.ValueString()))
}

func (settingResource) find(ctx context.Context, c *valkey.Client, model *settingResourceModel) (valkey.Setting, error) {
	return c.FindSetting(ctx, model.Name.Canonical())
}

func (settingResource) create(ctx context.Context, c *valkey.Client, plan *settingResourceModel) error {
	found, err := findKnownSetting(ctx, c, plan.Name.Canonical())
	if err != nil {
		return err
	}
	// A repeated create, or a replacement, finds its own value.
	if plan.original() == nil {
		plan.Notes.Set(settingNotes{Original: &originalSetting{Value: found.Value, ByNode: found.ByNode}})
	}
	// A failed create leaves no state, so the next would take our value for the original.
	return putOrUndo(ctx, c, plan, found)
}

func (settingResource) update(ctx context.Context, c *valkey.Client, _, plan *settingResourceModel) error {
	found, err := findKnownSetting(ctx, c, plan.Name.Canonical())
	if err != nil {
		return err
	}
	return putOrUndo(ctx, c, plan, found)
}

func (settingResource) delete(ctx context.Context, c *valkey.Client, state *settingResourceModel) error {
	original := state.original()
	if original == nil {
		return nil
	}
	unsaved, err := writeSetting(ctx, c, *original, state.AllowDataLoss.ValueBool())
	if err != nil || len(unsaved) == 0 {
		return err
	}
	return client.Errorf(nil, "its earlier value is back, but could not be saved: %s", strings.Join(unsaved, "; ")).
		WithRemedy("Apply again once the node can rewrite its configuration file, or without rewrite_config.")
}

func (settingResource) remains(_ context.Context, _ *valkey.Client, found valkey.Setting, state *settingResourceModel) error {
	original := state.original()
	if original == nil {
		return nil
	}
	for address, value := range found.ByNode {
		if want := original.ValueOn(address); !valkey.SameSettingValue(found.Name, value, want) {
			return client.Errorf(nil, "node %s has %q, and not its earlier value %q", address, value, want).
				WithRemedy("If another tool sets it, stop that first. To leave it as it is, apply skip_destroy = true.")
		}
	}
	return nil
}

func (settingResource) list(
	ctx context.Context, c *valkey.Client, filter framework.Filter,
) client.Listing[valkey.Setting] {
	return c.ListChangedSettings(ctx, func(name, reason string) {
		if strings.HasPrefix(name, filter[names.AttrNamePrefix]) {
			report.LeaveOut(ctx, "the setting %q: %s", name, reason)
		}
	})
}

func expandSetting(model *settingResourceModel) valkey.Setting {
	return valkey.Setting{Name: model.Name.Canonical(), Value: model.Value.ValueString()}
}

func flattenSetting(_ context.Context, setting valkey.Setting, model *settingResourceModel) error {
	model.Name = semantic.NewKeyword(setting.Name)
	model.Value = types.StringValue(setting.Value)
	model.OutOfSyncNodes = convert.Set(setting.OutOfSync)
	return nil
}

// original is nil for a setting that was imported, or is not yet created.
func (m *settingResourceModel) original() *valkey.Setting {
	original := m.Notes.Get().Original
	if original == nil {
		return nil
	}
	return &valkey.Setting{Name: m.Name.Canonical(), Value: original.Value, ByNode: original.ByNode}
}

func putOrUndo(ctx context.Context, c *valkey.Client, plan *settingResourceModel, found valkey.Setting) error {
	err := putSetting(ctx, c, plan)
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
		defer cancel()
		// A node that did not take the value may fail again, with nothing to undo.
		_ = c.UndoSetting(ctx, found)
	}
	return err
}

func putSetting(ctx context.Context, c *valkey.Client, plan *settingResourceModel) error {
	unsaved, err := writeSetting(ctx, c, expandSetting(plan), plan.AllowDataLoss.ValueBool())
	if err == nil {
		err = c.CheckSettingKept(ctx, expandSetting(plan))
	}
	if err == nil {
		warnUnsaved(ctx, "setting", plan.Name.ValueString(), unsaved)
	}
	return err
}

// writeSetting has a node that stops appending save first, since its snapshot may lack what only that file holds.
func writeSetting(ctx context.Context, c *valkey.Client, setting valkey.Setting, allowLoss bool) (valkey.Unsaved, error) {
	if setting.Name != valkey.SettingAppendOnly || allowLoss {
		return c.PutSetting(ctx, setting)
	}
	nodes, err := c.ListStorage(ctx)
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		if node.Is(setting.Name, "yes") && node.With(setting).Is(setting.Name, "no") &&
			(node.Keys > 0 || hasSavePoints(node)) {
			if err := saveNode(ctx, c, node.Node); err != nil {
				return nil, err
			}
		}
	}
	return c.PutSetting(ctx, setting)
}
