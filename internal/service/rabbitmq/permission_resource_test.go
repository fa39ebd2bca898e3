package rabbitmq_test

import (
	"context"
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const permissionAddress = "datatier_rabbitmq_permission.test"

func TestAccRabbitMQPermission_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost, user := b.newVhost(), b.newUser("")
	runSteps(
		t,
		testAccCheckPermissionDestroy(t),
		resource.TestStep{
			Config: testAccPermissionConfig_basic(vhost, user, ""),
			Check:  b.has(`{"configure": "", "write": "", "read": ""}`, "permissions", vhost, user),
		},
		resource.TestStep{
			PreConfig:        func() { b.permit(vhost, user, ".*") },
			Config:           testAccPermissionConfig_basic(vhost, user, "write = \"^orders$\"\nread = \"^(?!amq)\""),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, permissionAddress),
			Check:            b.has(`{"configure": "", "write": "^orders$", "read": "^(?!amq)"}`, "permissions", vhost, user),
		},
		suite.ImportStep(permissionAddress),
		acctest.IdentityImportStep(permissionAddress),
		acctest.ListStep("datatier_rabbitmq_permission", fmt.Sprintf("vhost = %q", vhost), vhost, user),
		resource.TestStep{
			Config:      testAccPermissionConfig_basic(vhost, user, `read = "("`),
			ExpectError: regexp.MustCompile(`regular\s+expression`),
		},
	)
}

func TestAccRabbitMQPermission_disappears(t *testing.T) {
	b := parallelBroker(t)
	user := b.newUser("")
	runSteps(t, testAccCheckPermissionDestroy(t),
		b.disappears(testAccPermissionConfig_basic("/", user, ""), permissionAddress, "users", user))
}

func testAccCheckPermissionDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_permission",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.Permission, error) {
			return tfrabbitmq.FindPermission(ctx, c, a["vhost"], a["user"])
		},
	)
}

func testAccPermissionConfig_basic(vhost, user, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_permission" "test" {
  vhost = %[1]q
  user  = %[2]q
  %[3]s
}
`, vhost, user, settings)
}
