package s3

import (
	"context"
	"path/filepath"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// StartMinIO starts MinIO, and returns the URL of its root user. It is under the AGPL, so it is run and never linked.
func StartMinIO(ctx context.Context, box *sandbox.Sandbox) (string, error) {
	dir, err := box.Dir("minio")
	if err != nil {
		return "", err
	}
	port, err := box.Port()
	if err != nil {
		return "", err
	}
	program := sandbox.Program{Name: "minio", Package: "minio-server", Version: "2025.01.20.14.49.07"}
	return run(ctx, box, program, dir, port,
		[]string{"server", "--address=" + sandbox.Address(port), filepath.Join(dir, "data")},
		[]string{
			"MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey,
			"MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off",
		})
}
