package etcd

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
)

// @Action("datatier_etcd_snapshot")
func newSnapshotAction() framework.Type[*etcd.Client] {
	var a snapshotAction
	return framework.Action[*etcd.Client, snapshotActionModel]{
		Verb: "Save", Object: "Snapshot",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type snapshotAction struct{}

type snapshotActionModel struct {
	Path types.String `tfsdk:"path"`
}

func (snapshotAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Saves the cluster's database on the machine that runs Terraform, " +
			"for `etcdutl snapshot restore`. It needs the role `root`.\n\n" +
			"~> The file holds every value and every password's hash. It is created readable by its owner alone, " +
			"and replaces an existing file only once its checksum has been verified.",
		Attributes: map[string]schema.Attribute{
			"path": attribute.RequiredString("The file to write. Its directory must exist.", stringvalidator.LengthAtLeast(1)),
		},
	}
}

func (snapshotAction) invoke(
	ctx context.Context, c *etcd.Client, config *snapshotActionModel, progress *framework.Progress,
) error {
	file := config.Path.ValueString()
	progress.Report("Saving a snapshot to %s", file)
	snapshot, err := c.SaveSnapshot(ctx, file, func(received int64) { progress.Status("Received %d bytes", received) })
	if err != nil {
		return err
	}
	progress.Report("Saved and verified %s: %d bytes, SHA-256 %x", file, snapshot.Size, snapshot.SHA256)
	return nil
}
