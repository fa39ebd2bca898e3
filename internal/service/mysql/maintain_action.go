package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Action("datatier_mysql_maintain")
func newMaintainAction() framework.Type[*mysql.Client] {
	var a maintainAction
	return framework.Action[*mysql.Client, maintainActionModel]{
		Verb: "Maintain", Object: "Tables", Schema: a.schema(), Invoke: a.invoke,
	}
}

type maintainAction struct{}

type maintainActionModel struct {
	Operation types.String `tfsdk:"operation"`
	Database  types.String `tfsdk:"database"`
	Tables    types.List   `tfsdk:"tables"`
}

func (maintainAction) schema() schema.Schema {
	operations := []string{string(mysql.Analyze), string(mysql.Optimize), string(mysql.Check)}
	return schema.Schema{
		MarkdownDescription: "Analyzes, optimizes or checks tables, one at a time. It carries on past a table that fails, " +
			"and then fails with them all. " +
			"Optimizing rebuilds an InnoDB table, which needs disk space for a copy.",
		Attributes: map[string]schema.Attribute{
			"operation": schema.StringAttribute{
				MarkdownDescription: "What to do. " + attribute.OneOf(operations...), Required: true,
				Validators: []validator.String{stringvalidator.OneOfCaseInsensitive(operations...)},
			},
			names.AttrDatabase: attribute.RequiredString("The database.", validObjectName()),
			"tables": schema.ListAttribute{
				MarkdownDescription: "The tables. Defaults to all of the database's, without its views.",
				ElementType:         types.StringType,
				Optional:            true,
				Validators: []validator.List{
					listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(), listvalidator.ValueStringsAre(validObjectName()),
				},
			},
		},
	}
}

func (a maintainAction) invoke(
	ctx context.Context, c *mysql.Client, config *maintainActionModel, progress *framework.Progress,
) error {
	operation, database := mysql.Operation(strings.ToLower(config.Operation.ValueString())), config.Database.ValueString()
	tables, err := a.tables(ctx, c, database, convert.Strings(config.Tables))
	if err != nil {
		return err
	}
	total := report.Count(len(tables), "table", "tables")
	progress.Report("Starting to %s %s of database %q", operation, total, database)

	var failures []error
	for i, table := range tables {
		stop := progress.Watch(ctx, func(context.Context) (string, error) {
			return fmt.Sprintf("Still working on %q", table), nil
		})
		verdict, err := c.Maintain(ctx, operation, database, table)
		stop()
		switch {
		case err == nil:
			progress.Report("Table %d of %d, %q: %s", i+1, len(tables), table, verdict)
		case ctx.Err() != nil || client.IsTransient(err):
			return fmt.Errorf("table %q: %w", table, err)
		default:
			failures = append(failures, fmt.Errorf("table %q: %w", table, err))
		}
	}
	progress.Report("Finished %s, of which %d failed", total, len(failures))
	return errors.Join(failures...)
}

// tables returns those to work on, and finds a misspelled name before any work is done.
func (maintainAction) tables(ctx context.Context, c *mysql.Client, database string, named []string) ([]string, error) {
	existing, err := client.Collect(c.ListTables(ctx, database, everyName))
	if err != nil {
		return nil, err
	}
	fold := c.Server().FoldName
	for _, name := range named {
		if !slices.ContainsFunc(existing, func(table mysql.Table) bool { return fold(table.Name) == fold(name) }) {
			return nil, report.AttributeErrorf("tables", "database %q has no table %q", database, name)
		}
	}
	if len(named) > 0 {
		return named, nil
	}
	var all []string
	for _, table := range existing {
		if table.HoldsRows() {
			all = append(all, table.Name)
		}
	}
	return all, nil
}
