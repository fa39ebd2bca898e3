package rabbitmq_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
)

var queueTypes = []string{"classic", "quorum", "stream"}

// testAccGuardConfig has, for each type, a vhost with a bound queue for a ready message and one for an unacknowledged one.
func testAccGuardConfig(prefix string, force bool) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_vhost" "test" {
  for_each      = toset(["classic", "quorum", "stream"])
  name          = "%[1]s-${each.key}"
  force_destroy = %[2]t
}

resource "datatier_rabbitmq_queue" "test" {
  for_each      = { for q in setproduct(keys(datatier_rabbitmq_vhost.test), ["ready", "unacked"]) : join("-", q) => q }
  vhost         = datatier_rabbitmq_vhost.test[each.value[0]].name
  name          = each.key
  type          = each.value[0]
  force_destroy = %[2]t
}

resource "datatier_rabbitmq_binding" "test" {
  for_each    = datatier_rabbitmq_queue.test
  vhost       = each.value.vhost
  source      = "amq.fanout"
  destination = each.value.name
}
`, prefix, force)
}

func TestAccRabbitMQGuard_messagesSurvive(t *testing.T) {
	b, w := parallelWorkspace(t)
	prefix := acctest.Name()
	fromStart := map[string]amqp.Table{"stream": {"x-stream-offset": "first"}}
	for _, queueType := range queueTypes {
		b.discard("vhosts", prefix+"-"+queueType)
	}
	w.Config(testAccGuardConfig(prefix, false)).Apply()
	w.Config("").Succeed("plan", "-out=while-empty")

	for _, queueType := range queueTypes {
		messages := b.channel(prefix + "-" + queueType)
		messages.publish("amq.fanout", "", "precious")
		messages.receive(queueType+"-unacked", "precious", fromStart[queueType])
	}
	refused := w.Fail("apply")
	for _, queueType := range queueTypes {
		vhost := prefix + "-" + queueType
		refused.Says(vhost+`,`+queueType+`-ready" on server "default": it holds 1 message`,
			vhost+`,`+queueType+`-unacked" on server "default": it holds 1 message`,
			vhost+`" on server "default": it holds 1 message in queue "[a-z-]+", and more in 1 other queue`)
		b.expect(`{"source": "amq.fanout"}`, "bindings", vhost, "e", "amq.fanout", "q", queueType+"-ready")
	}

	// A plan from before the messages came is stopped by the check in the apply.
	w.Fail("apply", "while-empty").Says("it holds 1 message")
	for _, queueType := range queueTypes {
		vhost := prefix + "-" + queueType
		b.expect(`{"type": "`+queueType+`"}`, "queues", vhost, queueType+"-unacked")
		b.channel(vhost).receive(queueType+"-ready", "precious", fromStart[queueType])
	}

	w.Config(testAccGuardConfig(prefix, true)).Apply()
	w.Destroy()
	if b.exists("vhosts", prefix+"-stream") {
		t.Error("force_destroy left the vhost")
	}
}

func TestAccRabbitMQGuard_emptyQuorumQueuesGo(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	w.Config(testAccQueueConfig_basic(vhost, "jobs-${count.index}", "count = 12\ntype = \"quorum\"")).Apply()
	w.Destroy("-parallelism=1")
	if left := b.names("queues", vhost); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

func TestAccRabbitMQGuard_messageAfterTheLastReport(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	w.Config(testAccQueueConfig_basic(vhost, "jobs", `type = "quorum"`)).Apply()
	messages := b.channel(vhost)
	messages.publish("", "jobs", "precious")

	// The proxy has every report say what one from before the message would.
	w.Env[urlVariable] = newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		isReport := strings.Contains(r.URL.Query().Get("columns"), "messages")
		if isReport {
			_, _ = fmt.Fprintf(w, `{"vhost": %q, "name": "jobs", "type": "quorum", "state": "running", "messages": 0}`, vhost)
		}
		return isReport
	}).url
	w.Fail("destroy").Says("it holds 1 message")
	messages.receive("jobs", "precious", nil)
}

func TestAccRabbitMQGuard_messageAfterAnEarlierCount(t *testing.T) {
	b := parallelBroker(t)
	vhost, user := b.newVhost(), b.newUser("management")
	b.put(`{"configure": ".*", "write": "", "read": "^(?!unreadable)"}`, "permissions", vhost, user)
	queues := []rabbitmq.Queue{
		{Name: "log", Type: "stream"},
		{Name: "idle", Type: "quorum"},
		{Name: "unreadable", Type: "quorum"},
		{Name: "consumed", Type: "quorum"},
		{Name: "single", Type: "quorum", Arguments: rabbitmq.Table{"x-single-active-consumer": []byte("true")}},
	}
	administrator := connect(t, b)
	for i := range queues {
		queues[i].Vhost, queues[i].Durable = vhost, true
		acctest.Must(t, administrator.DeclareQueue(t.Context(), queues[i]))
	}
	messages, c := b.channel(vhost), connect(t, b.as(user, acctest.Password))
	messages.hold("consumed", 0)
	if held, err := c.CountVhostMessages(t.Context(), vhost); len(held) > 0 || err != nil {
		t.Fatalf("the new queues hold %v, %v", held, err)
	}

	var counting sync.WaitGroup
	defer counting.Wait()
	for _, queue := range queues {
		messages.publish("", queue.Name, "precious")
		counting.Go(func() {
			if held, err := c.CountBeforeDeletion(t.Context(), queue); held != 1 || err != nil {
				t.Errorf("queue %q: got %d, %v; want 1", queue.Name, held, err)
			}
		})
	}
}

func TestAccRabbitMQGuard_delayedMessages(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := acctest.Name()
	b.discard("vhosts", vhost)
	w.Config(testAccVhostConfig_basic(vhost, "") +
		testAccExchangeConfig_basic(vhost, "later", "depends_on = [datatier_rabbitmq_vhost.test]")).Apply()

	// The plugin for delayed messages is not part of RabbitMQ, so the proxy stands in for it.
	w.Env[urlVariable] = newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		exchange := fmt.Sprintf(`{"vhost": %q, "name": "later", "type": "x-delayed-message", "messages_delayed": 3}`, vhost)
		answer := map[string]string{
			"/api/exchanges/" + vhost:            "[" + exchange + "]",
			"/api/exchanges/" + vhost + "/later": exchange,
		}
		body, intercepted := answer[r.URL.Path]
		if intercepted {
			_, _ = io.WriteString(w, body)
		}
		return intercepted
	}).url
	const held = `" on server "default": it holds 3 delayed messages in exchange "later"`
	w.Config("").Fail("plan").Says(vhost+held, vhost+",later"+held)
}

func TestAccRabbitMQGuard_vhostIsRenamedWithItsOwnTopology(t *testing.T) {
	b, w := parallelWorkspace(t)
	first, second := acctest.Name(), acctest.Name()
	for _, vhost := range []string{first, second} {
		b.discard("vhosts", vhost)
		w.Config(testAccTopologyConfig(vhost)).Apply()
	}
	if b.exists("vhosts", first) || !b.exists("bindings", second, "e", "amq.topic", "q", "jobs") {
		t.Error("the topology has not moved to the second vhost")
	}
}

func TestAccRabbitMQGuard_serverListsTheVhost(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := acctest.Name()
	b.discard("vhosts", vhost)
	resources := testAccVhostConfig_basic(vhost, "") +
		testAccQueueConfig_basic(vhost, "jobs", "depends_on = [datatier_rabbitmq_vhost.test]") +
		testAccPolicyConfig_basic(vhost, "roomy",
			"priority = 1\ndefinition = jsonencode({ max-length = 100 })\ndepends_on = [datatier_rabbitmq_queue.test]")
	w.Config(resources).Apply()
	b.put(`{"pattern": "", "definition": {"max-length": 1}}`, "policies", vhost, "tight")
	b.channel(vhost).fill("jobs", 5)

	line := fmt.Sprintf("force_destroy = [%q]", vhost)
	provider := "provider \"datatier\" {\n rabbitmq {\n" + line + "\n}\n}\n"
	w.Config("").Fail("plan").Says("holds 5 messages", "would discard 4 messages", regexp.QuoteMeta(line))
	w.Config(provider+resources).Fail("plan", "-replace="+queueAddress).Says("holds 5 messages")
	w.Config(provider).Apply()
	if b.exists("vhosts", vhost) {
		t.Error("the vhost is left")
	}
}

func TestAccRabbitMQGuard_unhealthyQueue(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	w.Config(testAccQueueConfig_basic(vhost, "jobs", `type = "quorum"`)).Apply()

	// One node cannot lose its quorum, so the proxy answers as a cluster does that has.
	w.Env[urlVariable] = newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet || r.URL.Path != "/api/queues/"+vhost+"/jobs" {
			return false
		}
		_, _ = fmt.Fprintf(
			w,
			`{"vhost": %q, "name": "jobs", "type": "quorum", "durable": true, "auto_delete": false, "exclusive": null,
			"arguments": {"x-queue-type": "quorum"}, "state": "minority", "garbage_collection": [], "effective_policy_definition": []}`,
			vhost,
		)
		return true
	}).url
	w.Settled()
	w.Fail("plan", "-destroy").Says("could not be counted", `state "minority"`)
	b.expect(`{"type": "quorum"}`, "queues", vhost, "jobs")
}
