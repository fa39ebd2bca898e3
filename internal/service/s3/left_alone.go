package s3

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

var (
	_ planmodifier.Bool   = leftAlone{}
	_ planmodifier.String = encryptionLeftAlone{}
)

// leftAlone plans no change for a setting that is not configured. Unlike UseStateForUnknown it gives a new
// bucket null, since a setting that is not declared is never read.
type leftAlone struct{}

func (leftAlone) Description(context.Context) string { return "unset, it is left as it is" }

func (m leftAlone) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (leftAlone) PlanModifyBool(_ context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	if req.ConfigValue.IsNull() {
		resp.PlanValue = req.StateValue
	}
}

// encryptionLeftAlone is leftAlone for the encryption and its key, which are one setting.
type encryptionLeftAlone struct{ leftAlone }

func (encryptionLeftAlone) PlanModifyString(
	ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse,
) {
	if !req.ConfigValue.IsNull() {
		return
	}
	var encryption types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(attrEncryption), &encryption)...)
	switch {
	case encryption.IsNull():
		resp.PlanValue = req.StateValue
	case encryption.IsUnknown():
		resp.PlanValue = types.StringUnknown()
	default:
		resp.PlanValue = types.StringNull()
	}
}
