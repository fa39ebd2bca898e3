package postgresql

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_subscription")
func newSubscriptionResource() framework.Type[*postgresql.Client] {
	var r subscriptionResource
	return framework.Resource[*postgresql.Client, subscriptionResourceModel, postgresql.Subscription]{
		Schema:    r.schema(),
		Key:       []string{names.AttrDatabase, names.AttrName},
		StateOnly: []string{attrCreateSlot, attrCopyData, attrWaitForCopy},
		Secrets: secret.Set[postgresql.Subscription]{{
			Name:        "conninfo",
			Description: "How this server connects to the publisher, as a libpq connection string or URL.",
			Required:    true,
			Stored: func(subscription postgresql.Subscription) secret.Stored {
				return secret.Stored{Hash: subscription.Conninfo, Hidden: subscription.Conninfo == ""}
			},
		}},
		Validate:    r.validate,
		Check:       r.check,
		Discards:    r.discards,
		LivesOn:     r.livesOn,
		Find:        r.find,
		Flatten:     flattenSubscription,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        inFilteredDatabase((*postgresql.Client).ListSubscriptions),
		ListFilters: []framework.ListFilter{databaseFilter},
	}
}

type subscriptionResource struct{}

type subscriptionResourceModel struct {
	Database     types.String     `tfsdk:"database"`
	Name         types.String     `tfsdk:"name"`
	Conninfo     types.String     `tfsdk:"conninfo"`
	Publications types.Set        `tfsdk:"publications"`
	SlotName     types.String     `tfsdk:"slot_name"`
	Enabled      types.Bool       `tfsdk:"enabled"`
	Binary       types.Bool       `tfsdk:"binary"`
	Streaming    semantic.Keyword `tfsdk:"streaming"`
	CreateSlot   types.Bool       `tfsdk:"create_slot"`
	CopyData     types.Bool       `tfsdk:"copy_data"`
	WaitForCopy  types.Bool       `tfsdk:"wait_for_copy"`
}

func (subscriptionResource) schema() schema.Schema {
	publications := attribute.RequiredStringSet("The publications to follow. "+
		"A change also picks up the tables that they have gained since.", validName)
	publications.Validators = append(publications.Validators, setvalidator.SizeAtLeast(1))

	return schema.Schema{
		MarkdownDescription: "A subscription, which copies the tables of publications elsewhere into tables of the same " +
			"names here, and then applies their changes. " +
			"Those tables must exist, and keep their rows when it is destroyed.\n\n" +
			"The first copy adds to the rows that a table has. " +
			"So a replacement with `copy_data` is refused, unless the old subscription is disabled and its tables are empty. " +
			"One without `copy_data` that drops the slot would miss changes, and needs `allow_data_loss`.\n\n" +
			"It takes a superuser, or from PostgreSQL 16 membership in `pg_create_subscription`, " +
			"`CREATE` on the database and a password in `conninfo`. " +
			"To keep that password out of the server's log, `create_slot = true` also needs a connection with no pooler, " +
			"and a superuser or `SET` on the parameter `log_min_error_statement`. " +
			"If the publisher is this same server, make the slot with `datatier_postgresql_replication_slot` " +
			"and set `create_slot = false`, or the server waits for itself until the timeout.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that gets the rows.", validName),
			names.AttrName:     attribute.RequiredString("The subscription's name.", validName),
			"publications":     publications,
			attrSlotName: chosenByServer(attribute.OptionalString("The replication slot on the publisher. "+
				"Unset, it has the subscription's name. A change needs `create_slot = false` and a slot that exists, "+
				"and is undone if nothing arrives from it.", attribute.Check(postgresql.ValidateSlotName))),
			"enabled": attribute.Bool("Whether it is running. "+
				"While it is not, the publisher keeps its write-ahead log for it, and can fill its disk.", true),
			"binary": attribute.Bool(
				"Whether values travel in binary form, which is faster but needs the same column types on both sides.", false),
			"streaming": chosenByServer(attribute.Keyword("Whether large transactions are sent before they commit; "+
				"`parallel` needs PostgreSQL 16. Unset, the server chooses.",
				postgresql.StreamingModes...)),
			attrCreateSlot: attribute.Bool("Whether the slot is the subscription's own, created and dropped with it. "+
				"Otherwise it must exist, the apply waits until the publisher streams from it, and it is left there.", true),
			attrCopyData: attribute.Bool("Whether to copy the rows that a table holds when it is first subscribed to.", true),
			attrWaitForCopy: attribute.Bool("Whether the apply waits, up to `timeouts`, until every table is copied. "+
				"From PostgreSQL 15, a copy that keeps failing ends the wait.", false),
		},
	}
}

func (subscriptionResource) validate(_ context.Context, config *subscriptionResourceModel) error {
	if !config.SlotName.IsNull() || config.Name.IsUnknown() {
		return nil
	}
	if err := postgresql.ValidateSlotName(config.Name.ValueString()); err != nil {
		return report.AttributeErrorf(attrSlotName, "set slot_name, as the subscription's name cannot serve: %w", err)
	}
	return nil
}

func (r subscriptionResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[subscriptionResourceModel],
) error {
	prior, plan := change.Prior, change.Planned
	if plan == nil {
		return nil
	}
	if prior != nil && movesSlot(prior, plan) && plan.CreateSlot.ValueBool() && !prior.SlotName.IsNull() {
		return report.AttributeError(attrSlotName, client.Errorf(nil,
			"the server makes a slot only for a new subscription, so slot %s would not exist", plan.SlotName).WithRemedy(
			"Put slot_name back to %s. Or make the new slot on the publisher, as a copy of the old one with "+
				"pg_copy_logical_replication_slot, and set create_slot = false: the old one is then yours to drop.",
			prior.SlotName))
	}
	if err := c.CheckSubscription(expandSubscription(plan)); err != nil {
		return err
	}
	if change.Action == framework.Creating && plan.CreateSlot.ValueBool() {
		if err := c.CheckSubscriptionCanMakeSlot(ctx, expandSubscription(plan)); err != nil {
			return report.AttributeError(attrCreateSlot, err)
		}
	}
	return r.checkSecondCopy(ctx, c, change)
}

func movesSlot(prior, plan *subscriptionResourceModel) bool {
	return plan.SlotName.ValueString() != "" && !plan.SlotName.Equal(prior.SlotName)
}

// checkSecondCopy refuses a replacement whose first copy would repeat the old subscription's rows.
func (subscriptionResource) checkSecondCopy(
	ctx context.Context, c *postgresql.Client, change framework.Change[subscriptionResourceModel],
) error {
	if !resubscribes(change) || !change.Planned.CopyData.ValueBool() && !change.Planned.CopyData.IsUnknown() {
		return nil
	}
	tables, err := client.Collect(c.ListSubscribedTables(ctx, expandSubscription(change.Counterpart)))
	if err != nil || len(tables) == 0 {
		return err
	}
	return client.Errorf(nil, "replacing it would copy the publisher's rows again into %s", describeContents(tables)).
		WithRemedy("For a fresh copy, apply enabled = false, empty the tables, and then replace it. " +
			"To go on without a copy, set copy_data = false. If it is tainted, run terraform untaint first.")
}

func (subscriptionResource) discards(
	_ context.Context, _ *postgresql.Client, change framework.Change[subscriptionResourceModel],
) ([]framework.Loss, error) {
	if !resubscribes(change) || change.Planned.CopyData.ValueBool() || !change.Counterpart.CreateSlot.ValueBool() {
		return nil, nil
	}
	return []framework.Loss{{
		Attribute: attrCopyData,
		What:      "the changes that wait in its slot on the publisher, and those made until the new slot exists",
		Remedy:    "To keep the slot, set create_slot = false and slot_name, and apply that before the replacement.",
	}}, nil
}

// resubscribes reports whether a change makes a subscription in the place of one that may fill the same tables.
func resubscribes(change framework.Change[subscriptionResourceModel]) bool {
	old, next := change.Counterpart, change.Planned
	if change.Action != framework.Creating || old == nil || !next.Database.IsUnknown() &&
		!next.Database.Equal(old.Database) {
		return false
	}
	followed := convert.Strings(old.Publications)
	return !convert.Known(next.Publications) ||
		len(client.Without(followed, convert.Strings(next.Publications))) < len(followed)
}

func (subscriptionResource) livesOn(model *subscriptionResourceModel) []hold.Path {
	return inDatabase(model.Database)
}

func (subscriptionResource) find(
	ctx context.Context, c *postgresql.Client, model *subscriptionResourceModel,
) (postgresql.Subscription, error) {
	return findSubscription(ctx, c, model.Database.ValueString(), model.Name.ValueString())
}

func (r subscriptionResource) create(ctx context.Context, c *postgresql.Client, plan *subscriptionResourceModel) error {
	if err := c.CreateSubscription(ctx, expandSubscription(plan), plan.CreateSlot.ValueBool(),
		plan.CopyData.ValueBool()); err != nil {
		return err
	}
	var err error
	if plan.Enabled.ValueBool() && !plan.CreateSlot.ValueBool() {
		err = r.confirmSlot(ctx, c, plan, 0)
	}
	if err == nil {
		err = r.wait(ctx, c, plan)
	}
	if err != nil && !client.IsTransient(err) {
		return report.Advise(err, "The subscription exists and goes on trying. Run terraform untaint on it to keep it.")
	}
	return err
}

func (r subscriptionResource) update(
	ctx context.Context, c *postgresql.Client, prior, plan *subscriptionResourceModel,
) error {
	from, to := expandSubscription(prior), expandSubscription(plan)
	worker, err := c.FindStreamingWorker(ctx, to.Database, to.Name)
	if err == nil {
		err = c.UpdateSubscription(ctx, from, to, plan.CopyData.ValueBool())
	}
	if err != nil {
		return err
	}
	if to.Enabled && movesSlot(prior, plan) {
		if err := r.confirmSlot(ctx, c, plan, worker); err != nil {
			back := to
			back.SlotName, back.Conninfo = from.SlotName, ""
			return errors.Join(err, c.UpdateSubscription(context.WithoutCancel(ctx), to, back, false))
		}
	}
	return r.wait(ctx, c, plan)
}

// confirmSlot waits until the publisher answers a new worker. The server itself accepts any slot's name.
func (subscriptionResource) confirmSlot(
	ctx context.Context, c *postgresql.Client, plan *subscriptionResourceModel, oldWorker int32,
) error {
	err := waitSubscriptionStreaming(ctx, c, plan.Database.ValueString(), plan.Name.ValueString(), oldWorker)
	if err != nil {
		return client.Errorf(nil, "nothing arrives from slot %q: %v",
			cmp.Or(plan.SlotName.ValueString(), plan.Name.ValueString()), err).
			WithRemedy("That slot must exist on the publisher, and have no other consumer. The server's log has the cause.")
	}
	return nil
}

func (subscriptionResource) delete(ctx context.Context, c *postgresql.Client, state *subscriptionResourceModel) error {
	return c.DropSubscription(ctx, expandSubscription(state), state.CreateSlot.ValueBool())
}

func (subscriptionResource) wait(ctx context.Context, c *postgresql.Client, plan *subscriptionResourceModel) error {
	if !plan.WaitForCopy.ValueBool() || !plan.Enabled.ValueBool() {
		return nil
	}
	return waitSubscriptionCopied(ctx, c, plan.Database.ValueString(), plan.Name.ValueString())
}

func expandSubscription(model *subscriptionResourceModel) postgresql.Subscription {
	return postgresql.Subscription{
		Database:     model.Database.ValueString(),
		Name:         model.Name.ValueString(),
		Conninfo:     model.Conninfo.ValueString(),
		Publications: convert.Strings(model.Publications),
		SlotName:     model.SlotName.ValueString(),
		Streaming:    model.Streaming.Canonical(),
		Enabled:      model.Enabled.ValueBool(),
		Binary:       model.Binary.ValueBool(),
	}
}

func flattenSubscription(
	_ context.Context, subscription postgresql.Subscription, model *subscriptionResourceModel,
) error {
	model.Database = types.StringValue(subscription.Database)
	model.Name = types.StringValue(subscription.Name)
	model.Publications = convert.Set(subscription.Publications)
	model.SlotName = convert.OptionalString(model.SlotName, subscription.SlotName)
	model.Enabled = types.BoolValue(subscription.Enabled)
	model.Binary = types.BoolValue(subscription.Binary)
	model.Streaming = semantic.NewKeyword(subscription.Streaming)
	return nil
}
