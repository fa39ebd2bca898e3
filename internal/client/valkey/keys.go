package valkey

import (
	"context"
	"slices"
	"strconv"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// KeyDeletion says which keys to delete.
type KeyDeletion struct {
	Database int
	// Pattern is a glob, as SCAN takes it.
	Pattern string
	// BatchSize is about how many keys are looked at in one step.
	BatchSize int
	// DryRun counts the keys and leaves them.
	DryRun bool
}

// KeyBatch is one step of a deletion.
type KeyBatch struct {
	Node string
	// Keys counts those that were deleted, or in a dry run those that would be.
	Keys int64
}

// DeleteKeys deletes matching keys on one primary after another, without
// blocking any of them. Each batch is deleted as the listing reaches it.
func (c *Client) DeleteKeys(ctx context.Context, deletion KeyDeletion) client.Listing[KeyBatch] {
	primaries := client.Fetch(func() ([]Node, error) { return c.ListPrimaries(ctx) })
	return client.Within(primaries, func(node Node) client.Listing[KeyBatch] {
		at := endpoint{address: node.Address, database: deletion.Database}
		return client.Stream(func(yield func(KeyBatch) bool) error {
			for keys, err := range c.scan(ctx, at, "MATCH", deletion.Pattern, "COUNT", strconv.Itoa(deletion.BatchSize)) {
				if err != nil {
					return err
				}
				batch := KeyBatch{Node: node.Address, Keys: int64(len(keys))}
				if !deletion.DryRun {
					batch.Keys, err = c.unlink(ctx, at, keys)
				}
				if !yield(batch) || err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// unlink sends a command per key: in a cluster, one command cannot span slots.
func (c *Client) unlink(ctx context.Context, at endpoint, keys []string) (int64, error) {
	commands := make([]command, len(keys))
	for i, key := range keys {
		commands[i] = command{"UNLINK", key}
	}
	replies, err := c.pipeline(ctx, at, commands...)
	if err != nil {
		return 0, err
	}
	return sum(replies)
}

// scan returns one page of keys after another. A page can be empty.
func (c *Client) scan(ctx context.Context, at endpoint, arguments ...string) client.Listing[[]string] {
	return client.Stream(func(yield func([]string) bool) error {
		for cursor := uint64(0); ; {
			answer, err := c.do(ctx, at, append(command{"SCAN", strconv.FormatUint(cursor, 10)}, arguments...)...)
			if err != nil {
				return err
			}
			page, err := answer.AsScanEntry()
			if err != nil {
				return err
			}
			if cursor = page.Cursor; !yield(page.Elements) || cursor == 0 {
				return nil
			}
		}
	})
}

// keyspace is one database of one primary.
type keyspace struct {
	endpoint
	keys, expiring int64
}

// keyspaces returns those that hold keys.
func (c *Client) keyspaces(ctx context.Context) client.Listing[keyspace] {
	return client.Fetch(func() ([]keyspace, error) {
		primaries, err := c.ListPrimaries(ctx)
		if err != nil {
			return nil, err
		}
		spaces, err := onEach(primaries, func(node Node) ([]keyspace, error) {
			facts, err := c.info(ctx, node.Address, "keyspace")
			return facts.keyspaces(node.Address), err
		})
		return slices.Concat(spaces...), err
	})
}

// CountKeys returns how many keys the server holds, in all databases.
func (c *Client) CountKeys(ctx context.Context) (int64, error) {
	var total int64
	for space, err := range c.keyspaces(ctx) {
		if err != nil {
			return 0, err
		}
		total += space.keys
	}
	return total, nil
}

// ListUsedDatabases returns the numbers of the databases that hold keys.
func (c *Client) ListUsedDatabases(ctx context.Context) ([]int, error) {
	spaces, err := client.Collect(c.keyspaces(ctx))
	databases := make([]int, len(spaces))
	for i, space := range spaces {
		databases[i] = space.database
	}
	slices.Sort(databases)
	return slices.Compact(databases), err
}
