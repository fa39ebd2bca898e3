// Package mongodb manages the users, roles, collections, views and indexes of a
// MongoDB deployment. Documents cross its boundary as Extended JSON: see Syntax.
package mongodb

import (
	"context"
	"errors"
	"sync/atomic"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Databases with a meaning of their own.
const (
	// AdminDatabase holds the roles that may reach beyond one database.
	AdminDatabase = "admin"
	// ExternalDatabase holds the users whom a certificate, LDAP, Kerberos or a cloud vouches for.
	ExternalDatabase = "$external"
)

// Client talks to one deployment: a standalone server, a replica set or a sharded cluster.
type Client struct {
	drivers *drivers
	// own is nil until it is asked for, and after a change that may have touched it.
	own atomic.Pointer[login]
	// product is nil until it is asked for.
	product atomic.Pointer[client.Product]

	// These put the concurrent requests of different resources into one.
	userLookups      lookups[userDocument]
	roleLookups      lookups[roleDocument]
	namespaceLookups lookups[namespaceDocument]
	sessionKills     client.Batcher[UserName, struct{}]

	namesakes client.Locks
}

var _ client.Client = (*Client)(nil)

// New checks the settings. It neither dials nor looks up a name.
func New(settings client.Settings) (*Client, error) {
	address, err := parseConnectionString(settings)
	if err != nil {
		return nil, err
	}
	return &Client{drivers: &drivers{settings: settings, address: address}}, nil
}

// as returns a new client of the same deployment with another login, or for the zero value with none.
func (c *Client) as(login options.Credential) *Client {
	return &Client{drivers: &drivers{settings: c.drivers.settings, address: c.drivers.address, login: &login}}
}

// Ping finds the primary, logs in, and refuses a server that is too old.
func (c *Client) Ping(ctx context.Context) error {
	ping := func() error {
		c.own.Store(nil)
		_, err := c.login(ctx)
		return err
	}
	if err := ping(); err != nil {
		return diagnoseDiscovery(err, c.drivers.address)
	}
	if c.drivers.outdated() {
		// The deployment has more members than the URL names.
		if err := ping(); err != nil {
			return err
		}
	}
	product, err := c.Product(ctx)
	if err != nil {
		return err
	}
	return product.CheckSupported(OldestVersion)
}

// Close ends the client's connections.
func (c *Client) Close() {
	c.drivers.close()
}

const topologyStandalone = "standalone"

// Server describes a deployment.
type Server struct {
	Version string
	// Topology is "standalone", "replica_set" or "sharded".
	Topology string
	// ReplicaSet, Primary and Members are empty outside a replica set.
	ReplicaSet, Primary string
	Members             []string
}

// FindServer returns the deployment's version and shape.
func (c *Client) FindServer(ctx context.Context) (Server, error) {
	var build struct{ Version string }
	if err := c.read(ctx, AdminDatabase, command("buildInfo", 1), &build); err != nil {
		return Server{}, err
	}
	var hello struct {
		SetName                   string `bson:"setName"`
		Msg, Primary              string
		Hosts, Passives, Arbiters []string
	}
	if err := c.read(ctx, AdminDatabase, command("hello", 1), &hello); err != nil {
		return Server{}, err
	}
	server := Server{
		Version: build.Version, Topology: topologyStandalone, ReplicaSet: hello.SetName, Primary: hello.Primary,
		Members: sorted(hello.Hosts, hello.Passives, hello.Arbiters),
	}
	switch {
	case hello.SetName != "":
		server.Topology = "replica_set"
	case hello.Msg == "isdbgrid":
		server.Topology = "sharded"
	}
	return server, nil
}

// ListDatabases lists the databases that the login can see, apart from MongoDB's own.
func (c *Client) ListDatabases(ctx context.Context) client.Listing[string] {
	return client.Fetch(func() ([]string, error) {
		var reply struct{ Databases []struct{ Name string } }
		err := c.read(ctx, AdminDatabase, command("listDatabases", 1, field("nameOnly", true)), &reply)
		var databases []string
		for _, database := range reply.Databases {
			if !isSystemDatabase(database.Name) {
				databases = append(databases, database.Name)
			}
		}
		return databases, err
	})
}

// SeesAllDatabases reports whether ListDatabases is complete. If not, it has only those that the login has rights on.
func (c *Client) SeesAllDatabases(ctx context.Context) (bool, error) {
	request := command("listDatabases", 1, field("nameOnly", true), field("authorizedDatabases", false))
	err := c.read(ctx, AdminDatabase, request, nil)
	if errors.Is(err, client.ErrPermission) {
		return false, nil
	}
	return true, err
}

// databasesOr lists the given database, or all if it is empty.
func (c *Client) databasesOr(ctx context.Context, database string) client.Listing[string] {
	if database == "" {
		return c.ListDatabases(ctx)
	}
	return client.Fetch(func() ([]string, error) { return []string{database}, nil })
}

// command builds a command, whose name must come first.
func command(name string, subject any, fields ...bson.E) bson.D {
	return append(bson.D{field(name, subject)}, fields...)
}

func field(name string, value any) bson.E {
	return bson.E{Key: name, Value: value}
}
