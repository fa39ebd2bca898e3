package framework

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
	"github.com/datatier/terraform-provider-datatier/names"
)

// instance is one resource during one request: its type, its server and its private state.
type instance[C client.Client, M, O any] struct {
	*resourceType[C, M, O]
	server  *servers.Server[C]
	private *private.State
	// declared tells a write what other resources declare.
	declared func(hold.Path) bool
}

// model decodes an object for this request.
func (i instance[C, M, O]) model(ctx context.Context, o object.Object) (*M, error) {
	model, err := i.decode(ctx, i.private, o)
	hold.Attach(i.declared, model)
	return model, err
}

// read returns the state of the object that prior names. Read, import, Create and Update all end here.
// written says that prior is what has just been sent.
func (i instance[C, M, O]) read(
	ctx context.Context, prior object.Object, written bool,
) (state object.Object, err error) {
	var found O
	if err := i.server.Do(ctx, func(c C) (err error) {
		found, state, err = i.fetch(ctx, c, prior)
		return err
	}); err != nil {
		return nil, err
	}

	if i.private.Importing {
		verbatim.NoteImport(i.private, state)
	}
	i.private.Importing, i.private.Unrefreshed = false, false
	for _, name := range i.definition.ServerNormalized {
		digest := state.Digest(name)
		kept := written || i.private.Normalized[name] == digest
		delete(i.private.Normalized, name)
		// Where the server's form is the written one, there is nothing to remember.
		if kept && (prior.IsSet(name) || !i.schema.IsComputed(name)) && !state.Same(prior, name) {
			i.private.Normalized[name], state[name] = digest, prior[name]
		}
	}
	i.definition.Secrets.Track(i.private, found, state)
	return state, nil
}

// readBack falls back on what was written, so that a failed read loses no object.
func (i instance[C, M, O]) readBack(ctx context.Context, applied, config object.Object) (object.Object, error) {
	state, err := i.read(ctx, applied, true)
	if err != nil {
		return applied, fmt.Errorf("reading it back: %w", err)
	}
	return state, i.disagreement(applied, state, config)
}

// disagreement names a value that the server accepted and did not keep, as when it clamps or ignores one.
func (i instance[C, M, O]) disagreement(applied, state, config object.Object) error {
	for _, name := range applied.Names() {
		leftToServer := i.schema.IsComputed(name) && !config.IsSet(name) && !i.schema.HasDefault(name)
		if leftToServer || state.Same(applied, name) || i.schema.HasComputedParts(name) {
			continue
		}
		if name == names.AttrDrift {
			return client.Errorf(nil, "the server still differs after the change").
				WithRemedy("%s\n\nIf access was changed meanwhile, apply again.", report.Lines(state.Strings(name)))
		}
		difference := "another " + name
		if kept, sent := state.Show(name), applied.Show(name); kept != "" && sent != "" &&
			!i.schema.IsSensitive(name) && !i.definition.Secrets.Owns(name) {
			difference = fmt.Sprintf("%s for %s, in place of %s", kept, name, sent)
		}
		return report.AttributeError(name, client.Errorf(nil, "the server accepted the change, but has %s", difference).
			WithRemedy("It may have limited or ignored the value, or something else has changed it. Declare one that it keeps."))
	}
	return nil
}

// fetch finds and flattens the object that prior names.
func (i instance[C, M, O]) fetch(
	ctx context.Context, c C, prior object.Object,
) (found O, state object.Object, err error) {
	model, err := i.model(ctx, prior)
	if err != nil {
		return found, nil, err
	}
	if found, err = i.definition.Find(ctx, c, model); err != nil {
		return found, nil, err
	}
	state, err = i.flatten(ctx, c, found, model, prior, i.private.Importing)
	return found, state, err
}

// write repeats a change that fails transiently, unless it is a script.
func (i instance[C, M, O]) write(ctx context.Context, change func(C) error) error {
	i.server.Listings.Drop()
	if i.definition.Kind == Script {
		return i.server.DoOnce(ctx, change)
	}
	return i.server.Do(ctx, change)
}

// updateOf returns the models of an update. wanted has the write-only values, and due the secrets to send.
func (i instance[C, M, O]) updateOf(
	ctx context.Context, prior, wanted object.Object, due secret.Set[O],
) (Change[M], error) {
	priorModel, priorErr := i.model(ctx, prior.With(i.definition.Secrets.Prior(i.private, wanted, due)))
	plannedModel, err := i.model(ctx, wanted)
	return Change[M]{Action: Updating, Prior: priorModel, Planned: plannedModel}, cmp.Or(priorErr, err)
}

// check asks the type about a change of o: first Check, then Discards.
func (i instance[C, M, O]) check(ctx context.Context, c C, o object.Object, change Change[M], allowLoss bool) error {
	if i.definition.Check != nil {
		warnings := ctx
		if !change.AtPlan {
			warnings = report.Muted(ctx) // The plan has shown them.
		}
		err := client.IgnoreNotFound(i.definition.Check(warnings, c, change))
		if kept, ok := errors.AsType[keptError](err); ok {
			err = i.refuseIfKept(o, change, kept.path, kept.error)
		}
		if err != nil {
			return err
		}
	}
	return i.refuseLosses(ctx, c, o, change, allowLoss)
}

// checkDelete runs the guard and, unless a create takes the delete over, the type's checks.
func (i instance[C, M, O]) checkDelete(
	ctx context.Context, c C, state object.Object, change Change[M], plan private.Plan, causes []string,
) error {
	change.InPlace = plan.Successor != "" && plan.Successor == i.id(state)
	if err := i.guard(ctx, c, state, change, causes); err != nil || plan.Successor != "" {
		return err
	}
	return i.check(ctx, c, state, change, plan.AllowDataLoss || !plan.Replacing && state.Bool(names.AttrAllowDataLoss))
}

// adoptionOf is convergenceOf for an object that is still to be found.
func (i instance[C, M, O]) adoptionOf(ctx context.Context, c C, wanted object.Object) (Change[M], []string, error) {
	model, err := i.model(ctx, wanted.UnknownAsNull())
	if err != nil {
		return Change[M]{}, nil, err
	}
	found, err := i.definition.Find(ctx, c, model)
	if err != nil {
		return Change[M]{}, nil, err
	}
	return i.convergenceOf(ctx, c, found, wanted)
}

// convergenceOf returns the update that makes an existing object what a create
// wants, with every secret due, and the attributes that would replace it instead.
func (i instance[C, M, O]) convergenceOf(
	ctx context.Context, c C, found O, wanted object.Object,
) (Change[M], []string, error) {
	known := wanted.UnknownAsNull()
	model, err := i.model(ctx, known)
	if err != nil {
		return Change[M]{}, nil, err
	}
	existing, err := i.flatten(ctx, c, found, model, known, false)
	if err != nil {
		return Change[M]{}, nil, err
	}
	update, err := i.updateOf(ctx, existing, wanted, i.definition.Secrets)
	if err != nil {
		return Change[M]{}, nil, err
	}
	update.Adopting = true
	changed := slices.DeleteFunc(known.Names(), func(name string) bool {
		return existing.Same(known, name) || !known.IsSet(name) && i.schema.IsComputed(name)
	})
	return update, i.replacements(changed, existing, known, update), nil
}
