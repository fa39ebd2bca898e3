package etcd_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
	tfetcd "github.com/datatier/terraform-provider-datatier/internal/service/etcd"
)

const userAddress = "datatier_etcd_user.test"

func TestAccEtcdUser_basic(t *testing.T) {
	name, raw := acctest.Name(), shared(t)
	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		resource.TestStep{
			Config: testAccRoleConfig(name) + testAccUserConfig(name, "roles = [datatier_etcd_role.test.name]"),
			Check:  acctest.Check(userAddress, finder(t, "name", tfetcd.FindUser)),
			PostApplyFunc: func() {
				expect(t, "roles", raw.rolesOf(name), []string{name})
				_, err := raw.Authenticate(t.Context(), name, "")
				expect(t, "login with the empty password", err, rpctypes.ErrAuthFailed)
			},
		},
		suite.ImportStep(userAddress),
		acctest.IdentityImportStep(userAddress),
		acctest.ListStep("datatier_etcd_user", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccEtcdUser_disappears(t *testing.T) {
	raw := shared(t)
	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		acctest.DisappearsStep(testAccUserConfig(acctest.Name(), ""), userAddress, func(attributes acctest.Attributes) error {
			_, err := raw.UserDelete(t.Context(), attributes["name"])
			return err
		}),
	)
}

func TestAccEtcdUser_passwordAndRoles(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.addRole("a")
	raw.addRole("b")
	workspace := at.Workspace(t)
	apply := func(arguments, password, accepted string, roles ...string) {
		t.Helper()
		withPassword(workspace, password).Config(passwordVariable + testAccUserConfig("app", arguments)).Apply()
		raw.must(raw.Authenticate(t.Context(), "app", accepted))
		expect(t, "roles", raw.rolesOf("app"), roles)
		expect(t, "the password is in state", strings.Contains(workspace.Read("terraform.tfstate"), "it's a"), false)
	}
	const writeOnly = "password_wo = var.password\npassword_wo_version = "

	withPassword(workspace, "unused").Config(passwordVariable + testAccUserConfig("app", "")).Apply()
	apply(writeOnly+"1", acctest.Password, acctest.Password)
	apply(writeOnly+"1\nroles = [\"a\"]", "second", acctest.Password, "a")
	apply(writeOnly+"2\nroles = [\"b\"]", "second", "second", "b")
	raw.must(raw.UserGrantRole(t.Context(), "app", "root"))
	apply(writeOnly+"2\nroles = [\"b\"]", "second", "second", "b")
	apply(`password = "third"`, "unused", "third")
	apply(`roles = []`, "unused", "third")
	workspace.Config(passwordVariable + testAccUserConfig("app", `roles = ["typo"]`)).Fail("apply").
		Says(`role "typo" does not exist`)
}

func TestAccEtcdUser_createdNeverToHaveAPassword(t *testing.T) {
	t.Parallel()
	_, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.must(raw.UserAddWithOptions(t.Context(), "app", "", &clientv3.UserAddOptions{NoPassword: true}))
	raw.addUser("ordinary")
	c := newClient(t, client.NewSettings(cluster.URL))
	acctest.ExpectError(t, c.SetPassword(t.Context(), "app", "secret"), "created with --no-password")

	raw.must(raw.AuthDisable(t.Context()))
	acctest.ExpectError(t, c.SetPassword(t.Context(), "app", "secret"), "created with --no-password")
	acctest.Must(t, c.SetPassword(t.Context(), "ordinary", "secret"))
	raw.must(raw.AuthEnable(t.Context()))
	raw.must(raw.Authenticate(t.Context(), "ordinary", "secret"))
}

func TestAccEtcdUser_keepsTheProvidersLogin(t *testing.T) {
	t.Parallel()
	_, server, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	server.addUser("admin", "root")
	c := newClient(t, client.NewSettings(withLogin(t, cluster.URL, "admin", acctest.Password)))
	for change, err := range map[string]error{
		"delete":   c.DeleteUser(t.Context(), "admin"),
		"demote":   c.SetRoles(t.Context(), etcd.User{Name: "admin"}),
		"password": c.SetPassword(t.Context(), "admin", "another"),
	} {
		expect(t, change+" is refused", errors.Is(err, client.ErrLockout), true)
	}
	// The same password ends the client's token, and no more.
	acctest.Must(t, c.SetPassword(t.Context(), "admin", acctest.Password))
	acctest.Must(t, c.SetKey(t.Context(), "/still", "in"))
	expect(t, "roles", server.rolesOf("admin"), []string{"root"})
}

func testAccCheckUserDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_etcd_user", finder(t, "name", tfetcd.FindUser))
}

func testAccUserConfig(name, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_etcd_user" "test" {
  name = %[1]q
  %[2]s
}
`, name, arguments)
}
