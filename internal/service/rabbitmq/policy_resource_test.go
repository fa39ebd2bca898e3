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

const policyAddress = "datatier_rabbitmq_policy.test"

func TestAccRabbitMQPolicy_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	runSteps(t, testAccCheckPolicyDestroy(t),
		resource.TestStep{
			Config: testAccPolicyConfig_basic(vhost, "cap", "definition = jsonencode({ max-length = 10 })"),
			Check: b.has(`{"pattern": "^jobs", "apply-to": "all", "priority": 0, "definition": {"max-length": 10}}`, "policies",
				vhost, "cap"),
		},
		resource.TestStep{
			Config: testAccPolicyConfig_basic(vhost, "cap",
				"definition = jsonencode({ delivery-limit = 5 })\napply_to = \"quorum_queues\"\npriority = 3"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, policyAddress),
			Check: b.has(`{"apply-to": "quorum_queues", "priority": 3, "definition": {"delivery-limit": 5}}`, "policies", vhost,
				"cap"),
		},
		suite.ImportStep(policyAddress),
		acctest.IdentityImportStep(policyAddress),
		acctest.ListStep("datatier_rabbitmq_policy", fmt.Sprintf("vhost = %q", vhost), vhost, "cap"),
	)
}

func TestAccRabbitMQPolicy_disappears(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	runSteps(
		t,
		testAccCheckPolicyDestroy(t),
		b.disappears(testAccPolicyConfig_basic(vhost, "cap", "definition = jsonencode({ max-length = 10 })"), policyAddress,
			"vhosts", vhost),
	)
}

func TestAccRabbitMQPolicy_savedPlanIsCheckedAgain(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "classic")
	w.Config(testAccPolicyConfig_basic(vhost, "cap", "definition = jsonencode({ max-length = 5 })"))
	w.Succeed("plan", "-out=while-empty").Omits("discard")
	messages := b.channel(vhost)
	messages.fill("jobs", 20)
	w.Fail("apply", "while-empty").Says(`would discard 15 messages in queue "jobs"`)
	if got := messages.ready("jobs"); got != 20 {
		t.Errorf("the queue holds %d messages, want 20", got)
	}
}

func TestAccRabbitMQPolicy_destroysAreJudgedTogether(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.newQueue(vhost, "jobs", "classic")
	w.Config(testAccPolicyConfig_basic(vhost, "roomy-${count.index}", `
  count      = 2
  priority   = count.index + 1
  definition = jsonencode({ max-length = 100 })`)).Apply()
	b.put(`{"pattern": "", "definition": {"max-length": 5}}`, "policies", vhost, "tight")
	b.channel(vhost).fill("jobs", 20)

	w.Succeed("plan", "-destroy", "-target="+policyAddress+"[1]")
	w.Fail("plan", "-destroy").Says(`would discard 15 messages in queue "jobs", because it would fall to policy "tight"`)
}

func testAccCheckPolicyDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_policy",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Policy, error) {
			return tfrabbitmq.FindPolicy(ctx, c, rabbitmq.UserPolicy, a["vhost"], a["name"])
		},
	)
}

func testAccPolicyConfig_basic(vhost, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_policy" "test" {
  vhost   = %[1]q
  name    = %[2]q
  pattern = "^jobs"
  %[3]s
}
`, vhost, name, settings)
}
