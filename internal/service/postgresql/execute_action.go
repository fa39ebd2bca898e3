package postgresql

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Action("datatier_postgresql_execute")
func newExecuteAction() framework.Type[*postgresql.Client] {
	var a executeAction
	return framework.Action[*postgresql.Client, executeActionModel]{
		Verb: "Execute", Object: "Statements", Schema: a.schema(), Invoke: a.invoke,
	}
}

type executeAction struct{}

type executeActionModel struct {
	Database    types.String `tfsdk:"database"`
	Statements  types.List   `tfsdk:"statements"`
	Role        types.String `tfsdk:"role"`
	Transaction types.Bool   `tfsdk:"transaction"`
}

func (executeAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Runs SQL statements in order, and stops at the first that fails. The database must exist. " +
			"It does whatever the statements do, each time it is invoked, and they show in plans, " +
			"so put no secret in them.\n\n" +
			"An error gives the statement's number and the server's message. " +
			"In a transaction nothing has then changed; without one, the statements before it have taken effect. " +
			"A timeout or Ctrl-C cancels the running statement on the server.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database that they run in. "+
				"Defaults to the one in the provider's URL.", validName),
			"statements": schema.ListAttribute{
				MarkdownDescription: "The statements. An element may hold several, as a file does, " +
					"and those always take effect together. Rows that they return are discarded.",
				ElementType: types.StringType,
				Required:    true,
				Validators: []validator.List{
					listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(), listvalidator.ValueStringsAre(validSQL),
				},
			},
			attrRole: attribute.OptionalString("The role that runs them, and so owns what they make. "+
				"Defaults to the provider's.", validName),
			attrTransaction: attribute.OptionalBool(transactionDescription + " Defaults to `true`."),
		},
	}
}

func (executeAction) invoke(
	ctx context.Context, c *postgresql.Client, config *executeActionModel, progress *framework.Progress,
) error {
	script := postgresql.Script{
		Database:    cmp.Or(config.Database.ValueString(), c.DefaultDatabase()),
		Role:        config.Role.ValueString(),
		Statements:  convert.Strings(config.Statements),
		Transaction: convert.BoolOr(config.Transaction, true),
	}
	count := report.Count(len(script.Statements), "statement", "statements")
	progress.Report("Running %s in database %q", count, script.Database)
	stop := progress.Watch(ctx, func(context.Context) (string, error) { return "Still running", nil })
	err := c.Run(ctx, script, func(outcome postgresql.Outcome) {
		progress.Report("Statement %d of %d: %s", outcome.Number, len(script.Statements), outcome.Tag)
		warnOf(ctx, outcome.Warnings)
	})
	stop()
	if err == nil {
		progress.Report("Committed %s", count)
	}
	return err
}
