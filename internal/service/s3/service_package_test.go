package s3_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	s3sandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/s3"
)

func TestAccS3_wrongEndpointKeepsState(t *testing.T) {
	t.Parallel()
	server := minIO(t)
	workspace := server.suite.Workspace(t).Config(testAccBucketConfig(server.name()))
	workspace.Apply()
	state := workspace.Read("terraform.tfstate")

	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	for address, says := range map[string]string{
		"http://key:secret@" + web.Listener.Addr().String():    "does not lead to an S3 server",
		"http://nobody:wrong-key@" + server.EndpointURL().Host: "InvalidAccessKeyId",
	} {
		workspace.Env["DATATIER_S3_URL"] = address
		workspace.Fail("apply").Says(says)
	}
	expect(t, "the state is unchanged", workspace.Read("terraform.tfstate") == state, true)
}

func TestAccS3_temporaryKeysForOneBucket(t *testing.T) {
	t.Parallel()
	server := minIO(t)
	name, other := server.bucket(), server.bucket()
	keys := must(must(credentials.NewSTSAssumeRole(server.EndpointURL().String(), credentials.STSAssumeRoleOptions{
		AccessKey: s3sandbox.AccessKey, SecretKey: s3sandbox.SecretKey,
		Policy: fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["s3:*"],
			"Resource": ["arn:aws:s3:::%[1]s", "arn:aws:s3:::%[1]s/*"]}]}`, name),
	}))(t).GetWithContext(nil))(t)

	config := fmt.Sprintf("provider \"datatier\" {\ns3 {\n%s\n}\n}\n", strings.Join([]string{
		set("username", keys.AccessKeyID), set("password", keys.SecretAccessKey), set("session_token", keys.SessionToken),
		`region = "eu-west-1"`, "path_style = true",
	}, "\n"))
	for _, bucket := range []string{name, other} {
		config += resourceBlock("object", bucket, set("bucket", bucket), `key = "page"`, `content = "hello"`)
	}
	server.suite.Workspace(t).Config(config).Fail("apply").Says("The access key needs s3:GetObject").Omits(keys.SessionToken)
	expect(t, "the objects", server.get(name, "page")+server.versions(other), "hello")
}

func TestAccS3_sweep(t *testing.T) {
	t.Parallel()
	server := connect(t, must(s3sandbox.StartMinIO(t.Context(), acctest.Sandbox(t)))(t))
	for _, name := range []string{acctest.Name(), "kept"} {
		server.put(server.versioned(server.makeBucket(name)), "page", "data")
	}
	suite.SweepAt(t, server.url)
	expect(t, "what is left", fmt.Sprint(server.buckets(""), server.versions("kept")), "[kept]page")
}

func TestValidation(t *testing.T) {
	rules := func(rules string) string { return `{"bucket": "abc", "rule": [` + rules + `]}` }
	for _, c := range []struct{ kind, config, says string }{
		{"bucket", `{"name": "Shop_1"}`, "lower-case"},
		{"bucket", `{"name": "abc", "tags": {"a": "x,y"}}`, "tag's value"},
		{"bucket", `{"name": "abc", "object_lock": true, "versioning": false}`, "needs versioning"},
		{"bucket", `{"name": "abc", "default_retention": {"mode": "compliance", "days": 1}}`, "needs object_lock = true"},
		{"bucket", `{"name": "abc", "object_lock": true, "default_retention": {"mode": "compliance"}}`, "either days or years"},
		{"bucket", `{"name": "abc", "encryption": "AES256", "kms_key_id": "k"}`, "needs encryption"},
		{"bucket_policy", `{"bucket": "abc", "policy": "[]"}`, "JSON object"},
		{"bucket_policy", `{"bucket": "abc", "policy": "{}"}`, "at least one Statement"},
		{"bucket_cors", rules(`{"allowed_origins": ["*"], "allowed_methods": ["GET"], "max_age": "1500ms"}`), "whole seconds"},
		{"bucket_lifecycle", rules(""), "rule must have"},
		{"bucket_lifecycle", rules(`{"id": "a"}`), "does nothing"},
		{"bucket_lifecycle", rules(`{"id": "a", "expire_after_days": 0}`), "between 1"},
		{"bucket_lifecycle", rules(`{"id": "a", "expire_on": "soon"}`), "not a date"},
		{"bucket_lifecycle", rules(`{"id": "a", "expire_after_days": 1}, {"id": "a", "expire_after_days": 2}`), "id of its own"},
		{"bucket_lifecycle", rules(`{"id": "a", "expire_after_days": 1, "expire_on": "2030-01-01"}`), "only one of"},
		{"bucket_lifecycle", rules(`{"id": "a", "transition_after_days": 1}`), "storage class"},
		{"bucket_lifecycle", rules(`{"id": "a", "abort_uploads_after_days": 1, "tags": {"a": "b"}}`), "cannot have tags"},
		{"object", `{"bucket": "abc", "key": "a//b"}`, "no part of a key"},
		{"object", `{"bucket": "abc", "key": ".."}`, "no part of a key"},
		{"object", `{"bucket": "abc", "key": "a", "metadata": {"Owner": "x"}}`, "lower-case"},
		{"object", `{"bucket": "abc", "key": "a", "metadata": {"datatier-mark": "x"}}`, "keeps this name"},
		{"object", `{"bucket": "abc", "key": "a", "content": "x", "content_base64": "eA=="}`, "cannot go with"},
	} {
		acctest.ExpectError(t, suite.Validate(t, "datatier_s3_"+c.kind, c.config), c.says)
	}
}
