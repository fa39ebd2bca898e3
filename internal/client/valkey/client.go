// Package valkey manages what is inside Valkey and Redis. It finds the nodes of
// a server itself, because users and settings reach no node that is not told.
package valkey

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"slices"
	"strings"
	"sync"

	driver "github.com/valkey-io/valkey-go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// DefaultUser is the user that every server has, and that a login without a name means.
const DefaultUser = "default"

// Options are the settings that only this service has.
type Options struct {
	// Nodes, as host:port, replace the nodes that the server advertises.
	Nodes []string
	// RewriteConfig allows CONFIG REWRITE, to keep changes across a restart.
	RewriteConfig bool
	// SentinelUsername and SentinelPassword log in to Sentinels, which have users of their own.
	SentinelUsername, SentinelPassword string
}

// Client talks to all the nodes of one server.
type Client struct {
	settings client.Settings
	options  Options
	url      driver.ClientOption
	username string
	pool     *pool

	discovering client.Locks
	// turningAOFOn keeps that from happening between a look at the append-only file and a CONFIG REWRITE.
	turningAOFOn sync.RWMutex
	// withACLFile has the addresses of the nodes that are known to have one.
	withACLFile sync.Map

	mutex     sync.Mutex
	known     *Server
	announced []Setting
}

var _ client.Client = (*Client)(nil)

// New checks the settings. It does not dial.
func New(settings client.Settings, options Options) (*Client, error) {
	url, err := parseURL(settings.URL)
	if err != nil {
		return nil, err
	}
	for _, node := range options.Nodes {
		if err := CheckAddress(node); err != nil {
			return nil, err
		}
	}
	c := &Client{settings: settings, options: options, url: url, username: cmp.Or(settings.Username, url.Username, DefaultUser)}
	c.pool = newPool(settings.MaxConnections, c.connect, c.forgetNodes)
	return c, nil
}

// Ping logs in and finds the nodes.
func (c *Client) Ping(ctx context.Context) error {
	c.forgetNodes()
	_, err := c.FindServer(ctx)
	return err
}

// Close ends the client's connections.
func (c *Client) Close() {
	c.pool.close()
}

// Database returns the number of the database that the URL names.
func (c *Client) Database() int {
	return c.url.SelectDB
}

// CheckAddress accepts a node's host:port.
func CheckAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil || host == "" || port == "" || strings.ContainsAny(address, "@/ ") {
		return client.Errorf(nil, "a node's address must be written as host:port, with no scheme and no login")
	}
	return nil
}

func parseURL(address string) (driver.ClientOption, error) {
	parsed, err := client.ParseURL(address, "valkey", "valkeys", "redis", "rediss", "unix")
	if err != nil {
		return driver.ClientOption{}, err
	}
	// The driver would fall back to localhost.
	if parsed.Scheme == "unix" && parsed.Path == "" || parsed.Scheme != "unix" && parsed.Hostname() == "" {
		return driver.ClientOption{}, client.Errorf(nil, "the URL names no host").
			WithRemedy("Write it as valkey://host:port, or unix:///path for a socket.")
	}
	known := []string{
		"addr", "db", "master_set", "skip_verify", "protocol", "client_name", "client_cache", "max_retries", "dial_timeout",
		"write_timeout",
	}
	for parameter := range parsed.Query() {
		if !slices.Contains(known, parameter) {
			return driver.ClientOption{}, client.Errorf(nil, "the URL has an unknown parameter").
				WithRemedy("The known ones are %s.", strings.Join(known, ", "))
		}
	}
	options, err := driver.ParseURL(parsed.String())
	if err != nil || options.SelectDB < 0 {
		return options, client.Errorf(nil, "the URL's database number or one of its parameters is malformed").
			WithRemedy("Write it as valkey://host:port/0.")
	}
	// As for valkey-cli, a lone word before the "@" is the password.
	if _, hasPassword := parsed.User.Password(); !hasPassword {
		options.Username, options.Password = "", options.Username
	}
	return options, nil
}

// tlsFor returns nil for a plain connection.
func (c *Client) tlsFor(address string) *tls.Config {
	host, _, _ := net.SplitHostPort(address)
	// Nodes advertise IP addresses, while their certificates carry the name in the URL.
	if named, _, _ := net.SplitHostPort(c.url.InitAddress[0]); net.ParseIP(host) != nil && net.ParseIP(named) == nil {
		host = named
	}
	if c.settings.TLS != nil {
		return c.settings.TLSFor(host)
	}
	config := c.url.TLSConfig.Clone()
	if config != nil {
		config.ServerName = host
	}
	return config
}
