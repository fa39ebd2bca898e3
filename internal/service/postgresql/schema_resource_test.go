package postgresql_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	service "github.com/datatier/terraform-provider-datatier/internal/service/postgresql"
)

const (
	schemaAddress = "datatier_postgresql_schema.test"
	schemaFacts   = "SELECT nspowner::regrole, obj_description(oid, 'pg_namespace') FROM pg_namespace " +
		"WHERE nspname = 'app'"
)

func TestAccPostgreSQLSchema_basic(t *testing.T) {
	owner, database := shared.newRole(t), shared.newDatabase(t)
	suite.ParallelTest(t, testAccCheckSchemaDestroy(t),
		resource.TestStep{
			Config: testAccSchemaConfig(database, ""), Check: shared.check(t, shared.admin(t)+"|", database, schemaFacts),
		},
		resource.TestStep{
			Config:           testAccSchemaConfig(database, fmt.Sprintf("owner = %q\ndescription = \"Ours\"", owner)),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, schemaAddress),
			Check:            shared.check(t, owner+"|Ours", database, schemaFacts),
		},
		suite.ImportStep(schemaAddress),
		acctest.IdentityImportStep(schemaAddress),
		acctest.ListStep("datatier_postgresql_schema", fmt.Sprintf("database = %q", database), database, "app"),
	)
}

func TestAccPostgreSQLSchema_disappears(t *testing.T) {
	database := shared.newDatabase(t)
	suite.ParallelTest(t, testAccCheckSchemaDestroy(t),
		acctest.DisappearsStep(testAccSchemaConfig(database, ""), schemaAddress, func(acctest.Attributes) error {
			return shared.try(t, "", "", "DROP DATABASE %s WITH (FORCE)", database)
		}),
	)
}

func testAccCheckSchemaDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_postgresql_schema", func(attributes acctest.Attributes) error {
		_, err := service.FindSchema(t.Context(), shared.client(t), attributes["database"], attributes["name"])
		return err
	})
}

func testAccSchemaConfig(database, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_postgresql_schema" "test" {
  database = %[1]q
  name     = "app"
  %[2]s
}
`, database, arguments)
}
