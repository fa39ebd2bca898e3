package nats_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
)

// natsModel has data in the stream "orders", and an application's key in the bucket "sessions".
func natsModel(t *testing.T) model.Model {
	server, prefix := connect(t, suite.URL(t)), acctest.Identifier()+"_"
	orders, sessions := prefix+"orders", prefix+"sessions"
	t.Cleanup(func() {
		for _, kind := range []string{prefix, "KV_" + prefix} {
			for _, rest := range server.streamNames(kind) {
				server.api("STREAM.DELETE."+kind+rest, "")
			}
		}
	})
	return model.Model{
		Suite:     suite,
		Resources: modelResources(server, prefix),
		Facts:     modelFacts,
		Observe:   func() []string { return observeFacts(server, prefix) },
		Fill: func() {
			server.publish(orders, 5)
			server.put(sessions, "application", "data")
		},
		Data: func() string {
			state := must(server.Stream(t.Context(), orders))(t).CachedInfo().State
			entry := must(server.bucket(sessions).Get(t.Context(), "application"))(t)
			return fmt.Sprintf("%d messages from %s, and %q", state.Msgs, state.FirstTime, entry.Value())
		},
		MayRefuse: func(change model.Change) string {
			if (change.Name == "orders" || change.Name == "sessions") && change.Alters("storage") {
				return model.DataGuard
			}
			return ""
		},
		// Only the apply can refuse to delete this bucket, once its declared keys are gone.
		Avoid: func(before, after model.Config) bool { return before.Has("sessions") && !after.Has("sessions") },
	}
}

func modelResources(server app, prefix string) []model.Resource {
	description := model.OneOf(nil, "one", "two")
	// kind is what the name of a store's stream begins with.
	store := func(resourceType, kind, name string, holdsData bool, names ...any) model.Resource {
		resource := model.Resource{
			Name: name, Type: resourceType, HoldsData: holdsData,
			Arguments: model.Arguments{
				"name": model.OneOf(names...), "storage": model.OneOf("file", "memory"), "description": description,
			},
			ByHand: map[string]func(model.Instance){
				"describe it": func(i model.Instance) { server.editStream(kind+i.Text("name"), document{"description": "by hand"}) },
			},
		}
		if !holdsData {
			resource.ByHand["delete it"] = func(i model.Instance) { server.api("STREAM.DELETE."+kind+i.Text("name"), "") }
		}
		return resource
	}
	consumer := func(name string, streams ...any) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_nats_consumer",
			Arguments: model.Arguments{
				"stream": model.OneOf(streams...), "name": model.OneOf(name, "shared"),
				"deliver_policy": model.OneOf("all", "new"), "description": description,
			},
			ByHand: map[string]func(model.Instance){
				"delete it": func(i model.Instance) { server.api("CONSUMER.DELETE."+i.Text("stream")+"."+i.Text("name"), "") },
			},
		}
	}
	entry := func(name string, buckets ...any) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_nats_kv_entry",
			Arguments: model.Arguments{
				"bucket": model.OneOf(buckets...), "key": model.OneOf(name, "shared"), "value": model.OneOf("on", "off"),
			},
			ByHand: map[string]func(model.Instance){
				"overwrite it": func(i model.Instance) { server.put(i.Text("bucket"), i.Text("key"), "by hand") },
				"delete it": func(i model.Instance) {
					acctest.Must(server.t, server.bucket(i.Text("bucket")).Delete(server.t.Context(), i.Text("key")))
				},
			},
		}
	}
	orders, jobs := model.Parent("orders", "name"), model.Parent("jobs", "name")
	sessions, flags := model.Parent("sessions", "name"), model.Parent("flags", "name")
	// Nothing on the server tells a managed key from an application's.
	onlyManagedKeys := store("datatier_nats_kv_bucket", "KV_", "flags", false, prefix+"flags", prefix+"switches")
	onlyManagedKeys.Arguments["force_destroy"] = true
	return []model.Resource{
		store("datatier_nats_stream", "", "orders", true, prefix+"orders"),
		store("datatier_nats_stream", "", "jobs", false, prefix+"jobs", prefix+"tasks"),
		store("datatier_nats_kv_bucket", "KV_", "sessions", true, prefix+"sessions"),
		onlyManagedKeys,
		consumer("billing", orders, jobs), consumer("mailer", orders, jobs), consumer("worker", jobs),
		entry("banner", sessions, flags), entry("theme", sessions, flags), entry("beta", flags),
	}
}

func modelFacts(config model.Config) []string {
	var facts []string
	for _, i := range config.Of("datatier_nats_stream") {
		facts = append(facts, fact("stream", i.Text("name"), i.Text("storage"), i.Text("description")))
	}
	for _, i := range config.Of("datatier_nats_kv_bucket") {
		facts = append(facts, fact("stream", "KV_"+i.Text("name"), i.Text("storage"), i.Text("description")))
	}
	for _, i := range config.Of("datatier_nats_consumer") {
		facts = append(facts, fact("consumer", i.Text("stream"), i.Text("name"), i.Text("deliver_policy"), i.Text("description")))
	}
	for _, i := range config.Of("datatier_nats_kv_entry") {
		facts = append(facts, fact("entry", i.Text("bucket"), i.Text("key"), i.Text("value")))
	}
	return facts
}

func observeFacts(server app, prefix string) []string {
	var facts []string
	observeStream := func(name string) {
		config := server.streamConfig(name)
		facts = append(facts, fact("stream", name, config["storage"], config["description"]))
	}
	for _, rest := range server.streamNames(prefix) {
		stream := prefix + rest
		observeStream(stream)
		for _, name := range server.consumerNames(stream) {
			config, _ := server.api("CONSUMER.INFO."+stream+"."+name, "")["config"].(document)
			facts = append(facts, fact("consumer", stream, name, config["deliver_policy"], config["description"]))
		}
	}
	for _, rest := range server.streamNames("KV_" + prefix) {
		bucket := prefix + rest
		observeStream("KV_" + bucket)
		for _, key := range server.keys(bucket) {
			if key != "application" {
				entry := must(server.bucket(bucket).Get(server.t.Context(), key))(server.t)
				facts = append(facts, fact("entry", bucket, key, string(entry.Value())))
			}
		}
	}
	return facts
}

func fact(parts ...any) string {
	for i, part := range parts {
		parts[i] = cmp.Or[any](part, "")
	}
	return strings.TrimSpace(fmt.Sprintln(parts...))
}
