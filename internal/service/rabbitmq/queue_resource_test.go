package rabbitmq_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const queueAddress = "datatier_rabbitmq_queue.test"

func TestAccRabbitMQQueue_basic(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckQueueDestroy(t),
		resource.TestStep{
			Config: testAccQueueConfig_basic("/", name, ""),
			Check:  b.has(`{"type": "classic", "durable": true, "auto_delete": false, "arguments": {}}`, "queues", "/", name),
		},
		suite.ImportStep(queueAddress),
		acctest.IdentityImportStep(queueAddress),
		acctest.ListStep("datatier_rabbitmq_queue", fmt.Sprintf("name_prefix = %q", name), "/", name),
	)
}

func TestAccRabbitMQQueue_disappears(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckQueueDestroy(t),
		b.disappears(testAccQueueConfig_basic("/", name, ""), queueAddress, "queues", "/", name))
}

func TestAccRabbitMQQueue_valuesKeepTheirTypes(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	const (
		arguments  = `{"x-message-ttl": 5000, "big": 9007199254740993, "nested": {"flag": true, "list": [1.5, "2", "<ä>"]}}`
		definition = `{"max-length": 10000, "dead-letter-routing-key": "404"}`
	)
	w.Config(testAccQueueConfig_basic(vhost, "jobs", "arguments = "+acctest.Quote(arguments)) +
		testAccPolicyConfig_basic(vhost, "bounded", "definition = "+acctest.Quote(definition))).Apply()
	w.Settled()
	b.expect(`{"arguments": `+arguments+`}`, "queues", vhost, "jobs")
	b.expect(`{"definition": `+definition+`}`, "policies", vhost, "bounded")
}

func TestAccRabbitMQQueue_typeInArguments(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "quorum")
	queue := func(settings string) *acctest.Workspace {
		return w.Config(
			testAccQueueConfig_basic(vhost, "jobs", "force_destroy = true\n"+settings) + acctest.ImportBlock(
				queueAddress,
				vhost+",jobs",
			),
		)
	}

	queue(`arguments = jsonencode({ x-queue-type = "quorum" })`).Apply().
		Says("1 imported, 0 added, 1 changed, 0 destroyed")
	w.Settled()
	queue(`arguments = jsonencode({ x-queue-type = "stream" })`).Apply().Says("1 added, 0 changed, 1 destroyed")
	b.expect(`{"type": "stream"}`, "queues", vhost, "jobs")
	queue(`type = "Stream"`).Apply().Says("0 added, 1 changed, 0 destroyed")
	w.Settled()
}

func TestAccRabbitMQQueue_adoption(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "quorum")
	w.Config(testAccQueueConfig_basic(vhost, "jobs", "adopt_existing = true\ntype = \"classic\"")).
		Fail("apply").
		Says("changing its type would replace it")
	w.Config(testAccQueueConfig_basic(vhost, "jobs", "adopt_existing = true\nforce_destroy = true")).Apply()
	w.Settled()
	w.Config(testAccQueueConfig_basic(vhost, "jobs", "arguments = jsonencode({ x-max-length = 1 })")).
		Succeed("plan").
		Says("Queue May Change Type", `default, which is "classic"`)
}

func testAccCheckQueueDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_queue",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Queue, error) {
			return tfrabbitmq.FindQueue(ctx, c, a["vhost"], a["name"])
		},
	)
}

func testAccQueueConfig_basic(vhost, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_queue" "test" {
  vhost = %[1]q
  name  = %[2]q
  %[3]s
}
`, vhost, name, settings)
}
