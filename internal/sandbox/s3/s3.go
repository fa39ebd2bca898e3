// Package s3 starts SeaweedFS and MinIO, one node each. Neither reports usage or looks for updates.
package s3

import (
	"context"
	"net/url"
	"os/exec"
	"syscall"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

// The administrator's keys, on both servers.
const (
	AccessKey = "sandbox-admin"
	SecretKey = "sandbox-secret"
)

// Service starts SeaweedFS, which does less than MinIO to protect a bucket.
var Service = sandbox.Service{Service: names.S3, Start: StartSeaweedFS}

// Connect returns the plain driver, with the keys in a URL.
func Connect(address string) (*minio.Client, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	secret, _ := parsed.User.Password()
	return minio.New(parsed.Host, &minio.Options{
		Creds:        credentials.NewStaticV4(parsed.User.Username(), secret, ""),
		Secure:       parsed.Scheme == "https",
		Region:       "us-east-1",
		BucketLookup: minio.BucketLookupPath,
		MaxRetries:   1,
	})
}

// run starts a server in dir, and returns the administrator's URL once a signed request is answered.
// The server gets no other variables and dir as its home, so that nothing of the machine's configures it.
func run(
	ctx context.Context, box *sandbox.Sandbox, program sandbox.Program, dir string, port int, arguments, env []string,
) (string, error) {
	path, err := program.Locate(ctx)
	if err != nil {
		return "", err
	}
	address := url.URL{Scheme: "http", User: url.UserPassword(AccessKey, SecretKey), Host: sandbox.Address(port)}
	driver, err := Connect(address.String())
	if err != nil {
		return "", err
	}
	command := exec.Command(path, arguments...)
	command.Dir, command.Env = dir, append(env, "HOME="+dir, "TMPDIR="+dir)
	// Its data goes with the sandbox, and a clean exit takes SeaweedFS ten seconds.
	process, err := box.Start(command, syscall.SIGKILL)
	if err != nil {
		return "", err
	}
	return address.String(), process.Await(ctx, func(ctx context.Context) error {
		_, err := driver.ListBuckets(ctx)
		return err
	})
}
