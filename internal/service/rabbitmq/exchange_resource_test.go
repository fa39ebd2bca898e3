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

const exchangeAddress = "datatier_rabbitmq_exchange.test"

func TestAccRabbitMQExchange_basic(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckExchangeDestroy(t),
		resource.TestStep{
			Config: testAccExchangeConfig_basic("/", name, ""),
			Check: b.has(`{"type": "direct", "durable": true, "auto_delete": false, "internal": false, "arguments": {}}`,
				"exchanges", "/", name),
		},
		suite.ImportStep(exchangeAddress),
		acctest.IdentityImportStep(exchangeAddress),
		acctest.ListStep("datatier_rabbitmq_exchange", fmt.Sprintf("name_prefix = %q", name), "/", name),
	)
}

func TestAccRabbitMQExchange_disappears(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckExchangeDestroy(t),
		b.disappears(testAccExchangeConfig_basic("/", name, ""), exchangeAddress, "exchanges", "/", name))
}

func TestAccRabbitMQExchange_replacement(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := acctest.Name()
	b.discard("exchanges", "/", name)
	apply := func(settings string) acctest.Output {
		return w.Config(testAccExchangeConfig_basic("/", name, settings)).Apply()
	}
	const arguments = `arguments = jsonencode({ alternate-exchange = "amq.fanout", unset = null })`

	apply(`type = "Fanout"`)
	apply("type = \"fanout\"\narguments = \"{ }\"").Says("0 added, . changed, 0 destroyed")
	apply("type = \"topic\"\ninternal = true\nauto_delete = true\n" + arguments).Says("must be replaced")
	b.expect(`{"type": "topic", "internal": true, "auto_delete": true, "arguments": {"alternate-exchange": "amq.fanout"}}`,
		"exchanges", "/", name)
	w.Settled()
}

func testAccCheckExchangeDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_exchange",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Exchange, error) {
			return tfrabbitmq.FindExchange(ctx, c, a["vhost"], a["name"])
		},
	)
}

func testAccExchangeConfig_basic(vhost, name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_exchange" "test" {
  vhost = %[1]q
  name  = %[2]q
  %[3]s
}
`, vhost, name, settings)
}
