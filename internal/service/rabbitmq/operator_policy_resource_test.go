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

const operatorPolicyAddress = "datatier_rabbitmq_operator_policy.test"

func TestAccRabbitMQOperatorPolicy_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	runSteps(t, testAccCheckOperatorPolicyDestroy(t),
		resource.TestStep{
			Config: testAccOperatorPolicyConfig_basic(vhost, "cap", "definition = jsonencode({ max-length = 10 })"),
			Check: b.has(`{"pattern": "^jobs", "apply-to": "queues", "priority": 0, "definition": {"max-length": 10}}`,
				"operator-policies", vhost, "cap"),
		},
		resource.TestStep{
			Config: testAccOperatorPolicyConfig_basic(vhost, "cap",
				"definition = jsonencode({ delivery-limit = 5 })\napply_to = \"quorum_queues\"\npriority = 3"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, operatorPolicyAddress),
			Check: b.has(`{"apply-to": "quorum_queues", "priority": 3, "definition": {"delivery-limit": 5}}`,
				"operator-policies", vhost, "cap"),
		},
		suite.ImportStep(operatorPolicyAddress),
		acctest.IdentityImportStep(operatorPolicyAddress),
		acctest.ListStep("datatier_rabbitmq_operator_policy", fmt.Sprintf("vhost = %q", vhost), vhost, "cap"),
	)
}

func TestAccRabbitMQOperatorPolicy_disappears(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	runSteps(
		t,
		testAccCheckOperatorPolicyDestroy(t),
		b.disappears(testAccOperatorPolicyConfig_basic(vhost, "cap", "definition = jsonencode({ max-length = 10 })"),
			operatorPolicyAddress, "vhosts", vhost),
	)
}

func testAccCheckOperatorPolicyDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_operator_policy",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Policy, error) {
			return tfrabbitmq.FindPolicy(ctx, c, rabbitmq.OperatorPolicy, a["vhost"], a["name"])
		},
	)
}

func testAccOperatorPolicyConfig_basic(vhost, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_operator_policy" "test" {
  vhost   = %[1]q
  name    = %[2]q
  pattern = "^jobs"
  %[3]s
}
`, vhost, name, settings)
}
