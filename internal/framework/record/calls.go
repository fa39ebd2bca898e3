package record

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
)

// These methods tell which of Terraform's calls are about the same resource.
// An ID is an object's type and key, and is empty for one that has no key.

// planCallTimeout bounds the wait for a plan call. That follows its Read at once, unless the run is failing.
const planCallTimeout = 10 * time.Second

// Managed is an object in Terraform's state.
type Managed struct {
	State   object.Object
	Private *private.State
	// Declared is what its plan call has declared.
	Declared *Declaration
	// Finish, if set, carries out its postponed delete without the create.
	Finish func(context.Context)

	packed  *object.Packed
	release func()
	pending chan struct{}
}

// Refreshed records an object that has been read. held is what its next write could give up. The result is the
// part of that which others have declared so far: an update gets its notes from Read, not from its plan call.
func (r *Record) Refreshed(read *Managed, held []hold.Path, ids ...string) (keeps []hold.Path) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	read.pending = make(chan struct{})
	read.release = sync.OnceFunc(func() { close(read.pending) })
	if r.unplanned == nil {
		r.unplanned = map[string][]*Managed{}
	}
	for _, id := range ids {
		if id != "" {
			r.unplanned[id] = append(r.unplanned[id], read)
		}
	}
	r.shrinkable.Add(read, held...)
	return r.declaredAmong(held, nil)
}

// Planning records a plan call that has a prior state, and returns a ticket for Prior.
// The caller must call prior.Release once it has recorded what it gives up.
func (r *Record) Planning(id string, prior *Managed) (ticket string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	reads := r.unplanned[id]
	if at := slices.IndexFunc(
		reads, func(read *Managed) bool { return len(reads) == 1 || read.State.Equal(prior.State) },
	); at >= 0 {
		prior.release, reads[at].State = reads[at].release, nil
		r.unplanned[id] = slices.Delete(reads, at, at+1)
	}
	if r.tickets == nil {
		r.tickets = map[string]*Managed{}
	}
	ticket = rand.Text()
	r.tickets[ticket] = prior
	return ticket
}

// Shelve packs the state of an object whose plan call has ended. Only a -replace, which calls again, needs it back.
func (r *Record) Shelve(prior *Managed, packed object.Packed) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	prior.State, prior.packed = nil, &packed
}

// Release lets those go on who wait for this object's plan call.
func (m *Managed) Release() {
	if m.release != nil {
		m.release()
	}
}

// AwaitPlans waits for the overlapping resources that were read before d was
// declared. Their notes lack it, so d must know what they give up.
func (r *Record) AwaitPlans(ctx context.Context, d *Declaration) {
	var reads []*Managed
	r.mutex.Lock()
	for _, path := range d.Holds.Paths() {
		for _, read := range r.shrinkable.Overlapping(path) {
			reads = append(reads, read)
		}
	}
	r.mutex.Unlock()

	ctx, cancel := context.WithTimeout(ctx, planCallTimeout)
	defer cancel()
	for _, read := range reads {
		select {
		case <-read.pending:
		case <-ctx.Done():
			read.Release()
		}
	}
}

// Prior returns the object of an earlier call about the same resource, or nil. A later plan call, and Update, have
// the earlier one's ticket. A tainted resource's call has none, but its object has been read and not planned.
func (r *Record) Prior(id, ticket string) *Managed {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if ticket != "" {
		prior := r.tickets[ticket]
		if prior != nil && prior.packed != nil {
			prior.State, prior.packed = prior.packed.Unpack(), nil
		}
		return prior
	}
	for _, read := range r.unplanned[id] {
		if read.State != nil {
			return &Managed{State: read.State, Private: read.Private, release: read.release}
		}
	}
	return nil
}

// Postpone leaves the delete of an object to the create of its successor.
func (r *Record) Postpone(successor string, prior *Managed) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.postponed == nil {
		r.postponed = map[string]*Managed{}
	}
	r.postponed[successor] = prior
}

// TakeOver says that a create has begun, and answers from now on for any delete that was left to it.
func (r *Record) TakeOver(id string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.postponed, id)
}

// Abandoned returns, once, the Finish of each postponed delete that no create has taken over.
func (r *Record) Abandoned() (finishes []func(context.Context)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, old := range r.postponed {
		if old.Finish != nil {
			finishes = append(finishes, old.Finish)
		}
	}
	clear(r.postponed)
	return finishes
}

// Postponed returns the object whose delete was left to this one's create, or nil.
func (r *Record) Postponed(id string) *Managed {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.postponed[id]
}
