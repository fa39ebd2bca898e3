package etcd_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcdKeyEphemeral_basic(t *testing.T) {
	t.Parallel()
	key, raw := "/"+acctest.Name(), shared(t)
	open := func(revision int64) (string, error) {
		opened, err := suite.Open(t, "datatier_etcd_key", fmt.Sprintf(`{"key": %q, "revision": %d}`, key, revision))
		return fmt.Sprint(opened.IsSet("value"), " ", opened.String("value_base64")), err
	}
	_, err := open(0)
	acctest.ExpectError(t, err, "does not exist")

	raw.put(map[string]string{key: "\xff"})
	written := raw.get(key)[key].ModRevision
	got, err := open(written)
	acctest.Must(t, err)
	expect(t, "text and base64", got, "false /w==")
	_, err = open(written + 1)
	acctest.ExpectError(t, err, "which is before")
	raw.must(raw.Delete(t.Context(), key))
}

// It applies the first configuration of the guide. A variable that is new on every run stands in for random_password.
func TestAccEtcdKeyEphemeral_storeAndAccountStayTogether(t *testing.T) {
	t.Parallel()
	const key, stored, account = "/secrets/shop-app", "datatier_etcd_key.password", "datatier_etcd_user.app"
	at, raw, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	guide, err := os.ReadFile("../../../templates/guides/secrets.md")
	acctest.Must(t, err)
	recipe := regexp.MustCompile("(?s)```terraform\n(.*?)```").FindStringSubmatch(string(guide))[1]
	recipe = regexp.MustCompile(`(?s)ephemeral "random_password".*?\n}`).ReplaceAllLiteralString(recipe, passwordVariable)
	recipe = strings.ReplaceAll(recipe, "ephemeral.random_password.app.result", "var.password")

	workspace := at.Workspace(t)
	acctest.Must(t, workspace.Write("versions.tf", "")) // The guide has its own.
	rotation := func(version int) *acctest.Workspace {
		config := strings.Replace(recipe, "value_wo_version = 1", fmt.Sprint("value_wo_version = ", version), 1)
		return withPassword(workspace, "random-"+rand.Text()).Config(config)
	}
	last := ""
	together := func(after string, rotated bool) {
		t.Helper()
		password := raw.values(key)[""]
		_, err := raw.Authenticate(t.Context(), "shop-app", password)
		expect(t, "the stored password's login, after "+after, err, nil)
		expect(t, "it is new, after "+after, password != last && strings.HasPrefix(password, "random-"), rotated)
		handed, err := url.Parse(raw.values("/config/shop/etcd-url")[""])
		acctest.Must(t, err)
		expect(t, "the application's login, after "+after, handed.User.String(), "shop-app:"+password)
		expect(t, "state has it", strings.Contains(workspace.Read("terraform.tfstate"), "random-"), false)
		last = password
	}

	rotation(1).Apply().Omits("random-")
	together("the first apply", true)
	written := time.Now()
	rotation(1).Settled()

	// The store is rebuilt and the account survives, so the next password gets the revision of the last.
	revision := raw.get(key)[key].ModRevision
	_, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.must(raw.UserAdd(t.Context(), "shop-app", last))
	workspace.Env["DATATIER_ETCD_URL"] = cluster.URL
	acctest.Eventually(t, "the next second, which value_set_at counts", func() error {
		if time.Since(written) < time.Second {
			return errors.New("not yet")
		}
		return nil
	})
	rotation(1).Apply()
	expect(t, "the revision in the rebuilt store", raw.get(key)[key].ModRevision, revision)
	together("a rebuild of the store", true)

	raw.put(map[string]string{key: "by hand"})
	rotation(1).Apply()
	together("drift in the store", true)
	raw.must(raw.Delete(t.Context(), key))
	rotation(1).Apply()
	together("the key was deleted", true)
	raw.must(raw.UserDelete(t.Context(), "shop-app"))
	rotation(1).Apply()
	together("the account was deleted", false)
	rotation(1).Apply("-replace=" + account)
	together("a replacement of the account", false)
	rotation(1).Apply("-replace=" + stored)
	together("a replacement of the key", true)

	// A login that lacks the right makes one write fail.
	raw.addRole("limited", permit("read", "\x00", "\x00"))
	raw.addUser("limited", "limited")
	failAsLimited := func(version int, says string) {
		t.Helper()
		workspace.Env["DATATIER_ETCD_URL"] = withLogin(t, cluster.URL, "limited", acctest.Password)
		rotation(version).Fail("apply").Says(says)
		workspace.Env["DATATIER_ETCD_URL"] = cluster.URL
	}
	failAsLimited(2, "Unable to Update etcd Key")
	together("the store's write failed", false)
	rotation(2).Apply()
	together("the apply after that", true)

	raw.addRole("writer", permit("readwrite", "\x00", "\x00"))
	raw.must(raw.UserGrantRole(t.Context(), "limited", "writer"))
	failAsLimited(3, "Unable to Update etcd User")
	expect(t, "the store is ahead", raw.values(key)[""] != last, true)
	rotation(3).Apply()
	together("the account's write failed", true)

	rotation(3).Settled()
	rotation(3).Destroy()
	expect(t, "keys", len(raw.get("")), 0)
}
