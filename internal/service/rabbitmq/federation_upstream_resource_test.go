package rabbitmq_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const federationUpstreamAddress = "datatier_rabbitmq_federation_upstream.test"

func TestAccRabbitMQFederationUpstream_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	parameter := segments{"parameters", "federation-upstream", vhost, "west"}
	identityImport := acctest.IdentityImportStep(federationUpstreamAddress)
	identityImport.ExpectNonEmptyPlan = true
	runSteps(t, testAccCheckFederationUpstreamDestroy(t),
		resource.TestStep{
			Config: testAccFederationUpstreamConfig_basic(vhost, "west",
				"uris = [\"amqp:///a\", \"amqp:///b\"]\nqueue_type = \"quorum\""),
			Check: b.has(`{"value": {"uri": ["amqp:///a", "amqp:///b"], "queue-type": "quorum"}}`, parameter...),
		},
		resource.TestStep{
			// The apply repairs the URI, and keeps the key that has no attribute.
			PreConfig: func() { b.put(`{"value": {"uri": "amqp:///by-hand", "bind-nowait": true}}`, parameter...) },
			Config: testAccFederationUpstreamConfig_basic(vhost, "west", `
  uris            = ["amqp:///a", "amqp:///b"]
  ack_mode        = "on-publish"
  prefetch_count  = 10
  reconnect_delay = "1m"
  trust_user_id   = true
  exchange        = "theirs"
  max_hops        = 2
  expires         = "1h"
  message_ttl     = "1.5s"
  queue           = "their-queue"
  consumer_tag    = "link"`),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, federationUpstreamAddress),
			Check: b.has(
				`{"value": {"uri": ["amqp:///a", "amqp:///b"], "bind-nowait": true, "ack-mode": "on-publish", "prefetch-count": 10,
				"reconnect-delay": 60, "trust-user-id": true, "exchange": "theirs", "max-hops": 2, "expires": 3600000, "message-ttl": 1500,
				"queue": "their-queue", "consumer-tag": "link"}}`,
				parameter...),
		},
		suite.ImportStep(federationUpstreamAddress, "uris"),
		identityImport,
		acctest.ListStep("datatier_rabbitmq_federation_upstream", fmt.Sprintf("vhost = %q", vhost), vhost, "west"),
	)
}

func TestAccRabbitMQFederationUpstream_disappears(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckFederationUpstreamDestroy(t), b.disappears(
		testAccFederationUpstreamConfig_basic("/", name, `uris = ["amqp:///a"]`),
		federationUpstreamAddress,
		"parameters",
		"federation-upstream",
		"/",
		name,
	))
}

func TestAccRabbitMQFederationUpstream_carriesMessages(t *testing.T) {
	b, w := parallelWorkspace(t)
	upstream, downstream := b.newVhost(), b.newVhost()
	b.newQueue(downstream, "jobs", "classic")
	uris := fmt.Sprintf("uris_wo = [%q]\nuris_wo_version = 1", b.uri(upstream))
	w.Config(testAccFederationUpstreamConfig_basic(downstream, upstream, uris) +
		testAccExchangeConfig_basic(downstream, "jobs", `type = "topic"`) +
		testAccPolicyConfig_basic(downstream, "federate", `
  apply_to   = "exchanges"
  definition = jsonencode({ federation-upstream = datatier_rabbitmq_federation_upstream.test.name })`) + fmt.Sprintf(`
resource "datatier_rabbitmq_binding" "test" {
  vhost       = %q
  source      = datatier_rabbitmq_exchange.test.name
  destination = "jobs"
  routing_key = "order.#"
}`, downstream)).
		Apply()

	acctest.Eventually(t, "the link to bind upstream", func() error {
		if !slices.ContainsFunc(b.objects("bindings", upstream),
			func(binding map[string]any) bool { return binding["routing_key"] == "order.#" }) {
			return errors.New("it has not")
		}
		return nil
	})
	b.channel(upstream).publish("jobs", "order.created", "from the west")
	b.channel(downstream).receive("jobs", "from the west", nil)
	acctest.Eventually(t, "the link to acknowledge it", func() error {
		if b.held(upstream, "") > 0 {
			return errors.New("it has not")
		}
		return nil
	})

	// The link's own queue is nobody's to manage.
	w.Config(w.Read("main.tf")+fmt.Sprintf(`
data "datatier_rabbitmq_queues" "upstream" {
  vhost = %q
}

output "queues" {
  value = length(data.datatier_rabbitmq_queues.upstream.names)
}`, upstream)).Apply().Says("0 added, 0 changed, 0 destroyed", "queues = 0")

	// Only a link that never cleans up leaves its queue, with any backlog, on the upstream.
	w.Config(
		strings.Replace(w.Read("main.tf"), "uris_wo_version = 1", "uris_wo_version = 1\nresource_cleanup_mode = \"never\"",
			1),
	)
	w.Apply().Omits("discard")
	acctest.Eventually(t, "the link to run again", func() error {
		if links := b.objects("federation-links", downstream); len(links) != 1 || links[0]["status"] != "running" {
			return fmt.Errorf("the links are %v", links)
		}
		return nil
	})
	w.Destroy()
	if queues := b.names("queues", upstream); len(queues) != 1 {
		t.Errorf("the upstream has the queues %q, want the link's", queues)
	}
}

func TestAccRabbitMQFederationUpstream_linkToAnotherClusterMustBeIdle(t *testing.T) {
	b, w := parallelWorkspace(t)
	upstream, downstream := b.newVhost(), b.newVhost()
	b.federate(downstream, "orders", upstream)
	w.Config(testAccFederationUpstreamConfig_basic(downstream, upstream, fmt.Sprintf("uris = [%q]", b.uri(upstream)))).
		Apply()
	queue := b.awaitLink(upstream, downstream, "orders")

	// The proxy hides the upstream's vhost, as if it were on another cluster.
	w.Env[urlVariable] = newFront(b, func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path, r.URL.RawPath = strings.Replace(r.URL.Path, "/queues/"+upstream, "/queues/absent", 1), ""
		return false
	}).url
	w.Succeed("plan", "-destroy").Omits("discard")

	messages := b.channel(upstream)
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			if messages.Publish("", queue, false, false, amqp.Publishing{}) != nil {
				return
			}
		}
	}()
	w.Fail("plan", "-destroy").
		Says(`would discard an unknown number of messages in the queue that federates exchange "orders"`)
}

func TestAccRabbitMQFederationUpstream_sparesItsNamesakeInAnotherVhost(t *testing.T) {
	b, w := parallelWorkspace(t)
	source, theirs, ours, name := b.newVhost(), b.newVhost(), b.newVhost(), acctest.Name()
	uris := fmt.Sprintf(`uris = ["amqp:///%s"]`, source)
	config := testAccFederationUpstreamConfig_basic(ours, name, uris)
	w.Config(config).Apply()
	b.put(fmt.Sprintf(`{"value": {"uri": "amqp:///%s"}}`, source), "parameters", "federation-upstream", theirs, name)
	b.federate(theirs, "orders", name)
	b.channel(source).hold(b.awaitLink(source, theirs, "orders"), 5)

	refusal := fmt.Sprintf(`5 messages in the queue that federates exchange "orders" from upstream %q of vhost %q`, name, theirs)
	w.Config(testAccFederationUpstreamConfig_basic(ours, name, uris+"\nprefetch_count = 1")).Fail("apply", "-auto-approve").Says(refusal)
	w.Config(testAccFederationUpstreamConfig_basic(ours, name+"-own", uris)).Apply()
	w.Config(config).Fail("apply", "-auto-approve").Says(refusal)
	if held := b.held(source, "federation: "); held != 5 {
		t.Errorf("%d messages wait, want 5", held)
	}

	w.Config(testAccFederationUpstreamConfig_basic(ours, name, uris+"\nallow_data_loss = true")).Apply().Says(refusal)
	acctest.Eventually(t, "the server to discard them, as foreseen", func() error {
		if b.held(source, "federation: ") > 0 {
			return errors.New("it has not")
		}
		return nil
	})
}

func TestAccRabbitMQFederationUpstream_needsMonitoringOnlyWhereThereAreLinks(t *testing.T) {
	b := parallelBroker(t)
	theirs, ours, name, user := b.newVhost(), b.newVhost(), acctest.Name(), b.newUser("policymaker")
	b.permit(theirs, user, "")
	b.permit(ours, user, "")
	b.put(fmt.Sprintf(`{"value": {"uri": "amqp:///%s"}}`, ours), "parameters", "federation-upstream", theirs, name)
	c := connect(t, b.as(user, acctest.Password))
	if discards, err := c.ListNamesakeDiscards(t.Context(), ours, name); err != nil || len(discards) > 0 {
		t.Errorf("without a link, got %v and %v", discards, err)
	}
	b.federate(theirs, "orders", name)
	_, err := c.ListNamesakeDiscards(t.Context(), ours, name)
	acctest.ExpectError(t, err, "Not monitor user")
}

func testAccCheckFederationUpstreamDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_federation_upstream",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Upstream, error) {
			return tfrabbitmq.FindUpstream(ctx, c, a["vhost"], a["name"])
		},
	)
}

func testAccFederationUpstreamConfig_basic(vhost, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_federation_upstream" "test" {
  vhost = %[1]q
  name  = %[2]q
  %[3]s
}
`, vhost, name, settings)
}
