package etcd_test

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
	tfetcd "github.com/datatier/terraform-provider-datatier/internal/service/etcd"
)

const (
	keyPrefixAddress = "datatier_etcd_key_prefix.test"
	exclusive        = "exclusive = true\n"
)

func TestAccEtcdKeyPrefix_basic(t *testing.T) {
	prefix, raw := "/"+acctest.Name()+`, "ä" %2F*`, shared(t)
	suite.ParallelTest(t, testAccCheckKeyPrefixDestroy(t),
		resource.TestStep{
			Config: testAccKeyPrefixConfig(prefix, "keys = { a = \"1\", \"b/c\" = \"\" }\nkeys_base64 = { d = \"/w==\" }"),
			Check:  acctest.Check(keyPrefixAddress, finder(t, "prefix", tfetcd.FindPrefix)),
			PostApplyFunc: func() {
				expect(t, "values", raw.values(prefix), map[string]string{"a": "1", "b/c": "", "d": "\xff"})
			},
		},
		suite.ImportStep(keyPrefixAddress),
		acctest.IdentityImportStep(keyPrefixAddress),
		acctest.ListStep("datatier_etcd_key_prefix", fmt.Sprintf("prefix = %q", prefix), prefix),
	)
}

func TestAccEtcdKeyPrefix_disappears(t *testing.T) {
	raw := shared(t)
	suite.ParallelTest(t, testAccCheckKeyPrefixDestroy(t),
		acctest.DisappearsStep(testAccKeyPrefixConfig("/"+acctest.Name()+"/", `keys = { a = "1" }`), keyPrefixAddress,
			func(attributes acctest.Attributes) error {
				_, err := raw.Delete(t.Context(), attributes["prefix"], clientv3.WithPrefix())
				return err
			}),
	)
}

func TestAccEtcdKeyPrefix_changesOnlyWhatDiffersAtOnce(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	raw.put(map[string]string{"/flags": "beside", "/flags0": "beside"})
	workspace := at.Workspace(t)
	workspace.Config(testAccKeyPrefixConfig("/flags/", exclusive+`keys = { for i in range(300) : i => "old" }`)).Apply()
	created := raw.revision()

	raw.put(map[string]string{"/flags/stray": "x", "/flags/\xff": "x"})
	before := raw.revision()
	workspace.Config(testAccKeyPrefixConfig("/flags/", exclusive+`keys = { for i in range(250) : i => i < 150 ? "new" : "old" }`))
	workspace.Apply().Says(`- "stray" = "\(not read\)" -> null`, `deletes 2 keys that this resource did not write`)
	workspace.Settled()

	keys := raw.get("/flags/")
	expect(t, "keys", len(keys), 250)
	for i := range 250 {
		value, revision := "old", created
		if i < 150 {
			value, revision = "new", before+1
		}
		key := keys[fmt.Sprint("/flags/", i)]
		expect(t, "value", string(key.GetValue()), value)
		expect(t, "revision", key.GetModRevision(), revision)
	}
	expect(t, "the cluster's revision", raw.revision(), before+1)
	workspace.Destroy()
	expect(t, "what is left", raw.values(""), map[string]string{"/flags": "beside", "/flags0": "beside"})
}

func TestAccEtcdKeyPrefix_leavesKeysOfOthersAlone(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	raw.put(map[string]string{"/apple/x": "theirs", "/app/a": "old", "/db/a": "1", "/db/b": "theirs"})
	workspace := at.Workspace(t).Config(testAccKeyPrefixConfig("/app", "keys = { \"/a\" = \"1\" }\nadopt_existing = true") + `
resource "datatier_etcd_key_prefix" "imported" {
  prefix = "/db/"
  keys   = { a = "1" }
}
` + acctest.ImportBlock("datatier_etcd_key_prefix.imported", "/db/"))
	workspace.Apply().Says(`Will Be Overwritten.*"/app/a"`, `Keys of Others Stay.*"/db/b"`)
	raw.put(map[string]string{"/app/later": "theirs"})
	workspace.Settled()
	expect(t, "the adopted key", raw.values("/app/")["a"], "1")
	workspace.Destroy()
	expect(t, "keys", raw.values(""), map[string]string{"/apple/x": "theirs", "/app/later": "theirs", "/db/b": "theirs"})
}

func TestAccEtcdKeyPrefix_exclusiveDeletesOnlyWhatThePlanNamed(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	workspace := at.Workspace(t).Config(testAccKeyPrefixConfig("/flags/", `keys = { a = "1" }`))
	workspace.Apply()
	raw.put(map[string]string{"/flags/early": "x"})
	workspace.Config(testAccKeyPrefixConfig("/flags/", exclusive+`keys = { a = "2" }`))
	workspace.Succeed("plan", "-out=plan").Says(`Keys of Others Will Be Deleted.*"/flags/early"`)

	raw.put(map[string]string{"/flags/late": "x"})
	workspace.Fail("apply", "plan").Says(`it has gained 1 key .*"/flags/late"`)
	expect(t, "keys", raw.values("/flags/"), map[string]string{"a": "1", "early": "x", "late": "x"})
	workspace.Apply()
	expect(t, "keys", raw.values("/flags/"), map[string]string{"a": "2"})
}

func TestAccEtcdKeyPrefix_exclusiveAdoptionDeletesNothing(t *testing.T) {
	t.Parallel()
	prefix, raw := "/"+acctest.Name()+"/", shared(t)
	const adopting = "adopt_existing = true\nkeys = { a = \"1\" }\n"
	raw.put(map[string]string{prefix + "a": "old"})
	workspace := suite.Workspace(t).Config(testAccKeyPrefixConfig(prefix, adopting+exclusive))
	workspace.Succeed("plan", "-out=plan")

	raw.put(map[string]string{prefix + "late": "x"})
	workspace.Fail("apply", "plan").Says(`would delete 1 key .*late"`)
	workspace.Fail("plan").Says(`would delete 1 key .*late"`, "without exclusive first")
	expect(t, "keys after the refusals", raw.values(prefix), map[string]string{"a": "old", "late": "x"})

	// The remedy.
	workspace.Config(testAccKeyPrefixConfig(prefix, adopting)).Apply()
	workspace.Config(testAccKeyPrefixConfig(prefix, adopting+exclusive)).Apply().Says(`Will Be Deleted.*late"`)
	expect(t, "keys", raw.values(prefix), map[string]string{"a": "1"})
	raw.must(raw.Delete(t.Context(), prefix+"a"))
}

func TestAccEtcdKeyPrefix_serverForceDestroy(t *testing.T) {
	t.Parallel()
	prefix, raw := "/"+acctest.Name()+"/", shared(t)
	config := testAccKeyPrefixConfig(prefix, exclusive+`keys = { a = "1" }`)
	workspace := suite.Workspace(t).Config(config)
	workspace.Apply()
	// Its own keys are not in the way of a replacement.
	workspace.Apply("-replace=" + keyPrefixAddress)
	raw.put(map[string]string{prefix + "theirs": "x"})

	line := fmt.Sprintf("force_destroy = [%q]", prefix)
	provider := "provider \"datatier\" {\netcd {\n" + line + "\n}\n}\n"
	workspace.Config("").Fail("plan").SaysOnce(line)
	workspace.Config(provider+config).Fail("plan", "-replace="+keyPrefixAddress).Says("deleted and made again")
	workspace.Config(provider).Apply()
	expect(t, "keys", len(raw.get(prefix)), 0)
}

func TestAccEtcdKeyPrefix_besideManagedKeys(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	const secret = "top-secret"
	keys := passwordVariable + `
resource "datatier_etcd_key" "test" {
  count            = 20
  key              = "/app/${count.index}"
  value_wo         = var.password
  value_wo_version = 1
}`
	workspace := withPassword(at.Workspace(t), secret).Config(keys + testAccKeyPrefixConfig("/app/", `keys = { a = "1" }`))
	workspace.Apply()
	workspace.Settled().Omits(secret)

	for _, arguments := range []string{exclusive + `keys = { a = "1" }`, `keys = { a = "1", 7 = "x" }`} {
		workspace.Config(keys + testAccKeyPrefixConfig("/app/", arguments)).
			Fail("plan").Says("cannot both be true").Omits(secret)
	}
	folded := testAccKeyPrefixConfig("/app/", "adopt_existing = true\nkeys = { for i in range(20) : i => \"x\" }")
	workspace.Config(passwordVariable+folded).Fail("apply").Says("moved block", "removed block").Omits(secret)
	expect(t, "keys", len(raw.get("/app/")), 21)

	// The remedy.
	workspace.Config(passwordVariable + folded + `
removed {
  from = datatier_etcd_key.test
  lifecycle { destroy = false }
}`).Apply().Omits(secret)
	expect(t, "keys", len(raw.get("/app/")), 20)

	// Nor does an exclusive prefix read what another workspace writes there.
	config := passwordVariable + testAccKeyPrefixConfig("/app/", exclusive+`keys = { a = "1" }`)
	workspace.Config(config).Apply()
	raw.put(map[string]string{"/app/token": secret})
	workspace.Apply("-refresh-only").Says(`"token"`).Omits(secret)
	workspace.Succeed("plan").Says(`"token"`).Omits(secret)
	expect(t, "the secret is in state", strings.Contains(workspace.Read("terraform.tfstate"), secret), false)
}

func TestAccEtcdKeyPrefix_keyWrittenMeanwhileIsSeen(t *testing.T) {
	t.Parallel()
	_, raw, cluster := own(t, etcdsandbox.Options{})
	c := newClient(t, client.NewSettings(cluster.URL))
	for _, size := range []int{1, 100, 200} {
		prefix, change := fmt.Sprint("/", size, "/"), etcd.PrefixChange{Put: map[string]string{}}
		for i := range size {
			change.Put[strconv.Itoa(i)] = "ours"
		}
		acctest.Must(t, c.ChangePrefix(t.Context(), prefix, func(current map[string]etcd.Key) (etcd.PrefixChange, error) {
			if len(current) > 0 {
				return etcd.PrefixChange{}, nil
			}
			raw.put(map[string]string{prefix + "0": "theirs"})
			return change, nil
		}))
		expect(t, "keys", raw.values(prefix), map[string]string{"0": "theirs"})
	}
}

func TestAccEtcdKeyPrefix_ownsImportedKeysOnceDeclared(t *testing.T) {
	t.Parallel()
	prefix, raw := "/"+acctest.Name()+"/", shared(t)
	found := map[string]string{"a": "1", "theirs": "x"}
	raw.put(map[string]string{prefix + "a": "1", prefix + "theirs": "x"})
	workspace := suite.Workspace(t).Config(testAccKeyPrefixConfig(prefix, `keys = { a = "1" }`))
	workspace.Succeed("import", keyPrefixAddress, prefix)

	workspace.Fail("destroy").Says(`holds 2 keys that this resource did not write.*theirs.*force_destroy`)
	workspace.Config(testAccKeyPrefixConfig(prefix+"new/", `keys = { a = "1" }`)).
		Fail("apply").Says("replaces it, and it holds 2 keys")
	expect(t, "keys after the refusals", raw.values(prefix), found)

	workspace.Config(testAccKeyPrefixConfig(prefix, `keys = { a = "1" }`)).Apply().Says(`Keys of Others Stay.*theirs`)
	expect(t, "keys after the apply", raw.values(prefix), found)
	workspace.Destroy()
	expect(t, "keys after the destroy", raw.values(prefix), map[string]string{"theirs": "x"})
	raw.must(raw.Delete(t.Context(), prefix+"theirs"))
}

func TestAccEtcdKeyPrefix_unchangedImportGoesOnlyByForce(t *testing.T) {
	t.Parallel()
	prefix, raw := "/"+acctest.Name()+"/", shared(t)
	raw.put(map[string]string{prefix + "a": "1"})
	workspace := suite.Workspace(t).
		Config(testAccKeyPrefixConfig(prefix, `keys = { a = "1" }`) + acctest.ImportBlock(keyPrefixAddress, prefix))
	workspace.Apply().Says("1 imported, 0 added, 0 changed")
	raw.put(map[string]string{prefix + "later": "x"})

	line := fmt.Sprintf("force_destroy = [%q]", prefix)
	workspace.Config("").Fail("plan").Says("holds 1 key").SaysOnce(line)
	workspace.Config("provider \"datatier\" {\netcd {\n" + line + "\n}\n}\n").Apply()
	expect(t, "keys", raw.values(prefix), map[string]string{"later": "x"})
	raw.must(raw.Delete(t.Context(), prefix+"later"))
}

func TestAccEtcdKeyPrefix_withoutKeys(t *testing.T) {
	t.Parallel()
	prefix, raw := "/"+acctest.Name()+"/", shared(t)
	workspace := suite.Workspace(t).Config(testAccKeyPrefixConfig(prefix, `keys = {}`))
	workspace.Apply()
	workspace.Settled()
	raw.put(map[string]string{prefix + "stray": "x"})
	workspace.Config(testAccKeyPrefixConfig(prefix, exclusive+`keys = {}`)).Apply().Says("0 added, 1 changed")
	workspace.Settled()
	expect(t, "keys", len(raw.get(prefix)), 0)
}

func TestAccEtcdKeyPrefix_sharedRefreshFindsDrift(t *testing.T) {
	t.Parallel()
	top, raw := "/"+acctest.Name()+"/", shared(t)
	workspace := suite.Workspace(t).Config(fmt.Sprintf(`
resource "datatier_etcd_key_prefix" "test" {
  count  = 40
  prefix = "%[1]s${count.index}/"
  keys   = { a = count.index, "deep/er/b" = "x" }

  exclusive = true
}`, top))
	workspace.Apply()
	workspace.Settled()
	for i := range 20 {
		raw.put(map[string]string{fmt.Sprint(top, 2*i, "/deep/stray"): "x"})
	}
	workspace.Succeed("plan").Says("0 to add, 20 to change, 0 to destroy")
	raw.must(raw.Delete(t.Context(), top, clientv3.WithPrefix()))
}

func TestAccEtcdKeyPrefix_serverLimits(t *testing.T) {
	t.Parallel()
	_, server, cluster := own(t, etcdsandbox.Options{})
	c := newClient(t, client.NewSettings(cluster.URL))
	write := func(prefix string, change etcd.PrefixChange) error {
		return c.ChangePrefix(t.Context(), prefix,
			func(map[string]etcd.Key) (etcd.PrefixChange, error) { return change, nil })
	}
	for _, limit := range []struct {
		keys, size   int
		transactions int64
	}{{128, 1, 1}, {129, 1, 1}, {4096, 1, 1}, {4097, 1, 2}, {2, 900_000, 2}, {4, 700_000, 2}} {
		prefix := etcd.Prefix{Name: fmt.Sprint("/", limit.keys, "/"), Values: map[string]string{}}
		for i := range limit.keys {
			prefix.Values[strconv.Itoa(i)] = strings.Repeat("v", limit.size)
		}
		before := server.revision()
		acctest.Must(t, write(prefix.Name, etcd.PrefixChange{Put: prefix.Values}))
		found, err := c.FindPrefix(t.Context(), prefix.Name)
		acctest.Must(t, err)
		expect(t, "stored, and read page by page", maps.Equal(server.values(prefix.Name), prefix.Values) &&
			maps.Equal(found.Values, prefix.Values), true)
		expect(t, "transactions", server.revision()-before, limit.transactions)
	}
	err := write("/2/", etcd.PrefixChange{
		Put: map[string]string{"huge": strings.Repeat("v", 3<<20)}, Delete: []string{"0", "1"},
	})
	acctest.ExpectError(t, err, `key "/2/huge".*larger than max`)
	expect(t, "keys after a refusal", len(server.get("/2/")), 2)
}

func testAccCheckKeyPrefixDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_etcd_key_prefix", finder(t, "prefix", tfetcd.FindPrefix))
}

func testAccKeyPrefixConfig(prefix, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_etcd_key_prefix" "test" {
  prefix = %[1]q
  %[2]s
}
`, prefix, arguments)
}
