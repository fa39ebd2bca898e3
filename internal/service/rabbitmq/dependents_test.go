package rabbitmq_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

const dependents = 20

// testAccDependentsConfig binds many queues to one exchange, and has a user who may publish to it.
func testAccDependentsConfig(name, exchangeType, queueSettings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_vhost" "test" {
  name          = %[1]q
  force_destroy = true
}

resource "datatier_rabbitmq_user" "test" {
  name = %[1]q
}

resource "datatier_rabbitmq_permission" "test" {
  vhost = datatier_rabbitmq_vhost.test.name
  user  = datatier_rabbitmq_user.test.name
  write = "^orders$"
}

resource "datatier_rabbitmq_exchange" "test" {
  vhost = datatier_rabbitmq_vhost.test.name
  name  = "orders"
  type  = %[2]q
}

resource "datatier_rabbitmq_queue" "test" {
  count = %[4]d
  vhost = datatier_rabbitmq_vhost.test.name
  name  = "jobs-${count.index}"
  %[3]s
}

resource "datatier_rabbitmq_binding" "test" {
  count       = %[4]d
  vhost       = datatier_rabbitmq_vhost.test.name
  source      = datatier_rabbitmq_exchange.test.name
  destination = datatier_rabbitmq_queue.test[count.index].name
}
`, name, exchangeType, queueSettings, dependents)
}

func TestAccRabbitMQ_dependentsFollowTheirParentsInOneApply(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := acctest.Name()
	b.discard("vhosts", name)
	b.discard("users", name)
	expectWhole := func(after string) {
		t.Helper()
		if bindings := b.objects("exchanges", name, "orders", "bindings", "source"); len(bindings) != dependents {
			t.Fatalf("after %s, the exchange has %d bindings, want %d", after, len(bindings), dependents)
		}
		b.expect(`{"write": "^orders$"}`, "permissions", name, name)
	}
	const bounded = "arguments = jsonencode({ x-max-length = 10 })"
	w.Config(testAccDependentsConfig(name, "direct", "")).Apply()

	w.Config(testAccDependentsConfig(name, "fanout", bounded)).Apply("-replace=" + userAddress)
	b.expect(`{"type": "fanout"}`, "exchanges", name, "orders")
	expectWhole("replacing both ends and the user")
	w.Apply("-replace=" + vhostAddress)
	expectWhole("replacing the vhost")

	front := newFront(b, nil)
	w.Env[urlVariable] = front.url
	report := w.Config(testAccDependentsConfig(name, "fanout", bounded+"\nforce_destroy = true")).Succeeded("apply")
	wrote := slices.ContainsFunc(front.requests(),
		func(request string) bool { return !strings.HasPrefix(request, "GET ") })
	if wrote || len(report.Planned) != dependents {
		t.Errorf("setting force_destroy on the queues did more than that:\n%s", report)
	}
}
