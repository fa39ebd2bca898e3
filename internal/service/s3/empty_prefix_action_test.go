package s3_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func (a app) empty(ctx context.Context, bucket, more string) (string, error) {
	a.t.Helper()
	progress, err := a.suite.Invoke(ctx, a.t, "datatier_s3_empty_prefix", fmt.Sprintf(`{"bucket": %q, %s}`, bucket, more))
	return strings.Join(progress, "\n"), err
}

func TestAccS3EmptyPrefix_basic(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.versioned(server.bucket())
		for _, key := range []string{"tmp/1", "tmp/1", "tmp/a/2", "tmp/b c+d", "tmp2"} {
			server.put(name, key, "data")
		}
		must(server.empty(t.Context(), name, `"prefix": "tmp/a", "keep_versions": true`))(t)
		expect(t, "the versions", server.versions(name), "tmp/1 tmp/1 tmp/a/2 tmp/a/2- tmp/b c+d tmp2")

		progress := must(server.empty(t.Context(), name, `"prefix": "tmp/", "batch_size": 2`))(t)
		acctest.NewOutput(t, progress).Says(`Emptying the prefix "tmp/".* 2 objects and versions so far.*Deleted 5 objects and versions from`)
		expect(t, "the versions", server.versions(name), "tmp2")

		_, err := server.empty(t.Context(), server.name(), `"prefix": ""`)
		acctest.ExpectError(t, err, "Unable to Empty S3 Prefix", "does not exist")
	})
}

func TestAccS3EmptyPrefix_locks(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.lockedBucket()
		server.putLocked(name, "governed", minio.Governance)
		server.putLocked(name, "ledger", minio.Compliance)
		server.putWith(name, "held", "data", minio.PutObjectOptions{LegalHold: minio.LegalHoldEnabled})
		for config, says := range map[string]string{
			`"prefix": "g"`: `"governed" is locked in governance mode`,
			`"prefix": "l", "bypass_governance": true`: `"ledger" is locked in compliance mode`,
			`"prefix": "h", "bypass_governance": true`: `"held" is locked by a legal hold`,
		} {
			_, err := server.empty(t.Context(), name, config)
			acctest.ExpectError(t, err, says)
		}
		must(server.empty(t.Context(), name, `"prefix": "g", "bypass_governance": true`))(t)
		expect(t, "the versions", server.versions(name), "held ledger")
	})
}

func TestAccS3EmptyPrefix_severalPages(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.bucket()
		for i := range 25 {
			server.put(name, fmt.Sprint(i%3, "/", i), "")
		}
		progress := must(server.empty(t.Context(), name, `"prefix": "", "batch_size": 10`))(t)
		acctest.NewOutput(t, progress).Says("Deleted 25 objects and versions from")
		expect(t, "the versions", server.versions(name), "")
	})
}

func TestAccS3EmptyPrefix_keepVersionsNeedsVersioning(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		const keep = `"prefix": "tmp/", "keep_versions": true`
		name := server.bucket()
		server.put(name, "tmp/1", "data")
		expectRefusal := func() {
			t.Helper()
			_, err := server.empty(t.Context(), name, keep)
			acctest.ExpectError(t, err, "versioning is not on")
			expect(t, "the versions", server.versions(name), "tmp/1")
		}
		expectRefusal()
		acctest.Must(t, server.SuspendVersioning(server.ctx, server.versioned(name)))
		expectRefusal()
		if server.isMinIO() {
			acctest.Must(t, server.SetBucketVersioning(server.ctx, name, minio.BucketVersioningConfiguration{
				Status: minio.Enabled, ExcludedPrefixes: []minio.ExcludedPrefix{{Prefix: "t*/"}},
			}))
			expectRefusal()
		}
		must(server.empty(t.Context(), server.versioned(name), keep))(t)
		expect(t, "the versions", server.versions(name), "tmp/1 tmp/1-")
	})
}
