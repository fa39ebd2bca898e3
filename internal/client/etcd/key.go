package etcd

import (
	"context"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// pageSize is how many keys one request of a listing returns.
const pageSize = 1000

// Key is a key and its value. Either may hold any bytes.
type Key struct {
	Name, Value string
	// Lease is zero for a key that does not expire.
	Lease int64
	// Version counts the writes since the key was created.
	Version                     int64
	CreateRevision, ModRevision int64
}

func newKey(stored *mvccpb.KeyValue) Key {
	return Key{
		Name:           string(stored.Key),
		Value:          string(stored.Value),
		Lease:          stored.Lease,
		Version:        stored.Version,
		CreateRevision: stored.CreateRevision,
		ModRevision:    stored.ModRevision,
	}
}

// FindKey returns one key.
func (c *Client) FindKey(ctx context.Context, name string) (Key, error) {
	reply, err := c.kv.Get(ctx, name)
	if err != nil {
		return Key{}, err
	}
	if len(reply.Kvs) == 0 {
		return Key{}, client.Errorf(client.ErrNotFound, "key %q does not exist", name)
	}
	return newKey(reply.Kvs[0]), nil
}

// ListKeys lists the keys that start with prefix, in order and as they were at one moment.
func (c *Client) ListKeys(ctx context.Context, prefix string) client.Listing[Key] {
	return client.Stream(func(yield func(Key) bool) error {
		_, err := c.scan(ctx, prefix, yield)
		return err
	})
}

// scan pages through a prefix, and returns the revision that it saw.
func (c *Client) scan(ctx context.Context, prefix string, yield func(Key) bool) (revision int64, err error) {
	keys := PrefixRange(prefix)
	for {
		page, err := c.kv.Get(ctx, keys.Start, clientv3.WithRange(keys.End), clientv3.WithLimit(pageSize),
			clientv3.WithRev(revision))
		if err != nil {
			return 0, err
		}
		if revision == 0 {
			revision = page.Header.Revision
		}
		for _, stored := range page.Kvs {
			if !yield(newKey(stored)) {
				return revision, nil
			}
			keys.Start = successor(string(stored.Key))
		}
		if !page.More {
			return revision, nil
		}
	}
}

// CreateKey writes a key that does not exist.
func (c *Client) CreateKey(ctx context.Context, name, value string) error {
	reply, err := c.kv.Txn(ctx).If(isAbsent(name)).Then(clientv3.OpPut(name, value)).Commit()
	if err == nil && !reply.Succeeded {
		return client.Errorf(client.ErrAlreadyExists, "key %q exists", name)
	}
	return err
}

// SetKey gives a key a value, and keeps its lease. A key that has the value
// already is not written, so that its watchers are not woken.
func (c *Client) SetKey(ctx context.Context, name, value string) error {
	current, err := c.FindKey(ctx, name)
	if client.IgnoreNotFound(err) != nil || err == nil && current.Value == value {
		return err
	}
	unchanged := clientv3.Compare(clientv3.ModRevision(name), "=", current.ModRevision)
	reply, err := c.kv.Txn(ctx).If(unchanged).Then(put(name, value, current)).Commit()
	if err == nil && !reply.Succeeded {
		return client.Errorf(client.ErrBusy, "another client is writing key %q", name)
	}
	return err
}

// DeleteKey removes a key, if it exists.
func (c *Client) DeleteKey(ctx context.Context, name string) error {
	_, err := c.kv.Delete(ctx, name)
	return err
}

func isAbsent(name string) clientv3.Cmp {
	return clientv3.Compare(clientv3.CreateRevision(name), "=", 0)
}

// put keeps the lease of the current key, which a plain put would detach.
func put(name, value string, current Key) clientv3.Op {
	if current.Lease != 0 {
		return clientv3.OpPut(name, value, clientv3.WithIgnoreLease())
	}
	return clientv3.OpPut(name, value)
}
