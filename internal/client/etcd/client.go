// Package etcd is a client for the keys, users, roles and upkeep of an etcd cluster.
//
// It sends the driver's requests over a connection of its own, because the
// driver's hides why an endpoint cannot be reached, repeats requests by itself,
// and keeps the first password it is given.
package etcd

import (
	"cmp"
	"context"
	"errors"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// pipelineDepth is how many requests share a round trip where etcd has no bulk form.
const pipelineDepth = 128

// Client talks to one cluster.
type Client struct {
	settings client.Settings
	route    *route
	session  *session

	kv          clientv3.KV
	auth        pb.AuthClient
	cluster     pb.ClusterClient
	maintenance pb.MaintenanceClient

	// visiting keeps to one connection to a single member at a time.
	visiting client.Locks
}

// New returns a client for the endpoints in the URL, which commas separate.
func New(settings client.Settings) (*Client, error) {
	endpoints, login, err := parseEndpoints(settings.URL, settings.TLS != nil)
	if err != nil {
		return nil, err
	}
	urlPassword, _ := login.Password()
	session := newSession(cmp.Or(settings.Username, login.Username()), func(ctx context.Context) (string, error) {
		return settings.PasswordOr(ctx, urlPassword)
	})
	if session.username == "" && (settings.Password != nil || urlPassword != "") {
		return nil, client.Errorf(nil, "a password is set without a username").
			WithRemedy(`Set username too; etcd's administrator is "root".`)
	}

	route := &route{settings: settings, endpoints: endpoints}
	connection := connection{route, session}
	return &Client{
		settings:    settings,
		route:       route,
		session:     session,
		kv:          clientv3.NewKVFromKVClient(pb.NewKVClient(connection), nil),
		auth:        pb.NewAuthClient(connection),
		cluster:     pb.NewClusterClient(connection),
		maintenance: pb.NewMaintenanceClient(connection),
	}, nil
}

// Ping logs in, and checks that the server is an etcd that is recent enough.
func (c *Client) Ping(ctx context.Context) error {
	if err := c.session.logIn(ctx, c.route); err != nil {
		return err
	}
	status, err := c.maintenance.Status(ctx, &pb.StatusRequest{})
	switch {
	case errors.Is(err, client.ErrPermission):
		// Some versions tell only an administrator, and all of those are recent enough.
		return nil
	case err != nil:
		return err
	}
	product, err := client.NewProduct("etcd", status.Version)
	if err != nil {
		return err
	}
	return product.CheckSupported(oldestVersion)
}

// oldestVersion is the first to take a hashed password; earlier ones would set an empty one.
const oldestVersion = "3.5"

// Close ends the connection.
func (c *Client) Close() {
	c.route.close()
}

// pipeline sends a request for each item without waiting for the replies in between.
func pipeline[T any](items []T, send func(index int, item T) error) error {
	var group errgroup.Group
	group.SetLimit(pipelineDepth)
	for index, item := range items {
		group.Go(func() error { return send(index, item) })
	}
	return group.Wait()
}

// findEach lists objects that etcd gives out only one by one. One that has gone is passed over.
func findEach[T any](names func() ([]string, error), find func(name string) (T, error)) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		all, err := names()
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(all, pipelineDepth) {
			found := make([]*T, len(batch))
			err := pipeline(batch, func(index int, name string) error {
				object, err := find(name)
				if err == nil {
					found[index] = &object
				}
				return client.IgnoreNotFound(err)
			})
			if err != nil {
				return err
			}
			for _, object := range found {
				if object != nil && !yield(*object) {
					return nil
				}
			}
		}
		return nil
	})
}
