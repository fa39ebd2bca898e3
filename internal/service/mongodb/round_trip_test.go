package mongodb_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	mongodbsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mongodb"
)

// builtByHand is pairs of a database and a command.
var builtByHand = [][2]string{
	{"shöp-eu", `{"create": "orders, \"open\"", "collation": {"locale": "da", "strength": 2}, "validationLevel": "moderate",
		"validator": {"$or": [{"origin": {"zone": 1, "area": 2}}, {"total": {"$gte": 1.0}}, {"id": {"$numberLong": "7"}},
		{"big": 9007199254740993}]}}`},
	{"shöp-eu", `{"create": "%{events}",
		"validator": {"$jsonSchema": {"bsonType": "object", "description": "<a & b> ${x}", "required": ["at"]}}}`},
	{"shöp-eu", `{"create": "log", "capped": true, "size": 4096, "max": 10}`},
	{"shöp-eu", `{"create": "blobs", "clusteredIndex": {"key": {"_id": 1}, "unique": true}, "expireAfterSeconds": 0,
		"changeStreamPreAndPostImages": {"enabled": true}}`},
	{"metrics", `{"create": "cpu", "timeseries": {"timeField": "at", "metaField": "host", "granularity": "minutes"},
		"expireAfterSeconds": 86400}`},
	{"shöp-eu", `{"create": "latest/all", "viewOn": "log", "collation": {"locale": "en"}, "pipeline": [
		{"$match": {"at": {"$gt": {"$date": "2020-01-01T00:00:00Z"}}}}, {"$sort": {"tenant": 1, "created": -1}},
		{"$project": {"z": "$a", "a": "$z"}}]}`},
	{"shöp-eu", `{"create": "sorted", "viewOn": "log", "pipeline": [{"$sort": {"a": 1, "b": -1}},
		{"$addFields": {"weight": 2.0, "name": {"$regularExpression": {"pattern": "^a", "options": "i"}}}}]}`},
	{"shöp-eu", `{"createIndexes": "orders, \"open\"", "indexes": [
		{"name": "by tenant, 100%", "key": {"tenant": 1, "created": -1}, "unique": true,
		"partialFilterExpression": {"origin": {"zone": 1, "area": 2}}},
		{"name": "-bytes", "key": {"code": 1}, "collation": {"locale": "simple"}, "hidden": true},
		{"name": "名", "key": {"shop": 1, "title": "text", "body": "text"}, "weights": {"title": 5},
		"default_language": "danish", "collation": {"locale": "simple"}},
		{"name": "expiry", "key": {"at": 1}, "expireAfterSeconds": 90, "sparse": true}]}`},
	{"shöp-eu", `{"createIndexes": "log",
		"indexes": [{"name": "$**_1", "key": {"$**": 1}, "wildcardProjection": {"a": 0}},
		{"name": "[1,2]", "key": {"spot": "2d"}, "bits": 20, "min": -0.5, "max": 90.0}]}`},
	{"metrics", `{"createIndexes": "cpu", "indexes": [{"name": "by_host", "key": {"host.name": 1, "at": -1}}]}`},
	{"only-roles", `{"createRole": "it's", "roles": ["read"],
		"privileges": [{"resource": {"db": "only-roles", "collection": ""}, "actions": ["insert"]}]}`},
	{"admin", `{"createRole": "ops,all", "roles": [], "authenticationRestrictions": [{"clientSource": ["10.0.0.0/8"]}],
		"privileges": [
		{"resource": {"cluster": true}, "actions": ["serverStatus"]}, {"resource": {"db": "", "collection": ""}, "actions": ["find"]},
		{"resource": {"db": "metrics", "system_buckets": "cpu"}, "actions": ["find"]},
		{"resource": {"anyResource": true}, "actions": ["collStats"]}]}`},
	{"shöp-eu", `{"createUser": "jo.doe@example.com", "pwd": "by hand", "mechanisms": ["SCRAM-SHA-256"],
		"customData": {"id": {"$numberLong": "1"}, "team": "shop"},
		"roles": [{"role": "it's", "db": "only-roles"}], "authenticationRestrictions": [{"serverAddress": ["127.0.0.1"]}]}`},
	{"$external", `{"createUser": "CN=app,O=Example", "roles": [{"role": "ops,all", "db": "admin"}]}`},
}

func TestAccMongoDB_roundTrip(t *testing.T) {
	t.Parallel()
	box := acctest.Sandbox(t)
	sourceURL, err := mongodbsandbox.Service.Start(t.Context(), box)
	acctest.Must(t, err)
	targetURL, err := mongodbsandbox.Service.Start(t.Context(), box)
	acctest.Must(t, err)
	source, target := rawAt(t, sourceURL), rawAt(t, targetURL)
	// Each server has both logins, with the rights that the guide gives for a query and for an apply.
	for _, server := range []raw{source, target} {
		server.run("admin", `{"createRole": "login-query", "roles": [], "privileges": [
			{"resource": {"anyResource": true}, "actions": ["viewUser", "viewRole", "listCollections", "listIndexes"]},
			{"resource": {"cluster": true}, "actions": ["listDatabases"]},
			{"resource": {"db": "admin", "collection": "system.roles"}, "actions": ["find"]}]}`)
		server.run("admin", `{"createUser": "login-query", "pwd": "s3cret", "roles": ["login-query"]}`)
		server.run("admin", `{"createUser": "login-apply", "pwd": "s3cret", "roles": ["userAdminAnyDatabase", "dbAdminAnyDatabase"]}`)
	}
	as := func(user, address string) *acctest.Suite {
		_, host, _ := strings.Cut(address, "@")
		return suite.At("mongodb://" + user + ":s3cret@" + host)
	}
	for _, step := range builtByHand {
		source.run(step[0], "%s", step[1])
	}
	want, users := source.dump(), fmt.Sprint(source.batch("admin", `{"find": "system.users"}`))

	acctest.RoundTrip{
		Source: as("login-query", sourceURL),
		Target: as("login-apply", targetURL),
		Stages: [][]string{{"datatier_mongodb_collection", "datatier_mongodb_role"}},
		Edit: func(_ string, body *hclwrite.Body) bool {
			name := strings.TrimSpace(string(body.GetAttribute("name").Expr().BuildTokens(nil).Bytes()))
			return name != strconv.Quote(mongodbsandbox.Administrator) && !strings.HasPrefix(name, `"login-`)
		},
	}.Run(t)

	if fmt.Sprint(source.batch("admin", `{"find": "system.users"}`)) != users {
		t.Error("the import changed a user or its password")
	}
	missing, extra := convert.Difference(target.dump(), want)
	if len(missing)+len(extra) > 0 || len(want) < len(builtByHand) {
		t.Errorf("of %d objects, the copy lacks:\n%s\nand has:\n%s", len(want), strings.Join(missing, "\n"),
			strings.Join(extra, "\n"))
	}
}

// dump describes each object. It sorts the server's own fields, and keeps the order and the types of all that users wrote.
func (r raw) dump() []string {
	var objects []string
	add := func(where string, documents []bson.Raw, ignored ...string) {
		for _, document := range documents {
			var fields []string
			elements, err := document.Elements()
			acctest.Must(r.t, err)
			for _, element := range elements {
				switch key := element.Key(); {
				case slices.Contains(ignored, key):
				case key == "privileges" || key == "roles":
					unordered := r.documents(document, key)
					slices.SortFunc(unordered, func(a, b bson.Raw) int { return bytes.Compare(a, b) })
					fields = append(fields, fmt.Sprint(unordered))
				default:
					fields = append(fields, element.String())
				}
			}
			slices.Sort(fields)
			objects = append(objects, where+": "+strings.Join(fields, ", "))
		}
	}
	add("user", r.batch("admin", `{"find": "system.users"}`), "userId", "credentials")
	add("role", r.batch("admin", `{"find": "system.roles"}`))
	for _, database := range []string{"shöp-eu", "metrics"} {
		for _, collection := range r.batch(database, `{"listCollections": 1}`) {
			name := collection.Lookup("name").StringValue()
			add(database+"."+name, []bson.Raw{collection.Lookup("options").Document()})
			if collection.Lookup("type").StringValue() != "view" {
				add(database+"."+name, r.batch(database, `{"listIndexes": %q}`, name))
			}
		}
	}
	return objects
}
