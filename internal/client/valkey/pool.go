package valkey

import (
	"context"
	"net"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// pool keeps one shared connection per endpoint. At its limit it closes an idle
// one to make room, so a server may have more nodes than it allows connections.
type pool struct {
	limit   int
	connect func(context.Context, endpoint) (*connection, error)
	// onLost is told when a connection turns out to have been closed.
	onLost func()

	mutex  sync.Mutex
	slots  map[endpoint]*slot
	closed bool
	// changed is closed, and replaced, whenever a waiting caller should look again.
	changed chan struct{}
}

type slot struct {
	// link is nil while the slot's first user connects.
	link  *connection
	users int
}

func newPool(limit int, connect func(context.Context, endpoint) (*connection, error), onLost func()) *pool {
	return &pool{
		limit: max(limit, 1), connect: connect, onLost: onLost, slots: map[endpoint]*slot{}, changed: make(chan struct{}),
	}
}

// acquire returns a connection, and the function to call when done with it.
func (p *pool) acquire(ctx context.Context, to endpoint) (*connection, func(), error) {
	for {
		held, link, changed, err := p.claim(to)
		switch {
		case err != nil:
			return nil, nil, err
		case held == nil:
			select {
			case <-changed:
				continue
			case <-ctx.Done():
				return nil, nil, ctx.Err()
			}
		case link == nil:
			if link, err = p.fill(ctx, to, held); err != nil {
				return nil, nil, err
			}
		}
		return link, func() { p.update(func() { held.users-- }) }, nil
	}
}

// claim returns a slot with its connection, an empty slot to fill, or else what to wait for.
func (p *pool) claim(to endpoint) (*slot, *connection, <-chan struct{}, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, nil, nil, client.Errorf(nil, "the client is closed")
	}
	if held := p.slots[to]; held != nil {
		if held.link == nil {
			return nil, nil, p.changed, nil
		}
		if !held.link.socket.closed.Load() {
			held.users++
			return held, held.link, nil, nil
		}
		p.drop(to)
		p.onLost()
	}
	if len(p.slots) >= p.limit && !p.dropIdle() {
		return nil, nil, p.changed, nil
	}
	p.slots[to] = &slot{users: 1}
	return p.slots[to], nil, nil, nil
}

func (p *pool) fill(ctx context.Context, to endpoint, held *slot) (*connection, error) {
	link, err := p.connect(ctx, to)
	p.update(func() {
		if err == nil && p.closed {
			link.close()
			err = net.ErrClosed
		}
		if err != nil {
			delete(p.slots, to)
			return
		}
		held.link = link
	})
	return link, err
}

func (p *pool) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *pool) dropIdle() bool {
	for to, held := range p.slots {
		if held.users == 0 {
			p.drop(to)
			return true
		}
	}
	return false
}

func (p *pool) drop(to endpoint) {
	if link := p.slots[to].link; link != nil {
		link.close()
	}
	delete(p.slots, to)
}

func (p *pool) close() {
	p.update(func() {
		p.closed = true
		for to := range p.slots {
			p.drop(to)
		}
	})
}
