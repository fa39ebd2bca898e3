package nats_test

import (
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccNATS_sweep(t *testing.T) {
	server, leaked := connect(t, suite.URL(t)), acctest.Name()
	kept := "kept-" + leaked
	for _, name := range []string{leaked, kept} {
		server.createStream(name, `"deny_purge": true`)
		server.publish(name, 2)
		must(server.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name}))(t)
		must(must(server.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: name}))(t).
			PutString(t.Context(), "file", "content"))(t)
		server.removeAfterwards("KV_"+name, "OBJ_"+name)
		server.put(name, "theirs", "value")
	}
	server.createConsumer(kept, leaked, `"ack_policy": "explicit"`)
	server.createConsumer(kept, "theirs", `"ack_policy": "explicit"`)
	server.put(kept, leaked, "value")

	suite.Sweep(t)

	for _, prefix := range []string{"", "KV_", "OBJ_"} {
		server.expectNoStream(prefix + leaked)
	}
	server.expectMessages(kept, 2)
	server.expectMessages("OBJ_"+kept, 2)
	if left := slices.Concat(server.consumerNames(kept), server.keys(kept)); !slices.Equal(left, []string{"theirs", "theirs"}) {
		t.Errorf("the consumers and keys that are left are %q", left)
	}
}
