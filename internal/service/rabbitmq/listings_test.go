package rabbitmq_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/export"
)

var exportCases = map[string]func(*testing.T) conformance.ExportCase{
	"permissions": func(t *testing.T) conformance.ExportCase {
		c, b, vhost := exportedAccess(t)
		local := "amqp:///" + vhost
		b.put(`{"type": "topic", "durable": true, "arguments": {"alternate-exchange": "amq.fanout"}}`,
			"exchanges", vhost, "orders/+?")
		b.put(`{"durable": true, "arguments": {"x-queue-type": "classic", "big": 9007199254740993, "text": "<5>"}}`,
			"queues", vhost, `jobs@eu#1,"${x}"`)
		b.newQueue(vhost, "outbox", "classic")
		b.newQueue(vhost, "inbox", "classic")
		b.must(http.MethodPost, `{"routing_key": "a.#", "arguments": {"n": 1}}`,
			"bindings", vhost, "e", "orders/+?", "q", "outbox")
		b.must(http.MethodPost, `{"routing_key": "null"}`, "bindings", vhost, "e", "amq.topic", "e", "orders/+?")
		b.put(`{"pattern": "^jobs", "definition": {"max-length": 100, "dead-letter-routing-key": "404"}}`,
			"policies", vhost, "a b")
		b.put(`{"pattern": "", "apply-to": "queues", "definition": {"max-length": 500}}`, "operator-policies", vhost, "a b")
		b.put(fmt.Sprintf(`{"value": {"uri": %q, "expires": 3600000}}`, local),
			"parameters", "federation-upstream", vhost, "west")
		b.put(fmt.Sprintf(`{"value": {"src-uri": %[1]q, "src-queue": "outbox", "dest-uri": %[1]q, "dest-queue": "inbox"}}`,
			local), "parameters", "shovel", vhost, "drain")
		b.put(`{"value": {"b": [1, "2"]}}`, "global-parameters", vhost)

		c.Variables = map[string]string{"uris": fmt.Sprintf("[%q]", local)}
		c.Has = []string{
			`source_queue = datatier_rabbitmq_queue\.\w*outbox\.name`, `user = datatier_rabbitmq_user\.`,
			`depends_on = \[ ?datatier_rabbitmq_topic_permission\.`, `definition = jsonencode\(`,
		}
		return c
	},
	"accessPolicies": func(t *testing.T) conformance.ExportCase {
		c, _, _ := exportedAccess(t)
		c.AccessPolicies = true
		c.Has = []string{
			`"datatier_rabbitmq_access_policy"`, `grant \{[^}]*user = datatier_rabbitmq_user\.`, `topic_permission \{`,
		}
		return c
	},
}

// exportedAccess makes a vhost and users: one with rights, one who may only connect, and one with only a restriction.
func exportedAccess(t *testing.T) (c conformance.ExportCase, b broker, vhost string) {
	b, c.Suite = strictServer(t)
	vhost = acctest.Name()
	app, idle, later := vhost+" ${app}", vhost+"-idle", vhost+"-later"
	b.put(`{"description": "{\"by\": \"hand\"}", "tags": ["prod"], "default_queue_type": "classic"}`, "vhosts", vhost)
	b.put(`{"value": 100}`, "vhost-limits", vhost, "max-queues")
	for _, user := range []string{app, idle, later} {
		b.put(`{"password": "made by hand", "tags": "management", "limits": {"max-channels": 9}}`, "users", user)
	}
	b.put(`{"configure": "", "write": "^orders\\.", "read": ".*"}`, "permissions", vhost, app)
	b.permit(vhost, idle, "")
	for _, user := range []string{app, later} {
		b.put(`{"exchange": "amq.topic", "write": "^{username}", "read": ""}`, "topic-permissions", vhost, user)
	}

	c.Prefix = vhost
	c.Dump = func(testing.TB) string { return strings.Join(b.definitions(vhost), "\n") }
	c.Remove = func(testing.TB) {
		for _, path := range []segments{
			{"parameters", "shovel", vhost, "drain"}, {"vhosts", vhost}, {"global-parameters", vhost},
			{"users", app}, {"users", idle}, {"users", later},
		} {
			b.send(http.MethodDelete, "", path)
		}
	}
	return c, b, vhost
}

func TestAccRabbitMQ_listingsNameWhatTheyLeaveOut(t *testing.T) {
	b := newBroker(t)
	vhost, miscased := b.newVhost(), b.newUser("Administrator")
	cloud := vhost + "-AWS-OWNED-DO-NOT-DELETE"
	b.put(`{"password_hash": "", "tags": "monitoring"}`, "users", cloud)
	b.discard("users", cloud)
	if !b.exists("users", "guest") {
		b.put(`{"password_hash": "", "tags": "administrator"}`, "users", "guest")
		b.discard("users", "guest")
	}
	b.permit(vhost, cloud, "")
	b.permit(vhost, "guest", "^by-guest")
	login, err := suite.OpenLogin(t, fmt.Sprintf(`{"username_prefix": "tf-acc", "permission": [{"vhost": %q}]}`, vhost))
	acctest.Must(t, err)
	defer func() { acctest.Must(t, login.Close()) }()

	application := b.channel(vhost)
	for _, name := range []string{"replies", "session", ""} {
		queue, err := application.QueueDeclare(name, true, name == "replies", name != "replies", false, nil)
		acctest.Must(t, err)
		acctest.Must(t, application.QueueBind(queue.Name, "", "amq.fanout", false, nil))
	}
	b.put(`{"type": "fanout", "durable": true, "auto_delete": true}`, "exchanges", vhost, "passing")
	b.must(http.MethodPost, "{}", "bindings", vhost, "e", "passing", "e", "amq.fanout")
	b.put(`{"value": [{"upstream": "west"}]}`, "parameters", "federation-upstream-set", vhost, "coast")
	b.put(`{"value": {"uri": "amqp://", "bind-nowait": true}}`, "parameters", "federation-upstream", vhost, "west")

	for _, policies := range []bool{false, true} {
		files, summary := suite.Export(t, export.Options{Prefix: "tf-acc", AccessPolicies: policies})
		acctest.NewOutput(t, files["rabbitmq.tf"]).Says(`user = "guest"`, miscased).
			Omits(cloud, login.Username, "dministrator", "rabbitmq_queue", "rabbitmq_binding", "rabbitmq_exchange")
		summary.Omits("amq.gen", cloud).Says(`queue "replies" in vhost "`+vhost+`": it is auto-delete`,
			`queue "session" in vhost "`+vhost+`": it is exclusive`, `exchange "passing" in`, `bindings to the queue "session"`,
			`bindings from the exchange "passing"`, `upstream set "coast"`, `bind-nowait of the federation upstream "west"`,
			`tag "Administrator" of the user "`+miscased)
	}
}
