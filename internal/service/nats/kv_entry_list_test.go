package nats_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	natsclient "github.com/datatier/terraform-provider-datatier/internal/client/nats"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

func TestAccNATSKVEntry_listsInBatches(t *testing.T) {
	parallel(t)
	node := ownServer(t, natssandbox.Options{Config: logins})
	admin := connect(t, "nats://admin:admin-secret@"+node.Address)
	flags, large := admin.fillBucket("flags", 3000, 1), admin.fillBucket("large", 100, 100_000)
	indirect := admin.fillBucket("indirect", 50, 1)
	admin.editStream("KV_indirect", document{"allow_direct": false})

	for name, test := range map[string]struct {
		user, bucket string
		want         []natsclient.Entry
		least, most  int64
	}{
		"one replica":             {"admin", "flags", flags, 5, 5},
		"large values":            {"admin", "large", large, 5, 10},
		"no allow_direct":         {"admin", "indirect", indirect, 52, 52},
		"no right to direct gets": {"reader", "large", large, 102, 103},
	} {
		t.Run(name, func(t *testing.T) {
			c := clientAt(t, fmt.Sprintf("nats://%[1]s:%[1]s-secret@%[2]s", test.user, node.Address))
			got := must(client.Collect(c.ListEntries(t.Context(), test.bucket)))(t)
			if len(got) != len(test.want) {
				t.Fatalf("%d entries, want %d", len(got), len(test.want))
			}
			for i, want := range test.want {
				if got[i].Key != want.Key || got[i].Revision != want.Revision || string(got[i].Value) != string(want.Value) {
					t.Fatalf("entry %d is %s = %.20q at %d, want %s = %.20q at %d", i, got[i].Key, got[i].Value, got[i].Revision,
						want.Key, want.Value, want.Revision)
				}
			}
			// The server counts a request only after it has passed it on, so the reply can come first.
			var requests int64
			acctest.Eventually(t, "the count of requests", func() error {
				connections := must(node.Server().Connz(&server.ConnzOptions{Sort: server.ByCid}))(t).Conns
				if requests = connections[len(connections)-1].InMsgs; requests < test.least {
					return fmt.Errorf("%d requests, want at least %d", requests, test.least)
				}
				return nil
			})
			if requests > test.most {
				t.Errorf("%d requests, want at most %d", requests, test.most)
			}
		})
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range clientAt(t, "nats://admin:admin-secret@"+node.Address).ListEntries(ctx, "flags") {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("a cancelled listing ended with: %v", last)
	}
}

// fillBucket writes keys in descending order, deletes or purges some, and returns the others in ascending order.
func (a app) fillBucket(name string, count, padding int) []natsclient.Entry {
	a.t.Helper()
	bucket := must(a.CreateKeyValue(a.t.Context(), jetstream.KeyValueConfig{Bucket: name, Storage: jetstream.MemoryStorage}))(a.t)
	entries := make([]natsclient.Entry, count)
	for i := count - 1; i >= 0; i-- {
		key := fmt.Sprintf("key.%04d", i)
		value := []byte(key + strings.Repeat("x", padding))
		entries[i] = natsclient.Entry{Key: key, Value: value, Revision: int64(must(bucket.Put(a.t.Context(), key, value))(a.t))}
	}
	var live []natsclient.Entry
	for i, entry := range entries {
		switch i % 25 {
		case 3:
			acctest.Must(a.t, bucket.Delete(a.t.Context(), entry.Key))
		case 7:
			acctest.Must(a.t, bucket.Purge(a.t.Context(), entry.Key))
		default:
			live = append(live, entry)
		}
	}
	return live
}
