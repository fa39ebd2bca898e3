package rabbitmq_test

import (
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/export"
)

// reportingVersion returns the URL of a proxy that gives the server another version.
func reportingVersion(b broker, version string) string {
	return newEditingFront(b, map[string]func(map[string]any){
		"overview": func(overview map[string]any) { overview["rabbitmq_version"] = version },
	}).url
}

func TestAccRabbitMQ_refusesWhatTheVersionLacks(t *testing.T) {
	b, w := parallelWorkspace(t)
	_, err := suite.At(reportingVersion(b, "3.12.14")).Read(t, "datatier_rabbitmq_server", "{}")
	acctest.ExpectError(t, err, "RabbitMQ 3.12.14", "oldest that the provider supports is 3.13")

	vhost := b.newVhost()
	w.Config(testAccShovelConfig_basic(vhost, "drain-${count.index}", localEnds(vhost)+`
  count                   = 2
  source_queue            = "a"
  source_protocol         = count.index == 0 ? "local" : "amqp091"
  destination_predeclared = count.index == 1`) +
		testAccExchangeConfig_basic(vhost, "near", `type = "x-local-random"`) +
		testAccFederationUpstreamConfig_basic(vhost, "west", "uris = [\"amqp://\"]\nqueue_type = \"quorum\"") +
		testAccPolicyConfig_basic(vhost, "mirror", `definition = jsonencode({ ha-mode = "all" })`))
	w.Env[urlVariable] = reportingVersion(b, "3.13.0")
	w.Fail("plan").Omits("ha-mode is for").Says(
		"protocol local needs RabbitMQ 4.2", "destination_predeclared needs RabbitMQ 4.0",
		"x-local-random needs RabbitMQ 4.0", "queue_type needs RabbitMQ 3.13.1")
	w.Env[urlVariable] = reportingVersion(b, "4.2.0")
	w.Fail("plan").Omits("needs RabbitMQ").Says("ha-mode is for mirrored queues")
}

// The proxy answers as Amazon MQ's documentation says that a cluster of RabbitMQ 3.13 does.
func TestAccRabbitMQ_amazonCluster(t *testing.T) {
	b, w := parallelWorkspace(t)
	vhost := b.newVhost()
	b.put(`{"pattern": "^none$", "definition": {"max-length": 1}}`, "policies", vhost, "ha-all-AWS-OWNED-DO-NOT-DELETE")
	b.put(`{"pattern": "^none$", "definition": {"max-length": 1}}`,
		"operator-policies", vhost, "default_operator_policy_AWS_managed")
	amazon := newEditingFront(b, map[string]func(map[string]any){
		"overview": func(overview map[string]any) {
			overview["rabbitmq_version"], overview["is_op_policy_updating_enabled"] = "3.13.7", false
		},
		"policies": func(policy map[string]any) {
			if definition, ok := policy["definition"].(map[string]any); ok {
				definition["ha-mode"], definition["ha-sync-mode"] = "all", "automatic"
			}
		},
	}).url
	w.Env[urlVariable] = amazon
	w.Config(testAccPolicyConfig_basic(vhost, "cap", "definition = jsonencode({ max-length = 10 })")).Apply()
	w.Settled()
	files, _ := suite.At(amazon).Export(t, export.Options{Prefix: vhost})
	acctest.NewOutput(t, files["rabbitmq.tf"]).Says("max-length").Omits("ha-mode", "AWS")

	exactly := testAccPolicyConfig_basic(vhost, "cap", `definition = jsonencode({ ha-mode = "exactly", ha-params = 2 })`)
	w.Config(exactly+strings.Replace(exactly, "rabbitmq_policy", "rabbitmq_operator_policy", 1)).Fail("plan").
		Says(`Amazon MQ cluster sets ha-mode to "all"`, "operator_policy_changes.disabled = false")
}
