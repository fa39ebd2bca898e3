package etcd_test

import (
	"context"
	"crypto/tls"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

const authAddress = "datatier_etcd_auth.test"

func TestAccEtcdAuth_basic(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	config := func(arguments string) string {
		return "resource \"datatier_etcd_auth\" \"test\" {\n" + arguments + "\n}"
	}
	leaves := func(enabled bool) func() {
		return func() { expect(t, "authentication", raw.authEnabled(), enabled) }
	}
	imported := at.ImportStep(authAddress)
	imported.ImportStateIdFunc, imported.ImportStateVerifyIdentifierAttribute, imported.ImportStateId = nil, "server", "default"

	resource.Test(t, at.TestCase(t, func(*terraform.State) error { leaves(false)(); return nil },
		resource.TestStep{Config: config("enabled = false"), PostApplyFunc: leaves(false)},
		resource.TestStep{Config: config(""), PostApplyFunc: leaves(true)},
		imported,
		acctest.IdentityImportStep(authAddress),
		resource.TestStep{
			PreConfig:        func() { raw.must(raw.AuthDisable(t.Context())) },
			Config:           config(""),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, authAddress),
			PostApplyFunc:    leaves(true),
		},
	))
}

func TestAccEtcdAuth_freshClusterInOneRun(t *testing.T) {
	t.Parallel()
	_, anonymous, cluster := own(t, etcdsandbox.Options{})
	workspace := withPassword(suite.At(withLogin(t, cluster.URL, "root", acctest.Password)).Workspace(t),
		acctest.Password).Config(testAccAuthConfig_bootstrap)
	workspace.Apply()
	workspace.Settled()

	_, err := anonymous.Get(t.Context(), "/shop/mode")
	expect(t, "a read without a login", err, rpctypes.ErrUserEmpty)
	login := func(user string) server {
		driver, err := logIn(t, cluster.URL, url.UserPassword(user, acctest.Password))
		acctest.Must(t, err)
		return driver
	}
	expect(t, "keys", login("app").values("/shop/"), map[string]string{"mode": "live"})
	expect(t, "users", login("root").users(), []string{"app", "root"})

	workspace.Fail("plan", "-replace=datatier_etcd_user.root").Says("would lock the provider out")
	workspace.Destroy().Says("Authentication Will Be Turned Off").SaysOnce("Warning: etcd")
	expect(t, "what is left", len(anonymous.users())+len(anonymous.roles())+len(anonymous.get("")), 0)
}

func TestAccEtcdAuth_refusesToLockOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ user, command, says string }{
		"no login":       {"", "plan", "as it has no login"},
		"unknown user":   {"nobody", "apply", `there is no user "nobody" with the role "root"`},
		"wrong password": {"root", "apply", "authentication stays off.*invalid user ID or password"},
	} {
		t.Run(name, func(t *testing.T) {
			at, raw, cluster := own(t, etcdsandbox.Options{})
			if c.user != "" {
				at = suite.At(withLogin(t, cluster.URL, c.user, "not what root is given"))
			}
			withPassword(at.Workspace(t), acctest.Password).Config(testAccAuthConfig_bootstrap).Fail(c.command).
				Says("would lock the provider out", c.says)
			expect(t, "authentication", raw.authEnabled(), false)
			expect(t, "a spare user is left", strings.Contains(strings.Join(raw.users(), " "), "spare"), false)
		})
	}
}

func TestAccEtcdAuth_passwordBesideCertificate(t *testing.T) {
	t.Parallel()
	authority, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	_, raw, cluster := own(t, etcdsandbox.Options{Authority: authority})
	raw.addUser("root", "root")
	enable := func(commonName, password string) error {
		settings := client.NewSettings(withLogin(t, cluster.URL, "root", password))
		settings.TLS = certified(t, authority, commonName)
		return newClient(t, settings).EnableAuth(t.Context())
	}

	for _, commonName := range []string{"stranger", "root"} {
		err := enable(commonName, "wrong")
		expect(t, commonName+" with a wrong password is refused", errors.Is(err, client.ErrLockout), true)
		expect(t, "authentication", raw.authEnabled(), false)
		expect(t, "users", raw.users(), []string{"root"})
	}
	acctest.Must(t, enable("stranger", acctest.Password))
	expect(t, "authentication", raw.authEnabled(), true)
	expect(t, "users", raw.users(), []string{"root"})
	acctest.ExpectError(t, enable("root", "wrong"), "invalid user ID or password")
}

func certified(t *testing.T, authority *sandbox.Authority, commonName string) *tls.Config {
	issued, err := authority.Issue(commonName)
	acctest.Must(t, err)
	pair, err := tls.X509KeyPair([]byte(issued.PEM), []byte(issued.KeyPEM))
	acctest.Must(t, err)
	config := authority.ClientConfig()
	config.Certificates = []tls.Certificate{pair}
	return config
}

func TestAccEtcdAuth_reportsASpareThatIsLeft(t *testing.T) {
	t.Parallel()
	_, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.must(raw.AuthDisable(t.Context()))
	var spare string
	settings := client.NewSettings(cluster.URL)
	// The password is asked for as the login is tried, which is just before the spare deletes itself.
	settings.Password = func(ctx context.Context) (string, error) {
		if users := raw.users(); len(users) > 1 && spare == "" {
			spare = users[0]
			raw.must(raw.UserRevokeRole(ctx, spare, "root"))
		}
		return rootPassword, nil
	}
	err := newClient(t, settings).EnableAuth(t.Context())
	acctest.ExpectError(t, err, `temporary user "`+spare+`" may be left`)
	expect(t, "it would be tried again", client.IsTransient(err), false)
}

func TestAccEtcdAuth_replacementNeverTurnsItOff(t *testing.T) {
	t.Parallel()
	at, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	// Turning it off or on raises this revision.
	revision := func() uint64 {
		status, err := raw.AuthStatus(t.Context())
		acctest.Must(t, err)
		expect(t, "authentication", status.Enabled, true)
		return status.AuthRevision
	}
	before := revision()
	workspace := at.Workspace(t).Config(`resource "datatier_etcd_auth" "test" {}`)
	workspace.Apply()
	workspace.Apply("-replace=" + authAddress).Says("1 added, 0 changed, 1 destroyed").Omits("Turned Off")
	workspace.Succeed("taint", authAddress)
	workspace.Apply().Says("1 added, 0 changed, 1 destroyed").Omits("Turned Off")

	workspace.Config(`resource "datatier_etcd_auth" "renamed" {}`).Fail("plan").Says("moved block")
	workspace.Env["DATATIER_ETCD_RENAMED_URL"] = cluster.URL
	workspace.Config(`resource "datatier_etcd_auth" "test" { server = "renamed" }`).
		Fail("plan").Says("replacing it would turn authentication off", "skip_destroy")
	expect(t, "the revision", revision(), before)
}

func TestAccEtcdAuth_outdatedJWT(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword, JWT: true})
	workspace := at.Workspace(t).Config(`
resource "datatier_etcd_role" "test" {
  count = 5
  name  = "role-${count.index}"
  permission {
    key    = "/${count.index}"
    access = "read"
  }
}

resource "datatier_etcd_user" "test" {
  count    = 5
  name     = "user-${count.index}"
  password = "a password"
  roles    = ["root"]
}

resource "datatier_etcd_key" "test" {
  count = 10
  key   = "/${count.index}"
  value = "x"
}`)
	workspace.Apply("-parallelism=20").Omits("auth store")
	workspace.Settled()
	expect(t, "roles, users and keys", []int{len(raw.roles()), len(raw.users()), len(raw.get(""))}, []int{5, 6, 10})
	workspace.Destroy("-parallelism=20")

	// Without the frame's retries, and with a token that is outdated for certain.
	c := newClient(t, client.NewSettings(at.LoginURL(t)))
	acctest.Must(t, c.Ping(t.Context()))
	raw.addRole("later")
	acctest.Must(t, c.CreateKey(t.Context(), "/after", "x"))
}

const testAccAuthConfig_bootstrap = passwordVariable + `
resource "datatier_etcd_user" "root" {
  name                = "root"
  roles               = ["root"]
  password_wo         = var.password
  password_wo_version = 1
}

resource "datatier_etcd_role" "readers" {
  name = "readers"
  permission {
    key    = "/shop/"
    prefix = true
    access = "read"
  }
}

resource "datatier_etcd_user" "app" {
  name                = "app"
  roles               = [datatier_etcd_role.readers.name]
  password_wo         = var.password
  password_wo_version = 1
}

resource "datatier_etcd_auth" "test" {
  depends_on = [datatier_etcd_user.root]
}

resource "datatier_etcd_key" "mode" {
  key        = "/shop/mode"
  value      = "live"
  depends_on = [datatier_etcd_auth.test]
}
`
