package valkey

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

const (
	defaultBatchSize = 1000
	largestBatchSize = 100_000
)

// @Action("datatier_valkey_delete_keys")
func newDeleteKeysAction() framework.Type[*valkey.Client] {
	var a deleteKeysAction
	return framework.Action[*valkey.Client, deleteKeysActionModel]{
		Verb:   "Delete",
		Object: "Keys",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type deleteKeysAction struct{}

type deleteKeysActionModel struct {
	Pattern   types.String `tfsdk:"pattern"`
	Database  types.String `tfsdk:"database"`
	BatchSize types.Int64  `tfsdk:"batch_size"`
	DryRun    types.Bool   `tfsdk:"dry_run"`
}

func (deleteKeysAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Deletes the keys that match a pattern on every primary of a Valkey or Redis server, " +
			"with `SCAN` and `UNLINK`, so that no node is blocked.\n\n" +
			"The keys are lost for good: try `dry_run` first. A key that is written meanwhile may stay. " +
			"The action stops at a key that the provider's user may not touch, and says how many were deleted until then.",
		Attributes: map[string]schema.Attribute{
			"pattern": attribute.RequiredString("A glob such as `cache:*`. "+
				"`*`, `?` and `[...]` are special, unless a backslash precedes them.", stringvalidator.LengthAtLeast(1)),
			names.AttrDatabase: attribute.OptionalString(databaseDescription, validDatabase()),
			"batch_size": schema.Int64Attribute{
				MarkdownDescription: fmt.Sprintf("About how many keys are looked at in one step, from 1 to %d. "+
					"Defaults to `%d`.", largestBatchSize, defaultBatchSize),
				Optional:   true,
				Validators: []validator.Int64{int64validator.Between(1, largestBatchSize)},
			},
			"dry_run": attribute.OptionalBool("Whether only to count the keys. " +
				"A node that resizes its table meanwhile can count some twice. Defaults to `false`."),
		},
	}
}

func (deleteKeysAction) invoke(
	ctx context.Context, c *valkey.Client, config *deleteKeysActionModel, progress *framework.Progress,
) error {
	database, err := expandDatabase(c, config.Database)
	if err != nil {
		return err
	}
	deletion := valkey.KeyDeletion{
		Database:  database,
		Pattern:   config.Pattern.ValueString(),
		BatchSize: cmp.Or(int(config.BatchSize.ValueInt64()), defaultBatchSize),
		DryRun:    config.DryRun.ValueBool(),
	}
	outcome := "Deleted"
	if deletion.DryRun {
		outcome = "Dry run: would delete"
	}

	progress.Report("Scanning database %d for keys that match %q", deletion.Database, deletion.Pattern)
	var total int64
	for batch, err := range c.DeleteKeys(ctx, deletion) {
		if err != nil {
			return fmt.Errorf("stopped after %s: %w", report.Count(total, "key", "keys"), err)
		}
		total += batch.Keys
		progress.Status("%s %s so far, now on node %s", outcome, report.Count(total, "key", "keys"), batch.Node)
	}
	progress.Report("%s %s in all", outcome, report.Count(total, "key", "keys"))
	return nil
}
