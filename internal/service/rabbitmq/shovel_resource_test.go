package rabbitmq_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const shovelAddress = "datatier_rabbitmq_shovel.test"

// localEnds has the shovel reach its own vhost without a login.
func localEnds(vhost string) string {
	return fmt.Sprintf("source_uris = [\"amqp:///%[1]s\"]\ndestination_uris = [\"amqp:///%[1]s\"]\n", vhost)
}

func TestAccRabbitMQShovel_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	parameter := segments{"parameters", "shovel", vhost, "drain"}
	uris := fmt.Sprintf(`"src-uri": "amqp:///%[1]s", "dest-uri": "amqp:///%[1]s"`, vhost)
	identityImport := acctest.IdentityImportStep(shovelAddress)
	identityImport.ExpectNonEmptyPlan = true
	runSteps(t, testAccCheckShovelDestroy(t),
		resource.TestStep{
			Config: testAccShovelConfig_basic(vhost, "drain",
				localEnds(vhost)+"source_queue = \"a\"\ndestination_queue = \"b\""),
			Check: resource.ComposeTestCheckFunc(
				b.has(`{"value": {`+uris+`, "src-queue": "a", "dest-queue": "b"}}`, parameter...),
				b.has(`{"state": "running"}`, "shovels", vhost),
			),
		},
		resource.TestStep{
			Config: testAccShovelConfig_basic(vhost, "drain", localEnds(vhost)+`
  ack_mode                         = "on-publish"
  reconnect_delay                  = "30s"
  source_exchange                  = "amq.topic"
  source_exchange_key              = "#"
  source_prefetch_count            = 10
  source_delete_after              = "500"
  source_consumer_arguments        = jsonencode({ x-priority = 1 })
  destination_exchange             = "amq.direct"
  destination_exchange_key         = "moved"
  destination_publish_properties   = jsonencode({ delivery_mode = 2 })
  destination_add_forward_headers  = true
  destination_add_timestamp_header = true`),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, shovelAddress),
			Check: b.has(
				`{"value": {`+uris+`, "ack-mode": "on-publish", "reconnect-delay": 30, "src-exchange": "amq.topic", "src-exchange-key": "#",
				"src-prefetch-count": 10, "src-delete-after": 500, "src-consumer-args": {"x-priority": 1}, "dest-exchange": "amq.direct",
				"dest-exchange-key": "moved", "dest-publish-properties": {"delivery_mode": 2}, "dest-add-forward-headers": true,
				"dest-add-timestamp-header": true}}`,
				parameter...),
		},
		suite.ImportStep(shovelAddress, "source_uris", "destination_uris"),
		identityImport,
		acctest.ListStep("datatier_rabbitmq_shovel", fmt.Sprintf("vhost = %q", vhost), vhost, "drain"),
	)
}

func TestAccRabbitMQShovel_disappears(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	runSteps(t, testAccCheckShovelDestroy(t), b.disappears(
		testAccShovelConfig_basic(vhost, "drain", localEnds(vhost)+"source_queue = \"a\"\ndestination_queue = \"b\""),
		shovelAddress, "parameters", "shovel", vhost, "drain"))
}

func TestAccRabbitMQShovel_carriesMessagesAndHidesPasswords(t *testing.T) {
	b, w := parallelWorkspace(t)
	from, to := b.newVhost(), b.newVhost()
	password, _ := b.login.User.Password()
	w.Env["TF_LOG"], w.Env["TF_LOG_PATH"] = "trace", filepath.Join(w.Dir, "log")
	configure := func(destination string) *acctest.Workspace {
		w.Env["TF_VAR_uris"] = fmt.Sprintf("[%q, %q]", b.uri(from), destination)
		return w.Config(
			testAccExchangeConfig_basic(from, "orders", `type = "topic"`) + testAccQueueConfig_basic(from, "outbox", "") +
				testAccShovelConfig_basic(from, "export", `
  source_uris_wo              = [var.uris[0]]
  source_uris_wo_version      = 1
  source_queue                = datatier_rabbitmq_binding.test.destination
  destination_uris_wo         = [var.uris[1]]
  destination_uris_wo_version = 1
  destination_queue           = "inbox"
  destination_queue_arguments = jsonencode({ x-max-length = 10 })`) + `
variable "uris" {
  type      = list(string)
  ephemeral = true
}

resource "datatier_rabbitmq_binding" "test" {
  vhost       = datatier_rabbitmq_queue.test.vhost
  source      = datatier_rabbitmq_exchange.test.name
  destination = datatier_rabbitmq_queue.test.name
  routing_key = "order.*"
}`,
		)
	}

	configure(strings.Replace(b.uri(to), "amqp", "ampq", 1)).Fail("plan").
		Says("destination_uris_wo", "does not start with amqp://").
		Omits(password)
	configure(b.uri(to)).Apply().Omits(password)
	b.expect(
		fmt.Sprintf(
			`{"value": {"src-uri": %q, "dest-uri": %q, "src-queue": "outbox", "dest-queue": "inbox", "dest-queue-args": {"x-max-length": 10}}}`,
			b.uri(from), b.uri(to)),
		"parameters",
		"shovel",
		from,
		"export",
	)
	if strings.Contains(w.Read("log")+w.Read("terraform.tfstate"), password) {
		t.Error("the password is in the log or the state")
	}
	delete(w.Env, "TF_LOG")
	delete(w.Env, "TF_LOG_PATH")

	b.channel(from).publish("orders", "order.created", "shovelled")
	b.channel(to).receive("inbox", "shovelled", nil)
	w.Settled()
}

func TestAccRabbitMQShovel_saysWhyItDoesNotRun(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	shovel := func(settings string) *acctest.Workspace {
		return w.Config(testAccShovelConfig_basic(vhost, "drain", fmt.Sprintf(`
  source_uris       = [%q]
  source_queue      = "a"
  destination_uris  = ["amqp:///%s"]
  destination_queue = "b"
  %s`, b.as("nobody", "wrong-secret").uri(vhost), vhost, settings)))
	}

	output := shovel("timeouts {\n create = \"4s\"\n}").Fail("apply").
		Says("the shovel is not running", "wait_until_running").
		Omits("wrong-secret")
	if !b.isVersion3() {
		output.Says("failed to connect to source")
	}
	shovel("wait_until_running = false").Apply().Says("1 added, 0 changed, 1 destroyed")
}

func TestAccRabbitMQShovel_withoutItsManagementPlugin(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	w.Env[urlVariable] = newFront(b, func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = strings.Replace(r.URL.Path, "/api/shovels/", "/api/absent/", 1)
		return false
	}).url
	w.Config(testAccShovelConfig_basic(vhost, "drain-${count.index}", localEnds(vhost)+`
  count              = 2
  wait_until_running = count.index == 0
  source_queue       = "a"
  destination_queue  = "b"`)).Apply().
		Says(`"drain-0" may not be running.*rabbitmq_shovel_management.*wait_until_running = false`).
		Omits(`"drain-1" may not`, "more similar warning")
}

func TestAccRabbitMQShovel_deletesItself(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "a", "classic")
	messages := b.channel(vhost)
	messages.publish("", "a", "once")
	w.Config(testAccShovelConfig_basic(vhost, "drain", localEnds(vhost)+`
  source_queue        = "a"
  source_delete_after = "queue-length"
  destination_queue   = "b"`)).Apply()

	messages.receive("b", "once", nil)
	acctest.Eventually(t, "the shovel to go", func() error {
		if b.exists("parameters", "shovel", vhost, "drain") {
			return errors.New("it is there")
		}
		return nil
	})
	w.Succeed("plan").Says("1 to add, 0 to change, 0 to destroy")
}

func TestAccRabbitMQShovel_selfDeletingIsSentOnce(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	var failWrites atomic.Bool
	var polls atomic.Int32
	front := newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/api/shovels/") && polls.Add(1) <= 3 {
			panic(http.ErrAbortHandler)
		}
		if r.Method != http.MethodPut || !failWrites.Load() {
			return false
		}
		w.WriteHeader(http.StatusGatewayTimeout)
		return true
	})
	w.Env[urlVariable] = front.url
	shovel := func(name string) *acctest.Workspace {
		return w.Config(
			testAccShovelConfig_basic(vhost, name,
				localEnds(vhost)+"source_queue = \"a\"\nsource_delete_after = 5\ndestination_queue = \"b\""),
		)
	}

	shovel("first").Apply()
	failWrites.Store(true)
	shovel("second").Fail("apply").Says("not known whether the shovel ran")
	if writes := slices.DeleteFunc(front.requests(), func(r string) bool { return !strings.HasPrefix(r, "PUT ") }); len(
		writes,
	) != 2 {
		t.Errorf("the writes were %q, want one per shovel", writes)
	}
}

func TestAccRabbitMQShovel_importedKeepsItsURIs(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	parameter := segments{"parameters", "shovel", vhost, "drain"}
	ends := fmt.Sprintf(`"src-uri": %[1]q, "dest-uri": %[1]q, "src-queue": "a", "reconnect-delay": 1`, b.uri(vhost))
	b.put(`{"value": {`+ends+`, "dest-queue": "b", "prefetch-count": 7}}`, parameter...)
	w.Config(acctest.ImportBlock(shovelAddress, vhost+",drain") + testAccShovelConfig_basic(vhost, "drain", `
  source_queue                       = "a"
  source_prefetch_count              = 7
  destination_protocol               = "amqp10"
  destination_address                = "/queues/b"
  destination_properties             = jsonencode({ subject = "moved" })
  destination_application_properties = jsonencode({ origin = "a" })
  wait_until_running                 = false`)).Apply()
	b.expect(`{"value": {`+ends+`, "src-prefetch-count": 7, "dest-protocol": "amqp10", "dest-address": "/queues/b",
		"dest-properties": {"subject": "moved"}, "dest-application-properties": {"origin": "a"}}}`, parameter...)
	w.Destroy()
}

func TestAccRabbitMQShovel_ownQueueIsToldFromOthers(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	shovel := func(prefetch int) *acctest.Workspace {
		return w.Config(testAccShovelConfig_basic(vhost, "tap", fmt.Sprintf(`
  source_uris           = [%[1]q]
  source_exchange       = "amq.fanout"
  source_prefetch_count = %[2]d
  destination_uris      = [%[1]q]
  destination_queue     = "copies"`, b.uri(vhost), prefetch)))
	}
	shovel(10).Apply()
	application := b.channel(vhost)
	other, err := application.QueueDeclare("", false, false, true, false, nil)
	acctest.Must(t, err)
	acctest.Must(t, application.QueueBind(other.Name, "", "amq.fanout", false, nil))
	application.fill(other.Name, 3)
	shovel(20).Apply().Omits("discard")

	// The proxy hides the source's exchange, as if it were on another cluster.
	w.Env[urlVariable] = newFront(b, func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = strings.Replace(r.URL.Path, "amq.fanout", "absent", 1)
		return false
	}).url
	shovel(30).Fail("plan").
		Says("would discard an unknown number of messages", "on another cluster", "durable source_queue")
}

func testAccCheckShovelDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_shovel",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Shovel, error) {
			return tfrabbitmq.FindShovel(ctx, c, a["vhost"], a["name"])
		},
	)
}

func testAccShovelConfig_basic(vhost, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_shovel" "test" {
  vhost = %[1]q
  name  = %[2]q
  %[3]s
}
`, vhost, name, settings)
}
