package etcd_test

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/released"
	tfetcd "github.com/datatier/terraform-provider-datatier/internal/service/etcd"
)

const roleAddress = "datatier_etcd_role.test"

func TestAccEtcdRole_basic(t *testing.T) {
	name, raw := acctest.Name(), shared(t)
	suite.ParallelTest(t, testAccCheckRoleDestroy(t),
		resource.TestStep{
			Config: testAccRoleConfig(name,
				`key = "/a"; access = "write"`,
				`key = "/b/"; prefix = true; access = "readwrite"`,
				`key = "/c"; range_end = "/e"; access = "read"`,
				`key = "/z"; from_key = true; access = "read"`,
			),
			Check: acctest.Check(roleAddress, finder(t, "name", tfetcd.FindRole)),
			PostApplyFunc: func() {
				expect(t, "permissions", raw.permissions(name),
					[]string{`READ "/c" "/e"`, `READ "/z" "\x00"`, `READWRITE "/b/" "/b0"`, `WRITE "/a" ""`})
			},
		},
		suite.ImportStep(roleAddress),
		acctest.IdentityImportStep(roleAddress),
		acctest.ListStep("datatier_etcd_role", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccEtcdRole_disappears(t *testing.T) {
	raw := shared(t)
	suite.ParallelTest(t, testAccCheckRoleDestroy(t),
		acctest.DisappearsStep(testAccRoleConfig(acctest.Name()), roleAddress, func(attributes acctest.Attributes) error {
			_, err := raw.RoleDelete(t.Context(), attributes["name"])
			return err
		}),
	)
}

func TestAccEtcdRole_lowersAccessBesideTheSameKey(t *testing.T) {
	t.Parallel()
	at, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	config := func(access string) string {
		return testAccRoleConfig("shop", `key = "/shop/"; access = "read"`,
			`key = "/shop/"; prefix = true; access = "`+access+`"`)
	}
	workspace := at.Workspace(t)
	workspace.Config(config("readwrite")).Apply()
	raw.addUser("app", "shop")
	app, err := logIn(t, cluster.URL, url.UserPassword("app", acctest.Password))
	acctest.Must(t, err)
	app.put(map[string]string{"/shop/a": "1"})

	workspace.Config(config("read")).Apply()
	workspace.Settled()
	lowered := []string{`READ "/shop/" ""`, `READ "/shop/" "/shop0"`}
	expect(t, "permissions", raw.permissions("shop"), lowered)
	expect(t, "what the user reads", app.values("/shop/"), map[string]string{"a": "1"})
	_, err = app.Put(t.Context(), "/shop/a", "2")
	expect(t, "the user's put", err, rpctypes.ErrPermissionDenied)

	// By hand, one of these two grants adds a duplicate.
	for _, end := range []string{"", "/shop0"} {
		raw.must(raw.RoleGrantPermission(t.Context(), "shop", "/shop/", end, clientv3.PermissionType(clientv3.PermReadWrite)))
	}
	raw.must(raw.RoleGrantPermission(t.Context(), "shop", "\xfe", "", clientv3.PermissionType(clientv3.PermRead)))
	expect(t, "permissions by hand", len(raw.permissions("shop")), 4)
	workspace.Apply()
	expect(t, "repaired permissions", raw.permissions("shop"), lowered)
}

func TestAccEtcdRole_everyKey(t *testing.T) {
	t.Parallel()
	at, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	keys := map[string]string{"\x00": "first", "/a": "1", "\xff\xff": "last"}
	raw.put(keys)
	workspace := at.Workspace(t).Config(testAccRoleConfig("monitor", `key = ""; prefix = true; access = "read"`))
	// The last release took an empty prefix for every key.
	old, err := released.Provider(t.Context())
	acctest.Must(t, err)
	acctest.Must(t, workspace.UseProvider(old))
	workspace.Apply()
	current, err := os.Executable()
	acctest.Must(t, err)
	acctest.Must(t, workspace.UseProvider(current))
	workspace.Fail("plan").Says("an empty key", "all_keys = true")
	workspace.Config(testAccRoleConfig("monitor", `all_keys = true; access = "read"`)).Settled()
	workspace.Apply("-replace=" + roleAddress)
	workspace.Settled()

	raw.addUser("monitor", "monitor")
	monitor, err := logIn(t, cluster.URL, url.UserPassword("monitor", acctest.Password))
	acctest.Must(t, err)
	expect(t, "keys", monitor.values(""), keys)
}

func TestAccEtcdRole_equalForms(t *testing.T) {
	t.Parallel()
	name, server := acctest.Name(), shared(t)
	server.addRole(name, permit(etcd.Read, "/a/", "/a0"), permit(etcd.Write, "/b", ""))
	written := []string{`key = "/a/"; range_end = "/a0"; access = "READ"`, `key = "/b"; prefix = false; access = "write"`}

	workspace := suite.Workspace(t).Config(testAccRoleConfig(name, written...) + acctest.ImportBlock(roleAddress, name))
	workspace.Apply().Says("1 imported, 0 added, 0 changed")
	workspace.Config(testAccRoleConfig(name, written[0])).Apply()
	workspace.Settled()
	expect(t, "permissions", server.permissions(name), []string{`READ "/a/" "/a0"`})
	workspace.Destroy()
}

func TestAccEtcdRole_hiddenFromTheLogin(t *testing.T) {
	t.Parallel()
	at, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.addUser("reader")
	config := testAccRoleConfig("shop", `key = "/shop"; access = "read"`)
	workspace := at.Workspace(t).Config(config)
	workspace.Apply()

	config += fmt.Sprintf("provider \"datatier\" {\n etcd { url = %q }\n}\n",
		withLogin(t, cluster.URL, "reader", acctest.Password))
	workspace.Config(config).Settled().Says(`Not Refreshed.*role "shop"`)
	at.Workspace(t).Config(config+acctest.ImportBlock(roleAddress, "shop")).Fail("plan").
		Says("permission denied", `need the role "root"`)
}

func TestAccEtcdRole_usersKeepItThroughAReplacement(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	users := func(role string) string {
		return `
resource "datatier_etcd_user" "app" {
  count = 20
  name  = "app-${count.index}"
  roles = [` + role + `]
}`
	}
	expectHeld := func(role string) {
		t.Helper()
		for _, user := range raw.users() {
			expect(t, "roles of "+user, raw.rolesOf(user), []string{role})
		}
	}
	workspace := at.Workspace(t).Config(testAccRoleConfig("readers") + users(roleAddress+".name"))
	workspace.Apply()
	raw.addUser("unmanaged", "readers")
	workspace.Apply("-replace=" + roleAddress).Omits("Warning: etcd")
	expectHeld("readers")

	raw.must(raw.UserDelete(t.Context(), "unmanaged"))
	workspace.Config(users(`"readers"`)).Fail("plan").Says("lives on it and is still declared")
	workspace.Config(testAccRoleConfig("viewers") + users(roleAddress+".name")).Apply()
	expectHeld("viewers")
	expect(t, "roles", raw.roles(), []string{"viewers"})
	workspace.Settled()
}

func testAccCheckRoleDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_etcd_role", finder(t, "name", tfetcd.FindRole))
}

// testAccRoleConfig takes each permission's arguments with semicolons between them.
func testAccRoleConfig(name string, permissions ...string) string {
	var blocks strings.Builder
	for _, permission := range permissions {
		blocks.WriteString("permission {\n" + strings.ReplaceAll(permission, ";", "\n") + "\n}\n")
	}
	return fmt.Sprintf(`
resource "datatier_etcd_role" "test" {
  name = %[1]q
  %[2]s
}
`, name, blocks.String())
}
