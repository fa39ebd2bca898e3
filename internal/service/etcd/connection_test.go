package etcd_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

func closedAddress(t *testing.T, box *sandbox.Sandbox) string {
	port, err := box.Port()
	acctest.Must(t, err)
	return sandbox.Address(port)
}

func TestAccEtcdConnection_closedPort(t *testing.T) {
	t.Parallel()
	at, _, cluster := own(t, etcdsandbox.Options{})
	config := testAccKeyConfig("/mode", `value = "live"`)
	workspace := at.Workspace(t).Config(config)
	workspace.Apply()

	cluster.Members[0].Stop()
	workspace.Config(config + "provider \"datatier\" {\n etcd { connect_timeout = \"1s\" }\n}")
	workspace.Fail("apply").Says("endpoint "+strings.TrimPrefix(cluster.URL, "http://"), "connection refused")
	workspace.Succeed("state list").Says(keyAddress)
}

func TestAccEtcdConnection_failsOver(t *testing.T) {
	t.Parallel()
	_, raw, cluster := own(t, etcdsandbox.Options{})
	box := acctest.Sandbox(t)
	first, err := relay.Start(box, strings.TrimPrefix(cluster.URL, "http://"))
	acctest.Must(t, err)
	c := newClient(t, client.NewSettings(strings.Join([]string{closedAddress(t, box), first.Address, cluster.URL}, ",")))

	acctest.Eventually(t, "a write past a closed endpoint", func() error { return c.SetKey(t.Context(), "/key", "first") })
	acctest.Must(t, first.Set(relay.Down))
	acctest.Eventually(t, "a write past a lost endpoint", func() error { return c.SetKey(t.Context(), "/key", "second") })
	expect(t, "value", raw.values("/key")[""], "second")
}

func TestAccEtcdConnection_tls(t *testing.T) {
	t.Parallel()
	authority, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	_, raw, cluster := own(t, etcdsandbox.Options{Authority: authority})
	issued, err := authority.Issue("root")
	acctest.Must(t, err)

	// The tls block wins over the scheme, and the certificate is the only login.
	workspace := suite.At(strings.Replace(cluster.URL, "https", "http", 1)).Workspace(t).Config(fmt.Sprintf(`
provider "datatier" {
  etcd {
    tls {
      ca_certificate     = %[1]q
      client_certificate = %[2]q
      client_key         = %[3]q
    }
  }
}

resource "datatier_etcd_auth" "test" {
  depends_on = [datatier_etcd_user.test]
}`, authority.PEM, issued.PEM, issued.KeyPEM) + testAccUserConfig("root", `roles = ["root"]`) +
		testAccKeyConfig("/mode", "value = \"live\"\ndepends_on = [datatier_etcd_auth.test]"))
	workspace.Apply()
	workspace.Settled()
	expect(t, "authentication", raw.authEnabled(), true)
	expect(t, "value", raw.values("/mode")[""], "live")

	// etcd says of a stranger's request what it says of an absent user.
	settings := client.NewSettings(cluster.URL)
	settings.TLS = certified(t, authority, "stranger")
	c := newClient(t, settings)
	_, userErr := c.FindUser(t.Context(), "root")
	_, roleErr := c.FindRole(t.Context(), "any")
	for _, err := range []error{userErr, roleErr} {
		acctest.ExpectError(t, err, "the user that the provider logs in as does not exist")
	}

	err = newClient(t, client.NewSettings(cluster.URL)).Ping(t.Context())
	acctest.ExpectError(t, err, "signed by unknown authority")
	expect(t, "an untrusted certificate is tried again", client.IsTransient(err), false)
	err = newClient(t, client.NewSettings(strings.TrimPrefix(cluster.URL, "https://"))).Ping(t.Context())
	expect(t, "remedy for "+err.Error(), client.Remedy(err), "If the endpoint serves TLS, write its URL with https://.")
	workspace.Destroy()
}

func TestAccEtcdConnection_absentUserIsNotADeletedLogin(t *testing.T) {
	t.Parallel()
	// Only a JWT outlives its user, and so only that needs a second question.
	for jwt, trips := range map[bool]int{false: 1, true: 2} {
		_, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword, JWT: jwt})
		raw.addUser("admin", "root")
		c := newClient(t, client.NewSettings(withLogin(t, cluster.URL, "admin", acctest.Password)))
		acctest.Must(t, c.Ping(t.Context()))

		// Every request about users passes through the cluster's log.
		logged := func() uint64 {
			status, err := raw.Status(t.Context(), raw.Endpoints()[0])
			acctest.Must(t, err)
			return status.RaftIndex
		}
		before := logged()
		_, err := c.FindUser(t.Context(), "absent")
		expect(t, "an absent user is not found", errors.Is(err, client.ErrNotFound), true)
		expect(t, "requests", int(logged()-before), trips)

		raw.must(raw.UserDelete(t.Context(), "admin"))
		_, err = c.FindUser(t.Context(), "root")
		expect(t, "a deleted login is refused", errors.Is(err, client.ErrAuthentication), true)
	}
}

func TestAccEtcdConnection_wrongEndpoint(t *testing.T) {
	t.Parallel()
	_, _, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	for address, want := range map[string]string{
		web.URL:                "client port",
		cluster.Members[0].URL: "has authentication on",
		strings.Replace(cluster.URL, "http", "https", 1): "serves TLS",
	} {
		c := newClient(t, client.NewSettings(address))
		// A server that hangs up on a stranger's protocol may do so before its answer is read.
		acctest.Eventually(t, "the remedy "+want, func() error {
			if err := c.Ping(t.Context()); !strings.Contains(client.Remedy(err), want) {
				return fmt.Errorf("got %w", err)
			}
			return nil
		})
	}
}
