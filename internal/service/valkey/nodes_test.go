package valkey_test

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tunnel"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccValkeyNodes_replica(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	at(replica).run(t, "CONFIG", "SET", "timeout", "900")
	config := testAccUserConfig_password("app", "secret", 1, "") + testAccSettingConfig("test", "timeout", "600") +
		testAccFunctionLibraryConfig("billing", "1")

	// Any node leads to the others.
	workspace := suite.At(replica.URL()).Workspace(t).Config(config)
	workspace.Apply()
	expect(t, "the function's result", at(primary).integer(t, "FCALL", "billing_get", "0"), 1)

	at(replica).run(t, "ACL", "SETUSER", "app", "+flushall", ">on-one-node")
	at(replica).run(t, "CONFIG", "SET", "timeout", "1000")
	workspace.Apply().Says(`out_of_sync_nodes = \[ - "`+replica.Address(), "0 added, 2 changed, 0 destroyed")
	for _, each := range []node{at(primary), at(replica)} {
		expect(t, "rules", each.rules(t, "app"), "on resetchannels -@all")
		expect(t, "timeout", each.setting(t, "timeout"), "600")
		each.expectPasswords(t, "app", []string{"secret"}, "on-one-node")
	}

	// A primary forgets a replica that is down; the list does not.
	replica.Stop()
	listed := fmt.Sprintf("nodes = [%q, %q]\n", primary.Address(), replica.Address())
	workspace.Env["DATATIER_VALKEY_URL"] = primary.URL()
	workspace.Config(providerConfig(listed+`connect_timeout = "2s"`) + config).Fail("plan").Says("could not be reached")

	acctest.Must(t, replica.Restart(t.Context()))
	workspace.Config(providerConfig(listed) + config).Destroy()
	expect(t, "the primary's timeout", at(primary).setting(t, "timeout"), "0")
	expect(t, "the replica's timeout", at(replica).setting(t, "timeout"), "900")
	expect(t, "the replica's user", at(replica).rules(t, "app"), "absent")
}

func TestAccValkeyNodes_sentinelFailover(t *testing.T) {
	parallel(t)
	primary := startNode(t, valkeybox.Options{})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	sentinel, err := primary.StartSentinel(t.Context())
	acctest.Must(t, err)
	at(sentinel).run(t, "ACL", "SETUSER", "watcher", "on", ">watching", "+sentinel")

	box := acctest.Sandbox(t)
	entrance := closedAddress(t, box)
	bastion, err := tunnel.StartBastion(box, tunnel.Routes{
		entrance: sentinel.Address(), primary.Address(): primary.Address(), replica.Address(): replica.Address(),
	})
	acctest.Must(t, err)
	login := at(sentinel).edit(func(address *url.URL) {
		address.Host, address.RawQuery = entrance, "master_set="+valkeybox.MasterSet
	})
	config := providerConfig("sentinel_username = \"watcher\"\nsentinel_password = \"watching\"\n"+bastion.Block()) +
		testAccUserConfig_password("orders", acctest.Password, 1, "")
	workspace := suite.At(string(login)).Workspace(t).Config(config)
	workspace.Apply()
	for _, advertised := range []string{primary.Address(), replica.Address()} {
		expect(t, advertised+" went through the tunnel", slices.Contains(bastion.Requested(), advertised), true)
	}

	acctest.Must(t, sentinel.Failover(t.Context(), replica))
	expect(t, "the replica's role", at(replica).info(t, "role"), "master")
	at(replica).expectPasswords(t, "orders", []string{acctest.Password})
	workspace.Settled()

	workspace.Config(config + testAccFunctionLibraryConfig("billing", "1")).Apply()
	expect(t, "the function's result on the new primary", at(replica).integer(t, "FCALL", "billing_get", "0"), 1)
}

func TestAccValkeyNodes_clusterChanges(t *testing.T) {
	parallel(t)
	cluster := startCluster(t, 3)
	replica, err := cluster.AddReplica(t.Context(), cluster.Nodes[0])
	acctest.Must(t, err)
	config := func(settings, password string, version int) string {
		return providerConfig("max_connections = 2\n"+settings) + testAccUserConfig_password("app", password, version, "") +
			testAccFunctionLibraryConfig("billing", "1")
	}
	workspace := suite.At(cluster.Nodes[1].URL()).Workspace(t).Config(config("", "old", 1))
	workspace.Apply()

	joined, err := cluster.AddPrimary(t.Context())
	acctest.Must(t, err)
	missing := `out_of_sync_nodes = \[ - "` + joined.Address()
	workspace.Apply().Says(missing+".*"+missing, "0 added, 2 changed, 0 destroyed")
	expect(t, "the new node's libraries", fmt.Sprint(at(joined).libraries(t)), "[billing]")
	for _, member := range cluster.Nodes {
		at(member).expectPasswords(t, "app", []string{"old"})
		if calls := at(member).run(t, "INFO", "commandstats").String(); strings.Contains(calls, "deluser") ||
			strings.Contains(calls, "function|delete") {
			t.Errorf("something was deleted on %s", member.Address())
		}
	}

	replica.Stop()
	workspace.Config(config(`connect_timeout = "3s"`, "new", 2)).Fail("apply", "-refresh=false").
		Says("Unable to Update Valkey User", "node "+replica.Address(), "CLUSTER FORGET")
	at(joined).expectPasswords(t, "app", []string{"old"}, "new")

	acctest.Must(t, replica.Restart(t.Context()))
	workspace.Config(config("", "new", 2)).Apply()
	for _, member := range cluster.Nodes {
		at(member).expectPasswords(t, "app", []string{"new"}, "old")
	}
	workspace.Settled()
}

func TestAccValkeyNodes_clusterThroughProxy(t *testing.T) {
	parallel(t)
	// Only the proxy knows these ports, so a client that dials an advertised node directly fails.
	box := acctest.Sandbox(t)
	cluster := startCluster(t, 3)
	entrance := closedAddress(t, box)
	routes := tunnel.Routes{entrance: cluster.Nodes[0].Address()}
	for _, member := range cluster.Nodes {
		closed, err := box.Port()
		acctest.Must(t, err)
		routes[sandbox.Address(closed)] = member.Address()
		at(member).run(t, "CONFIG", "SET", "cluster-announce-port", strconv.Itoa(closed))
		acctest.Must(t, cluster.Nodes[0].AwaitText(t.Context(), sandbox.Address(closed)+"@", "CLUSTER", "NODES"))
	}
	proxy, err := tunnel.StartProxy(box, routes)
	acctest.Must(t, err)

	login := at(cluster.Nodes[0]).edit(func(address *url.URL) { address.Host = entrance })
	workspace := suite.At(string(login)).Workspace(t).
		Config(providerConfig(fmt.Sprintf("proxy_url = %q", proxy.URL())) + testAccUserConfig("app", "") + `
resource "datatier_valkey_consumer_group" "test" {
  count  = 12
  stream = "stream-${count.index}"
  name   = "billing"
}
`)
	workspace.Apply()
	workspace.Settled()
	workspace.Destroy().Says("13 destroyed")
	for _, member := range cluster.Nodes {
		streams := at(member).strings(t, "KEYS", "stream-*")
		expect(t, "the shard has streams", len(streams) > 0, true)
		for _, stream := range streams {
			expect(t, "groups of "+stream, at(member).groups(t, stream), "")
		}
	}
}

func TestAccValkeyNodes_tls(t *testing.T) {
	parallel(t)
	authority, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	certificate, err := authority.Issue("provider")
	acctest.Must(t, err)
	primary := startNode(t, valkeybox.Options{Authority: authority})
	replica, err := primary.StartReplica(t.Context())
	acctest.Must(t, err)
	config := testAccUserConfig_password("app", "secret", 1, "") + testAccSettingConfig("test", "tls-auth-clients", "yes")
	trust := "ca_certificate = " + acctest.Quote(authority.PEM) + "\n"

	workspace := suite.At(primary.URL()).Workspace(t).Config(config)
	workspace.Fail("plan").Says("certificate signed by unknown authority")

	// The block demands TLS, whatever the scheme.
	workspace.Env["DATATIER_VALKEY_URL"] = strings.Replace(primary.URL(), "valkeys://", "redis://", 1)
	workspace.Config(providerConfig("tls {\n"+trust+"}") + config).Fail("plan").Says("no client certificate")
	identity := fmt.Sprintf("client_certificate = %s\nclient_key = %s\n", acctest.Quote(certificate.PEM),
		acctest.Quote(certificate.KeyPEM))
	workspace.Config(providerConfig("tls {\n"+trust+identity+"}") + config).Apply()
	acctest.ExpectError(t, replica.Do(t.Context(), "PING").Error(), "certificate required|reset|broken pipe")

	workspace.Config(providerConfig("tls {\n"+trust+identity+"}") +
		testAccUserConfig_password("app", "secret", 1, "")).Apply()
	acctest.Must(t, replica.Do(t.Context(), "AUTH", "app", "secret").Error())
}

func startCluster(t *testing.T, primaries int) *valkeybox.Cluster {
	t.Helper()
	cluster, err := valkeybox.StartCluster(t.Context(), acctest.Sandbox(t), primaries, valkeybox.Options{})
	acctest.Must(t, err)
	return cluster
}

func closedAddress(t *testing.T, box *sandbox.Sandbox) string {
	t.Helper()
	port, err := box.Port()
	acctest.Must(t, err)
	return sandbox.Address(port)
}
