// Package relay stands between a client and a sandbox server, to add latency,
// count what passes and inject faults.
package relay

import (
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// Mode is how the relay treats connections.
type Mode int

const (
	// Up passes connections on.
	Up Mode = iota
	// Down closes the port.
	Down
	// Silent accepts connections and never answers.
	Silent
)

// Counts say what has passed since the last Reset.
type Counts struct {
	Connections int
	// Peak is the most connections that were open at once. One counts from its first answer,
	// by when the relay has seen the end of any that the client closed to make room for it.
	Peak int
	// RoundTrips counts each time that the server answered a client which had spoken.
	RoundTrips int
	// Requests counts what clients sent, however it was answered. It exceeds
	// RoundTrips where a protocol has several requests under way on one connection.
	Requests int
	// CutRequests and CutReplies count connections that were cut before and after a request arrived.
	CutRequests, CutReplies int
	// ServerTime adds up the waits for the server's answers, without the relay's own delay.
	ServerTime time.Duration
}

// longPoll is longer than any answer that is work: a MongoDB driver keeps a request open to hear of changes.
const longPoll = 5 * time.Second

// Relay listens on a loopback port and passes connections to one server.
type Relay struct {
	// Address is the host and port to dial.
	Address string
	target  string

	mutex    sync.Mutex
	mode     Mode
	listener net.Listener
	// open says of each connection whether it has been answered.
	open     map[net.Conn]bool
	latency  time.Duration
	random   *rand.Rand
	cutOneIn int
	counts   Counts
}

// Start starts a relay to the loopback address target.
func Start(box *sandbox.Sandbox, target string) (*Relay, error) {
	port, err := box.Port()
	if err != nil {
		return nil, err
	}
	relay := &Relay{Address: sandbox.Address(port), target: target, open: map[net.Conn]bool{}}
	box.Defer(func() { _ = relay.Set(Down) })
	return relay, relay.Set(Up)
}

// Set ends every open connection and changes the mode.
func (r *Relay) Set(mode Mode) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.mode = mode
	for conn := range r.open {
		_ = conn.Close()
	}
	if mode == Down && r.listener != nil {
		listener := r.listener
		r.listener = nil
		return listener.Close()
	}
	if mode != Down && r.listener == nil {
		listener, err := net.Listen("tcp", r.Address)
		if err != nil {
			return err
		}
		r.listener = listener
		go r.accept(listener)
	}
	return nil
}

// Delay makes a round trip on a new connection take that much longer.
func (r *Relay) Delay(roundTrip time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.latency = roundTrip / 2
}

// Cut drops one message in oneIn, in either direction, and its connection with it. Zero stops that.
func (r *Relay) Cut(seed uint64, oneIn int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.random, r.cutOneIn = rand.New(rand.NewPCG(seed, seed)), oneIn
}

// Counts returns the counts so far.
func (r *Relay) Counts() Counts {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.counts
}

// Open returns how many connections are open now.
func (r *Relay) Open() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.open)
}

// Reset returns the counts so far, and starts again from zero.
func (r *Relay) Reset() Counts {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	counts := r.counts
	r.counts = Counts{}
	return counts
}

func (r *Relay) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go r.serve(conn)
	}
}

func (r *Relay) serve(near net.Conn) {
	r.mutex.Lock()
	r.open[near] = false
	r.counts.Connections++
	mode, latency := r.mode, r.latency
	r.mutex.Unlock()
	defer r.forget(near)

	if mode == Silent {
		_, _ = io.Copy(io.Discard, near)
		return
	}
	far, err := net.Dial("tcp", r.target)
	if err != nil {
		return
	}
	defer far.Close()

	var asked time.Time
	go func() {
		carry(near, far, latency, func() bool { r.establish(near); return r.pass(false, &asked) }, func() {})
		r.forget(near)
	}()
	carry(far, near, latency, func() bool { return r.pass(true, &asked) }, func() { r.forget(near) })
}

func (r *Relay) establish(conn net.Conn) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if answered, open := r.open[conn]; answered || !open {
		return
	}
	r.open[conn] = true
	established := 0
	for _, answered := range r.open {
		if answered {
			established++
		}
	}
	r.counts.Peak = max(r.counts.Peak, established)
}

func (r *Relay) forget(conn net.Conn) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.open, conn)
	_ = conn.Close()
}

// pass counts a message and decides whether it gets through. asked is when the unanswered request arrived.
func (r *Relay) pass(request bool, asked *time.Time) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	cut := r.cutOneIn > 0 && r.random.IntN(r.cutOneIn) == 0
	switch {
	case cut && request:
		r.counts.CutRequests++
	case cut:
		r.counts.CutReplies++
	case request:
		r.counts.Requests++
		*asked = time.Now().Add(r.latency)
	case !asked.IsZero():
		r.counts.RoundTrips++
		if wait := time.Since(*asked); wait > 0 && wait < longPoll {
			r.counts.ServerTime += wait
		}
		*asked = time.Time{}
	}
	return !cut
}

// carry delivers each message late without holding up the next, as distance does.
// ended is called when nothing more will be read, which is before all is delivered.
func carry(to io.Writer, from io.Reader, latency time.Duration, pass func() bool, ended func()) {
	type message struct {
		data []byte
		due  time.Time
	}
	underWay := make(chan message, 1024)
	go func() {
		defer close(underWay)
		buffer := make([]byte, 64<<10)
		for {
			size, err := from.Read(buffer)
			if err != nil || !pass() {
				break
			}
			underWay <- message{data: append([]byte(nil), buffer[:size]...), due: time.Now().Add(latency)}
		}
		ended()
	}()
	for next := range underWay {
		<-time.After(time.Until(next.due))
		_, _ = to.Write(next.data) // A closed peer ends the reading side too.
	}
}
