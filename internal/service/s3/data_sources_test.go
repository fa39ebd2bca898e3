package s3_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	s3client "github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
)

func (a app) read(kind, configFormat string, args ...any) object.Object {
	a.t.Helper()
	return must(a.suite.Read(a.t, "datatier_s3_"+kind, fmt.Sprintf(configFormat, args...)))(a.t)
}

func TestAccS3DataSources_serverAndBuckets(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		about, want := server.read("server", "{}"), "SeaweedFS true"
		if server.isMinIO() {
			want = "MinIO false"
		}
		expect(t, "the software", fmt.Sprint(about.String("software"), " ", about.IsSet("version")), want)
		expect(t, "the endpoint", about.String("endpoint"), server.EndpointURL().String())

		name := server.lockedBucket()
		acctest.Must(t, server.SetObjectLockConfig(server.ctx, name, new(minio.Governance), new(uint(3)), new(minio.Days)))
		bucket := server.read("bucket", `{"name": %q}`, name)
		retention := bucket.Block("default_retention")
		expect(t, "the bucket", fmt.Sprintln(bucket.Bool("versioning"), bucket.Bool("object_lock"), bucket.String("encryption"),
			retention.String("mode"), retention.Int64("days")), "true true none governance 3\n")
		server.makeBucket(name + "-2")
		expect(t, "the names", fmt.Sprint(server.read("buckets", `{"name_prefix": %q}`, name).Strings("names")),
			fmt.Sprintf("[%[1]s %[1]s-2]", name))

		_, err := server.suite.Read(t, "datatier_s3_bucket", fmt.Sprintf(`{"name": %q}`, name+"-3"))
		acctest.ExpectError(t, err, "does not exist")
	})
}

func TestAccS3DataSources_objects(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.versioned(server.bucket())
		first := server.putWith(name, "a/1", "\xff", minio.PutObjectOptions{}).VersionID
		server.putWith(name, "a/1", "text", minio.PutObjectOptions{ContentType: "text/plain"})
		for _, key := range []string{"a/b/2", "a/gone", "c d+e"} {
			server.put(name, key, "data")
		}
		server.delete(name, "a/gone")

		current := server.read("object", `{"bucket": %q, "key": "a/1"}`, name)
		expect(t, "the object", fmt.Sprintln(current.String("content"), current.String("content_type"), current.Int64("size")),
			"text text/plain 4\n")
		old := server.read("object", `{"bucket": %q, "key": "a/1", "version_id": %q}`, name, first)
		expect(t, "the old version", fmt.Sprintln(old.IsSet("content"), old.String("content_base64")), "false /w==\n")
		_, err := server.suite.Read(t, "datatier_s3_object", fmt.Sprintf(`{"bucket": %q, "key": "a/gone"}`, name))
		acctest.ExpectError(t, err, "does not exist")

		expect(t, "all keys", fmt.Sprint(server.read("objects", `{"bucket": %q, "max_keys": 3}`, name).Strings("keys")), "[a/1 a/b/2 c d+e]")
		level := server.read("objects", `{"bucket": %q, "prefix": "a/", "recursive": false}`, name)
		expect(t, "one level", fmt.Sprint(level.Strings("keys"), level.Strings("prefixes")), "[a/1] [a/b/]")
		_, err = server.suite.Read(t, "datatier_s3_objects", fmt.Sprintf(`{"bucket": %q, "max_keys": 2}`, name))
		acctest.ExpectError(t, err, "more than 2 keys", "raise max_keys")
	})
}

func TestAccS3Ephemeral_object(t *testing.T) {
	t.Parallel()
	server := minIO(t)
	name := server.bucket()
	server.put(name, "secret", acctest.Password)
	server.put(name, "large", strings.Repeat("x", s3client.MaxContent+1))
	opened := must(server.suite.Open(t, "datatier_s3_object", fmt.Sprintf(`{"bucket": %q, "key": "secret"}`, name)))(t)
	expect(t, "the content", opened.String("content"), acctest.Password)

	large := fmt.Sprintf(`{"bucket": %q, "key": "large"}`, name)
	_, err := server.suite.Open(t, "datatier_s3_object", large)
	acctest.ExpectError(t, err, "more than 16 MiB")
	described := server.read("object", "%s", large)
	expect(t, "its description", fmt.Sprint(described.IsSet("content_base64"), described.Int64("size")), "false 16777217")
}

func TestAccS3Ephemeral_presignedURL(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		const key = "in/ä b+c?.txt"
		name := server.bucket()
		presign := func(more string) string {
			config := fmt.Sprintf(`{"bucket": %q, "key": %q%s}`, name, key, more)
			return must(server.suite.Open(t, "datatier_s3_presigned_url", config))(t).String("url")
		}
		download, upload := presign(""), presign(`, "method": "PUT", "expires_in": "7d"`)
		expect(t, "an upload with the URL for downloads", request(t, "PUT", download, "wrong"), "403")
		expect(t, "the upload", request(t, "PUT", upload, "hello"), "200")
		expect(t, "the download", request(t, "GET", download, ""), "200 hello")
		expect(t, "the object", server.get(name, key), "hello")
		acctest.NewOutput(t, upload).Says("X-Amz-Expires=604800").Omits(client.URLPassword(server.url))
	})
}
