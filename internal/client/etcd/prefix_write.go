package etcd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// mostOperations is the server's default limit for one transaction.
const mostOperations = 128

var (
	errEmptyPrefix = errors.New("the empty prefix would cover every key in the cluster")
	errOvertaken   = fmt.Errorf("%w: another client is writing under the prefix", client.ErrBusy)
)

// PrefixChange names keys without their prefix. Any other key is left alone.
type PrefixChange struct {
	Put    map[string]string
	Delete []string
}

// ChangePrefix shows decide the keys under a prefix, and makes the change that it returns. It writes only keys that
// differ, in one transaction unless the server finds that too large. If another client gets in between, it starts over.
func (c *Client) ChangePrefix(
	ctx context.Context, prefix string, decide func(current map[string]Key) (PrefixChange, error),
) error {
	if prefix == "" {
		return errEmptyPrefix
	}
	overtaken := func(err error) bool { return errors.Is(err, errOvertaken) }
	return client.Retry(ctx, c.settings.Log, client.RequestTimeout, overtaken, func() (err error) {
		edit := prefixEdit{kv: c.kv, prefix: prefix, current: map[string]Key{}}
		edit.revision, err = c.scan(ctx, prefix, func(key Key) bool {
			edit.current[key.Name[len(prefix):]] = key
			return true
		})
		if err != nil {
			return err
		}
		change, err := decide(edit.current)
		if err != nil {
			return err
		}
		return edit.commit(ctx, edit.operations(change))
	})
}

// DeletePrefix removes every key under a prefix.
func (c *Client) DeletePrefix(ctx context.Context, prefix string) error {
	if prefix == "" {
		return errEmptyPrefix
	}
	_, err := c.kv.Delete(ctx, prefix, clientv3.WithPrefix())
	return err
}

// prefixEdit changes keys under a prefix, given those that it held at a revision.
type prefixEdit struct {
	kv       clientv3.KV
	prefix   string
	current  map[string]Key
	revision int64
}

// operations puts removals last, so that a change in several transactions
// never lacks both an old key and its successor.
func (e *prefixEdit) operations(change PrefixChange) []clientv3.Op {
	var operations []clientv3.Op
	for _, name := range slices.Sorted(maps.Keys(change.Put)) {
		if key, exists := e.current[name]; !exists || key.Value != change.Put[name] {
			operations = append(operations, put(e.prefix+name, change.Put[name], key))
		}
	}
	for _, name := range change.Delete {
		operations = append(operations, clientv3.OpDelete(e.prefix+name))
	}
	return operations
}

// conditions fail if the operations could overwrite a key that was not seen. Where
// there is room they name each key, so that applications may go on writing beside them.
func (e *prefixEdit) conditions(operations []clientv3.Op) []clientv3.Cmp {
	if len(operations) > mostOperations {
		return []clientv3.Cmp{clientv3.Compare(clientv3.CreateRevision(e.prefix), "<", e.revision+1).WithPrefix()}
	}
	conditions := make([]clientv3.Cmp, len(operations))
	for i, operation := range operations {
		name := string(operation.KeyBytes())
		conditions[i] = clientv3.Compare(clientv3.ModRevision(name), "=", e.current[name[len(e.prefix):]].ModRevision)
	}
	return conditions
}

// commit halves what the server refuses, because its limits cannot be asked for.
func (e *prefixEdit) commit(ctx context.Context, operations []clientv3.Op) error {
	if len(operations) == 0 {
		return nil
	}
	reply, err := e.send(ctx, operations)
	switch {
	case errors.Is(err, errTooLarge) && len(operations) > 1:
		half := len(operations) / 2
		if err := e.commit(ctx, operations[:half]); err != nil {
			return err
		}
		return e.commit(ctx, operations[half:])
	case errors.Is(err, errTooLarge):
		return fmt.Errorf("key %q: %w", operations[0].KeyBytes(), err)
	case err != nil:
		return err
	case !reply.Succeeded:
		return errOvertaken
	}
	e.revision = reply.Header.Revision
	return nil
}

// send nests operations only if they are too many for one transaction. It arranges them in a square:
// the server limits the sum of its sides, so the default of 128 admits 4096 operations.
func (e *prefixEdit) send(ctx context.Context, operations []clientv3.Op) (*clientv3.TxnResponse, error) {
	conditions := e.conditions(operations)
	if len(operations) <= mostOperations {
		return e.kv.Txn(ctx).If(conditions...).Then(operations...).Commit()
	}
	rows := slices.Collect(slices.Chunk(operations, int(math.Ceil(math.Sqrt(float64(len(operations)))))))
	nested := make([]clientv3.Op, len(rows))
	if err := pipeline(rows, func(i int, row []clientv3.Op) error {
		nested[i] = clientv3.OpTxn(nil, row, nil)
		return e.rehearse(ctx, row)
	}); err != nil {
		return nil, err
	}
	return e.kv.Txn(ctx).If(conditions...).Then(nested...).Commit()
}

// rehearse has the server check permission and quota, which some versions skip in
// a nested transaction. Its condition is never true, so nothing is written.
func (e *prefixEdit) rehearse(ctx context.Context, operations []clientv3.Op) error {
	never := clientv3.Compare(clientv3.Version(string(operations[0].KeyBytes())), "<", 0)
	_, err := e.kv.Txn(ctx).If(never).Then(operations...).Commit()
	return err
}
