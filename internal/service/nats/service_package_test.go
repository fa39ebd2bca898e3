package nats_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

// wayIn is one way to reach a server and log in.
type wayIn struct {
	url, settings string
	// server is where the objects must turn up.
	server app
}

func TestAccNATSProvider_waysIn(t *testing.T) {
	parallel(t)
	ways := loginWays(t)
	maps.Copy(ways, tlsWays(t))
	maps.Copy(ways, routingWays(t))

	var blocks, resources strings.Builder
	for name, way := range ways {
		fmt.Fprintf(&blocks, "nats {\n name = %q\n url = %s\n %s\n}\n", name, acctest.Quote(way.url), way.settings)
		fmt.Fprintf(&resources, `
resource "datatier_nats_kv_bucket" %[1]q {
  server = %[1]q
  name   = %[1]q
}

resource "datatier_nats_kv_entry" %[1]q {
  server = %[1]q
  bucket = datatier_nats_kv_bucket.%[1]s.name
  key    = "way"
  value  = %[1]q
}
`, name)
	}
	workspace := suite.Workspace(t).Config(providerBlock(blocks.String()) + resources.String())
	workspace.Apply()
	workspace.Settled()
	for name, way := range ways {
		way.server.expectValue(name, "way", name)
	}
	workspace.Destroy()
	for name, way := range ways {
		way.server.expectNoStream("KV_" + name)
	}
}

func loginWays(t *testing.T) map[string]wayIn {
	t.Helper()
	key := must(nkeys.CreateUser())(t)
	public := must(key.PublicKey())(t)
	users := ownServer(t, natssandbox.Options{
		Config: fmt.Sprintf(`authorization { users: [{user: admin, password: "p@ss,word"}, {nkey: %s}] }`, public),
	})
	usersApp := connect(t, users.URL(), natsgo.UserInfo("admin", "p@ss,word"))
	tokens := ownServer(t, natssandbox.Options{Config: `authorization { token: "the-token" }`})
	tokensApp := connect(t, tokens.URL(), natsgo.Token("the-token"))
	operator := must(natssandbox.NewOperator())(t)
	trusting := ownServer(t, natssandbox.Options{Config: operator.Config})
	closed := sandbox.Address(must(acctest.Sandbox(t).Port())(t))

	return map[string]wayIn{
		"password_in_url": {"NATS://admin:p%40ss%2Cword@" + users.Address, "", usersApp},
		"password": {"nats://other:wrong@" + users.Address,
			"username = \"admin\"\npassword = \"p@ss,word\"", usersApp},
		"several":       {closed + ", " + users.Address, "username = \"admin\"\npassword = \"p@ss,word\"", usersApp},
		"nkey":          {users.URL(), "nkey = " + acctest.Quote(string(must(key.Seed())(t))+"\r\n"), usersApp},
		"token":         {tokens.URL(), `token = "the-token"`, tokensApp},
		"token_in_url":  {"nats://the-token@" + tokens.Address, "", tokensApp},
		"token_command": {tokens.URL(), `password_command = ["echo", "the-token"]`, tokensApp},
		"credentials": {
			trusting.URL(), "credentials = " + acctest.Quote(strings.ReplaceAll(operator.Credentials, "\n", "\r\n")),
			connect(t, trusting.URL(), natsgo.UserCredentialBytes([]byte(operator.Credentials))),
		},
	}
}

func tlsWays(t *testing.T) map[string]wayIn {
	t.Helper()
	authority := must(sandbox.NewAuthority())(t)
	files := must(authority.WriteServerFiles(t.TempDir()))(t)
	keys := fmt.Sprintf("cert_file: %q, key_file: %q", files.Certificate, files.Key)
	trust := "ca_certificate = " + acctest.Quote(authority.PEM)
	socket := sandbox.Address(must(acctest.Sandbox(t).Port())(t))

	first := ownServer(t, natssandbox.Options{Config: fmt.Sprintf("tls { %[1]s, timeout: 60, handshake_first: true "+
		"}\nwebsocket { listen: %[2]q, tls { %[1]s, timeout: 60 } }", keys, socket)})
	firstApp := connect(t, first.URL(), natsgo.Secure(authority.ClientConfig()), natsgo.TLSHandshakeFirst())
	mutual := ownServer(t, natssandbox.Options{Config: fmt.Sprintf("tls { %s, timeout: 60, ca_file: %q, verify: true }",
		keys, files.Authority)})
	issued := must(authority.Issue("admin"))(t)

	return map[string]wayIn{
		"tls_first": {first.URL(), "tls_handshake_first = true\ntls {\n" + trust + "\n}", firstApp},
		"websocket": {"ws://" + socket, "tls {\n" + trust + "\n}", firstApp},
		"client_certificate": {
			"tls://" + mutual.Address,
			fmt.Sprintf("tls {\n%s\nclient_certificate = %s\nclient_key = %s\n}", trust, acctest.Quote(issued.PEM),
				acctest.Quote(issued.KeyPEM)),
			connect(t, mutual.URL(), natsgo.RootCAs(files.Authority), natsgo.ClientCert(files.Certificate, files.Key)),
		},
	}
}

func routingWays(t *testing.T) map[string]wayIn {
	t.Helper()
	accounts := ownServer(t, natssandbox.Options{Config: `accounts {
  OWNER {
    jetstream: enabled
    users: [{user: owner, password: secret}, {user: confined, password: secret, permissions: {subscribe: ["_MINE.>"]}}]
    exports: [{service: "$JS.API.>"}, {service: "$KV.>"}]
  }
  GUEST {
    users: [{user: guest, password: secret}]
    imports: [{service: {account: OWNER, subject: "$JS.API.>"}, to: "theirs.>"},
              {service: {account: OWNER, subject: "$KV.>"}, to: "theirs.$KV.>"}]
  }
}`})
	owner := connect(t, "nats://owner:secret@"+accounts.Address)

	leafAddress := sandbox.Address(must(acctest.Sandbox(t).Port())(t))
	hub := ownServer(t, natssandbox.Options{Domain: "hub", Config: fmt.Sprintf("leafnodes { listen: %q }", leafAddress)})
	leaf := ownServer(t, natssandbox.Options{Domain: "edge",
		Config: fmt.Sprintf(`leafnodes { remotes: [{url: "nats://%s"}] }`, leafAddress)})
	throughHub := connect(t, hub.URL()).Conn()
	acctest.Eventually(t, "the leaf node", func() error {
		_, err := throughHub.Request("$JS.edge.API.INFO", nil, time.Second)
		return err
	})

	return map[string]wayIn{
		"inbox_prefix": {"nats://confined:secret@" + accounts.Address, `inbox_prefix = "_MINE"`, owner},
		"api_prefix":   {"nats://guest:secret@" + accounts.Address, `api_prefix = "theirs."`, owner},
		"domain":       {hub.URL(), `domain = "edge"`, connect(t, leaf.URL())},
	}
}

func TestAccNATSProvider_refreshFailuresKeepState(t *testing.T) {
	parallel(t)
	const accounts = `accounts {
  SHOP {
    jetstream: enabled
    users: [
      {user: admin, password: secret}
      {user: blind, password: secret, permissions: {publish: {deny: ["$JS.API.STREAM.>"]}}}
      {user: deaf, password: secret, permissions: {subscribe: {deny: ["_INBOX.>"]}}}
    ]
  }
  PLAIN { users: [{user: plain, password: secret}] }
}`
	node := ownServer(t, natssandbox.Options{Config: accounts})
	workspace := suite.Workspace(t)
	as := func(user, settings string) *acctest.Workspace {
		return workspace.Config(providerBlock(fmt.Sprintf("nats {\n url = \"nats://%s:secret@%s\"\n %s\n}", user,
			node.Address, settings)) + testAccStreamConfig("ORDERS", ""))
	}
	as("admin", "").Apply()
	state := workspace.Read("terraform.tfstate")

	as("admin", `domain = "nowhere"`).Fail("apply").Says(`no JetStream answers on \$JS.nowhere.API.INFO`,
		"domain or api_prefix").Omits("deadline")
	as("blind", "").Fail("apply").Says(`may not publish to \$JS.API.STREAM.INFO.ORDERS`,
		"publish permissions").Omits("deadline")
	as("deaf", "").Fail("apply").Says(`may not subscribe to _INBOX`, "inbox_prefix").Omits("deadline")
	as("plain", "").Fail("apply").Says("JetStream not enabled for account", "10039")
	as("admin", "tls {}").Fail("apply").Says("Enable TLS on the server")
	acctest.Must(t, node.Restart(t.Context(), natssandbox.Options{NoJetStream: true}))
	as("admin", "").Fail("apply").Says("Check that JetStream is enabled").Omits("deadline")

	if workspace.Read("terraform.tfstate") != state {
		t.Error("a failed refresh changed the state")
	}
	acctest.Must(t, node.Restart(t.Context(), natssandbox.Options{Config: accounts}))
	workspace.Settled()
}

func TestNATSProvider_badSettings(t *testing.T) {
	for settings, want := range map[string]string{
		`"credentials": "/home/me/user.creds"`: "not its path",
		`"nkey": "UABCDEF"`:                    `starts with "SU"`,
		`"domain": "a b"`:                      "domain:",
		`"domain": "a", "api_prefix": "b"`:     "cannot both be set",
		`"inbox_prefix": "_MINE.>"`:            "wildcard",
	} {
		acctest.ExpectError(t, suite.Configure(t, `{"nats": [{"url": "nats://127.0.0.1:1", `+settings+`}]}`),
			regexp.QuoteMeta(want))
	}
}

func providerBlock(servers string) string {
	return "provider \"datatier\" {\n" + servers + "\n}\n"
}
