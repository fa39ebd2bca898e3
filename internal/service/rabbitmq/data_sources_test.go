package rabbitmq_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccRabbitMQDataSources_basic(t *testing.T) {
	b := parallelBroker(t)
	vhost, user := b.newVhost(), b.newUser("monitoring")
	b.put(`{"value": 9}`, "vhost-limits", vhost, "max-queues")
	b.put(`{"value": 4}`, "user-limits", user, "max-channels")
	b.put(`{"durable": true, "arguments": {"x-max-length": 5}}`, "queues", vhost, "jobs.b")
	b.newQueue(vhost, "jobs.a", "quorum")
	b.newQueue(vhost, "other", "classic")

	text := knownvalue.StringExact
	texts := func(values ...string) []knownvalue.Check {
		checks := []knownvalue.Check{}
		for _, value := range values {
			checks = append(checks, text(value))
		}
		return checks
	}
	type fields = map[string]knownvalue.Check
	var checks []statecheck.StateCheck
	for address, attributes := range map[string]fields{
		"server.test": {
			"version": text(b.overview().Version), "username": text(b.login.User.Username()),
			"user_tags": knownvalue.SetExact(texts("administrator")),
		},
		"vhost.test": {"max_queues": knownvalue.Int64Exact(9), "max_connections": knownvalue.Null(), "tags": knownvalue.SetExact(texts())},
		"vhosts.test": {"names": knownvalue.ListExact(texts(vhost)), "vhosts": knownvalue.ListExact([]knownvalue.Check{
			knownvalue.ObjectPartial(fields{"max_queues": knownvalue.Int64Exact(9)}),
		})},
		"vhosts.none":   {"names": knownvalue.ListSizeExact(0), "vhosts": knownvalue.ListSizeExact(0)},
		"user.test":     {"tags": knownvalue.SetExact(texts("monitoring")), "max_channels": knownvalue.Int64Exact(4)},
		"exchange.test": {"vhost": text("/"), "type": text("topic"), "durable": knownvalue.Bool(true), "arguments": text("{}")},
		"queue.test":    {"type": text("classic"), "arguments": text(`{"x-max-length":5}`)},
		"queues.test": {"names": knownvalue.ListExact(texts("jobs.a", "jobs.b")), "queues": knownvalue.ListExact([]knownvalue.Check{
			knownvalue.ObjectPartial(fields{"type": text("quorum"), "arguments": text("{}")}),
			knownvalue.ObjectPartial(fields{"type": text("classic")}),
		})},
	} {
		checks = append(checks, acctest.Expect("data.datatier_rabbitmq_"+address, attributes)...)
	}

	runSteps(t, nil,
		resource.TestStep{
			Config:      `data "datatier_rabbitmq_queue" "test" { name = "tf-acc-missing" }`,
			ExpectError: regexp.MustCompile(`(?s)Unable to Read RabbitMQ Queue.*tf-acc-missing`),
		},
		resource.TestStep{ConfigStateChecks: checks, Config: fmt.Sprintf(`
data "datatier_rabbitmq_server" "test" {}
data "datatier_rabbitmq_vhost" "test" { name = %[1]q }
data "datatier_rabbitmq_vhosts" "test" { name_prefix = %[1]q }
data "datatier_rabbitmq_vhosts" "none" { name_prefix = "%[1]s-none" }
data "datatier_rabbitmq_user" "test" { name = %[2]q }
data "datatier_rabbitmq_exchange" "test" { name = "amq.topic" }

data "datatier_rabbitmq_queue" "test" {
  vhost = %[1]q
  name  = "jobs.b"
}

data "datatier_rabbitmq_queues" "test" {
  vhost       = %[1]q
  name_prefix = "jobs."
}
`, vhost, user)},
	)
}
