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

// @Action("datatier_valkey_save")
func newSaveAction() framework.Type[*valkey.Client] {
	var a saveAction
	return framework.Action[*valkey.Client, saveActionModel]{
		Verb:   "Save",
		Object: "Snapshot",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type saveAction struct{}

type saveActionModel struct {
	IncludeReplicas types.Bool `tfsdk:"include_replicas"`
}

func (saveAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Has each primary of a Valkey or Redis server write a snapshot to its own disk, " +
			"one node at a time, and waits for it. " +
			"A save that is running already is waited out first, so the snapshot holds every write made before the action.\n\n" +
			"The node forks, and can need up to twice its memory meanwhile. " +
			"The action fails, naming the node, if a snapshot cannot be written; " +
			"a node with save points then refuses writes until a save succeeds.",
		Attributes: map[string]schema.Attribute{
			"include_replicas": attribute.OptionalBool("Whether the replicas save too. Defaults to `false`."),
		},
	}
}

func (saveAction) invoke(ctx context.Context, c *valkey.Client, config *saveActionModel, progress *framework.Progress) error {
	find := c.ListPrimaries
	if config.IncludeReplicas.ValueBool() {
		find = c.ListNodes
	}
	nodes, err := find(ctx)
	if err != nil {
		return err
	}
	progress.Report("Saving %s", report.Count(len(nodes), "node", "nodes"))
	for _, node := range nodes {
		stop := progress.Watch(ctx, func(context.Context) (string, error) { return "Waiting for node " + node.Address, nil })
		err := saveNode(ctx, c, node)
		stop()
		if err != nil {
			return err
		}
		progress.Report("Saved node %s", node.Address)
	}
	return nil
}

func saveNode(ctx context.Context, c *valkey.Client, node valkey.Node) error {
	number, err := c.StartSave(ctx, node)
	if err != nil {
		return err
	}
	return waitSaveFinished(ctx, c, node, number)
}
