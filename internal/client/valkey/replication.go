package valkey

import (
	"context"
	"net"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const listNodesRemedy = "List the nodes in the provider block's nodes, " +
	"by addresses that work from where Terraform runs."

// neighbour is an address that a node gives for its primary or for a replica.
type neighbour struct {
	address string
	primary bool
	namedBy info
}

func replicasOf(facts info) []neighbour {
	var replicas []neighbour
	for _, address := range facts.replicas() {
		replicas = append(replicas, neighbour{address: address, namedBy: facts})
	}
	return replicas
}

func primaryOf(facts info) []neighbour {
	if facts["master_host"] == "" {
		return nil
	}
	return []neighbour{{address: net.JoinHostPort(facts["master_host"], facts["master_port"]), primary: true, namedBy: facts}}
}

// replicationNodes walks from one node to its primary and its replicas, and on
// from those. One node can go by several addresses; its run ID tells.
func (c *Client) replicationNodes(ctx context.Context, seed string, facts info) ([]Node, error) {
	nodes := []Node{{Address: seed, Primary: facts.isPrimary()}}
	asked, runs := map[string]bool{seed: true}, map[string]bool{facts["run_id"]: true}
	for queue := append(replicasOf(facts), primaryOf(facts)...); len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if asked[next.address] {
			continue
		}
		asked[next.address] = true
		if err := checkAdvertised(seed, Node{Address: next.address}); err != nil {
			return nil, err
		}
		facts, err := c.info(ctx, next.address, "server", "replication")
		if err != nil {
			return nil, explainDown(err)
		}
		if runs[facts["run_id"]] {
			continue
		}
		if err := next.confirm(facts); err != nil {
			return nil, err
		}
		runs[facts["run_id"]] = true
		nodes = append(nodes, Node{Address: next.address, Primary: facts.isPrimary()})
		// A primary is known by now, perhaps by an address that works only from here.
		if queue = append(queue, replicasOf(facts)...); !slices.ContainsFunc(nodes, isPrimary) {
			queue = append(queue, primaryOf(facts)...)
		}
	}
	return nodes, nil
}

// confirm refuses another server that answers at the address, as one can behind NAT or a forwarded port.
func (n neighbour) confirm(answered info) error {
	replica, primary, role := answered, n.namedBy, "replica"
	if n.primary {
		replica, primary, role = n.namedBy, answered, "primary"
	}
	if replica.follows(primary) {
		return nil
	}
	var kind error
	if replica["master_link_status"] == "down" {
		// It may be about to reconnect.
		kind = client.ErrBusy
	}
	return client.Errorf(kind, "a node gives %s as its %s, but the server that answers "+
		"there does not replicate with it", n.address, role).WithRemedy(listNodesRemedy)
}

// checkAdvertised keeps the password from going to this machine's own ports on the word of a remote node.
func checkAdvertised(seed string, nodes ...Node) error {
	for _, node := range nodes {
		if isLocal(node.Address) && !isLocal(seed) {
			return client.Errorf(nil, "%s leads to a node at %s, a loopback address that means another machine here", seed,
				node.Address).WithRemedy(listNodesRemedy)
		}
	}
	return nil
}

// isLocal reports whether an address, or a socket's path, means the machine that dials it.
func isLocal(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip := net.ParseIP(host)
	return host == "" || strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
