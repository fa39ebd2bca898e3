package mongodb_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mongodb"
)

const viewAddress = "datatier_mongodb_view.test"

func TestAccMongoDBView_basic(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_view", testAccFindView(t)),
		resource.TestStep{
			Config: testAccViewConfig_basic(name),
			Check:  acctest.Check(viewAddress, testAccFindView(t)),
			ConfigStateChecks: acctest.Expect(viewAddress, map[string]knownvalue.Check{
				"view_on":  knownvalue.StringExact("orders"),
				"pipeline": knownvalue.Null(),
			}),
		},
		suite.ImportStep(viewAddress),
		acctest.IdentityImportStep(viewAddress),
		acctest.ListStep("datatier_mongodb_view", fmt.Sprintf("database = %q", name), name, "test"),
	)
}

func TestAccMongoDBView_disappears(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_view", testAccFindView(t)),
		acctest.DisappearsStep(testAccViewConfig_basic(name), viewAddress, func(acctest.Attributes) error {
			_, err := rawRoot(t).try(name, `{"drop": "test"}`)
			return err
		}),
	)
}

func TestAccMongoDBView_sortOrderSurvives(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_view" "test" {
  database  = local.db
  name      = "test"
  view_on   = "orders"
  pipeline  = %q
  collation = %s
}`
	workspace := configure(config, `[{"$match": {"b": 1, "a": 2}}, {"$sort": {"tenant": 1, "created": -1}}]`, "null")
	workspace.Apply()
	server.collection(db, "test").has(`{"$sort":{"tenant":1,"created":-1}}`)

	configure(config, "[\r\n{\"$match\":{\"a\":2.0,\"b\":1}},{\"$sort\":{\"tenant\":1,\"created\":-1}}]\r\n",
		"null").Settled()

	const swapped = `[{"$match": {"b": 1, "a": 2}}, {"$sort": {"created": -1, "tenant": 1}}]`
	configure(config, swapped, "null").Apply().Says("0 added, 1 changed, 0 destroyed")
	server.collection(db, "test").has(`{"$sort":{"created":-1,"tenant":1}}`)

	server.run(db, `{"collMod": "test", "viewOn": "orders",
		"pipeline": [{"$match": {"b": 1, "a": 2}}, {"$sort": {"tenant": 1, "created": -1}}]}`)
	workspace.Succeed("plan").Says("0 to add, 1 to change")

	configure(config, swapped, `jsonencode({ locale = "de" })`).Apply().Says("1 added, 0 changed, 1 destroyed")
	server.collection(db, "test").has(`"locale":"de"`)

	// A collection that has taken the view's name is neither the view nor dropped with it.
	server.run(db, `{"drop": "test"}`)
	server.run(db, `{"insert": "test", "documents": [{}]}`)
	workspace.Destroy("-refresh=false")
	workspace.Fail("apply").Says("Collections and views share their names")
	if server.count(db, "test") != 1 {
		t.Error("the collection was dropped")
	}
}

func testAccFindView(t *testing.T) func(acctest.Attributes) error {
	return finder(t, func(ctx context.Context, c *mongodb.Client, attributes acctest.Attributes) error {
		_, err := service.FindView(ctx, c, mongodb.Namespace{Database: attributes["database"], Name: attributes["name"]})
		return err
	})
}

func testAccViewConfig_basic(database string) string {
	return fmt.Sprintf(`
resource "datatier_mongodb_view" "test" {
  database = %[1]q
  name     = "test"
  view_on  = "orders"
}`, database)
}
