package s3_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	s3client "github.com/datatier/terraform-provider-datatier/internal/client/s3"
	s3sandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/s3"
	"github.com/datatier/terraform-provider-datatier/internal/service/s3"
)

// suite is on SeaweedFS.
var suite = acctest.NewSuite(s3.ServicePackage(), s3sandbox.Service)

var sharedMinIO = sync.OnceValues(func() (string, error) {
	return s3sandbox.StartMinIO(context.Background(), suite.Sandbox())
})

func TestMain(m *testing.M) { suite.Main(m) }

// app is what an application or an administrator does by hand, with the plain driver.
type app struct {
	*minio.Client
	t   testing.TB
	url string
	// ctx outlives the test, for cleanups.
	ctx context.Context
	// suite has its provider on the same server.
	suite *acctest.Suite
}

func connect(t testing.TB, address string) app {
	t.Helper()
	return app{Client: must(s3sandbox.Connect(address))(t), t: t, url: address, ctx: context.Background(), suite: suite.At(address)}
}

func seaweedFS(t testing.TB) app { return connect(t, suite.URL(t)) }

func minIO(t testing.TB) app {
	acctest.PreCheck(t)
	return connect(t, must(sharedMinIO())(t))
}

func (a app) isMinIO() bool { return a.url != suite.URL(a.t) }

// onBoth runs a test on each server, beside other tests.
func onBoth(t *testing.T, test func(t *testing.T, server app)) {
	t.Parallel()
	for name, server := range map[string]func(testing.TB) app{"SeaweedFS": seaweedFS, "MinIO": minIO} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server(t))
		})
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		acctest.Must(t, err)
		return value
	}
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// name returns that of a bucket which is removed when the test ends.
func (a app) name() string {
	name := acctest.Name()
	a.removeAfterwards(name)
	return name
}

// removeAfterwards removes the buckets whose names start with prefix, as far as their locks allow.
func (a app) removeAfterwards(prefix string) {
	a.t.Cleanup(func() {
		for _, name := range a.buckets(prefix) {
			_ = a.tryRemove(name)
		}
	})
}

func (a app) bucket() string { return a.makeBucket(a.name()) }

func (a app) makeBucket(name string) string {
	a.t.Helper()
	acctest.Must(a.t, a.MakeBucket(a.ctx, name, minio.MakeBucketOptions{}))
	return name
}

func (a app) versioned(name string) string {
	a.t.Helper()
	acctest.Must(a.t, a.EnableVersioning(a.ctx, name))
	return name
}

func (a app) lockedBucket() string {
	a.t.Helper()
	// A busy MinIO sometimes has no lock for a bucket that it has just made with one.
	var err error
	for range 3 {
		name := a.name()
		acctest.Must(a.t, a.MakeBucket(a.ctx, name, minio.MakeBucketOptions{ObjectLocking: true}))
		if _, _, _, _, err = a.GetObjectLockConfig(a.ctx, name); err == nil {
			return name
		}
	}
	a.t.Fatal(err)
	return ""
}

func (a app) remove(bucket string) {
	a.t.Helper()
	acctest.Must(a.t, a.tryRemove(bucket))
}

func (a app) tryRemove(bucket string) error {
	return a.RemoveBucketWithOptions(a.ctx, bucket, minio.RemoveBucketOptions{ForceDelete: true})
}

func (a app) buckets(prefix string) []string {
	a.t.Helper()
	var found []string
	for _, bucket := range must(a.ListBuckets(a.ctx))(a.t) {
		if strings.HasPrefix(bucket.Name, prefix) {
			found = append(found, bucket.Name)
		}
	}
	return slices.Sorted(slices.Values(found))
}

func (a app) exists(bucket string) bool {
	a.t.Helper()
	return must(a.BucketExists(a.ctx, bucket))(a.t)
}

func (a app) put(bucket, key, content string) {
	a.putWith(bucket, key, content, minio.PutObjectOptions{})
}

func (a app) putWith(bucket, key, content string, options minio.PutObjectOptions) minio.UploadInfo {
	a.t.Helper()
	options.SendContentMd5 = true
	return must(a.PutObject(a.ctx, bucket, key, strings.NewReader(content), int64(len(content)), options))(a.t)
}

func (a app) putLocked(bucket, key string, mode minio.RetentionMode) {
	a.t.Helper()
	a.putWith(bucket, key, "locked", minio.PutObjectOptions{Mode: mode, RetainUntilDate: time.Now().Add(time.Hour).UTC()})
}

func (a app) delete(bucket, key string) {
	a.t.Helper()
	acctest.Must(a.t, a.RemoveObject(a.ctx, bucket, key, minio.RemoveObjectOptions{}))
}

func (a app) get(bucket, key string) string {
	a.t.Helper()
	object := must(a.GetObject(a.ctx, bucket, key, minio.GetObjectOptions{}))(a.t)
	defer object.Close()
	return string(must(io.ReadAll(object))(a.t))
}

func (a app) keys(bucket string) []string {
	a.t.Helper()
	var keys []string
	for object := range a.ListObjectsIter(a.ctx, bucket, minio.ListObjectsOptions{Recursive: true}) {
		acctest.Must(a.t, object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}

// versions has the key of each version, and "-" after that of a delete marker.
func (a app) versions(bucket string) string {
	a.t.Helper()
	var entries []string
	for version := range a.ListObjectsIter(a.ctx, bucket, minio.ListObjectsOptions{Recursive: true, WithVersions: true}) {
		acctest.Must(a.t, version.Err)
		if version.IsDeleteMarker {
			version.Key += "-"
		}
		entries = append(entries, version.Key)
	}
	return strings.Join(slices.Sorted(slices.Values(entries)), " ")
}

// settings describes a bucket's own settings in one line, and leaves out those that it lacks.
func (a app) settings(bucket string) string {
	a.t.Helper()
	parts := []string{must(a.GetBucketVersioning(a.ctx, bucket))(a.t).Status}
	if lock, mode, validity, unit, err := a.GetObjectLockConfig(a.ctx, bucket); a.isSet(err) && lock != "" {
		if parts = append(parts, "locked"); mode != nil {
			parts = append(parts, fmt.Sprint(*mode, " ", *validity, " ", *unit))
		}
	}
	if encryption, err := a.GetBucketEncryption(a.ctx, bucket); a.isSet(err) {
		parts = append(parts, encryption.Rules[0].Apply.SSEAlgorithm)
	}
	if tags, err := a.GetBucketTagging(a.ctx, bucket); a.isSet(err) {
		parts = append(parts, tags.String())
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (a app) isSet(err error) bool {
	a.t.Helper()
	if minio.ToErrorResponse(err).StatusCode != http.StatusNotFound {
		acctest.Must(a.t, err)
	}
	return err == nil
}

func (a app) policy(bucket string) string {
	a.t.Helper()
	return must(a.GetBucketPolicy(a.ctx, bucket))(a.t)
}

// setPolicy must come after a bucket's other settings, whose writes can undo it on SeaweedFS.
func (a app) setPolicy(bucket, action string) {
	a.t.Helper()
	acctest.Must(a.t, a.SetBucketPolicy(a.ctx, bucket, publicPolicy(bucket, action)))
}

func publicPolicy(bucket, action string) string {
	return fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [`+
		`{"Effect": "Allow", "Principal": "*", "Action": %q, "Resource": "arn:aws:s3:::%s/*"}]}`, action, bucket)
}

// request sends one without a signature, and returns the status and the body.
func request(t testing.TB, method, address, body string) string {
	t.Helper()
	response, err := http.DefaultClient.Do(must(http.NewRequest(method, address, strings.NewReader(body)))(t))
	acctest.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Sprint(response.StatusCode)
	}
	return strings.TrimSpace("200 " + string(must(io.ReadAll(response.Body))(t)))
}

// later returns a suite that reaches the server through a proxy whose Date header is so many days ahead.
// The provider judges the age of objects by that clock, and the server, which keeps its own, expires nothing.
func (a app) later(days int) *acctest.Suite {
	return suite.At(a.proxy(func(response *http.Response) {
		response.Header.Set("Date", time.Now().UTC().AddDate(0, 0, days).Format(http.TimeFormat))
	}))
}

// proxy returns a URL of the server at which each answer passes through a function.
func (a app) proxy(pass func(*http.Response)) string {
	address := must(url.Parse(a.url))(a.t)
	target := address.Host
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:        func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", target },
		ModifyResponse: func(response *http.Response) error { pass(response); return nil },
	})
	a.t.Cleanup(proxy.Close)
	address.Host = proxy.Listener.Addr().String()
	return address.String()
}

// client returns the provider's own, connected.
func (a app) client() *s3client.Client {
	a.t.Helper()
	c := must(s3client.New(client.NewSettings(a.url), s3client.Options{}))(a.t)
	a.t.Cleanup(c.Close)
	acctest.Must(a.t, c.Ping(a.ctx))
	return c
}

// expectRecreated demands that an apply makes again what was removed by hand. describe is empty while it is gone.
func (a app) expectRecreated(config string, remove func(), describe func() string) {
	a.t.Helper()
	workspace := a.suite.Workspace(a.t).Config(config)
	workspace.Apply()
	remove()
	expect(a.t, "after the removal", describe(), "")
	if workspace.Apply().Says("1 added, 0 changed, 0 destroyed"); describe() == "" {
		a.t.Error("it was not made again")
	}
}

// resourceBlock has a body of lines.
func resourceBlock(kind, label string, lines ...string) string {
	return fmt.Sprintf("resource \"datatier_s3_%s\" %q {\n%s\n}\n", kind, label, strings.Join(lines, "\n"))
}

func set(name, value string) string { return name + " = " + acctest.Quote(value) }
