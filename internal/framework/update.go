package framework

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// update returns the state to keep, which is nil if the prior one stands. plan is the note of the plan call before it.
func (i instance[C, M, O]) update(
	ctx context.Context, plan private.Plan, prior, planned, config object.Object,
) (object.Object, error) {
	run := &i.server.Record
	call := run.Prior("", plan.Ticket)
	if call == nil || call.Declared == nil {
		return nil, errors.New("its update was not planned first, which is a bug in the provider")
	}
	threatened := i.threat(run, call.Declared).Exists
	removal, err := i.shrinkage(ctx, prior, call.Declared, plan.Keeps)
	if err != nil {
		return nil, err
	}
	end, err := i.beginWrite(ctx, call.Declared.Holds, removal)
	if err != nil {
		return nil, err
	}
	defer end()

	if threatened {
		return i.restore(ctx, prior, planned, config)
	}
	if i.definition.restorable() {
		planned[names.AttrRestoredAt] = prior[names.AttrRestoredAt]
	}
	return i.applyDifference(ctx, prior, planned, config)
}

// restore brings an object to its plan from whatever another resource's change has left of it.
func (i instance[C, M, O]) restore(
	ctx context.Context, prior, planned, config object.Object,
) (state object.Object, err error) {
	// A script's query cannot say whether its object is there, but its parent has gone.
	now, err := object.Object(nil), client.ErrNotFound
	if i.definition.Kind != Script {
		now, err = i.read(ctx, prior, false)
	}
	switch {
	case errors.Is(err, client.ErrNotFound), err == nil && i.definition.Update == nil && i.definition.Kind == Statement:
		// A failed create would return state to taint, where a failed update keeps the prior one.
		if state, err = i.createObject(ctx, nil, planned.UnknownAsNull(), config); err != nil {
			return nil, err
		}
	case err == nil:
		state, err = i.applyDifference(ctx, now, planned, config)
	}
	if state == nil {
		return nil, err
	}

	// Terraform holds us to the computed values that were planned. The next refresh brings the new ones.
	for name, value := range planned {
		if i.schema.IsComputed(name) && !config.IsSet(name) && planned.IsKnown(name) {
			state[name] = value
		}
	}
	if !planned.IsKnown(names.AttrRestoredAt) {
		state.SetString(names.AttrRestoredAt, time.Now().UTC().Format(time.RFC3339))
	}
	return state, err
}

// applyDifference sends what differs between prior and planned, and reads the result back.
func (i instance[C, M, O]) applyDifference(ctx context.Context, prior, planned, config object.Object) (object.Object, error) {
	secrets := i.definition.Secrets
	changed, due := i.changes(ctx, prior, planned, config), secrets.Due(i.private, prior, planned)
	if len(changed)+len(due) == 0 {
		return planned.UnknownFrom(prior), nil
	}
	planned = planned.UnknownAsNull()
	secrets.KeepTimes(prior, planned)
	changed = slices.DeleteFunc(changed, secrets.Owns)
	wanted := i.withWriteOnly(planned, config)
	change, err := i.updateOf(ctx, prior, wanted, due)
	if err != nil {
		return nil, err
	}
	drifted, err := i.driftedSincePlan(ctx, prior, changed)
	if err == nil && i.definition.Update != nil && len(changed)+len(due) > 0 {
		err = i.sendUpdate(ctx, prior, wanted, due, change)
	}
	if err != nil {
		return nil, err
	}

	state, err := i.applied(ctx, change.Planned, planned)
	if err != nil {
		return nil, err
	}
	secrets.Written(i.private, state, due, changed)
	state, err = i.readBack(ctx, state, config)
	for _, name := range drifted {
		delete(i.private.Normalized, name)
	}
	return state, err
}

// driftedSincePlan names the ServerNormalized attributes that this update leaves alone and that someone has changed
// since the plan. Reading back would take their new value for the server's form of ours, and hide the drift for good.
func (i instance[C, M, O]) driftedSincePlan(
	ctx context.Context, prior object.Object, changed []string,
) ([]string, error) {
	untouched := client.Without(i.definition.ServerNormalized, changed)
	if len(untouched) == 0 {
		return nil, nil
	}
	var now object.Object
	err := i.server.Do(ctx, func(c C) (err error) {
		_, now, err = i.fetch(ctx, c, prior)
		return err
	})
	return slices.DeleteFunc(untouched, func(name string) bool {
		return i.private.Normalized[name] == now.Digest(name) || prior.Same(now, name)
	}), err
}

// sendUpdate reads the object again before it repeats an update, so that only what is still missing is sent.
func (i instance[C, M, O]) sendUpdate(
	ctx context.Context, prior, wanted object.Object, due secret.Set[O], change Change[M],
) error {
	repeated := false
	return i.write(ctx, func(c C) error {
		if repeated {
			_, now, err := i.fetch(ctx, c, prior)
			if err != nil {
				return err
			}
			rest, err := i.updateOf(ctx, now, wanted, due)
			if err != nil {
				return err
			}
			change.Prior = rest.Prior
		}
		if err := i.refuseLosses(ctx, c, prior, change, wanted.Bool(names.AttrAllowDataLoss)); err != nil {
			return err
		}
		repeated = true
		return i.definition.Update(ctx, c, change.Prior, change.Planned)
	})
}
