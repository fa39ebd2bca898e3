package nats

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

const connectionName = "terraform-provider-" + names.Provider

// answerTimeout is shorter than client.RequestTimeout because a cluster that is
// electing a leader drops requests without a word, and only asking again helps.
const answerTimeout = 10 * time.Second

// connection adds to the driver's the one thing it lacks: the server reports a
// denied subject apart from the request, which would just time out.
type connection struct {
	*natsgo.Conn
	endpoint endpoint

	mutex       sync.Mutex
	waiting     map[*waiter]struct{}
	inboxDenied error
}

type waiter struct {
	subject string
	fail    context.CancelCauseFunc
}

// connect returns the open connection, or else tries each server once.
func (c *Client) connect(ctx context.Context) (*connection, error) {
	if conn := c.lastConnection(); conn != nil && conn.IsConnected() {
		return conn, nil
	}
	unlock, err := c.dialling.Lock(ctx, "")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if last := c.lastConnection(); last != nil {
		if last.IsConnected() {
			return last, nil
		}
		c.endpoints = last.endpoint.withAdvertised(c.endpoints, last.DiscoveredServers())
	}

	var failure error
	for range len(c.endpoints) {
		conn, err := c.open(ctx, c.endpoints[0])
		if err == nil {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			c.current = conn
			return conn, nil
		}
		// A refusal says more than another server's silence.
		if failure == nil || client.IsTransient(failure) {
			failure = err
		}
		c.endpoints = slices.Concat(c.endpoints[1:], c.endpoints[:1])
		if ctx.Err() != nil {
			break
		}
	}
	return nil, failure
}

func (c *Client) lastConnection() *connection {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.current
}

func (c *Client) open(ctx context.Context, to endpoint) (*connection, error) {
	login, err := c.secretLogin(ctx, to.login)
	if err != nil {
		return nil, err
	}
	conn := &connection{endpoint: to, waiting: map[*waiter]struct{}{}}
	dialer := &dialer{ctx: ctx, dial: c.settings.Dial, release: func() bool { return true }}
	options := slices.Concat(c.options, []natsgo.Option{login, natsgo.SetCustomDialer(dialer), natsgo.ErrorHandler(conn.onError)})
	if config := c.settings.TLSFor(to.tlsName); config != nil {
		options = append(options, natsgo.Secure(config))
	} else if to.address.Scheme == "tls" || to.address.Scheme == "wss" {
		options = append(options, natsgo.Secure(&tls.Config{ServerName: to.tlsName, MinVersion: tls.VersionTLS12}))
	}

	conn.Conn, err = natsgo.Connect(to.url(c.settings.TLS != nil), options...)
	dialer.release()
	switch {
	case dialer.err != nil:
		return nil, client.ClassifyNetwork(dialer.err)
	case err != nil && ctx.Err() != nil:
		return nil, client.ClassifyNetwork(ctx.Err())
	case err != nil:
		return nil, classifyConnect(err, to.address.Host)
	}
	return conn, nil
}

// dialer gives the driver, which takes no context, a handshake that can be
// cancelled, and keeps the error that the driver would replace with its own.
type dialer struct {
	ctx     context.Context //nolint:containedctx // The driver's interface has no other way to pass it.
	dial    client.DialFunc
	release func() bool
	err     error
}

func (d *dialer) Dial(network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(d.ctx, answerTimeout)
	defer cancel()
	conn, err := d.dial(ctx, network, address)
	if d.err = err; err != nil {
		return nil, err
	}
	// Closing also bounds the handshake in an SSH tunnel, which has no deadlines.
	handshake, finish := context.WithTimeout(d.ctx, answerTimeout)
	stop := context.AfterFunc(handshake, func() { _ = conn.Close() })
	d.release = func() bool {
		defer finish()
		return stop()
	}
	return conn, nil
}

// request sends a message and waits for the reply. Without a deadline of its own,
// it waits as long as ctx lasts.
func (c *connection) request(ctx context.Context, message *natsgo.Msg) (*natsgo.Msg, error) {
	ctx, done := c.watch(ctx, message.Subject)
	defer done()
	reply, err := c.RequestMsgWithContext(ctx, message)
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, client.ErrPermission) {
		return nil, cause
	}
	return reply, err
}

// watch returns a context that ends when the server denies the subject or the inbox.
func (c *connection) watch(ctx context.Context, subject string) (watched context.Context, done func()) {
	watched, fail := context.WithCancelCause(ctx)
	entry := &waiter{subject: subject, fail: fail}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.inboxDenied != nil {
		fail(c.inboxDenied)
	}
	c.waiting[entry] = struct{}{}
	return watched, func() {
		fail(nil)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.waiting, entry)
	}
}

func (c *connection) onError(_ *natsgo.Conn, _ *natsgo.Subscription, err error) {
	denial, ok := parseDenial(err)
	if !ok {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if denial.subscription {
		c.inboxDenied = denial.err()
	}
	for entry := range c.waiting {
		if denial.subscription || covers(entry.subject, denial.subject) {
			entry.fail(denial.err())
		}
	}
}

// silence tells a cluster without a leader from a dead connection, which it closes.
func (c *connection) silence(ctx context.Context, subject string) error {
	probe, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if err := c.FlushWithContext(probe); err == nil {
		return client.Errorf(client.ErrBusy, "JetStream did not answer on %s within %s", subject,
			answerTimeout).WithRemedy(quorumRemedy)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.Close()
	return client.Errorf(client.ErrUnreachable, "the server at %s stopped answering", c.endpoint.address.Host)
}
