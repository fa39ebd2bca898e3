package valkey

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func (settingResource) check(ctx context.Context, c *valkey.Client, change framework.Change[settingResourceModel]) error {
	plan := change.Planned
	if change.Action == framework.Deleting {
		return checkRestore(ctx, c, change.Prior)
	}
	if !convert.Known(plan.Name, plan.Value) {
		return nil
	}
	setting := expandSetting(plan)
	// Where CONFIG is disabled only this resource's apply fails, and the others go ahead.
	if _, err := findKnownSetting(ctx, c, setting.Name); err != nil && !errors.Is(err, client.ErrUnsupported) {
		return err
	}
	if _, isSize := valkey.ParseMemory(setting.Value); setting.Name == valkey.SettingMaxMemory && !isSize {
		return report.AttributeErrorf(attrValue,
			`%q is not a size: write a whole number with an optional unit, such as "1536mb"`, setting.Value)
	}
	if err := valkey.CheckSettingRange(setting.Name, setting.Value); err != nil {
		return report.AttributeError(attrValue, err)
	}
	return c.CheckSettingChange(ctx, setting.Name, setting.Value)
}

// checkRestore judges the values that a destroy brings back, which the plan does not show.
func checkRestore(ctx context.Context, c *valkey.Client, state *settingResourceModel) error {
	present, original := expandSetting(state), state.original()
	if original == nil {
		report.Warn(ctx, "Valkey Setting Stays", "The setting %q was imported, so its earlier value is not known. "+
			"It is forgotten, and keeps its present value; skip_destroy = true says that it is to stay.", present.Name)
		return nil
	}
	for _, value := range slices.Compact(slices.Sorted(maps.Values(original.ByNode))) {
		if valkey.SameSettingValue(present.Name, present.Value, value) {
			continue
		}
		if err := c.CheckNoneMissing(ctx, slices.Sorted(maps.Keys(original.ByNode))); err != nil {
			return err
		}
		if err := c.CheckSettingChange(ctx, present.Name, value); err != nil {
			return err
		}
	}
	return nil
}

func (settingResource) discards(
	ctx context.Context, c *valkey.Client, change framework.Change[settingResourceModel],
) ([]framework.Loss, error) {
	var judged settingChange
	switch plan := change.Planned; {
	case change.Action == framework.Deleting:
		if judged.original = change.Prior.original(); judged.original != nil {
			judged.Setting = *judged.original
		}
	case plan.Value.IsUnknown():
		return unknownValueLosses(ctx, c, plan.Name.Canonical())
	default:
		judged.Setting, judged.original = expandSetting(plan), plan.original()
	}
	if !valkey.AffectsStorage(judged.Name) {
		return nil, nil
	}
	// Announcing comes before looking, so that of two parallel writes one is judged with the other.
	judged.beside = c.AnnounceSetting(judged.Setting)
	nodes, err := c.ListStorage(ctx)
	if errors.Is(err, client.ErrUnsupported) {
		return nil, nil // The write fails too.
	}
	if err != nil {
		return nil, err
	}
	return judged.losses(nodes), nil
}

func unknownValueLosses(ctx context.Context, c *valkey.Client, name string) ([]framework.Loss, error) {
	if !valkey.AffectsStorage(name) {
		return nil, nil
	}
	keys, err := c.CountKeys(ctx)
	if keys == 0 {
		return nil, err
	}
	what := "some of " + report.Count(keys, "key", "keys") + ", as it is not known yet"
	return []framework.Loss{{Attribute: attrValue, What: what, Undecided: true}}, nil
}
