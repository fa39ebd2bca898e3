package object

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Restates reports whether a configuration says exactly what prior has, so that the
// Plugin Framework would propose no change. In doubt it is false.
func (s Schema) Restates(ctx context.Context, config, prior Object) bool {
	if !restates(config, prior, s.Attributes, s.Blocks, false) {
		return false
	}
	var whole unchangedPlan
	for name, attribute := range s.Attributes {
		if !hasModifiers(attribute) {
			continue
		}
		if whole.state.Schema == nil {
			whole.config, whole.state = tfsdk.Config{Schema: s.Schema, Raw: s.Raw(config)}, tfsdk.State{Schema: s.Schema, Raw: s.Raw(prior)}
		}
		if !s.modifiersAgree(ctx, name, config, prior, whole) {
			return false
		}
	}
	return true
}

func restates[A, B any](config, prior Object, attributes map[string]A, blocks map[string]B, nested bool) bool {
	if config == nil || prior == nil {
		return config == nil && prior == nil
	}
	for name, definition := range attributes {
		attribute, ok := any(definition).(schema.Attribute)
		if !ok || nested && hasModifiers(attribute) || !restatesAttribute(attribute, config[name], prior[name]) {
			return false
		}
	}
	for name, definition := range blocks {
		block, ok := any(definition).(schema.Block)
		if !ok || !restatesBlock(block, config[name], prior[name]) {
			return false
		}
	}
	return true
}

func restatesAttribute(attribute schema.Attribute, config, prior tftypes.Value) bool {
	switch {
	case attribute.IsWriteOnly():
		return prior.IsNull()
	case !config.IsNull() || !attribute.IsComputed():
		return same(config, prior)
	}
	fallback := defaultOf(context.Background(), attribute)
	if fallback == nil {
		return true
	}
	raw, err := fallback.ToTerraformValue(context.Background())
	return err == nil && same(raw, prior)
}

func restatesBlock(block schema.Block, config, prior tftypes.Value) bool {
	if !config.IsFullyKnown() || config.IsNull() || prior.IsNull() || config.Type().Is(tftypes.Set{}) {
		return same(config, prior) // A set has no defaults inside.
	}
	configured, stored := []tftypes.Value{config}, []tftypes.Value{prior}
	if config.Type().Is(tftypes.List{}) {
		configured, stored = elements(config), elements(prior)
	}
	nested := block.GetNestedObject()
	return slices.EqualFunc(configured, stored, func(a, b tftypes.Value) bool {
		return restates(From(a), From(b), nested.GetAttributes(), nested.GetBlocks(), true)
	})
}
