package mongodb

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Action("datatier_mongodb_run_command")
func newRunCommandAction() framework.Type[*mongodb.Client] {
	var a runCommandAction
	return framework.Action[*mongodb.Client, runCommandActionModel]{
		Verb:   "Run",
		Object: "Command",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type runCommandAction struct{}

type runCommandActionModel struct {
	Database types.String `tfsdk:"database"`
	Command  types.String `tfsdk:"command"`
}

func (runCommandAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Runs one database command on the primary, once. " +
			"A write waits for a majority unless it has its own `writeConcern`, " +
			"and fails the action if it reports write errors. Only the numbers in the answer are shown. " +
			"A timeout or Ctrl-C kills the command; what it has written by then stays.\n\n" + keyOrderWarning,
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.RequiredString("The database to run it in. "+
				"Commands about the server run in `admin`.", validUserDatabase),
			"command": attribute.RequiredString("The command in Extended JSON, with its name as the first key. "+
				"It shows in the plan, so keep secrets out of it.", attribute.Check(mongodb.Command.Validate)),
		},
	}
}

func (runCommandAction) invoke(
	ctx context.Context, c *mongodb.Client, config *runCommandActionModel, progress *framework.Progress,
) error {
	progress.Report("Running a command in database %s", config.Database)
	stop := progress.Watch(ctx, func(context.Context) (string, error) { return "The command is still running", nil })
	reply, err := c.RunCommand(ctx, config.Database.ValueString(), config.Command.ValueString())
	stop()
	if err == nil {
		progress.Report("Ran %s: %s", reply.Command, reply.Counts)
	}
	return err
}
