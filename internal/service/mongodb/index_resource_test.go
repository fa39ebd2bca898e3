package mongodb_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mongodb"
)

const indexAddress = "datatier_mongodb_index.test"

func TestAccMongoDBIndex_basic(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_index", testAccFindIndex(t)),
		resource.TestStep{
			Config: testAccIndexConfig_basic(name),
			Check:  acctest.Check(indexAddress, testAccFindIndex(t)),
			ConfigStateChecks: acctest.Expect(indexAddress, map[string]knownvalue.Check{
				"ready":  knownvalue.Bool(true),
				"unique": knownvalue.Bool(false),
			}),
		},
		suite.ImportStep(indexAddress),
		acctest.IdentityImportStep(indexAddress),
		acctest.ListStep("datatier_mongodb_index", fmt.Sprintf("database = %q", name), name, "orders", "test"),
	)
}

func TestAccMongoDBIndex_disappears(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_index", testAccFindIndex(t)),
		acctest.DisappearsStep(testAccIndexConfig_basic(name), indexAddress, func(acctest.Attributes) error {
			_, err := rawRoot(t).try(name, `{"drop": "orders"}`)
			return err
		}),
	)
}

func TestAccMongoDBIndex_keyOrderSurvives(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_index" "test" {
  database   = local.db
  collection = "orders"
  keys       = [%s, %s]
}`
	const tenant, created = `{ field = "tenant", type = "asc" }`, `{ field = "created", type = "desc" }`
	configure(config, tenant, created).Apply()
	server.index(db, "orders", "tenant_1_created_-1").has(`"key":{"tenant":1,"created":-1}`)

	configure(config, `{ field = "tenant", type = "ASC" }`, `{ field = "created", type = -1 }`).Settled()

	configure(config, created, tenant).Apply().Says("1 added, 0 changed, 1 destroyed")
	server.index(db, "orders", "created_-1_tenant_1").has(`"key":{"created":-1,"tenant":1}`)
}

// indexKinds holds each index's collection, its arguments, and part of what the server must hold.
var indexKinds = map[string][3]string{
	"text": {"plain", `keys = [{ field = "shop", type = "asc" }, { field = "title", type = "text" },
		{ field = "body", type = "text" }, { field = "at", type = "desc" }]
weights = { title = 5, body = 1 }
default_language = "english"`, `"weights":{"body":1,"title":5}`},
	"collated": {"plain", `keys = [{ field = "name", type = "asc" }]
collation = jsonencode({ locale = "en", strength = 2 })`, `"strength":2`},
	"thai": {"plain", `keys = [{ field = "city", type = "asc" }]
collation = jsonencode({ locale = "th" })`, `"alternate":"shifted"`},
	"partial": {"plain", `keys = [{ field = "email", type = "asc" }]
unique = true
partial_filter_expression = "{\"state\": \"open\", \"age\": {\"$gt\": 1.0}}"`,
		`"partialFilterExpression":{"state":"open","age":{"$gt":1.0}}`},
	"sparse": {"plain", `keys = [{ field = "seen", type = "desc" }]
sparse = true
hidden = true
expire_after = "0s"`, `"expireAfterSeconds":0`},
	"hashed": {"plain", `keys = [{ field = "_id", type = "hashed" }]`, `"key":{"_id":"hashed"}`},
	"sphere": {"plain", `keys = [{ field = "place", type = "2dsphere" }]`, `"key":{"place":"2dsphere"}`},
	"wildcard": {"plain", `keys = [{ field = "$**", type = "asc" }]
wildcard_projection = jsonencode({ "b.c" = 1, a = true })`, `"b.c":1`},
	"flat": {"german", `keys = [{ field = "spot", type = "2d" }]
bits = 20
min = -0.1
max = 100`, `"min":-0.1`},
	"anytext": {"german", `keys = [{ field = "$**", type = "text" }]
weights = { title = 3 }
default_language = "german"
language_override = "sprache"`, `"weights":{"$**":1,"title":3}`},
	"inherits": {"german", `keys = [{ field = "a", type = "asc" }]`, `"locale":"de"`},
	"simple": {"german", `keys = [{ field = "b", type = "asc" }]
collation = jsonencode({ locale = "simple" })`, `"key":{"b":1}`},
	"series": {"series", `keys = [{ field = "sensor.id", type = "asc" }, { field = "at", type = "desc" }]`,
		`"key":{"sensor.id":1,"at":-1}`},
}

func TestAccMongoDBIndex_kindsSettleAfterApplyAndImport(t *testing.T) {
	server, db, configure := start(t)
	server.run(db, `{"create": "german", "collation": {"locale": "de"}}`)
	server.run(db, `{"create": "series", "timeseries": {"timeField": "at", "metaField": "sensor"}}`)
	var resources, imports strings.Builder
	for name, kind := range indexKinds {
		fmt.Fprintf(&resources, "resource \"datatier_mongodb_index\" %[1]q {\ndatabase = local.db\ncollection = "+
			"%[2]q\nname = %[1]q\n%[3]s\n}\n", name, kind[0], kind[1])
		imports.WriteString(acctest.ImportBlock("datatier_mongodb_index."+name, db+","+kind[0]+","+name))
	}

	workspace := configure("%s", &resources)
	workspace.Apply()
	workspace.Settled()
	for name, kind := range indexKinds {
		server.index(db, kind[0], name).has(kind[2])
	}
	server.index(db, "german", "simple").lacks(`"locale":"de"`)
	files := server.indexFiles(db, "plain") + server.indexFiles(db, "german")

	forget(t, workspace)
	configure("%s%s", &resources, &imports).Apply().
		Says(fmt.Sprint(len(indexKinds), " imported, 0 added, 0 changed, 0 destroyed"))

	// To state the collation that an index has inherited is no reason to rebuild it.
	configure("%s", strings.Replace(resources.String(), `name = "inherits"`,
		"name = \"inherits\"\ncollation = jsonencode({ locale = \"de\" })", 1)).Apply().Says("0 destroyed")
	workspace.Settled()
	if server.indexFiles(db, "plain")+server.indexFiles(db, "german") != files {
		t.Error("an index was rebuilt")
	}
	workspace.Destroy()
	server.index(db, "series", "series").isGone()
}

func TestAccMongoDBIndex_changesInPlaceOnAFullCollection(t *testing.T) {
	server, db, configure := start(t)
	server.run(db, `{"insert": "sessions", "documents": [{"_id": 1, "at": "same"}, {"_id": 2, "at": "same"}]}`)
	const config = `
resource "datatier_mongodb_index" "test" {
  database     = local.db
  collection   = "sessions"
  name         = "test"
  keys         = [{ field = "at", type = "asc" }]
  expire_after = %s
  hidden       = %t
  unique       = %t
}`
	configure(config, `"3600s"`, false, false).Apply()
	files := server.indexFiles(db, "sessions")

	configure(config, `"600s"`, true, false).Apply().Says("0 added, 1 changed, 0 destroyed")
	server.index(db, "sessions", "test").has(`"expireAfterSeconds":600`, `"hidden":true`)

	// An index that cannot become unique must not go on refusing duplicates.
	workspace := configure(config, `"10m"`, true, true)
	workspace.Fail("apply").Says("Remove the duplicates")
	server.run(db, `{"insert": "sessions", "documents": [{"_id": 3, "at": "same"}]}`)

	server.run(db, `{"delete": "sessions", "deletes": [{"q": {"_id": {"$gt": 1}}, "limit": 0}]}`)
	workspace.Apply()
	server.index(db, "sessions", "test").has(`"unique":true`)
	configure(config, `"10m"`, false, false).Apply()
	server.index(db, "sessions", "test").lacks(`"unique":true`, `"hidden":true`)
	server.run(db, `{"insert": "sessions", "documents": [{"_id": 4, "at": "same"}]}`)
	if server.indexFiles(db, "sessions") != files {
		t.Error("the index was rebuilt")
	}

	configure(config, "null", false, true).Fail("apply").Says("must be replaced", "duplicate key", "Remove the duplicates")
}

func TestIndexValidation(t *testing.T) {
	keys := func(pairs ...string) string {
		var written []string
		for pair := range slices.Chunk(pairs, 2) {
			written = append(written, fmt.Sprintf(`{"field": %q, "type": %q}`, pair[0], pair[1]))
		}
		return `"keys": [` + strings.Join(written, ",") + `]`
	}
	refuses(t, "datatier_mongodb_index",
		`"database": "shop", "collection": "orders", "name": "index", `+keys("a", "asc"), map[string]string{
			`"expire_after": "0s"`:                                      "",
			`"name": "*"`:                                               "every index",
			`"name": "_id_"`:                                            "belongs to the collection",
			`"expire_after": "600000h"`:                                 "whole seconds, from",
			`"weights": {"a": 2}`:                                       "need a key of type text",
			`"bits": 20`:                                                "need a key of type 2d",
			`"wildcard_projection": "{\"a\": 1}"`:                       "needs a key whose field is",
			keys("a", "up"):                                             "must be one of",
			keys("_id", "asc"):                                          "index on _id already",
			keys("a", "asc", "a", "desc"):                               "a key twice",
			keys("a", "text", "b", "asc", "c", "text"):                  "must stand together",
			keys("a", "text") + `, "weights": {"b": 2}`:                 `"b" has a weight`,
			keys("a", "asc", "b", "asc") + `, "expire_after": "1h"`:     "exactly one key",
			keys("a", "hashed") + `, "unique": true`:                    "cannot be unique",
			`"sparse": true, "partial_filter_expression": "{\"a\": 1}"`: "both sparse and partial",
		})
}

func testAccFindIndex(t *testing.T) func(acctest.Attributes) error {
	return finder(t, func(ctx context.Context, c *mongodb.Client, attributes acctest.Attributes) error {
		_, err := service.FindIndex(ctx, c, mongodb.IndexName{
			Collection: mongodb.Namespace{Database: attributes["database"], Name: attributes["collection"]},
			Name:       attributes["name"],
		})
		return err
	})
}

func testAccIndexConfig_basic(database string) string {
	return fmt.Sprintf(`
resource "datatier_mongodb_collection" "test" {
  database = %[1]q
  name     = "orders"
}

resource "datatier_mongodb_index" "test" {
  database   = %[1]q
  collection = datatier_mongodb_collection.test.name
  name       = "test"
  keys       = [{ field = "customer", type = "asc" }]
}`, database)
}

func TestAccMongoDBIndex_unfinishedStepToUniqueIsDrift(t *testing.T) {
	server, db, configure := start(t)
	workspace := configure(`
resource "datatier_mongodb_index" "test" {
  for_each       = { plain = false, prepared = true }
  database       = local.db
  collection     = each.key
  name           = "email"
  keys           = [{ field = "email", type = "asc" }]
  prepare_unique = each.value
  # Newer ICU libraries normalize this locale by default.
  collation = jsonencode({ locale = "bo", normalization = false })
}`)
	workspace.Apply()
	server.index(db, "prepared", "email").has(`"prepareUnique":true`, `"normalization":false`)

	server.run(db, `{"collMod": "plain", "index": {"name": "email", "prepareUnique": true}}`)
	workspace.Apply().Says(`prepare_unique += true -> false`, "0 added, 1 changed")
	server.run(db, `{"insert": "plain", "documents": [{"email": "jo"}, {"email": "jo"}]}`)
}
