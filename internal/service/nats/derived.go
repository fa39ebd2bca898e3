package nats

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

// derived plans a default that depends on other attributes, as the server works it
// out. Left to the server instead, a value would outlive its removal from the configuration.
type derived[V attr.Value] func(in *inputs) V

var (
	_ planmodifier.Bool   = derived[types.Bool](nil)
	_ planmodifier.Int64  = derived[types.Int64](nil)
	_ planmodifier.Set    = derived[types.Set](nil)
	_ planmodifier.String = derived[types.String](nil)
)

// inputs are what a default may depend on.
type inputs struct {
	read    func(at path.Path, target any) diag.Diagnostics
	diags   diag.Diagnostics
	unknown bool
}

// configured returns another attribute's value. If it is unknown, so is the default.
func configured[V attr.Value](in *inputs, name string) V {
	var value V
	in.diags.Append(in.read(path.Root(name), &value)...)
	in.unknown = in.unknown || !convert.Known(value)
	return value
}

func (derived[V]) Description(context.Context) string { return "defaults to what the server derives" }

func (d derived[V]) MarkdownDescription(ctx context.Context) string { return d.Description(ctx) }

func (d derived[V]) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	derive(ctx, d, req.Config, req.ConfigValue, types.BoolUnknown(), &resp.PlanValue, &resp.Diagnostics)
}

func (d derived[V]) PlanModifyInt64(
	ctx context.Context, req planmodifier.Int64Request, resp *planmodifier.Int64Response,
) {
	derive(ctx, d, req.Config, req.ConfigValue, types.Int64Unknown(), &resp.PlanValue, &resp.Diagnostics)
}

func (d derived[V]) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	derive(ctx, d, req.Config, req.ConfigValue, types.SetUnknown(types.StringType), &resp.PlanValue, &resp.Diagnostics)
}

func (d derived[V]) PlanModifyString(
	ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse,
) {
	derive(ctx, d, req.Config, req.ConfigValue, types.StringUnknown(), &resp.PlanValue, &resp.Diagnostics)
}

func derive[V, Planned attr.Value](
	ctx context.Context, d derived[V], config tfsdk.Config, own, unknown Planned, planned *Planned, diags *diag.Diagnostics,
) {
	if !own.IsNull() {
		return
	}
	in := inputs{read: func(at path.Path, target any) diag.Diagnostics { return config.GetAttribute(ctx, at, target) }}
	value, fits := attr.Value(d(&in)).(Planned)
	diags.Append(in.diags...)
	if *planned = unknown; fits && !in.unknown {
		*planned = value
	}
}
