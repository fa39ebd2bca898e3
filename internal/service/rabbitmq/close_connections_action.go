package rabbitmq

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/actionvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

const defaultCloseReason = "Closed by Terraform"

// @Action("datatier_rabbitmq_close_connections")
func newCloseConnectionsAction() framework.Type[*rabbitmq.Client] {
	var a closeConnectionsAction
	return framework.Action[*rabbitmq.Client, closeConnectionsActionModel]{
		Verb:   "Close",
		Object: "Connections",
		Schema: a.schema(),
		ConfigValidators: []action.ConfigValidator{
			actionvalidator.AtLeastOneOf(path.MatchRoot(attrUser), path.MatchRoot(attrVhost)),
		},
		Invoke: a.invoke,
	}
}

type closeConnectionsAction struct{}

type closeConnectionsActionModel struct {
	User   types.String `tfsdk:"user"`
	Vhost  types.String `tfsdk:"vhost"`
	Reason types.String `tfsdk:"reason"`
}

func (closeConnectionsAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Disconnects a user's or a vhost's messaging clients, and waits until they are gone. Their " +
			"unacknowledged messages are requeued, and their exclusive queues deleted. Use it after a change of password, " +
			"which open connections outlive. It takes the `administrator` tag, and fails if the vhost is missing.",
		Attributes: map[string]schema.Attribute{
			attrUser:  attribute.OptionalString("Closes only this user's connections. Set this, `vhost` or both.", validName()),
			attrVhost: attribute.OptionalString("Closes only the connections to this vhost.", validName()),
			"reason": attribute.OptionalString(
				"What the clients are told: up to 200 printable ASCII characters. Defaults to `\""+defaultCloseReason+"\"`.",
				stringvalidator.RegexMatches(regexp.MustCompile(`^[ -~]{1,200}$`), "must be 1 to 200 printable ASCII characters")),
		},
	}
}

func (closeConnectionsAction) invoke(
	ctx context.Context, c *rabbitmq.Client, config *closeConnectionsActionModel, progress *framework.Progress,
) error {
	// The user is not looked up: one from LDAP or OAuth is not among the server's own.
	user, vhost := config.User.ValueString(), config.Vhost.ValueString()
	if vhost != "" {
		if _, err := findVhost(ctx, c, vhost); err != nil {
			return err
		}
	}
	connections, err := client.Collect(c.ListConnections(ctx, user, vhost))
	if err != nil {
		return err
	}

	count := report.Count(len(connections), "connection", "connections")
	progress.Report("Closing %s", count)
	for i, connection := range connections {
		if err := c.CloseConnection(ctx, connection, cmp.Or(config.Reason.ValueString(), defaultCloseReason)); err != nil {
			return fmt.Errorf("closing %q, after %d of %s: %w", connection.Name, i, count, err)
		}
		progress.Status("Asked %d of %s to close", i+1, count)
	}
	if err := waitConnectionsClosed(ctx, c, user, vhost, connections); err != nil {
		return err
	}
	progress.Report("Closed %s", count)
	return nil
}
