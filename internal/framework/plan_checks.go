package framework

import (
	"context"
	"errors"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/names"
)

// checkCreate checks a create, or the update that an adoption is. old is what it replaces, if anything.
func (p planning[C, M, O]) checkCreate(ctx context.Context, old *record.Managed) error {
	if !p.planned.IsKnown(names.AttrServer) {
		return nil
	}
	i, err := p.on(p.planned, private.New())
	if err != nil {
		return err
	}
	wanted := p.withWriteOnly(p.planned, p.config)
	change := Change[M]{Action: Creating, AtPlan: true, Replacing: old != nil}
	if change.Planned, err = p.decode(ctx, i.private, wanted); err == nil && old != nil {
		change.Counterpart, err = p.decode(ctx, old.Private, old.State)
	}
	if err != nil {
		return err
	}

	id := p.id(p.planned)
	if old != nil && id != "" {
		if err := p.checkNewNameIsFree(ctx, i, old.State, change.Planned); err != nil {
			return err
		}
	}
	mayAdopt := p.planned.Bool(names.AttrAdoptExisting) && id != "" && (old == nil || p.id(old.State) != id)
	err = p.ask(ctx, i, func(c C) error {
		if mayAdopt {
			// Whether it can be adopted is for the apply to say: until then, the object may still go or change.
			if update, causes, err := i.adoptionOf(ctx, c, wanted); err == nil && len(causes) == 0 {
				change = update
				change.AtPlan = true
			}
		}
		return i.check(ctx, c, p.planned, change, p.planned.Bool(names.AttrAllowDataLoss))
	})
	if errors.Is(err, client.ErrUnreachable) {
		return nil // The server may be made by this very apply, which plans once more.
	}
	return p.adviseImport(err, p.planned)
}

func (p planning[C, M, O]) checkUpdate(ctx context.Context, i instance[C, M, O], change Change[M]) error {
	change.AtPlan = true
	return p.ask(ctx, i, func(c C) error {
		return i.check(ctx, c, p.prior, change, p.planned.Bool(names.AttrAllowDataLoss))
	})
}

// checkDelete runs the guard and the checks of a delete. change says whether it is part of a replacement.
func (p planning[C, M, O]) checkDelete(
	ctx context.Context, old *record.Managed, change Change[M], causes []string,
) error {
	if old.State.Bool(names.AttrSkipDestroy) {
		return nil
	}
	i, err := p.on(old.State, old.Private)
	if err != nil {
		return explainRemoval(err)
	}
	if errors.Is(i.server.Usable(), conns.ErrDecommissioned) {
		return nil
	}
	change.AtPlan = true
	state, change, err := i.deletionOf(ctx, old.State, change)
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(p.ask(ctx, i, func(c C) error {
		return i.checkDelete(ctx, c, state, change, p.private.Plan, causes)
	}))
}

// ask runs checks on the server, unless the type has none or the server is not known until apply.
func (p planning[C, M, O]) ask(ctx context.Context, i instance[C, M, O], checks func(C) error) error {
	switch err := i.server.Usable(); {
	case errors.Is(err, conns.ErrUnknown):
		return nil
	case err != nil:
		return err
	case p.definition.Check == nil && p.definition.Discards == nil && p.definition.Contents == nil:
		return nil
	}
	return i.server.Do(ctx, checks)
}
