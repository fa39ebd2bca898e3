package mysql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Action("datatier_mysql_execute")
func newExecuteAction() framework.Type[*mysql.Client] {
	var a executeAction
	return framework.Action[*mysql.Client, executeActionModel]{
		Verb: "Execute", Object: "Statements", Schema: a.schema(), Invoke: a.invoke,
	}
}

type executeAction struct{}

type executeActionModel struct {
	Database   types.String `tfsdk:"database"`
	Statements types.List   `tfsdk:"statements"`
}

func (executeAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Runs SQL statements in order on one connection, and stops at the first that fails. " +
			"Those before it stay committed, unless they began a transaction. " +
			"Nothing is repeated, and a statement that is cancelled or runs out of time is killed on the server.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.OptionalString("The database to run them in. "+
				"Defaults to the one in the server's URL, if any.", validObjectName()),
			"statements": schema.ListAttribute{
				MarkdownDescription: "The statements, which need no `DELIMITER`. The plan shows them, so they must hold no secret.",
				ElementType:         types.StringType,
				Required:            true,
				Validators: []validator.List{
					listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(),
					listvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1)),
				},
			},
		},
	}
}

func (executeAction) invoke(
	ctx context.Context, c *mysql.Client, config *executeActionModel, progress *framework.Progress,
) error {
	statements := convert.Strings(config.Statements)
	total := report.Count(len(statements), "statement", "statements")
	progress.Report("Running %s", total)
	err := c.Execute(ctx, config.Database.ValueString(), statements, func(index int, rowsAffected int64) {
		progress.Report("Statement %d of %d affected %s", index+1, len(statements), report.Count(rowsAffected, "row", "rows"))
	})
	if err == nil {
		progress.Report("Ran %s", total)
	}
	return err
}
