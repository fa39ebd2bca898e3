package s3_test

import (
	"fmt"
	"testing"

	"github.com/minio/minio-go/v7/pkg/tags"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

// The states have the attributes that the providers document, and were not written by them.
func TestAccS3_moves(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.versioned(server.bucket())
	acctest.Must(t, server.SetBucketTagging(server.ctx, name, must(tags.MapToBucketTags(map[string]string{"team": "shop"}))(t)))
	server.setLifecycle(name, expiry("old", 30))
	server.setCORS(name)
	server.setPolicy(name, "s3:GetObject")
	server.put(name, "site/page", "hello")
	config := testAccBucketConfig(name, "force_destroy = true", "versioning = true", `tags = { team = "shop" }`) +
		resourceBlock("bucket_policy", "test", ofTestBucket, set("policy", publicPolicy(name, "s3:GetObject"))) +
		resourceBlock("bucket_lifecycle", "test", ofTestBucket, rule("old", "expire_after_days = 30")) +
		resourceBlock("bucket_cors", "test", ofTestBucket, "rule {", `allowed_origins = ["*"]`, `allowed_methods = ["DELETE"]`,
			`max_age = "90s"`, "}") +
		resourceBlock("object", "test", ofTestBucket, `key = "site/page"`, `content_base64 = base64encode("hello")`)

	moved := func(from, to, attributes string) acctest.Moved {
		return acctest.Moved{From: from + ".old", To: "datatier_s3_" + to + ".test", Attributes: fmt.Sprintf(`{"id": %q, %s}`, name, attributes)}
	}
	bucket := fmt.Sprintf(`"bucket": %q`, name)
	policy := fmt.Sprintf(`%s, "policy": %q`, bucket, publicPolicy(name, "s3:GetObject"))
	suite.Move(t, "hashicorp/aws", config,
		moved("aws_s3_bucket", "bucket", bucket+`, "force_destroy": true, "policy": "", "versioning": [{"enabled": true}]`),
		moved("aws_s3_bucket_policy", "bucket_policy", policy),
		moved("aws_s3_bucket_lifecycle_configuration", "bucket_lifecycle", bucket+`, "rule": [{"id": "old", "expiration": [{"days": 30}]}]`),
		moved("aws_s3_bucket_cors_configuration", "bucket_cors", bucket+`, "cors_rule": [{"allowed_origins": ["*"]}]`),
		moved("aws_s3_object", "object", bucket+`, "key": "/site//page", "content": null, "content_base64": "aGVsbG8="`))
	suite.MoveWorkspace(t, cli.Terraform, "aminueza/minio", config,
		moved("minio_s3_bucket", "bucket", bucket+`, "force_destroy": true, "acl": "private", "object_locking": false`),
		moved("minio_s3_bucket_policy", "bucket_policy", policy),
		moved("minio_ilm_policy", "bucket_lifecycle", bucket+`, "rule": [{"id": "old", "expiration": "30d"}]`),
		moved("minio_s3_bucket_cors", "bucket_cors", bucket+`, "cors_rule": [{"allowed_origins": ["*"]}]`),
		moved("minio_s3_object", "object", fmt.Sprintf(`"bucket_name": %q, "object_name": "site/page", "content_base64": "aGVsbG8="`, name)),
	).Apply().Says("0 added, 0 changed, 0 destroyed")
	expect(t, "the versions", server.versions(name), "site/page")

	suite.MoveWorkspace(t, cli.Terraform, "hashicorp/aws", testAccBucketConfig(name), moved("aws_s3_bucket_versioning", "bucket", bucket)).
		Fail("plan").Says("That setting is an argument of datatier_s3_bucket")
}
