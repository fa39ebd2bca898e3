package rabbitmq_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

func TestAccRabbitMQ_conformance(t *testing.T) { conformanceService().Run(t) }

func BenchmarkWorkload(b *testing.B) { conformanceService().Benchmark(b) }

func conformanceService() conformance.Service {
	return conformance.Service{
		Suite: suite, Workload: workload, Count: countWorkload, Damage: damageWorkload, Reader: workloadReader, Crowd: crowd,
		Names: nameCases, Data: dataCases(), Unrelated: unrelatedToData, Upgrade: upgradeCase, Lockout: lockoutCase,
		Model: rabbitmqModel, Secrets: secretCases(), Exports: exportCases,
	}
}

// workload is a vhost and an exchange, and queues with their bindings for the rest.
func workload(t testing.TB, vhost string, n int) string {
	t.Helper()
	newBroker(t).discard("vhosts", vhost)
	return fmt.Sprintf(`
resource "datatier_rabbitmq_vhost" "test" {
  server = local.server
  name   = %[1]q
}

resource "datatier_rabbitmq_exchange" "test" {
  server = local.server
  vhost  = datatier_rabbitmq_vhost.test.name
  name   = %[1]q
}

resource "datatier_rabbitmq_queue" "test" {
  count  = %[2]d
  server = local.server
  vhost  = datatier_rabbitmq_vhost.test.name
  name   = "%[1]s_${count.index}"
}

resource "datatier_rabbitmq_binding" "test" {
  count       = %[2]d
  server      = local.server
  vhost       = %[1]q
  source      = %[1]q
  destination = "%[1]s_${count.index}"
  routing_key = count.index
  depends_on  = [datatier_rabbitmq_exchange.test, datatier_rabbitmq_queue.test]
}
`, vhost, n/2-1)
}

func countWorkload(t testing.TB, vhost string) int {
	t.Helper()
	b := newBroker(t)
	if !b.exists("vhosts", vhost) {
		return 0
	}
	count := 1
	for _, kind := range []string{"exchanges", "queues", "bindings"} {
		for _, object := range b.objects(kind, vhost) {
			if name, _ := cmp.Or(object["source"], object["name"]).(string); strings.HasPrefix(name, vhost) {
				count++
			}
		}
	}
	return count
}

func damageWorkload(t testing.TB, vhost string) {
	t.Helper()
	newBroker(t).put(`{"description": "By hand"}`, "vhosts", vhost)
}

func workloadReader(t testing.TB, vhost string) string {
	t.Helper()
	b := newBroker(t)
	user := b.newUser("management")
	b.permit(vhost, user, "")
	return b.as(user, acctest.Password).login.String()
}

// crowd makes few queues, as each is a process and a directory, and many bindings.
func crowd(t testing.TB, _ string, n int) {
	t.Helper()
	const bindingsPerQueue = 19
	b := newBroker(t)
	others := b.channel(b.newVhost())
	queue := ""
	for i := range n {
		if i%(bindingsPerQueue+1) == 0 {
			queue = "crowd_" + strconv.Itoa(i)
			_, err := others.QueueDeclare(queue, true, false, false, false, nil)
			acctest.Must(t, err)
		} else {
			acctest.Must(t, others.QueueBind(queue, strconv.Itoa(i), "amq.direct", false, nil))
		}
	}
}

func nameCases(t *testing.T) []conformance.NameCase {
	t.Helper()
	b := newBroker(t)
	vhost := b.newVhost()
	global := func(kind, others, collection string) conformance.NameCase {
		return conformance.NameCase{
			Type: "datatier_rabbitmq_" + kind, Attribute: "name", Others: others,
			ID:       func(name string) []string { return []string{name} },
			OnServer: func() []string { return b.names(collection) },
		}
	}
	inVhost := func(kind, others string, collection ...string) conformance.NameCase {
		return conformance.NameCase{
			Type: "datatier_rabbitmq_" + kind, Attribute: "name", Others: fmt.Sprintf(`{"vhost": %q%s}`, vhost, others),
			ID:       func(name string) []string { return []string{vhost, name} },
			OnServer: func() []string { return b.names(append(collection, vhost)...) },
		}
	}
	const policy = `, "pattern": "^none$", "definition": "{\"max-length\": 1}"`
	// The shovels' own queues are in another vhost, where they are not counted.
	shovel := fmt.Sprintf(
		`, "source_uris": ["amqp:///%[1]s"], "destination_uris": ["amqp:///%[1]s"], "source_queue": "a", "destination_queue": "b"`,
		b.newVhost())
	return []conformance.NameCase{
		global("vhost", "{}", "vhosts"),
		global("user", "{}", "users"),
		global("global_parameter", `{"value": "1"}`, "global-parameters"),
		inVhost("queue", "", "queues"),
		inVhost("exchange", "", "exchanges"),
		inVhost("policy", policy, "policies"),
		inVhost("operator_policy", policy, "operator-policies"),
		inVhost("federation_upstream", `, "uris": ["amqp://"]`, "parameters", "federation-upstream"),
		inVhost("shovel", shovel, "parameters", "shovel"),
	}
}

func upgradeCase(t *testing.T) conformance.UpgradeCase {
	t.Helper()
	b, name := newBroker(t), acctest.Name()
	for _, collection := range []string{"vhosts", "users", "global-parameters"} {
		b.discard(collection, name)
	}
	return conformance.UpgradeCase{
		Absent: map[string]string{"datatier_rabbitmq_access_policy": "it has not been released"},
		Config: strings.ReplaceAll(everyType, conformance.NamePlaceholder, name),
		Drift: func() []string {
			b.put(`{"password": "by-hand", "tags": ""}`, "users", name)
			b.put(`{"value": {"uri": "amqp:///by-hand"}}`, "parameters", "federation-upstream", name, "west")
			return []string{userAddress, federationUpstreamAddress}
		},
		AfterDestroy: func() {
			if b.exists("vhosts", name) {
				t.Error("the vhost outlived the destroy of all that was in it")
			}
		},
	}
}

const everyType = `
resource "datatier_rabbitmq_vhost" "test" {
  name        = "<name>"
  description = "verbatim:{\"team\": \"shop\"}"
}

locals {
  vhost = datatier_rabbitmq_vhost.test.name
}

resource "datatier_rabbitmq_user" "test" {
  name                = "<name>"
  password_wo         = local.password
  password_wo_version = 1
}

resource "datatier_rabbitmq_permission" "test" {
  vhost = local.vhost
  user  = datatier_rabbitmq_user.test.name
  read  = ".*"
}

resource "datatier_rabbitmq_topic_permission" "test" {
  vhost    = local.vhost
  user     = datatier_rabbitmq_user.test.name
  exchange = datatier_rabbitmq_exchange.test.name
}

resource "datatier_rabbitmq_exchange" "test" {
  vhost = local.vhost
  name  = "orders"
  type  = "Topic"
}

resource "datatier_rabbitmq_queue" "test" {
  vhost     = local.vhost
  name      = "jobs"
  type      = "classic"
  arguments = "verbatim:{\"for\": 1}"
}

resource "datatier_rabbitmq_binding" "test" {
  vhost       = local.vhost
  source      = datatier_rabbitmq_exchange.test.name
  destination = datatier_rabbitmq_queue.test.name
  arguments   = jsonencode({ n = 1 })
}

resource "datatier_rabbitmq_policy" "test" {
  vhost      = local.vhost
  name       = "cap"
  pattern    = "^jobs"
  definition = jsonencode({ max-length = 10 })
}

resource "datatier_rabbitmq_operator_policy" "test" {
  vhost      = local.vhost
  name       = "cap"
  pattern    = ""
  definition = jsonencode({ max-length = 20 })
}

resource "datatier_rabbitmq_federation_upstream" "test" {
  vhost           = local.vhost
  name            = "west"
  uris_wo         = ["amqp:///<name>"]
  uris_wo_version = 1
}

resource "datatier_rabbitmq_shovel" "test" {
  vhost                       = local.vhost
  name                        = "drain"
  source_uris                 = ["amqp:///<name>"]
  source_queue                = datatier_rabbitmq_queue.test.name
  source_delete_after         = 1000
  destination_uris_wo         = ["amqp:///<name>"]
  destination_uris_wo_version = 1
  destination_exchange        = "amq.fanout"
}

resource "datatier_rabbitmq_global_parameter" "test" {
  name  = "<name>"
  value = jsonencode({ a = 1 })
}
`

func lockoutCase(t *testing.T) conformance.LockoutCase {
	t.Helper()
	b := newBroker(t)
	vhost, name := b.newVhost(), b.newUser("administrator")
	own := b.as(name, acctest.Password)
	user := func(tag, password string) string {
		return testAccUserConfig_basic(name,
			fmt.Sprintf("adopt_existing = true\ntags = [%q]\npassword = %s", tag, acctest.Quote(password)))
	}
	config := user("administrator", acctest.Password)
	return conformance.LockoutCase{
		Suite: suite.At(own.login.String()), Config: config,
		Edits: map[string]string{
			"destroy":          "",
			"rename":           strings.Replace(config, name, name+"-renamed", 1),
			"demote":           user("monitoring", acctest.Password),
			"password":         user("administrator", "second-secret"),
			"permission":       config + testAccPermissionConfig_basic(vhost, name, ""),
			"access policy":    config + testAccAccessPolicyConfig_basic(vhost, grantBlock(name, "")),
			"topic permission": config + testAccTopicPermissionConfig_basic(vhost, name, ""),
		},
		LogIn: func() error {
			if status, answer := own.send(http.MethodGet, "", segments{"users", name}); status != http.StatusOK {
				return fmt.Errorf("%d %s", status, answer)
			}
			return nil
		},
	}
}
