package nats

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// manifestName is what the nats command looks for.
const manifestName = "backup.json"

// @Action("datatier_nats_backup_stream")
func newBackupStreamAction() framework.Type[*nats.Client] {
	var a backupStreamAction
	return framework.Action[*nats.Client, backupStreamActionModel]{
		Verb: "Back Up", Object: "Stream",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type backupStreamAction struct{}

type backupStreamActionModel struct {
	Stream           types.String `tfsdk:"stream"`
	Directory        types.String `tfsdk:"directory"`
	IncludeConsumers types.Bool   `tfsdk:"include_consumers"`
	CheckMessages    types.Bool   `tfsdk:"check_messages"`
}

func (backupStreamAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Writes a snapshot of a stream to a directory on the machine that runs Terraform. " +
			"The stream stays in use. " +
			"For a key-value bucket the stream is `KV_<name>`, and for an object store `OBJ_<name>`.\n\n" +
			"~> The files hold every message, unencrypted. Only their owner can read them.\n\n" +
			"It fails if the stream does not exist or the directory is not empty, and then, or if it is " +
			"interrupted, leaves no files. " +
			"The login must be allowed to publish to `$JS.API.STREAM.SNAPSHOT.<stream>` and `$JS.SNAPSHOT.ACK.>`.\n\n" +
			"The directory has the layout of the `nats` command's backups: `backup.json` and `stream.arc.s2` (before NATS " +
			"2.15, `stream.tar.s2`). " +
			"To restore it where the stream does not exist, run `nats stream restore <directory>`. " +
			"Without that command, send `backup.json` as a request to `$JS.API.STREAM.RESTORE.<stream>`, then the archive in " +
			"chunks, each as a request, " +
			"to the `deliver_subject` of the reply, and last an empty request.",
		Attributes: map[string]schema.Attribute{
			attrStream: attribute.RequiredString("The stream.", validName()),
			"directory": attribute.RequiredString(
				"Where to write. It is created if need be, and must be empty: a backup is never overwritten.",
				stringvalidator.LengthAtLeast(1)),
			"include_consumers": attribute.OptionalBool(
				"Whether to include its consumers and their positions. Defaults to `true`."),
			"check_messages": attribute.OptionalBool(
				"Whether the server first verifies the checksum of every message. Defaults to `false`."),
		},
	}
}

func (backupStreamAction) invoke(
	ctx context.Context, c *nats.Client, m *backupStreamActionModel, progress *framework.Progress,
) error {
	name, directory := m.Stream.ValueString(), m.Directory.ValueString()
	stream, err := findStreamByName(ctx, c, name)
	if err != nil {
		return fmt.Errorf("stream %q: %w", name, err)
	}
	server, err := c.FindServer(ctx)
	if err != nil {
		return err
	}
	archive, err := createInEmptyDirectory(directory, server.ArchiveName())
	if err != nil {
		return report.AttributeError("directory", err)
	}

	progress.Report("Backing up stream %q, which holds %s in %d bytes", name,
		report.Count(stream.State.Messages, "message", "messages"), stream.State.Bytes)
	counter := &countingWriter{Writer: archive, progress: progress}
	options := nats.BackupOptions{
		SkipConsumers: m.IncludeConsumers.Equal(types.BoolValue(false)), CheckMessages: m.CheckMessages.ValueBool(),
	}
	manifest, err := c.BackupStream(ctx, name, options, counter)
	manifestPath := filepath.Join(directory, manifestName)
	// The manifest comes last, so that what a killed run leaves cannot pass for a backup.
	if err = cmp.Or(err, archive.Sync(), archive.Close()); err == nil {
		err = writeManifest(manifestPath, manifest)
	}
	if err != nil {
		_, _ = os.Remove(manifestPath), os.Remove(archive.Name())
		return fmt.Errorf("stream %q: %w", name, err)
	}
	progress.Report("Backed up stream %q to %s in %d compressed bytes", name, directory, counter.written)
	return nil
}

func createInEmptyDirectory(directory, name string) (*os.File, error) {
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 {
		return nil, client.Errorf(nil, "%s is not empty", directory).WithRemedy(
			"Give each backup a directory of its own, for example with plantimestamp() in its name.")
	}
	return os.OpenFile(filepath.Join(directory, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func writeManifest(path string, manifest nats.Manifest) error {
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

type countingWriter struct {
	io.Writer
	progress *framework.Progress
	written  int
}

func (w *countingWriter) Write(chunk []byte) (int, error) {
	n, err := w.Writer.Write(chunk)
	w.written += n
	w.progress.Status("Received %d compressed bytes", w.written)
	return n, err
}
