// Package nats manages what a NATS account holds in JetStream: streams, consumers,
// key-value buckets and object stores.
//
// It speaks the JetStream API's JSON itself. The driver's own JetStream package
// drops the settings it does not know from an update, and needs two requests for
// what the API answers in one.
package nats

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const defaultAPIPrefix = "$JS.API"

// Options are the settings that only NATS has.
type Options struct {
	// Token, Credentials (the text of a .creds file) and NKeySeed are ways to log in.
	Token, Credentials, NKeySeed string
	// Domain and APIPrefix are alternative ways to name another JetStream than the nearest.
	Domain, APIPrefix string
	// InboxPrefix replaces _INBOX in the subjects that replies arrive on.
	InboxPrefix string
	// TLSHandshakeFirst starts TLS before the server's greeting.
	TLSHandshakeFirst bool
}

// Client talks to one JetStream.
type Client struct {
	*link
	apiPrefix string
	// foreign marks a JetStream that is only an origin of this client's streams.
	foreign bool

	// answered tells a JetStream that has gone quiet from one that was never there.
	answered atomic.Bool

	product atomic.Pointer[client.Product]

	withdrawals withdrawals
	claims      claims
	survey      survey
	origins     origins
}

// link holds one connection, which carries any number of requests at once.
type link struct {
	settings client.Settings
	token    string
	options  []natsgo.Option
	// first is the first server in the URL.
	first endpoint

	dialling  client.Locks
	endpoints []endpoint // guarded by dialling

	mutex   sync.Mutex
	current *connection
}

var _ client.Client = (*Client)(nil)

// New checks the settings and returns a client that has not dialled yet. The URL
// may be several, separated by commas.
func New(settings client.Settings, options Options) (*Client, error) {
	endpoints, err := parseEndpoints(settings.URL)
	if err != nil {
		return nil, err
	}
	apiPrefix, err := options.apiPrefix()
	if err != nil {
		return nil, err
	}
	driverOptions, err := options.forDriver()
	if err != nil {
		return nil, err
	}
	return &Client{apiPrefix: apiPrefix, link: &link{
		settings: settings, token: options.Token, options: driverOptions, first: endpoints[0], endpoints: endpoints,
	}}, nil
}

// Ping logs in, proves that the account has JetStream, and refuses a server that is too old.
func (c *Client) Ping(ctx context.Context) error {
	product, err := c.findProduct(ctx)
	if err != nil {
		return err
	}
	return product.CheckSupported(OldestVersion)
}

// Close ends the connection.
func (c *Client) Close() {
	if conn := c.lastConnection(); conn != nil {
		conn.Close()
	}
}

func (o Options) apiPrefix() (string, error) {
	switch {
	case o.Domain != "" && o.APIPrefix != "":
		return "", client.Errorf(nil, "domain and api_prefix cannot both be set")
	case o.Domain != "":
		prefix := "$JS." + o.Domain + ".API"
		return prefix, describe("domain", CheckLiteralSubject(prefix))
	case o.APIPrefix != "":
		prefix := strings.TrimSuffix(o.APIPrefix, ".")
		return prefix, describe("api_prefix", CheckLiteralSubject(prefix))
	}
	return defaultAPIPrefix, nil
}

func (o Options) forDriver() ([]natsgo.Option, error) {
	// Reconnecting is left to the next request, which can ask for a fresh password
	// and never sends a buffered write a second time.
	options := []natsgo.Option{
		natsgo.Name(connectionName), natsgo.NoReconnect(), natsgo.SkipHostLookup(), natsgo.Timeout(answerTimeout),
	}
	if o.TLSHandshakeFirst {
		options = append(options, natsgo.TLSHandshakeFirst())
	}
	if o.InboxPrefix != "" {
		prefix := strings.TrimSuffix(o.InboxPrefix, ".")
		if err := CheckLiteralSubject(prefix); err != nil {
			return nil, describe("inbox_prefix", err)
		}
		options = append(options, natsgo.CustomInboxPrefix(prefix))
	}
	signing, err := o.keyLogin()
	return append(options, signing), err
}

func describe(setting string, err error) error {
	if err == nil {
		return nil
	}
	return client.Errorf(nil, "%s: %v", setting, err)
}
