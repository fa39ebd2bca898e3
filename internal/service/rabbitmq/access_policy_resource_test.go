package rabbitmq_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const accessPolicyAddress = "datatier_rabbitmq_access_policy.test"

func TestAccRabbitMQAccessPolicy_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost, user := b.newVhost(), b.newUser("")
	runSteps(t, testAccCheckAccessPolicyDestroy(t),
		resource.TestStep{
			Config: testAccAccessPolicyConfig_basic(vhost, grantBlock(user, "read = \"^orders\"\nwrite = \"^orders\"")),
			Check:  b.has(`{"configure": "", "write": "^orders", "read": "^orders"}`, "permissions", vhost, user),
		},
		suite.ImportStep(accessPolicyAddress),
		acctest.IdentityImportStep(accessPolicyAddress),
		acctest.ListStep("datatier_rabbitmq_access_policy", fmt.Sprintf("vhost = %q", vhost), vhost),
	)
}

func TestAccRabbitMQAccessPolicy_disappears(t *testing.T) {
	b := parallelBroker(t)
	vhost := b.newVhost()
	runSteps(t, testAccCheckAccessPolicyDestroy(t),
		b.disappears(testAccAccessPolicyConfig_basic(vhost, ""), accessPolicyAddress, "vhosts", vhost))
}

func TestAccRabbitMQAccessPolicy_revokesAllElse(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, app, stranger := b.newVhost(), b.newUser(""), b.newUser("")
	b.permit(vhost, app, ".*")
	b.permit(vhost, stranger, "^x")
	grants := grantBlock(app, `read = "(?i)^a"`) + grantBlock(app, "read = \"^b\"\nwrite = \"^c\"")
	policy := func(blocks string) *acctest.Workspace {
		return w.Config(testAccAccessPolicyConfig_basic(vhost, blocks))
	}
	strangersRights := "user " + stranger + ` has a permission \(connect, configure '\^x', write '\^x', read '\^x'\)`

	policy(grants).Fail("plan").
		Says("already has other access", strangersRights, app+" has .* in place of", "adopt_existing = true")
	kept, ended := b.session(vhost, app), b.session(vhost, stranger)
	// The server is busy after the revoke, so the write is repeated.
	var asked atomic.Int32
	w.Env[urlVariable] = newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		busy := r.Method == http.MethodDelete && strings.HasPrefix(r.URL.Path, "/api/connections/") && asked.Add(1) == 1
		if busy {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return busy
	}).url
	policy(grants+"adopt_existing = true").Apply().Says("Access Will Be Revoked", strangersRights)
	b.expect(`{"configure": "", "write": "^c", "read": "(?:(?i)^a)|(?:^b)"}`, "permissions", vhost, app)
	awaitClosed(t, ended)
	expectOpen(t, kept)

	// A login that is open is no drift, and only the difference is sent: the restriction last.
	login, err := suite.OpenLogin(t, fmt.Sprintf(`{"username_prefix": "tf-acc", "permission": [{"vhost": %q}]}`, vhost))
	acctest.Must(t, err)
	b.permit(vhost, stranger, "^x")
	b.put(`{"exchange": "amq.topic", "write": "^x", "read": ""}`, "topic-permissions", vhost, stranger)
	front := newFront(b, nil)
	w.Env[urlVariable] = front.url
	policy(grants).Apply().Says(strangersRights+", which is not declared", "a topic permission on exchange amq.topic")
	expectWrites(t, front, "DELETE /api/permissions/"+vhost+"/"+stranger,
		"DELETE /api/topic-permissions/"+vhost+"/"+stranger+"/amq.topic")
	acctest.Must(t, login.Close())

	b.put(`{"exchange": "amq.topic", "write": "^own", "read": ""}`, "topic-permissions", vhost, app)
	w.Fail("plan").Says("would lift a restriction", `write '\^own'`, `write = "\.\*" and read = "\.\*"`)
	policy(grants + topicBlock(app, "write = \".*\"\nread = \".*\"")).Apply()
	policy(grants).Apply()
	if b.exists("topic-permissions", vhost, app) {
		t.Error("the restriction was not lifted")
	}
}

func TestAccRabbitMQAccessPolicy_switchesWithoutAGap(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, user := b.newVhost(), b.newUser("")
	const rights = `write = "^amq"`
	permission := testAccPermissionConfig_basic(vhost, user, rights)
	singles := permission + testAccTopicPermissionConfig_basic(vhost, user, rights)
	policy := testAccAccessPolicyConfig_basic(vhost, grantBlock(user, rights)+topicBlock(user, rights))
	forget := func(address string) string {
		return fmt.Sprintf("removed {\n from = %s\n lifecycle {\n destroy = false\n}\n}\n", address)
	}
	w.Config(singles).Apply()
	session, front := b.session(vhost, user), newFront(b, nil)
	w.Env[urlVariable] = front.url

	w.Config(singles + policy).Fail("plan").Says("cannot both be true")
	w.Config(policy + forget(permissionAddress) + forget(topicPermissionAddress)).Apply()
	w.Apply("-replace=" + accessPolicyAddress)
	expectWrites(t, front)
	expectOpen(t, session)

	// Whether or not the user's permission is missing for a moment, it is never there without the restriction.
	w.Config(permission).Apply()
	b.expect(`{"write": "^amq"}`, "permissions", vhost, user)
	lifted := slices.Contains(front.requests(), "DELETE /api/topic-permissions/"+vhost+"/"+user+"/amq.topic")
	if revoked := slices.Contains(front.requests(), "DELETE /api/permissions/"+vhost+"/"+user); lifted && !revoked {
		t.Errorf("the destroy opened the exchange: %q", front.requests())
	}
	w.Config(policy).Apply()
	b.expect(`{"write": "^amq"}`, "permissions", vhost, user)
	w.Settled()
}

func TestAccRabbitMQAccessPolicy_reorderingSendsNothing(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, first, second := b.newVhost(), b.newUser(""), b.newUser("")
	blocks := []string{
		grantBlock(first, `read = "^a"`), grantBlock(second, `read = "^b"`), grantBlock(first, `write = "^c"`),
		topicBlock(first, `write = "^d"`), topicBlock(second, `write = "^e"`),
	}
	policy := func(order ...int) *acctest.Workspace {
		text := ""
		for _, i := range order {
			text += blocks[i]
		}
		return w.Config(testAccAccessPolicyConfig_basic(vhost, text))
	}
	policy(0, 1, 2, 3, 4).Apply()
	front := newFront(b, nil)
	w.Env[urlVariable] = front.url

	policy(1, 0, 2, 4, 3).Settled()
	// These blocks set other arguments than those whose places they take, so Terraform needs an update.
	policy(2, 1, 0, 3, 4).Apply()
	expectWrites(t, front)
	b.expect(`{"read": "^a", "write": "^c"}`, "permissions", vhost, first)
}

func expectWrites(t *testing.T, f *front, want ...string) {
	t.Helper()
	got := slices.DeleteFunc(f.requests(), func(r string) bool { return strings.HasPrefix(r, "GET ") })
	if !slices.Equal(got, want) {
		t.Errorf("the writes were %q, want %q", got, want)
	}
}

func testAccCheckAccessPolicyDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(t, "datatier_rabbitmq_access_policy",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.VhostAccess, error) {
			found, err := tfrabbitmq.FindVhostAccess(ctx, c, a["vhost"])
			if err == nil && len(found.Permissions) == 1 && c.IsSelf(found.Permissions[0].User) {
				err = client.ErrNotFound
			}
			return found, err
		})
}

func grantBlock(user, rights string) string {
	return fmt.Sprintf("grant {\n user = %q\n %s\n}\n", user, rights)
}

func topicBlock(user, rights string) string {
	return fmt.Sprintf("topic_permission {\n user = %q\n exchange = \"amq.topic\"\n %s\n}\n", user, rights)
}

func testAccAccessPolicyConfig_basic(vhost, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_access_policy" "test" {
  vhost = %[1]q
  %[2]s
}
`, vhost, settings)
}
