package rabbitmq_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
)

func TestAccRabbitMQ_roundTrip(t *testing.T) {
	b := newBroker(t)
	target, targetSuite := strictServer(t)
	prefix := acctest.Name()
	vhost, user, queue, exchange := prefix+`/shop, "eu"`, prefix+" ${ü}", `jobs@eu#1,100%`, "orders/+?"
	local := "amqp:///" + url.PathEscape(vhost)
	global := []segments{{"vhosts", vhost}, {"users", user}, {"global-parameters", prefix}}
	for _, path := range global {
		b.discard(path...)
	}

	b.put(`{"description": "{\"by\": \"hand\"}", "tags": ["prod"], "default_queue_type": "classic"}`, "vhosts", vhost)
	b.put(`{"value": 100}`, "vhost-limits", vhost, "max-queues")
	b.put(`{"password": "by-hand", "tags": "management", "limits": {"max-channels": 9}}`, "users", user)
	b.put(`{"configure": "", "write": "^orders\\.", "read": ".*"}`, "permissions", vhost, user)
	b.put(fmt.Sprintf(`{"exchange": %q, "write": "^{username}", "read": ""}`, exchange), "topic-permissions", vhost, user)
	b.put(`{"type": "headers", "durable": true, "arguments": {"alternate-exchange": "amq.fanout"}}`, "exchanges", vhost,
		exchange)
	b.put(
		`{"durable": true, "arguments": {"x-queue-type": "quorum", "x-message-ttl": 5000, "big": 9007199254740993, "text": "<5>"}}`,
		"queues", vhost, queue)
	b.newQueue(vhost, "log", "stream")
	b.newQueue(vhost, "plain", "classic")
	b.must(http.MethodPost, `{"arguments": {"x-match": "all", "n": 1}}`, "bindings", vhost, "e", exchange, "q", queue)
	b.must(http.MethodPost, `{"arguments": {"x-match": "all", "n": "1"}}`, "bindings", vhost, "e", exchange, "q", queue)
	b.must(http.MethodPost, `{"routing_key": "a.#"}`, "bindings", vhost, "e", "amq.topic", "e", exchange)
	b.put(`{"pattern": "^jobs", "priority": 2, "definition": {"max-length": 10000, "dead-letter-routing-key": "404"}}`,
		"policies", vhost, "a b")
	b.put(`{"pattern": "", "apply-to": "queues", "definition": {"max-length": 50000}}`, "operator-policies", vhost, "a b")
	b.put(fmt.Sprintf(`{"value": {"uri": %q, "expires": 3600000}}`, local), "parameters", "federation-upstream", vhost,
		"west")
	b.put(
		fmt.Sprintf(
			`{"value": {"src-uri": %[1]q, "src-queue": "plain", "dest-uri": %[1]q, "dest-queue": "log", "reconnect-delay": 1}}`,
			local),
		"parameters",
		"shovel",
		vhost,
		"drain",
	)
	b.put(`{"value": {"b": [1, "2"], "a": {"c": true}}}`, "global-parameters", prefix)
	before := b.definitions(prefix)

	acctest.RoundTrip{
		Source: suite,
		Target: targetSuite,
		Absent: map[string]string{"datatier_rabbitmq_access_policy": "the permissions state the same"},
		Stages: [][]string{
			{"datatier_rabbitmq_vhost", "datatier_rabbitmq_user"},
			{"datatier_rabbitmq_exchange", "datatier_rabbitmq_queue"},
		},
		Edit: func(_ string, body *hclwrite.Body) bool {
			for _, name := range []string{"uris", "source_uris", "destination_uris"} {
				if body.GetAttribute(name) != nil {
					body.SetAttributeValue(name, cty.ListVal([]cty.Value{cty.StringVal(local)}))
				}
			}
			return bytes.Contains(body.BuildTokens(nil).Bytes(), []byte(prefix))
		},
	}.Run(t)

	b.as(user, "by-hand").exists("whoami")
	for label, server := range map[string]broker{"source": b, "copy": target} {
		if missing, extra := convert.Difference(server.definitions(prefix), before); len(missing)+len(extra) > 0 ||
			len(before) < 15 {
			t.Errorf("of %d objects, the %s lacks\n%s\nand has\n%s", len(before), label, strings.Join(missing, "\n"),
				strings.Join(extra, "\n"))
		}
	}
}

// definitions returns each object of the server's own export that mentions the prefix, without password hashes.
func (b broker) definitions(prefix string) []string {
	b.t.Helper()
	var found []string
	for kind, section := range decode[map[string]any](b.t, b.must(http.MethodGet, "", "definitions")) {
		objects, _ := section.([]any)
		for _, object := range objects {
			if fields, ok := object.(map[string]any); ok {
				delete(fields, "password_hash")
			}
			encoded, err := json.Marshal(object)
			acctest.Must(b.t, err)
			if text := kind + " " + string(encoded); strings.Contains(text, prefix) {
				found = append(found, text)
			}
		}
	}
	slices.Sort(found)
	return found
}
