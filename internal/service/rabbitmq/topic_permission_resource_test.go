package rabbitmq_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const topicPermissionAddress = "datatier_rabbitmq_topic_permission.test"

func TestAccRabbitMQTopicPermission_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost, user := b.newVhost(), b.newUser("")
	const other = `{"exchange": "other", "write": "a", "read": "b"}`
	importBesideOther := suite.ImportStep(topicPermissionAddress)
	importBesideOther.PreConfig = func() { b.put(other, "topic-permissions", vhost, user) }
	runSteps(t,
		resource.ComposeTestCheckFunc(testAccCheckTopicPermissionDestroy(t), b.has(other, "topic-permissions", vhost, user)),
		resource.TestStep{Config: testAccTopicPermissionConfig_basic(vhost, user, `write = "^a"`)},
		resource.TestStep{
			Config:           testAccTopicPermissionConfig_basic(vhost, user, `read = "^{username}"`),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, topicPermissionAddress),
			Check:            b.has(`{"exchange": "amq.topic", "write": "", "read": "^{username}"}`, "topic-permissions", vhost, user),
		},
		importBesideOther,
		acctest.IdentityImportStep(topicPermissionAddress),
		acctest.ListStep("datatier_rabbitmq_topic_permission", fmt.Sprintf("vhost = %q", vhost), vhost, user, "amq.topic"),
	)
}

func TestAccRabbitMQTopicPermission_disappears(t *testing.T) {
	b := parallelBroker(t)
	user := b.newUser("")
	runSteps(
		t,
		testAccCheckTopicPermissionDestroy(t),
		b.disappears(testAccTopicPermissionConfig_basic("/", user, ""), topicPermissionAddress, "topic-permissions", "/",
			user),
	)
}

func TestAccRabbitMQTopicPermission_isLiftedOnlyByItsOwnDestroy(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, user := b.newVhost(), acctest.Name()
	b.discard("users", user)
	const restrictionAddress = "datatier_rabbitmq_topic_permission.orders"
	w.Config(testAccUserConfig_basic(user, "") + testAccExchangeConfig_basic(vhost, "orders", `type = "topic"`) + fmt.Sprintf(`
resource "datatier_rabbitmq_topic_permission" "orders" {
  vhost    = %q
  user     = datatier_rabbitmq_user.test.name
  exchange = datatier_rabbitmq_exchange.test.name
  write    = "^own"
}`, vhost)).
		Apply()

	front := newFront(b, nil)
	w.Env[urlVariable] = front.url
	for _, replaced := range []string{exchangeAddress, userAddress, restrictionAddress} {
		w.Apply("-replace=" + replaced)
		b.expect(`{"exchange": "orders", "write": "^own"}`, "topic-permissions", vhost, user)
	}
	if slices.ContainsFunc(front.requests(),
		func(r string) bool { return strings.HasPrefix(r, "DELETE /api/topic-permissions") }) {
		t.Error("the restriction was lifted for a moment")
	}
}

func TestAccRabbitMQTopicPermission_destroyWidensNoAccess(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, stays, lifted, revoked, deleted := b.newVhost(), b.newUser(""), b.newUser(""), b.newUser(""), acctest.Name()
	b.discard("users", deleted)
	const restriction = `
resource "datatier_rabbitmq_topic_permission" %[1]q {
  vhost      = %[2]q
  user       = %[1]q
  exchange   = "amq.topic"
  write      = %[3]q
  read       = ".*"
  depends_on = [%[4]s]
}
`
	// The order is the worst one: each restriction is destroyed while its user still has access.
	permission := testAccPermissionConfig_basic(vhost, revoked, `write = ".*"`)
	w.Config(testAccUserConfig_basic(deleted, "") + permission +
		fmt.Sprintf(restriction, stays, vhost, "^own", "") +
		fmt.Sprintf(restriction, lifted, vhost, ".*", "") +
		fmt.Sprintf(restriction, revoked, vhost, "^own", permissionAddress) +
		fmt.Sprintf(restriction, deleted, vhost, "^own", userAddress)).Apply()
	for _, user := range []string{stays, lifted, deleted} {
		b.permit(vhost, user, ".*")
	}
	session := b.session(vhost, revoked)

	w.Config(permission).Fail("plan").Says("would lift a restriction", `first apply write = "\.\*" and read = "\.\*"`)
	w.Config("").Apply().Says("Restriction May Stay")
	awaitClosed(t, session)
	if left := b.objects("vhosts", vhost, "topic-permissions"); len(left) != 1 || left[0]["user"] != stays {
		t.Errorf("want only the restriction of %s, got %v", stays, left)
	}
	messages := b.as(stays, acctest.Password).channel(vhost)
	messages.publish("amq.topic", "own", "allowed")
	confirmation, err := messages.PublishWithDeferredConfirm("amq.topic", "other", false, false, amqp.Publishing{})
	if err == nil && confirmation.Wait() {
		t.Error("the user can publish with any routing key")
	}
}

func TestAccRabbitMQTopicPermission_outlastsItsUsersConnections(t *testing.T) {
	b := parallelBroker(t)
	vhost, user := b.newVhost(), b.newUser("")
	b.put(`{"exchange": "amq.topic", "write": "^own", "read": ""}`, "topic-permissions", vhost, user)
	b.permit(vhost, user, ".*")
	b.session(vhost, user)
	b.remove("permissions", vhost, user)

	c := connect(t, b)
	stays, err := c.ReleaseTopicPermission(t.Context(), vhost, user, "amq.topic")
	acctest.Must(t, err)
	acctest.Must(t, c.LiftReleasedRestrictions(t.Context(), vhost, user, func(rabbitmq.TopicPermission) bool { return true }))
	if !stays || !b.exists("topic-permissions", vhost, user) {
		t.Error("the restriction went while its user was connected")
	}
}

func testAccCheckTopicPermissionDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_topic_permission",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.TopicPermission, error) {
			return tfrabbitmq.FindTopicPermission(ctx, c, a["vhost"], a["user"], a["exchange"])
		},
	)
}

func testAccTopicPermissionConfig_basic(vhost, user, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_topic_permission" "test" {
  vhost    = %[1]q
  user     = %[2]q
  exchange = "amq.topic"
  %[3]s
}
`, vhost, user, settings)
}
