package s3_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/tags"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	s3client "github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/service/s3"
)

const bucketAddress = "datatier_s3_bucket.test"

func testAccBucketConfig(name string, lines ...string) string {
	return resourceBlock("bucket", "test", append(lines, set("name", name))...)
}

func testAccCheckBucketDestroy(server app) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_s3_bucket", func(attributes acctest.Attributes) error {
		_, err := s3.FindBucketByName(server.ctx, server.client(), attributes["name"])
		return err
	})
}

func TestAccS3Bucket_basic(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.name()
		resource.Test(t, server.suite.TestCase(t, testAccCheckBucketDestroy(server),
			resource.TestStep{Config: testAccBucketConfig(name), Check: acctest.Check(bucketAddress, func(acctest.Attributes) error {
				expect(t, "the settings", server.settings(name), "")
				return nil
			})},
			acctest.IdentityImportStep(bucketAddress),
		))
	})
}

func TestAccS3Bucket_disappears(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.name()
		workspace := server.suite.Workspace(t).Config(testAccBucketConfig(name) +
			resourceBlock("bucket_policy", "test", ofTestBucket, set("policy", publicPolicy(name, "s3:GetObject"))) +
			resourceBlock("bucket_lifecycle", "test", ofTestBucket, rule("old", "expire_after_days = 30")) +
			resourceBlock("object", "test", ofTestBucket, `key = "robots.txt"`, `content = "none"`))
		workspace.Apply()
		server.remove(name)
		workspace.Apply().Says("4 added, 0 changed, 0 destroyed")
		expect(t, "a public read", request(t, "GET", server.EndpointURL().JoinPath(name, "robots.txt").String(), ""), "200 none")
		workspace.Destroy()
		expect(t, "the bucket exists", server.exists(name), false)
	})
}

const ofTestBucket = "bucket = datatier_s3_bucket.test.name"

func TestAccS3Bucket_settings(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		plain, locked := server.name(), server.name()
		workspace := server.suite.Workspace(t)
		apply := func(plainLines, retention, wantPlain, wantLocked string) {
			t.Helper()
			workspace.Config(testAccBucketConfig(plain, plainLines) +
				resourceBlock("bucket", "locked", set("name", locked), "object_lock = true", retention)).Apply().Says(" 0 destroyed")
			expect(t, "the plain bucket", server.settings(plain), wantPlain)
			expect(t, "the locked bucket", server.settings(locked), wantLocked)
		}
		const declared = "versioning = true\ntags = { team = \"shop\", empty = \"\", odd = \"a+b =c/d\" }"
		const retention = "default_retention {\nmode = \"GOVERNANCE\"\ndays = 2\n}"
		const tagged = "Enabled empty=&odd=a%2Bb+%3Dc%2Fd&team=shop"
		apply(declared, retention, tagged, "Enabled locked GOVERNANCE 2 DAYS")
		workspace.Settled()

		imported := server.suite.Workspace(t).Config(workspace.Read("main.tf") +
			acctest.ImportBlock(bucketAddress, plain) + acctest.ImportBlock("datatier_s3_bucket.locked", locked))
		imported.Succeed("plan").Says("2 to import, 0 to add, 0 to change")

		acctest.Must(t, server.SuspendVersioning(server.ctx, plain))
		acctest.Must(t, server.RemoveBucketTagging(server.ctx, plain))
		acctest.Must(t, server.SetObjectLockConfig(server.ctx, locked, nil, nil, nil))
		apply(declared, strings.Replace(retention, "days", "years", 1), tagged, "Enabled locked GOVERNANCE 2 YEARS")
		apply("versioning = false", "", "Suspended", "Enabled locked")

		// What is no longer declared is left alone.
		server.versioned(plain)
		acctest.Must(t, server.SetBucketTagging(server.ctx, plain, must(tags.MapToBucketTags(map[string]string{"by": "hand"}))(t)))
		apply("", "", "Enabled by=hand", "Enabled locked")

		workspace.Config(testAccBucketConfig(plain)+resourceBlock("bucket", "locked", set("name", locked), "object_lock = false")).
			Fail("plan").Says("object lock cannot be turned off", "Keep object_lock = true")
	})
}

func TestAccS3Bucket_encryption(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		workspace := server.suite.Workspace(t).Config(testAccBucketConfig(name, "adopt_existing = true", `encryption = "AES256"`))
		if server.isMinIO() {
			workspace.Fail("apply").Says("this server lacks encryption")
			return
		}
		workspace.Apply()
		expect(t, "the settings", server.settings(name), "AES256")
		workspace.Config(testAccBucketConfig(name, `encryption = "none"`)).Apply()
		expect(t, "the settings", server.settings(name), "")
	})
}

func TestAccS3Bucket_lockIsAddedInPlaceOrNotAtAll(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		server.put(name, "invoice", "data")
		workspace := server.suite.Workspace(t)
		workspace.Config(testAccBucketConfig(name, "adopt_existing = true", "object_lock = true")).
			Fail("plan").Says("Set versioning = true too")

		workspace.Config(testAccBucketConfig(name, "object_lock = true", "versioning = true") + acctest.ImportBlock(bucketAddress, name))
		if server.isMinIO() {
			workspace.Fail("apply").Says("cannot turn on object lock for a bucket that exists", "0 to destroy")
		} else {
			workspace.Apply().Says("1 changed, 0 destroyed")
			expect(t, "the settings", server.settings(name), "Enabled locked")
		}
		expect(t, "the object", server.get(name, "invoice"), "data")
	})
}

func TestAccS3Bucket_guard(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		full, history, markers, governed := server.bucket(), server.versioned(server.bucket()), server.versioned(server.bucket()),
			server.lockedBucket()
		config := func(buckets ...string) (config string) {
			for _, name := range buckets {
				config += resourceBlock("bucket", name, set("name", name), "adopt_existing = true")
			}
			return config
		}
		workspace := server.suite.Workspace(t)
		workspace.Config(config(full, history, markers, governed) +
			resourceBlock("object", "test", "bucket = datatier_s3_bucket."+full+".name", `key = "managed"`)).Apply()

		server.put(full, "upload", "data")
		server.put(history, "draft", "data")
		server.delete(history, "draft")
		marked := server.putWith(markers, "gone", "data", minio.PutObjectOptions{})
		server.delete(markers, "gone")
		acctest.Must(t, server.RemoveObject(server.ctx, markers, "gone", minio.RemoveObjectOptions{VersionID: marked.VersionID}))
		expect(t, "the versions", server.versions(markers), "gone-")
		server.putLocked(governed, "audit", minio.Governance)

		workspace.Config("").Fail("apply").Says(`at least one old version, of "draft"`, `at least one object, "audit"`).
			Says(`it holds at least one object, "upload"`, fmt.Sprintf(`force_destroy = \["%s"\]`, history)).Omits("Destroying")
		expect(t, "the objects", server.versions(full), "managed upload")
		expect(t, "the object", server.get(full, "upload"), "data")
		expect(t, "the old version", server.versions(history), "draft draft-")

		provider := fmt.Sprintf("provider \"datatier\" {\ns3 { force_destroy = [%q, %q, %q] }\n}\n", full, history, governed)
		workspace.Config(provider + config(full, governed) + resourceBlock("bucket", history, set("name", history+"-renamed"))).
			Fail("plan").Says("changing name replaces it")
		server.put(full, "managed", "overwritten")
		workspace.Config(provider).Apply().Says("5 destroyed")
		for _, name := range []string{full, history, markers, governed} {
			expect(t, name+" exists", server.exists(name), false)
		}
	})
}

func TestAccS3Bucket_guardSeesAnObjectThatNoListingHas(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name, c := server.bucket(), server.client()
	server.put(name, "a/p", "hidden")
	server.put(name, "a/p/q", "data")
	server.delete(name, "a/p/q")
	expect(t, "the listing", server.versions(name), "")
	acctest.ExpectError(t, c.DeleteBucket(server.ctx, name), `it holds the object "a/p"`)
	expect(t, "the object", server.get(name, "a/p"), "hidden")
}

func TestAccS3Bucket_complianceLockFailsTheDestroy(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.lockedBucket()
		workspace := server.suite.Workspace(t).Config(testAccBucketConfig(name, "adopt_existing = true", "force_destroy = true"))
		workspace.Apply()
		server.put(name, "another", "data")
		server.putLocked(name, "ledger", minio.Compliance)
		workspace.Fail("destroy").Says(`of "ledger" is locked in compliance mode until`)
		expect(t, "the versions", server.versions(name), "another ledger")
		expect(t, "it is in state", strings.Contains(workspace.Read("terraform.tfstate"), name), true)
	})
}

func TestAccS3Bucket_parallelWritesLoseNoSetting(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		const count = "count = 20"
		prefix := server.name()
		name := `"` + prefix + `-${count.index}"`
		child := func(kind, body string) string {
			return resourceBlock(kind, "test", count, "bucket = "+name, "depends_on = [datatier_s3_bucket.test]", body)
		}
		workspace := server.suite.Workspace(t).Config(
			resourceBlock("bucket", "test", count, "name = "+name, "versioning = true", `tags = { team = "shop" }`) +
				child("bucket_policy", fmt.Sprintf("policy = replace(%q, \"NAME\", %s)", publicPolicy("NAME", "s3:GetObject"), name)) +
				child("bucket_lifecycle", rule("old", "expire_after_days = 30")))
		workspace.Apply("-parallelism=50")
		expect(t, "buckets", len(server.buckets(prefix)), 20)
		for _, bucket := range server.buckets(prefix) {
			expect(t, "the settings", server.settings(bucket), "Enabled team=shop")
			expect(t, "it has the policy", strings.Contains(server.policy(bucket), "s3:GetObject"), true)
			expect(t, "the lifecycle", server.lifecycle(bucket), "old Enabled 30")
		}
		workspace.Settled("-parallelism=50")
	})
}

func TestAccS3Bucket_planLooksAtEveryObject(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		plain, locked, c := server.bucket(), server.lockedBucket(), server.client()
		for i := range 105 {
			acctest.Must(t, c.CreateObject(server.ctx, s3client.Object{Bucket: plain, Key: fmt.Sprint(i)}))
			server.put(locked, fmt.Sprint(i), "")
		}
		ours := must(c.FindRemainder(server.ctx, plain))(t)
		expect(t, "only its own objects are there", ours.Key != "" && !ours.Foreign, true)
		acctest.Must(t, c.CheckUnlocked(server.ctx, locked, true))

		workspace := server.suite.Workspace(t).Config(testAccBucketConfig(plain, "adopt_existing = true") +
			resourceBlock("bucket", "locked", set("name", locked), "adopt_existing = true", "force_destroy = true"))
		workspace.Apply()
		server.put(plain, "upload", "data")
		server.putLocked(locked, "ledger", minio.Compliance)
		workspace.Fail("plan", "-destroy").Says(`it holds at least one object, "upload"`, `"ledger" is locked in compliance`)
	})
}

func TestAccS3Bucket_ownObjectFromBeforeVersioningWouldBeLeft(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name, c := server.bucket(), server.client()
		acctest.Must(t, c.CreateObject(server.ctx, s3client.Object{Bucket: name, Key: "a", Content: []byte("ours")}))
		expect(t, "it is foreign", must(c.FindRemainder(server.ctx, server.versioned(name)))(t).Foreign, true)
		server.delete(name, "a")
		expect(t, "the versions", server.versions(name), "a a-")
	})
}

func TestAccS3Bucket_guardNeedsOnlyToListTheBucket(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.bucket()
	workspace := server.suite.Workspace(t).Config(testAccBucketConfig(name, "adopt_existing = true"))
	workspace.Apply()
	server.put(name, "upload", "data")
	acctest.Must(t, server.SetBucketPolicy(server.ctx, name, strings.Replace(publicPolicy(name, "s3:GetObject"), "Allow", "Deny", 1)))
	_, err := server.StatObject(server.ctx, name, "upload", minio.StatObjectOptions{})
	expect(t, "the answer to a read", minio.ToErrorResponse(err).Code, "AccessDenied")
	workspace.Fail("plan", "-destroy").Says(`it holds at least one object, "upload"`)
}
