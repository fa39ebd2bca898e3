package mongodb

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// nameAfterKeys is the default of an index's name.
type nameAfterKeys struct{}

var _ planmodifier.String = nameAfterKeys{}

func (nameAfterKeys) Description(context.Context) string {
	return "defaults to a name made of the keys"
}

func (n nameAfterKeys) MarkdownDescription(ctx context.Context) string { return n.Description(ctx) }

func (nameAfterKeys) PlanModifyString(
	ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse,
) {
	if !req.ConfigValue.IsNull() {
		return
	}
	var list types.List
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(attrKeys), &list)...)
	keys, err := expandKeys(ctx, list)
	switch {
	case err != nil:
		resp.Diagnostics.AddAttributeError(req.Path, "Unable to Name MongoDB Index", err.Error())
	case convert.Known(list):
		resp.PlanValue = types.StringValue(mongodb.DefaultIndexName(keys))
	default:
		resp.PlanValue = types.StringUnknown()
	}
}
