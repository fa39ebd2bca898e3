package rabbitmq_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQ_endpoints(t *testing.T) {
	b, w := parallelWorkspace(t)
	name := acctest.Name()
	b.discard("queues", "/", name)
	at := func(address string) *acctest.Workspace {
		w.Env[urlVariable] = address
		return w
	}
	w.Config(testAccQueueConfig_basic("/", name, ""))
	at(b.login.String() + "/").Apply()
	at(b.login.String() + "/api").Settled()
	state := w.Read("terraform.tfstate")

	at(b.login.String() + "/api/v1").Fail("apply").Says(b.login.Host + "/api/v1/api is not RabbitMQ's management API")
	// A gateway that has lost its route answers 404 too.
	at(newFront(b, func(w http.ResponseWriter, r *http.Request) bool {
		lost := strings.Contains(r.URL.Path, name)
		if lost {
			http.NotFound(w, r)
		}
		return lost
	}).url).Fail("apply").Says("is not RabbitMQ's management API", "404")
	if w.Read("terraform.tfstate") != state {
		t.Error("a wrong endpoint changed the state")
	}
}

func TestAccRabbitMQ_tls(t *testing.T) {
	b, w := parallelWorkspace(t)
	name, secure := acctest.Name(), *b.login
	secure.Host = b.address("https")
	b.discard("queues", "/", name)

	authority := b.authority()
	connect := func(scheme, settings string) *acctest.Workspace {
		secure.Scheme = scheme
		return w.Config(fmt.Sprintf("provider \"datatier\" {\n rabbitmq {\n url = %q\n %s\n}\n}", &secure, settings) +
			testAccQueueConfig_basic("/", name, ""))
	}
	connect("https", "").Fail("apply").Says("unknown authority").Omits("could not be reached")
	connect("https", fmt.Sprintf("tls {\n ca_certificate = %q\n server_name = \"other\"\n}", authority)).Fail("apply").
		Says("not other")
	connect("http", fmt.Sprintf("tls {\n ca_certificate = %q\n}", authority)).Apply()
	b.expect(`{"durable": true}`, "queues", "/", name)
}

func testAccTopologyConfig(vhost string) string {
	return testAccVhostConfig_basic(vhost, "adopt_existing = true") +
		testAccExchangeConfig_basic(vhost, "orders", "depends_on = [datatier_rabbitmq_vhost.test]") +
		testAccQueueConfig_basic(vhost, "jobs", "depends_on = [datatier_rabbitmq_vhost.test]") +
		testAccBindingConfig_basic(vhost, "destination = datatier_rabbitmq_queue.test.name") +
		testAccPolicyConfig_basic(vhost, "cap",
			"definition = jsonencode({ max-length = 10 })\ndepends_on = [datatier_rabbitmq_vhost.test]") +
		testAccShovelConfig_basic(vhost, "drain",
			localEnds(vhost)+"source_queue = datatier_rabbitmq_queue.test.name\ndestination_exchange = \"amq.direct\"")
}

func TestAccRabbitMQ_secondAdministrator(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, first, second := acctest.Name(), b.newUser("administrator"), b.newUser("administrator")
	b.discard("vhosts", vhost)
	w.Env[urlVariable] = b.as(first, acctest.Password).login.String()
	w.Config(testAccTopologyConfig(vhost)).Apply()
	b.remove("users", first)

	w.Env[urlVariable] = b.as(second, acctest.Password).login.String()
	w.Settled()
	if b.exists("permissions", vhost, second) {
		t.Fatal("the plan wrote a permission")
	}
	w.Apply("-replace=" + shovelAddress)
	b.expect(`{"configure": ".*", "write": ".*", "read": ".*"}`, "permissions", vhost, second)

	// A narrower permission is somebody's decision, and stays.
	b.permit(vhost, second, "^other")
	w.Fail("apply", "-replace="+exchangeAddress).Says("needs a permission on the vhost")
	b.expect(`{"configure": "^other"}`, "permissions", vhost, second)
	b.remove("permissions", vhost, second)
	w.Destroy()
}

func TestAccRabbitMQ_readOnlyPlan(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost, reader := b.newVhost(), b.newUser("policymaker")
	w.Config(testAccTopologyConfig(vhost)).Apply()

	// What it cannot see is an error, not a plan to create it.
	w.Env[urlVariable] = b.as(reader, acctest.Password).login.String()
	w.Fail("plan").Says("Unable to Read RabbitMQ Vhost", "needs a permission on the vhost")

	b.permit(vhost, reader, "")
	front := newFront(b.as(reader, acctest.Password), nil)
	w.Env[urlVariable] = front.url
	w.Settled()
	w.Succeed("plan", "-destroy").Omits("could not be counted")
	if i := slices.IndexFunc(front.requests(),
		func(request string) bool { return !strings.HasPrefix(request, "GET ") }); i >= 0 {
		t.Errorf("a plan sent %s", front.requests()[i])
	}
	w.Config(testAccUserConfig_basic(reader, "") + acctest.ImportBlock(userAddress, reader)).
		Fail("plan").
		Says("needs the administrator tag")
}
