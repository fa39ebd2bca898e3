package mongodb_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mongodb"
)

const collectionAddress = "datatier_mongodb_collection.test"

func TestAccMongoDBCollection_basic(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_collection", testAccFindCollection(t)),
		resource.TestStep{
			Config: testAccCollectionConfig_basic(name),
			Check:  acctest.Check(collectionAddress, testAccFindCollection(t)),
			ConfigStateChecks: acctest.Expect(collectionAddress, map[string]knownvalue.Check{
				"validator":        knownvalue.Null(),
				"validation_level": knownvalue.StringExact("strict"),
			}),
		},
		suite.ImportStep(collectionAddress),
		acctest.IdentityImportStep(collectionAddress),
		acctest.ListStep("datatier_mongodb_collection", fmt.Sprintf("database = %q", name), name, "test"),
	)
}

func TestAccMongoDBCollection_disappears(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_collection", testAccFindCollection(t)),
		acctest.DisappearsStep(testAccCollectionConfig_basic(name), collectionAddress, func(acctest.Attributes) error {
			_, err := rawRoot(t).try(name, `{"drop": "test"}`)
			return err
		}),
	)
}

const collectionKindsConfig = `
locals {
  later = %t
}

resource "datatier_mongodb_collection" "validated" {
  database                          = local.db
  name                              = "validated"
  collation                         = jsonencode({ locale = "fr_CA", strength = 2, caseLevel = false })
  validator                         = local.later ? null : jsonencode({
    "$jsonSchema" = { required = ["customer"], bsonType = "object" }, total = { "$type" = "int" }
  })
  validation_level                  = local.later ? "strict" : "MODERATE"
  validation_action                 = local.later ? "error" : "warn"
  change_stream_pre_and_post_images = !local.later
}

resource "datatier_mongodb_collection" "capped" {
  database = local.db
  name     = "capped"
  capped {
    max_bytes     = local.later ? 5000 : 10000
    max_documents = local.later ? null : 20
  }
}

resource "datatier_mongodb_collection" "series" {
  database     = local.db
  name         = "series"
  expire_after = local.later ? null : "1440m"
  time_series {
    time_field  = "at"
    meta_field  = "sensor"
    granularity = local.later ? "hours" : null
  }
}

resource "datatier_mongodb_collection" "spans" {
  database = local.db
  name     = "spans"
  time_series {
    time_field  = "at"
    bucket_span = local.later ? "2h" : "300s"
  }
}

resource "datatier_mongodb_collection" "clustered" {
  database     = local.db
  name         = "clustered"
  clustered    = true
  collation    = jsonencode({ locale = "th" })
  expire_after = local.later ? "1h" : "2h"
}
%s`

func TestAccMongoDBCollection_kindsImportAndChangeInPlace(t *testing.T) {
	server, db, configure := start(t)
	workspace := configure(collectionKindsConfig, false, "")
	workspace.Apply()
	workspace.Settled()
	server.collection(db, "validated").
		has(`"required":["customer"]`, `"total":{"$type":"int"}`, `"validationLevel":"moderate"`, `"validationAction":"warn"`,
			`"locale":"fr_CA"`, `"strength":2`, `"changeStreamPreAndPostImages":{"enabled":true}`)
	server.collection(db, "capped").has(`"size":10000`, `"max":20`)
	server.collection(db, "series").has(`"expireAfterSeconds":86400`, `"metaField":"sensor"`, `"granularity":"seconds"`)
	server.collection(db, "spans").has(`"bucketRoundingSeconds":300`)
	server.collection(db, "clustered").has(`"clusteredIndex"`, `"expireAfterSeconds":7200`)

	var imports strings.Builder
	for _, name := range []string{"validated", "capped", "series", "spans", "clustered"} {
		imports.WriteString(acctest.ImportBlock("datatier_mongodb_collection."+name, db+","+name))
	}
	forget(t, workspace)
	configure(collectionKindsConfig, false, imports.String()).Apply().Says("5 imported, 0 added, 0 changed")

	configure(collectionKindsConfig, true, "").Apply().Says("0 added, 5 changed, 0 destroyed")
	workspace.Settled()
	server.collection(db, "validated").has(`"validationLevel":"strict"`, `"validationAction":"error"`).
		lacks("customer", `"enabled":true`)
	server.collection(db, "capped").has(`"size":5000`).lacks(`"max":20}`)
	server.collection(db, "series").has(`"granularity":"hours"`).lacks("expireAfterSeconds")
	server.collection(db, "spans").has(`"bucketRoundingSeconds":7200`)
	server.collection(db, "clustered").has(`"expireAfterSeconds":3600`)

	// Buckets cannot shrink, and a granularity that is left out stays as it is.
	configure(collectionKindsConfig, false, "").Apply().Says("spans must be replaced", "1 added, 4 changed, 1 destroyed")
	server.collection(db, "series").has(`"granularity":"hours"`, `"expireAfterSeconds":86400`)

	server.run(db, `{"insert": "series", "documents": [{"at": {"$date": "2100-01-01T00:00:00Z"}}]}`)
	workspace.Fail("plan", "-destroy").Says("holds 1 bucket of measurements")
}

func TestAccMongoDBCollection_plainCollectionIsNotTakenForATimeSeries(t *testing.T) {
	server, db, configure := start(t)
	server.run(db, `{"insert": "metrics", "documents": [{}, {}]}`)
	const config = `
resource "datatier_mongodb_collection" "test" {
  database       = local.db
  name           = "metrics"
  adopt_existing = %t
  expire_after   = "1h"
  time_series {
    time_field = "at"
  }
}`
	configure(config, false).Fail("apply").
		Says("already exists, as a plain collection", `import \{`, `id = "`+db+`,metrics"`)
	configure(config, true).Fail("apply").Says("cannot be adopted, because changing its time_series would replace it")
	server.collection(db, "metrics").has(`"type":"collection"`)
	if count := server.count(db, "metrics"); count != 2 {
		t.Errorf("%d documents are left, want 2", count)
	}
}

func TestAccMongoDBCollection_documentsAreGuarded(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	// This role may drop a collection, but not read it.
	configure := configurer(suite.At(server.login(fmt.Sprintf(`[{"role": "dbAdmin", "db": %q}]`, db))).Workspace(t), db)
	const config = `
resource "datatier_mongodb_collection" "test" {
  database      = local.db
  name          = %q
  collation     = jsonencode({ locale = %q })
  force_destroy = %t
}

resource "datatier_mongodb_index" "test" {
  database   = local.db
  collection = datatier_mongodb_collection.test.name
  name       = "test"
  keys       = [{ field = "a", type = "asc" }]
}`
	workspace := configure(config, "orders", "en", false)
	workspace.Apply()
	server.run(db, `{"insert": "orders", "documents": [{}, {}, {}]}`)

	configure(config, "renamed", "en", false).Fail("apply").
		Says("changing name replaces it, and it holds 3 documents", "force_destroy")
	configure(config, "orders", "de", true).Fail("apply").Says("changing collation replaces it, and it holds 3 documents")
	workspace.Fail("destroy").Says("it holds 3 documents")
	server.index(db, "orders", "test").has(`"locale":"en"`)
	if count := server.count(db, "orders"); count != 3 {
		t.Errorf("%d documents are left, want 3", count)
	}

	configure(config, "orders", "en", true).Apply()
	server.run(db, `{"createIndexes": "orders",
		"indexes": [{"name": "the application's", "key": {"b": 1}, "unique": true, "sparse": true}]}`)
	configure(config, "orders", "de", true).Apply().Says("1 added, 1 changed, 1 destroyed")
	server.index(db, "orders", "the application's").has(`"locale":"de"`, `"unique":true`)
	server.index(db, "orders", "test").has(`"locale":"de"`)
	workspace.Settled()
	workspace.Destroy()
	server.collection(db, "orders").isGone()
}

func TestAccMongoDBCollection_estimateOfZeroIsNotBelieved(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"createRole": "dropper", "roles": [], "privileges": [{"resource": {"db": %q, "collection": ""},
		"actions": ["listCollections", "createCollection", "dropCollection", "collStats"]}]}`, db)
	login := suite.At(server.login(fmt.Sprintf(`[{"role": "dropper", "db": %q}]`, db)))
	workspace := login.Workspace(t).Config(testAccCollectionConfig_basic(db))
	workspace.Apply()
	workspace.Fail("destroy").Says("The apply counts again", "sees only an estimate", "needs the action find")
	server.collection(db, "test").has(`"type":"collection"`)

	server.run(db, `{"grantRolesToRole": "dropper", "roles": ["dbAdmin"]}`)
	workspace.Destroy()
	server.collection(db, "test").isGone()
}

func TestCollectionValidation(t *testing.T) {
	const series = `"time_series": {"time_field": "at"}`
	refuses(t, "datatier_mongodb_collection", `"database": "shop", "name": "orders"`, map[string]string{
		series + `, "expire_after": "0s"`:                      "",
		`"name": "system.users"`:                               "MongoDB's own",
		`"name": "a$b"`:                                        `has no "$"`,
		`"validator": "{\"a\": 1} x"`:                          "not JSON",
		`"collation": "{\"locale\": \"en\", \"strenght\": 2}"`: `"strenght" is not one of the options`,
		`"expire_after": "1h"`:                                 "needs time_series or clustered",
		series + `, "expire_after": "1500ms"`:                  "whole seconds",
		series + `, "clustered": true`:                         "cannot be both",
		series + `, "validator": "{\"a\": 1}"`:                 "takes neither",
		`"time_series": {}`:                                    "time_field",
		`"capped": {"max_documents": 1}`:                       "max_bytes",
		`"time_series": {"time_field": "at", "granularity": "hours", "bucket_span": "1h"}`: "only one of",
	})
}

func testAccFindCollection(t *testing.T) func(acctest.Attributes) error {
	return finder(t, func(ctx context.Context, c *mongodb.Client, attributes acctest.Attributes) error {
		_, err := service.FindCollection(ctx, c,
			mongodb.Namespace{Database: attributes["database"], Name: attributes["name"]})
		return err
	})
}

func testAccCollectionConfig_basic(database string) string {
	return fmt.Sprintf(`
resource "datatier_mongodb_collection" "test" {
  database = %[1]q
  name     = "test"
}`, database)
}
