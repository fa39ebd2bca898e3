package client

import (
	"context"
	"sync"
)

// Locks is a set of mutexes, one per key. The zero value is ready to use.
type Locks struct {
	mutex sync.Mutex
	held  map[string]*keyLock
}

type keyLock struct {
	taken chan struct{}
	users int
}

// Lock waits for the key, and returns the function that releases it.
func (l *Locks) Lock(ctx context.Context, key string) (unlock func(), err error) {
	lock := l.join(key)
	select {
	case lock.taken <- struct{}{}:
		return func() {
			<-lock.taken
			l.leave(key, lock)
		}, nil
	case <-ctx.Done():
		l.leave(key, lock)
		return nil, ctx.Err()
	}
}

func (l *Locks) join(key string) *keyLock {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.held == nil {
		l.held = map[string]*keyLock{}
	}
	if l.held[key] == nil {
		l.held[key] = &keyLock{taken: make(chan struct{}, 1)}
	}
	l.held[key].users++
	return l.held[key]
}

func (l *Locks) leave(key string, lock *keyLock) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if lock.users--; lock.users == 0 {
		delete(l.held, key)
	}
}
