package rabbitmq_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const vhostAddress = "datatier_rabbitmq_vhost.test"

func TestAccRabbitMQVhost_basic(t *testing.T) {
	b, name := newBroker(t), acctest.Name()+"/eu"
	full := testAccVhostConfig_basic(name, `
  description        = "The shop"
  tags               = ["prod"]
  default_queue_type = "quorum"
  tracing            = true
  max_connections    = 0
  max_queues         = 10`)
	suite.ParallelTest(t, testAccCheckVhostDestroy(t),
		resource.TestStep{Config: full, Check: resource.ComposeTestCheckFunc(
			b.has(`{"description": "The shop", "tags": ["prod"], "default_queue_type": "quorum", "tracing": true}`, "vhosts",
				name),
			b.has(`{"value": {"max-connections": 0, "max-queues": 10}}`, "vhost-limits", name),
		)},
		resource.TestStep{
			PreConfig:        func() { b.put(`{"value": 3}`, "vhost-limits", name, "max-queues") },
			Config:           testAccVhostConfig_basic(name, "max_queues = 10"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, vhostAddress),
			Check: resource.ComposeTestCheckFunc(
				b.has(`{"description": "", "tags": [], "default_queue_type": "quorum", "tracing": false}`, "vhosts", name),
				b.has(`{"value": {"max-queues": 10}}`, "vhost-limits", name),
			),
		},
		suite.ImportStep(vhostAddress),
		acctest.IdentityImportStep(vhostAddress),
		acctest.ListStep("datatier_rabbitmq_vhost", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccRabbitMQVhost_disappears(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckVhostDestroy(t),
		b.disappears(testAccVhostConfig_basic(name, ""), vhostAddress, "vhosts", name))
}

func TestAccRabbitMQVhost_defaultQueueType(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := acctest.Name()
	b.discard("vhosts", name)
	const queue = `
resource "datatier_rabbitmq_queue" "test" {
  vhost = datatier_rabbitmq_vhost.test.name
  name  = "jobs"
}`
	w.Config(testAccVhostConfig_basic(name, `default_queue_type = "quorum"`) + queue).Apply()
	w.Config(testAccVhostConfig_basic(name, "default_queue_type = \"quorum\"\ndescription = \"Later\"") + queue).
		Apply().
		Says("0 added, 1 changed, 0 destroyed")
	w.Settled()
	b.expect(`{"type": "quorum"}`, "queues", name, "jobs")
	b.expect(`{"default_queue_type": "quorum", "description": "Later"}`, "vhosts", name)
}

func TestAccRabbitMQVhost_deletionProtection(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := acctest.Name()
	b.discard("vhosts", name)
	w.Config(testAccVhostConfig_basic(name, "deletion_protection = true"))
	if b.isVersion3() {
		w.Fail("plan").Says("deletion_protection needs RabbitMQ 4.1")
		return
	}
	b.discard("vhosts", name, "deletion", "protection")
	w.Apply()
	w.Config(testAccVhostConfig_basic(name, `description = "Later"`)).Apply()
	b.expect(`{"description": "Later", "protected_from_deletion": true}`, "vhosts", name)
	w.Fail("plan", "-destroy").Says("protected from deletion", "deletion_protection = false")
	w.Config(testAccVhostConfig_basic(name, "deletion_protection = false")).Apply()
	w.Destroy()
}

func TestAccRabbitMQVhost_adoption(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := b.newVhost()
	b.put(`{"default_queue_type": "quorum"}`, "vhosts", name)
	w.Config(testAccVhostConfig_basic(name, "")).Fail("apply").Says("already exists", `id = "`+name+`"`)
	w.Config(testAccVhostConfig_basic(name, "adopt_existing = true\ndescription = \"Ours\"")).Apply()
	b.expect(`{"default_queue_type": "quorum", "description": "Ours"}`, "vhosts", name)
}

func testAccCheckVhostDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_vhost",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Vhost, error) {
			return tfrabbitmq.FindVhost(ctx, c, a["name"])
		},
	)
}

func testAccVhostConfig_basic(name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_vhost" "test" {
  name = %[1]q
  %[2]s
}
`, name, settings)
}
