package mongodb_test

import (
	"fmt"
	"testing"
)

const expiringIndexConfig = `
resource "datatier_mongodb_index" "test" {
  database        = local.db
  collection      = "sessions"
  name            = "test"
  keys            = [{ field = "at", type = "asc" }]
  expire_after    = %s
  allow_data_loss = %t
}`

func TestAccMongoDBIndex_expiryIsCheckedAgainBeforeTheWrite(t *testing.T) {
	server, db, configure := start(t)
	workspace := configure(expiringIndexConfig, `"24h"`, false)
	workspace.Succeed("plan", "-out=plan").Omits("discard")
	server.addOldDocuments(db, "sessions")
	workspace.Fail("apply", "plan").Says("would discard 20 documents")

	configure(expiringIndexConfig+"\n"+`resource "terraform_data" "later" { input = "24h" }`,
		"terraform_data.later.output", false).
		Fail("apply").Says("may discard documents .* not known yet", "would discard 20 documents")
	server.index(db, "sessions", "test").isGone()
}

func TestAccMongoDBIndex_expiryThatCannotBeCountedIsRefused(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	// This role may make an index, but not read documents.
	configure := configurer(suite.At(server.login(fmt.Sprintf(`[{"role": "dbAdmin", "db": %q}]`, db))).Workspace(t), db)
	server.run(db, `{"create": "sessions"}`)
	configure(expiringIndexConfig, `"240h"`, false).Apply().Omits("Data May Block")

	server.addOldDocuments(db, "sessions")
	configure(expiringIndexConfig, `"480h"`, false).Apply().Omits("Data May Block")
	configure(expiringIndexConfig, `"24h"`, false).Fail("apply").Says("The apply counts again", "needs the action find")
	server.index(db, "sessions", "test").has(`"expireAfterSeconds":1728000`)

	configure(expiringIndexConfig, `"24h"`, true).Apply().Says("Data Will Be Discarded")
	server.awaitExpiry()
	if left := server.count(db, "sessions"); left != 0 {
		t.Errorf("%d documents are left, want none", left)
	}
}

func TestAccMongoDBCollection_adoptionDiscardsNothing(t *testing.T) {
	server, db, configure := start(t)
	server.run(db, `{"create": "log", "capped": true, "size": 100000}`)
	server.run(db, `{"createIndexes": "sessions", "indexes": [{"name": "at_1", "key": {"at": 1}, "expireAfterSeconds": 864000}]}`)
	server.addOldDocuments(db, "log")
	server.addOldDocuments(db, "sessions")
	configure(`
resource "datatier_mongodb_collection" "test" {
  database       = local.db
  name           = "log"
  adopt_existing = true
  capped {
    max_bytes     = 100000
    max_documents = 5
  }
}

resource "datatier_mongodb_index" "test" {
  database       = local.db
  collection     = "sessions"
  keys           = [{ field = "at", type = "asc" }]
  expire_after   = "1h"
  adopt_existing = true
}`).Fail("plan").Says("this change would discard the oldest 15 of its 20 documents .* capped.max_documents",
		"would discard 20 documents")
}

func TestAccMongoDB_forceDestroyOfTheServerRemovesADatabase(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_collection" "test" {
  database  = local.db
  name      = "orders"
  clustered = %t
}

resource "datatier_mongodb_index" "test" {
  database   = local.db
  collection = datatier_mongodb_collection.test.name
  keys       = [{ field = "at", type = "asc" }]
}`
	line := fmt.Sprintf(`force_destroy = [%q]`, db)
	forced := "provider \"datatier\" {\nmongodb {\n" + line + "\n}\n}"
	configure(config, false).Apply()
	server.addOldDocuments(db, "orders")

	configure("").Fail("plan").Says("it holds 20 documents").SaysOnce(line)
	configure(forced+config, true).Fail("plan").Says("changing clustered replaces it, and it holds 20 documents")
	configure("%s", forced).Apply().Says("2 destroyed")
	server.collection(db, "orders").isGone()
}
