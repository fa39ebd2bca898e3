package etcd_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcdDataSources_basic(t *testing.T) {
	t.Parallel()
	at, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	lease, err := raw.Grant(t.Context(), 3600)
	acctest.Must(t, err)
	raw.put(map[string]string{"/shop/a": "old", "/shop/b": "\xff", "/shop0": "beside"})
	raw.must(raw.Put(t.Context(), "/shop/a", "new", clientv3.WithLease(lease.ID)))
	stored := raw.get("/shop/")["/shop/a"]
	status, err := raw.Status(t.Context(), cluster.Members[0].URL)
	acctest.Must(t, err)

	// These data sources need no more than read access to the keys.
	raw.addRole("reader", permit("read", "/shop/", "/shop0"))
	raw.addUser("reader", "reader")
	at = at.At(withLogin(t, cluster.URL, "reader", acctest.Password))

	type checks = map[string]knownvalue.Check
	text, number := knownvalue.StringExact, knownvalue.Int64Exact
	list := func(elements ...knownvalue.Check) knownvalue.Check { return knownvalue.ListExact(elements) }
	key := checks{
		"key": text("/shop/a"), "value": text("new"), "value_base64": text("bmV3"),
		"lease":   text(fmt.Sprintf("%x", lease.ID)),
		"version": number(2), "create_revision": number(stored.CreateRevision), "mod_revision": number(stored.ModRevision),
	}
	resource.Test(t, at.TestCase(t, nil,
		resource.TestStep{
			Config:      `data "datatier_etcd_key" "test" { key = "/shop/absent" }`,
			ExpectError: regexp.MustCompile(`key "/shop/absent" does not exist`),
		},
		resource.TestStep{
			Config:      `data "datatier_etcd_keys" "test" { prefix = "" }`,
			ExpectError: regexp.MustCompile(`(?s)permission denied.*read access`),
		},
		resource.TestStep{
			Config: `
data "datatier_etcd_server" "test" {}
data "datatier_etcd_key" "test" { key = "/shop/a" }
data "datatier_etcd_keys" "test" { prefix = "/shop/" }
data "datatier_etcd_keys" "none" { prefix = "/shop/none/" }`,
			ConfigStateChecks: slices.Concat(
				acctest.Expect("data.datatier_etcd_key.test", key),
				acctest.Expect("data.datatier_etcd_keys.none", checks{"names": list(), "keys": list()}),
				acctest.Expect("data.datatier_etcd_keys.test", checks{
					"names": list(text("/shop/a"), text("/shop/b")),
					"keys": list(
						knownvalue.ObjectExact(key),
						knownvalue.ObjectPartial(checks{"value": knownvalue.Null(), "value_base64": text("/w=="), "lease": knownvalue.Null()}),
					),
				}),
				acctest.Expect("data.datatier_etcd_server.test", checks{
					"version": text(status.Version), "cluster_id": text(fmt.Sprintf("%x", status.Header.ClusterId)),
					"revision": number(stored.ModRevision), "auth_enabled": knownvalue.Bool(true), "alarms": list(),
					"members": list(knownvalue.ObjectPartial(checks{
						"id": text(fmt.Sprintf("%x", status.Header.MemberId)), "name": text("member-1"),
						"client_urls": list(text(cluster.Members[0].URL)),
						"leader":      knownvalue.Bool(true), "learner": knownvalue.Bool(false),
					})),
				}),
			),
		},
	))
}
