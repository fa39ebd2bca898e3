package etcd_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcd_conformance(t *testing.T) { conformer.Run(t) }

func BenchmarkWorkload(b *testing.B) { conformer.Benchmark(b) }

var conformer = conformance.Service{
	Suite:    suite,
	Workload: testAccWorkloadConfig,
	Count: func(t testing.TB, prefix string) int {
		raw := shared(t)
		accounts := slices.DeleteFunc(append(raw.roles(), raw.users()...),
			func(name string) bool { return !strings.HasPrefix(name, prefix+"_app") })
		return len(accounts) + len(raw.get("/"+prefix+"/app/"))
	},
	Damage: func(t testing.TB, prefix string) {
		shared(t).put(map[string]string{"/" + prefix + "/app/0": "damaged"})
	},
	Reader: func(t testing.TB, prefix string) string {
		raw, name := shared(t), prefix+"_reader"
		raw.addRole(name, permit("read", "/"+prefix+"/app/", "/"+prefix+"/app0"))
		raw.addUser(name, name)
		t.Cleanup(func() {
			raw.must(raw.UserDelete(context.Background(), name))
			raw.must(raw.RoleDelete(context.Background(), name))
		})
		return withLogin(t, suite.URL(t), name, acctest.Password)
	},
	Crowd: crowd,
	Names: func(t *testing.T) []conformance.NameCase {
		raw := shared(t)
		id := func(name string) []string { return []string{name} }
		keys := func() []string { return slices.Collect(maps.Keys(raw.get(""))) }
		return []conformance.NameCase{
			{Type: "datatier_etcd_key", Attribute: "key", Others: `{"value": "x"}`, ID: id, OnServer: keys},
			{Type: "datatier_etcd_role", Attribute: "name", ID: id, OnServer: raw.roles},
			{Type: "datatier_etcd_user", Attribute: "name", ID: id, OnServer: raw.users},
		}
	},
	Data: []conformance.DataCase{sharedPrefixData, exclusivePrefixData},
	Unrelated: []conformance.Unrelated{
		{
			Type: "datatier_etcd_key", Attributes: []string{"key", "value", "value_base64"},
			Reason: "a key holds only the value that it declares",
		},
		{Type: "datatier_etcd_role", Attributes: []string{"name", "permission"}, Reason: "a role owns no keys"},
		{Type: "datatier_etcd_user", Attributes: []string{"name", "roles", "password"}, Reason: "a user owns no keys"},
		{Type: "datatier_etcd_auth", Attributes: []string{"enabled"}, Reason: "keys, users and roles stay either way"},
	},
	Secrets: []conformance.SecretCase{
		{Type: "datatier_etcd_user", Attribute: "password_wo", Start: failingUserWrite},
		{Type: "datatier_etcd_key", Attribute: "value_wo", Start: failingKeyWrite},
	},
	Exports: map[string]func(*testing.T) conformance.ExportCase{"whole cluster": exportCase},
	Upgrade: upgradeCase,
	Lockout: lockoutCase,
	Model:   etcdModel,
}

var sharedPrefixData = conformance.DataCase{
	Type:      "datatier_etcd_key_prefix",
	Arguments: "prefix = \"/<name>/\"\nkeys = { a = \"1\" }",
	Edits: []conformance.Edit{
		{Attribute: "keys", From: `{ a = "1" }`, To: `{ b = "2" }`, Outcome: conformance.Harmless},
		{
			Attribute: "keys", From: `{ a = "1" }`, To: `{ theirs = "ours" }`, Outcome: conformance.Refused,
			Says: "would overwrite 1 key",
		},
		{Attribute: "keys_base64", To: `{ b = "/w==" }`, Outcome: conformance.Harmless},
		{Attribute: "prefix", From: `"/<name>/"`, To: `"/<name>_2/"`, Outcome: conformance.Harmless},
		{Action: conformance.Create, Attribute: "prefix", To: `"/<name>"`, Outcome: conformance.Harmless},
		{Attribute: "exclusive", From: "true", To: "false", Outcome: conformance.Harmless},
		{Action: conformance.Replace, Outcome: conformance.Harmless},
		{Action: conformance.Destroy, Outcome: conformance.Harmless},
	},
	Start: startKeysOfOthers,
}

// exclusivePrefixData has only refusals, as any apply would delete the keys of others.
var exclusivePrefixData = conformance.DataCase{
	Name:      "exclusive",
	Type:      "datatier_etcd_key_prefix",
	Arguments: "prefix = \"/<name>/\"\nkeys = { a = \"1\" }\nexclusive = true",
	Guarded:   true,
	Edits:     []conformance.Edit{{Attribute: "prefix", From: `"/<name>/"`, To: `"/<name>_2/"`, Outcome: conformance.Guarded}},
	Start:     startKeysOfOthers,
}

func startKeysOfOthers(t *testing.T) conformance.DataServer {
	at, raw, _ := own(t, etcdsandbox.Options{})
	return conformance.DataServer{
		Suite:    at,
		Fill:     func(i conformance.Instance) { raw.put(map[string]string{"/" + i.Name + "/theirs": "x"}) },
		Describe: func(i conformance.Instance) string { return raw.values("/" + i.Name + "/")["theirs"] },
	}
}

// logged starts a cluster, and returns what reads its log.
func logged(t *testing.T) (server, string, func() string) {
	path := filepath.Join(t.TempDir(), "etcd.log")
	_, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword, LogFile: path})
	return raw, cluster.URL, func() string {
		text, err := os.ReadFile(path)
		acctest.Must(t, err)
		return string(text)
	}
}

func failingUserWrite(t *testing.T) conformance.FailingWrite {
	_, address, log := logged(t)
	return conformance.FailingWrite{
		Suite:  suite.At(address),
		Config: testAccUserConfig("app", "roles = [\"missing\"]\npassword_wo = local.password\npassword_wo_version = 1"),
		Says:   `role "missing" does not exist`, ServerLog: log,
		// A bcrypt hash, plain and in base64.
		Derived: []string{`\$2a\$`, "JDJhJD"},
	}
}

func failingKeyWrite(t *testing.T) conformance.FailingWrite {
	raw, address, log := logged(t)
	raw.addRole("reader", permit("read", "/token", ""))
	raw.addUser("reader", "reader")
	return conformance.FailingWrite{
		Suite:  suite.At(withLogin(t, address, "reader", acctest.Password)),
		Config: testAccKeyConfig("/token", "value_wo = local.password\nvalue_wo_version = 1"),
		Says:   "Unable to Create etcd Key.*permission denied", ServerLog: log,
		Derived: []string{base64.StdEncoding.EncodeToString([]byte(conformance.Secret))[:16]},
	}
}

func exportCase(t *testing.T) conformance.ExportCase {
	at, raw, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	const role = `all, "of" it`
	raw.put(map[string]string{
		`/shop/a, "b"/${c} ü`: "line\r\n${x} %{y}\x00", "/shop/empty": "", "/shop/binary": "\xff\x00",
		"/shop/json": "{\n  \"b\": 1.0,\n  \"a\": \"<\"\n}\n", "/\xff": "x",
	})
	lease, err := raw.Grant(t.Context(), 3600)
	acctest.Must(t, err)
	raw.must(raw.Put(t.Context(), "/locks/1", "x", clientv3.WithLease(lease.ID)))
	raw.addRole(role, permit("read", "\x00", "\x00"), permit("readwrite", "/a", "/b"), permit("write", "/y", "\x00"))
	raw.addRole("binary", permit("read", "/\xff", ""))
	raw.addUser("ä, b", role)
	return conformance.ExportCase{
		Suite: at,
		Dump: func(testing.TB) (dump string) {
			if keys := raw.values("/shop/"); len(keys) > 0 || raw.authEnabled() {
				dump = fmt.Sprintf("%t %q\n", raw.authEnabled(), keys)
			}
			if slices.Contains(raw.roles(), role) {
				dump += fmt.Sprintln(raw.permissions(role))
			}
			for _, user := range raw.users() {
				dump += fmt.Sprintln(user, raw.rolesOf(user))
			}
			return dump
		},
		Remove: func(testing.TB) {
			raw.must(raw.AuthDisable(t.Context()))
			raw.must(raw.Delete(t.Context(), "/shop/", clientv3.WithPrefix()))
			raw.must(raw.RoleDelete(t.Context(), role))
			for _, user := range raw.users() {
				raw.must(raw.UserDelete(t.Context(), user))
			}
		},
		Has:       []string{`roles = \[datatier_etcd_role\.\w+\.name\]`, `depends_on = \[[^\]]*datatier_etcd_user\.root`},
		LeftOut:   []string{`"/locks/1": it has a lease`, `key "/.xff"`, `role "binary"`},
		Variables: map[string]string{"password": rootPassword},
	}
}

func upgradeCase(t *testing.T) conformance.UpgradeCase {
	_, _, cluster := own(t, etcdsandbox.Options{})
	address := withLogin(t, cluster.URL, "root", acctest.Password)
	root := func() server {
		raw, err := logIn(t, address, nil)
		acctest.Must(t, err)
		return raw
	}
	return conformance.UpgradeCase{
		Suite: suite.At(address),
		Config: testAccUserConfig("root", "roles = [\"root\"]\npassword_wo = local.password\npassword_wo_version = 1") +
			testAccRoleConfig("shop", `key = "/shop/"; prefix = true; access = "read"`) +
			testAccKeyConfig("/token", "value_wo = local.password\nvalue_wo_version = 1\ndepends_on = [datatier_etcd_auth.test]") +
			testAccKeyPrefixConfig("/shop/", "keys = { a = \"1\" }\ndepends_on = [datatier_etcd_auth.test]") +
			`resource "datatier_etcd_auth" "test" { depends_on = [datatier_etcd_user.test, datatier_etcd_role.test] }`,
		Drift: func() []string {
			root().put(map[string]string{"/token": "by hand", "/shop/theirs": "x"})
			return []string{keyAddress}
		},
		AfterDestroy: func() { expect(t, "keys", root().values(""), map[string]string{"/shop/theirs": "x"}) },
	}
}

func lockoutCase(t *testing.T) conformance.LockoutCase {
	_, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.addUser("admin", "root")
	address := withLogin(t, cluster.URL, "admin", acctest.Password)
	config := func(arguments string) string { return testAccUserConfig("admin", "adopt_existing = true\n"+arguments) }
	return conformance.LockoutCase{
		Suite:  suite.At(address),
		Config: config(`roles = ["root"]`),
		Edits: map[string]string{
			"destroy":  "",
			"roles":    config("roles = []"),
			"password": config("roles = [\"root\"]\npassword = \"another\""),
		},
		LogIn: func() error {
			admin, err := logIn(t, address, nil)
			if err == nil {
				_, err = admin.UserList(t.Context())
			}
			return err
		},
	}
}

// crowd adds keys, and one role for every ten: etcd's time to change any account grows with the number of users.
func crowd(t testing.TB, prefix string, n int) {
	raw, keys := shared(t), "/"+prefix+"/crowd/"
	each := func(do func(ctx context.Context, i int) error) {
		var group errgroup.Group
		group.SetLimit(64)
		for i := range n {
			group.Go(func() error { return do(context.Background(), i) })
		}
		acctest.Must(t, group.Wait())
	}
	each(func(ctx context.Context, i int) (err error) {
		if i%10 == 0 {
			_, err = raw.RoleAdd(ctx, fmt.Sprint(prefix, "_crowd_", i))
		} else {
			_, err = raw.Put(ctx, fmt.Sprint(keys, i), "x")
		}
		return err
	})
	t.Cleanup(func() {
		raw.must(raw.Delete(context.Background(), keys, clientv3.WithPrefix()))
		each(func(ctx context.Context, i int) (err error) {
			if i%10 == 0 {
				_, err = raw.RoleDelete(ctx, fmt.Sprint(prefix, "_crowd_", i))
			}
			return err
		})
	})
}

// testAccWorkloadConfig is a quarter roles, a quarter their users, and the rest keys.
func testAccWorkloadConfig(_ testing.TB, prefix string, n int) string {
	return fmt.Sprintf(`
resource "datatier_etcd_role" "app" {
  count  = %[2]d
  server = local.server
  name   = "%[1]s_app_${count.index}"

  permission {
    key    = "/%[1]s/app/"
    prefix = true
    access = "read"
  }
}

resource "datatier_etcd_user" "app" {
  count               = %[2]d
  server              = local.server
  name                = "%[1]s_app_${count.index}"
  roles               = ["%[1]s_app_${count.index}"]
  password_wo         = local.password
  password_wo_version = 1
  depends_on          = [datatier_etcd_role.app]
}

resource "datatier_etcd_key" "app" {
  count  = %[3]d
  server = local.server
  key    = "/%[1]s/app/${count.index}"
  value  = "on"
}
`, prefix, n/4, n-n/4*2)
}
