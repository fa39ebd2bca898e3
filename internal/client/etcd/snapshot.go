package etcd

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Snapshot describes a saved snapshot.
type Snapshot struct {
	Size int64
	// SHA256 is the checksum of the whole file.
	SHA256 []byte
}

// SaveSnapshot writes a copy of the database to a file that only its owner can
// read. A file at path is replaced only by a snapshot that is whole.
func (c *Client) SaveSnapshot(ctx context.Context, path string, received func(bytes int64)) (Snapshot, error) {
	if existing, err := os.Stat(path); err == nil && !existing.Mode().IsRegular() {
		return Snapshot{}, client.Errorf(nil, "%s is not a regular file", path).
			WithRemedy("Give the path of a file to write.")
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return Snapshot{}, err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	size, err := c.download(ctx, file, received)
	if err != nil {
		return Snapshot{}, err
	}
	checksum, err := verifySnapshot(file, size)
	if err != nil {
		return Snapshot{}, err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return Snapshot{}, err
	}
	return Snapshot{Size: size, SHA256: checksum}, os.Rename(file.Name(), path)
}

func (c *Client) download(ctx context.Context, file io.Writer, received func(bytes int64)) (size int64, err error) {
	// This renews the token, which a stream cannot, and proves that the member is not behind.
	if _, err := c.cluster.MemberList(ctx, &pb.MemberListRequest{Linearizable: true}); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks, err := c.maintenance.Snapshot(ctx, &pb.SnapshotRequest{})
	if err != nil {
		return 0, err
	}
	for {
		chunk, err := chunks.Recv()
		if err != nil {
			return size, ignore(err, io.EOF)
		}
		if _, err := file.Write(chunk.Blob); err != nil {
			return size, err
		}
		size += int64(len(chunk.Blob))
		received(size)
	}
}

// verifySnapshot checks the database against the SHA-256 that follows it, and returns that of both.
func verifySnapshot(file io.ReaderAt, size int64) ([]byte, error) {
	damaged := client.Errorf(nil, "the snapshot does not match its checksum, and was not kept")
	if size <= sha256.Size {
		return nil, damaged
	}
	hash, trailer := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(hash, io.NewSectionReader(file, 0, size-sha256.Size)); err != nil {
		return nil, err
	}
	if _, err := file.ReadAt(trailer, size-sha256.Size); err != nil {
		return nil, err
	}
	if !bytes.Equal(hash.Sum(nil), trailer) {
		return nil, damaged
	}
	hash.Write(trailer)
	return hash.Sum(nil), nil
}
