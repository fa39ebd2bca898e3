package s3_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	s3client "github.com/datatier/terraform-provider-datatier/internal/client/s3"
)

func rule(id string, lines ...string) string {
	return fmt.Sprintf("rule {\nid = %q\n%s\n}", id, strings.Join(lines, "\n"))
}

// lifecycle has the id, the status and the days of each rule.
func (a app) lifecycle(bucket string) string {
	a.t.Helper()
	var rules []string
	if config, err := a.GetBucketLifecycle(a.ctx, bucket); a.isSet(err) {
		for _, r := range config.Rules {
			rules = append(rules, fmt.Sprint(r.ID, " ", r.Status, " ", r.Expiration.Days))
		}
	}
	return strings.Join(rules, "; ")
}

func (a app) lifecycleXML(bucket string) string {
	a.t.Helper()
	if config, err := a.GetBucketLifecycle(a.ctx, bucket); a.isSet(err) {
		return string(must(xml.Marshal(config.Rules))(a.t))
	}
	return ""
}

func (a app) setLifecycle(bucket string, rules ...lifecycle.Rule) {
	a.t.Helper()
	acctest.Must(a.t, a.SetBucketLifecycle(a.ctx, bucket, &lifecycle.Configuration{Rules: rules}))
}

func expiry(id string, days lifecycle.ExpirationDays) lifecycle.Rule {
	return lifecycle.Rule{ID: id, Status: "Enabled", Expiration: lifecycle.Expiration{Days: days}}
}

func TestAccS3BucketLifecycle_basic(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.versioned(server.bucket())
		config := resourceBlock("bucket_lifecycle", "test", set("bucket", name),
			rule("drafts", `prefix = "drafts/"`, "expire_after_days = 30", "noncurrent_expire_after_days = 7"),
			rule("all", "enabled = false", `prefix = ""`, `expire_on = "2099-01-31"`),
			rule("big", `prefix = "v/"`, `tags = { b = "2", a = "" }`, "size_greater_than = 5", "size_less_than = 9", "expire_after_days = 1"),
			rule("tagged", `tags = { a = "1" }`, "noncurrent_expire_after_days = 2", "noncurrent_versions_kept = 3"),
			rule("markers", "size_less_than = 4", "expire_delete_markers = true"))
		workspace := server.suite.Workspace(t).Config(config)
		workspace.Apply()
		workspace.Settled()
		written := server.lifecycleXML(name)
		acctest.NewOutput(t, written).Says(`<Days>30</Days>.*<Prefix>drafts/</Prefix>.*<NoncurrentDays>7<`, `2099-01-31T00:00:00Z.*Disabled`,
			`<And><Prefix>v/</Prefix><Tag><Key>a</Key></Tag><Tag><Key>b</Key><Value>2</Value></Tag><ObjectSizeLessThan>9<.*GreaterThan>5<`,
			`<Filter><Tag><Key>a</Key><Value>1</Value></Tag></Filter>.*<NewerNoncurrentVersions>3<`,
			`<ExpiredObjectDeleteMarker>true<.*<Filter><ObjectSizeLessThan>4<`)

		// What the resource cannot express is drift too.
		edited := must(server.GetBucketLifecycle(server.ctx, name))(t).Rules
		edited[0].DelMarkerExpiration.Days = 3
		server.setLifecycle(name, edited...)
		workspace.Apply().Says(`has DelMarkerExpiration/Days = 3`, "0 added, 1 changed")
		expect(t, "the rules", server.lifecycleXML(name), written)
		workspace.Destroy()
		expect(t, "the rules", server.lifecycle(name), "")
		expect(t, "the bucket exists", server.exists(name), true)
	})
}

func TestAccS3BucketLifecycle_disappears(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.bucket()
	server.expectRecreated(resourceBlock("bucket_lifecycle", "test", set("bucket", name), rule("old", "expire_after_days = 30")),
		func() { server.setLifecycle(name) }, func() string { return server.lifecycle(name) })
}

func TestAccS3BucketLifecycle_shorterExpiryNeedsConsent(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		server.put(name, "logs/1", "data")
		server.put(name, "logs/2", "data")
		server.put(name, "kept", "data")
		server.setLifecycle(name, expiry("old", 90))
		workspace := server.later(40).Workspace(t)
		shorten := func(flag string) *acctest.Workspace {
			return workspace.Config(resourceBlock("bucket_lifecycle", "test", set("bucket", name), "adopt_existing = true", flag,
				rule("old", "expire_after_days = 60"), rule("logs", `prefix = "logs/"`, "expire_after_days = 30")))
		}
		shorten("").Fail("apply").Says(`would discard at least 2 objects or old versions, such as "logs/1" \(id = "logs"\)`).
			Omits(`"kept"`)
		expect(t, "the rules", server.lifecycle(name), "old Enabled 90")
		shorten("allow_data_loss = true").Apply().Says("S3 Data Will Be Discarded")
		expect(t, "the rules", server.lifecycle(name), "old Enabled 60; logs Enabled 30")
	})
}

func TestAccS3BucketLifecycle_partThatTheServerLacksChangesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		server.setLifecycle(name, expiry("old", 90))
		wanted, says := s3client.Rule{ID: "new", Enabled: true, ExpireDays: 60}, "this server lacks lifecycle rules, or a part"
		if server.isMinIO() {
			only := s3client.Lifecycle{Bucket: name, Rules: []s3client.Rule{{ID: "uploads", Enabled: true, AbortUploadsDays: 2}}}
			acctest.ExpectError(t, server.client().SetLifecycle(server.ctx, only), `lacks abort_uploads_after_days.*"uploads"`)
			wanted.AbortUploadsDays, says = 2, `accepts the abort of unfinished uploads of the rule "new" but does not keep it`
		} else {
			wanted.Transition = s3client.Transition{Days: 30, StorageClass: "GLACIER"}
		}
		acctest.ExpectError(t, server.client().SetLifecycle(server.ctx, s3client.Lifecycle{Bucket: name, Rules: []s3client.Rule{wanted}}), says)
		expect(t, "the rules", server.lifecycle(name), "old Enabled 90")
	})
}

const storedExpiry = `such as "page": SeaweedFS has stored the expiry of the present rule "old"`

func TestAccS3BucketLifecycle_storedExpiryCountsOnlyIfTheBucketStays(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.name()
	bucket := testAccBucketConfig(name, "force_destroy = true")
	workspace := server.suite.Workspace(t).Config(bucket +
		resourceBlock("bucket_lifecycle", "test", ofTestBucket, rule("old", "expire_after_days = 90")))
	workspace.Apply()
	server.put(name, "page", "data")
	workspace.Succeed("plan", "-destroy").Says("2 to destroy").Omits("Warning: S3")
	workspace.Config(bucket).Fail("plan").Says(storedExpiry, "allow_data_loss")

	lifecycle := resourceBlock("bucket_lifecycle", "test", ofTestBucket, rule("old", "expire_after_days = 90"))
	workspace.Config(testAccBucketConfig(name, "skip_destroy = true") + lifecycle).Apply()
	workspace.Fail("plan", "-destroy").Says(storedExpiry, "this plan removes the bucket lifecycle")
	workspace.Config(bucket + lifecycle).Apply()
	workspace.Config("").Apply().Says("2 destroyed").Omits("Warning: S3")
}

func TestAccS3BucketLifecycle_storedExpiryOfWhichObjects(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name, c := server.bucket(), server.client()
	server.setLifecycle(name, expiry("old", 90))
	stillExpiring := func(prefix string, days int64) (keys string) {
		rules := []s3client.Rule{{ID: "new", Enabled: true, Filter: s3client.Filter{Prefix: prefix}, ExpireDays: days}}
		for _, e := range must(c.FindExpiring(server.ctx, s3client.Lifecycle{Bucket: name, Rules: rules}))(t) {
			keys += e.Example
		}
		return keys
	}
	expect(t, "in an empty bucket", stillExpiring("", 91), "")
	server.put(name, "logs/1", "data")
	server.put(server.versioned(name), "a-version", "data")
	expect(t, "with more days", stillExpiring("", 91), "logs/1")
	expect(t, "with fewer days", stillExpiring("", 89), "")
	expect(t, "with a prefix that covers it", stillExpiring("logs/", 90), "")
	expect(t, "with another prefix", stillExpiring("tmp/", 90), "logs/1")
}

// SeaweedFS shows the expiries that are really at work once a bucket's document has gone with the bucket.
func TestAccS3BucketLifecycle_disabledRuleStopsWorking(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.bucket()
	server.put(name, "page", "data")
	server.setLifecycle(name, expiry("old", 90))
	workspace := server.suite.Workspace(t)
	apply := func(lines ...string) *acctest.Workspace {
		return workspace.Config(resourceBlock("bucket_lifecycle", "test", set("bucket", name), "adopt_existing = true", rule("old", lines...)))
	}
	apply("expire_after_days = 90").Apply()
	workspace.Config(fmt.Sprintf("provider \"datatier\" {\ns3 { force_destroy = [%q] }\n}\n", name)).
		Succeed("plan").Says("1 to destroy").Omits("Warning: S3")
	workspace.Config("").Fail("plan").Says(storedExpiry)
	apply("expire_after_days = 99999").Fail("plan").Says("which SeaweedFS may take for fewer")
	apply("enabled = false", "expire_after_days = 90").Fail("plan").Says(storedExpiry, "upload them again")
	workspace.Config(strings.Replace(workspace.Read("main.tf"), "adopt_existing", "allow_data_loss", 1)).Apply().Says(storedExpiry)
	server.remove(name)
	expect(t, "the expiries at work", server.lifecycle(server.makeBucket(name)), "")
}

func TestAccS3BucketLifecycle_versionsGetNoTimeToLive(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	c := server.client()
	rules := func(bucket string, days int64) s3client.Lifecycle {
		return s3client.Lifecycle{Bucket: bucket, Rules: []s3client.Rule{{ID: "old", Enabled: true, ExpireDays: days}}}
	}
	for want, change := range map[string]func(bucket string) error{
		"old Enabled 90": func(bucket string) error { return c.SetVersioning(server.ctx, bucket, true) },
		"old Enabled 99": func(bucket string) error { return c.SetLifecycle(server.ctx, rules(server.versioned(bucket), 99)) },
	} {
		name := server.bucket()
		server.setLifecycle(name, expiry("old", 90))
		acctest.Must(t, change(name))
		expect(t, "the rules", server.lifecycle(name), want)
		server.remove(name)
		expect(t, "the expiries at work", server.lifecycle(server.makeBucket(name)), "")
	}
}
