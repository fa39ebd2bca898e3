package rabbitmq_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
)

// modelKinds has, for each type, where the server lists it and the arguments that make up a fact.
var modelKinds = []struct {
	name, collection string
	fields           []string
}{
	{"vhost", "vhosts", []string{"name", "description"}},
	{"user", "users", []string{"name"}},
	{"permission", "permissions", []string{"vhost", "user", "write"}},
	{"topic_permission", "topic-permissions", []string{"vhost", "user", "exchange", "write"}},
	{"exchange", "exchanges", []string{"vhost", "name", "type"}},
	{"queue", "queues", []string{"vhost", "name", "auto_delete"}},
	{"binding", "bindings", []string{"vhost", "source", "destination", "routing_key"}},
	{"policy", "policies", []string{"vhost", "name", "priority"}},
}

// accessBlocks has, for a kind, the block of an access policy that states the same.
var accessBlocks = map[string]string{"permission": "grant", "topic_permission": "topic_permission"}

// rabbitmqModel has messages in the queue "orders" of the vhost "shop", and none in the vhost "lab".
func rabbitmqModel(t *testing.T) model.Model {
	b, prefix := newBroker(t), acctest.Identifier()+"_"
	shop := prefix + "shop"
	for _, name := range []string{"shop", "lab", "annex"} {
		b.discard("vhosts", prefix+name)
	}
	for _, name := range []string{"app", "worker", "auditor"} {
		b.discard("users", prefix+name)
	}
	return model.Model{
		Resources: modelResources(b, prefix),
		Facts:     modelFacts,
		Observe:   func() []string { return observeFacts(b, prefix) },
		Fill:      func() { b.channel(shop).fill("orders", 5) },
		Data:      func() string { return describeCount(b.held(shop, "orders")) },
		Contradictory: func(config model.Config) bool {
			return disagree(config.Of("datatier_rabbitmq_permission")) ||
				disagree(config.Of("datatier_rabbitmq_topic_permission")) || intrudes(config)
		},
		MayRefuse: func(change model.Change) string {
			switch {
			case change.Name == "orders" && change.Alters("auto_delete"):
				return model.DataGuard
			case change.Name == "everyone", change.Name == "restriction":
				return "would lift a restriction"
			case change.Name == "lab" && change.Forced:
				// Its own queues and exchanges cannot be told from an application's.
				return model.DataGuard
			}
			return ""
		},
	}
}

func modelResources(b broker, prefix string) []model.Resource {
	shop, lab := model.Parent("shop", "name"), model.Parent("lab", "name")
	// deletion removes the object at a path: a collection, and then the instance's arguments.
	deletion := func(collection string, arguments ...string) map[string]func(model.Instance) {
		return map[string]func(model.Instance){"delete it": func(i model.Instance) {
			path := segments{collection}
			for _, argument := range arguments {
				path = append(path, i.Text(argument))
			}
			b.remove(path...)
		}}
	}
	const kind = "datatier_rabbitmq_"
	description, either := model.OneOf(nil, "one"), model.OneOf(false, true)
	exchange, user, auditor := model.Parent("events", "name"), model.Parent("app", "name"), model.Parent("auditor", "name")
	return []model.Resource{
		{
			Name:      "shop",
			Type:      kind + "vhost",
			HoldsData: true,
			Arguments: model.Arguments{"name": prefix + "shop", "description": description},
		},
		{
			Name: "lab", Type: kind + "vhost", ByHand: deletion("vhosts", "name"),
			Arguments: model.Arguments{"name": model.OneOf(prefix+"lab", prefix+"annex"), "description": description},
		},
		{
			Name: "app", Type: kind + "user", ByHand: deletion("users", "name"),
			Arguments: model.Arguments{"name": model.OneOf(prefix+"app", prefix+"worker")},
		},
		{
			Name: "orders", Type: kind + "queue", HoldsData: true,
			Arguments: model.Arguments{"vhost": shop, "name": "orders", "auto_delete": either},
		},
		{
			Name: "jobs", Type: kind + "queue", ByHand: deletion("queues", "vhost", "name"),
			Arguments: model.Arguments{"vhost": shop, "name": model.OneOf("jobs", "tasks"), "auto_delete": either},
		},
		{
			Name: "scratch", Type: kind + "queue",
			Arguments: model.Arguments{"vhost": lab, "name": "scratch", "auto_delete": either},
		},
		{
			Name:   "events",
			Type:   kind + "exchange",
			ByHand: deletion("exchanges", "vhost", "name"),
			Arguments: model.Arguments{
				"vhost": shop,
				"name":  model.OneOf("events", "news"),
				"type":  model.OneOf("topic", "direct"),
			},
		},
		{
			Name: "route", Type: kind + "binding", Statement: true,
			Arguments: model.Arguments{"routing_key": model.OneOf("a", "b")},
			Variants: []model.Arguments{
				{
					"vhost":       shop,
					"source":      exchange,
					"destination": model.OneOf(model.Parent("orders", "name"), model.Parent("jobs", "name")),
				},
				{"vhost": lab, "source": "amq.topic", "destination": model.Parent("scratch", "name")},
			},
		},
		{
			Name: "access", Type: kind + "permission", Statement: true, ByHand: deletion("permissions", "vhost", "user"),
			Arguments: model.Arguments{"vhost": model.OneOf(shop, lab), "user": user, "write": model.OneOf("^a", "^b")},
		},
		{
			Name: "restriction",
			Type: kind + "topic_permission",
			Arguments: model.Arguments{
				"vhost":    shop,
				"user":     user,
				"exchange": model.Ref("events", "name"),
				"write":    model.OneOf("^a", "^b"),
			},
		},
		{Name: "auditor", Type: kind + "user", Arguments: model.Arguments{"name": prefix + "auditor"}},
		{
			Name: "everyone", Type: kind + "access_policy", Statement: true,
			Arguments: model.Arguments{
				"vhost": model.OneOf(shop, lab), "adopt_existing": true,
				"grant": model.SomeOf(
					model.Block{"user": user, "write": model.OneOf("^a", "^b")}, model.Block{"user": auditor, "write": "^a"}),
				"topic_permission": model.OneOf(nil, model.Block{"user": auditor, "exchange": "amq.topic", "write": "^a"}),
			},
			ByHand: map[string]func(model.Instance){
				"permit a stranger": func(i model.Instance) { b.permit(i.Text("vhost"), b.newUser(""), ".*") },
			},
		},
		{
			Name: "bounded", Type: kind + "policy", ByHand: deletion("policies", "vhost", "name"),
			Arguments: model.Arguments{
				"vhost": model.OneOf(shop, lab), "name": model.OneOf("bounded", "capped"), "priority": model.OneOf(0, 1),
				"pattern": "", "definition": `{"max-length": 100}`,
			},
		},
	}
}

// disagree reports whether two of the permissions give one user different rights in one place.
func disagree(permissions model.Config) bool {
	rights := map[[3]any]string{}
	for _, p := range permissions {
		place := [3]any{p.Arguments["vhost"], p.Arguments["user"], p.Arguments["exchange"]}
		if other, seen := rights[place]; seen && other != p.Text("write") {
			return true
		}
		rights[place] = p.Text("write")
	}
	return false
}

// intrudes reports whether another resource declares access to a vhost that has an access policy.
func intrudes(config model.Config) bool {
	policies, declared := config.Of("datatier_rabbitmq_access_policy"), map[string]int{}
	singles := slices.Concat(config.Of("datatier_rabbitmq_permission"), config.Of("datatier_rabbitmq_topic_permission"))
	for _, i := range slices.Concat(policies, singles) {
		declared[i.Text("vhost")]++
	}
	return slices.ContainsFunc(policies, func(policy model.Instance) bool { return declared[policy.Text("vhost")] > 1 })
}

func modelFacts(config model.Config) []string {
	var facts []string
	for _, kind := range modelKinds {
		for _, i := range config.Of("datatier_rabbitmq_" + kind.name) {
			facts = append(facts, fact(kind.name, kind.fields, i.Arguments))
		}
		for _, policy := range config.Of("datatier_rabbitmq_access_policy") {
			for _, block := range policy.Blocks(accessBlocks[kind.name]) {
				entry := maps.Clone(block)
				entry["vhost"] = policy.Text("vhost")
				facts = append(facts, fact(kind.name, kind.fields, entry))
			}
		}
	}
	return facts
}

// observeFacts leaves out what the server makes: its exchanges, each queue's own binding, and the creator's permission.
func observeFacts(b broker, prefix string) []string {
	var facts []string
	for _, kind := range modelKinds {
		_, answer := b.sendWith("disable_stats=true", http.MethodGet, "", segments{kind.collection})
		for _, object := range decode[[]map[string]any](b.t, answer) {
			name, _ := object["name"].(string)
			builtIn := kind.name == "exchange" && (name == "" || strings.HasPrefix(name, "amq.")) ||
				object["source"] == "" || object["user"] == b.login.User.Username()
			if strings.HasPrefix(fmt.Sprint(object[kind.fields[0]]), prefix) && !builtIn {
				facts = append(facts, fact(kind.name, kind.fields, object))
			}
		}
	}
	return facts
}

func fact(kind string, fields []string, object map[string]any) string {
	for _, field := range fields {
		kind += fmt.Sprintf(" %s=%v", field, cmp.Or[any](object[field], ""))
	}
	return kind
}
