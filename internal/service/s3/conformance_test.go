package s3_test

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/lifecycle"
	"github.com/minio/minio-go/v7/pkg/sse"
	"github.com/minio/minio-go/v7/pkg/tags"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	s3sandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/s3"
)

// hyphenated makes a bucket's name of an identifier.
func hyphenated(identifier string) string { return strings.ReplaceAll(identifier, "_", "-") }

func conformanceService() conformance.Service {
	return conformance.Service{
		Suite:    suite,
		Workload: workload,
		Count: func(t testing.TB, prefix string) int {
			server, count := seaweedFS(t), 0
			for _, name := range server.buckets(hyphenated(prefix) + "-n") {
				count += 1 + min(len(server.policy(name)), 1)
			}
			return count
		},
		Damage: func(t testing.TB, prefix string) {
			seaweedFS(t).setPolicy(hyphenated(prefix)+"-n1", "s3:GetObjectTagging")
		},
		Reader: func(t testing.TB, _ string) string {
			address := must(url.Parse(suite.URL(t)))(t)
			address.User = url.UserPassword(s3sandbox.ReaderAccessKey, s3sandbox.ReaderSecretKey)
			return address.String()
		},
		Crowd: func(t testing.TB, prefix string, n int) {
			server := seaweedFS(t)
			for i := range n / 2 {
				server.setPolicy(server.makeBucket(fmt.Sprint(hyphenated(prefix), "-other-", i)), "s3:GetObject")
			}
		},
		Names:      nameCases,
		NoListing:  "S3 has no request for the policies of several buckets",
		Data:       []conformance.DataCase{bucketData(), objectData(), lifecycleData()},
		Unrelated:  unrelatedToData(),
		Unreleased: true,
		NoAccounts: "each server has an API of its own for users and keys",
		Secrets:    []conformance.SecretCase{{Type: "datatier_s3_object", Attribute: "content_wo", Start: failingObjectWrite}},
		Exports:    map[string]func(*testing.T) conformance.ExportCase{"buckets": exportCase},
		Model:      s3Model,
	}
}

func TestAccS3_conformance(t *testing.T) { conformanceService().Run(t) }

func BenchmarkWorkload(b *testing.B) { conformanceService().Benchmark(b) }

func workload(t testing.TB, prefix string, n int) string {
	seaweedFS(t).removeAfterwards(hyphenated(prefix))
	return fmt.Sprintf(`
resource "datatier_s3_bucket" "workload" {
  count  = %[2]d
  server = local.server
  name   = "%[1]s-n${count.index}"
}

resource "datatier_s3_bucket_policy" "workload" {
  count  = %[2]d
  server = local.server
  bucket = "%[1]s-n${count.index}"
  policy = %[3]q

  depends_on = [datatier_s3_bucket.workload]
}
`, hyphenated(prefix), n/2, publicPolicy(hyphenated(prefix)+"-n${count.index}", "s3:GetObject"))
}

func nameCases(t *testing.T) []conformance.NameCase {
	server := seaweedFS(t)
	parent := server.bucket()
	return []conformance.NameCase{
		{
			Type: "datatier_s3_bucket", Attribute: "name", Pieces: []string{"a", "7", "0", "null", ".", "-", "--", "_", "B", "/"},
			ID: func(name string) []string { return []string{name} }, OnServer: func() []string { return server.buckets("") },
		},
		{
			Type: "datatier_s3_object", Attribute: "key", Others: fmt.Sprintf(`{"bucket": %q, "content": "x"}`, parent),
			ID: func(key string) []string { return []string{parent, key} }, OnServer: func() []string { return server.keys(parent) },
		},
	}
}

func failingObjectWrite(t *testing.T) conformance.FailingWrite {
	server := minIO(t)
	return conformance.FailingWrite{
		Suite: server.suite,
		Config: resourceBlock("object", "test", set("bucket", server.bucket()), `key = "secret"`, "content_wo = local.password",
			"content_wo_version = 1", fmt.Sprintf("metadata = { padding = %q }", strings.Repeat("x", 3000))),
		Says:      "MetadataTooLarge",
		ServerLog: suite.Sandbox().Output,
	}
}

func exportCase(t *testing.T) conformance.ExportCase {
	server := seaweedFS(t)
	prefix, ctx := server.name(), server.ctx
	site, audit, odd := server.makeBucket(prefix+".site"), prefix+"-audit", server.makeBucket(prefix+"-odd")
	acctest.Must(t, errors.Join(
		server.MakeBucket(ctx, audit, minio.MakeBucketOptions{ObjectLocking: true}),
		server.SetObjectLockConfig(ctx, audit, new(minio.Compliance), new(uint(7)), new(minio.Years)),
		server.SetBucketEncryption(ctx, audit, sse.NewConfigurationSSES3()),
		server.SetBucketTagging(ctx, site, must(tags.MapToBucketTags(map[string]string{"team": "shop", "cost centre": "7"}))(t)),
	))
	server.setCORS(site)
	server.put(site, "index.html", "an application's")
	drafts := expiry("drafts", 30)
	drafts.Prefix = "drafts/"
	server.setLifecycle(site, drafts, lifecycle.Rule{
		ID: "uploads", Status: "Disabled", AbortIncompleteMultipartUpload: lifecycle.AbortIncompleteMultipartUpload{DaysAfterInitiation: 2},
	})
	server.setPolicy(site, "s3:GetObject")
	server.setLifecycle(odd, lifecycle.Rule{ID: "markers", Status: "Enabled", DelMarkerExpiration: lifecycle.DelMarkerExpiration{Days: 3}})

	return conformance.ExportCase{
		Prefix: prefix,
		Dump: func(testing.TB) (dump string) {
			for _, name := range server.buckets(prefix) {
				if dump += fmt.Sprintln(name, server.settings(name), server.policy(name), server.cors(name)); name != odd {
					dump += server.lifecycle(name) + "\n"
				}
			}
			return dump
		},
		Remove: func(testing.TB) {
			for _, name := range server.buckets(prefix) {
				server.remove(name)
			}
		},
		Has: []string{
			`bucket = datatier_s3_bucket\.\w+\.name`, `policy = jsonencode\(`, `prefix = "drafts/"`, `abort_uploads_after_days = 2`,
			`object_lock = true`, `-odd" }`,
		},
		LeftOut: []string{`the lifecycle of the bucket "` + odd + `": the rule "markers" has DelMarkerExpiration`},
	}
}

func TestAccS3_query(t *testing.T) {
	t.Parallel()
	start := func() app { return connect(t, must(s3sandbox.StartMinIO(t.Context(), acctest.Sandbox(t)))(t)) }
	source, target := start(), start()
	source.versioned(source.makeBucket("site"))
	source.setLifecycle("site", expiry("old", 30))
	source.setPolicy("site", "s3:GetObject")
	source.putWith("site", "config/app.json", `{ "b": 1, "a": 2 }`, minio.PutObjectOptions{UserTags: map[string]string{"a": "b"}})
	source.put("site", "config/logo", "\xff\x00")
	acctest.RoundTrip{
		Source: source.suite, Target: target.suite, Stages: [][]string{{"datatier_s3_bucket"}},
		Absent: map[string]string{"datatier_s3_bucket_cors": "MinIO lacks it"},
	}.Run(t)
	describe := func(server app) string {
		return fmt.Sprintln(server.settings("site"), server.policy("site"), server.lifecycleXML("site"),
			server.get("site", "config/app.json"), server.details("site", "config/app.json"), server.get("site", "config/logo"))
	}
	expect(t, "the copy", describe(target), describe(source))
}
