package s3_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	s3client "github.com/datatier/terraform-provider-datatier/internal/client/s3"
)

func TestAccS3BucketPolicy_basic(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		server.put(name, "page", "hello")
		anonymous := func(method string) string {
			return request(t, method, server.EndpointURL().JoinPath(name, "page").String(), "")
		}
		config := resourceBlock("bucket_policy", "test", set("bucket", name), fmt.Sprintf(`policy = jsonencode({
			Version = "2012-10-17"
			Id      = "site"
			Statement = [
				{ Sid = "", Effect = "Allow", Principal = "*", Action = ["s3:GetObjectTagging", "s3:GetObject"], Resource = [%[1]q] },
				{
					Sid = "Uploads", Effect = "Allow", Principal = { AWS = "*" }, Action = "s3:PutObject", Resource = %[1]q
					Condition = { Bool = { "aws:SecureTransport" = true } }
				},
			]
		})`, "arn:aws:s3:::"+name+"/*"))
		workspace := server.suite.Workspace(t).Config(config)
		workspace.Apply()
		workspace.Settled()
		expect(t, "a public read", anonymous("GET"), "200 hello")
		expect(t, "a public write", anonymous("PUT"), "403")
		server.suite.Workspace(t).Config(config + acctest.ImportBlock("datatier_s3_bucket_policy.test", name)).
			Succeed("plan").Says("1 to import, 0 to add, 0 to change")

		server.setPolicy(name, "s3:*")
		workspace.Apply().Says("0 added, 1 changed")
		expect(t, "a public delete", anonymous("DELETE"), "403")
		workspace.Destroy()
		expect(t, "a public read", anonymous("GET"), "403")
		expect(t, "the object", server.get(name, "page"), "hello")
	})
}

func TestAccS3BucketPolicy_disappears(t *testing.T) {
	t.Parallel()
	server := minIO(t)
	name := server.bucket()
	server.expectRecreated(resourceBlock("bucket_policy", "test", set("bucket", name), set("policy", publicPolicy(name, "s3:GetObject"))),
		func() { acctest.Must(t, server.SetBucketPolicy(server.ctx, name, "")) },
		func() string { return server.policy(name) })
}

func TestAccS3BucketPolicy_lockout(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		policy := fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Principal": "*", "Action": "s3:*",
			"Resource": ["arn:aws:s3:::%[1]s", "arn:aws:s3:::%[1]s/*"]}]}`, name)
		if server.isMinIO() {
			c, denial := server.client(), s3client.Policy{Bucket: name, Document: policy}
			acctest.Must(t, errors.Join(c.CheckAccess(denial), c.SetPolicy(server.ctx, denial), c.DeletePolicy(server.ctx, name)))
		} else {
			server.suite.Workspace(t).Config(resourceBlock("bucket_policy", "test", set("bucket", name), set("policy", policy))).
				Fail("apply").Says("would lock the provider out", "s3:PutBucketPolicy")
		}
		expect(t, "the policy", server.policy(name), "")
	})
}

func TestAccS3BucketPolicy_notResource(t *testing.T) {
	t.Parallel()
	server := minIO(t)
	name, c := server.bucket(), server.client()
	policy := strings.Replace(publicPolicy(name+"/private", "s3:GetObject"), `"Resource"`, `"NotResource"`, 1)
	acctest.Must(t, c.SetPolicy(server.ctx, s3client.Policy{Bucket: name, Document: policy}))
	acctest.NewOutput(t, server.policy(name)).Says(`"NotResource"`)
	expect(t, "the policy", must(s3client.CanonicalPolicy(server.policy(name)))(t), must(s3client.CanonicalPolicy(policy))(t))
}

func TestAccS3BucketPolicy_requestsOfAnApplyAndADestroy(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.name()
	var requests atomic.Int64
	counted := suite.At(server.proxy(func(response *http.Response) {
		if strings.Contains(response.Request.URL.Path, name) {
			requests.Add(1)
		}
	}))
	workspace := counted.Workspace(t).Config(testAccBucketConfig(name) +
		resourceBlock("bucket_policy", "test", ofTestBucket, set("policy", publicPolicy(name, "s3:GetObject"))))
	workspace.Apply()
	expect(t, "the requests of an apply", requests.Swap(0), 9)
	workspace.Destroy("-refresh=false")
	expect(t, "the requests of a destroy", requests.Load(), 8)
}
