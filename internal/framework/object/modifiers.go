package object

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// unchangedPlan is what an attribute's plan modifiers are asked about: a plan that is the prior state.
type unchangedPlan struct {
	config tfsdk.Config
	state  tfsdk.State
	at     path.Path
	// configured and prior are the attribute's values.
	configured, prior attr.Value
}

// modifiersAgree reports whether a top-level attribute's plan modifiers leave its prior value as it is.
func (s Schema) modifiersAgree(ctx context.Context, name string, config, prior Object, whole unchangedPlan) bool {
	kind := s.Attributes[name].GetType()
	configured, configErr := kind.ValueFromTerraform(ctx, config[name])
	stored, err := kind.ValueFromTerraform(ctx, prior[name])
	if configErr != nil || err != nil {
		return false
	}
	p := whole
	p.at, p.configured, p.prior = path.Root(name), configured, stored
	switch a := s.Attributes[name].(type) {
	case schema.StringAttribute:
		return agree(ctx, p, a.PlanModifiers, basetypes.StringValuable.ToStringValue, p.modifyString)
	case schema.BoolAttribute:
		return agree(ctx, p, a.PlanModifiers, basetypes.BoolValuable.ToBoolValue, p.modifyBool)
	case schema.Int64Attribute:
		return agree(ctx, p, a.PlanModifiers, basetypes.Int64Valuable.ToInt64Value, p.modifyInt64)
	case schema.SetAttribute:
		return agree(ctx, p, a.PlanModifiers, basetypes.SetValuable.ToSetValue, p.modifySet)
	}
	return false
}

func agree[Modifier any, Valuable, V attr.Value](
	ctx context.Context, p unchangedPlan, modifiers []Modifier, plain func(Valuable, context.Context) (V, diag.Diagnostics),
	modify func(ctx context.Context, modifier Modifier, configured, prior V) (planned V, remarks bool),
) bool {
	configuredValue, isConfigured := p.configured.(Valuable)
	priorValue, isPrior := p.prior.(Valuable)
	if !isConfigured || !isPrior {
		return false
	}
	configured, _ := plain(configuredValue, ctx) // A value always has a plain form.
	prior, _ := plain(priorValue, ctx)
	for _, modifier := range modifiers {
		if planned, remarks := modify(ctx, modifier, configured, prior); remarks || !planned.Equal(prior) {
			return false
		}
	}
	return true
}

func (p unchangedPlan) modifyString(
	ctx context.Context, modifier planmodifier.String, configured, prior basetypes.StringValue,
) (basetypes.StringValue, bool) {
	resp := planmodifier.StringResponse{PlanValue: prior}
	modifier.PlanModifyString(ctx, planmodifier.StringRequest{
		Path: p.at, Config: p.config, Plan: tfsdk.Plan(p.state), State: p.state,
		ConfigValue: configured, PlanValue: prior, StateValue: prior,
	}, &resp)
	return resp.PlanValue, resp.RequiresReplace || len(resp.Diagnostics) > 0
}

func (p unchangedPlan) modifyBool(
	ctx context.Context, modifier planmodifier.Bool, configured, prior basetypes.BoolValue,
) (basetypes.BoolValue, bool) {
	resp := planmodifier.BoolResponse{PlanValue: prior}
	modifier.PlanModifyBool(ctx, planmodifier.BoolRequest{
		Path: p.at, Config: p.config, Plan: tfsdk.Plan(p.state), State: p.state,
		ConfigValue: configured, PlanValue: prior, StateValue: prior,
	}, &resp)
	return resp.PlanValue, resp.RequiresReplace || len(resp.Diagnostics) > 0
}

func (p unchangedPlan) modifyInt64(
	ctx context.Context, modifier planmodifier.Int64, configured, prior basetypes.Int64Value,
) (basetypes.Int64Value, bool) {
	resp := planmodifier.Int64Response{PlanValue: prior}
	modifier.PlanModifyInt64(ctx, planmodifier.Int64Request{
		Path: p.at, Config: p.config, Plan: tfsdk.Plan(p.state), State: p.state,
		ConfigValue: configured, PlanValue: prior, StateValue: prior,
	}, &resp)
	return resp.PlanValue, resp.RequiresReplace || len(resp.Diagnostics) > 0
}

func (p unchangedPlan) modifySet(
	ctx context.Context, modifier planmodifier.Set, configured, prior basetypes.SetValue,
) (basetypes.SetValue, bool) {
	resp := planmodifier.SetResponse{PlanValue: prior}
	modifier.PlanModifySet(ctx, planmodifier.SetRequest{
		Path: p.at, Config: p.config, Plan: tfsdk.Plan(p.state), State: p.state,
		ConfigValue: configured, PlanValue: prior, StateValue: prior,
	}, &resp)
	return resp.PlanValue, resp.RequiresReplace || len(resp.Diagnostics) > 0
}

func hasModifiers(attribute schema.Attribute) bool {
	switch a := attribute.(type) {
	case interface{ StringPlanModifiers() []planmodifier.String }:
		return len(a.StringPlanModifiers()) > 0
	case interface{ BoolPlanModifiers() []planmodifier.Bool }:
		return len(a.BoolPlanModifiers()) > 0
	case interface{ Int64PlanModifiers() []planmodifier.Int64 }:
		return len(a.Int64PlanModifiers()) > 0
	case interface{ SetPlanModifiers() []planmodifier.Set }:
		return len(a.SetPlanModifiers()) > 0
	case interface{ ListPlanModifiers() []planmodifier.List }:
		return len(a.ListPlanModifiers()) > 0
	case interface{ MapPlanModifiers() []planmodifier.Map }:
		return len(a.MapPlanModifiers()) > 0
	case interface{ ObjectPlanModifiers() []planmodifier.Object }:
		return len(a.ObjectPlanModifiers()) > 0
	}
	return false
}
