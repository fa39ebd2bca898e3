package valkey

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Action("datatier_valkey_close_connections")
func newCloseConnectionsAction() framework.Type[*valkey.Client] {
	var a closeConnectionsAction
	return framework.Action[*valkey.Client, closeConnectionsActionModel]{
		Verb:   "Close",
		Object: "Connections",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type closeConnectionsAction struct{}

type closeConnectionsActionModel struct {
	User types.String `tfsdk:"user"`
}

func (closeConnectionsAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Closes a user's connections on every node of a Valkey or Redis server. " +
			"They outlive a change of password and a disabled user, so this completes a rotation.\n\n" +
			"Commands in flight fail, and clients must connect again. " +
			"Replication links and the provider's own connection stay. The action fails if no node has the user.",
		Attributes: map[string]schema.Attribute{
			"user": attribute.RequiredString("The user whose connections to close.", attribute.Check(valkey.CheckWord)),
		},
	}
}

func (closeConnectionsAction) invoke(
	ctx context.Context, c *valkey.Client, config *closeConnectionsActionModel, progress *framework.Progress,
) error {
	progress.Report("Closing the connections of user %s", config.User)
	closed, err := c.CloseConnections(ctx, config.User.ValueString())
	if err != nil {
		return err
	}
	progress.Report("Closed %s", report.Count(closed, "connection", "connections"))
	return nil
}
