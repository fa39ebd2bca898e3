// Package rabbitmq is a client for RabbitMQ's management API.
package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/sync/semaphore"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// oldestVersion is the oldest release that the client supports.
const oldestVersion = "3.13"

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	settings client.Settings
	// api is the URL that paths are appended to. It holds no credentials.
	api                   string
	username, urlPassword string
	http                  *retryablehttp.Client

	self            atomic.Pointer[login]
	abilities       atomic.Pointer[abilities]
	onAmazonCluster atomic.Pointer[bool]
	counts          countClock
	surveys         surveys
	pendingPolicies pendingChanges
	released        releasedRestrictions
	// replacing is held by vhost.
	replacing client.Locks
	// topicWrites has a semaphore for each exchange: see lockTopicPermissions.
	topicWrites sync.Map
	// linkWrites is taken by the requests that start or stop federation links: see request.linkShare.
	linkWrites *semaphore.Weighted
	// upstreamWrites has, by name, when the client last restarted an upstream's links.
	upstreamWrites sync.Map
}

// login is who the server takes the client for.
type login struct {
	Name string   `json:"name"`
	Tags []string `json:"tags"`
}

// abilities say what the server can do.
type abilities struct {
	product client.Product
	// operatorPoliciesLocked is set if its configuration forbids changing them.
	operatorPoliciesLocked bool
}

var _ client.Client = (*Client)(nil)

// New returns a client for the management API at the settings' URL, which may
// have a path prefix and may end in "/" or "/api".
func New(settings client.Settings) (*Client, error) {
	address, err := client.ParseURL(settings.URL, "https", "http")
	if err != nil {
		return nil, client.Errorf(nil, "%v", err).
			WithRemedy("%s It is the address of the management API (usually port 15671 or 15672), not of AMQP.", client.Remedy(err))
	}
	if address.Hostname() == "" {
		return nil, client.Errorf(nil, "the URL has no host")
	}
	if settings.TLS != nil {
		address.Scheme = "https"
	}
	prefix := strings.TrimSuffix(strings.TrimRight(address.EscapedPath(), "/"), "/api")
	password, _ := address.User.Password()
	return &Client{
		settings:    settings,
		api:         (&url.URL{Scheme: address.Scheme, Host: address.Host}).String() + prefix + "/api",
		username:    cmp.Or(settings.Username, address.User.Username()),
		urlPassword: password,
		http:        newHTTPClient(settings, address.Hostname()),
		counts:      countClock{lag: reportLag},
		linkWrites:  semaphore.NewWeighted(allWriters),
	}, nil
}

func newHTTPClient(settings client.Settings, host string) *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: &http.Transport{
				DialContext:         settings.Dial,
				TLSClientConfig:     settings.TLSFor(host),
				TLSHandshakeTimeout: client.RequestTimeout,
				MaxConnsPerHost:     settings.MaxConnections,
				MaxIdleConnsPerHost: settings.MaxConnections,
			},
			// Following a redirect would turn a write into a GET that succeeds.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     2,
		RetryWaitMin: 50 * time.Millisecond,
		RetryWaitMax: time.Second,
		Backoff:      retryablehttp.RateLimitLinearJitterBackoff,
		CheckRetry:   isRepeatableRead,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

// isRepeatableRead picks what is safe to resend as it is, after the delay that the server asks for. It answers 500
// if a queue ends while it is being described. Whether a write may be repeated is for the caller to judge.
func isRepeatableRead(_ context.Context, response *http.Response, _ error) (bool, error) {
	return response != nil && response.Request.Method == http.MethodGet &&
		(isBusy(response.StatusCode) || response.StatusCode == http.StatusInternalServerError), nil
}

// Ping logs in, and learns the client's own name and tags, and what the server can do.
func (c *Client) Ping(ctx context.Context) error {
	self, err := fetch[login](ctx, c, get("whoami"))
	if errors.Is(err, client.ErrNotFound) || err == nil && self.Name == "" {
		return c.wrongEndpoint("it does not say who is logged in")
	}
	if err != nil {
		return err
	}
	c.self.Store(&self)

	overview, err := fetch[struct {
		Version  string `json:"rabbitmq_version"`
		Editable *bool  `json:"is_op_policy_updating_enabled"`
	}](ctx, c, get("overview").columns("rabbitmq_version,is_op_policy_updating_enabled"))
	if errors.Is(err, client.ErrNotFound) {
		return c.wrongEndpoint("it does not give its version")
	} else if err != nil {
		return err
	}
	product, err := client.NewProduct("RabbitMQ", overview.Version)
	if err != nil {
		return err
	}
	c.abilities.Store(&abilities{product, overview.Editable != nil && !*overview.Editable})
	return product.CheckSupported(oldestVersion)
}

// Product returns the server's release. It is the zero Product before Ping.
func (c *Client) Product() client.Product {
	if known := c.abilities.Load(); known != nil {
		return known.product
	}
	return client.Product{}
}

// Close ends the client's connections.
func (c *Client) Close() {
	c.http.HTTPClient.CloseIdleConnections()
}

// IsSelf reports whether the client is logged in as that user.
func (c *Client) IsSelf(user string) bool {
	self := c.self.Load()
	return self != nil && self.Name == user
}

func (c *Client) isAdministrator() bool {
	self := c.self.Load()
	return self != nil && slices.Contains(self.Tags, TagAdministrator)
}

// Server describes the cluster, and the node that answered.
type Server struct {
	Version       string `json:"rabbitmq_version"`
	ErlangVersion string `json:"erlang_version"`
	ClusterName   string `json:"cluster_name"`
	Node          string `json:"node"`
	// Username and UserTags are those of the client's own login.
	Username string   `json:"-"`
	UserTags []string `json:"-"`
}

// FindServer describes the cluster.
func (c *Client) FindServer(ctx context.Context) (Server, error) {
	server, err := fetch[Server](ctx, c, get("overview").columns("rabbitmq_version,erlang_version,cluster_name,node"))
	if self := c.self.Load(); self != nil {
		server.Username, server.UserTags = self.Name, self.Tags
	}
	return server, err
}
