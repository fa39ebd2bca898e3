package valkey

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func isPrimary(node Node) bool { return node.Primary }

// ListNodes returns the nodes that hold data, primaries first.
func (c *Client) ListNodes(ctx context.Context) ([]Node, error) {
	server, err := c.FindServer(ctx)
	return server.Nodes, err
}

// ListPrimaries returns the nodes that take writes, of which there is at least one.
func (c *Client) ListPrimaries(ctx context.Context) ([]Node, error) {
	nodes, err := c.ListNodes(ctx)
	if err != nil {
		return nil, err
	}
	primaries := slices.DeleteFunc(slices.Clone(nodes), func(node Node) bool { return !node.Primary })
	if len(primaries) == 0 {
		c.forgetNodes()
		return nil, client.Errorf(client.ErrBusy, "none of the server's nodes is a primary").
			WithRemedy("If the provider block lists nodes, list the primary too.")
	}
	return primaries, nil
}

// CheckNoneMissing fails if the server has fewer nodes than those seen earlier, and cannot tell why: a primary
// forgets a replica that is down. It counts, as a replica may come back under another address.
func (c *Client) CheckNoneMissing(ctx context.Context, seen []string) error {
	server, err := c.FindServer(ctx)
	if err != nil || len(c.options.Nodes) > 0 || server.Mode != ModeStandalone || len(server.Nodes) >= len(seen) {
		return err
	}
	var present, quoted []string
	for _, node := range server.Nodes {
		present, quoted = append(present, node.Address), append(quoted, strconv.Quote(node.Address))
	}
	return client.Errorf(nil, "the replica at %s is not connected, and would miss the removal",
		strings.Join(client.Without(seen, present), ", ")).
		WithRemedy("Bring it back. If it is gone for good, list the others in the provider block for one apply:\n\n"+
			"  nodes = [%s]", strings.Join(quoted, ", "))
}

// onEach asks all the nodes at once, and lets each finish even if another fails.
func onEach[T any](nodes []Node, ask func(Node) (T, error)) ([]T, error) {
	answers, failures := make([]T, len(nodes)), make([]error, len(nodes))
	var group sync.WaitGroup
	for i, node := range nodes {
		group.Go(func() { answers[i], failures[i] = ask(node) })
	}
	group.Wait()

	// Another try cannot cure a refusal, so that comes first.
	for _, err := range failures {
		if err != nil && !client.IsTransient(err) {
			return answers, err
		}
	}
	if len(nodes) > 1 {
		return answers, explainDown(errors.Join(failures...))
	}
	return answers, errors.Join(failures...)
}

func explainDown(err error) error {
	if !errors.Is(err, client.ErrUnreachable) {
		return err
	}
	return &client.Error{Message: err.Error(), Cause: err, Remedy: "Each node has its own copy, so each must answer. " +
		"Bring the node back, " +
		"remove it (CLUSTER FORGET, SENTINEL RESET), or list the nodes to manage in the provider block's nodes."}
}

// copies are one object as each node has it, in the order of the nodes; nil where it is absent.
type copies[T any] struct {
	nodes []Node
	held  []*T
}

func (c copies[T]) on(node Node) *T { return c.held[slices.Index(c.nodes, node)] }

// readCopies asks each node for its copy.
func readCopies[T any](nodes []Node, read func(Node) (*T, error)) (copies[T], error) {
	held, err := onEach(nodes, read)
	return copies[T]{nodes: nodes, held: held}, err
}

// listCopies asks each node for all its objects by name, and returns each object's copies in the order of the names.
func listCopies[T any](nodes []Node, list func(Node) (map[string]*T, error)) ([]copies[T], error) {
	lists, err := onEach(nodes, list)
	if err != nil {
		return nil, err
	}
	union := map[string]*T{}
	for _, objects := range lists {
		maps.Copy(union, objects)
	}
	all := make([]copies[T], 0, len(union))
	for _, name := range slices.Sorted(maps.Keys(union)) {
		object := copies[T]{nodes: nodes}
		for _, objects := range lists {
			object.held = append(object.held, objects[name])
		}
		all = append(all, object)
	}
	return all, nil
}

// prevailing returns the copy that most nodes have, a primary's in a tie, and the
// addresses of the nodes that have another or none. It is nil if no node has one.
func (c copies[T]) prevailing(content func(*T) string) (winner *T, outOfSync []string) {
	contents, votes := make([]string, len(c.held)), map[string]int{}
	for i, object := range c.held {
		if object != nil {
			contents[i] = content(object)
			votes[contents[i]]++
		}
	}
	var best string
	for i, object := range c.held {
		if object != nil && (winner == nil || votes[contents[i]] > votes[best]) {
			winner, best = object, contents[i]
		}
	}
	for i, object := range c.held {
		if object == nil || contents[i] != best {
			outOfSync = append(outOfSync, c.nodes[i].Address)
		}
	}
	return winner, outOfSync
}

// doOnOwner sends a command to the primary that holds its key.
func (c *Client) doOnOwner(ctx context.Context, database int, words ...string) (answer *reply, err error) {
	candidates, err := c.ListPrimaries(ctx)
	if err != nil {
		return nil, err
	}
	for len(candidates) > 0 {
		answer, err = c.do(ctx, endpoint{address: candidates[0].Address, database: database}, words...)
		owner, moved := movedTo(err)
		if !moved {
			break
		}
		// The owner may be known to us by another address: then each is asked in turn.
		candidates = candidates[1:]
		if i := slices.IndexFunc(candidates, func(node Node) bool { return node.Address == owner }); i > 0 {
			candidates[0], candidates[i] = candidates[i], candidates[0]
		}
	}
	return answer, err
}
