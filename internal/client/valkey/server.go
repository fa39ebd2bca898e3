package valkey

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

// The ways in which a server's nodes belong together.
const (
	ModeStandalone = "standalone"
	ModeSentinel   = "sentinel"
	ModeCluster    = "cluster"
)

const (
	productValkey = "valkey"
	productRedis  = "redis"
)

// oldestVersion is the first that gives command rules back as they were written. Valkey's numbers continue Redis's.
const oldestVersion = "7.2"

// nodesMaxAge bounds how long a failover, or a node that joins, can go unnoticed.
const nodesMaxAge = 5 * time.Second

// Server describes a server as a whole.
type Server struct {
	// Product is "valkey" or "redis".
	Product string
	Version string
	Mode    string
	// Nodes are those that hold data, primaries first.
	Nodes []Node

	release client.Product
	foundAt time.Time
}

// Node is one process of a server.
type Node struct {
	Address string
	Primary bool
}

func (n Node) endpoint() endpoint {
	return endpoint{address: n.Address}
}

// FindServer returns the server's version and nodes.
func (c *Client) FindServer(ctx context.Context) (Server, error) {
	unlock, err := c.discovering.Lock(ctx, "")
	if err != nil {
		return Server{}, err
	}
	defer unlock()
	c.mutex.Lock()
	known := c.known
	c.mutex.Unlock()
	if known != nil && time.Since(known.foundAt) < nodesMaxAge {
		return *known, nil
	}

	server, err := c.discover(ctx)
	if err != nil {
		return Server{}, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.known = &server
	return server, nil
}

func (c *Client) forgetNodes() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.known = nil
}

// discover asks the first of the URL's addresses that answers.
func (c *Client) discover(ctx context.Context) (server Server, err error) {
	for _, seed := range c.url.InitAddress {
		if server, err = c.discoverFrom(ctx, seed); !client.IsTransient(err) {
			break
		}
	}
	slices.SortFunc(server.Nodes, func(a, b Node) int {
		if a.Primary == b.Primary {
			return cmp.Compare(a.Address, b.Address)
		}
		if a.Primary {
			return -1
		}
		return 1
	})
	server.foundAt = time.Now()
	return server, err
}

func (c *Client) discoverFrom(ctx context.Context, seed string) (Server, error) {
	var advertised []Node
	if c.url.Sentinel.MasterSet != "" {
		var err error
		if advertised, err = c.sentinelNodes(ctx, seed); err != nil {
			return Server{}, err
		}
		if len(c.options.Nodes) > 0 {
			seed = c.options.Nodes[0]
		} else {
			if err := checkAdvertised(seed, advertised...); err != nil {
				return Server{}, err
			}
			seed = advertised[0].Address
		}
	}
	// A server too old to use would not understand a choice of sections.
	facts, err := c.info(ctx, seed)
	if err != nil {
		return Server{}, err
	}
	server := Server{Product: productRedis, Version: facts["redis_version"], Mode: facts.mode()}
	if version := facts["valkey_version"]; version != "" {
		server.Product, server.Version = productValkey, version
	}
	if server.release, err = client.NewProduct(names.Sentence(server.Product), server.Version); err != nil {
		return server, err
	}
	if err := server.release.CheckSupported(oldestVersion); err != nil {
		return server, err
	}
	if server.Mode == ModeSentinel {
		return server, client.Errorf(nil, "%s is a Sentinel", seed).WithRemedy("Add ?master_set=<name> to the URL, " +
			"with the name of the primary that it monitors.")
	}
	if advertised != nil {
		server.Mode = ModeSentinel
	}

	switch {
	case len(c.options.Nodes) > 0:
		server.Nodes, err = c.listedNodes(ctx)
	case server.Mode == ModeSentinel:
		server.Nodes = advertised
	case server.Mode == ModeCluster:
		if server.Nodes, err = c.clusterNodes(ctx, seed); err == nil {
			err = checkAdvertised(seed, server.Nodes...)
		}
	default:
		server.Nodes, err = c.replicationNodes(ctx, seed, facts)
	}
	return server, err
}

func (c *Client) listedNodes(ctx context.Context) ([]Node, error) {
	var nodes []Node
	for _, address := range c.options.Nodes {
		nodes = append(nodes, Node{Address: address})
	}
	return onEach(nodes, func(node Node) (Node, error) {
		facts, err := c.info(ctx, node.Address, "replication")
		return Node{Address: node.Address, Primary: facts.isPrimary()}, err
	})
}
