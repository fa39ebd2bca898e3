package mongodb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
	"github.com/datatier/terraform-provider-datatier/internal/export"
)

func exportCase(t *testing.T) conformance.ExportCase {
	server := rawRoot(t)
	db, odd := server.database(), server.database()
	for _, command := range []string{
		`{"create": "orders", "validator": {"total": {"$gte": 0}}, "collation": {"locale": "de", "strength": 2}}`,
		`{"create": "log 1", "capped": true, "size": 4096, "max": 10}`,
		`{"create": "metrics", "timeseries": {"timeField": "at", "metaField": "host"}, "expireAfterSeconds": 604800}`,
		`{"create": "a_sorted", "viewOn": "orders", "pipeline": [{"$sort": {"b": 1, "a": -1}}]}`,
		`{"createIndexes": "orders", "indexes": [{"name": "number", "key": {"b": 1, "a": -1}, "unique": true},
			{"name": "soon", "key": {"c": 1}, "prepareUnique": true, "partialFilterExpression": {"c": {"$gt": 1}}}]}`,
		`{"createIndexes": "metrics", "indexes": [{"name": "value", "key": {"value": 1}}]}`,
		`{"createRole": "clerk", "roles": [], "privileges": [{"resource": {"db": "` + db + `", "collection": "orders"},
			"actions": ["find"]}], "authenticationRestrictions": [{"clientSource": ["10.0.0.0/8"]}]}`,
		`{"createRole": "boss", "roles": ["clerk"], "privileges": []}`,
		`{"createUser": "app@example.com", "pwd": "s3cret", "roles": ["boss"], "customData": {"team": "${shop}"}}`,
	} {
		server.run(db, "%s", command)
	}
	server.run(odd, `{"create": "packed", "storageEngine": {"wiredTiger": {"configString": "block_compressor=zstd"}}}`)
	server.run(odd, `{"createIndexes": "packed", "indexes": [{"name": "left", "key": {"a": 1, "_datatier_stand_in": 1}}]}`)
	server.run(odd, `{"createRole": "shut", "roles": [], "privileges": [],
		"authenticationRestrictions": [{"clientSource": []}]}`)
	return conformance.ExportCase{
		Prefix: db,
		Dump:   func(testing.TB) string { return server.describe(db) },
		Remove: func(testing.TB) { server.drop(db) },
		Has: []string{
			`view_on = datatier_mongodb_collection\.\w+\.name`, `collection = datatier_mongodb_collection\.\w+\.name`,
			`name = datatier_mongodb_role\.\w*boss\.name`, `prepare_unique = true`, `password_wo = var\.`,
		},
		LeftOut: []string{
			`storageEngine of collection "` + odd + `.packed"`, `index "left" .* an interrupted replacement`,
			`role "shut" .* restriction with no address`,
		},
		Variables: map[string]string{"password": "s3cret"},
	}
}

// describe lists all that is in a database, apart from identifiers, hashes and the server's own collections.
func (r raw) describe(database string) string {
	var lines []string
	add := func(document bson.Raw, fields ...string) {
		var line string
		for _, name := range fields {
			line += document.Lookup(name).String() + " "
		}
		lines = append(lines, line)
	}
	for _, collection := range r.batch(database, `{"listCollections": 1, "filter": {"name": {"$regex": "^(?!system)"}}}`) {
		name := collection.Lookup("name").StringValue()
		add(collection, "name", "type", "options")
		if collection.Lookup("type").StringValue() != "view" {
			for _, index := range r.batch(database, `{"listIndexes": %q}`, name) {
				add(index, "name", "key", "unique", "prepareUnique", "partialFilterExpression", "collation")
			}
		}
	}
	for _, user := range r.documents(r.run(database, `{"usersInfo": 1}`), "users") {
		add(user, "user", "roles", "customData", "mechanisms")
	}
	roles := r.run(database, `{"rolesInfo": 1, "showPrivileges": true, "showAuthenticationRestrictions": true}`)
	for _, role := range r.documents(roles, "roles") {
		add(role, "role", "roles", "privileges", "authenticationRestrictions")
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestAccMongoDB_listingGoesOnPastADatabaseThatIsDenied(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	open, denied := server.database(), server.database()
	for _, db := range []string{open, denied} {
		server.run(db, `{"createIndexes": "orders", "indexes": [{"name": "at", "key": {"at": 1}}]}`)
	}
	login := server.login(fmt.Sprintf(`[{"role": "read", "db": %q}, {"role": "userAdmin", "db": %q}]`, open, denied))
	files, summary := suite.At(login).Export(t, export.Options{})
	summary.Says(`what is in database "`+denied+`"`, "lacks the action listDatabases")
	acctest.NewOutput(t, files["mongodb.tf"]).Says(`resource "datatier_mongodb_index"`, open).Omits(denied)
}

// It is not parallel, since what it makes is in every listing.
func TestAccMongoDB_listingKnowsWhatIsInTheServersOwnDatabases(t *testing.T) {
	server, name := rawRoot(t), acctest.Name()
	server.run("admin", `{"createUser": "mms-automation", "pwd": "s3cret", "roles": []}`)
	defer server.run("admin", `{"dropUser": "mms-automation"}`)
	server.run("admin", `{"create": %q}`, name)
	defer server.run("admin", `{"drop": %q}`, name)
	// A sharded cluster records each shard key so.
	server.run("config", `{"insert": "collections", "documents": [{"_id": "%s.orders", "key": {"a": 1}}]}`, name)
	defer server.run("config", `{"delete": "collections", "deletes": [{"q": {"_id": "%s.orders"}, "limit": 1}]}`, name)

	files, summary := suite.Export(t, export.Options{})
	summary.Says(name+`" in the server's own database`, `shard key of collection "`+name)
	acctest.NewOutput(t, files["mongodb.tf"]).Says(`"root"`).Omits("mms-automation")
}
