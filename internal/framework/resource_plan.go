package framework

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

func (r *managedResource[C, M, O]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	ctx, operation := resume(ctx, req.Private, &resp.Diagnostics)
	defer func() { resp.Diagnostics.Append(operation.warnings...) }()
	operation.atPlan = true
	prior, plan, config := split(req.State.Raw), split(req.Plan.Raw), split(req.Config.Raw)

	switch {
	case plan == nil:
		r.fail(&resp.Diagnostics, "Delete", prior, r.planDelete(ctx, prior, nil), nil)
		return
	case prior == nil:
		r.fail(&resp.Diagnostics, "Create", plan, r.planCreate(ctx, plan, config), config)
	default:
		replacing, err := r.planUpdate(ctx, prior, plan, config)
		r.fail(&resp.Diagnostics, "Update", prior, err, config)
		if len(replacing) > 0 {
			operation.replacing = true
			r.fail(&resp.Diagnostics, "Replace", prior, r.planDelete(ctx, prior, replacing), nil)
		}
		for _, name := range replacing {
			resp.RequiresReplace.Append(path.Root(name))
		}
	}
	resp.Plan.Raw = plan.join(r.objectType)
}

func (r *managedResource[C, M, O]) planCreate(ctx context.Context, plan, config values) error {
	for _, secret := range r.definition.Secrets {
		if err := secret.planCreate(plan); err != nil {
			return err
		}
	}
	if !plan[names.AttrServer].IsKnown() {
		return nil
	}
	// The server, or the object's parent, may be made by this very apply, which plans once more.
	if err := r.checkPlan(ctx, nil, plan, config); !errors.Is(err, client.ErrUnreachable) {
		return client.IgnoreNotFound(err)
	}
	return nil
}

// planUpdate edits plan, and returns the attributes that force a replacement.
func (r *managedResource[C, M, O]) planUpdate(ctx context.Context, prior, plan, config values) ([]string, error) {
	keepStoredText(current(ctx).memory, prior, plan)
	due := r.dueSecrets(current(ctx).memory, prior, plan)
	if len(r.changes(ctx, prior, plan, config))+len(due) > 0 {
		priorModel, planModel, err := r.decodeChange(ctx, prior, plan, config)
		if err != nil {
			return nil, err
		}
		if r.definition.KeepSpelling != nil {
			r.definition.KeepSpelling(priorModel, planModel)
			if err := r.acceptEdits(ctx, prior, plan, config, planModel); err != nil {
				return nil, err
			}
		}
		changed := r.changes(ctx, prior, plan, config)
		if replacing := r.replacements(changed, prior, plan, priorModel, planModel); len(replacing) > 0 {
			return replacing, nil
		}
		if len(changed)+len(due) > 0 {
			if err := client.IgnoreNotFound(r.checkPlan(ctx, prior, plan, config)); err != nil {
				return nil, err
			}
		}
	}

	// Keep the prior spelling of what is unchanged, and, if that is everything, the computed values too.
	changed := r.changes(ctx, prior, plan, config)
	for name, value := range plan {
		if r.equivalent(ctx, name, prior[name], value, config[name]) && (len(changed)+len(due) == 0 || value.IsFullyKnown()) {
			plan[name] = prior[name]
		}
	}
	for _, secret := range r.definition.Secrets {
		secret.planUpdate(current(ctx).memory, prior, plan)
	}
	return nil, nil
}

// planDelete fails the plan rather than the apply, by when dependents would be gone.
func (r *managedResource[C, M, O]) planDelete(ctx context.Context, prior values, replacing []string) error {
	if prior.flag(names.AttrSkipDestroy) {
		return r.checkNameIsFreed(replacing)
	}
	server, err := r.server(prior)
	if err != nil {
		return explainRemoval(err)
	}
	guarded := r.definition.Contents != nil && !prior.flag(names.AttrForceDestroy)
	if server.Usable() != nil || !guarded && r.definition.CheckPlan == nil {
		return nil
	}
	model, err := r.codec.decode(ctx, prior)
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(server.Do(ctx, func(c C) error {
		if err := r.guard(ctx, c, prior, model, replacing); err != nil || r.definition.CheckPlan == nil {
			return err
		}
		return r.definition.CheckPlan(ctx, c, model, nil)
	}))
}

// checkNameIsFreed refuses a replacement that would forget the object and then find its name taken.
func (r *managedResource[C, M, O]) checkNameIsFreed(replacing []string) error {
	renames := func(name string) bool { return name == names.AttrServer || slices.Contains(r.definition.Key, name) }
	if r.definition.Kind != Named || len(replacing) == 0 || slices.ContainsFunc(replacing, renames) {
		return nil
	}
	return AttributeError(replacing[0], client.Errorf(nil, "changing %s replaces it, but skip_destroy keeps the old one, which has the name", replacing[0]).
		WithRemedy("Give the new one another name, or unset skip_destroy and apply that first."))
}

func (r *managedResource[C, M, O]) checkPlan(ctx context.Context, prior, plan, config values) error {
	server, err := r.server(plan)
	if err != nil {
		return err
	}
	if err := server.Usable(); err != nil {
		return ignoreUnknown(err)
	}
	if r.definition.CheckPlan == nil {
		return nil
	}
	priorModel, planModel, err := r.decodeChange(ctx, prior, plan, config)
	if err != nil {
		return err
	}
	if err := server.Do(ctx, func(c C) error {
		if prior == nil {
			r.previewAdoption(ctx, c, plan, config, planModel)
		}
		return r.definition.CheckPlan(ctx, c, priorModel, planModel)
	}); err != nil {
		return err
	}
	if current(ctx).memory[unrefreshed] == marked {
		// The apply may not change a value that its plan, made without the server, has fixed.
		return nil
	}
	return r.acceptEdits(ctx, prior, plan, config, planModel)
}

// decodeChange gives models whose secrets differ exactly when they will be sent, as Update gets them.
func (r *managedResource[C, M, O]) decodeChange(ctx context.Context, prior, plan, config values) (priorModel, planModel *M, err error) {
	wanted := r.withSecrets(plan, config)
	if planModel, err = r.codec.decode(ctx, wanted); err != nil || prior == nil {
		return nil, planModel, err
	}
	before := prior.with(nil)
	for _, secret := range r.definition.Secrets {
		before[secret.Name] = wanted[secret.Name]
		if secret.isDue(current(ctx).memory, prior, plan) {
			before[secret.Name] = null(wanted[secret.Name])
		}
	}
	priorModel, err = r.codec.decode(ctx, before)
	return priorModel, planModel, err
}

// acceptEdits copies into plan those edits of the model that Terraform allows: a
// configured value may become the prior one, and an unconfigured computed one anything.
func (r *managedResource[C, M, O]) acceptEdits(ctx context.Context, prior, plan, config values, model *M) error {
	edited, err := r.applied(ctx, plan, model)
	for name, value := range edited {
		if config.isSet(name) && prior.isSet(name) && same(value, prior[name]) || !config.isSet(name) && r.isComputed(name) {
			plan[name] = value
		}
	}
	return err
}

// changes names the attributes that differ in meaning, apart from those that are only state.
func (r *managedResource[C, M, O]) changes(ctx context.Context, prior, plan, config values) []string {
	var changed []string
	for name, value := range plan {
		if !slices.Contains(r.stateOnly, name) && !r.equivalent(ctx, name, prior[name], value, config[name]) {
			changed = append(changed, name)
		}
	}
	return changed
}

// replacements picks the changes that force a replacement. Null against empty never does.
func (r *managedResource[C, M, O]) replacements(changed []string, prior, plan values, priorModel, planModel *M) []string {
	replacing := r.replacing
	if r.definition.ReplaceIf != nil {
		replacing = slices.Concat(replacing, r.definition.ReplaceIf(priorModel, planModel))
	}
	forced := slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return !slices.Contains(replacing, name) || isBlank(prior[name]) && isBlank(plan[name])
	})
	slices.Sort(forced)
	return forced
}

// equivalent reports whether next differs from prior only in spelling, or in being
// unknown where config leaves it to the server. The Plugin Framework applies semantic
// equality after a write or a read, but never at plan.
func (r *managedResource[C, M, O]) equivalent(ctx context.Context, name string, prior, next, config tftypes.Value) bool {
	if same(prior, next) {
		return true
	}
	return same(prior, transform(next, func(at *tftypes.AttributePath, part tftypes.Value) tftypes.Value {
		before, existed := valueAt(prior, at)
		if !existed {
			return part
		}
		if configured, ok := valueAt(config, at); !part.IsKnown() && ok && configured.IsNull() {
			return before
		}
		whole := tftypes.NewAttributePathWithSteps(append([]tftypes.AttributePathStep{tftypes.AttributeName(name)}, at.Steps()...))
		if r.meansTheSame(ctx, whole, before, part) {
			return before
		}
		return part
	}))
}

func (r *managedResource[C, M, O]) meansTheSame(ctx context.Context, at *tftypes.AttributePath, a, b tftypes.Value) bool {
	if !b.Type().Is(tftypes.String) || !a.IsKnown() || !b.IsKnown() || a.IsNull() || b.IsNull() {
		return false
	}
	if sameUnmarked(a, b) {
		return true
	}
	attributeType, err := r.schema.TypeAtTerraformPath(ctx, at)
	if err != nil {
		return false
	}
	first, _ := attributeType.ValueFromTerraform(ctx, a)
	second, _ := attributeType.ValueFromTerraform(ctx, b)
	comparer, canCompare := first.(basetypes.StringValuableWithSemanticEquals)
	other, isString := second.(basetypes.StringValuable)
	if !canCompare || !isString {
		return false
	}
	equal, diags := comparer.StringSemanticEquals(ctx, other)
	return equal && !diags.HasError()
}

func valueAt(root tftypes.Value, at *tftypes.AttributePath) (tftypes.Value, bool) {
	if root.Type() == nil {
		return root, false
	}
	found, _, err := tftypes.WalkAttributePath(root, at)
	value, ok := found.(tftypes.Value)
	return value, ok && err == nil
}

func (r *managedResource[C, M, O]) isComputed(name string) bool {
	definition, ok := r.schema.Attributes[name]
	return ok && definition.IsComputed()
}
