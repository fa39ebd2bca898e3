package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/names"
)

func (r *managedResource[C, M, O]) update(ctx context.Context, prior, plan, config values) (values, error) {
	memory := current(ctx).memory
	changed, due := r.changes(ctx, prior, plan, config), r.dueSecrets(memory, prior, plan)
	plan = plan.known()
	if len(changed) == 0 && len(due) == 0 {
		return plan, nil
	}
	server, err := r.writableServer(plan)
	if err != nil {
		return nil, err
	}
	wanted := r.withSecrets(plan, config)
	model, err := r.codec.decode(ctx, wanted)
	if err != nil {
		return nil, err
	}

	// A secret differs between the two models exactly when it must be sent.
	secrets := values{}
	for _, secret := range r.definition.Secrets {
		secrets[secret.Name] = wanted[secret.Name]
		changed = slices.DeleteFunc(changed, secret.owns)
	}
	for _, secret := range due {
		secrets[secret.Name] = null(wanted[secret.Name])
	}
	unplanned, err := r.respelledSincePlan(ctx, server, prior, changed)
	if err != nil {
		return nil, err
	}
	if r.definition.Update != nil && len(changed)+len(due) > 0 {
		if err := r.sendUpdate(ctx, server, prior, secrets, model); err != nil {
			return nil, err
		}
	}

	state, err := r.applied(ctx, plan, model)
	if err != nil {
		return nil, err
	}
	for _, secret := range due {
		secret.recordSent(memory, state)
	}
	state, err = r.readBack(ctx, server, state)
	for _, name := range unplanned {
		delete(memory, answered+name)
	}
	return state, err
}

// respelledSincePlan names the Respelled attributes that this update leaves alone and that someone has changed since the
// plan. Reading back would take their new value for the server's spelling of ours, and hide the drift for good.
func (r *managedResource[C, M, O]) respelledSincePlan(ctx context.Context, server *server[C], prior values, changed []string) ([]string, error) {
	kept := client.Without(r.definition.Respelled, changed)
	if len(kept) == 0 {
		return nil, nil
	}
	_, now, err := r.fetch(ctx, server, prior)
	return slices.DeleteFunc(kept, func(name string) bool {
		return current(ctx).memory[answered+name] == digest(now[name]) || same(prior[name], now[name])
	}), err
}

// sendUpdate reads the object again before it repeats an update, so that only what is still missing is sent.
func (r *managedResource[C, M, O]) sendUpdate(ctx context.Context, server *server[C], state, secrets values, model *M) error {
	repeated := false
	return r.write(ctx, server, func(c C) error {
		prior, err := r.codec.decode(ctx, state.with(secrets))
		if err != nil {
			return err
		}
		if repeated {
			found, err := r.definition.Find(ctx, c, prior)
			if err != nil {
				return err
			}
			now, err := r.flatten(ctx, found, *prior, state)
			if err != nil {
				return err
			}
			if prior, err = r.codec.decode(ctx, now.with(secrets)); err != nil {
				return err
			}
		}
		repeated = true
		return r.definition.Update(ctx, c, prior, model)
	})
}

func (r *managedResource[C, M, O]) delete(ctx context.Context, state values) error {
	if state.flag(names.AttrSkipDestroy) {
		return nil
	}
	server, err := r.writableServer(state)
	if err != nil {
		return explainRemoval(err)
	}
	if errors.Is(server.Usable(), conns.ErrDecommissioned) {
		Warn(ctx, r.service.Display+" Server Decommissioned", "%s was forgotten, not deleted.", r.subject(state))
		return nil
	}
	model, err := r.codec.decode(ctx, state)
	if err != nil {
		return err
	}
	claim, err := r.claim(ctx, server, state, model)
	if err != nil {
		return err
	}
	defer claim.release()
	if claim.isKept() {
		Warn(ctx, r.service.Display+" Object Handed Over", "%s was forgotten, not deleted, because another resource took it over in this apply. A moved block renames a resource without that.", r.subject(state))
		return nil
	}

	return client.IgnoreNotFound(r.write(ctx, server, func(c C) error {
		if err := r.guard(ctx, c, state, model, nil); err != nil {
			return err
		}
		if r.definition.CheckPlan != nil {
			// The plan did not ask if this is a -replace. Where it did, it has shown the warnings.
			warnings := current(ctx).warnings
			if err := r.definition.CheckPlan(ctx, c, model, nil); err != nil {
				return err
			}
			current(ctx).warnings = warnings
		}
		return r.definition.Delete(ctx, c, model)
	}))
}

func (r *managedResource[C, M, O]) write(ctx context.Context, server *server[C], change func(C) error) error {
	if r.definition.Kind == Script {
		return server.DoOnce(ctx, change)
	}
	return server.Do(ctx, change)
}

// applied is the plan with what Create or Update put in the model, and without the secrets that they were lent.
func (r *managedResource[C, M, O]) applied(ctx context.Context, plan values, model *M) (values, error) {
	own, err := r.encode(ctx, model, plan)
	for _, secret := range r.definition.Secrets {
		delete(own, secret.Name)
	}
	return plan.with(own), err
}

// readBack falls back on what was written, so that a failed read loses no object.
func (r *managedResource[C, M, O]) readBack(ctx context.Context, server *server[C], applied values) (values, error) {
	state, err := r.read(ctx, server, applied, written)
	if err != nil {
		return applied, fmt.Errorf("reading it back: %w", err)
	}
	return state, nil
}
