// Package record is what one run declares, removes and replaces on one server. Terraform calls a
// provider about one resource at a time, and this is how one call learns of the others.
//
// The plan and the apply are separate processes, each with a record of its own. The plan hears of every
// resource, in no fixed order, so of two that overlap it is the second that acts: one that gives something up
// notes in private state what must stay, and one that still declares it plans an update. The apply hears only
// of the resources that change, which those two things make enough.
package record

import (
	"context"
	"slices"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
)

// Record is safe for concurrent use, and its zero value is empty.
type Record struct {
	mutex sync.Mutex
	// applying is set by the first write. From then on nothing is refused or warned of that the plan has judged.
	applying bool

	// alone, shared, scopes, owners and dependents hold the declarations, by what they hold and live on.
	alone, shared, scopes, owners, dependents hold.Index[*Declaration]
	// removed and made hold what goes, and what is created or created again.
	removed hold.Index[*Removal]
	made    hold.Index[*Declaration]
	// forbidden holds the error for keeping each path, and forgotten what stays on the server without a resource.
	forbidden hold.Index[error]
	forgotten hold.Index[struct{}]

	// unplanned holds, by ID, the objects that have been read and whose plan call is still to come.
	// shrinkable holds them by what an update of theirs could give up.
	unplanned  map[string][]*Managed
	shrinkable hold.Index[*Managed]
	tickets    map[string]*Managed
	postponed  map[string]*Managed
}

// Declaration is what one resource wants on the server when the apply ends.
type Declaration struct {
	// Subject names the resource within a sentence.
	Subject string
	Holds   hold.Set
	LivesOn []hold.Path
	// Exclusive says that it has its scopes because its attribute of that name is true.
	Exclusive bool
	// Planned and Agrees are for a statement, which two resources may make alike.
	Planned object.Object
	Agrees  func(other object.Object) bool

	held     *hold.Index[struct{}]
	restored bool
}

// Removal is what one resource gives up.
type Removal struct {
	Subject string
	Drops   hold.Set
	// Keeps is what it knows that others declare, and so leaves alone.
	Keeps []hold.Path
	// Successor is what the same resource declares instead, if anything.
	Successor *Declaration
	// Final says that what it holds alone cannot be handed to another resource, nor be put back without harm.
	Final bool
	// Tentative says that its successor is not known yet, and may be the same.
	Tentative bool

	kept *hold.Index[struct{}]
	// done is nil until the write begins, and is closed when it ends.
	done chan struct{}
}

// Declare records a declaration, unless it cannot be true together with the rest of the run.
func (r *Record) Declare(d *Declaration) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(d.Holds.Scopes) > 0 {
		d.held = hold.NewIndex(d.Holds.Paths())
	}
	if err := r.checkOwnership(d); err != nil {
		return err
	}
	if other := r.contradiction(d); other != nil {
		return contradictionError(d, other)
	}
	if err := r.checkAgainstRemovals(d); err != nil {
		return err
	}
	r.alone.Add(d, d.Holds.Alone...)
	r.shared.Add(d, d.Holds.Shared...)
	r.scopes.Add(d, d.Holds.Scopes...)
	r.owners.Add(d, d.Holds.Owns...)
	r.dependents.Add(d, d.LivesOn...)
	return nil
}

// Forget records that objects leave the configuration and stay on the server, unless that is forbidden.
func (r *Record) Forget(paths []hold.Path) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.forgotten.Add(struct{}{}, paths...)
	return r.prohibition(paths)
}

func (r *Record) prohibition(paths []hold.Path) error {
	for _, path := range paths {
		for _, refusal := range r.forbidden.Overlapping(path) {
			return refusal
		}
	}
	return nil
}

// Forbid returns refusal if the path is declared or forgotten. Otherwise a later Declare or Forget of it does.
func (r *Record) Forbid(path hold.Path, refusal error) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.applying && (r.alone.Covers(path) || r.forgotten.Covers(path)) {
		return refusal
	}
	r.forbidden.Add(refusal, path)
	return nil
}

// Remove records a planned removal, unless that takes away for good what another resource declares.
func (r *Record) Remove(removal *Removal) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.remove(removal)
}

// Delete is Remove for a delete, whose plan call can still pass a note on. It returns what that must spare.
// A deposed object's delete gets only the note from Read, in Keeps, so the others count on no more than is in both.
func (r *Record) Delete(removal *Removal) (spares []hold.Path, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	spares = r.declaredAmong(removal.Drops.Paths(), removal.Successor)
	spared := hold.NewIndex(spares)
	removal.Keeps = slices.DeleteFunc(slices.Clone(removal.Keeps), func(path hold.Path) bool { return !spared.Covers(path) })
	return spares, r.remove(removal)
}

// Make records that a declared object is created, or created again, so that what lives on it must be restored.
// It returns one of those that were planned too early to hear of it, if any.
func (r *Record) Make(d *Declaration) (missed *Declaration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.made.Add(d, d.Holds.Alone...)
	for _, path := range d.Holds.Alone {
		for parent, dependent := range r.dependents.Overlapping(path) {
			if parent.IsExact() && !r.applying && !dependent.restored && dependent != d {
				return dependent
			}
		}
	}
	return nil
}

// Threat is why a declaration may not hold at the end of the apply, unless its resource writes it again.
type Threat struct {
	Exists bool
	// NewParent says that something it lives on is created.
	NewParent bool
	// Overlap and LostParent name what takes it away first. They are for the plan's warning, and empty in the apply.
	Overlap, LostParent string
}

// Threat says whether another resource of the run takes away what d holds, or makes anew what it lives on.
// The caller restores d if so, and Make then does not count it as missed.
func (r *Record) Threat(d *Declaration) (threat Threat) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, parent := range d.LivesOn {
		for _, made := range r.made.Overlapping(parent) {
			threat.NewParent = threat.NewParent || made != d
		}
	}
	if removal := r.parentRemoval(d); removal != nil {
		threat.Exists, threat.LostParent = true, removal.Subject
	}
	for _, path := range d.Holds.Paths() {
		for _, removal := range r.removed.Overlapping(path) {
			if removal.Successor != d && !removal.kept.Covers(path) {
				threat.Exists, threat.Overlap = true, removal.Subject
			}
		}
	}
	threat.Exists = threat.Exists || threat.NewParent
	if d.restored = threat.Exists; r.applying {
		threat.Overlap, threat.LostParent = "", ""
	}
	return threat
}

// LosesParent reports whether the run deletes something that d lives on.
func (r *Record) LosesParent(d *Declaration) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.parentRemoval(d) != nil
}

// BeginWrite starts a write that makes holds true and carries out removal. It waits for the removals under way
// that overlap holds, which did not know of them. declared tells the write what it must leave alone.
func (r *Record) BeginWrite(
	ctx context.Context, holds hold.Set, removal *Removal,
) (declared func(hold.Path) bool, end func(), err error) {
	r.mutex.Lock()
	var earlier []chan struct{}
	for _, path := range holds.Paths() {
		for _, other := range r.removed.Overlapping(path) {
			if other.done != nil {
				earlier = append(earlier, other.done)
			}
		}
	}
	r.applying, removal.done, removal.kept = true, make(chan struct{}), hold.NewIndex(removal.Keeps)
	r.removed.Add(removal, removal.Drops.Paths()...)
	r.mutex.Unlock()

	for _, done := range earlier {
		select {
		case <-done:
		case <-ctx.Done():
			close(removal.done)
			return nil, nil, ctx.Err()
		}
	}
	return func(path hold.Path) bool {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		return removal.kept.Covers(path) || r.alone.Covers(path) || r.shared.Covers(path)
	}, func() { close(removal.done) }, nil
}

func (r *Record) remove(removal *Removal) error {
	if err := r.checkAgainstDeclarations(removal); err != nil {
		return err
	}
	removal.kept = hold.NewIndex(removal.Keeps)
	r.removed.Add(removal, removal.Drops.Paths()...)
	return nil
}

// parentRemoval passes over a path with Any: what lives on all objects of a kind outlives each of them.
func (r *Record) parentRemoval(d *Declaration) *Removal {
	for _, parent := range d.LivesOn {
		for _, removal := range r.removed.Overlapping(parent) {
			if removal.Successor != d && parent.IsExact() {
				return removal
			}
		}
	}
	return nil
}

// declaredAmong returns the declared paths that overlap any of the given ones, apart from own's.
func (r *Record) declaredAmong(paths []hold.Path, own *Declaration) []hold.Path {
	var declared []hold.Path
	for _, path := range paths {
		for _, index := range []*hold.Index[*Declaration]{&r.alone, &r.shared} {
			for held, d := range index.Overlapping(path) {
				if d != own {
					declared = append(declared, held)
				}
			}
		}
	}
	slices.SortFunc(declared, slices.Compare)
	return slices.CompactFunc(declared, slices.Equal)
}
