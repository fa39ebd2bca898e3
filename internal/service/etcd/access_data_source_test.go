package etcd_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcdAccessDataSource_basic(t *testing.T) {
	t.Parallel()
	const audit = "datatier_etcd_access"
	at, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.addRole("shop", permit("read", "/shop/", "/shop0"), permit("write", "/shop/mode", ""))
	raw.addRole("ranges", permit("readwrite", "/a", "/shop/m"), permit("write", "/t", "\x00"))
	raw.addUser("app", "shop")
	raw.addUser("both", "shop", "ranges")
	raw.addUser("idle")
	accounts := func(config string) []string {
		found, err := at.Read(t, audit, config)
		acctest.Must(t, err)
		return found.Strings("accounts")
	}

	// The server is the judge.
	for _, user := range []string{"app", "both", "idle"} {
		login, err := logIn(t, cluster.URL, url.UserPassword(user, acctest.Password))
		acctest.Must(t, err)
		for _, key := range []string{"/", "/a", "/shop/l", "/shop/m", "/shop/mode", "/shop/mode2", "/shop0", "/z"} {
			_, readErr := login.Get(t.Context(), key)
			_, writeErr := login.Put(t.Context(), key, "x")
			for privilege, err := range map[string]error{"read": readErr, "write": writeErr} {
				config := fmt.Sprintf(`{"object": %q, "privilege": %q}`, key, privilege)
				expect(t, user+" in "+config, slices.Contains(accounts(config), user), err == nil)
			}
		}
	}
	expect(t, "everyone", accounts(`{}`), []string{"app", "both", "idle", "root"})
	expect(t, "under a prefix", accounts(`{"object": "/b*"}`), []string{"both", "root"})

	found, err := at.Read(t, audit, `{"privilege": "write"}`)
	acctest.Must(t, err)
	var entries []string
	for _, e := range found.Blocks("entries") {
		entries = append(entries,
			fmt.Sprintf("%s %s %s %s", e.String("account"), e.String("object"), e.String("way"), e.String("through")))
	}
	expect(t, "entries", entries, []string{
		"app /shop/mode role shop", "both /shop/mode role shop", `both ["/a", "/shop/m") role ranges`,
		`both ["/t", ...) role ranges`, "root * administrator root",
	})

	_, err = at.Read(t, audit, `{"privilege": "delete"}`)
	acctest.ExpectError(t, err, `no privilege "delete"`)
	_, err = suite.At(withLogin(t, cluster.URL, "app", acctest.Password)).Read(t, audit, `{}`)
	acctest.ExpectError(t, err, `need the role "root"`)

	raw.must(raw.AuthDisable(t.Context()))
	found, err = at.Read(t, audit, `{}`)
	acctest.Must(t, err)
	expect(t, "administrators", found.Strings("administrators"), []string{"(anyone)", "root"})
}
