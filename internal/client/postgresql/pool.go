package postgresql

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// closeTimeout bounds the goodbye to a server that may be silent.
const closeTimeout = time.Second

// conn is a connection to one database.
type conn struct {
	*pgx.Conn
	database string
	// warnings are those that the server has sent since the connection was acquired.
	warnings []*pgconn.Notice
	// spoiled keeps a connection whose session may have been changed from being used again.
	spoiled bool
	// idleSince is when it was last released.
	idleSince time.Time
}

func (c *conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = c.Close(ctx)
	// After a cancellation, the driver is still asking the server to stop the statement.
	select {
	case <-c.PgConn().CleanupDone():
	case <-ctx.Done():
	}
}

type connectFunc func(ctx context.Context, database string) (*conn, error)

// pool holds connections to all the databases of a server under one limit. When it
// is full, the connection that has been idle longest makes way for another database's.
type pool struct {
	connect connectFunc
	// callers holds a token for each caller that has a connection, or is next to get one.
	callers chan struct{}

	mutex sync.Mutex
	// idle is in order of release.
	idle []*conn
	// busy has the database of each connection that is in use, opening or closing.
	busy []string
	// released is closed, and made anew, whenever busy shrinks.
	released chan struct{}
	// connectTime is how long the newest connection took to open.
	connectTime time.Duration
	closed      bool
}

func newPool(limit int, connect connectFunc) *pool {
	return &pool{connect: connect, callers: make(chan struct{}, limit), released: make(chan struct{})}
}

func (p *pool) acquire(ctx context.Context, database string) (*conn, error) {
	select {
	case p.callers <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	taken, err := p.take(ctx, database)
	if err != nil {
		<-p.callers
		return nil, err
	}
	if taken != nil {
		if taken.database == database {
			taken.warnings = nil
			return taken, nil
		}
		taken.close()
	}

	started := time.Now()
	opened, err := p.connect(ctx, database)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err != nil {
		p.vacate(database)
		return nil, err
	}
	p.connectTime = time.Since(started)
	return opened, nil
}

// take reserves a place. It returns an idle connection to the database, or else one
// that must be closed to make room, or else nil.
//
// Callers that go back and forth between two databases would close each other's connections at every step. So while
// the database has a connection that may come free, one that was just used is spared for as long as opening one takes.
func (p *pool) take(ctx context.Context, database string) (*conn, error) {
	asked := time.Now()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for {
		// The newest is preferred, so that those which are not needed grow old.
		for i, idle := range slices.Backward(p.idle) {
			if idle.database == database {
				return p.takeIdle(i, database), nil
			}
		}
		if len(p.idle)+len(p.busy) < cap(p.callers) {
			p.busy = append(p.busy, database)
			return nil, nil
		}
		patience := p.connectTime - max(time.Since(asked), time.Since(p.idle[0].idleSince))
		if patience <= 0 || !slices.Contains(p.busy, database) {
			return p.takeIdle(0, database), nil
		}

		released := p.released
		p.mutex.Unlock()
		select {
		case <-released:
		case <-time.After(patience):
		case <-ctx.Done():
		}
		p.mutex.Lock()
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
}

// takeIdle gives an idle connection's place to a database. The caller holds the mutex.
func (p *pool) takeIdle(index int, database string) *conn {
	taken := p.idle[index]
	p.idle, p.busy = slices.Delete(p.idle, index, index+1), append(p.busy, database)
	return taken
}

// vacate gives up a place. The caller holds the mutex.
func (p *pool) vacate(database string) {
	index := slices.Index(p.busy, database)
	p.busy = slices.Delete(p.busy, index, index+1)
	close(p.released)
	p.released = make(chan struct{})
	<-p.callers
}

func (p *pool) release(used *conn) {
	const outsideTransaction = 'I'
	reusable := !used.spoiled && !used.IsClosed() && !used.PgConn().IsBusy() &&
		used.PgConn().TxStatus() == outsideTransaction

	p.mutex.Lock()
	defer p.mutex.Unlock()
	if reusable && !p.closed {
		used.idleSince = time.Now()
		p.idle = append(p.idle, used)
	} else {
		p.mutex.Unlock()
		used.close()
		p.mutex.Lock()
	}
	p.vacate(used.database)
}

// closeIdle ends the idle connections to one database, or to all if it is empty.
func (p *pool) closeIdle(database string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var closing sync.WaitGroup
	p.idle = slices.DeleteFunc(p.idle, func(idle *conn) bool {
		unwanted := database == "" || idle.database == database
		if unwanted {
			closing.Go(idle.close)
		}
		return unwanted
	})
	closing.Wait()
}

func (p *pool) close() {
	p.mutex.Lock()
	p.closed = true
	p.mutex.Unlock()
	p.closeIdle("")
}
