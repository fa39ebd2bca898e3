// Package s3 is a client for S3-compatible object storage.
package s3

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// DefaultRegion is the one that servers without regions expect.
const DefaultRegion = "us-east-1"

// Options are the settings that only this service has. Each wins over the URL's parameter of the same meaning.
type Options struct {
	Region, SessionToken string
	// PathStyle puts the bucket in the path, not in the host name. If it is nil, the host decides.
	PathStyle *bool
}

// Client talks to one endpoint. It is safe for concurrent use.
type Client struct {
	settings client.Settings
	// endpoint holds no credentials.
	endpoint             url.URL
	accessKey, urlSecret string
	options              Options
	transport            *transport

	// software is the Server header of the answer to Ping.
	software atomic.Pointer[string]
	// buckets is held while a bucket's settings change, because servers lose parallel writes of them.
	buckets   client.Locks
	creations creations
	// claimed has the names that were given to Claim.
	claimed sync.Map
	// newPolicies has the names of the buckets whose policy this client has written.
	newPolicies sync.Map

	mutex        sync.Mutex
	driver       *minio.Core
	driverSecret string
}

var _ client.Client = (*Client)(nil)

// New returns a client for the endpoint at the settings' URL.
func New(settings client.Settings, options Options) (*Client, error) {
	address, err := client.ParseURL(settings.URL, "https", "http")
	switch {
	case err != nil:
		return nil, err
	case address.Hostname() == "":
		return nil, client.Errorf(nil, "the URL has no host")
	case strings.Trim(address.Path, "/") != "":
		return nil, client.Errorf(nil, "the URL has a path").WithRemedy("Give the endpoint alone, without a bucket.")
	case settings.TLS != nil:
		address.Scheme = "https"
	}
	if options, err = options.completed(address); err != nil {
		return nil, err
	}
	secret, _ := address.User.Password()
	return &Client{
		settings:  settings,
		endpoint:  url.URL{Scheme: address.Scheme, Host: address.Host},
		accessKey: cmp.Or(settings.Username, address.User.Username()),
		urlSecret: secret,
		options:   options,
		transport: newTransport(settings),
	}, nil
}

// completed fills what is unset from the URL. There is always a region, or the driver would ask for each bucket's.
func (o Options) completed(address *url.URL) (Options, error) {
	// A session token is base64, so a plus sign in it is no space.
	parameters, err := url.ParseQuery(strings.ReplaceAll(address.RawQuery, "+", "%2B"))
	if err != nil {
		return o, client.Errorf(nil, "the URL's parameters are malformed")
	}
	for name := range parameters {
		switch value := parameters.Get(name); name {
		case "region":
			o.Region = cmp.Or(o.Region, value)
		case "session_token":
			o.SessionToken = cmp.Or(o.SessionToken, value)
		case "path_style":
			pathStyle, err := strconv.ParseBool(value)
			if err != nil {
				return o, client.Errorf(nil, "the URL's path_style is neither true nor false")
			}
			o.PathStyle = cmp.Or(o.PathStyle, &pathStyle)
		default:
			return o, client.Errorf(nil, "the URL has a parameter other than region, path_style and session_token")
		}
	}
	o.Region = cmp.Or(o.Region, s3utils.GetRegionFromURL(*address), DefaultRegion)
	return o, nil
}

// api returns the driver for the secret key of the moment. Its keys are static, so it never looks for others.
func (c *Client) api(ctx context.Context) (*minio.Core, error) {
	secret, err := c.settings.PasswordOr(ctx, c.urlSecret)
	if err != nil {
		return nil, err
	}
	if c.accessKey == "" || secret == "" {
		return nil, client.Errorf(nil, "an access key and its secret are needed").
			WithRemedy("Set them as username and password. The provider looks for credentials nowhere else.")
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if secret == c.driverSecret {
		return c.driver, nil
	}
	driver, err := minio.NewCore(c.endpoint.Host, &minio.Options{
		Creds:        credentials.NewStaticV4(c.accessKey, secret, c.options.SessionToken),
		Secure:       c.secure(),
		Region:       c.options.Region,
		BucketLookup: c.bucketLookup(),
		Transport:    c.transport,
		// This counts attempts. Whether a request may be repeated is for the caller to judge.
		MaxRetries: 1,
	})
	if err != nil {
		return nil, err
	}
	driver.SetS3EnableDualstack(false)
	c.driver, c.driverSecret = driver, secret
	return driver, nil
}

func (c *Client) secure() bool { return c.endpoint.Scheme == "https" }

func (c *Client) bucketLookup() minio.BucketLookupType {
	switch {
	case c.options.PathStyle == nil:
		return minio.BucketLookupAuto
	case *c.options.PathStyle:
		return minio.BucketLookupPath
	}
	return minio.BucketLookupDNS
}

// Ping proves the keys, and that the endpoint speaks S3. The keys need no right for that.
func (c *Client) Ping(ctx context.Context) error {
	_, answer, err := c.listBuckets(ctx)
	if err != nil && !errors.Is(err, client.ErrPermission) {
		if errors.Is(err, client.ErrNotFound) {
			return wrongEndpoint("it has no list of buckets")
		}
		return err
	}
	c.software.Store(new(answer.header.Get("Server")))
	return nil
}

// Close ends the client's connections.
func (c *Client) Close() { c.transport.next.CloseIdleConnections() }

// Server describes the endpoint.
type Server struct {
	// Software and Version are from the Server header, and are empty if that does not give them.
	Software, Version string
	Endpoint, Region  string
}

// Server describes the endpoint, as Ping found it.
func (c *Client) Server() Server {
	server := Server{Endpoint: c.endpoint.String(), Region: c.options.Region}
	if header := c.software.Load(); header != nil {
		words := strings.FieldsFunc(*header, func(r rune) bool { return r == ' ' || r == '/' })
		for i, word := range words {
			if i == 0 {
				server.Software = word
			} else if word[0] >= '0' && word[0] <= '9' && strings.Contains(word, ".") {
				server.Version = word
			}
		}
	}
	return server
}

func (c *Client) isMinIO() bool     { return c.Server().Software == "MinIO" }
func (c *Client) isSeaweedFS() bool { return c.Server().Software == "SeaweedFS" }
