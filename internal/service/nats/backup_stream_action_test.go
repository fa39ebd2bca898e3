package nats_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

const backupAction = "datatier_nats_backup_stream"

func TestAccNATSBackupStream_restores(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.createStream(name, `"description": "precious"`)
	server.createConsumer(name, "reader", `"ack_policy": "explicit"`)
	// More than the server sends without hearing from us, and incompressible.
	payload := make([]byte, 512<<10)
	for range 24 {
		_, _ = rand.Read(payload)
		must(server.Publish(t.Context(), name, payload))(t)
	}
	acctest.Must(t, must(must(server.Consumer(t.Context(), name, "reader"))(t).Next())(t).DoubleAck(t.Context()))
	whole, bare := filepath.Join(t.TempDir(), "new", "whole"), t.TempDir()

	config := fmt.Sprintf(`{"stream": %q, "directory": %q, "check_messages": true}`, name, whole)
	expectProgress(t, backupAction, config, "holds 24 messages", "Received", "Backed up stream")
	_, err := suite.Invoke(t.Context(), t, backupAction, config)
	acctest.ExpectError(t, err, "is not empty")
	expectProgress(t, backupAction, fmt.Sprintf(`{"stream": %q, "directory": %q, "include_consumers": false}`, name, bare))

	other := connect(t, ownServer(t, natssandbox.Options{}).URL())
	other.restore(name, whole)
	other.expectStream(name, `{"config": {"description": "precious"}, "state": {"messages": 24}}`)
	other.expectConsumer(name, "reader", `{"ack_floor": {"stream_seq": 1}}`)
	if last := must(must(other.Stream(t.Context(), name))(t).GetMsg(t.Context(), 24))(t); !bytes.Equal(last.Data, payload) {
		t.Error("the last message came back changed")
	}
	acctest.Must(t, other.DeleteStream(t.Context(), name))
	other.restore(name, bare)
	other.expectStream(name, `{"state": {"messages": 24, "consumer_count": 0}}`)
}

func TestAccNATSBackupStream_leavesNothingOnFailure(t *testing.T) {
	parallel(t)
	node := ownServer(t, natssandbox.Options{Config: `authorization { users: [
  {user: app, password: secret, permissions: {publish: {deny: ["$JS.API.STREAM.SNAPSHOT.>"]}}}
] }`})
	url, directory := "nats://app:secret@"+node.Address, t.TempDir()
	connect(t, url).createStream("ORDERS", `"storage": "file"`)
	for stream, want := range map[string]string{"ORDERS": "may not publish to $JS.API.STREAM.SNAPSHOT.ORDERS",
		"MISSING": "stream not found"} {
		_, err := suite.At(url).Invoke(t.Context(), t, backupAction,
			fmt.Sprintf(`{"stream": %q, "directory": %q}`, stream, directory))
		acctest.ExpectError(t, err, regexp.QuoteMeta(want))
	}
	if left := must(os.ReadDir(directory))(t); len(left) > 0 {
		t.Errorf("the directory holds %v", left)
	}
}

// restore does what the action's page says.
func (a app) restore(stream, directory string) {
	a.t.Helper()
	manifest := must(os.ReadFile(filepath.Join(directory, "backup.json")))(a.t)
	subject, _ := a.api("STREAM.RESTORE."+stream, string(manifest))["deliver_subject"].(string)
	for chunk := range slices.Chunk(must(os.ReadFile(filepath.Join(directory, "stream.arc.s2")))(a.t), 128<<10) {
		must(a.Conn().Request(subject, chunk, client.RequestTimeout))(a.t)
	}
	if reply := must(a.Conn().Request(subject, nil, client.RequestTimeout))(a.t); bytes.Contains(reply.Data, []byte(`"error"`)) {
		a.t.Fatalf("restoring: %s", reply.Data)
	}
}
