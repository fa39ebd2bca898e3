package s3

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Action("datatier_s3_empty_prefix")
func newEmptyPrefixAction() framework.Type[*s3.Client] {
	var a emptyPrefixAction
	return framework.Action[*s3.Client, emptyPrefixActionModel]{
		Verb: "Empty", Object: "Prefix", Schema: a.schema(), Invoke: a.invoke,
	}
}

type emptyPrefixAction struct{}

type emptyPrefixActionModel struct {
	Bucket           types.String `tfsdk:"bucket"`
	Prefix           types.String `tfsdk:"prefix"`
	KeepVersions     types.Bool   `tfsdk:"keep_versions"`
	BypassGovernance types.Bool   `tfsdk:"bypass_governance"`
	BatchSize        types.Int64  `tfsdk:"batch_size"`
}

func (emptyPrefixAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Deletes all objects under a prefix, with their old versions and delete markers, and reports " +
			"its progress. The bucket and its settings stay.\n\n" +
			"~> Without `keep_versions`, the objects are gone for good.\n\n" +
			"It fails if the bucket does not exist. It stops after the first batch in which the server refuses a delete, " +
			"and names the lock if that is the cause.",
		Attributes: map[string]schema.Attribute{
			attrBucket: bucketAttribute("The bucket."),
			attrPrefix: attribute.RequiredString("Deletes the keys that start with this. `\"tmp\"` also covers `tmp2/`, " +
				"and `\"\"` the whole bucket."),
			"keep_versions": attribute.OptionalBool("Whether to delete keys as an application would, so that the " +
				"bucket keeps their versions behind delete markers. It is refused unless versioning is on. Defaults to `false`."),
			"bypass_governance": attribute.OptionalBool("Whether to delete versions that are locked in governance mode. " +
				"Defaults to `false`."),
			"batch_size": attribute.OptionalInt64(fmt.Sprintf("How many to list and delete with each request, from 1 to %[1]d. "+
				"Defaults to `%[1]d`.", s3.MaxBatch), int64validator.Between(1, s3.MaxBatch)),
		},
	}
}

func (emptyPrefixAction) invoke(
	ctx context.Context, c *s3.Client, m *emptyPrefixActionModel, progress *framework.Progress,
) error {
	name, prefix := m.Bucket.ValueString(), m.Prefix.ValueString()
	if _, err := findBucketByName(ctx, c, name); err != nil {
		return err
	}
	count := func(deleted int) string { return report.Count(deleted, "object or version", "objects and versions") }
	progress.Report("Emptying the prefix %q of the bucket %q", prefix, name)
	deleted, err := c.Empty(ctx, name, s3.Emptying{
		Prefix:           prefix,
		KeepVersions:     m.KeepVersions.ValueBool(),
		BypassGovernance: m.BypassGovernance.ValueBool(),
		Batch:            int(m.BatchSize.ValueInt64()),
		Progress:         func(deleted int) { progress.Status("Deleted %s so far", count(deleted)) },
	})
	if err != nil && deleted == 0 {
		return fmt.Errorf("bucket %q: %w", name, err)
	} else if err != nil {
		return fmt.Errorf("bucket %q, after deleting %s: %w", name, count(deleted), err)
	}
	progress.Report("Deleted %s from the bucket %q", count(deleted), name)
	return nil
}
