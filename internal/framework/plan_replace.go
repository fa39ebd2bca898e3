package framework

import (
	"context"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// replace plans both halves of a replacement, whose new object has been declared. causes is empty for -replace and taint.
func (p planning[C, M, O]) replace(
	ctx context.Context, old *record.Managed, d *record.Declaration, causes []string,
) error {
	if err := p.checkNameIsFreed(old.State, causes); err != nil {
		return err
	}
	i, err := p.on(old.State, old.Private)
	if err != nil {
		return err
	}
	had, err := i.declaration(ctx, old.Private, old.State, nil)
	if err != nil {
		return err
	}
	inPlace := p.createsInPlace(old.State, causes) && parentsStay(&i.server.Record, had, d)
	removal := p.removal(old.State, had, d)
	if inPlace {
		removal.Drops = removal.Drops.Without(d.Holds)
	}
	removal.Keeps = old.Private.Plan.Keeps
	spares, err := i.server.Record.Delete(removal)
	old.Release()
	if err != nil {
		return err
	}
	p.private.Plan = p.replacementNote(inPlace, spares)
	p.private.Plan.Checked = len(causes) > 0

	successor, err := p.decode(ctx, private.New(), p.withWriteOnly(p.planned, p.config))
	if err == nil {
		err = p.checkDelete(ctx, old, Change[M]{Replacing: true, Counterpart: successor, Changed: causes}, causes)
	}
	if err == nil && old.State.Bool(names.AttrSkipDestroy) && p.renames(causes) {
		err = p.checkCreate(ctx, nil) // The old object is only forgotten.
	} else if err == nil {
		err = p.checkCreate(ctx, old)
	}
	p.warnOfResend(ctx, p.definition.Secrets.Unannounced(old.State, p.planned), p.planned, "it is replaced")
	if err != nil || !old.State.Same(p.planned, names.AttrServer) {
		return err
	}
	if missed := i.server.Record.Make(d); missed != nil && !inPlace {
		report.Warn(ctx, p.service.Display+" Dependent Needs Another Apply", "%s is replaced, and takes %s along. That "+
			"resource does not refer to this one, so only the next apply restores it. Give it a reference or depends_on.",
			p.subject(old.State), missed.Subject)
	}
	return nil
}

// parentsStay reports whether the old object can wait for its successor: it must not be in the way of its parents' delete.
func parentsStay(run *record.Record, had, d *record.Declaration) bool {
	parents := hold.NewIndex(d.LivesOn)
	left := slices.ContainsFunc(had.LivesOn, func(parent hold.Path) bool { return !parents.Covers(parent) })
	return !left && !run.LosesParent(d)
}

// replacementNote is what Delete needs to know of the create that follows it.
func (p planning[C, M, O]) replacementNote(inPlace bool, spares []hold.Path) private.Plan {
	note := private.Plan{Replacing: true, Spares: spares, AllowDataLoss: p.planned.Bool(names.AttrAllowDataLoss)}
	if inPlace {
		note.Successor = p.id(p.planned)
	}
	return note
}

// createsInPlace reports whether the create can take over the delete, so that the replacement leaves no gap.
func (p planning[C, M, O]) createsInPlace(prior object.Object, causes []string) bool {
	sameKey := p.id(prior) == p.id(p.planned)
	switch {
	case !prior.Same(p.planned, names.AttrServer) || prior.Bool(names.AttrSkipDestroy):
		return false
	case p.definition.Swap != nil:
		return sameKey || !p.planned.Bool(names.AttrAdoptExisting)
	}
	return p.definition.Kind == Statement && sameKey && len(causes) == 0
}

// checkNewNameIsFree refuses a replacement whose create would fail after its delete has been done.
func (p planning[C, M, O]) checkNewNameIsFree(ctx context.Context, i instance[C, M, O], prior object.Object, planned *M) error {
	// Where letter case does not count, a name that differs only in that finds the old object itself.
	sameName := prior.Same(p.planned, names.AttrServer) && strings.EqualFold(p.id(prior), p.id(p.planned))
	if p.definition.Kind != Named || sameName || p.planned.Bool(names.AttrAdoptExisting) || i.server.Usable() != nil {
		return nil
	}
	if slices.ContainsFunc(p.key.Attributes, p.schema.IsComputedOnly) {
		return nil // Until the server has completed the new key, it may find the old object too.
	}
	if i.server.Do(ctx, func(c C) error { _, err := p.definition.Find(ctx, c, planned); return err }) != nil {
		return nil // The name is free, or the create's own look will say what is wrong.
	}
	return client.Errorf(client.ErrAlreadyExists, "it would be replaced by %s, which exists already", p.reference(p.planned)).
		WithRemedy("Choose another name. Or set adopt_existing = true, to delete the old one and take that one over.")
}

// checkNameIsFreed refuses a replacement that would forget the object and then find its name taken.
func (p planning[C, M, O]) checkNameIsFreed(prior object.Object, causes []string) error {
	if p.definition.Kind != Named || !prior.Bool(names.AttrSkipDestroy) || p.renames(causes) {
		return nil
	}
	const remedy = "Give the new one another name, or unset skip_destroy and apply that first."
	if len(causes) > 0 {
		return report.AttributeError(causes[0], client.Errorf(nil,
			"changing %s replaces it, but skip_destroy keeps the old one, which has the name", causes[0]).WithRemedy(remedy))
	}
	if p.planned.Bool(names.AttrAdoptExisting) {
		return nil
	}
	return client.Errorf(nil, "it would be made again, but skip_destroy keeps the old one, which has the name").
		WithRemedy("%s %s", remedy, replacementRemedy)
}
