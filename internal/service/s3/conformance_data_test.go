package s3_test

import (
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

const instanceBucket = `replace("<name>", "_", "-")`

// dataServer gives each instance's bucket an object of four bytes, with a tag and two older versions.
func dataServer(server app) conformance.DataServer {
	return conformance.DataServer{
		Fill: func(i conformance.Instance) {
			server.removeAfterwards(hyphenated(i.Name))
			for range 3 {
				server.putWith(hyphenated(i.Name), "logs/1", "data", minio.PutObjectOptions{UserTags: map[string]string{"kind": "log"}})
			}
		},
		Describe: func(i conformance.Instance) string { return server.versions(hyphenated(i.Name)) },
	}
}

func bucketData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_s3_bucket", Arguments: "name = " + instanceBucket + "\nversioning = true", Guarded: true,
		Start: func(t *testing.T) conformance.DataServer { return dataServer(seaweedFS(t)) },
		Edits: []conformance.Edit{
			{Attribute: "name", From: instanceBucket, To: `"renamed"`, Outcome: conformance.Guarded},
			{Attribute: "versioning", From: "true", To: "false", Outcome: conformance.Harmless},
			{Attribute: "object_lock", To: "true", Outcome: conformance.Harmless},
			{Attribute: "encryption", To: `"AES256"`, Outcome: conformance.Harmless},
		},
	}
}

// objectData has an application overwrite each object.
func objectData() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_s3_object", Guarded: true,
		Arguments: "bucket = " + instanceBucket + "\nkey = \"page\"\ncontent = \"seed\"\nignore_content_drift = true",
		Start: func(t *testing.T) conformance.DataServer {
			server := minIO(t)
			return conformance.DataServer{
				Suite:    server.suite,
				Prepare:  func(i conformance.Instance) { server.removeAfterwards(server.makeBucket(hyphenated(i.Name))) },
				Fill:     func(i conformance.Instance) { server.put(hyphenated(i.Name), "page", "theirs") },
				Describe: func(i conformance.Instance) string { return server.get(hyphenated(i.Name), "page") },
			}
		},
		Edits: []conformance.Edit{
			{Attribute: "bucket", From: instanceBucket, To: `"renamed"`, Outcome: conformance.Guarded},
			{Attribute: "key", From: `"page"`, To: `"renamed"`, Outcome: conformance.Guarded},
		},
	}
}

// lifecycleData looks at the objects as if they were 100 days old.
func lifecycleData() conformance.DataCase {
	edit := func(outcome conformance.Outcome, name, from, to string, with ...string) conformance.Edit {
		return conformance.Edit{Attribute: "rule." + name, From: from, To: to, With: rule("r", with...), Outcome: outcome}
	}
	const soon, discards, harmless = "expire_after_days = 30", conformance.Discards, conformance.Harmless
	date := func(days int) string { return time.Now().AddDate(0, 0, days).Format(`"2006-01-02"`) }
	return conformance.DataCase{
		Type: "datatier_s3_bucket_lifecycle", Arguments: "bucket = " + instanceBucket + "\n" + rule("r", soon),
		Start: func(t *testing.T) conformance.DataServer {
			server := seaweedFS(t)
			data := dataServer(server)
			data.Suite = server.later(100)
			data.Prepare = func(i conformance.Instance) { server.versioned(server.makeBucket(hyphenated(i.Name))) }
			return data
		},
		Edits: []conformance.Edit{
			{Action: conformance.Create, Attribute: "bucket", To: instanceBucket, Outcome: discards, Blames: "rule"},
			{Action: conformance.Destroy, Outcome: harmless},
			edit(discards, "expire_after_days", "365", "30"),
			edit(harmless, "expire_after_days", "365", "200"),
			edit(harmless, "expire_after_days", "60", "30"),
			edit(discards, "expire_on", date(200), date(50)),
			edit(harmless, "expire_on", date(200), date(150)),
			edit(discards, "enabled", "false", "true", soon),
			edit(discards, "prefix", `"tmp/"`, `"logs/"`, soon),
			edit(harmless, "prefix", `"tmp/"`, `"logs/2"`, soon),
			edit(discards, "tags", `{ kind = "tmp" }`, `{ kind = "log" }`, soon),
			edit(harmless, "tags", `{ kind = "tmp" }`, `{ kind = "draft" }`, soon),
			edit(discards, "size_greater_than", "100", "3", soon),
			edit(harmless, "size_greater_than", "100", "4", soon),
			edit(discards, "size_less_than", "2", "5", soon),
			edit(discards, "noncurrent_expire_after_days", "365", "30"),
			edit(discards, "noncurrent_versions_kept", "5", "1", "noncurrent_expire_after_days = 30"),
			edit(harmless, "noncurrent_versions_kept", "5", "2", "noncurrent_expire_after_days = 30"),
		},
	}
}

func unrelatedToData() []conformance.Unrelated {
	return []conformance.Unrelated{
		{Type: "datatier_s3_bucket", Attributes: []string{"tags"}, Reason: "they are labels"},
		{Type: "datatier_s3_bucket", Attributes: []string{"kms_key_id", "default_retention"}, Reason: "they affect only new versions"},
		{Type: "datatier_s3_bucket_policy", Attributes: []string{"bucket", "policy"}, Reason: "a policy only decides who has access"},
		{Type: "datatier_s3_bucket_cors", Attributes: []string{"bucket", "rule"}, Reason: "the rules only instruct browsers"},
		{Type: "datatier_s3_bucket_lifecycle", Attributes: []string{"rule.id"}, Reason: "it is a label"},
		{
			Type: "datatier_s3_bucket_lifecycle", Reason: "lone delete markers and unfinished uploads are not data",
			Attributes: []string{"rule.expire_delete_markers", "rule.abort_uploads_after_days"},
		},
		{
			Type: "datatier_s3_bucket_lifecycle", Reason: "a transition moves objects, and keeps them",
			Attributes: []string{
				"rule.transition_after_days", "rule.transition_storage_class",
				"rule.noncurrent_transition_after_days", "rule.noncurrent_transition_storage_class",
			},
		},
		{
			Type: "datatier_s3_object", Reason: "an object writes only the key that it declares",
			Attributes: []string{
				"content", "content_base64", "content_type", "cache_control", "content_encoding",
				"content_disposition", "content_language", "metadata", "tags",
			},
		},
	}
}
