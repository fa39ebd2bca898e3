package nats_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	natsclient "github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

func TestAccNATS_listingsFollowEveryPage(t *testing.T) {
	parallel(t)
	// One more than a page of the server's, and than a batch of ours.
	const count = 257
	url := ownServer(t, natssandbox.Options{}).URL()
	server, c := connect(t, url), clientAt(t, url)
	bucket := must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "flags", Storage: jetstream.MemoryStorage}))(t)
	for i := range count {
		name := fmt.Sprint("S", i)
		server.api("STREAM.CREATE."+name, fmt.Sprintf(`{"name": %q, "storage": "memory"}`, name))
		server.createConsumer(name, "own", `"ack_policy": "explicit"`)
		server.createConsumer("S0", name, `"ack_policy": "explicit"`)
		must(bucket.PutString(t.Context(), name, name))(t)
	}
	acctest.Must(t, bucket.Delete(t.Context(), "S7"))

	for what, counts := range map[string][2]int{
		"streams":      {len(must(client.Collect(c.ListStreams(t.Context())))(t)), count + 1},
		"consumers":    {len(must(client.Collect(c.ListConsumers(t.Context(), "")))(t)), 2 * count},
		"entries":      {len(must(client.Collect(c.ListEntries(t.Context(), "flags")))(t)), count - 1},
		"counted keys": {int(must(c.KVBuckets().Count(t.Context(), "flags", 100))(t)), 100},
	} {
		if counts[0] != counts[1] {
			t.Errorf("%d %s, want %d", counts[0], what, counts[1])
		}
	}
}

func TestAccNATS_listingGivesEachOnceWhileEarlierNamesComeAndGo(t *testing.T) {
	parallel(t)
	const lasting, passing = 300, 40
	url := ownServer(t, natssandbox.Options{}).URL()
	server, c := connect(t, url), clientAt(t, url)
	server.api("STREAM.CREATE.S", `{"name": "S", "storage": "memory"}`)
	var want []string
	for i := range lasting {
		want = append(want, fmt.Sprintf("z%03d", i))
		server.createConsumer("S", want[i], `"ack_policy": "explicit"`)
	}

	create := func(name string) { server.createConsumer("S", name, `"ack_policy": "explicit"`) }
	remove := func(name string) { acctest.Must(t, server.DeleteConsumer(t.Context(), "S", name)) }
	for _, change := range []func(string){create, remove} {
		var got []string
		for consumer, err := range c.ListConsumers(t.Context(), "S") {
			acctest.Must(t, err)
			// The first page has arrived, and the second has not been asked for.
			for i := 0; consumer.Name == want[0] && i < passing; i++ {
				change(fmt.Sprint("a", i))
			}
			if consumer.Name >= want[0] {
				got = append(got, consumer.Name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %d consumers, want %d: %v", len(got), lasting, got)
		}
	}
}

func TestAccNATS_createNeverOverwritesAKey(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name}))(t)
	server.removeAfterwards("KV_" + name)
	server.put(name, "mode", "")
	c := testClient(t)
	if err := c.CreateEntry(t.Context(), name, "mode", []byte("ours")); !errors.Is(err, client.ErrAlreadyExists) {
		t.Errorf("creating over an empty value: %v", err)
	}
	server.expectValue(name, "mode", "")
	if err := c.CreateEntry(t.Context(), name+"-missing", "mode", nil); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("creating in a missing bucket: %v", err)
	}
}

func TestAccNATS_refusesAnUntrustedCertificate(t *testing.T) {
	parallel(t)
	files := must(must(sandbox.NewAuthority())(t).WriteServerFiles(t.TempDir()))(t)
	node := ownServer(t, natssandbox.Options{Config: fmt.Sprintf("tls { cert_file: %q, key_file: %q, timeout: 60 }",
		files.Certificate, files.Key)})
	for _, scheme := range []string{"nats://", "tls://"} {
		err := clientAt(t, scheme+node.Address).Ping(t.Context())
		if acctest.ExpectError(t, err, "certificate"); client.IsTransient(err) {
			t.Errorf("%s would be retried: %v", scheme, err)
		}
	}
}

func clientAt(t *testing.T, url string) *natsclient.Client {
	t.Helper()
	c := must(natsclient.New(client.NewSettings(url), natsclient.Options{}))(t)
	t.Cleanup(c.Close)
	return c
}
