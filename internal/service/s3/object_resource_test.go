package s3_test

import (
	"crypto/md5"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	s3client "github.com/datatier/terraform-provider-datatier/internal/client/s3"
)

// details describes an object's headers, metadata and tags.
func (a app) details(bucket, key string) string {
	a.t.Helper()
	info := must(a.StatObject(a.ctx, bucket, key, minio.StatObjectOptions{}))(a.t)
	delete(info.UserMetadata, http.CanonicalHeaderKey(s3client.MarkName))
	parts := []string{fmt.Sprint(info.UserMetadata)}
	for _, name := range []string{"Content-Type", "Cache-Control", "Content-Encoding", "Content-Disposition", "Content-Language"} {
		parts = append(parts, info.Headers.Get(name))
	}
	parts = append(parts, must(a.GetObjectTagging(a.ctx, bucket, key, minio.GetObjectTaggingOptions{}))(a.t).String())
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func TestAccS3Object_basic(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name := server.versioned(server.bucket())
		config := func(tags string) string {
			object := func(key string, lines ...string) string {
				return resourceBlock("object", key, append(lines, set("bucket", name), set("key", "site/"+key))...)
			}
			return object("empty") + object("binary", `content_base64 = "/wAB"`, `content_encoding = "gzip"`) +
				object("page", `content = "{ \"b\": 1 }"`, `content_type = "application/json"`, `cache_control = "max-age=60"`,
					`content_disposition = "inline"`, `content_language = "de"`, `metadata = { expires = "never" }`, tags)
		}
		const tags, details = `tags = { team = "a b" }`, "map[Expires:never] application/json max-age=60 inline de"
		workspace := server.suite.Workspace(t).Config(config(tags))
		workspace.Apply()
		expect(t, "the binary object", server.get(name, "site/binary"), "\xff\x00\x01")
		expect(t, "the details", server.details(name, "site/page"), details+" team=a+b")

		imports := config(tags)
		for _, key := range []string{"empty", "binary", "page"} {
			imports += acctest.ImportBlock("datatier_s3_object."+key, name+",site/"+key)
		}
		server.suite.Workspace(t).Config(imports).Succeed("plan").Says("3 to import, 0 to add, 0 to change")

		// New tags need no new version.
		server.put(name, "site/empty", "by hand")
		server.put(name, "site/binary", "by hand")
		workspace.Config(config("")).Apply().Says("0 added, 3 changed")
		workspace.Settled()
		expect(t, "the repaired objects", server.get(name, "site/empty")+server.get(name, "site/binary"), "\xff\x00\x01")
		expect(t, "the details", server.details(name, "site/page"), details)
		workspace.Destroy()
		expect(t, "the versions", server.versions(name),
			"site/binary site/binary site/binary site/binary- site/empty site/empty site/empty site/empty- site/page site/page-")
	})
}

func TestAccS3Object_disappears(t *testing.T) {
	t.Parallel()
	server := seaweedFS(t)
	name := server.bucket()
	server.expectRecreated(resourceBlock("object", "test", set("bucket", name), `key = "page"`),
		func() { server.delete(name, "page") }, func() string { return server.versions(name) })
}

func TestAccS3Object_contentThatStaysOutOfState(t *testing.T) {
	t.Parallel()
	server := minIO(t)
	name := server.bucket()
	workspace := server.suite.Workspace(t)
	apply := func(secret, cacheControl string, version int) acctest.Output {
		shared := set("bucket", name) + "\n" + set("cache_control", cacheControl)
		return workspace.Config(
			resourceBlock("object", "secret", shared, `key = "secret"`, set("content_wo", secret), fmt.Sprint("content_wo_version = ", version)) +
				resourceBlock("object", "seed", shared, `key = "seed"`, `content = "first"`, "ignore_content_drift = true")).Apply()
	}
	apply("first-secret", "no-cache", 1)
	state := acctest.NewOutput(t, workspace.Read("terraform.tfstate"))
	state.Omits("first-secret", fmt.Sprintf("%x", md5.Sum([]byte("first-secret"))))

	server.put(name, "seed", "theirs")
	apply("second-secret", "no-store", 1)
	expect(t, "the content", server.get(name, "secret")+" "+server.get(name, "seed"), "first-secret theirs")
	expect(t, "the details", server.details(name, "secret"), "map[] application/octet-stream no-store")

	server.putWith(name, "secret", "by hand", minio.PutObjectOptions{CacheControl: "no-store"})
	apply("third-secret", "no-store", 1).Says("1 changed")
	expect(t, "the content", server.get(name, "secret"), "third-secret")
	apply("fourth-secret", "no-store", 2)
	expect(t, "the content", server.get(name, "secret"), "fourth-secret")
}

func TestAccS3Object_takeoverKeepsContentUnlessAsked(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		const ignore, seed = "ignore_content_drift = true", `content = "seed"`
		name, workspace := server.bucket(), server.suite.Workspace(t)
		keys := []string{"adopted", "adopted-bare", "adopted-seed", "imported", "imported-bare", "imported-seed"}
		for _, key := range keys {
			server.put(name, key, "theirs")
		}
		configure := func(plain, bare, seeded string) *acctest.Workspace {
			var config string
			for i, key := range keys {
				lines := []string{plain, ignore + "\n" + bare, ignore + "\n" + seeded}[i%3]
				if strings.HasPrefix(key, "adopted") {
					lines += "\nadopt_existing = true"
				} else {
					config += acctest.ImportBlock("datatier_s3_object."+key, name+","+key)
				}
				config += resourceBlock("object", key, set("bucket", name), set("key", key), lines)
			}
			return workspace.Config(config)
		}
		expectContents := func(want string) {
			t.Helper()
			for i, key := range keys {
				expect(t, key, server.get(name, key), strings.Split(want, ",")[i%3])
			}
		}
		configure("", "", seed).Fail("plan").Says("adopting it would empty it", "this change would empty it")
		configure(`content = ""`, "", seed).Apply().Says("S3 Content Will Be Overwritten", "S3 Content Is Left Alone")
		expectContents(",theirs,theirs")
		configure("", `cache_control = "no-store"`, `content = "changed"`).Apply()
		expectContents(",theirs,changed")

		// A new header does not make the content the provider's.
		workspace.Fail("destroy").Says(`adopted-bare" on server "default": it holds 6 bytes that the provider did not write`).
			Omits("Destroying", `-seed" on server`)
	})
}

func TestAccS3Object_markDoesNotSurviveACopyOrAnEdit(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name, c := server.bucket(), server.client()
		acctest.Must(t, c.CreateObject(server.ctx, s3client.Object{Bucket: name, Key: "a", Content: []byte("ours")}))
		foreign := func() string {
			if left := must(c.FindRemainder(server.ctx, name))(t); left.Foreign {
				return left.Key
			}
			return ""
		}
		expect(t, "the first foreign object", foreign(), "")
		ours := must(server.StatObject(server.ctx, name, "a", minio.StatObjectOptions{}))(t)
		marked := minio.PutObjectOptions{UserMetadata: ours.UserMetadata}
		server.putWith(name, "copy", "ours", marked)
		expect(t, "the first foreign object", foreign(), "copy")
		server.putWith(name, "a", "edited", marked)
		expect(t, "the first foreign object", foreign(), "a")
		expect(t, "what a delete loses", must(c.FindForeignContent(server.ctx, name, "a"))(t), 6)
		expect(t, "what it loses with versioning", must(c.FindForeignContent(server.ctx, server.versioned(name), "a"))(t), 0)
	})
}

func TestAccS3Object_nestedKeysAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name, c := server.bucket(), server.client()
		for pair := range 5 {
			var creating sync.WaitGroup
			var failures [2]error
			for i, key := range []string{fmt.Sprint(pair), fmt.Sprint(pair, "/q")} {
				creating.Go(func() { failures[i] = c.CreateObject(server.ctx, s3client.Object{Bucket: name, Key: key}) })
			}
			creating.Wait()
			acctest.ExpectError(t, errors.Join(failures[:]...), "cannot list both")
		}
		expect(t, "the objects", len(server.keys(name)), 5)
	})
}

func TestAccS3Object_createTouchesNothingElse(t *testing.T) {
	onBoth(t, func(t *testing.T, server app) {
		name, missing, c := server.bucket(), server.name(), server.client()
		server.put(name, "a/b", "theirs")
		create := func(bucket, key string) error {
			return c.CreateObject(server.ctx, s3client.Object{Bucket: bucket, Key: key})
		}
		expect(t, "a taken key is refused", errors.Is(create(name, "a/b"), client.ErrAlreadyExists), true)
		acctest.ExpectError(t, create(name, "a"), `cannot list both "a" and "a/b"`)
		acctest.ExpectError(t, create(name, "a/b/c"), `cannot list both "a/b/c" and "a/b"`)
		acctest.ExpectError(t, create(missing, "a"), "the bucket .* does not exist")
		_, err := c.FindObject(server.ctx, name, "a", "", false)
		expect(t, "a prefix is no object", errors.Is(err, client.ErrNotFound), true)
		expect(t, "the objects", server.versions(name)+" "+server.get(name, "a/b"), "a/b theirs")
		expect(t, "the missing bucket exists", server.exists(missing), false)
	})
}
