package rabbitmq_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

// secretCases have the server refuse a password, quote a URI that it refuses, and fail to log in with one that it took.
func secretCases() []conformance.SecretCase {
	failing := func(kind, attribute, says string, config func(vhost, uri string) string) conformance.SecretCase {
		start := func(t *testing.T) conformance.FailingWrite {
			b, strict := strictServer(t)
			vhost := b.newVhost()
			uri := fmt.Sprintf(`amqp://nobody:${urlencode(local.password)}@%s/%s`, b.address("amqp"), vhost)
			return conformance.FailingWrite{
				Suite: strict, Config: config(vhost, uri), Says: says, ServerLog: suite.Sandbox().Output,
			}
		}
		return conformance.SecretCase{Type: "datatier_rabbitmq_" + kind, Attribute: attribute, Start: start}
	}
	shovel := func(secretEnd, otherEnd string) conformance.SecretCase {
		return failing("shovel", secretEnd+"_uris_wo", "the shovel is not running", func(vhost, uri string) string {
			return testAccShovelConfig_basic(vhost, "drain", fmt.Sprintf(`
  %[1]s_uris_wo         = ["%[2]s"]
  %[1]s_uris_wo_version = 1
  %[3]s_uris            = ["amqp:///%[4]s"]
  source_queue          = "a"
  destination_queue     = "b"
  timeouts { create = "4s" }`, secretEnd, uri, otherEnd, vhost))
		})
	}
	return []conformance.SecretCase{
		failing("user", "password_wo", "credential validator refuses", func(string, string) string {
			return testAccUserConfig_basic(acctest.Name(),
				"password_wo = join(\"\", [local.password, local.password, local.password])\npassword_wo_version = 1")
		}),
		failing("federation_upstream", "uris_wo", "not a valid URI", func(vhost, uri string) string {
			return testAccFederationUpstreamConfig_basic(vhost, "west",
				`uris_wo = ["`+uri+`?heartbeat=x"]`+"\nuris_wo_version = 1")
		}),
		shovel("source", "destination"), shovel("destination", "source"),
	}
}
