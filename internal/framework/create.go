package framework

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// lastLookTimeout is short, because the look may follow Ctrl-C.
const lastLookTimeout = 3 * time.Second

// creation is one Create call, and how far it has come across its attempts.
type creation[C client.Client, M, O any] struct {
	instance[C, M, O]
	// wanted is the plan with its write-only values, and change holds its model.
	wanted object.Object
	change Change[M]
	// inPlace says that this create takes over the delete of an object with the same key.
	inPlace bool
	// replaced is the state of the object whose delete this create takes over.
	replaced object.Object

	// sent says that we found the name free and sent a create, so whatever has it is ours.
	sent, interrupted, adopted bool
	// existing describes what has the name instead.
	existing string
}

// create returns the state to keep, which it may also do beside an error. Terraform then taints it.
func (i instance[C, M, O]) create(ctx context.Context, planned, config object.Object) (object.Object, error) {
	d, err := i.declaration(ctx, i.private, planned, nil)
	if err != nil {
		return nil, err
	}
	old, removal := i.server.Record.Postponed(i.id(planned)), &record.Removal{}
	if old != nil {
		predecessor := i
		predecessor.private = old.Private
		if removal, err = predecessor.shrinkage(ctx, old.State, d, old.Private.Plan.Spares); err != nil {
			return nil, err
		}
	}
	end, err := i.beginWrite(ctx, d.Holds, removal)
	if err != nil {
		return nil, err
	}
	defer end()
	i.server.Record.TakeOver(i.id(planned))
	return i.createObject(ctx, old, planned, config)
}

// createObject creates the object. old is the one whose delete it takes over, if any.
func (i instance[C, M, O]) createObject(
	ctx context.Context, old *record.Managed, planned, config object.Object,
) (_ object.Object, err error) {
	id, replacing := i.id(planned), old != nil
	job := &creation[C, M, O]{instance: i, wanted: i.withWriteOnly(planned, config)}
	if replacing {
		job.change.Replacing, job.inPlace, job.replaced = true, i.id(old.State) == id, old.State
		if i.definition.Swap == nil {
			i.private.TakeNotes(old.Private)
			old.Private = i.private
		}
		job.change.Counterpart, err = i.decode(ctx, old.Private, old.State)
		hold.Attach(i.declared, job.change.Counterpart)
	}
	if err == nil {
		job.change.Planned, err = i.model(ctx, job.wanted)
	}
	if err != nil {
		return nil, err
	}

	err = i.write(ctx, func(c C) error { return job.attempt(ctx, c) })
	state, encodeErr := i.applied(ctx, job.change.Planned, planned)
	switch {
	case encodeErr != nil:
		return nil, encodeErr
	case err != nil && replacing:
		if state, err = job.failed(ctx, state, err); state != nil && !job.inPlace && job.isGone(ctx, job.change.Counterpart) {
			return state, err // It has the new name already.
		}
		// The old object is still there. The note lets the next plan see that this one is to replace it.
		i.private.TakeNotes(old.Private)
		i.private.Plan.Successor = id
		return old.State, err
	case err != nil:
		return job.failed(ctx, state, err)
	}

	i.definition.Secrets.Written(i.private, state, i.definition.Secrets.Due(i.private, nil, planned), nil)
	if state, err = i.readBack(ctx, state, config); err != nil && job.adopted {
		// Tainting it would have the next apply destroy what we did not make.
		return nil, err
	}
	return state, err
}

func (job *creation[C, M, O]) attempt(ctx context.Context, c C) error {
	resumesSwap := job.change.Replacing && job.sent
	if job.definition.Kind == Named && !job.inPlace && !resumesSwap {
		found, err := job.definition.Find(ctx, c, job.change.Planned)
		switch {
		case err == nil && (job.sent || job.wanted.Bool(names.AttrAdoptExisting)):
			job.adopted = !job.sent
			return job.converge(ctx, c, found)
		case err == nil:
			if job.definition.Describe != nil {
				job.existing = ", as " + job.definition.Describe(found)
			}
			return client.ErrAlreadyExists
		case !errors.Is(err, client.ErrNotFound):
			return err
		}
	}
	check := job.refuseLosses
	if job.change.Replacing {
		check = job.check // The second plan of this create has left that to us.
	}
	if err := check(ctx, c, job.wanted, job.change, job.wanted.Bool(names.AttrAllowDataLoss)); err != nil {
		return err
	}
	if job.change.Replacing && !job.sent {
		// Data may have arrived since the delete was postponed.
		deletion := Change[M]{
			Action:      Deleting,
			Prior:       job.change.Counterpart,
			Replacing:   true,
			InPlace:     job.inPlace,
			Counterpart: job.change.Planned,
		}
		if err := client.IgnoreNotFound(job.guard(ctx, c, job.replaced, deletion, nil)); err != nil {
			return err
		}
	}

	job.sent = true
	err := job.send(ctx, c)
	if errors.Is(err, client.ErrAlreadyExists) && job.interrupted {
		return client.Errorf(client.ErrBusy, "an interrupted create is still under way: %v", err)
	}
	job.interrupted = job.interrupted || client.IsTransient(err)
	return err
}

func (job *creation[C, M, O]) send(ctx context.Context, c C) error {
	old, model := job.change.Counterpart, job.change.Planned
	if old != nil && job.definition.Swap != nil {
		return job.definition.Swap(ctx, c, old, model)
	}
	if old != nil && job.definition.Update != nil {
		if err := client.IgnoreNotFound(job.definition.Update(ctx, c, old, model)); err != nil {
			return err
		}
	}
	return job.definition.Create(ctx, c, model)
}

// converge updates an object that exists to what the create wants, secrets included.
func (job *creation[C, M, O]) converge(ctx context.Context, c C, found O) error {
	update, causes, err := job.convergenceOf(ctx, c, found, job.wanted)
	switch {
	case err != nil:
		return err
	case job.adopted && len(causes) > 0:
		return client.Errorf(nil, "it cannot be adopted, because changing its %s would replace it", strings.Join(causes, " and ")).
			WithRemedy("Make the configuration match the object, or remove the object first.")
	case job.adopted:
		if err := job.check(ctx, c, job.wanted, update, job.wanted.Bool(names.AttrAllowDataLoss)); err != nil {
			return err
		}
	}
	if job.definition.Update == nil {
		return nil
	}
	return job.definition.Update(ctx, c, update.Prior, job.change.Planned)
}

// failed decides whether a failed create stays in state, as tainted. In doubt it
// does: the next refresh drops it if it is absent, and nothing is orphaned.
func (job *creation[C, M, O]) failed(ctx context.Context, state object.Object, failure error) (object.Object, error) {
	taken := errors.Is(failure, client.ErrAlreadyExists)
	switch {
	case job.definition.Kind != Named:
		return nil, failure
	case taken && client.Remedy(failure) == "":
		return nil, report.Advise(job.adviseImport(client.Errorf(client.ErrAlreadyExists, "it already exists%s", job.existing), state),
			"If this resource is being replaced, remove create_before_destroy: the old object still has the name.")
	case taken || !job.sent || job.isGone(ctx, job.change.Planned):
		return nil, failure
	}
	return state, failure
}

// isGone takes a last look after a failure.
func (job *creation[C, M, O]) isGone(ctx context.Context, model *M) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
	defer cancel()
	return errors.Is(job.server.Do(ctx, func(c C) error {
		_, err := job.definition.Find(ctx, c, model)
		return err
	}), client.ErrNotFound)
}
