package framework

import (
	"cmp"
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

// planning is one plan call. Its methods edit planned, and leave in private state what later calls must know.
type planning[C client.Client, M, O any] struct {
	*resourceType[C, M, O]
	servers *servers.Set[C]
	private *private.State
	// prior is nil for a create, and planned and config for a delete.
	prior, planned, config object.Object
}

// on returns the instance for the server that o names.
func (p planning[C, M, O]) on(o object.Object, saved *private.State) (instance[C, M, O], error) {
	server, err := p.servers.Get(servers.NameIn(o))
	return instance[C, M, O]{resourceType: p.resourceType, server: server, private: saved}, err
}

// create plans a create, which may be the second call of a replacement. It reports whether it is.
func (p planning[C, M, O]) create(ctx context.Context) (replacing bool, err error) {
	first := p.private.Plan
	p.private.Plan = private.Plan{}
	if p.definition.restorable() {
		p.planned.SetNull(names.AttrRestoredAt)
	}
	if err := p.definition.Secrets.Plan(p.private, nil, p.planned); err != nil {
		return false, err
	}
	if err := p.defaultKey(ctx); err != nil {
		return false, err
	}
	if first.Checked {
		p.private.Plan = p.replacementNote(first.Successor != "", first.Spares)
		return true, nil
	}
	if !p.planned.IsKnown(names.AttrServer) {
		return false, nil
	}
	i, err := p.on(p.planned, p.private)
	if err != nil {
		return false, err
	}

	run, id := &i.server.Record, p.id(p.planned)
	old := run.Prior(id, first.Ticket)
	if old != nil && old.Declared != nil {
		return true, p.replace(ctx, old, old.Declared, nil) // This is -replace.
	}
	d, err := p.declare(ctx)
	switch {
	case err != nil:
		return false, err
	case old != nil:
		// This is taint. The call has no private state, and Delete gets what it returns.
		p.private.TakeNotes(old.Private)
		return true, p.replace(ctx, old, d, nil)
	case !p.planned.Bool(names.AttrAdoptExisting):
		run.Make(d)
	}
	if run.Postponed(id) != nil {
		return true, nil // Create checks it, because only Create can put the old object back in state.
	}
	run.AwaitPlans(ctx, d)
	p.warnOfGap(ctx, run.Threat(d).Overlap)
	return false, p.checkCreate(ctx, nil)
}

// update plans an update, or no change. It returns the attributes that make it a replacement instead.
func (p planning[C, M, O]) update(ctx context.Context) (causes []string, err error) {
	i, err := p.on(p.prior, p.private)
	if err != nil {
		return nil, explainRemoval(err)
	}
	old := &record.Managed{State: p.prior, Private: p.private}
	p.private.Plan = private.Plan{Ticket: i.server.Record.Planning(p.id(p.prior), old), Keeps: p.private.Plan.Keeps}
	defer old.Release()

	change, err := p.compare(ctx, i)
	if err == nil {
		old.Declared, err = p.declare(ctx)
	}
	if err != nil {
		return nil, err
	}
	if change != nil {
		if causes = p.replacements(change.Changed, p.prior, p.planned, *change); len(causes) > 0 {
			return causes, p.replace(ctx, old, old.Declared, causes)
		}
		removal, err := i.shrinkage(ctx, p.prior, old.Declared, p.private.Plan.Keeps)
		if err == nil {
			err = i.server.Record.Remove(removal)
		}
		if err != nil {
			return nil, err
		}
	}
	old.Release() // Before anything that waits, for the server or for another plan call.
	if change != nil {
		if err := p.checkUpdate(ctx, i, *change); err != nil {
			return nil, err
		}
	}

	// What is unchanged keeps its prior form. If that is everything, so do the computed values.
	for name := range p.planned {
		if (change == nil || p.planned.IsKnown(name)) && p.schema.Equivalent(ctx, name, p.prior, p.planned, p.config) {
			p.planned[name] = p.prior[name]
		}
	}
	if err := p.definition.Secrets.Plan(p.private, p.prior, p.planned); err != nil {
		return nil, err
	}
	reason := "this change needs it"
	if len(p.private.Drifted) > 0 {
		reason = "something else has changed it on the server"
	}
	p.warnOfResend(ctx, p.definition.Secrets.Due(p.private, p.prior, p.planned).Unannounced(p.prior, p.planned), p.planned, reason)
	p.planRestore(ctx, &i.server.Record, old.Declared)
	i.server.Record.Shelve(old, p.schema.Pack(p.prior))
	return nil, nil
}

// delete plans a destroy. It is the plan that must fail, since the apply destroys dependents first.
// A conflict with another resource does not hide its own refusals, which would then depend on Terraform's order.
func (p planning[C, M, O]) delete(ctx context.Context) (conflict, err error) {
	p.private.Plan = private.Plan{Keeps: p.private.Plan.Keeps}
	i, err := p.on(p.prior, p.private)
	if err != nil && p.prior.Bool(names.AttrSkipDestroy) {
		return nil, nil
	} else if err != nil {
		return nil, explainRemoval(err)
	}
	old := &record.Managed{State: p.prior, Private: p.private}
	p.private.Plan.Ticket = i.server.Record.Planning(p.id(p.prior), old)

	had, err := i.declaration(ctx, p.private, p.prior, nil)
	if err == nil {
		removal := p.removal(p.prior, had, nil)
		removal.Keeps = p.private.Plan.Keeps
		p.private.Plan.Spares, conflict = i.server.Record.Delete(removal)
		if p.prior.Bool(names.AttrSkipDestroy) {
			conflict = cmp.Or(conflict, i.server.Record.Forget(had.Holds.Alone))
		}
	}
	old.Release()
	if err != nil {
		return nil, err
	}
	return conflict, p.checkDelete(ctx, old, Change[M]{}, nil)
}

// compare returns the update that the configuration asks for, or nil if it means what state has.
func (p planning[C, M, O]) compare(ctx context.Context, i instance[C, M, O]) (*Change[M], error) {
	p.definition.Opaque.KeepStoredText(p.private, p.prior, p.planned)
	due := p.definition.Secrets.Due(p.private, p.prior, p.planned)
	if len(p.changes(ctx, p.prior, p.planned, p.config))+len(due) == 0 {
		return nil, nil
	}
	change, err := i.updateOf(ctx, p.prior, p.withWriteOnly(p.planned, p.config), due)
	if err == nil {
		err = p.keepEqualValues(ctx, i, change)
	}
	if change.Changed = p.changes(ctx, p.prior, p.planned, p.config); err != nil || len(change.Changed)+len(due) == 0 {
		return nil, err
	}
	return &change, nil
}

// keepEqualValues puts into the plan what the type's SemanticEquality finds unchanged.
func (p planning[C, M, O]) keepEqualValues(ctx context.Context, i instance[C, M, O], change Change[M]) error {
	compare := p.definition.SemanticEquality
	if compare == nil {
		return nil
	}
	// The apply may not change a value that its plan, made without the server, has fixed.
	if i.server.Usable() != nil || p.private.Unrefreshed {
		var none C
		compare(none, change.Prior, change.Planned)
	} else if err := i.server.Do(ctx, func(c C) error { compare(c, change.Prior, change.Planned); return nil }); err != nil {
		return err
	}

	// Terraform lets a configured value become the prior one, and an unconfigured computed one anything.
	edited, err := p.codec.Encode(ctx, change.Planned)
	texts := p.definition.Opaque.Strip(p.prior)
	for name, value := range edited {
		switch {
		case p.definition.Secrets.Owns(name):
		case p.config.IsSet(name) && p.prior.IsSet(name) && edited.Same(texts, name):
			p.planned[name] = p.prior[name]
		case !p.config.IsSet(name) && p.schema.IsComputed(name):
			p.planned[name] = value
		}
	}
	return err
}

// defaultKey completes the key, without which the run cannot tell which object a create is about.
func (p planning[C, M, O]) defaultKey(ctx context.Context) error {
	if p.definition.DefaultKey == nil || !p.planned.IsKnown(names.AttrServer) {
		return nil
	}
	i, err := p.on(p.planned, p.private)
	if err != nil || i.server.Usable() != nil {
		return err
	}
	model, err := p.decode(ctx, p.private, p.planned)
	if err != nil {
		return err
	}
	p.definition.DefaultKey(i.server.Client(), model)
	filled, err := p.codec.Encode(ctx, model)
	for _, name := range p.key.Attributes {
		if !p.config.IsSet(name) {
			p.planned[name] = filled[name]
		}
	}
	return err
}

// declare records the planned object with its server, and fails if the rest of the run contradicts it.
func (p planning[C, M, O]) declare(ctx context.Context) (*record.Declaration, error) {
	// The Plugin Framework makes what is left to the server unknown on any change, though a key stays as it is.
	planned := p.planned.With(nil)
	for _, name := range p.key.Attributes {
		if p.prior != nil && !p.config.IsSet(name) && !planned.IsKnown(name) {
			planned[name] = p.prior[name]
		}
	}
	if !p.planned.IsKnown(names.AttrServer) {
		return p.describe(ctx, private.New(), planned, p.config)
	}
	i, err := p.on(p.planned, p.private)
	if err != nil {
		return nil, err
	}
	d, err := i.declaration(ctx, private.New(), planned, p.config)
	if err != nil {
		return nil, err
	}
	return d, i.server.Record.Declare(d)
}

// planRestore has Terraform call Update for a resource that is unchanged, if the run would take its object away.
func (p planning[C, M, O]) planRestore(ctx context.Context, run *record.Record, d *record.Declaration) {
	if !p.definition.restorable() {
		return
	}
	run.AwaitPlans(ctx, d)
	threat := p.threat(run, d)
	if threat.NewParent {
		run.Make(d)
	}
	if threat.LostParent != "" {
		p.warnOfResend(ctx, p.definition.Secrets.Unannounced(p.prior, p.planned), p.planned, "it may have to be made again")
	}
	p.warnOfGap(ctx, cmp.Or(threat.Overlap, threat.LostParent))

	// The apply plans again, and may not make a known value unknown. A configured value
	// that is unknown now may turn out unchanged by then, so it must leave room.
	p.planned[names.AttrRestoredAt] = p.prior[names.AttrRestoredAt]
	undecided := slices.ContainsFunc(p.planned.Names(),
		func(name string) bool { return p.config.IsSet(name) && !p.planned.IsKnown(name) })
	if undecided || threat.Exists && p.planned.Equal(p.prior) {
		p.planned.SetUnknown(names.AttrRestoredAt)
	}
	if undecided || threat.Exists {
		p.definition.Secrets.MayBeSent(p.planned)
	}
}

// warnOfGap does nothing for no cause.
func (p planning[C, M, O]) warnOfGap(ctx context.Context, cause string) {
	if cause == "" {
		return
	}
	detail := "the change to " + cause + " takes it away before this resource writes it."
	if cause == p.reference(p.planned) {
		detail = "another resource that declared it is destroyed. If only the address has changed, a moved block avoids that."
	}
	report.Warn(ctx, p.service.Heading(p.typeName)+" Missing for a Moment",
		"%s may be missing, wholly or in part, for a moment of this apply: %s", p.subject(p.planned), detail)
}
