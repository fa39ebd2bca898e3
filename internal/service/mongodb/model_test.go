package mongodb_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
)

const (
	typeCollection = "datatier_mongodb_collection"
	typeIndex      = "datatier_mongodb_index"
	typeRole       = "datatier_mongodb_role"
	typeUser       = "datatier_mongodb_user"
	typeView       = "datatier_mongodb_view"
)

// mongodbModel has documents, three days old, in the collection "orders".
func mongodbModel(t *testing.T) model.Model {
	server := rawRoot(t)
	db := rawDatabase{server, server.database()}
	return model.Model{
		Resources: modelResources(db),
		Facts:     modelFacts,
		Observe:   db.observeFacts,
		Fill:      func() { db.addOldDocuments(db.name, "orders") },
		Data:      func() string { return fmt.Sprint(db.batch(db.name, `{"find": "orders"}`)) },
		Contradictory: func(config model.Config) bool {
			return slices.ContainsFunc(config, func(i model.Instance) bool { return len(rivals(config, i)) > 1 })
		},
		MayRefuse: mayRefuse,
	}
}

func modelResources(db rawDatabase) []model.Resource {
	byHand := func(format string, arguments ...string) func(model.Instance) {
		return func(i model.Instance) {
			var texts []any
			for _, argument := range arguments {
				texts = append(texts, i.Text(argument))
			}
			db.run(db.name, format, texts...)
		}
	}
	resource := func(resourceType, name string, arguments model.Arguments, undo func(model.Instance)) model.Resource {
		arguments["database"] = db.name
		return model.Resource{
			Name: name, Type: resourceType, Arguments: arguments, ByHand: map[string]func(model.Instance){"damage it": undo},
		}
	}
	const german = `{"locale":"de"}`
	orders := resource(typeCollection, "orders",
		model.Arguments{"name": "orders", "validation_level": model.OneOf(nil, "moderate")},
		byHand(`{"collMod": %q, "validationLevel": "off"}`, "name"))
	orders.HoldsData = true
	index := func(name string) model.Resource {
		index := resource(typeIndex, name, model.Arguments{
			"collection": model.OneOf(model.Parent("orders", "name"), model.Parent("jobs", "name")),
			"name":       model.OneOf(name, "shared"),
			"keys":       []any{model.Arguments{"field": "at", "type": model.OneOf("asc", "desc")}},
			"unique":     model.OneOf(nil, true), "expire_after": model.OneOf(nil, nil, "240h", "24h"),
		}, byHand(`{"dropIndexes": %q, "index": %q}`, "collection", "name"))
		if name == "collated" {
			index.Arguments["collation"] = german
			index.Arguments["keys"] = []any{model.Arguments{"field": "number", "type": "asc"}}
		}
		return index
	}
	held := func(name any) any { return model.Arguments{"database": db.name, "name": name} }
	role := func(name string, roles any) model.Resource {
		return resource(typeRole, name, model.Arguments{
			"name": model.OneOf(name, name+"2"), "roles": roles,
			"privilege": model.Block{"database": db.name, "actions": model.SomeOf("find", "insert", "remove")},
		}, byHand(`{"dropRole": %q}`, "name"))
	}
	base, heir := held(model.Parent("base", "name")), held(model.Parent("heir", "name"))
	return []model.Resource{
		orders,
		resource(typeCollection, "jobs",
			model.Arguments{"name": model.OneOf("jobs", "tasks"), "collation": model.OneOf(nil, german, `{"locale":"en"}`)},
			byHand(`{"drop": %q}`, "name")),
		resource(typeView, "view",
			model.Arguments{"name": model.OneOf("recent", "tasks"), "view_on": model.OneOf("orders", "other")},
			byHand(`{"drop": %q}`, "name")),
		index("first"), index("second"), index("collated"),
		role("base", nil), role("heir", model.OneOf(nil, []any{base})),
		resource(typeUser, "app", model.Arguments{
			"name": model.OneOf("app", "app2"), "roles": model.SomeOf(base, heir, held("read")),
			"authentication_restriction": model.OneOf(nil, model.Block{"client_source": []string{"10.0.0.0/8"}}),
		}, byHand(`{"updateUser": %q, "roles": ["dbOwner"]}`, "name")),
	}
}

// claim is what the server allows only once, apart from the name within a type.
func claim(i model.Instance) string {
	switch i.Type {
	case typeCollection, typeView:
		return i.Text("name")
	case typeIndex:
		return fmt.Sprintln(i.Text("collection"), i.List("keys"), i.Bool("unique"))
	}
	return fmt.Sprintln(i.Type, i.Text("name"))
}

func rivals(config model.Config, i model.Instance) model.Config {
	return slices.DeleteFunc(slices.Clone(config), func(other model.Instance) bool { return claim(other) != claim(i) })
}

func mayRefuse(change model.Change) string {
	var refusals []string
	passesOn := func(arguments model.Arguments, config model.Config) bool {
		others := rivals(config, model.Instance{Type: change.Type, Arguments: arguments})
		return arguments != nil && slices.ContainsFunc(others, func(i model.Instance) bool { return i.Name != change.Name })
	}
	if passesOn(change.After, change.From) || passesOn(change.Before, change.To) {
		refusals = append(refusals, model.NewAddress)
	}
	if after := change.After; after.Text("collection") == "orders" && after.Text("expire_after") == "24h" {
		refusals = append(refusals, model.DataGuard)
	}
	if change.Alters("authentication_restriction") && change.After["authentication_restriction"] == nil {
		refusals = append(refusals, "any login would be allowed")
	}
	return strings.Join(refusals, "|")
}

func modelFacts(config model.Config) (facts []string) {
	add := func(parts ...any) { facts = append(facts, fact(parts...)) }
	locale := func(i model.Instance) string {
		return strings.TrimSuffix(strings.TrimPrefix(i.Text("collation"), `{"locale":"`), `"}`)
	}
	objects := func(i model.Instance, name string) (found []model.Arguments) {
		elements, _ := i.Arguments[name].([]any)
		for _, element := range elements {
			object, _ := element.(model.Arguments)
			found = append(found, object)
		}
		return found
	}
	locales := map[string]string{}
	for _, i := range config.Of(typeCollection) {
		locales[i.Text("name")] = locale(i)
	}
	for _, i := range config {
		name := i.Text("name")
		switch i.Type {
		case typeCollection:
			add("collection", name, cmp.Or(i.Text("validation_level"), "strict"), locale(i))
		case typeView:
			add("view", name, i.Text("view_on"))
		case typeIndex:
			key, collection := objects(i, "keys")[0], i.Text("collection")
			add("index", collection, name, map[string]int{key.Text("field"): map[string]int{"asc": 1, "desc": -1}[key.Text("type")]},
				i.Bool("unique"), map[string]int{"240h": 864000, "24h": 86400}[i.Text("expire_after")], cmp.Or(locale(i), locales[collection]))
		case typeRole:
			add("role", name, slices.Sorted(slices.Values(i.Blocks("privilege")[0].List("actions"))))
		case typeUser:
			add("user", name, len(i.Blocks("authentication_restriction")))
		}
		for _, role := range objects(i, "roles") {
			add(name, "holds", role.Text("name"))
		}
	}
	return facts
}

func (db rawDatabase) observeFacts() (facts []string) {
	add := func(parts ...any) { facts = append(facts, fact(parts...)) }
	type object struct {
		Name, Type, Role, User string
		Collation              struct{ Locale string }
		Options                struct {
			Collation struct{ Locale string }
			Level     string `bson:"validationLevel"`
			ViewOn    string `bson:"viewOn"`
		}
		Key          map[string]int
		Unique       bool
		Expiry       int `bson:"expireAfterSeconds"`
		Roles        []struct{ Role string }
		Privileges   []struct{ Actions []string }
		Restrictions bson.A `bson:"authenticationRestrictions"`
	}
	decode := func(documents []bson.Raw) []object {
		objects := make([]object, len(documents))
		for i, document := range documents {
			acctest.Must(db.t, bson.Unmarshal(document, &objects[i]))
		}
		return objects
	}
	for _, found := range decode(db.batch(db.name, `{"listCollections": 1, "filter": {"name": {"$ne": "system.views"}}}`)) {
		if found.Type == "view" {
			add("view", found.Name, found.Options.ViewOn)
			continue
		}
		add("collection", found.Name, cmp.Or(found.Options.Level, "strict"), found.Options.Collation.Locale)
		for _, index := range decode(db.batch(db.name, `{"listIndexes": %q}`, found.Name)) {
			if index.Name != "_id_" {
				add("index", found.Name, index.Name, index.Key, index.Unique, index.Expiry, index.Collation.Locale)
			}
		}
	}
	accounts := db.documents(db.run(db.name, `{"rolesInfo": 1, "showPrivileges": true}`), "roles")
	for _, name := range db.userNames(db.name) {
		reply := db.run(db.name, `{"usersInfo": %q, "showAuthenticationRestrictions": true}`, name)
		accounts = append(accounts, db.documents(reply, "users")...)
	}
	for _, account := range decode(accounts) {
		if account.User != "" {
			add("user", account.User, len(account.Restrictions))
		}
		for _, privilege := range account.Privileges {
			add("role", account.Role, slices.Sorted(slices.Values(privilege.Actions)))
		}
		for _, role := range account.Roles {
			add(account.Role+account.User, "holds", role.Role)
		}
	}
	return facts
}

func fact(parts ...any) string { return strings.TrimSpace(fmt.Sprintln(parts...)) }
