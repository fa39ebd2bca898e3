package postgresql

import (
	"context"
	"slices"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// writeQueue lines up the roles that need the same change of privileges. The server would make them take
// turns anyway, and rewrite each object's list every time. So one write is made for all that have waited.
// The zero value is ready to use.
type writeQueue struct {
	turn client.Locks

	mutex sync.Mutex
	next  *writeGroup
}

type writeGroup struct {
	roles []string
	// done is closed when the write has ended and the rest is set.
	done chan struct{}
	err  error
	// inDoubt says that the failure may be due to just one of the callers.
	inDoubt bool
}

// write returns when send has been called for the role, alone or among others. Every caller passes the same send.
func (q *writeQueue) write(ctx context.Context, role string, send func(roles []string) error) error {
	group := q.join(role)
	endTurn, err := q.turn.Lock(ctx, "")
	if err != nil && q.withdraw(group, role) {
		return err
	}
	if err == nil {
		if q.depart(group) {
			group.err = send(sortedSet(group.roles))
			group.inDoubt = group.err != nil && len(group.roles) > 1 && (ctx.Err() != nil || !client.IsTransient(group.err))
			close(group.done)
		}
		endTurn()
	}
	// A caller that was cancelled too late waits as well, so that it reports no failure for a write that is made.
	if <-group.done; group.inDoubt {
		return send([]string{role})
	}
	return group.err
}

func (q *writeQueue) join(role string) *writeGroup {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.next == nil {
		q.next = &writeGroup{done: make(chan struct{})}
	}
	q.next.roles = append(q.next.roles, role)
	return q.next
}

// withdraw takes a role out of its group, unless that has departed.
func (q *writeQueue) withdraw(group *writeGroup, role string) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.next != group {
		return false
	}
	index := slices.Index(group.roles, role)
	group.roles = slices.Delete(group.roles, index, index+1)
	return true
}

// depart closes a group to newcomers, and reports whether this call was the first to.
func (q *writeQueue) depart(group *writeGroup) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.next != group {
		return false
	}
	q.next = nil
	return true
}
