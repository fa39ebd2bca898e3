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

const roleAddress = "datatier_mongodb_role.test"

func TestAccMongoDBRole_basic(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_role", testAccFindRole(t)),
		resource.TestStep{
			Config: testAccRoleConfig_basic(name),
			Check:  acctest.Check(roleAddress, testAccFindRole(t)),
			ConfigStateChecks: acctest.Expect(roleAddress, map[string]knownvalue.Check{
				"privilege": knownvalue.SetSizeExact(1),
				"roles":     knownvalue.Null(),
			}),
		},
		suite.ImportStep(roleAddress),
		acctest.IdentityImportStep(roleAddress),
		acctest.ListStep("datatier_mongodb_role", fmt.Sprintf("database = %q", name), name, "test"),
	)
}

func TestAccMongoDBRole_disappears(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_role", testAccFindRole(t)),
		acctest.DisappearsStep(testAccRoleConfig_basic(name), roleAddress, func(acctest.Attributes) error {
			_, err := rawRoot(t).try(name, `{"dropRole": "test"}`)
			return err
		}),
	)
}

func TestAccMongoDBRole_mergedPrivilegesAndManyRolesSettle(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_role" "test" {
  database = local.db
  name     = "test"
  privilege {
    database   = local.db
    collection = "orders"
    actions    = ["update", "find", "insert"]
  }
  privilege {
    database   = local.db
    collection = "orders"
    actions    = ["remove", "find"]
  }
  privilege {
    database   = local.db
    cluster    = false
    actions    = ["dbStats"]
  }
}

resource "datatier_mongodb_user" "test" {
  database = local.db
  name     = "test"
  roles    = [for i in range(30) : { database = "${local.db}-${i * 7 %% 30}", name = i %% 2 == 0 ? "read" : "dbAdmin" }]
}
%s`
	workspace := configure(config, "")
	workspace.Apply()
	workspace.Settled()
	const merged = `"collection":"orders"},"actions":["find","insert","remove","update"]`
	server.role(db, "test").has(merged)
	server.user(db, "test").has(db+`-0"`, db+`-29"`)

	// Terraform lets no plan keep two blocks for three, so this import ends in an update that sends nothing.
	workspace.Succeed("state rm", roleAddress)
	configure(config, acctest.ImportBlock(roleAddress, db+",test")).Apply().Says("1 imported, 0 added, 1 changed")
	server.role(db, "test").has(merged, "dbStats")

	server.run(db, `{"grantPrivilegesToRole": "test",
		"privileges": [{"resource": {"db": %q, "collection": "orders"}, "actions": ["dropCollection"]}]}`, db)
	workspace.Apply().Says("1 changed")
	server.role(db, "test").lacks("dropCollection")
}

func TestAccMongoDBRole_everyKindOfResource(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_role" "test" {
  database = "admin"
  name     = local.db
  roles    = [{ database = local.db, name = %q }]
  privilege {
    cluster = true
    actions = ["serverStatus"]
  }
  privilege {
    any_resource = true
    actions      = %s
  }
  privilege {
    any_database = true
    collection   = "audit"
    actions      = ["insert"]
  }
  privilege {
    database       = local.db
    collection     = "metrics"
    system_buckets = true
    actions        = ["find"]
  }
  privilege {
    any_database   = true
    system_buckets = true
    actions        = ["collStats"]
  }
  authentication_restriction {
    client_source = [%q]
  }
}
%s`
	workspace := configure(config, "read", `["anyAction", "find"]`, "10.0.0.0/8", "")
	workspace.Apply()
	server.role("admin", db).has(`{"cluster":true},"actions":["serverStatus"]`,
		`{"anyResource":true},"actions":["anyAction"]`,
		`{"db":"","collection":"audit"}`, `"system_buckets":"metrics"`, `"system_buckets":""`, `[[{"clientSource":["10.0.0.0/8"]}]]`)

	forget(t, workspace)
	configure(config, "read", `["anyAction", "find"]`, "10.0.0.0/8", acctest.ImportBlock(roleAddress, "admin,"+db)).
		Apply().Says("1 imported, 0 added, 0 changed")

	configure(config, "dbAdmin", `["find"]`, "10.1.2.3", "").Apply().Says("0 added, 1 changed, 0 destroyed")
	server.role("admin", db).has(`{"anyResource":true},"actions":["find"]`, `"role":"dbAdmin"`, "10.1.2.3").
		lacks(`"role":"read"`, "10.0.0.0")
	workspace.Destroy()
	server.role("admin", db).isGone()
}

func TestAccMongoDBRole_ownerOfOneDatabaseManagesEverything(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	configure := configurer(suite.At(server.login(fmt.Sprintf(`[{"role": "dbOwner", "db": %q}]`, db))).Workspace(t), db)
	const config = `
resource "datatier_mongodb_collection" "test" {
  database         = local.db
  name             = "orders"
  validation_level = %[1]t ? "moderate" : "off"
}

resource "datatier_mongodb_index" "test" {
  database   = local.db
  collection = datatier_mongodb_collection.test.name
  name       = "test"
  keys       = [{ field = "number", type = "asc" }]
  unique     = %[1]t
}

resource "datatier_mongodb_role" "test" {
  database = local.db
  name     = "test"
  privilege {
    database = local.db
    actions  = %[1]t ? ["find", "insert"] : ["find", "remove"]
  }
}

resource "datatier_mongodb_user" "test" {
  database = local.db
  name     = "test"
  password = "password %[1]t"
  roles    = [{ database = %[2]s, name = %[1]t ? datatier_mongodb_role.test.name : "read" }]
}`
	configure(config, false, "local.db").Apply()
	configure(config, true, "local.db").Apply().Says("0 added, 4 changed, 0 destroyed")
	server.role(db, "test").has(`"actions":["find","insert"]`)
	server.user(db, "test").has(`"role":"test"`).lacks(`"role":"read"`)
	server.index(db, "orders", "test").has(`"unique":true`)

	workspace := configure(config, true, `"elsewhere"`)
	workspace.Fail("apply").Says("Unable to Update MongoDB User", "may not run grantRolesToUser",
		"needs the action grantRole").Omits("lsid")
	workspace.Destroy().Says("4 destroyed")
}

func TestAccMongoDBRole_renamedWhileItIsHeld(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_role" "test" {
  database = local.db
  name     = %q
}

resource "datatier_mongodb_role" "heir" {
  database = local.db
  name     = "heir"
  roles    = [{ database = local.db, name = datatier_mongodb_role.test.name }]
}

resource "datatier_mongodb_user" "test" {
  database = local.db
  name     = "test"
  roles    = [{ database = local.db, name = datatier_mongodb_role.test.name }, { database = local.db, name = %q }]
}`
	configure(config, "old", "readWrite").Apply()
	configure(config, "new", "dbAdmin").Apply().Says("1 added, 2 changed, 1 destroyed").Omits("Warning: MongoDB")
	server.role(db, "heir").has(`"role":"new"`)
	server.user(db, "test").has(`"role":"new"`, `"role":"dbAdmin"`).lacks("readWrite")
}

func TestAccMongoDBRole_builtInAndMissingRolesAreNamed(t *testing.T) {
	_, _, configure := start(t)
	configure(`
resource "datatier_mongodb_role" "built_in" {
  database = local.db
  name     = "read"
}

resource "datatier_mongodb_role" "heir" {
  database = local.db
  name     = "heir"
  roles    = [{ database = local.db, name = "nobody" }]
}`).Fail("apply").Says("it is built in", "nobody@", "Create the role first")
}

func TestRoleValidation(t *testing.T) {
	privilege := func(attributes string) string { return `"privilege": [{"actions": ["find"], ` + attributes + `}]` }
	refuses(t, "datatier_mongodb_role", `"database": "admin", "name": "reader"`, map[string]string{
		privilege(`"database": "shop"`):                           "",
		privilege(`"collection": "orders"`):                       "exactly one of",
		privilege(`"database": "shop", "cluster": true`):          "exactly one of",
		privilege(`"database": "shop", "collection": ""`):         "leave it out",
		privilege(`"database": ""`):                               "set any_database = true",
		privilege(`"cluster": true, "collection": "orders"`):      "takes neither",
		`"database": "shop", ` + privilege(`"cluster": true`):     "create it in admin",
		`"database": "shop", ` + privilege(`"database": "other"`): "create it in admin",
		`"privilege": [{"database": "shop", "actions": []}]`:      "at least 1",
	})
}

func testAccFindRole(t *testing.T) func(acctest.Attributes) error {
	return finder(t, func(ctx context.Context, c *mongodb.Client, attributes acctest.Attributes) error {
		_, err := service.FindRole(ctx, c, mongodb.RoleName{Database: attributes["database"], Name: attributes["name"]})
		return err
	})
}

func testAccRoleConfig_basic(database string) string {
	return fmt.Sprintf(`
resource "datatier_mongodb_role" "test" {
  database = %[1]q
  name     = "test"

  privilege {
    database = %[1]q
    actions  = ["find"]
  }
}`, database)
}
