package etcd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

const applicationKey = "/shop/application"

// etcdModel has an application's key under the prefix "/shop/".
func etcdModel(t *testing.T) model.Model {
	at, raw, _ := own(t, etcdsandbox.Options{})
	raw.put(map[string]string{applicationKey: "data"})
	return model.Model{
		Suite:         at,
		Resources:     slices.Concat(modelKeys(raw), modelAccounts(raw)),
		Facts:         modelFacts,
		Observe:       func() []string { return observeFacts(raw) },
		Data:          func() string { return raw.get(applicationKey)[applicationKey].String() },
		Contradictory: keysContradict,
		MayRefuse: func(change model.Change) string {
			var refusals []string
			for _, from := range change.From {
				for _, to := range change.To {
					if from.Name != to.Name && sharesKey(from, to) {
						refusals = append(refusals, "moved block")
					}
					if to.Name == change.Name && from.Name != to.Name && encloses(to, from) {
						refusals = append(refusals, "without exclusive first")
					}
				}
			}
			return strings.Join(refusals, "|")
		},
	}
}

func modelKeys(raw server) []model.Resource {
	value := model.OneOf("on", "off")
	byHand := map[string]func(model.Instance){
		"overwrite it": func(i model.Instance) {
			for key := range declaredKeys(i) {
				raw.put(map[string]string{key: "by hand"})
			}
		},
		"delete it": func(i model.Instance) {
			for key := range declaredKeys(i) {
				raw.must(raw.Delete(raw.t.Context(), key))
			}
		},
	}
	key := func(name string, keys ...any) model.Resource {
		arguments := model.Arguments{"key": model.OneOf(keys...), "value": value}
		return model.Resource{Name: name, Type: "datatier_etcd_key", Arguments: arguments, ByHand: byHand}
	}
	prefix := func(name string, arguments model.Arguments) model.Resource {
		arguments["keys"] = model.OneOf(
			model.Arguments{"a": value}, model.Arguments{"a": value, "b": value}, model.Arguments{"c": value})
		return model.Resource{Name: name, Type: "datatier_etcd_key_prefix", Arguments: arguments, ByHand: byHand}
	}
	return []model.Resource{
		key("mode", "/shop/mode", "/shop/a", "/shop/flags/mode"),
		key("banner", "/shop/banner", "/shop/flags/b", "/shop/flags"),
		prefix("shop", model.Arguments{"prefix": model.OneOf("/shop/", "/shop/settings/")}),
		prefix("flags", model.Arguments{
			"prefix": model.OneOf("/shop/flags/", "/shop/switches/"), "exclusive": model.OneOf(true, false), "adopt_existing": true,
		}),
	}
}

func modelAccounts(raw server) []model.Resource {
	role := func(name string) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_etcd_role",
			Arguments: model.Arguments{
				"name":       model.OneOf(name, name+"-2"),
				"permission": model.Block{"key": model.OneOf("/a", "/b"), "access": model.OneOf("read", "write")},
			},
			ByHand: map[string]func(model.Instance){
				"delete it": func(i model.Instance) { raw.must(raw.RoleDelete(raw.t.Context(), i.Text("name"))) },
			},
		}
	}
	user := func(name string) model.Resource {
		return model.Resource{
			Name: name, Type: "datatier_etcd_user",
			Arguments: model.Arguments{
				"name":  model.OneOf(name, name+"-2"),
				"roles": model.SomeOf(model.Parent("readers", "name"), model.Parent("writers", "name")),
			},
			ByHand: map[string]func(model.Instance){
				"delete it":  func(i model.Instance) { raw.must(raw.UserDelete(raw.t.Context(), i.Text("name"))) },
				"promote it": func(i model.Instance) { raw.must(raw.UserGrantRole(raw.t.Context(), i.Text("name"), "root")) },
			},
		}
	}
	return []model.Resource{role("readers"), role("writers"), user("app"), user("worker")}
}

func declaredKeys(i model.Instance) map[string]string {
	keys := map[string]string{}
	if i.Type == "datatier_etcd_key" {
		keys[i.Text("key")] = i.Text("value")
	}
	for name, value := range i.Map("keys") {
		keys[i.Text("prefix")+name] = fmt.Sprint(value)
	}
	return keys
}

func sharesKey(a, b model.Instance) bool {
	for key := range declaredKeys(a) {
		if declaredKeys(b)[key] != "" {
			return true
		}
	}
	return false
}

// encloses reports whether a is an exclusive prefix, and b has a key under it.
func encloses(a, b model.Instance) bool {
	for key := range declaredKeys(b) {
		if a.Bool("exclusive") && strings.HasPrefix(key, a.Text("prefix")) {
			return true
		}
	}
	return false
}

func keysContradict(config model.Config) bool {
	for n, a := range config {
		for _, b := range slices.Delete(slices.Clone(config), n, n+1) {
			if sharesKey(a, b) || encloses(a, b) {
				return true
			}
		}
	}
	return false
}

func modelFacts(config model.Config) (facts []string) {
	for _, i := range config {
		for key, value := range declaredKeys(i) {
			facts = append(facts, key+" = "+value)
		}
	}
	for _, i := range config.Of("datatier_etcd_role") {
		permission := i.Blocks("permission")[0]
		facts = append(facts,
			fmt.Sprintf(`role %s [%s %q ""]`, i.Text("name"), strings.ToUpper(permission.Text("access")), permission.Text("key")))
	}
	for _, i := range config.Of("datatier_etcd_user") {
		facts = append(facts, fmt.Sprint("user ", i.Text("name"), slices.Sorted(slices.Values(i.List("roles")))))
	}
	return facts
}

func observeFacts(raw server) (facts []string) {
	for key, value := range raw.values("") {
		if key != applicationKey {
			facts = append(facts, key+" = "+value)
		}
	}
	for _, role := range raw.roles() {
		facts = append(facts, fmt.Sprintf("role %s %s", role, raw.permissions(role)))
	}
	for _, user := range raw.users() {
		facts = append(facts, fmt.Sprint("user ", user, raw.rolesOf(user)))
	}
	return facts
}
