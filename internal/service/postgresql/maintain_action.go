package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Action("datatier_postgresql_maintain")
func newMaintainAction() framework.Type[*postgresql.Client] {
	var a maintainAction
	return framework.Action[*postgresql.Client, maintainActionModel]{
		Verb: "Maintain", Object: "Tables", Schema: a.schema(), Validate: a.validate, Invoke: a.invoke,
	}
}

type maintainAction struct{}

type maintainActionModel struct {
	Database     types.String `tfsdk:"database"`
	Operation    types.String `tfsdk:"operation"`
	Tables       types.List   `tfsdk:"tables"`
	Analyze      types.Bool   `tfsdk:"analyze"`
	Full         types.Bool   `tfsdk:"full"`
	Concurrently types.Bool   `tfsdk:"concurrently"`
}

func (maintainAction) schema() schema.Schema {
	operations := []string{postgresql.OperationVacuum, postgresql.OperationAnalyze, postgresql.OperationReindex}
	return schema.Schema{
		MarkdownDescription: "Vacuums, analyzes or reindexes tables, one at a time, and reports the server's own progress. " +
			"A full vacuum blocks all use of a table while it runs, " +
			"and a reindex that is not concurrent blocks writes and most reads.\n\n" +
			"The provider's role must be a member of each table's owner or, from PostgreSQL 17, " +
			"of `pg_maintain`; for `analyze` and a plain `reindex` it is enough that it may grant the owner. " +
			"A table that the server skips for lack of that is an error. " +
			"After an error the other tables are still done, and the error names each that failed.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database that the tables are in.", validName),
			"operation": schema.StringAttribute{
				MarkdownDescription: "What to do. " + attribute.OneOf(operations...),
				Required:            true,
				Validators:          []validator.String{stringvalidator.OneOfCaseInsensitive(operations...)},
			},
			attrTables: schema.ListAttribute{
				MarkdownDescription: "The tables or materialized views, each " + tableNameForm +
					" Defaults to all outside the server's own schemas.",
				ElementType: types.StringType,
				Optional:    true,
				Validators: []validator.List{
					listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(), listvalidator.ValueStringsAre(validTableName),
				},
			},
			"analyze": attribute.OptionalBool("Whether a vacuum also updates the planner's statistics. " +
				"Defaults to `false`."),
			"full": attribute.OptionalBool("Whether a vacuum rewrites each table, to give its free space back. " +
				"Defaults to `false`."),
			"concurrently": attribute.OptionalBool("Whether a reindex lets writes go on, which takes longer. " +
				"If it fails, the invalid indexes that it leaves are dropped or named. Defaults to `false`."),
		},
	}
}

func (maintainAction) validate(_ context.Context, config *maintainActionModel) error {
	switch work := expandMaintenance(config); {
	case work.Operation == "":
	case (work.Full || work.Analyze) && work.Operation != postgresql.OperationVacuum:
		return errors.New("only the operation vacuum takes full and analyze")
	case work.Concurrently && work.Operation != postgresql.OperationReindex:
		return errors.New("only the operation reindex takes concurrently")
	}
	return nil
}

func (maintainAction) invoke(
	ctx context.Context, c *postgresql.Client, config *maintainActionModel, progress *framework.Progress,
) error {
	work := expandMaintenance(config)
	tables, err := c.ListMaintainedTables(ctx, work.Database, expandTableNames(convert.Strings(config.Tables)))
	if err != nil {
		return err
	}
	count := report.Count(len(tables), "table", "tables")
	progress.Report("Starting to %s %s in database %q", work.Operation, count, work.Database)

	var failures error
	for i, table := range tables {
		err := maintainTable(ctx, c, work, table, progress)
		if err == nil {
			progress.Report("Table %d of %d done: %s", i+1, len(tables), table)
			continue
		}
		failures = errors.Join(failures, fmt.Errorf("table %s: %w", table, err))
		if ctx.Err() != nil || errors.Is(err, client.ErrUnreachable) {
			break
		}
	}
	if failures == nil {
		progress.Report("Finished the %s of %s", work.Operation, count)
	}
	return failures
}

func maintainTable(
	ctx context.Context, c *postgresql.Client, work postgresql.Maintenance, table postgresql.MaintainedTable,
	progress *framework.Progress,
) error {
	defer progress.Watch(ctx, func(ctx context.Context) (string, error) {
		phase, err := c.FindMaintenanceProgress(ctx, work.Database, table)
		return fmt.Sprintf("Table %s: %s", table, cmp.Or(phase, "waiting")), err
	})()
	warnings, err := c.Maintain(ctx, work, table)
	warnOf(ctx, warnings)
	return err
}

func expandMaintenance(config *maintainActionModel) postgresql.Maintenance {
	return postgresql.Maintenance{
		Database:     config.Database.ValueString(),
		Operation:    strings.ToLower(config.Operation.ValueString()),
		Full:         config.Full.ValueBool(),
		Analyze:      config.Analyze.ValueBool(),
		Concurrently: config.Concurrently.ValueBool(),
	}
}
