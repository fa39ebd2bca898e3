package mongodb_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	mongodbsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tunnel"
)

const serverConfig = `
provider "datatier" {
  mongodb {
    url = %q
    %s
  }
}
%s`

const oneCollection = `
resource "datatier_mongodb_collection" "test" {
  database = local.db
  name     = "orders"
}`

func closedAddress(t *testing.T, box *sandbox.Sandbox) string {
	t.Helper()
	port, err := box.Port()
	acctest.Must(t, err)
	return sandbox.Address(port)
}

func TestAccMongoDB_forwardedPortNeedsDirectConnection(t *testing.T) {
	server, db, configure := start(t)
	box := acctest.Sandbox(t)
	address, err := url.Parse(suite.URL(t))
	acctest.Must(t, err)
	advertised, forwarded := address.Host, closedAddress(t, box)
	// The proxy has no route to the advertised address, as if that were in another network.
	proxy, err := tunnel.StartProxy(box, tunnel.Routes{forwarded: advertised})
	acctest.Must(t, err)
	settings := fmt.Sprintf("proxy_url = %q\nconnect_timeout = \"1h\"", proxy.URL())

	address.Host, address.RawQuery = forwarded, ""
	configure(serverConfig, address, settings, oneCollection).Fail("apply").
		Says(advertised, "If "+forwarded+" is a forwarded port, add directConnection=true")

	address.RawQuery = "replicaSet=another&serverSelectionTimeoutMS=500"
	configure(serverConfig, address, settings, oneCollection).Fail("apply").
		Says(`no host in the URL is a member of the replica set "another"`)

	address.RawQuery = "directConnection=true"
	configure(serverConfig, address, settings, oneCollection).Apply()
	server.collection(db, "orders").has(`"type":"collection"`)
}

func TestAccMongoDB_tlsAndCertificateLogin(t *testing.T) {
	t.Parallel()
	box := acctest.Sandbox(t)
	authority, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	set, err := mongodbsandbox.Start(t.Context(), box, mongodbsandbox.Options{Authority: authority})
	acctest.Must(t, err)
	server := rawAt(t, set.URL(), options.Client().SetTLSConfig(authority.ClientConfig()))
	configure := configurer(suite.At(set.URL()).Workspace(t), "shop")
	const user = `
resource "datatier_mongodb_user" "test" {
  database = "$external"
  name     = "CN=deployer"
  roles    = [{ database = local.db, name = "dbOwner" }]
}`

	configure(serverConfig, set.URL()+"?serverSelectionTimeoutMS=500", "tls {}\nconnect_timeout = \"1h\"", user).
		Fail("apply").Says("unknown authority", "Check the tls block")

	// The block wins over the URL.
	trust := "ca_certificate = " + acctest.Quote(authority.PEM)
	configure(serverConfig, set.URL()+"?tls=false", "tls {\n"+trust+"\n}", user).Apply()

	certificate, err := authority.Issue("deployer")
	acctest.Must(t, err)
	settings := fmt.Sprintf("tls {\n%s\nclient_certificate = %s\nclient_key = %s\n}", trust,
		acctest.Quote(certificate.PEM), acctest.Quote(certificate.KeyPEM))
	configure(serverConfig, "mongodb://"+set.Addresses[0]+"/?authMechanism=MONGODB-X509", settings, user+oneCollection).
		Apply().Says("1 added, 0 changed")
	server.collection("shop", "orders").has(`"type":"collection"`)
}

func TestAccMongoDB_applySurvivesAStepDownBehindABastion(t *testing.T) {
	t.Parallel()
	const size = 16
	box := acctest.Sandbox(t)
	set, err := mongodbsandbox.Start(t.Context(), box, mongodbsandbox.Options{Secondaries: 2})
	acctest.Must(t, err)
	server := rawAt(t, set.URL())
	first := rawAt(t, set.URL(), options.Client().SetHosts(set.Addresses[:1]).SetDirect(true))

	// The URL names one closed port. The members are found through it, and each is counted by a relay.
	seed := closedAddress(t, box)
	routes, relays := tunnel.Routes{seed: set.Addresses[0]}, map[string]*relay.Relay{}
	for _, member := range set.Addresses {
		relays[member], err = relay.Start(box, member)
		acctest.Must(t, err)
		routes[member] = relays[member].Address
	}
	bastion, err := tunnel.StartBastion(box, routes)
	acctest.Must(t, err)
	address := strings.Replace(set.URL(), strings.Join(set.Addresses, ","), seed, 1)
	workspace := configurer(suite.At(address).Workspace(t), "shop")(serverConfig, address,
		bastion.Block()+"\nconnect_timeout = \"5m\"", `
locals {
  server   = "default"
  password = "secret"
}`+workload("shop", size))

	// The primary steps down while an index is being built and other writes are under way.
	server.run("shop", `{"insert": "shop_1", "documents": [{"a": 1}]}`)
	acctest.Must(t, workspace.Write("override.tf",
		"resource \"datatier_mongodb_collection\" \"load\" {\n adopt_existing = true\n force_destroy = true\n}\n"))
	first.run("admin", `{"configureFailPoint": "hangAfterStartingIndexBuildUnlocked", "mode": "alwaysOn"}`)
	output, err := applyUntil(t, workspace, "Building index", func(func()) {
		acctest.Eventually(t, "the step-down", func() error {
			_, err := first.try("admin", `{"replSetStepDown": 600, "secondaryCatchUpPeriodSecs": 60}`)
			return err
		})
		first.run("admin", `{"configureFailPoint": "hangAfterStartingIndexBuildUnlocked", "mode": "off"}`)
	})
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	stored{workspace.Read("log"), t}.has("Retrying")
	if count := server.countWorkload("shop"); count != size {
		t.Errorf("the new primary has %d of %d objects", count, size)
	}

	for _, member := range relays {
		member.Reset()
	}
	workspace.Settled("-parallelism=50")
	primary := server.run("admin", `{"hello": 1}`).Lookup("primary").StringValue()
	var peak int
	for member, counter := range relays {
		counts := counter.Counts()
		if peak += counts.Peak; counts.Connections == 0 || member == primary && counts.RoundTrips < size {
			t.Errorf("%s was not reached through the bastion: %+v", member, counts)
		}
	}
	if primary == set.Addresses[0] || peak > client.DefaultMaxConnections {
		t.Errorf("the primary is %s, and %d connections were open at once", primary, peak)
	}
}

func TestAccMongoDB_writeThatNoMajorityConfirmsFails(t *testing.T) {
	server, db, configure := start(t)
	server.hold("failCommand", fmt.Sprintf(`{"failCommands": ["create"], "appName": %q,
		"writeConcernError": {"code": 64, "errmsg": "waiting for replication timed out"}}`, db))
	address, err := url.Parse(suite.URL(t))
	acctest.Must(t, err)
	address.RawQuery = "appName=" + db
	configure(serverConfig, address, "", oneCollection).Fail("apply").
		Says("the change was made, but too few members confirmed it")
}
