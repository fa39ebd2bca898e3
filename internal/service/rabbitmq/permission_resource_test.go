package rabbitmq_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	amqp "github.com/rabbitmq/amqp091-go"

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

func TestAccRabbitMQPermission_endsSessionsWithTheLastRight(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, other := b.newVhost(), b.newVhost()
	narrowed, emptied, removed, self := b.newUser(""), b.newUser(""), b.newUser(""), b.login.User.Username()
	b.permit(other, removed, ".*")
	apply := func(reads string) {
		w.Config(fmt.Sprintf(`
resource "datatier_rabbitmq_permission" "test" {
  for_each  = { %s }
  vhost     = %q
  user      = each.key
  read      = each.value
  write     = each.value
  configure = each.value
}`, reads, vhost)).Apply()
	}
	apply(fmt.Sprintf(`%q = ".*", %q = ".*", %q = ".*", %q = ".*"`, narrowed, emptied, removed, self))
	kept := []*amqp.Connection{b.session(vhost, narrowed), b.session(other, removed)}
	ended := []*amqp.Connection{b.session(vhost, emptied), b.session(vhost, removed)}

	// The provider takes its own permission back between the delete and the check that it is gone.
	w.Env[urlVariable] = newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		isOwn := r.Method == http.MethodDelete && r.URL.Path == "/api/permissions/"+vhost+"/"+self
		if isOwn {
			w.WriteHeader(http.StatusNoContent)
		}
		return isOwn
	}).url
	apply(fmt.Sprintf(`%q = "^a", %q = ""`, narrowed, emptied))
	for _, connection := range ended {
		awaitClosed(t, connection)
	}
	expectOpen(t, kept...)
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
