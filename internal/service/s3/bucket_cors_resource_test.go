package s3_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/cors"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

const corsRules = `
rule {
  id              = "uploads"
  allowed_origins = ["https://shop.example.com", "https://*.example.org"]
  allowed_methods = ["PUT", "GET"]
  allowed_headers = ["*"]
  expose_headers  = ["ETag"]
  max_age         = "60m"
}

rule {
  allowed_origins = ["*"]
  allowed_methods = ["HEAD"]
  allowed_headers = []
}`

func (a app) cors(bucket string) string {
	a.t.Helper()
	var rules []string
	if config := must(a.GetBucketCors(a.ctx, bucket))(a.t); config != nil {
		for _, r := range config.CORSRules {
			slices.Sort(r.AllowedOrigin)
			slices.Sort(r.AllowedMethod)
			rules = append(rules, fmt.Sprint(r.ID, r.AllowedOrigin, r.AllowedMethod, r.AllowedHeader, r.ExposeHeader, r.MaxAgeSeconds))
		}
	}
	return strings.Join(rules, "; ")
}

func (a app) setCORS(bucket string) {
	a.t.Helper()
	rules := []cors.Rule{{AllowedOrigin: []string{"*"}, AllowedMethod: []string{"DELETE"}, MaxAgeSeconds: 90}}
	acctest.Must(a.t, a.SetBucketCors(a.ctx, bucket, cors.NewConfig(rules)))
}

func TestAccS3BucketCORS_basic(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		server.put(name, "page", "hello")
		workspace := server.suite.Workspace(t).Config(resourceBlock("bucket_cors", "test", set("bucket", name), corsRules))
		if server.isMinIO() {
			workspace.Fail("apply").Says("this server lacks CORS rules")
			expect(t, "it is in state", strings.Contains(workspace.Read("terraform.tfstate"), name), false)
			return
		}
		workspace.Apply()
		server.setCORS(name)
		workspace.Apply().Says("0 added, 1 changed")
		workspace.Settled()
		expect(t, "the rules", server.cors(name),
			"uploads[https://*.example.org https://shop.example.com] [GET PUT] [*] [ETag] 3600; [*] [HEAD] [] [] 0")
		workspace.Destroy()
		expect(t, "the rules", server.cors(name), "")
		expect(t, "the object", server.get(name, "page"), "hello")
	})
}

func TestAccS3BucketCORS_disappears(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.bucket()
	server.expectRecreated(resourceBlock("bucket_cors", "test", set("bucket", name), corsRules),
		func() { acctest.Must(t, server.SetBucketCors(server.ctx, name, nil)) },
		func() string { return server.cors(name) })
}
