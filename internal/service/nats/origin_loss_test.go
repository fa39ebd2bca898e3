package nats_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	natssandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/nats"
)

func TestAccNATSStream_originInAnotherDomain(t *testing.T) {
	parallel(t)
	leafAddress := sandbox.Address(must(acctest.Sandbox(t).Port())(t))
	hub := ownServer(t, natssandbox.Options{Domain: "hub", Config: fmt.Sprintf("leafnodes { listen: %q }", leafAddress)})
	leaf := ownServer(t, natssandbox.Options{Domain: "edge",
		Config: fmt.Sprintf(`leafnodes { remotes: [{url: "nats://%s"}] }`, leafAddress)})
	origin, edge := connect(t, hub.URL()), connect(t, leaf.URL())
	acctest.Eventually(t, "the hub", func() error {
		_, err := edge.Conn().Request("$JS.hub.API.INFO", nil, time.Second)
		return err
	})
	origin.createStream("ORDERS", `"retention": "interest"`)
	source := func(api string) string {
		return fmt.Sprintf("source {\nname = \"ORDERS\"\nexternal { api = %q }\n}\n", api)
	}

	// Nothing has ever answered at a mistyped prefix, so correcting it loses nothing.
	workspace := suite.At(leaf.URL()).Workspace(t)
	workspace.Config(testAccCopyConfig("COPY", source("$JS.hbu.API"))).Apply()
	workspace.Config(testAccCopyConfig("COPY", source("$JS.hub.API"))).Apply()
	origin.holdBackFromCopy("ORDERS", 4)

	const backlog = `4 messages not yet copied from stream "ORDERS" at \$JS.hub.API`
	workspace.Fail("plan", "-destroy").Says("it holds " + backlog)
	// A second source of that name makes the server replace its consumer for the first.
	workspace.Config(testAccCopyConfig("COPY", source("$JS.hub.API")+`source { name = "ORDERS" }`)).
		Fail("plan").Says("would discard " + backlog)
	workspace.Config(testAccCopyConfig("COPY", "")).Fail("plan").Says("would discard " + backlog)
	origin.expectMessages("ORDERS", 4)

	workspace.Config(testAccCopyConfig("COPY", "allow_data_loss = true")).Apply()
	origin.awaitStream("ORDERS", `{"state": {"messages": 0}}`)
}

func TestAccNATSStream_originInAnotherAccount(t *testing.T) {
	parallel(t)
	node := ownServer(t, natssandbox.Options{Config: `accounts {
  OWNER {
    jetstream: enabled
    users: [{user: owner, password: secret}]
    exports: [{service: "$JS.API.CONSUMER.>"}, {service: "$JS.FC.>"}, {stream: "copies.>"}]
  }
  GUEST {
    jetstream: enabled
    users: [{user: guest, password: secret}]
    imports: [{service: {account: OWNER, subject: "$JS.API.CONSUMER.>"}, to: "listed.CONSUMER.>"},
              {service: {account: OWNER, subject: "$JS.API.CONSUMER.CREATE.>"}, to: "hidden.CONSUMER.CREATE.>"},
              {service: {account: OWNER, subject: "$JS.FC.>"}}, {stream: {account: OWNER, subject: "copies.>"}}]
  }
}`})
	url := "nats://guest:secret@" + node.Address
	owner, guest := connect(t, "nats://owner:secret@"+node.Address), connect(t, url)
	source := func(name, api string) string {
		return fmt.Sprintf("source {\nname = %q\nexternal {\napi = %q\ndeliver = \"copies\"\n}\n}\n", name, api)
	}
	owner.createStream("HELD", `"retention": "interest"`)
	owner.createStream("KEPT", `"retention": "limits"`)
	owner.createStream("UNSEEN", `"retention": "limits"`)
	held, kept, unseen := source("HELD", "listed"), source("KEPT", "listed"), source("UNSEEN", "hidden")
	workspace := suite.At(url).Workspace(t).Config(testAccCopyConfig("COPY", held+kept+unseen))
	workspace.Apply()
	owner.publish("KEPT", 1)
	owner.publish("UNSEEN", 1)
	guest.awaitStream("COPY", `{"state": {"messages": 2}}`)
	owner.holdBackFromCopy("HELD", 4)

	workspace.Config(testAccCopyConfig("COPY", held+unseen)).Succeed("plan").Omits("Warning: NATS")
	workspace.Config(testAccCopyConfig("COPY", kept+unseen)).Fail("plan").
		Says(`up to 4 messages not yet copied from stream "HELD"`)
	workspace.Config(testAccCopyConfig("COPY", held+kept)).Fail("plan").
		Says(`could not be counted: its origin "UNSEEN"`, "as hidden.CONSUMER.LIST.UNSEEN", "allow_data_loss")
	workspace.Config(testAccCopyConfig("COPY", held+kept+"allow_data_loss = true")).Apply().Says("0 added, 1 changed")
	owner.expectMessages("HELD", 4)
}

// holdBackFromCopy pauses the one consumer that copies from an origin, and then publishes.
func (a app) holdBackFromCopy(origin string, count int) {
	a.t.Helper()
	a.awaitStream(origin, `{"state": {"consumer_count": 1}}`)
	a.api("CONSUMER.PAUSE."+origin+"."+a.consumerNames(origin)[0], `{"pause_until": "2099-01-01T00:00:00Z"}`)
	a.publish(origin, count)
}
