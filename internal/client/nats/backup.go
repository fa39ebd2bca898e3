package nats

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	natsgo "github.com/nats-io/nats.go"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// snapshotAcks matches the subjects on which the server expects each chunk to be acknowledged.
const snapshotAcks = "$JS.SNAPSHOT.ACK.>"

// firstArchiveLevel is the API level of NATS 2.15.
const firstArchiveLevel = 5

// BackupOptions say what a backup covers.
type BackupOptions struct {
	SkipConsumers bool `json:"no_consumers,omitempty"`
	// CheckMessages has the server verify every message's checksum first.
	CheckMessages bool `json:"jsck,omitempty"`
}

// Manifest is what restoring a backup needs besides its archive, in the server's own words.
type Manifest struct {
	Config json.RawMessage `json:"config"`
	State  json.RawMessage `json:"state"`
}

// ArchiveName returns what the nats command calls this server's snapshots, whose format changed in 2.15.
func (s Server) ArchiveName() string {
	if s.API.Level >= firstArchiveLevel {
		return "stream.arc.s2"
	}
	return "stream.tar.s2"
}

// BackupStream writes a snapshot of a stream to archive.
func (c *Client) BackupStream(
	ctx context.Context, name string, options BackupOptions, archive io.Writer,
) (Manifest, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return Manifest{}, err
	}
	ctx, done := conn.watch(ctx, snapshotAcks)
	defer done()
	chunks, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return Manifest{}, classifyRequest(err)
	}
	defer func() { _ = chunks.Unsubscribe() }()

	manifest, err := ask[Manifest](ctx, c, call{operation: "STREAM.SNAPSHOT", names: []string{name}, long: true, body: struct {
		BackupOptions
		DeliverSubject string `json:"deliver_subject"`
	}{options, chunks.Subject}})
	for more := true; more && err == nil; {
		more, err = receiveChunk(ctx, chunks, archive)
	}
	if cause := context.Cause(ctx); err != nil && cause != nil {
		err = cause
	}
	return manifest, err
}

func receiveChunk(ctx context.Context, chunks *natsgo.Subscription, archive io.Writer) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, client.RequestTimeout)
	defer cancel()
	chunk, err := chunks.NextMsgWithContext(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, client.Errorf(client.ErrUnreachable, "the server stopped sending the snapshot")
	}
	if err != nil {
		return false, classifyRequest(err)
	}
	if len(chunk.Data) == 0 {
		if status := chunk.Header.Get("Status"); status != "" && status != "204" {
			return false, &client.Error{Code: "status " + status,
				Message: "the server gave up the snapshot: " + strings.ToLower(chunk.Header.Get("Description"))}
		}
		return false, nil
	}
	if _, err := archive.Write(chunk.Data); err != nil {
		return false, err
	}
	if chunk.Reply == "" {
		return true, nil
	}
	return true, classifyRequest(chunk.Respond(nil))
}
