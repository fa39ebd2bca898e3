package rabbitmq_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const bindingAddress = "datatier_rabbitmq_binding.test"

func TestAccRabbitMQBinding_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost, queue := "/"+acctest.Name(), "jobs@eu#1"
	b.put("{}", "vhosts", vhost)
	b.discard("vhosts", vhost)
	config := testAccQueueConfig_basic(vhost, queue, "") +
		testAccBindingConfig_basic(vhost, "destination = datatier_rabbitmq_queue.test.name\nrouting_key = \"order.#\"")
	runSteps(
		t,
		resource.ComposeTestCheckFunc(testAccCheckBindingDestroy(t), testAccCheckQueueDestroy(t)),
		resource.TestStep{
			Config: config,
			Check:  b.has(`{"routing_key": "order.#", "arguments": {}}`, "bindings", vhost, "e", "amq.topic", "q", queue),
		},
		suite.ImportStep(queueAddress),
		suite.ImportStep(bindingAddress),
		acctest.IdentityImportStep(bindingAddress),
		acctest.ListStep("datatier_rabbitmq_binding", fmt.Sprintf("vhost = %q", vhost), vhost, "amq.topic", "queue", queue,
			"order.#", ""),
	)
}

func TestAccRabbitMQBinding_disappears(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "classic")
	runSteps(t, testAccCheckBindingDestroy(t),
		b.disappears(testAccBindingConfig_basic(vhost, `destination = "jobs"`), bindingAddress, "queues", vhost, "jobs"))
}

func TestAccRabbitMQBinding_keysAndArguments(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	pair := segments{"bindings", vhost, "e", "amq.topic", "e", "amq.headers"}
	b.must(http.MethodPost, `{"routing_key": "a", "arguments": {"n": "1"}}`, pair...)
	w.Config(testAccBindingConfig_basic(vhost, `
  for_each         = {
    for i, b in setproduct(["", ".", "..", "~", "a", "a~b", "%2E", "ä /+", "null", "undefined"], ["{}", "{\"n\": 1}"]) :
    i => b if !can(regex("~.*n", join("", b)))
  }
  destination      = "amq.headers"
  destination_type = "Exchange"
  routing_key      = each.value[0]
  arguments        = each.value[1]`)).Apply()
	if got := b.objects(pair...); len(got) != 19 {
		t.Fatalf("the server has %d bindings, want 19: %v", len(got), got)
	}
	w.Settled()
	w.Destroy()
	b.expect(`{"routing_key": "a", "arguments": {"n": "1"}}`, pair...)
}

func TestAccRabbitMQBinding_loadedWithoutAKey(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "classic")
	const ends = `"source": "amq.direct", "destination": "jobs", "destination_type": "queue", "arguments": {}`
	b.must(http.MethodPost, `{"bindings": [{`+ends+`}, {`+ends+`, "routing_key": ""}]}`, "definitions", vhost)
	pair := segments{"bindings", vhost, "e", "amq.direct", "q", "jobs"}
	queue := testAccQueueConfig_basic(vhost, "jobs", "adopt_existing = true")
	binding := testAccBindingConfig_basic(vhost, "destination = \"jobs\"\nrouting_key = \"undefined\"")
	both := queue + strings.Replace(binding, "amq.topic", "amq.direct", 1)
	w.Config(both + acctest.ImportBlock(bindingAddress, vhost+",amq.direct,queue,jobs,undefined,")).Apply()

	w.Config(queue).Fail("apply").Says("no routing_key", "Replace or delete its queue first")
	if got := b.objects(pair...); len(got) != 2 {
		t.Fatalf("the failed destroy left %v, want both bindings", got)
	}
	w.Config(both).Apply("-replace=" + queueAddress)
	w.Config(queue).Apply()
	b.expect(`{"routing_key": ""}`, pair...)
}

func TestAccRabbitMQBinding_outlivesTheReplacementOfItsEnds(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	configure := func(exchangeType, arguments string) *acctest.Workspace {
		return w.Config(testAccQueueConfig_basic(vhost, "jobs", "arguments = jsonencode({"+arguments+"})") +
			testAccExchangeConfig_basic(vhost, "orders", fmt.Sprintf("type = %q", exchangeType)) +
			testAccBindingConfig_basic(vhost, "destination = datatier_rabbitmq_queue.test.name"))
	}
	configure("direct", "x-message-ttl = 60000").Apply()
	// An application's own bindings.
	b.must(http.MethodPost, `{"routing_key": "new"}`, "bindings", vhost, "e", "orders", "q", "jobs")
	b.must(http.MethodPost, "{}", "bindings", vhost, "e", "amq.fanout", "e", "orders")
	expectBindings := func() {
		t.Helper()
		b.expect(`{"routing_key": ""}`, "bindings", vhost, "e", "amq.topic", "q", "jobs")
		b.expect(`{"routing_key": "new"}`, "bindings", vhost, "e", "orders", "q", "jobs")
		b.expect(`{"routing_key": ""}`, "bindings", vhost, "e", "amq.fanout", "e", "orders")
	}

	configure("topic", "x-message-ttl = 120000").Apply().Says("2 added, . changed, 2 destroyed")
	b.expect(`{"type": "topic"}`, "exchanges", vhost, "orders")
	expectBindings()

	// The server refuses this queue, so the old one comes back.
	configure("topic", "x-message-ttl = -1").Fail("apply").Says("x-message-ttl")
	b.expect(`{"arguments": {"x-message-ttl": 120000}}`, "queues", vhost, "jobs")
	expectBindings()
}

func TestAccRabbitMQBinding_replacementsKeepAnAutoDeleteExchange(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	apply := func(length int, keys ...string) {
		t.Helper()
		binding := testAccBindingConfig_basic(vhost, fmt.Sprintf(`
  count       = %d
  destination = datatier_rabbitmq_queue.test.name
  routing_key = split(",", %q)[count.index]`, len(keys), strings.Join(keys, ",")))
		w.Config(testAccExchangeConfig_basic(vhost, "orders", "auto_delete = true") +
			testAccQueueConfig_basic(vhost, "jobs", fmt.Sprintf("arguments = jsonencode({ x-max-length = %d })", length)) +
			strings.Replace(binding, `"amq.topic"`, exchangeAddress+".name", 1)).Apply()
		var got []string
		for _, found := range b.objects("exchanges", vhost, "orders", "bindings", "source") {
			got = append(got, fmt.Sprint(found["routing_key"]))
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
			t.Fatalf("the exchange has the keys %q, want %q", got, keys)
		}
	}
	apply(1, "a")
	apply(1, "b")
	apply(2, "b", "c")
	apply(3, "c", "b")
}

func TestAccRabbitMQBinding_refreshAsksOnlyForItsPair(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "classic")
	w.Config(testAccBindingConfig_basic(vhost, `destination = "jobs"`)).Apply()

	front := newFront(b, nil)
	w.Env[urlVariable] = front.url
	w.Settled()
	if got, want := front.requests(), []string{
		"GET /api/whoami", "GET /api/overview",
		"GET /api/bindings/" + vhost + "/e/amq.topic/q/jobs",
	}; !slices.Equal(got, want) {
		t.Errorf("the plan sent %q, want %q", got, want)
	}
}

func testAccCheckBindingDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_binding",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Binding, error) {
			return tfrabbitmq.FindBinding(ctx, c, rabbitmq.Binding{
				Vhost:           a["vhost"],
				Source:          a["source"],
				DestinationType: a["destination_type"],
				Destination:     a["destination"],
				RoutingKey:      a["routing_key"],
			})
		},
	)
}

func testAccBindingConfig_basic(vhost, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_binding" "test" {
  vhost  = %[1]q
  source = "amq.topic"
  %[2]s
}
`, vhost, settings)
}
