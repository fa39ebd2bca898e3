package mysql

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Action("datatier_mysql_close_connections")
func newCloseConnectionsAction() framework.Type[*mysql.Client] {
	var a closeConnectionsAction
	return framework.Action[*mysql.Client, closeConnectionsActionModel]{
		Verb: "Close", Object: "Connections", Schema: a.schema(), Invoke: a.invoke,
	}
}

type closeConnectionsAction struct{}

type closeConnectionsActionModel struct {
	User     types.String `tfsdk:"user"`
	Database types.String `tfsdk:"database"`
}

func (closeConnectionsAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Ends connections, which rolls back their transactions, and waits until they are gone. " +
			"It spares replicas and the provider's own user. " +
			"The provider's login needs `PROCESS`, and `CONNECTION_ADMIN` (on MariaDB, `CONNECTION ADMIN`) or the procedure " +
			"`mysql.rds_kill`.",
		Attributes: map[string]schema.Attribute{
			attrUser: attribute.OptionalString("Ends those of users with this name, from any host. "+
				"Set this, `database` or both.", validAccountName(), stringvalidator.AtLeastOneOf(path.MatchRoot(names.AttrDatabase))),
			names.AttrDatabase: attribute.OptionalString("Ends those whose default database is this one.", validObjectName()),
		},
	}
}

func (closeConnectionsAction) invoke(
	ctx context.Context, c *mysql.Client, config *closeConnectionsActionModel, progress *framework.Progress,
) error {
	progress.Report("Closing connections")
	closed, err := closeConnections(ctx, c, mysql.ConnectionFilter{
		User: config.User.ValueString(), Database: config.Database.ValueString(),
	})
	if err == nil {
		progress.Report("Closed %s", report.Count(closed, "connection", "connections"))
	}
	return err
}

// closeConnections ends those that are open now, and returns how many that was.
func closeConnections(ctx context.Context, c *mysql.Client, filter mysql.ConnectionFilter) (int, error) {
	open, err := c.ListConnections(ctx, filter)
	if err != nil {
		return 0, err
	}
	return len(open), killConnections(ctx, c, filter, open)
}
