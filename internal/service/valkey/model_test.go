package valkey_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

// modelSettings gives each name's newer form. The node starts with 100 for all of them.
var modelSettings = map[string]string{
	"timeout":                   "timeout",
	"acllog-max-len":            "acllog-max-len",
	"hash-max-listpack-entries": "hash-max-listpack-entries",
	"hash-max-ziplist-entries":  "hash-max-listpack-entries",
}

// valkeyModel has an unacknowledged entry in the group "billing".
func valkeyModel(t *testing.T) model.Model {
	config := []string{"timeout 100", "acllog-max-len 100", "hash-max-listpack-entries 100"}
	server := at(startNode(t, valkeybox.Options{Config: config}))
	sameSetting := func(a, b model.Instance) bool { return modelSettings[a.Text("name")] == modelSettings[b.Text("name")] }
	return model.Model{
		Suite:     suite.At(string(server)),
		Resources: modelResources(t, server),
		Facts:     modelFacts,
		Observe:   func() []string { return observeFacts(t, server) },
		Fill: func() {
			server.run(t, "XADD", "orders", "1-0", "total", "10")
			server.run(t, "XREADGROUP", "GROUP", "billing", "worker", "STREAMS", "orders", ">")
		},
		Data: func() string { return server.run(t, "XPENDING", "orders", "billing").String() },
		Contradictory: func(c model.Config) bool {
			settings := c.Of(settingType)
			for n, a := range settings {
				if slices.ContainsFunc(settings[:n], func(b model.Instance) bool { return sameSetting(a, b) }) {
					return true
				}
			}
			return false
		},
		MayRefuse: func(change model.Change) string {
			for _, from := range change.From.Of(settingType) {
				for _, to := range change.To.Of(settingType) {
					if from.Name != to.Name && sameSetting(from, to) {
						return "moved block"
					}
				}
			}
			return ""
		},
	}
}

func modelResources(t *testing.T, server node) []model.Resource {
	user := func(name string) model.Resource {
		return model.Resource{
			Name: name, Type: userType,
			Arguments: model.Arguments{
				"name": model.OneOf(name, "shared"), "commands": []any{model.OneOf("+get", "+set")},
				"password_wo": model.HCL("local.password"), "password_wo_version": model.OneOf(1, 2),
			},
			ByHand: map[string]func(model.Instance){
				"delete it": func(i model.Instance) { server.run(t, "ACL", "DELUSER", i.Text("name")) },
				"open it":   func(i model.Instance) { server.run(t, "ACL", "SETUSER", i.Text("name"), "nopass", "+flushall") },
			},
		}
	}
	setting := func(name string, names ...any) model.Resource {
		return model.Resource{
			Name: name, Type: settingType,
			Arguments: model.Arguments{"name": model.OneOf(names...), "value": model.OneOf("200", "300")},
			ByHand: map[string]func(model.Instance){
				"change it": func(i model.Instance) { server.run(t, "CONFIG", "SET", i.Text("name"), "400") },
			},
		}
	}
	// The entry that Fill adds would be unread in any other group of "orders".
	group := func(name string) model.Resource {
		return model.Resource{
			Name: name, Type: groupType,
			Arguments: model.Arguments{"stream": model.OneOf("events", "jobs"), "name": model.OneOf(name, "shared")},
			ByHand: map[string]func(model.Instance){
				"delete it": func(i model.Instance) { server.run(t, "XGROUP", "DESTROY", i.Text("stream"), i.Text("name")) },
			},
		}
	}
	return []model.Resource{
		user("app"), user("worker"), group("mailer"), group("auditor"),
		setting("older", "timeout", "hash-max-ziplist-entries"), setting("newer", "acllog-max-len", "hash-max-listpack-entries"),
		{Name: "billing", Type: groupType, HoldsData: true, Arguments: model.Arguments{"stream": "orders", "name": "billing"}},
		{
			Name: "library", Type: "datatier_valkey_function_library",
			Variants: []model.Arguments{
				{"name": "one", "code": libraryCode("one", "1")}, {"name": "one", "code": libraryCode("one", "2")},
				{"name": "two", "code": libraryCode("two", "1")},
			},
			ByHand: map[string]func(model.Instance){
				"delete it": func(i model.Instance) { server.run(t, "FUNCTION", "DELETE", i.Text("name")) },
			},
		},
	}
}

func modelFacts(config model.Config) (facts []string) {
	values := map[string]string{}
	for _, i := range config.Of(settingType) {
		values[modelSettings[i.Text("name")]] = i.Text("value")
	}
	for _, name := range modelSettings {
		facts = append(facts, name+" = "+cmp.Or(values[name], "100"))
	}
	for _, i := range config.Of(userType) {
		facts = append(facts, fmt.Sprintf("user %s on resetchannels -@all %s", i.Text("name"), i.List("commands")[0]))
	}
	for _, i := range config.Of(groupType) {
		facts = append(facts, "group "+i.Text("stream")+" "+i.Text("name"))
	}
	for _, i := range config.Of("datatier_valkey_function_library") {
		facts = append(facts, i.Text("code"))
	}
	return facts
}

func observeFacts(t *testing.T, server node) (facts []string) {
	for _, name := range modelSettings {
		facts = append(facts, name+" = "+server.setting(t, name))
	}
	for _, user := range server.strings(t, "ACL", "USERS") {
		if user != "default" {
			facts = append(facts, "user "+user+" "+server.rules(t, user))
		}
	}
	for _, stream := range server.strings(t, "KEYS", "*") {
		for group := range strings.FieldsSeq(server.groups(t, stream)) {
			facts = append(facts, "group "+stream+" "+group)
		}
	}
	return append(facts, column(server.records(t, "FUNCTION", "LIST", "WITHCODE"), "library_code")...)
}
