package rabbitmq_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

// shovelDataCase has five messages wait for each shovel, which takes them from an exchange unless the edit gives it a queue.
func shovelDataCase() conformance.DataCase {
	const (
		ownQueue = "5 messages in the queue that shovel"
		table    = "jsonencode({ x-max-length = 100 })"
	)
	fromQueue := func(kind string) string {
		return "source_exchange = null\nsource_exchange_key = null\nsource_queue = \"<name>." + kind + `"`
	}
	restarts := editsOf(discards, ownQueue, [][2]string{
		{"ack_mode", `"on-publish"`},
		{"reconnect_delay", `"1m"`},
		{"source_prefetch_count", "10"},
		{"source_delete_after", "100"},
		{"source_queue_arguments", table},
		{"source_consumer_arguments", "jsonencode({ x-priority = 1 })"},
		{"destination_exchange_key", `"a"`},
		{"destination_queue_arguments", table},
		{"destination_publish_properties", "jsonencode({ delivery_mode = 2 })"},
		{"destination_add_forward_headers", "true"},
		{"destination_add_timestamp_header", "true"},
	})
	return conformance.DataCase{
		Type: "datatier_rabbitmq_shovel",
		Arguments: `
  vhost                = local.vhost
  name                 = "<name>"
  source_uris          = [local.uri]
  source_exchange      = "amq.direct"
  source_exchange_key  = "<name>"
  destination_uris     = [local.unconfirming]
  destination_exchange = "amq.fanout"
  wait_until_running   = false`,
		Edits: slices.Concat(moveEdits(discards, ""), restarts, []conformance.Edit{
			{Action: conformance.Destroy, Outcome: discards, Says: ownQueue},
			{Action: conformance.Replace, Outcome: discards, Says: ownQueue},
			{Attribute: "source_uris", From: "[local.uri]", To: "[local.uri, local.uri]", Outcome: discards},
			{Attribute: "source_exchange", From: `"amq.direct"`, To: `"amq.topic"`, Outcome: discards},
			{Attribute: "source_exchange_key", From: `"<name>"`, To: `"other"`, Outcome: discards},
			{Attribute: "destination_uris", From: "[local.unconfirming]", To: "[local.uri]", Outcome: discards},
			{Attribute: "wait_until_running", From: "false", To: "true", Outcome: harmless},

			{
				Attribute: "source_prefetch_count",
				To:        "10",
				With:      fromQueue("autoDelete"),
				Outcome:   discards,
				Says:      "its last consumer",
			},
			{Attribute: "source_prefetch_count", To: "10", With: fromQueue("durable"), Outcome: harmless},
			{
				Attribute: "source_queue", From: `"<name>.durable"`, To: `"<name>_2"`,
				With: fromQueue("durable"), Outcome: harmless,
			},
			{
				Attribute: "destination_queue", To: `"copies"`, Also: "destination_exchange = null",
				With: fromQueue("durable"), Outcome: harmless,
			},
			{
				Action: conformance.Create, Attribute: "destination_exchange", To: `"amq.match"`,
				With:    fromQueue("durable") + "\ndestination_uris = [local.uri]",
				Outcome: discards, AtApply: true, Says: "has no binding",
			},
		}),
		Start: shovelServer,
	}
}

// unrelatedShovelAttributes act as the case's edits do, and need an AMQP 1.0 peer or RabbitMQ 4.0.
var unrelatedShovelAttributes = conformance.Unrelated{
	Type: "datatier_rabbitmq_shovel",
	Attributes: []string{
		"source_protocol", "source_address", "source_predeclared", "destination_predeclared",
		"destination_protocol", "destination_address", "destination_properties", "destination_application_properties",
	},
	Reason: "they say how to reach each end, and the restart that they cause is judged as any other",
}

func shovelServer(t *testing.T) conformance.DataServer {
	b := newBroker(t)
	vhost, sink := b.newVhost(), b.newVhost()
	messages := b.channel(vhost)
	queues := map[string]string{}
	return conformance.DataServer{
		Config: vhostLocals(vhost, sink) +
			fmt.Sprintf("locals {\n  uri = \"amqp:///%s\"\n  unconfirming = %q\n}\n", vhost, b.unconfirmingURI(sink)),
		Prepare: func(i conformance.Instance) {
			for _, kind := range []string{"durable", "autoDelete"} {
				if strings.Contains(i.With, "<name>."+kind) {
					queues[i.Name] = i.Name + "." + kind
					b.put(fmt.Sprintf(`{"durable": true, "auto_delete": %t}`, kind == "autoDelete"), "queues", vhost, queues[i.Name])
				}
			}
		},
		Fill: func(i conformance.Instance) {
			acctest.Eventually(t, "the shovel to bind its own queue", func() error {
				for _, binding := range b.objects("exchanges", vhost, "amq.direct", "bindings", "source") {
					if binding["routing_key"] == i.Name {
						queues[i.Name] = fmt.Sprint(binding["destination"])
					}
				}
				if queues[i.Name] == "" {
					return fmt.Errorf("%s has not", i.Name)
				}
				return nil
			})
			messages.fill(queues[i.Name], 5)
		},
		Describe: func(i conformance.Instance) string { return describeCount(b.held(vhost, queues[i.Name])) },
	}
}
