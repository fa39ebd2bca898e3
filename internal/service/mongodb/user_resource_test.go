package mongodb_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mongodb"
)

const userAddress = "datatier_mongodb_user.test"

func TestAccMongoDBUser_basic(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_user", testAccFindUser(t)),
		resource.TestStep{
			Config: testAccUserConfig_basic(name),
			Check:  acctest.Check(userAddress, testAccFindUser(t)),
			ConfigStateChecks: acctest.Expect(userAddress, map[string]knownvalue.Check{
				"mechanisms": knownvalue.SetSizeExact(2),
				"roles":      knownvalue.Null(),
			}),
		},
		suite.ImportStep(userAddress),
		acctest.IdentityImportStep(userAddress),
		acctest.ListStep("datatier_mongodb_user", fmt.Sprintf("name_prefix = %q", name), name, name),
	)
}

func TestAccMongoDBUser_disappears(t *testing.T) {
	name := acctest.Name()
	suite.ParallelTest(t, acctest.CheckDestroy("datatier_mongodb_user", testAccFindUser(t)),
		acctest.DisappearsStep(testAccUserConfig_basic(name), userAddress, func(acctest.Attributes) error {
			_, err := rawRoot(t).try(name, `{"dropUser": %q}`, name)
			return err
		}),
	)
}

func TestAccMongoDBUser_updatesKeepOpenConnections(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_role" "writer" {
  database = local.db
  name     = "writer"
  privilege {
    database   = local.db
    collection = "orders"
    actions    = [%s]
  }
}

resource "datatier_mongodb_user" "app" {
  database            = local.db
  name                = "app"
  password_wo         = %s
  password_wo_version = 1
  roles               = [{ database = local.db, name = datatier_mongodb_role.writer.name }, %s]
  %s
}`
	password := acctest.Quote(acctest.Password)
	workspace := configure(config, `"find"`, password, "", "")
	workspace.Apply()
	stored{workspace.Read("terraform.tfstate"), t}.lacks("it's a")

	app := rawAt(t, loginURL(t, db, "app", acctest.Password), options.Client().SetMaxPoolSize(1))
	connection := func() int64 { return app.run(db, `{"hello": 1}`).Lookup("connectionId").AsInt64() }
	first := connection()
	_, err := app.try(db, `{"insert": "orders", "documents": [{}]}`)
	acctest.ExpectError(t, err, "not authorized")

	configure(config, `"find", "insert"`, password, `{ database = local.db, name = "dbAdmin" }`, `
  custom_data = jsonencode({ team = "shop", level = 2 })
  authentication_restriction {
    client_source  = ["127.0.0.0/8", "::1"]
    server_address = ["127.0.0.1"]
  }`).Apply().Says("0 added, 2 changed, 0 destroyed")
	workspace.Settled()
	app.run(db, `{"insert": "orders", "documents": [{}]}`)
	app.run(db, `{"dbStats": 1}`)
	if connection() != first {
		t.Error("the application had to connect again")
	}
	server.user(db, "app").has(`"role":"writer"`, `"role":"dbAdmin"`, `"team":"shop"`, `"127.0.0.0/8"`,
		`"serverAddress":["127.0.0.1"]`)

	const anywhere = "authentication_restriction {\nclient_source = [\"0.0.0.0/0\", \"::/0\"]\n}"
	configure(config, `"insert"`, password, "", anywhere).Apply().Says("0 added, 2 changed, 0 destroyed")
	configure(config, `"insert"`, password, "", "").Apply().Says("0 added, 1 changed, 0 destroyed")
	server.user(db, "app").has(`"role":"writer"`, `"authenticationRestrictions":[]`).lacks("dbAdmin", "team", `"find"`)

	// Destroying what was dropped by hand succeeds, also with no refresh to notice it.
	server.run(db, `{"dropUser": "app"}`)
	server.run(db, `{"dropRole": "writer"}`)
	workspace.Destroy("-refresh=false").Says("2 destroyed")
}

func TestAccMongoDBUser_namesakeInAnotherDatabaseIsLeftAlone(t *testing.T) {
	server, db, configure := start(t)
	name := db + ".jo.doe@example.com"
	for _, database := range []string{db, "admin"} {
		server.run(database, `{"createUser": %q, "pwd": "by hand", "roles": []}`, name)
	}
	t.Cleanup(func() { server.run("admin", `{"dropUser": %q}`, name) })
	namesake := server.user("admin", name)

	workspace := configure(`
resource "datatier_mongodb_user" "test" {
  database = local.db
  name     = %q
  roles    = [{ database = local.db, name = "read" }]
}
%s`, name, acctest.ImportBlock(userAddress, db+","+name))
	workspace.Apply().Says("1 imported, 0 added, 1 changed")
	server.user(db, name).has(`"role":"read"`)
	if !canLogIn(t, db, name, "by hand") {
		t.Error("the import changed the password")
	}

	workspace.Destroy()
	server.user(db, name).isGone()
	server.user("admin", name).has(namesake.text)
}

func TestAccMongoDBUser_external(t *testing.T) {
	server, db, configure := start(t)
	name := "CN=" + db + ".example.com,OU=ops,O=Example"
	const config = `
resource "datatier_mongodb_user" "test" {
  database = "$external"
  name     = %q
  roles    = [{ database = local.db, name = %q }]
  %s
}`
	workspace := configure(config, name, "read", "")
	workspace.Apply()
	workspace.Settled()
	configure(config, name, "readWrite", "").Apply().Says("0 added, 1 changed, 0 destroyed")
	server.user("$external", name).has(`"role":"readWrite"`, `"mechanisms":["external"]`).lacks(`"role":"read"`)

	configure(config, name, "readWrite", `password = "secret"`).Fail("plan").Says(`A user of \$external has no password`)
	configure("").Apply()
	server.user("$external", name).isGone()
}

func TestAccMongoDBUser_passwordDriftKeepsMechanisms(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_user" "test" {
  database              = local.db
  name                  = "app"
  password_wo           = "ours"
  password_wo_version   = 1
  mechanisms            = %s
  ignore_password_drift = %t
}`
	expectPassword := func(password string) {
		t.Helper()
		if !canLogIn(t, db, "app", password) {
			t.Errorf("the password is not %q", password)
		}
	}
	workspace := configure(config, `["SCRAM-SHA-256"]`, false)
	workspace.Apply()
	workspace.Settled()

	server.run(db, `{"updateUser": "app", "pwd": "theirs", "mechanisms": ["SCRAM-SHA-256"]}`)
	configure(config, "null", false).Apply().Says(`password_set_at += .* \(known after apply\)`, "1 changed")
	expectPassword("ours")
	server.user(db, "app").has(`"mechanisms":["SCRAM-SHA-256"]`)

	configure(config, "null", true).Apply()
	server.run(db, `{"updateUser": "app", "pwd": "rotated", "mechanisms": ["SCRAM-SHA-256"]}`)
	workspace.Settled()
	expectPassword("rotated")
}

func TestAccMongoDBUser_addingAMechanismIsNoPasswordDrift(t *testing.T) {
	server, db, configure := start(t)
	const config = `
resource "datatier_mongodb_user" "test" {
  database            = local.db
  name                = "app"
  password_wo         = %q
  password_wo_version = 1
  mechanisms          = %s
}`
	const both = `["SCRAM-SHA-1","SCRAM-SHA-256"]`
	configure(config, "öurs", `["SCRAM-SHA-1"]`).Apply()
	configure(config, "not due", both).Fail("plan").Says("does not have the current one", "password_wo_version")

	var workspace *acctest.Workspace
	for _, mechanisms := range []string{both, `["SCRAM-SHA-256"]`, `["SCRAM-SHA-1"]`} {
		workspace = configure(config, "öurs", mechanisms)
		workspace.Apply().Says("1 changed").Omits("password_set_at")
		server.user(db, "app").has(`"mechanisms":` + mechanisms)
	}
	workspace.Settled()
	if !canLogIn(t, db, "app", "öurs") {
		t.Error("the password has changed")
	}
}

func TestUserValidation(t *testing.T) {
	refuses(t, "datatier_mongodb_user", `"database": "shop", "name": "app"`, map[string]string{
		`"database": "$external"`:            "",
		`"database": "a.b"`:                  "has no space and none of",
		`"name": ""`:                         "not empty",
		`"password": "secret\n"`:             "line break",
		`"mechanisms": ["PLAIN"]`:            "must be one of",
		`"custom_data": "[1]"`:               "must be a JSON object",
		`"authentication_restriction": [{}]`: "needs client_source or server_address",
		`"authentication_restriction": [{"client_source": ["localhost"]}]`:      "neither an IP address nor a CIDR range",
		`"database": "$external", "password_wo": "x", "password_wo_version": 1`: "has no password",
	})
}

func testAccFindUser(t *testing.T) func(acctest.Attributes) error {
	return finder(t, func(ctx context.Context, c *mongodb.Client, attributes acctest.Attributes) error {
		_, err := service.FindUser(ctx, c, mongodb.UserName{Database: attributes["database"], Name: attributes["name"]})
		return err
	})
}

func testAccUserConfig_basic(name string) string {
	return fmt.Sprintf(`
resource "datatier_mongodb_user" "test" {
  database = %[1]q
  name     = %[1]q
}`, name)
}

func TestAccMongoDBUser_dropStopsItsCommands(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	run := func(name string) <-chan error {
		server.run(db, `{"createUser": %q, "pwd": "s3cret", "roles": ["read"]}`, name)
		user, ended := rawAt(t, loginURL(t, db, name, "s3cret")), make(chan error, 1)
		go func() {
			_, err := user.try(db, endlessCommand, db+name)
			ended <- err
		}()
		server.awaitOperations(db+name, 1)
		return ended
	}
	// A userAdmin lacks killAnySession.
	userAdmin := server.login(fmt.Sprintf(`[{"role": "userAdmin", "db": %q}]`, db))
	logins := map[string]string{"first": userAdmin, "second": suite.URL(t)}
	running := map[string]<-chan error{"first": run("first"), "second": run("second")}

	for i, name := range []string{"first", "second"} {
		unstopped, err := clientAt(t, logins[name]).DropUser(t.Context(), mongodb.UserName{Database: db, Name: name})
		acctest.Must(t, errors.Join(unstopped, err))
		server.awaitOperations(db+name, 0)
		acctest.ExpectError(t, <-running[name], "(?i)interrupted|killed")
		server.user(db, name).isGone()
		server.awaitOperations(db+"second", 1-i)
	}
}

func TestAccMongoDBUser_destroySaysWhatItCannotStop(t *testing.T) {
	t.Parallel()
	server, name := rawRoot(t), acctest.Name()
	workspace := suite.At(server.login(`["userAdminAnyDatabase"]`)).Workspace(t).Config(fmt.Sprintf(`
resource "datatier_mongodb_user" "external" {
  database = "$external"
  name     = %[1]q
}

resource "datatier_mongodb_user" "local" {
  database = "admin"
  name     = %[1]q
}`, name))
	workspace.Apply()
	workspace.Destroy().Says(`"\$external" is dropped`, "killAnySession").Omits(`"admin" is dropped`, "similar warning")
	server.user("$external", name).isGone()
	server.user("admin", name).isGone()
}
