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

const globalParameterAddress = "datatier_rabbitmq_global_parameter.test"

func TestAccRabbitMQGlobalParameter_basic(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckGlobalParameterDestroy(t),
		resource.TestStep{Config: testAccGlobalParameterConfig_basic(name, "value = jsonencode({})")},
		resource.TestStep{
			Config: testAccGlobalParameterConfig_basic(name,
				`value = jsonencode({ "1883" = "mqtt", more = [1, 2.5, { a = true }] })`),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, globalParameterAddress),
			Check:            b.has(`{"value": {"1883": "mqtt", "more": [1, 2.5, {"a": true}]}}`, "global-parameters", name),
		},
		suite.ImportStep(globalParameterAddress),
		acctest.IdentityImportStep(globalParameterAddress),
		acctest.ListStep("datatier_rabbitmq_global_parameter", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccRabbitMQGlobalParameter_disappears(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(
		t,
		testAccCheckGlobalParameterDestroy(t),
		b.disappears(testAccGlobalParameterConfig_basic(name, `value = jsonencode("text")`), globalParameterAddress,
			"global-parameters", name),
	)
}

func testAccCheckGlobalParameterDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_global_parameter",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.GlobalParameter, error) {
			return tfrabbitmq.FindGlobalParameter(ctx, c, a["name"])
		},
	)
}

func testAccGlobalParameterConfig_basic(name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_global_parameter" "test" {
  name = %[1]q
  %[2]s
}
`, name, settings)
}
