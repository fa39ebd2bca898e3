package s3

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

// The keys of a SeaweedFS identity that may only read and list.
const (
	ReaderAccessKey = "sandbox-reader"
	ReaderSecretKey = "reader-secret"
)

const identities = `{"identities": [
  {"name": "admin", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]},
  {"name": "reader", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Read", "List"]}
]}`

// StartSeaweedFS starts a master, a volume server, a filer and the S3 gateway in one process, and returns the
// administrator's URL. As by default, it deletes a bucket that is not empty.
func StartSeaweedFS(ctx context.Context, box *sandbox.Sandbox) (string, error) {
	dir, err := box.Dir("seaweedfs")
	if err != nil {
		return "", err
	}
	config := filepath.Join(dir, "identities.json")
	keys := fmt.Appendf(nil, identities, AccessKey, SecretKey, ReaderAccessKey, ReaderSecretKey)
	if err := os.WriteFile(config, keys, 0o600); err != nil {
		return "", err
	}
	arguments := []string{
		"server", "-s3", "-dir=" + dir, "-ip=" + sandbox.Host, "-ip.bind=" + sandbox.Host,
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=16", "-volume.max=2000",
		"-s3.config=" + config, "-s3.port.iceberg=0",
		"-s3.localSocket=" + filepath.Join(dir, "s3.sock"), "-filer.localSocket=" + filepath.Join(dir, "filer.sock"),
	}
	var port int // The last one is the gateway's.
	for _, flag := range []string{
		"master.port", "master.port.grpc", "volume.port", "volume.port.grpc",
		"filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port",
	} {
		if port, err = box.Port(); err != nil {
			return "", err
		}
		arguments = append(arguments, fmt.Sprintf("-%s=%d", flag, port))
	}
	program := sandbox.Program{Name: "weed", Package: "seaweedfs", Version: sandbox.Version(names.S3, "4.18")}
	// Each bucket would otherwise get seven volumes with its first object.
	return run(ctx, box, program, dir, port, arguments, []string{"WEED_MASTER_VOLUME_GROWTH_COPY_1=1"})
}
