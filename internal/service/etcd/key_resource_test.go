package etcd_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
	tfetcd "github.com/datatier/terraform-provider-datatier/internal/service/etcd"
)

const keyAddress = "datatier_etcd_key.test"

func TestAccEtcdKey_basic(t *testing.T) {
	key, raw := "/"+acctest.Name(), shared(t)
	suite.ParallelTest(t, testAccCheckKeyDestroy(t),
		resource.TestStep{
			Config:        testAccKeyConfig(key, `value = "größe\n"`),
			Check:         acctest.Check(keyAddress, finder(t, "key", tfetcd.FindKey)),
			PostApplyFunc: func() { expect(t, "value", raw.values(key)[""], "größe\n") },
		},
		suite.ImportStep(keyAddress, "value_set_at"),
		acctest.IdentityImportStep(keyAddress),
		acctest.ListStep("datatier_etcd_key", fmt.Sprintf("prefix = %q", key), key),
	)
}

func TestAccEtcdKey_disappears(t *testing.T) {
	raw := shared(t)
	suite.ParallelTest(t, testAccCheckKeyDestroy(t),
		acctest.DisappearsStep(testAccKeyConfig("/"+acctest.Name(), `value = "x"`), keyAddress,
			func(attributes acctest.Attributes) error {
				_, err := raw.Delete(t.Context(), attributes["key"])
				return err
			}),
	)
}

func TestAccEtcdKey_formsAndDrift(t *testing.T) {
	t.Parallel()
	key, raw, workspace := "/"+acctest.Name(), shared(t), suite.Workspace(t)
	for _, step := range []struct {
		byHand, arguments, want string
		version                 int64
	}{
		{"", `value_base64 = "/wD+\r\n"`, "\xff\x00\xfe", 1},
		{"", `value = "on"`, "on", 2},
		{"", `value_base64 = "b24="`, "on", 2},
		{"", `value = "on"`, "on", 2},
		{"\xff", `value = "on"`, "on", 4},
		{"off", "value = \"on\"\nignore_value_drift = true", "on", 6},
		{"off", "value = \"on\"\nignore_value_drift = true", "off", 7},
		{"", ``, "", 8},
		{"stray", ``, "", 10},
		{"", `value = ""`, "", 10},
	} {
		if step.byHand != "" {
			raw.put(map[string]string{key: step.byHand})
		}
		workspace.Config(testAccKeyConfig(key, step.arguments)).Apply()
		workspace.Settled()
		stored := raw.get(key)[key]
		expect(t, "value for "+step.arguments, string(stored.Value), step.want)
		expect(t, "writes by "+step.arguments, stored.Version, step.version)
	}
	workspace.Destroy()
}

func TestAccEtcdKey_writeOnly(t *testing.T) {
	t.Parallel()
	const first, second = `{"token": "first-secret"}`, `{"token": "second-secret"}`
	key, raw, workspace := "/"+acctest.Name(), shared(t), suite.Workspace(t)
	apply := func(value string, version int, want string) {
		t.Helper()
		config := passwordVariable + testAccKeyConfig(key,
			fmt.Sprintf("value_wo = var.password\nvalue_wo_version = %d", version))
		withPassword(workspace, value).Config(config).Apply().Omits("-secret")
		workspace.Settled()
		expect(t, "value", raw.values(key)[""], want)
		if state := workspace.Read("terraform.tfstate"); strings.Contains(state, "-secret") ||
			!regexp.MustCompile(`"value_base64": ?null`).MatchString(state) {
			t.Fatalf("the value is in state:\n%s", state)
		}
	}
	apply(first, 1, first)
	apply(second, 1, first)
	apply(second, 2, second)
	raw.put(map[string]string{key: "other-secret"})
	apply(second, 2, second)
	workspace.Destroy()
}

func TestAccEtcdKey_keepsLease(t *testing.T) {
	t.Parallel()
	prefix, raw := "/"+acctest.Name()+"/", shared(t)
	lease, err := raw.Grant(t.Context(), 3600)
	acctest.Must(t, err)
	for _, name := range []string{"key", "under/a"} {
		raw.must(raw.Put(t.Context(), prefix+name, "old", clientv3.WithLease(lease.ID)))
	}

	workspace := suite.Workspace(t).
		Config(testAccKeyConfig(prefix+"key", `value = "new"`) + acctest.ImportBlock(keyAddress, prefix+"key") +
			testAccKeyPrefixConfig(prefix+"under/", `keys = { a = "new" }`) +
			acctest.ImportBlock(keyPrefixAddress, prefix+"under/"))
	workspace.Apply().Says("2 imported, 0 added, 2 changed")
	expect(t, "values", raw.values(prefix), map[string]string{"key": "new", "under/a": "new"})
	for name, key := range raw.get(prefix) {
		expect(t, "lease of "+name, key.Lease, int64(lease.ID))
	}
	workspace.Destroy()
}

func TestAccEtcdKey_neverAdoptsUnasked(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	raw.put(map[string]string{"/shop/mode": "live", "/shop/flags/old": "true"})
	before := raw.revision()
	config := func(adopt, more string) string {
		return testAccKeyConfig("/shop/mode", "value = \"test\"\n"+adopt) +
			testAccKeyPrefixConfig("/shop/flags/", exclusive+"keys = { new = \"true\""+more+" }\n"+adopt)
	}

	workspace := at.Workspace(t)
	workspace.Config(config("", "")).Fail("plan").
		Says(`"/shop/flags/old"`, `to = datatier_etcd_key_prefix.<resource name> id = "/shop/flags/"`)
	workspace.Fail("apply", "-target="+keyAddress).Says(`to = datatier_etcd_key.<resource name> id = "/shop/mode"`)
	expect(t, "revision", raw.revision(), before)

	workspace.Config(testAccKeyConfig("/shop/mode", "adopt_existing = true")).Fail("plan").
		Says("adopting it would empty it")
	workspace.Config(config("adopt_existing = true", `, old = "false"`)).Apply().
		Says(`Keys of Others Will Be Overwritten.*"/shop/flags/old"`, `Value Will Be Overwritten`)
	expect(t, "values", raw.values("/shop/"), map[string]string{"mode": "test", "flags/new": "true", "flags/old": "false"})
}

func TestAccEtcdKey_importKeepsValueUnlessAsked(t *testing.T) {
	t.Parallel()
	key, raw, workspace := "/"+acctest.Name(), shared(t), suite.Workspace(t)
	raw.put(map[string]string{key: "theirs"})
	imported := acctest.ImportBlock(keyAddress, key)
	workspace.Config(testAccKeyConfig(key, "") + imported).Fail("plan").Says("this change would empty it")
	workspace.Config(testAccKeyConfig(key, "value = \"seed\"\nignore_value_drift = true") + imported).Apply()
	expect(t, "value", raw.values(key)[""], "theirs")
	workspace.Destroy()
}

func testAccCheckKeyDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_etcd_key", finder(t, "key", tfetcd.FindKey))
}

func testAccKeyConfig(key, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_etcd_key" "test" {
  key = %[1]q
  %[2]s
}
`, key, arguments)
}
