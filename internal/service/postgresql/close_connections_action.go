package postgresql

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/actionvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Action("datatier_postgresql_close_connections")
func newCloseConnectionsAction() framework.Type[*postgresql.Client] {
	var a closeConnectionsAction
	return framework.Action[*postgresql.Client, closeConnectionsActionModel]{
		Verb:   "Close",
		Object: "Connections",
		Schema: a.schema(),
		ConfigValidators: []action.ConfigValidator{
			actionvalidator.AtLeastOneOf(path.MatchRoot(attrRole), path.MatchRoot(names.AttrDatabase)),
		},
		Invoke: a.invoke,
	}
}

type closeConnectionsAction struct{}

type closeConnectionsActionModel struct {
	Role     types.String `tfsdk:"role"`
	Database types.String `tfsdk:"database"`
}

func (closeConnectionsAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Ends the sessions of a role, in a database, or of a role in a database, " +
			"and waits for them to exit. Their open transactions are rolled back, " +
			"and nothing stops the clients from connecting again. The provider's own sessions are spared.\n\n" +
			"It fails if the role or the database does not exist. The provider's role must be a member " +
			"of `pg_signal_backend`, or able to act as each session's role; only a superuser can end a superuser's.",
		Attributes: map[string]schema.Attribute{
			attrRole:           attribute.OptionalString("Ends only the sessions that logged in as this role.", validName),
			names.AttrDatabase: attribute.OptionalString("Ends only the sessions in this database.", validName),
		},
	}
}

func (closeConnectionsAction) invoke(
	ctx context.Context, c *postgresql.Client, config *closeConnectionsActionModel, progress *framework.Progress,
) error {
	role, database := config.Role.ValueString(), config.Database.ValueString()
	var whose string
	if role != "" {
		if _, err := findRole(ctx, c, role); err != nil {
			return err
		}
		whose = fmt.Sprintf(" of role %q", role)
	}
	if database != "" {
		if _, err := findDatabase(ctx, c, database); err != nil {
			return err
		}
		whose += fmt.Sprintf(" to database %q", database)
	}
	progress.Report("Closing the connections%s", whose)
	closed, err := c.CloseConnections(ctx, role, database)
	if err == nil {
		progress.Report("Closed %s", report.Count(closed, "connection", "connections"))
	}
	return err
}
