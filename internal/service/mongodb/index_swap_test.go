package mongodb_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

const uniqueIndexesConfig = `
locals {
  collation = %s
}

resource "datatier_mongodb_index" "same_name" {
  database   = local.db
  collection = "same_name"
  name       = "email"
  keys       = [{ field = "email", type = "asc" }]
  unique     = true
  collation  = local.collation
}

resource "datatier_mongodb_index" "new_name" {
  database       = local.db
  collection     = "new_name"
  name           = %q
  keys           = [{ field = "email", type = "asc" }]
  unique         = true
  collation      = local.collation
  adopt_existing = %t
  # lifecycle
}`

func TestAccMongoDBIndex_failedReplacementKeepsUniqueness(t *testing.T) {
	server, db, configure := start(t)
	expect := func(newName, refused string) {
		t.Helper()
		for collection, name := range map[string]string{"same_name": "email", "new_name": newName} {
			if got := server.indexNames(db, collection); !slices.Equal(got, []string{"_id_", name}) {
				t.Errorf("%s has the indexes %q, want only %q", collection, got, name)
			}
			_, err := server.try(db, `{"insert": %q, "documents": [{"email": %q}]}`, collection, refused)
			acctest.ExpectError(t, err, "duplicate key")
		}
	}
	collections := []string{"same_name", "new_name"}
	for _, collection := range collections {
		server.run(db, `{"insert": %q, "documents": [{"email": "jo"}, {"email": "Jo"}]}`, collection)
	}
	configure(uniqueIndexesConfig, "null", "old", false).Apply()

	configure(uniqueIndexesConfig, caseless, "new", true).Fail("plan").SaysOnce("dropped before its successor is built")
	workspace := configure(uniqueIndexesConfig, caseless, "new", false)
	workspace.Fail("apply").Says("Remove the duplicates", `old index "email" .* is unchanged`,
		`old index "old" .* is unchanged`)
	expect("old", "jo")

	for _, collection := range collections {
		server.run(db, `{"delete": %q, "deletes": [{"q": {"email": "Jo"}, "limit": 1}]}`, collection)
	}
	workspace.Apply().Says("2 added, 0 changed, 2 destroyed")
	expect("new", "JO")

	// The server refuses two indexes that differ only in name.
	createdFirst := strings.Replace(uniqueIndexesConfig, "# lifecycle", "lifecycle { create_before_destroy = true }", 1)
	configure(createdFirst, caseless, "renamed", false).Fail("apply").Says("remove create_before_destroy")
	expect("new", "JO")
	configure(uniqueIndexesConfig, caseless, "renamed", false).Apply().Says("1 added, 0 changed, 1 destroyed")
	expect("renamed", "JO")
	workspace.Settled()
}

// It is not parallel, as a fail point is the whole server's.
func TestAccMongoDBIndex_duplicatesAreRefusedThroughoutAReplacement(t *testing.T) {
	server := rawRoot(t)
	db := server.database()
	const config = `
resource "datatier_mongodb_index" "test" {
  database   = local.db
  collection = "users"
  name       = "email"
  keys       = [{ field = "email", type = %q }]
  unique     = true
}`
	configure := configurer(suite.Workspace(t), db)
	server.run(db, `{"insert": "users", "documents": [{"email": "jo"}]}`)
	configure(config, "asc").Apply()

	// The first build passes, and the second hangs, by when the old index is gone.
	const failPoint = "hangAfterInitializingIndexBuild"
	release := func() { server.run("admin", `{"configureFailPoint": %q, "mode": "off"}`, failPoint) }
	t.Cleanup(release)
	server.run("admin", `{"configureFailPoint": %q, "mode": {"skip": 1}}`, failPoint)
	output, err := applyUntil(t, configure(config, "desc"), `Building index.*index=email( |\n)`, func(func()) {
		server.index(db, "users", "email").has(`"key":{"email":-1}`)
		_, err := server.try(db, `{"insert": "users", "documents": [{"email": "jo"}]}`)
		acctest.ExpectError(t, err, "duplicate key")
		release()
	})
	if got := server.indexNames(db, "users"); err != nil || !slices.Equal(got, []string{"_id_", "email"}) {
		t.Errorf("the indexes are %q after %v: %s", got, err, output)
	}
}
