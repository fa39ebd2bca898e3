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
	// busy holds a token for each connection that is in use, opening or closing.
	busy chan struct{}

	mutex sync.Mutex
	// idle is in order of release.
	idle   []*conn
	closed bool
}

func newPool(limit int, connect connectFunc) *pool {
	return &pool{connect: connect, busy: make(chan struct{}, limit)}
}

func (p *pool) acquire(ctx context.Context, database string) (*conn, error) {
	select {
	case p.busy <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if taken := p.take(database); taken != nil {
		if taken.database == database {
			taken.warnings = nil
			return taken, nil
		}
		taken.close()
	}
	opened, err := p.connect(ctx, database)
	if err != nil {
		<-p.busy
	}
	return opened, err
}

// take returns an idle connection to the database, or else one that must be
// closed to make room, or else nil.
func (p *pool) take(database string) *conn {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	index := slices.IndexFunc(p.idle, func(idle *conn) bool { return idle.database == database })
	if index < 0 {
		if len(p.idle)+len(p.busy) <= cap(p.busy) {
			return nil
		}
		index = 0
	}
	taken := p.idle[index]
	p.idle = slices.Delete(p.idle, index, index+1)
	return taken
}

func (p *pool) release(used *conn) {
	const outsideTransaction = 'I'
	reusable := !used.spoiled && !used.IsClosed() && !used.PgConn().IsBusy() &&
		used.PgConn().TxStatus() == outsideTransaction

	p.mutex.Lock()
	if reusable && !p.closed {
		p.idle = append(p.idle, used)
		<-p.busy
		p.mutex.Unlock()
		return
	}
	p.mutex.Unlock()
	used.close()
	<-p.busy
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
