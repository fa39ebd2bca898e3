package rabbitmq_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

const incumbent = "cyrilgdn/rabbitmq"

func TestAccRabbitMQ_moves(t *testing.T) {
	b := parallelBroker(t)
	name := b.newVhost()
	b.discard("users", name)
	named := func(text string) string { return strings.ReplaceAll(text, "NAME", name) }

	b.put(`{"value": 100}`, "vhost-limits", name, "max-queues")
	b.put(`{"password": "example-only", "tags": "management"}`, "users", name)
	b.put(`{"configure": "", "write": ".*", "read": ".*"}`, "permissions", name, name)
	b.put(`{"exchange": "orders", "write": "^order", "read": ".*"}`, "topic-permissions", name, name)
	b.put(`{"type": "topic", "durable": true}`, "exchanges", name, "orders")
	b.put(`{"durable": true, "arguments": {"x-queue-type": "quorum", "x-message-ttl": 60000}}`, "queues", name, "created")
	b.put(`{"durable": false, "arguments": {"x-queue-type": "classic"}}`, "queues", name, "scratch")
	b.must(http.MethodPost, `{"routing_key": "order.#"}`, "bindings", name, "e", "orders", "q", "created")
	b.must(http.MethodPost, `{"arguments": {"region": "eu"}}`, "bindings", name, "e", "orders", "q", "scratch")
	b.put(`{"pattern": "^orders", "priority": 1, "apply-to": "queues", "definition": {"max-length": 1000}}`, "policies",
		name, "bounded")
	b.put(`{"pattern": ".*", "apply-to": "queues", "definition": {"max-length": 100000}}`, "operator-policies", name,
		"cap")
	b.put(
		`{"value": {"uri": "amqp:///%2F", "ack-mode": "on-confirm", "max-hops": 1, "prefetch-count": 1000,
			"reconnect-delay": 5, "trust-user-id": false}}`,
		"parameters", "federation-upstream", name, "local")
	b.put(
		named(
			`{"value": {"src-uri": "amqp:///NAME", "src-protocol": "amqp091", "src-queue": "scratch", "dest-uri": "amqp:///NAME",
		"dest-protocol": "amqp091", "dest-queue": "created", "ack-mode": "on-confirm", "reconnect-delay": 1}}`,
		),
		"parameters",
		"shovel",
		name,
		"drain",
	)
	before := b.definitions(name)

	var config string
	var resources []acctest.Moved
	for i, r := range []struct{ from, to, state, config string }{
		{"vhost", "vhost", `"default_queue_type": null, "description": "", "id": "NAME", "max_connections": "",
			"max_queues": "100", "name": "NAME", "tracing": false`,
			`name = "NAME"; max_queues = 100`},
		{"user", "user", `"id": "NAME", "name": "NAME", "password": "example-only", "tags": ["management"]`,
			`name = "NAME"; password = "example-only"; tags = ["management"]`},
		{"permissions", "permission", `"id": "NAME@NAME", "permissions": [{"configure": "", "read": ".*", "write": ".*"}],
			"user": "NAME", "vhost": "NAME"`,
			`vhost = "NAME"; user = "NAME"; write = ".*"; read = ".*"`},
		{"topic_permissions", "topic_permission", `"permissions": [{"exchange": "orders", "read": ".*",
			"write": "^order"}], "user": "NAME", "vhost": "NAME"`,
			`vhost = "NAME"; user = "NAME"; exchange = "orders"; write = "^order"; read = ".*"`},
		{"exchange", "exchange", `"name": "orders", "settings": [{"arguments": null, "auto_delete": false,
			"durable": true, "type": "topic"}], "vhost": "NAME"`,
			`vhost = "NAME"; name = "orders"; type = "topic"`},
		{"queue", "queue", `"name": "created",
			"settings": [{"arguments_json": "{\"x-message-ttl\":60000,\"x-queue-type\":\"quorum\"}", "durable": true}], "vhost": "NAME"`,
			`vhost = "NAME"; name = "created"; arguments = jsonencode({ x-queue-type = "quorum", x-message-ttl = 60000 })`},
		{"queue", "queue", `"name": "scratch", "settings": [{"arguments": {"x-queue-type": "classic"},
			"arguments_json": "", "durable": false}], "vhost": "NAME"`,
			`vhost = "NAME"; name = "scratch"; type = "classic"; durable = false`},
		{"binding", "binding", `"arguments": null, "arguments_json": null, "destination": "created",
			"destination_type": "queue", "routing_key": "order.#", "source": "orders", "vhost": "NAME"`,
			`vhost = "NAME"; source = "orders"; destination = "created"; routing_key = "order.#"`},
		{"binding", "binding", `"arguments": {"region": "eu"}, "destination": "scratch", "destination_type": "queue",
			"routing_key": null, "source": "orders", "vhost": "NAME"`,
			`vhost = "NAME"; source = "orders"; destination = "scratch"; arguments = jsonencode({ region = "eu" })`},
		{"policy", "policy", `"name": "bounded", "policy": [{"apply_to": "queues", "definition": {"max-length": "1000"},
			"pattern": "^orders", "priority": 1}], "vhost": "NAME"`,
			`vhost = "NAME"; name = "bounded"; pattern = "^orders"; priority = 1; apply_to = "queues"
				definition = jsonencode({ max-length = 1000 })`},
		{"operator_policy", "operator_policy", `"name": "cap", "policy": [{"apply_to": "queues",
			"definition": {"max-length": "100000"}, "pattern": ".*"}], "vhost": "NAME"`,
			`vhost = "NAME"; name = "cap"; pattern = ".*"; definition = jsonencode({ max-length = 100000 })`},
		{"federation_upstream", "federation_upstream", `"definition": [{"expires": 0, "message_ttl": 0, "queue": "",
			"uri": "amqp:///%2F"}], "name": "local", "vhost": "NAME"`,
			`vhost = "NAME"; name = "local"; uris = ["amqp:///%2F"]`},
		{"shovel", "shovel", `"info": [{"destination_properties": null, "destination_uri": "amqp:///NAME",
			"reconnect_delay": 1, "source_uri": "amqp:///NAME"}], "name": "drain", "vhost": "NAME"`,
			`vhost = "NAME"; name = "drain"; source_uris = ["amqp:///NAME"]; source_queue = "scratch"
				destination_uris = ["amqp:///NAME"]; destination_queue = "created"`},
	} {
		label := "r" + strconv.Itoa(i)
		config += fmt.Sprintf("resource \"datatier_rabbitmq_%s\" %q {\n%s\n}\n", r.to, label,
			strings.ReplaceAll(named(r.config), "; ", "\n"))
		resources = append(
			resources,
			acctest.Moved{
				From:       "rabbitmq_" + r.from + "." + label,
				To:         "datatier_rabbitmq_" + r.to + "." + label,
				Attributes: "{" + named(r.state) + "}",
			},
		)
	}
	suite.Move(t, incumbent, config, resources...)

	if missing, extra := convert.Difference(b.definitions(name), before); len(missing)+len(extra) > 0 {
		t.Errorf("the move changed %q to %q", missing, extra)
	}
}

func TestAccRabbitMQ_movesTopicPermissionsOfSeveralExchanges(t *testing.T) {
	b, name := parallelBroker(t), acctest.Name()
	b.discard("vhosts", name)
	b.discard("users", name)
	b.put(`{}`, "vhosts", name)
	b.put(`{"password": "example-only", "tags": ""}`, "users", name)
	exchanges := []string{"a", "b"}
	for _, exchange := range exchanges {
		b.put(fmt.Sprintf(`{"exchange": %q, "write": "^order", "read": ""}`, exchange), "topic-permissions", name, name)
	}
	suite.MoveInPart(t, incumbent, exchanges, acctest.Moved{
		From: "rabbitmq_topic_permissions.app",
		To:   "datatier_rabbitmq_topic_permission",
		Attributes: fmt.Sprintf(`{"user": %[1]q, "vhost": %[1]q, "permissions": [{"exchange": "b"}, {"exchange": "a"}]}`,
			name),
	}, fmt.Sprintf("user = %[1]q\nvhost = %[1]q\nwrite = \"^order\"\nexchange = %%q", name),
		func() string { return fmt.Sprint(slices.Sorted(slices.Values(b.definitions(name)))) })
}
