package etcd

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Action("datatier_etcd_compact")
func newCompactAction() framework.Type[*etcd.Client] {
	var a compactAction
	return framework.Action[*etcd.Client, compactActionModel]{
		Verb: "Compact", Object: "History",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type compactAction struct{}

type compactActionModel struct {
	Revision        types.Int64 `tfsdk:"revision"`
	RetainRevisions types.Int64 `tfsdk:"retain_revisions"`
}

func (compactAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Discards old revisions of the keys; current values stay. It needs the role `root`, " +
			"and frees no disk until `datatier_etcd_defragment` has run. History that is gone already is no error.\n\n" +
			"~> A client that watches or reads from a discarded revision gets an error, and has to start again.",
		Attributes: map[string]schema.Attribute{
			"revision": schema.Int64Attribute{
				MarkdownDescription: "The oldest revision to keep. Set this or `retain_revisions`.",
				Optional:            true,
				Validators: []validator.Int64{
					int64validator.AtLeast(1), int64validator.ExactlyOneOf(path.MatchRoot("retain_revisions")),
				},
			},
			"retain_revisions": schema.Int64Attribute{
				MarkdownDescription: "How many revisions before the current one to keep. `0` keeps no history.",
				Optional:            true,
				Validators:          []validator.Int64{int64validator.AtLeast(0)},
			},
		},
	}
}

func (compactAction) invoke(
	ctx context.Context, c *etcd.Client, config *compactActionModel, progress *framework.Progress,
) error {
	cluster, err := c.FindCluster(ctx)
	if err != nil {
		return err
	}
	oldest := cmp.Or(config.Revision.ValueInt64(), max(1, cluster.Revision-config.RetainRevisions.ValueInt64()))
	if oldest > cluster.Revision {
		return report.AttributeErrorf("revision", "revision %d is in the future: the cluster is at %d",
			oldest, cluster.Revision)
	}

	progress.Report("Discarding the history before revision %d of %d", oldest, cluster.Revision)
	discarded, err := c.Compact(ctx, oldest)
	switch {
	case discarded:
		progress.Report("Compacted to revision %d", oldest)
	case err == nil:
		progress.Report("Already compacted to revision %d or later", oldest)
	}
	return err
}
