package framework

import (
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/names"
)

// These methods describe a resource to its server's record.

// declaration is describe in the server's own spelling.
func (i instance[C, M, O]) declaration(
	ctx context.Context, saved *private.State, o, config object.Object,
) (*record.Declaration, error) {
	d, err := i.describe(ctx, saved, o, config)
	if err != nil || i.service.CanonicalPath == nil {
		return d, err
	}
	canonical := i.spelling(ctx)
	for _, paths := range []*[]hold.Path{&d.Holds.Alone, &d.Holds.Shared, &d.Holds.Scopes, &d.Holds.Owns, &d.LivesOn} {
		for at, path := range *paths {
			(*paths)[at] = canonical(path)
		}
	}
	return d, nil
}

// spelling returns the service's CanonicalPath. Paths stay as they are for a server
// that cannot be asked, which is so for all its resources alike.
func (i instance[C, M, O]) spelling(ctx context.Context) func(hold.Path) hold.Path {
	if i.service.CanonicalPath == nil || i.server.Usable() != nil || i.server.Do(ctx, func(C) error { return nil }) != nil {
		return func(path hold.Path) hold.Path { return path }
	}
	return func(path hold.Path) hold.Path { return i.service.CanonicalPath(i.server.Client(), path) }
}

// beginWrite waits for the write's turn, and lets its models ask what other resources declare.
func (i *instance[C, M, O]) beginWrite(ctx context.Context, holds hold.Set, removal *record.Removal) (end func(), err error) {
	canonical := i.spelling(ctx)
	declared, end, err := i.server.Record.BeginWrite(ctx, holds, removal)
	i.declared = func(path hold.Path) bool { return declared(canonical(path)) }
	return end, err
}

// describe says what o holds and lives on, which is nothing while its key is unknown. config is nil for state.
func (t *resourceType[C, M, O]) describe(
	ctx context.Context, saved *private.State, o, config object.Object,
) (*record.Declaration, error) {
	d := &record.Declaration{Subject: t.reference(o), Exclusive: o.Bool(names.AttrExclusive)}
	if t.id(o) == "" && t.definition.Kind != Script {
		return d, nil
	}
	path := hold.Path{t.typeName}
	for i, part := range t.key.Parts(o) {
		if name := t.key.Attributes[i]; t.schema.IsString(name) {
			part = t.schema.Canonical(ctx, o, name)
		}
		path = append(path, part)
	}
	if t.definition.Kind != Script {
		d.Holds = hold.One(path...)
	}
	if !t.definition.needsMovedBlock() {
		d.Planned, d.Agrees = o, func(other object.Object) bool { return t.agree(o, other) }
	}
	if t.definition.Holds == nil && t.definition.LivesOn == nil {
		return d, nil
	}

	held := o
	for _, name := range t.definition.HeldIfConfigured {
		if !config.IsSet(name) {
			held = held.With(nil)
			held.SetNull(name)
		}
	}
	model, err := t.decode(ctx, saved, held)
	if err != nil {
		return nil, err
	}
	if t.definition.LivesOn != nil {
		d.LivesOn = t.definition.LivesOn(model)
	}
	if t.definition.Holds != nil {
		d.Holds = t.definition.Holds(model)
	}
	if len(d.Holds.Alone) == 0 {
		d.Planned, d.Agrees = nil, nil // Nothing can contradict it by its values, so they need not stay in memory.
	}
	if !config.IsKnown(config.Names()...) {
		d.Holds.Scopes = nil // It may yet hold what it seems to remove.
	}
	return d, nil
}

// threat says whether the run takes the object away. A script is run again only if its parent was really deleted.
func (t *resourceType[C, M, O]) threat(run *record.Record, d *record.Declaration) record.Threat {
	if !t.definition.restorable() || t.definition.Kind == Script && !run.LosesParent(d) {
		return record.Threat{}
	}
	return run.Threat(d)
}

// agree reports whether two planned statements with the same path say the same.
func (t *resourceType[C, M, O]) agree(a, b object.Object) bool {
	ctx := context.Background()
	if compare := t.definition.SemanticEquality; compare != nil {
		first, firstErr := t.decode(ctx, private.New(), a)
		second, err := t.decode(ctx, private.New(), b)
		if firstErr != nil || err != nil {
			return false
		}
		var none C
		compare(none, second, first)
		if a, err = t.encode(ctx, first, a); err != nil {
			return false
		}
	}
	return !slices.ContainsFunc(t.changes(ctx, b, a, nil), func(name string) bool {
		respelled := t.service.CanonicalPath != nil && slices.Contains(t.key.Attributes, name)
		return !respelled && (!t.schema.IsComputed(name) || a.IsKnown(name) && b.IsKnown(name))
	})
}

// removal is what deleting the object in state gives up. successor is nil unless it is replaced.
func (t *resourceType[C, M, O]) removal(state object.Object, had, successor *record.Declaration) *record.Removal {
	removal := &record.Removal{Subject: had.Subject, Drops: had.Holds, Successor: successor, Final: t.definition.needsMovedBlock()}
	removal.Tentative = successor != nil && len(successor.Holds.Paths()) == 0
	if state.Bool(names.AttrSkipDestroy) {
		removal.Drops = hold.Set{}
	}
	return removal
}

// shrinkage is what an update from prior to d gives up.
func (i instance[C, M, O]) shrinkage(
	ctx context.Context, prior object.Object, d *record.Declaration, keeps []hold.Path,
) (*record.Removal, error) {
	had, err := i.declaration(ctx, i.private, prior, nil)
	if err != nil {
		return nil, err
	}
	removal := i.removal(nil, had, d)
	removal.Drops, removal.Keeps = had.Holds.Without(d.Holds), keeps
	return removal, nil
}

// recordRead tells the record of an object that has been refreshed, and notes what its next write must leave alone.
func (i instance[C, M, O]) recordRead(ctx context.Context, state object.Object) error {
	var held []hold.Path
	if final := i.definition.needsMovedBlock(); !final || i.definition.Holds != nil {
		had, err := i.declaration(ctx, i.private, state, nil)
		if err != nil {
			return err
		}
		if held = had.Holds.Paths(); final {
			held = had.Holds.Shared
		}
	}
	read, ids := &record.Managed{
		State:   state,
		Private: i.private,
	}, slices.Compact([]string{i.id(state), i.private.Plan.Successor})
	i.private.Plan.Keeps = i.server.Record.Refreshed(read, held, ids...)
	return nil
}
