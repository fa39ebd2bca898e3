package valkey

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

const slotCount = 16384

// Cluster is a running cluster.
type Cluster struct {
	// Nodes are its members, in the order in which they joined.
	Nodes []*Node

	box     *sandbox.Sandbox
	options Options
}

// StartCluster starts a cluster of primaries that share the slots evenly.
func StartCluster(ctx context.Context, box *sandbox.Sandbox, primaries int, options Options) (*Cluster, error) {
	cluster := &Cluster{box: box, options: options}
	for shard := range primaries {
		node, err := cluster.start(ctx)
		if err != nil {
			return nil, err
		}
		first, last := shard*slotCount/primaries, (shard+1)*slotCount/primaries-1
		if err := node.Do(ctx, "CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(first), strconv.Itoa(last)).Error(); err != nil {
			return nil, err
		}
	}
	return cluster, cluster.awaitAgreement(ctx)
}

// AddPrimary has an empty primary join, with no slots.
func (c *Cluster) AddPrimary(ctx context.Context) (*Node, error) {
	node, err := c.start(ctx)
	if err != nil {
		return nil, err
	}
	return node, c.awaitAgreement(ctx)
}

// AddReplica has a replica of the primary join.
func (c *Cluster) AddReplica(ctx context.Context, primary *Node) (*Node, error) {
	replica, err := c.AddPrimary(ctx)
	if err != nil {
		return nil, err
	}
	id, err := primary.Do(ctx, "CLUSTER", "MYID").ToString()
	if err != nil {
		return nil, err
	}
	if err := replica.Do(ctx, "CLUSTER", "REPLICATE", id).Error(); err != nil {
		return nil, err
	}
	if err := c.awaitEverywhere(ctx, "slave "+id, "CLUSTER", "NODES"); err != nil {
		return nil, err
	}
	return replica, replica.AwaitText(ctx, "master_link_status:up", "INFO", "replication")
}

// start introduces the new node to every other, which is quicker than gossip.
func (c *Cluster) start(ctx context.Context) (*Node, error) {
	busPort, err := c.box.Port()
	if err != nil {
		return nil, err
	}
	options := c.options
	options.Config = slices.Concat(options.Config,
		[]string{"cluster-enabled yes", fmt.Sprintf("cluster-port %d", busPort)})
	node, err := Start(ctx, c.box, options)
	if err != nil {
		return nil, err
	}
	node.busPort = busPort
	for _, peer := range c.Nodes {
		met := node.Do(ctx, "CLUSTER", "MEET", sandbox.Host, strconv.Itoa(peer.Port), strconv.Itoa(peer.busPort))
		if err := met.Error(); err != nil {
			return nil, err
		}
	}
	c.Nodes = append(c.Nodes, node)
	return node, nil
}

func (c *Cluster) awaitAgreement(ctx context.Context) error {
	for _, node := range c.Nodes {
		// A node that is still in its handshake is listed under a made-up ID.
		id, err := node.Do(ctx, "CLUSTER", "MYID").ToString()
		if err != nil {
			return err
		}
		if err := c.awaitEverywhere(ctx, id, "CLUSTER", "NODES"); err != nil {
			return err
		}
	}
	return c.awaitEverywhere(ctx, "cluster_state:ok", "CLUSTER", "INFO")
}

func (c *Cluster) awaitEverywhere(ctx context.Context, text string, command ...string) error {
	for _, node := range c.Nodes {
		if err := node.AwaitText(ctx, text, command...); err != nil {
			return err
		}
	}
	return nil
}
