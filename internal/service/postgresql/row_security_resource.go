package postgresql

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_postgresql_row_security")
func newRowSecurityResource() framework.Type[*postgresql.Client] {
	var r rowSecurityResource
	return framework.Resource[*postgresql.Client, rowSecurityResourceModel, postgresql.RowSecurity]{
		Schema:      r.schema(),
		Kind:        framework.Statement,
		Key:         []string{names.AttrDatabase, attrSchema, attrTable},
		Check:       r.check,
		LivesOn:     r.livesOn,
		Imported:    r.imported,
		NoGap:       true,
		Find:        r.find,
		Flatten:     flattenRowSecurity,
		Create:      r.create,
		Update:      r.update,
		Delete:      r.delete,
		List:        inFilteredDatabase((*postgresql.Client).ListRowSecurity),
		ListFilters: []framework.ListFilter{databaseFilter},
	}
}

type rowSecurityResource struct{}

type rowSecurityResourceModel struct {
	Database        types.String `tfsdk:"database"`
	Schema          types.String `tfsdk:"schema"`
	Table           types.String `tfsdk:"table"`
	Force           types.Bool   `tfsdk:"force"`
	ClosePartitions types.Bool   `tfsdk:"close_partitions"`

	private.Notes[rowSecurityNotes] `tfsdk:"-"`
}

type rowSecurityNotes struct {
	// Closed are the partitions on which the resource turned row security on. The others' is not its own to turn off.
	Closed []postgresql.TableName `json:"closed,omitempty"`
}

func (rowSecurityResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Turns row security on for a table, " +
			"so that roles reach only the rows that a `datatier_postgresql_policy` allows them. " +
			"With no policy that is none, so have it depend on the table's policies. " +
			"Destroying it turns row security off, and the plan warns of that. It stays on through `-replace` and taint.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the table is in.", validName),
			attrSchema:         attribute.String("The schema that the table is in.", "public", validName),
			attrTable:          attribute.RequiredString("The table, which must exist.", validName),
			"force": attribute.Bool("Whether the policies bind the table's owner too. "+
				"They never bind a superuser or a role with `bypass_row_level_security`.", false),
			attrClosePartitions: attribute.Bool("Whether to turn it on for the table's partitions and inheritance children "+
				"too. A query that names one meets none of the table's policies, and would see all its rows. It then sees "+
				"none, unless the partition has policies of its own. A new partition is drift, and is open until the next "+
				"apply.", true),
		},
	}
}

// errUnknownTable refuses a replacement that may be on the same table. It would have to drop the old object first.
var errUnknownTable = client.Errorf(nil,
	"replacing it would leave the table open for a moment, as its key is not known until apply").
	WithRemedy("First apply what its key depends on, with -target. " +
		"Or apply skip_destroy = true, to leave the old one in force.")

func (r rowSecurityResource) check(
	ctx context.Context, c *postgresql.Client, change framework.Change[rowSecurityResourceModel],
) error {
	if plan := change.Planned; plan != nil {
		if !convert.Known(plan.Database, plan.Schema, plan.Table) {
			return nil
		}
		_, err := r.partitionsToClose(ctx, c, plan)
		return err
	}
	if next := change.Counterpart; next != nil && !convert.Known(next.Database, next.Schema, next.Table) {
		return errUnknownTable
	}
	old := expandRowSecurity(change.Prior)
	report.Warn(ctx, "PostgreSQL Row Security Will Be Off",
		"Every role with privileges on table %q in database %q will reach all of its rows. "+
			"To leave row security on, apply skip_destroy = true first.",
		postgresql.TableName{Schema: old.Schema, Name: old.Table}, old.Database)
	return nil
}

func (rowSecurityResource) livesOn(model *rowSecurityResourceModel) []hold.Path {
	return inSchema(model.Database, model.Schema)
}

func (rowSecurityResource) find(
	ctx context.Context, c *postgresql.Client, model *rowSecurityResourceModel,
) (postgresql.RowSecurity, error) {
	return findRowSecurity(ctx, c, model.Database.ValueString(), model.Schema.ValueString(), model.Table.ValueString())
}

// partitionsToClose returns those that are open or less strict than the table, and those that the resource closed before.
func (rowSecurityResource) partitionsToClose(
	ctx context.Context, c *postgresql.Client, plan *rowSecurityResourceModel,
) ([]postgresql.Partition, error) {
	if !plan.ClosePartitions.ValueBool() {
		return nil, nil
	}
	partitions, err := c.ListPartitions(ctx, expandRowSecurity(plan))
	for _, partition := range partitions {
		if partition.Foreign && partition.Granted {
			return nil, report.AttributeError(attrClosePartitions, client.Errorf(nil,
				"its partition %s is a foreign table, which cannot have row security, and roles have privileges on it",
				partition.TableName).WithRemedy("Revoke those, or set close_partitions = false to leave it open."))
		}
	}
	closed, force := plan.Notes.Get().Closed, plan.Force.ValueBool()
	return slices.DeleteFunc(partitions, func(p postgresql.Partition) bool {
		follows := !p.HasPolicies && p.Forced != force && (force || slices.Contains(closed, p.TableName))
		return p.Foreign || p.Secured && !follows
	}), err
}

func (r rowSecurityResource) create(ctx context.Context, c *postgresql.Client, plan *rowSecurityResourceModel) error {
	partitions, err := r.partitionsToClose(ctx, c, plan)
	if err != nil {
		return err
	}
	var tables []postgresql.TableName
	notes := plan.Notes.Get()
	for _, partition := range partitions {
		tables = append(tables, partition.TableName)
		if !partition.Secured && !slices.Contains(notes.Closed, partition.TableName) {
			notes.Closed = append(notes.Closed, partition.TableName)
		}
	}
	plan.Notes.Set(notes)
	return c.EnableRowSecurity(ctx, expandRowSecurity(plan), tables)
}

func (r rowSecurityResource) update(
	ctx context.Context, c *postgresql.Client, _, plan *rowSecurityResourceModel,
) error {
	return r.create(ctx, c, plan)
}

func (rowSecurityResource) delete(ctx context.Context, c *postgresql.Client, state *rowSecurityResourceModel) error {
	partitions, err := c.ListPartitions(ctx, expandRowSecurity(state))
	if err != nil {
		return err
	}
	var own []postgresql.TableName
	for _, partition := range partitions {
		if !partition.HasPolicies && slices.Contains(state.Notes.Get().Closed, partition.TableName) {
			own = append(own, partition.TableName)
		}
	}
	return c.DisableRowSecurity(ctx, expandRowSecurity(state), own)
}

func (rowSecurityResource) imported(found postgresql.RowSecurity, model *rowSecurityResourceModel) {
	model.ClosePartitions = types.BoolValue(!found.Open)
}

func expandRowSecurity(model *rowSecurityResourceModel) postgresql.RowSecurity {
	return postgresql.RowSecurity{
		Database: model.Database.ValueString(),
		Schema:   model.Schema.ValueString(),
		Table:    model.Table.ValueString(),
		Force:    model.Force.ValueBool(),
	}
}

func flattenRowSecurity(_ context.Context, security postgresql.RowSecurity, model *rowSecurityResourceModel) error {
	model.Database = types.StringValue(security.Database)
	model.Schema = types.StringValue(security.Schema)
	model.Table = types.StringValue(security.Table)
	model.Force = types.BoolValue(security.Force)
	model.ClosePartitions = types.BoolValue(model.ClosePartitions.ValueBool() && !security.Open)
	return nil
}
