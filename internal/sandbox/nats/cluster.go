package nats

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// ClusterName is the name of every cluster that StartCluster starts.
const ClusterName = "sandbox"

// Cluster is servers named n1, n2 and so on, that ask for no login. Each is tagged with
// its name and with "any".
type Cluster []*Node

// StartCluster starts a cluster, and waits until it can place a stream on every server.
func StartCluster(ctx context.Context, box *sandbox.Sandbox, size int) (Cluster, error) {
	var listeners, routes []string
	for range size {
		port, err := box.Port()
		if err != nil {
			return nil, err
		}
		listeners = append(listeners, sandbox.Address(port))
		routes = append(routes, fmt.Sprintf("%q", "nats://"+sandbox.Address(port)))
	}
	var cluster Cluster
	for i, listener := range listeners {
		node, err := newNode(box, fmt.Sprintf("n%d", i+1))
		if err != nil {
			return nil, err
		}
		config := fmt.Sprintf("server_tags: [any, %s]\ncluster { name: %s, listen: %q, routes: [%s] }",
			node.Name, ClusterName, listener, strings.Join(routes, ", "))
		if err := node.Restart(ctx, Options{Config: config}); err != nil {
			return nil, err
		}
		cluster = append(cluster, node)
	}
	return cluster, sandbox.Await(ctx, "the NATS cluster", func(context.Context) error {
		if leader := cluster.Leader(); leader == nil || len(leader.Server().JetStreamClusterPeers()) < size {
			return errors.New("it has no leader that knows every server")
		}
		return nil
	})
}

// Leader returns the server that decides where streams go, or nil during an election.
func (c Cluster) Leader() *Node {
	for _, node := range c {
		if running := node.Server(); running.Running() && running.JetStreamIsLeader() {
			return node
		}
	}
	return nil
}
