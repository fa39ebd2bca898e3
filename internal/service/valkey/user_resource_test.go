package valkey_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
	service "github.com/datatier/terraform-provider-datatier/internal/service/valkey"
)

const (
	userType    = "datatier_valkey_user"
	userAddress = userType + ".test"
)

func TestAccValkeyUser_basic(t *testing.T) {
	name, server := acctest.Name(), shared(t)
	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		resource.TestStep{
			Config: testAccUserConfig(name, ""),
			ConfigStateChecks: acctest.Expect(userAddress, map[string]knownvalue.Check{
				"enabled": knownvalue.Bool(true), "keys": knownvalue.Null(), "out_of_sync_nodes": knownvalue.SetSizeExact(0),
			}),
			Check: onServer(func() {
				expect(t, "rules", server.rules(t, name), "on resetchannels -@all")
				server.expectPasswords(t, name, nil, "", "any")
			}),
		},
		resource.TestStep{
			Config: testAccUserConfig(name, `
  enabled  = false
  keys     = ["~shop:*", "%R~catalog:*"]
  channels = ["&shop.*"]
  commands = ["+@read", "-keys"]
  selector {
    keys     = ["%W~log:*"]
    commands = ["+xadd"]
  }`),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, userAddress),
			Check: onServer(func() {
				expect(t, "rules", server.rules(t, name),
					"off %R~catalog:* ~shop:* resetchannels &shop.* -@all +@read -keys (%W~log:* resetchannels -@all +xadd)")
			}),
		},
		suite.ImportStep(userAddress),
		acctest.IdentityImportStep(userAddress),
		acctest.ListStep(userType, fmt.Sprintf("name_prefix = %q", name), name),
		resource.TestStep{
			Config:           testAccUserConfig(name+"-2", "keys = []"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionDestroyBeforeCreate, userAddress),
			Check:            onServer(func() { expect(t, "the old user", server.rules(t, name), "absent") }),
		},
	)
}

func TestAccValkeyUser_disappears(t *testing.T) {
	server := shared(t)
	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		acctest.DisappearsStep(testAccUserConfig(acctest.Name(), ""), userAddress, func(user acctest.Attributes) error {
			return server.do("ACL", "DELUSER", user["name"]).Error()
		}),
	)
}

func TestAccValkeyUser_equalFormsSettle(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{Config: []string{"acl-pubsub-default allchannels"}}))
	config := `
resource "datatier_valkey_user" "all" {
  name     = "all"
  keys     = ["allkeys", "extra:*"]
  channels = ["allchannels"]
  commands = ["allcommands"]
}

resource "datatier_valkey_user" "some" {
  name     = "some"
  keys     = ["shop:*", "%r~both", "%W~both"]
  commands = ["-@all", "+GET", "+@read", "+config|get", "-CONFIG"]
  selector {
    keys     = ["log(1[)]"]
    channels = ["news"]
    commands = ["+SET"]
  }
  selector {}
}
`
	const some = "on ~both ~shop:* resetchannels -@all +get +@read -config " +
		"(~log(1[)] resetchannels &news -@all +set) (resetchannels -@all)"
	workspace := suite.At(string(server)).Workspace(t).Config(config)
	workspace.Apply().Omits("Warning: Valkey")
	expect(t, "all", server.rules(t, "all"), "on ~* &* +@all")
	expect(t, "some", server.rules(t, "some"), some)
	workspace.Settled()

	imports := acctest.ImportBlock(userType+".all", "all") + acctest.ImportBlock(userType+".some", "default,some")
	imported := suite.At(string(server)).Workspace(t).Config(config + imports)
	imported.Apply().Says("2 imported, 0 added, 0 changed")
	imported.Settled()

	server.run(t, "ACL", "SETUSER", "some", "off", "+flushall", "~more", "&more", "(+del)",
		"skip-sanitize-payload", ">theirs")
	workspace.Apply().Says("0 added, 1 changed, 0 destroyed")
	expect(t, "repaired, with the flag that is not modelled", server.rules(t, "some"),
		strings.Replace(some, "on", "on skip-sanitize-payload", 1))
	server.expectPasswords(t, "some", []string{"theirs"})
}

func TestAccValkeyUser_databases(t *testing.T) {
	parallel(t)
	name, server := acctest.Name(), shared(t)
	workspace := suite.Workspace(t).Config(testAccUserConfig(name, "databases = [2, 0]\nselector {\ndatabases = []\n}"))
	if !strings.Contains(strings.Join(server.strings(t, "ACL", "LIST"), " "), "alldbs") {
		workspace.Fail("plan").Says("needs Valkey 9.1")
		expect(t, "rules", server.rules(t, name), "absent")
		return
	}
	workspace.Apply()
	expect(t, "rules", server.rules(t, name), "on resetchannels db=0,2 -@all (resetchannels resetdbs -@all)")
	workspace.Settled()
	workspace.Config(testAccUserConfig(name, "")).Apply()
	expect(t, "rules", server.rules(t, name), "on resetchannels -@all")
	workspace.Destroy()
}

func TestAccValkeyUser_adoptionNeverOpensItToEveryone(t *testing.T) {
	parallel(t)
	name, server := acctest.Name(), shared(t)
	server.run(t, "ACL", "SETUSER", name, "off", "nopass", "+get")
	const adopted = "commands = [\"+set\"]\nadopt_existing = true\n"

	workspace := suite.Workspace(t).Config(testAccUserConfig(name, adopted))
	workspace.Fail("plan").Says("has nopass, so this change would let anyone log in")
	workspace.Config(testAccUserConfig(name, adopted+"enabled = false")).Apply()
	expect(t, "rules", server.rules(t, name), "off nopass resetchannels -@all +set")
	workspace.Config(testAccUserConfig(name, adopted+`password = "secret"`)).Apply()
	server.expectPasswords(t, name, []string{"secret"}, "any")
	workspace.Destroy()
}

func TestAccValkeyUser_nopassStaysOnlyIfDeclared(t *testing.T) {
	parallel(t)
	name, server := acctest.Name(), shared(t)
	server.run(t, "ACL", "SETUSER", name, "on", "nopass", "+ping")
	const open, rights, kept = "has nopass, so anyone can log in", "commands = [\"+ping\"]\n", "keep_nopass = true\n"
	workspace, imported := suite.Workspace(t), acctest.ImportBlock(userAddress, name)

	workspace.Config(testAccUserConfig(name, "adopt_existing = true\ncommands = [\"+@all\"]")).Fail("apply").Says(open)
	expect(t, "rules", server.rules(t, name), "on nopass resetchannels -@all +ping")

	// An import would only record the version.
	workspace.Config(testAccUserConfig_password(name, "secret", 1, rights) + imported).Fail("plan").Says(open)
	workspace.Config(testAccUserConfig_password(name, "secret", 1, rights+kept) + imported).Apply()
	workspace.Settled()
	server.expectPasswords(t, name, []string{"any"})
	workspace.Config(testAccUserConfig_password(name, "secret", 2, rights)).Apply()
	server.expectPasswords(t, name, []string{"secret"}, "any")

	// It shows even where the password is not managed.
	workspace.Config(testAccUserConfig(name, rights)).Apply()
	server.run(t, "ACL", "SETUSER", name, "nopass")
	workspace.Fail("apply").Says("1 to change", "Open to Everyone", "Unable to Update Valkey User.*"+open)
	workspace.Destroy()
	expect(t, "rules", server.rules(t, name), "absent")
}

func TestAccValkeyUser_ownLoginIsKept(t *testing.T) {
	parallel(t)
	server := at(startNode(t, valkeybox.Options{}))
	config := func(commands, more string) string {
		return testAccUserConfig("default",
			fmt.Sprintf("adopt_existing = true\nkeys = [\"*\"]\nchannels = [\"*\"]\ncommands = [%s]\n%s", commands, more))
	}
	workspace := suite.At(string(server)).Workspace(t)

	workspace.Config(config(`"+@all", "-@dangerous"`, "")).Fail("apply").
		Says("would lock it out: it could no longer run info, .*acl.setuser")
	workspace.Config(config(`"+@all"`, `password = "second"`)).Fail("apply").
		Says("the password in use would be dropped", "retain_old_password")
	expect(t, "rules", server.rules(t, "default"), "on ~* &* +@all")
	server.expectPasswords(t, "default", []string{valkeybox.Password}, "second")

	workspace.Config(config(`"+@all", "-flushall"`, "password = \"second\"\nretain_old_password = true")).Apply()
	server.expectPasswords(t, "default", []string{valkeybox.Password, "second"})

	workspace.Config(config(`"+@all", "-flushall"`, `password = "second"`)).Fail("plan").
		Says("the password in use would be dropped")
	workspace.Env["DATATIER_VALKEY_PASSWORD"] = "second"
	workspace.Apply()
	server = server.as("default", "second")
	server.expectPasswords(t, "default", []string{"second"}, valkeybox.Password)

	replace := "-replace=" + userAddress
	kept := config(`"+@all", "-flushall"`, `password = "second"`)
	workspace.Config(strings.Replace(kept, "adopt_existing = true", "", 1)).Fail("plan", replace).
		Says("neither created nor replaced", "adopt_existing = true")
	workspace.Config(kept).Apply(replace).Says("1 added, 0 changed, 1 destroyed").Omits("User Stays")

	workspace.Destroy().Says("Valkey User Stays")
	expect(t, "rules", server.rules(t, "default"), "on ~* &* +@all -flushall")
}

func TestValkeyUser_invalid(t *testing.T) {
	for config, want := range map[string]string{
		`{"name": "two words"}`:                                     "white space",
		`{"name": ""}`:                                              "empty",
		`{"name": "a", "keys": ["a:* b:*"]}`:                        "white space",
		`{"name": "a", "commands": ["nopass"]}`:                     "starts with",
		`{"name": "a", "commands": [">secret"]}`:                    "starts with",
		`{"name": "a", "commands": ["+get +set"]}`:                  "one rule",
		`{"name": "a", "selector": [{"commands": ["+get)(+set"]}]}`: "one rule",
		`{"name": "a", "selector": [{"keys": ["it's"]}]}`:           "quotation mark",
		`{"name": "a", "selector": [{"channels": ["a(1)"]}]}`:       "could not load it again",
		`{"name": "a", "databases": [-1]}`:                          "at least 0",
		`{"name": "a", "password": ""}`:                             "at least 1",
	} {
		acctest.ExpectError(t, suite.Validate(t, userType, config), want)
	}
}

func testAccCheckUserDestroy(t *testing.T) resource.TestCheckFunc {
	c := sharedClient(t)
	return acctest.CheckDestroy(userType, func(user acctest.Attributes) error {
		_, err := service.FindUserByName(t.Context(), c, user["name"])
		return err
	})
}

func testAccUserConfig(name, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_valkey_user" "test" {
  name = %[1]q
  %[2]s
}
`, name, arguments)
}
