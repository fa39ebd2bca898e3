package valkey_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	service "github.com/datatier/terraform-provider-datatier/internal/service/valkey"
)

const (
	libraryType    = "datatier_valkey_function_library"
	libraryAddress = libraryType + ".test"
)

func TestAccValkeyFunctionLibrary_basic(t *testing.T) {
	name, server := acctest.Identifier(), shared(t)
	returns := func(want int64) resource.TestCheckFunc {
		return onServer(func() { expect(t, "the result", server.integer(t, "FCALL", name+"_get", "0"), want) })
	}
	suite.ParallelTest(t, testAccCheckFunctionLibraryDestroy(t),
		resource.TestStep{
			Config: testAccFunctionLibraryConfig(name, "1"),
			ConfigStateChecks: acctest.Expect(libraryAddress, map[string]knownvalue.Check{
				"functions": knownvalue.SetExact([]knownvalue.Check{knownvalue.StringExact(name + "_get")}),
			}),
			Check: returns(1),
		},
		suite.ImportStep(libraryAddress),
		acctest.IdentityImportStep(libraryAddress),
		acctest.ListStep(libraryType, fmt.Sprintf("name_prefix = %q", name), name),
		resource.TestStep{
			Config:           testAccFunctionLibraryConfig(name, "2"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, libraryAddress),
			Check:            returns(2),
		},
	)
}

func TestAccValkeyFunctionLibrary_disappears(t *testing.T) {
	server := shared(t)
	suite.ParallelTest(t, testAccCheckFunctionLibraryDestroy(t),
		acctest.DisappearsStep(testAccFunctionLibraryConfig(acctest.Identifier(), "1"), libraryAddress,
			func(library acctest.Attributes) error {
				return server.do("FUNCTION", "DELETE", library["name"]).Error()
			}),
	)
}

func TestAccValkeyFunctionLibrary_code(t *testing.T) {
	parallel(t)
	name, server := acctest.Identifier(), shared(t)
	config := testAccFunctionLibraryConfig(name, "1")
	workspace := suite.Workspace(t).Config(strings.ReplaceAll(config, `\n`, `\r\n`))
	workspace.Apply()
	workspace.Config(config).Settled()

	workspace.Config(testAccFunctionLibraryConfig(name, "(")).Fail("apply").
		Says("Unable to Update Valkey Function Library", "Error compiling function")
	expect(t, "the result of the old code", server.integer(t, "FCALL", name+"_get", "0"), 1)

	server.run(t, "FUNCTION", "LOAD", "REPLACE", libraryCode(name, "9"))
	workspace.Config(config).Apply().Says("1 changed")
	expect(t, "the result after the repair", server.integer(t, "FCALL", name+"_get", "0"), 1)
	workspace.Destroy()
}

func TestValkeyFunctionLibrary_invalid(t *testing.T) {
	for code, want := range map[string]string{
		"return 1":               "must start with a line",
		"\n#!lua name=billing\n": "must start with a line",
		"#!lua name=a-b\n":       "must start with a line",
		"#!lua name=Billing\n":   `names the library "Billing", but name is "billing"`,
	} {
		acctest.ExpectError(t, suite.Validate(t, libraryType, fmt.Sprintf(`{"name": "billing", "code": %q}`, code)), want)
	}
}

func testAccCheckFunctionLibraryDestroy(t *testing.T) resource.TestCheckFunc {
	c := sharedClient(t)
	return acctest.CheckDestroy(libraryType, func(library acctest.Attributes) error {
		_, err := service.FindLibraryByName(t.Context(), c, library["name"])
		return err
	})
}

func (n node) libraries(t testing.TB) []string {
	t.Helper()
	return column(n.records(t, "FUNCTION", "LIST"), "library_name")
}

// libraryCode registers one function, <name>_get.
func libraryCode(name, result string) string {
	return fmt.Sprintf("#!lua name=%[1]s\nredis.register_function('%[1]s_get', function() return %[2]s end)\n", name, result)
}

func testAccFunctionLibraryConfig(name, result string) string {
	return fmt.Sprintf(`
resource "datatier_valkey_function_library" "test" {
  name = %[1]q
  code = %[2]q
}
`, name, libraryCode(name, result))
}
