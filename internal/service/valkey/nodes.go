package valkey

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// outOfSyncNodes is planned as empty, so that a node which differs from the rest shows as an update.
func outOfSyncNodes(description string) schema.SetAttribute {
	return schema.SetAttribute{
		MarkdownDescription: description + " A refresh fills it in, and an apply brings those " +
			"nodes into line and empties it.",
		ElementType: types.StringType,
		Computed:    true,
		Default:     setdefault.StaticValue(convert.Set(nil)),
	}
}

// warnUnsaved tells of a change that is in effect, and that a node was meant to save and could not.
func warnUnsaved(ctx context.Context, noun, name string, unsaved valkey.Unsaved) {
	if len(unsaved) > 0 {
		report.Warn(ctx, "Valkey Change Not Saved", "The change to %s %q is live, but will not survive a restart:\n\n  %s",
			noun, name, strings.Join(unsaved, "\n  "))
	}
}
