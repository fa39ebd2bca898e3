package postgresql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/resourcevalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_replication_slot")
func newReplicationSlotResource() framework.Type[*postgresql.Client] {
	var r replicationSlotResource
	return framework.Resource[*postgresql.Client, replicationSlotResourceModel, postgresql.ReplicationSlot]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName},
		Replace:   []string{names.AttrDatabase, attrPlugin, attrTwoPhase, attrLost},
		StateOnly: []string{attrReserveWAL},
		ConfigValidators: []resource.ConfigValidator{
			resourcevalidator.RequiredTogether(path.MatchRoot(names.AttrDatabase), path.MatchRoot(attrPlugin)),
		},
		Validate:    r.validate,
		Container:   r.container,
		Contents:    r.contents,
		LivesOn:     r.livesOn,
		Find:        r.find,
		Flatten:     flattenReplicationSlot,
		Create:      r.create,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: []framework.ListFilter{databaseFilter},
	}
}

type replicationSlotResource struct{}

type replicationSlotResourceModel struct {
	Name       types.String `tfsdk:"name"`
	Database   types.String `tfsdk:"database"`
	Plugin     types.String `tfsdk:"plugin"`
	TwoPhase   types.Bool   `tfsdk:"two_phase"`
	ReserveWAL types.Bool   `tfsdk:"reserve_wal"`
	Lost       types.Bool   `tfsdk:"lost"`
}

func (replicationSlotResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A replication slot: logical with `database` and `plugin`, and otherwise physical. " +
			"It takes the `REPLICATION` attribute.\n\n" +
			"The server keeps its write-ahead log until the slot's consumer has read it, " +
			"so one that nobody reads fills the disk, up to `max_slot_wal_keep_size`. " +
			"Destroying or replacing it fails while the consumer stays connected. " +
			"A standby that is behind when its slot goes may have to start again from a full copy.\n\n" +
			"Without `force_destroy`, a logical slot is not dropped while it holds changes, " +
			"to any table of its database, that its consumer has not confirmed. " +
			"The provider counts them in a temporary copy of the slot, " +
			"which takes a free slot and the server's `test_decoding` plugin. Where it cannot, any unread log counts.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The slot's name among all of the server's: "+
				"lower-case letters, digits and underscores.", attribute.Check(postgresql.ValidateSlotName)),
			names.AttrDatabase: attribute.OptionalString("The database whose changes a logical slot decodes.", validName),
			attrPlugin: attribute.OptionalString(
				"A logical slot's output plugin, such as `pgoutput` or `wal2json`.", validName),
			attrTwoPhase: schema.BoolAttribute{
				MarkdownDescription: "Whether a logical slot decodes transactions when they are prepared. " +
					"Unset, a new one does not, and its consumer may turn that on.",
				Optional: true,
				Computed: true,
			},
			attrReserveWAL: attribute.Bool("Whether a new physical slot keeps the log from now, "+
				"instead of from its first use. A logical one always does.", false),
			attrLost: schema.BoolAttribute{
				MarkdownDescription: "Whether the server has invalidated it, as when it fell behind `max_slot_wal_keep_size`. " +
					"Such a slot serves nobody again, so the plan replaces it. Its consumer then needs a fresh copy.",
				Computed: true,
				Default:  booldefault.StaticBool(false),
			},
		},
	}
}

func (replicationSlotResource) validate(_ context.Context, config *replicationSlotResourceModel) error {
	if config.TwoPhase.ValueBool() && config.Plugin.IsNull() {
		return report.AttributeErrorf(attrTwoPhase,
			"the option two_phase is for a logical slot, which has a database and a plugin")
	}
	return nil
}

func (replicationSlotResource) contents(
	ctx context.Context, c *postgresql.Client, change framework.Change[replicationSlotResourceModel],
) (framework.Contents, error) {
	backlog, err := c.FindBacklog(ctx, change.Prior.Name.ValueString())
	return flattenBacklog(backlog), err
}

func (replicationSlotResource) livesOn(model *replicationSlotResourceModel) []hold.Path {
	return inDatabase(model.Database)
}

func (replicationSlotResource) container(model *replicationSlotResourceModel) string {
	return model.Database.ValueString()
}

func (replicationSlotResource) find(
	ctx context.Context, c *postgresql.Client, model *replicationSlotResourceModel,
) (postgresql.ReplicationSlot, error) {
	return findReplicationSlot(ctx, c, model.Name.ValueString())
}

func (replicationSlotResource) create(
	ctx context.Context, c *postgresql.Client, plan *replicationSlotResourceModel,
) error {
	return c.CreateReplicationSlot(ctx, expandReplicationSlot(plan), plan.ReserveWAL.ValueBool())
}

func (replicationSlotResource) delete(
	ctx context.Context, c *postgresql.Client, state *replicationSlotResourceModel,
) error {
	return dropIdleReplicationSlot(ctx, c, expandReplicationSlot(state))
}

func (replicationSlotResource) list(
	ctx context.Context, c *postgresql.Client, filter framework.Filter,
) client.Listing[postgresql.ReplicationSlot] {
	return client.Filter(c.ListReplicationSlots(ctx), func(slot postgresql.ReplicationSlot) bool {
		wanted := passes(filter, names.AttrDatabase, slot.Database)
		if wanted && slot.Lost && strings.HasPrefix(slot.Name, filter[names.AttrNamePrefix]) {
			report.LeaveOut(ctx, "the replication slot %q: the server has invalidated it", slot.Name)
		}
		return wanted && !slot.Lost
	})
}

// dropIdleReplicationSlot leaves it to the server to refuse a slot that stays in use, as it names the process.
func dropIdleReplicationSlot(ctx context.Context, c *postgresql.Client, slot postgresql.ReplicationSlot) error {
	if err := waitReplicationSlotIdle(ctx, c, slot.Name); err != nil &&
		(ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)) {
		return err
	}
	return c.DropReplicationSlot(ctx, slot.Name)
}

func expandReplicationSlot(model *replicationSlotResourceModel) postgresql.ReplicationSlot {
	return postgresql.ReplicationSlot{
		Name:     model.Name.ValueString(),
		Database: model.Database.ValueString(),
		Plugin:   model.Plugin.ValueString(),
		TwoPhase: model.TwoPhase.ValueBool(),
	}
}

func flattenReplicationSlot(
	_ context.Context, slot postgresql.ReplicationSlot, model *replicationSlotResourceModel,
) error {
	model.Name = types.StringValue(slot.Name)
	model.Database = convert.OptionalString(model.Database, slot.Database)
	model.Plugin = convert.OptionalString(model.Plugin, slot.Plugin)
	model.TwoPhase = types.BoolValue(slot.TwoPhase)
	model.Lost = types.BoolValue(slot.Lost)
	return nil
}

// flattenBacklog allows that a consumer which is connected may catch up before the apply.
func flattenBacklog(backlog postgresql.Backlog) framework.Contents {
	contents := framework.Holding(backlog.Changes, "unread change", "unread changes")
	switch {
	case backlog.Uncounted != nil:
		contents.Held = fmt.Sprintf("%s of unread write-ahead log, whose changes could not be counted (%v)",
			report.Count(backlog.Bytes, "byte", "bytes"), backlog.Uncounted)
	case backlog.More:
		contents.Held = "at least " + contents.Held
	}
	contents.MaybeManaged = backlog.Active
	return contents
}
