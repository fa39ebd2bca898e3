package rabbitmq_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

const (
	harmless = conformance.Harmless
	discards = conformance.Discards
	guarded  = conformance.Guarded
)

var unrelatedToData = []conformance.Unrelated{
	unrelatedShovelAttributes,
	{
		Type:       "datatier_rabbitmq_access_policy",
		Attributes: []string{"vhost", "grant", "topic_permission"},
		Reason:     "it decides who may reach messages, as the permissions do",
	},
	{Type: "datatier_rabbitmq_vhost", Attributes: []string{"deletion_protection"}, Reason: "it can only stop a deletion"},
	{
		Type:       "datatier_rabbitmq_binding",
		Attributes: []string{"vhost", "source", "destination", "destination_type", "routing_key", "arguments"},
		Reason:     "it routes new messages, and those that a queue holds stay",
	},
	{Type: "datatier_rabbitmq_global_parameter", Attributes: []string{"name", "value"}, Reason: "no queue reads one"},
	{
		Type:       "datatier_rabbitmq_permission",
		Attributes: []string{"vhost", "user", "configure", "write", "read"},
		Reason:     "it decides who may reach messages, and ends no queue but those declared to end with their connections",
	},
	{
		Type:       "datatier_rabbitmq_topic_permission",
		Attributes: []string{"vhost", "user", "exchange", "write", "read"},
		Reason:     "it decides who may publish and bind",
	},
	{
		Type:       "datatier_rabbitmq_user",
		Attributes: []string{"name", "password", "tags", "max_connections", "max_channels"},
		Reason:     "a user owns no queue but those that its clients declared to end with their connections",
	},
}

func dataCases() []conformance.DataCase {
	return []conformance.DataCase{
		vhostDataCase(), queueDataCase(), exchangeDataCase(),
		policyDataCase(), operatorPolicyDataCase(), federationPolicyDataCase(), upstreamDataCase(), shovelDataCase(),
	}
}

// vhostLocals names a case's vhost, and another that an instance can move to.
func vhostLocals(vhost, other string) string {
	return fmt.Sprintf("locals {\n  vhost = %q\n  other = %q\n}\n", vhost, other)
}

// moveEdits give an instance another name, and another vhost.
func moveEdits(outcome conformance.Outcome, with string) []conformance.Edit {
	return []conformance.Edit{
		{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, With: with, Outcome: outcome},
		{Attribute: "vhost", From: "local.vhost", To: "local.other", With: with, Outcome: outcome},
	}
}

// editsOf makes one edit for each attribute and its new value.
func editsOf(outcome conformance.Outcome, says string, values [][2]string) []conformance.Edit {
	edits := make([]conformance.Edit, len(values))
	for i, value := range values {
		edits[i] = conformance.Edit{Attribute: value[0], To: value[1], Outcome: outcome, Says: says}
	}
	return edits
}

func describeCount(messages int) string {
	if messages == 0 {
		return ""
	}
	return fmt.Sprint(messages, " messages")
}

// vhostDataCase has an application's empty queue, exchange and binding in each vhost.
func vhostDataCase() conformance.DataCase {
	const topology = `queue "jobs", exchange "orders", binding "orders -> jobs"`
	return conformance.DataCase{
		Type: "datatier_rabbitmq_vhost", Arguments: `name = "<name>"`, GuardedAtApply: true,
		Edits: []conformance.Edit{
			{Action: conformance.Replace, Outcome: guarded, Says: topology},
			{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: guarded, AtApply: true, Says: topology},
			{Attribute: "description", To: `"Later"`, Also: `tags = ["a"]`, Outcome: harmless},
			{Attribute: "tags", From: `["a"]`, Outcome: harmless},
			{Attribute: "default_queue_type", To: `"quorum"`, Outcome: harmless},
			{Attribute: "tracing", To: "true", Outcome: harmless},
			{Attribute: "max_connections", To: "0", Outcome: harmless},
			{Attribute: "max_queues", To: "0", Outcome: harmless},
		},
		Start: func(t *testing.T) conformance.DataServer {
			b := newBroker(t)
			return conformance.DataServer{
				Prepare: func(i conformance.Instance) { b.discard("vhosts", i.Name) },
				Fill: func(i conformance.Instance) {
					b.newQueue(i.Name, "jobs", "classic")
					b.put(`{"type": "direct", "durable": true}`, "exchanges", i.Name, "orders")
					b.must(http.MethodPost, "{}", "bindings", i.Name, "e", "orders", "q", "jobs")
				},
				Describe: func(i conformance.Instance) string {
					return b.must(http.MethodGet, "", "exchanges", i.Name, "orders", "bindings", "source")
				},
			}
		},
	}
}

func queueDataCase() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_rabbitmq_queue", Arguments: "vhost = local.vhost\nname = \"<name>\"", Guarded: true,
		Edits: append(moveEdits(guarded, ""), editsOf(guarded, "2 messages", [][2]string{
			{
				"type",
				`"quorum"`,
			},
			{"durable", "false"},
			{"auto_delete", "true"},
			{"arguments", "jsonencode({ x-max-length = 1 })"},
		})...),
		Start: func(t *testing.T) conformance.DataServer {
			b := newBroker(t)
			vhost := b.newVhost()
			messages := b.channel(vhost)
			return conformance.DataServer{
				Config:   vhostLocals(vhost, b.newVhost()),
				Fill:     func(i conformance.Instance) { messages.fill(i.Name, 2) },
				Describe: func(i conformance.Instance) string { return describeCount(messages.ready(i.Name)) },
			}
		},
	}
}

// policyEdit changes the definition of a policy for the queue of that kind. See policyServer.
func policyEdit(kind, from, to string, outcome conformance.Outcome, says string) conformance.Edit {
	return conformance.Edit{
		Attribute: "definition", From: "jsonencode({" + from + "})", To: "jsonencode({" + to + "})",
		With: policyPattern(kind), Outcome: outcome, Says: says,
	}
}

func policyPattern(kind string) string { return `pattern = "^<name>.` + kind + `"` }

const (
	roomy           = "max-length = 100"
	five            = "max-length = 5"
	rejecting       = five + `, overflow = "reject-publish"`
	policyArguments = `
  vhost      = local.vhost
  name       = "<name>"
  pattern    = "^<name>.classic"
  priority   = 1
  definition = jsonencode({ max-length = 100 })`
)

// rankEdits are those after which a queue falls to a tighter policy, and the replacements after which it does not.
func rankEdits() []conformance.Edit {
	const says = `15 messages`
	with := policyPattern("fallback")
	return []conformance.Edit{
		{Attribute: "priority", From: "1", To: "-1", With: with, Outcome: discards, Says: says},
		{Attribute: "apply_to", To: `"streams"`, With: with, Outcome: discards, Says: says},
		{Attribute: "pattern", From: `"^<name>.fallback"`, To: `"^none$"`, With: with, Outcome: discards, Says: says},
		{Attribute: "vhost", From: "local.vhost", To: "local.other", With: with, Outcome: discards, Says: says},
		{Action: conformance.Destroy, With: with, Outcome: discards, Says: says},
		{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, With: with, Outcome: harmless},
		{Action: conformance.Replace, With: with, Outcome: harmless},
	}
}

func policyDataCase() conformance.DataCase {
	const atLeastOnce = `message-ttl = 0, overflow = "reject-publish", dead-letter-exchange = "absent"`
	return conformance.DataCase{
		Type: "datatier_rabbitmq_policy", Arguments: policyArguments, Start: policyServer("policies"),
		Edits: append(
			rankEdits(),
			conformance.Edit{Action: conformance.Taint, With: policyPattern("fallback"), Outcome: harmless},
			conformance.Edit{
				Action:    conformance.Create,
				Attribute: "definition",
				To:        "jsonencode({" + five + "})",
				Outcome:   discards,
			},
			policyEdit("classic", roomy, five, discards, "15 messages"),
			policyEdit("classic", roomy, "max-length = 20", harmless, ""),
			policyEdit("classic", roomy, "expires = 3600000", discards, "20 messages.*no consumer"),
			policyEdit("classic", roomy, "max-length-bytes = 99", discards, "up to 20 messages"),
			policyEdit("classic", roomy, "max-length-bytes = 100", harmless, ""),
			policyEdit("classic", roomy, "message-ttl = 1", harmless, ""),
			policyEdit("classic", roomy, rejecting, discards, "15 messages"),
			// A key that a classic queue does not know keeps the whole policy from it.
			policyEdit("classic", roomy, five+", delivery-limit = 3", harmless, ""),
			policyEdit("dropping", roomy, rejecting, discards, "15 messages"),
			policyEdit("audit", roomy, five, discards, "15 messages"),
			policyEdit("outranked", roomy, five, harmless, ""),
			policyEdit("quorum", roomy, five+`, overflow = "reject-publish-dlx"`, discards, "15 messages"),
			policyEdit("quorum", roomy, rejecting+", message-ttl = 1, delivery-limit = 1", harmless, ""),
			policyEdit("dead", atLeastOnce+`, dead-letter-strategy = "at-least-once"`, atLeastOnce, discards,
				"20 messages.*dead letters"),
			policyEdit("segments", `max-age = "1Y"`, "max-length-bytes = 1", discards, `up to \d+ messages`),
			policyEdit("stream", `max-age = "1Y"`, `max-length-bytes = 1, max-age = "1s"`, harmless, ""),
		),
	}
}

func operatorPolicyDataCase() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_rabbitmq_operator_policy", Arguments: policyArguments, Start: policyServer("operator-policies"),
		Edits: append(rankEdits(), policyEdit("classic", roomy, five, discards, "15 messages")),
	}
}

// policyServer gives each instance a queue of 20 messages. The end of the instance's pattern says of what kind.
func policyServer(collection string) func(*testing.T) conformance.DataServer {
	arguments := map[string]string{
		"dropping": `"x-overflow": "drop-head"`,
		"quorum":   `"x-queue-type": "quorum"`,
		"dead":     `"x-queue-type": "quorum"`,
		"stream":   `"x-queue-type": "stream"`,
		"segments": `"x-queue-type": "stream", "x-stream-max-segment-size-bytes": 200`,
	}
	kindOf := func(i conformance.Instance) string {
		if _, kind, found := strings.Cut(i.With, "<name>."); found {
			return strings.TrimSuffix(kind, `"`)
		}
		return "classic"
	}
	return func(t *testing.T) conformance.DataServer {
		b := newBroker(t)
		vhost := b.newVhost()
		messages := b.channel(vhost)
		rival := func(i conformance.Instance, pattern string, priority, length int) {
			b.put(fmt.Sprintf(`{"pattern": %q, "priority": %d, "apply-to": "queues", "definition": {"max-length": %d}}`,
				"^"+i.Name+pattern, priority, length), collection, vhost, i.Name+"_rival")
		}
		return conformance.DataServer{
			Config: vhostLocals(vhost, b.newVhost()),
			Fill: func(i conformance.Instance) {
				kind := kindOf(i)
				switch kind {
				case "fallback":
					rival(i, "", 0, 5)
				case "audit", "outranked":
					rival(i, `\.(?!audit)`, 2, 100)
				}
				b.put(`{"durable": true, "arguments": {`+arguments[kind]+`}}`, "queues", vhost, i.Name+"."+kind)
				messages.fill(i.Name+"."+kind, 20)
			},
			Describe: func(i conformance.Instance) string {
				switch kind := kindOf(i); kind {
				case "dead":
					// Dead letters are not ready, and last as long as this definition.
					return b.must(http.MethodGet, "", collection, vhost, i.Name)
				case "stream", "segments":
					first := b.channel(vhost).receive(i.Name+"."+kind, "hello", amqp.Table{"x-stream-offset": "first"})
					return fmt.Sprint("messages from offset ", first.Headers["x-stream-offset"])
				default:
					return describeCount(messages.ready(i.Name + "." + kind))
				}
			},
		}
	}
}

// federationServer has five messages wait for the link of each instance's exchange. prepare makes what the instance is not.
func federationServer(prepare func(b broker, vhost, name string)) func(*testing.T) conformance.DataServer {
	return func(t *testing.T) conformance.DataServer {
		b := newBroker(t)
		upstream, downstream := b.newVhost(), b.newVhost()
		// It is named after the vhost: the server mixes up the links of upstreams that have one name.
		b.put(fmt.Sprintf(`{"value": {"uri": "amqp:///%s"}}`, upstream), "parameters", "federation-upstream", downstream,
			downstream)
		messages := b.channel(upstream)
		return conformance.DataServer{
			Config:   vhostLocals(downstream, b.newVhost()) + fmt.Sprintf("locals {\n  uri = \"amqp:///%s\"\n}\n", upstream),
			Prepare:  func(i conformance.Instance) { prepare(b, downstream, i.Name) },
			Fill:     func(i conformance.Instance) { messages.hold(b.awaitLink(upstream, downstream, i.Name), 5) },
			Describe: func(i conformance.Instance) string { return describeCount(b.held(upstream, "federation: "+i.Name)) },
		}
	}
}

const federatedMessages = "5 messages in the queue that federates"

func exchangeDataCase() conformance.DataCase {
	return conformance.DataCase{
		Type: "datatier_rabbitmq_exchange", Arguments: "vhost = local.vhost\nname = \"<name>\"", Guarded: true,
		Edits: append(moveEdits(guarded, ""), editsOf(guarded, federatedMessages, [][2]string{
			{
				"type",
				`"topic"`,
			},
			{"durable", "false"},
			{"auto_delete", "true"},
			{"internal", "true"},
			{"arguments", "jsonencode({ a = 1 })"},
		})...),
		Start: federationServer(func(b broker, vhost, name string) { b.putFederationPolicy(vhost, name, vhost) }),
	}
}

func federationPolicyDataCase() conformance.DataCase {
	return conformance.DataCase{
		Name: "federationPolicy", Type: "datatier_rabbitmq_policy",
		Arguments: `
  vhost      = local.vhost
  name       = "<name>"
  pattern    = "^<name>$"
  definition = jsonencode({ federation-upstream = local.vhost })`,
		Edits: []conformance.Edit{
			{Attribute: "priority", To: "1", Outcome: discards, Says: federatedMessages},
			{Action: conformance.Destroy, Outcome: discards, Says: federatedMessages},
			{Action: conformance.Replace, Outcome: harmless},
		},
		Start: federationServer(func(b broker, vhost, name string) {
			b.put(`{"type": "fanout", "durable": true}`, "exchanges", vhost, name)
		}),
	}
}

func upstreamDataCase() conformance.DataCase {
	return conformance.DataCase{
		Type:      "datatier_rabbitmq_federation_upstream",
		Arguments: "vhost = local.vhost\nname = \"<name>\"\nuris = [local.uri]",
		Edits: slices.Concat(moveEdits(discards, ""), editsOf(discards, federatedMessages, [][2]string{
			{"ack_mode", `"no-ack"`},
			{"prefetch_count", "1"},
			{"reconnect_delay", `"1m"`},
			{"trust_user_id", "true"},
			{
				"exchange",
				`"theirs"`,
			},
			{"max_hops", "2"},
			{"expires", `"1h"`},
			{"message_ttl", `"1h"`},
			{"queue_type", `"classic"`},
			{"resource_cleanup_mode", `"never"`},
			{"queue", `"theirs"`},
			{"consumer_tag", `"link"`},
		}), []conformance.Edit{
			{Attribute: "uris", From: "[local.uri]", To: "[local.uri, local.uri]", Outcome: discards},
			{Action: conformance.Replace, Outcome: discards},
			{Action: conformance.Destroy, Outcome: discards},
			{Action: conformance.Destroy, With: "resource_cleanup_mode = \"never\"\nexpires = \"1h\"", Outcome: discards},
			{Attribute: "resource_cleanup_mode", From: `"never"`, To: `"default"`, Outcome: discards, Says: "next restart"},
			{Attribute: "prefetch_count", To: "1", With: `resource_cleanup_mode = "never"`, Outcome: harmless},
		}),
		Start: federationServer(func(b broker, vhost, name string) { b.federate(vhost, name, name) }),
	}
}
