package rabbitmq_test

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	tfrabbitmq "github.com/datatier/terraform-provider-datatier/internal/service/rabbitmq"
)

const userAddress = "datatier_rabbitmq_user.test"

func TestAccRabbitMQUser_basic(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		resource.TestStep{
			Config: testAccUserConfig_basic(name, "max_connections = 5\nmax_channels = 50"),
			Check: b.has(`{"password_hash": "", "tags": [], "limits": {"max-connections": 5, "max-channels": 50}}`, "users",
				name),
		},
		resource.TestStep{
			Config:           testAccUserConfig_basic(name, "tags = [\"monitoring\"]\nmax_channels = 7"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, userAddress),
			Check:            b.has(`{"password_hash": "", "tags": ["monitoring"], "limits": {"max-channels": 7}}`, "users", name),
		},
		suite.ImportStep(userAddress),
		acctest.IdentityImportStep(userAddress),
		acctest.ListStep("datatier_rabbitmq_user", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccRabbitMQUser_disappears(t *testing.T) {
	b, name := newBroker(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		b.disappears(testAccUserConfig_basic(name, ""), userAddress, "users", name))
}

func TestAccRabbitMQUser_tagsAndPasswordApart(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := acctest.Name()
	b.discard("users", name)
	apply := func(tag, password string, version int, more string) acctest.Output {
		return w.Config(testAccUserConfig_basic(
			name,
			fmt.Sprintf("tags = [%q]\npassword_wo = %s\npassword_wo_version = %d\n%s", tag, acctest.Quote(password), version,
				more),
		)).Apply()
	}

	apply("management", acctest.Password, 1, "")
	apply("monitoring", "not sent while the version stays", 1, "")
	b.as(name, acctest.Password).expect(`{"tags": ["monitoring"]}`, "whoami")
	apply("monitoring", "second-secret", 2, "")
	b.as(name, "second-secret").expect(`{"tags": ["monitoring"]}`, "whoami")
	if state := w.Read("terraform.tfstate"); strings.Contains(state, "second-secret") {
		t.Error("the password is in state")
	}

	b.put(`{"password": "by-hand", "tags": "monitoring"}`, "users", name)
	apply("monitoring", "second-secret", 2, "").Says("1 changed")
	b.as(name, "second-secret").exists("whoami")

	// Another system rotates it, with another algorithm, and a change of tags keeps that.
	apply("monitoring", "second-secret", 2, "ignore_password_drift = true")
	digest := sha512.Sum512([]byte("saltrotated"))
	b.put(fmt.Sprintf(`{"password_hash": %q, "hashing_algorithm": "rabbit_password_hashing_sha512", "tags": "monitoring"}`,
		base64.StdEncoding.EncodeToString(append([]byte("salt"), digest[:]...))), "users", name)
	apply("management", "second-secret", 2, "ignore_password_drift = true")
	b.as(name, "rotated").expect(`{"tags": ["management"]}`, "whoami")
}

func TestAccRabbitMQUser_tagsInAnyCase(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := acctest.Name()
	b.discard("users", name)
	w.Config(testAccUserConfig_basic(name, "password = \"a-secret\"\ntags = [\"Administrator\", \"Shop\"]")).Apply()
	b.as(name, "a-secret").expect(`{"tags": ["Shop", "administrator"]}`, "users", name)
	w.Settled()

	// As it is written, the tag gives nothing.
	hash := decode[map[string]any](t, b.must(http.MethodGet, "", "users", name))["password_hash"]
	b.put(fmt.Sprintf(`{"password_hash": %q, "tags": ["Administrator", "Shop"]}`, hash), "users", name)
	w.Apply().Says("1 changed")
	b.as(name, "a-secret").expect(`{"tags": ["Shop", "administrator"]}`, "users", name)
}

func TestAccRabbitMQUser_keepsTheServersRules(t *testing.T) {
	t.Parallel()
	b, strict := strictServer(t)
	name, w := acctest.Name(), strict.Workspace(t)
	user := func(password, tag string) *acctest.Workspace {
		return w.Config(testAccUserConfig_basic(name,
			fmt.Sprintf("password = %q\ntags = [\"management\", %q]", password, tag)))
	}
	user("long enough", "protected-soon").Apply()
	user("abc", "protected").Fail("apply").
		Says("credential validator refuses the password", "credential_validator settings")
	b.as(name, "long enough").expect(`{"tags": ["management", "protected-soon"]}`, "whoami")
	user("long enough again", "protected").Apply()
	b.as(name, "long enough again").exists("whoami")
	if !b.isVersion3() {
		w.Fail("plan", "-destroy").Says("cannot delete a protected user", "rabbitmqctl set_user_tags")
	}
}

func TestAccRabbitMQUser_ownLoginIsNeitherReplacedNorDemotedByAdoption(t *testing.T) {
	b := parallelBroker(t)
	name := b.newUser("administrator")
	w := suite.At(b.as(name, acctest.Password).login.String()).Workspace(t)
	user := func(tag string) *acctest.Workspace {
		return w.Config(testAccUserConfig_basic(name, fmt.Sprintf("adopt_existing = true\ntags = [%q]", tag)))
	}

	user("monitoring").Fail("apply").Says("would lose the administrator tag", "another administrator")
	user("administrator").Apply()
	w.Fail("plan", "-replace="+userAddress).Says("is the provider's own")
	b.as(name, acctest.Password).expect(`{"tags": ["administrator"]}`, "whoami")
}

func testAccCheckUserDestroy(t *testing.T) resource.TestCheckFunc {
	t.Helper()
	return checkDestroy(
		t,
		"datatier_rabbitmq_user",
		func(ctx context.Context, c *rabbitmq.Client, a acctest.Attributes) (rabbitmq.User, error) {
			return tfrabbitmq.FindUser(ctx, c, a["name"])
		},
	)
}

func testAccUserConfig_basic(name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_rabbitmq_user" "test" {
  name = %[1]q
  %[2]s
}
`, name, settings)
}
