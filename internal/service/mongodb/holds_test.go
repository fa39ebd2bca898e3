package mongodb_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAccMongoDB_dependentsOutliveTheirParentsReplacement(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_collection" "test" {
  database  = local.db
  name      = "orders"
  collation = jsonencode({ locale = %q })
}

resource "datatier_mongodb_index" "test" {
  count      = 20
  database   = local.db
  collection = datatier_mongodb_collection.test.name
  name       = "i${count.index}"
  keys       = [{ field = "f${count.index}", type = "asc" }]
  unique     = count.index < 2
  collation  = count.index == 0 ? jsonencode({ locale = "en" }) : null
}

resource "datatier_mongodb_role" "test" {
  database = local.db
  name     = "parent"
}

resource "datatier_mongodb_role" "heir" {
  count    = 20
  database = local.db
  name     = "heir${count.index}"
  roles    = [{ database = local.db, name = datatier_mongodb_role.test.name }]
}

resource "datatier_mongodb_user" "test" {
  database = local.db
  name     = "test"
  roles    = [{ database = local.db, name = datatier_mongodb_role.test.name }]
}`
	configure(config, "en").Apply()
	workspace := configure(config, "de")
	workspace.Apply("-replace=" + roleAddress)
	workspace.Settled()
	server.index(db, "orders", "i0").has(`"locale":"en"`, `"unique":true`)
	for i := range 20 {
		if i > 0 {
			server.index(db, "orders", fmt.Sprint("i", i)).has(`"locale":"de"`)
		}
		server.role(db, fmt.Sprint("heir", i)).has(`"role":"parent"`)
	}
	server.user(db, "test").has(`"role":"parent"`)

	moved := strings.Replace(config, `"datatier_mongodb_role" "heir"`, `"datatier_mongodb_role" "child"`, 1)
	if report := configure(moved, "de").Report("apply"); len(report.Errors) == 0 || len(report.Started) > 0 ||
		!strings.Contains(report.Errors[0].Detail, "moved block") {
		t.Errorf("new addresses were not refused at plan:\n%s", report)
	}
}

func TestAccMongoDB_resourcesThatClashAreRefused(t *testing.T) {
	_, _, configure := start(t)
	report := configure(`
resource "datatier_mongodb_collection" "test" {
  database = local.db
  name     = "recent"
}

resource "datatier_mongodb_view" "test" {
  database = local.db
  name     = "recent"
  view_on  = "orders"
}

resource "datatier_mongodb_index" "test" {
  for_each = {
    one     = ["a", "asc", "{\"x\": 1, \"y\": 2}"]
    same    = ["a", "1", "{\"y\": 2.0, \"x\": 1}"]
    other   = ["a", "asc", "{\"x\": \"1\", \"y\": 2}"]
    title   = ["title", "text", null]
    summary = ["summary", "text", null]
  }
  database                  = local.db
  collection                = "orders"
  name                      = each.key
  keys                      = [{ field = each.value[0], type = each.value[1] }]
  partial_filter_expression = each.value[2]
}`).Report("plan")
	if got := strings.Count(report.String(), "cannot both be true"); got != 3 || len(report.Errors) != 3 {
		t.Errorf("want a clash of names, one of definitions and one of text indexes:\n%s", report)
	}
}
